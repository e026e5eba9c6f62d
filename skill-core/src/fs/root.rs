//! A place to look for skills, and what the host knows about it.

use std::path::{Path, PathBuf};

/// The usual name of a folder that holds skills and nothing else.
pub(super) const SKILLS_FOLDER: &str = "skills";

/// A folder of skills, or one skill's file. Any path converts into one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Root {
    pub(super) path: PathBuf,
    pub(super) role: Role,
    pub(super) pack: Option<String>,
    pub(super) is_from_project: bool,
    pub(super) max_depth: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Ordinary,
    Registered,
    Reserve,
}

impl Root {
    /// The file of a skill that the host has chosen by its own rules. The folder of skills around it becomes a
    /// [reserve](Self::reserve).
    #[doc(hidden)]
    pub fn registered(file: impl AsRef<Path>) -> Self {
        Self { role: Role::Registered, ..Self::from(file) }
    }

    /// A folder from which the host has [registered](Self::registered) the skills that it wants.
    ///
    /// The others are not listed. One that has a listed skill's name is kept as [shadowed](crate::Library#shadowed-skills),
    /// since hosts register only the first skill of each name and its own pack may need it. The doctor names the rest.
    #[doc(hidden)]
    pub fn reserve(folder: impl AsRef<Path>) -> Self {
        Self { role: Role::Reserve, ..Self::from(folder) }
    }

    /// Names the [pack](crate::Skill::pack) of its skills, which is otherwise worked out from the folders.
    #[must_use]
    pub fn with_pack(self, pack: impl Into<String>) -> Self {
        Self { pack: Some(pack.into()), ..self }
    }

    /// Sets whether its skills [come with the project](crate::Skill::is_from_project).
    #[must_use]
    pub fn with_from_project(self, is_from_project: bool) -> Self {
        Self { is_from_project, ..self }
    }

    /// Looks only this many folders down. With 1, each skill's folder is directly inside the root.
    #[must_use]
    #[doc(hidden)]
    pub fn with_max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// The folder or the file.
    #[doc(hidden)]
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The pack that it was [given](Self::with_pack), if any.
    #[doc(hidden)]
    pub fn pack(&self) -> Option<&str> {
        self.pack.as_deref()
    }

    /// Whether its skills come with the project.
    #[doc(hidden)]
    pub fn is_from_project(&self) -> bool {
        self.is_from_project
    }

    /// The reserve around a registered file. A folder of another name than `skills` may be any folder at all, such as
    /// the user's home, so it is not searched deeply.
    pub(super) fn surroundings(&self) -> Option<Self> {
        let folder = skills_folder_of(&self.path).filter(|_| self.role == Role::Registered)?;
        let max_depth = if folder.ends_with(SKILLS_FOLDER) { usize::MAX } else { 1 };
        Some(Self { path: folder.to_owned(), role: Role::Reserve, max_depth, pack: self.pack.clone(), ..*self })
    }
}

impl<P: AsRef<Path>> From<P> for Root {
    fn from(path: P) -> Self {
        let path = std::path::absolute(&path).unwrap_or_else(|_| path.as_ref().to_owned());
        Self { path, role: Role::Ordinary, pack: None, is_from_project: false, max_depth: usize::MAX }
    }
}

/// The folder that holds the skill in `file` with the others of its pack: a near one called `skills`, or else the one
/// that holds the skill's own.
pub(super) fn skills_folder_of(file: &Path) -> Option<&Path> {
    /// The skill's own folder, and up to two categories above it.
    const MAX_STEPS_UP: usize = 4;
    let mut above = file.ancestors().skip(1);
    let has_own_folder = file.file_name().is_some_and(super::discover::is_skill_file);
    let named = above.clone().take(MAX_STEPS_UP).find(|folder| folder.ends_with(SKILLS_FOLDER));
    named.or_else(|| above.nth(usize::from(has_own_folder)))
}
