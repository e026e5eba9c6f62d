//! What a store needs of the place where it keeps its documents, and the place that is only memory.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use skill_core::{Diagnostic, Error};

use crate::document::{Document, Fault};

pub(super) const PROFILES_FOLDER: &str = "skill-profiles";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum File<'a> {
    Manifest,
    /// Holds a [valid](crate::names::is_profile_id) id.
    Profile(&'a str),
    Pins,
    Usage,
}

impl<'a> File<'a> {
    /// The file with this [`relative_path`](Self::relative_path).
    pub(super) fn at(path: &'a str) -> Self {
        let fixed = [Self::Manifest, Self::Pins, Self::Usage].into_iter().find(|file| file.relative_path() == path);
        fixed.unwrap_or_else(|| Self::Profile(path.trim_start_matches(PROFILES_FOLDER)[1..].trim_end_matches(".json")))
    }

    pub(super) fn relative_path(self) -> String {
        match self {
            Self::Manifest => "skill-manager.json".to_owned(),
            Self::Profile(id) => format!("{PROFILES_FOLDER}/{id}.json"),
            Self::Pins => "config/skill-gate.json".to_owned(),
            Self::Usage => "config/skill-gate-analytics.json".to_owned(),
        }
    }
}

/// Keeps other writers out until it is dropped.
pub(super) type Guard<'a> = Box<dyn Debug + 'a>;

pub(super) trait Backend: Debug + Send + Sync {
    fn lock(&self) -> Result<Guard<'_>, Error>;

    /// The stems of the profiles' files, valid as ids or not.
    fn profile_stems(&self) -> Result<BTreeSet<String>, Error>;

    fn read(&self, file: File<'_>) -> Result<Option<Document>, Error>;

    fn write(&self, file: File<'_>, document: Document) -> Result<(), Error>;

    fn remove(&self, file: File<'_>) -> Result<(), Error>;

    /// Where `file` is read from.
    fn path(&self, _file: File<'_>) -> Option<PathBuf> {
        None
    }

    /// The text of `file`, if it is a file that can be read.
    fn text(&self, _file: File<'_>) -> Option<String> {
        None
    }
}

impl dyn Backend + '_ {
    /// Reads `file` with `reader`, giving any fault its place.
    pub(super) fn parse<T>(
        &self,
        file: File<'_>,
        reader: impl FnOnce(Document) -> Result<T, Fault>,
    ) -> Result<Option<T>, Error> {
        self.read(file)?.map(reader).transpose().map_err(|Fault { key, cause }| {
            let mut diagnostic = Diagnostic::new(format!("{key:?}: {cause}"));
            let quoted = serde_json::Value::from(key).to_string();
            let line = self.text(file).and_then(|text| text.lines().position(|line| line.contains(&quoted)));
            (diagnostic.file, diagnostic.line) = (self.path(file), line.map(|from_zero| from_zero + 1));
            Error::File(diagnostic)
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct InMemory {
    writer: Mutex<()>,
    documents: Mutex<BTreeMap<String, Document>>,
}

impl InMemory {
    fn documents(&self) -> MutexGuard<'_, BTreeMap<String, Document>> {
        self.documents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Backend for InMemory {
    fn lock(&self) -> Result<Guard<'_>, Error> {
        Ok(Box::new(self.writer.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn profile_stems(&self) -> Result<BTreeSet<String>, Error> {
        let stem = |path: &String| if let File::Profile(id) = File::at(path) { Some(id.to_owned()) } else { None };
        Ok(self.documents().keys().filter_map(stem).collect())
    }

    fn read(&self, file: File<'_>) -> Result<Option<Document>, Error> {
        Ok(self.documents().get(&file.relative_path()).cloned())
    }

    fn write(&self, file: File<'_>, document: Document) -> Result<(), Error> {
        self.documents().insert(file.relative_path(), document);
        Ok(())
    }

    fn remove(&self, file: File<'_>) -> Result<(), Error> {
        self.documents().remove(&file.relative_path());
        Ok(())
    }
}
