//! The files that come with a skill, such as references, scripts and templates.

use crate::text::without_invisibles;
use crate::{Error, Library, SkillId};

/// A skill's other files. Paths are relative to the skill's folder, with `/` between their parts.
impl Library {
    /// The most bytes of one file that are given to the model.
    pub const MAX_FILE_BYTES: usize = 256 << 10;

    /// The paths of a skill's other files, in order.
    ///
    /// # Errors
    ///
    /// Fails if the catalog does.
    pub fn files(&self, id: SkillId) -> Result<Vec<String>, Error> {
        let mut paths = self.ask(id, |catalog, skill| catalog.files(skill))?;
        paths.retain(|path| plain_path(path).is_some());
        paths.sort();
        Ok(paths)
    }

    /// The text of one of a skill's [`files`](Self::files), without invisible characters.
    ///
    /// # Errors
    ///
    /// [`Error::SkillFile`] says why a file cannot be given, in words that are safe to pass to the model. Any other
    /// error is the catalog's own.
    pub fn read_file(&self, id: SkillId, path: &str) -> Result<String, Error> {
        let path = plain_path(path).ok_or(FileRefusal::Outside)?;
        let bytes = self.ask(id, |catalog, skill| catalog.read_file(skill, &path))?.ok_or(FileRefusal::Missing)?;
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        if text.contains('\0') {
            Err(FileRefusal::Binary.into())
        } else if bytes.len() > Self::MAX_FILE_BYTES {
            Err(FileRefusal::TooLarge.into())
        } else {
            Ok(without_invisibles(text).into_owned())
        }
    }
}

/// Why one of a skill's files cannot be given to the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileRefusal {
    /// The path is absolute, goes up a folder, or has a hidden part such as `.env`.
    #[error("the path must be relative to the skill's folder, stay inside it, and name no hidden file")]
    Outside,
    /// The skill has no such file.
    #[error("the skill has no such file")]
    Missing,
    /// The file is not text.
    #[error("the file is binary, so it cannot be shown as text")]
    Binary,
    /// The file is past [`Library::MAX_FILE_BYTES`].
    #[error("the file is larger than the limit of 256 KiB")]
    TooLarge,
}

/// `path` in the one form that catalogs see, unless it could leave the folder. A colon is refused because on Windows it
/// names a drive or a hidden stream.
fn plain_path(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|&part| part != ".").collect();
    let is_plain = |part: &&str| !part.is_empty() && !part.starts_with('.') && !part.contains([':', '\0']);
    (!parts.is_empty() && parts.iter().all(is_plain)).then(|| parts.join("/"))
}
