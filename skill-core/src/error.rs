//! What went wrong: an [`Error`] stops one operation, a [`Diagnostic`] stops nothing.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;

use crate::text::one_line;

/// Why a skill or a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file's contents cannot be used. The diagnostic says which, where and why.
    #[error("{0}")]
    File(Diagnostic),
    /// The system refused to read, write or lock a file.
    #[error("{}: {what}: {source}", one_line(&path.to_string_lossy()))]
    Io {
        /// The file.
        path: PathBuf,
        /// What did not happen, such as "not saved".
        what: &'static str,
        /// The system's error.
        source: std::io::Error,
    },
    /// One of a skill's other files cannot be given to the model.
    #[error(transparent)]
    SkillFile(#[from] crate::FileRefusal),
    /// A catalog holds more skills than [`Library::MAX_SKILLS`](crate::Library::MAX_SKILLS).
    #[error("the catalog has more than the limit of 250,000 skills")]
    TooManySkills,
    /// The catalog has no such skill.
    #[error("no skill is named {0:?}")]
    UnknownSkill(String),
    /// A failure of your own implementation of one of the traits.
    #[error(transparent)]
    Other(#[from] Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// A failure that concerns the file at `path` as a whole.
    #[doc(hidden)]
    pub fn file(path: impl Into<PathBuf>, cause: impl fmt::Display) -> Self {
        Self::File(Diagnostic::new(cause).in_file(path))
    }

    /// An [`Error::Io`].
    #[doc(hidden)]
    pub fn io(path: impl Into<PathBuf>, what: &'static str, source: std::io::Error) -> Self {
        Self::Io { path: path.into(), what, source }
    }

    /// A failure of your own catalog, router or other part. The user sees its message; the model never does.
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(cause.into())
    }
}

/// Something that was repaired, skipped or contained, for the host to show to the user.
///
/// It displays on one line, as `file:line: cause`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file concerned, if there is one.
    #[serde(serialize_with = "crate::text::serialize_path")]
    pub file: Option<PathBuf>,
    /// The line in that file, from 1.
    pub line: Option<usize>,
    /// What is wrong, and what was done about it.
    pub cause: String,
}

impl Diagnostic {
    /// A diagnostic with no place.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, line: None, cause: one_line(&cause.to_string()) }
    }

    /// Names the file.
    #[must_use]
    pub fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    /// Names the line, from 1.
    #[must_use]
    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_ref().map(|file| one_line(&file.to_string_lossy())), self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: ")?,
            (Some(file), None) => write!(f, "{file}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.cause)
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        match error {
            Error::File(diagnostic) => diagnostic,
            Error::Io { path, what, source } => Self::new(format!("{what}: {source}")).in_file(path),
            other => Self::new(other),
        }
    }
}
