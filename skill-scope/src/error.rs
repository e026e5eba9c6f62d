//! Why an edit was refused.

/// Why an edit was refused, or a name will not do. Each message is fit to show to the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file cannot be read, understood or written. It is as it was.
    #[error(transparent)]
    File(#[from] skill_core::Error),
    /// No profile has this id or name.
    #[error("no profile is named {0:?}")]
    UnknownProfile(String),
    /// The profile has no group with this id or name.
    #[error("no group is named {0:?}")]
    UnknownGroup(String),
    /// A name cannot be used.
    #[error("the name {name:?} {fault}")]
    BadName {
        /// The name, shortened if it is long.
        name: String,
        /// What is wrong with it.
        fault: String,
    },
    /// There must always be a profile.
    #[error("the only profile cannot be deleted")]
    LastProfile,
    /// The description limit is past 240, the most that the file format allows.
    #[error("the description limit must be from 0 to {}", crate::profile::MAX_DESCRIPTION_LIMIT)]
    DescriptionLimit,
    /// A skill was to be loaded as a dependency of itself.
    #[error("{0:?} cannot depend on itself")]
    SelfDependency(String),
    /// The edit concerns the project, and the store was given no project folder.
    #[error("this folder is not a project, so only global pins can be changed here")]
    NoProject,
}

impl Error {
    pub(crate) fn bad_name(name: &str, fault: impl Into<String>) -> Self {
        let name = skill_core::text::shorten(name, crate::names::MAX_NAME_LENGTH).into_owned();
        Self::BadName { name, fault: fault.into() }
    }
}
