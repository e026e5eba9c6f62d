//! Holding changes back until all of them are known to be valid.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use skill_core::Error;

use super::backend::{Backend, File, Guard};
use crate::document::Document;

/// A file's relative path, and its new contents or `None` to delete it.
type Change = (String, Option<Document>);

/// A backend that reads through to another, and keeps what is written until it is [committed](Self::commit).
#[derive(Debug)]
pub(super) struct Staged {
    stored: Arc<dyn Backend>,
    /// In the order in which each file was first changed, which edits choose so that a crash leaves valid settings.
    changes: Mutex<Vec<Change>>,
}

impl Staged {
    pub(super) fn new(stored: Arc<dyn Backend>) -> Self {
        Self { stored, changes: Mutex::default() }
    }

    pub(super) fn commit(&self) -> Result<(), Error> {
        self.changes().drain(..).try_for_each(|(path, document)| match document {
            Some(document) => self.stored.write(File::at(&path), document),
            None => self.stored.remove(File::at(&path)),
        })
    }

    fn changes(&self) -> MutexGuard<'_, Vec<Change>> {
        self.changes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stage(&self, file: File<'_>, document: Option<Document>) -> Result<(), Error> {
        let mut changes = self.changes();
        match changes.iter_mut().find(|(path, _)| File::at(path) == file) {
            Some((_, earlier)) => *earlier = document,
            None => changes.push((file.relative_path(), document)),
        }
        Ok(())
    }
}

impl Backend for Staged {
    fn lock(&self) -> Result<Guard<'_>, Error> {
        self.stored.lock()
    }

    fn profile_stems(&self) -> Result<BTreeSet<String>, Error> {
        let mut stems = self.stored.profile_stems()?;
        for (path, document) in self.changes().iter() {
            if let File::Profile(id) = File::at(path) {
                let _ = if document.is_some() { stems.insert(id.to_owned()) } else { stems.remove(id) };
            }
        }
        Ok(stems)
    }

    fn read(&self, file: File<'_>) -> Result<Option<Document>, Error> {
        let staged = self.changes().iter().find(|(path, _)| File::at(path) == file).map(|(_, it)| it.clone());
        staged.map_or_else(|| self.stored.read(file), Ok)
    }

    fn write(&self, file: File<'_>, document: Document) -> Result<(), Error> {
        self.stage(file, Some(document))
    }

    fn remove(&self, file: File<'_>) -> Result<(), Error> {
        self.stage(file, None)
    }

    fn path(&self, file: File<'_>) -> Option<PathBuf> {
        self.stored.path(file)
    }

    fn text(&self, file: File<'_>) -> Option<String> {
        self.stored.text(file)
    }
}
