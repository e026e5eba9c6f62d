//! Why an orchestrator cannot be built, or a request of the user's cannot be met.

/// A failure whose message is fit to show to the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A skill, the catalog or the ledger cannot be read.
    #[error(transparent)]
    Catalog(#[from] skill_core::Error),
    /// An edit of the settings was refused.
    #[error(transparent)]
    Settings(skill_scope::Error),
    /// An edit met a settings file that cannot be understood or written.
    #[error("nothing was changed, because of {0}")]
    SettingsFile(#[source] skill_core::Error),
    /// No skill has this name.
    #[error("no skill is named {name:?}{}", hint(nearest))]
    UnknownSkill {
        /// What was asked for.
        name: String,
        /// The names that may have been meant.
        nearest: Vec<String>,
    },
    /// No skill matches this glob.
    #[error("no skill matches {0:?}")]
    NoMatch(String),
    /// The user tried to change something that the host decides.
    #[error("{0} are set by this host, and cannot be changed here")]
    SetByHost(&'static str),
    /// This skill cannot be pinned or unpinned.
    #[error("{0} is manual-only by its own file, which is never edited")]
    ManualOnly(String),
    /// Two plugins, or two tools, have this name.
    #[error("two plugins or two tools are named {0:?}")]
    Duplicate(String),
    /// A prompt must not be sent, for this reason.
    #[error("{0}")]
    Refused(String),
    /// A report was asked for, and nothing is recorded.
    #[error("there is no ledger: this host keeps none")]
    NoLedger,
}

impl From<skill_scope::Error> for Error {
    fn from(error: skill_scope::Error) -> Self {
        match error {
            skill_scope::Error::File(cause) => Self::SettingsFile(cause),
            refusal => Self::Settings(refusal),
        }
    }
}

fn hint(nearest: &[String]) -> String {
    if nearest.is_empty() { String::new() } else { format!("; did you mean {}?", nearest.join(" or ")) }
}
