//! Documents as files under a home folder, with a second folder to read what the home lacks.

use std::collections::BTreeSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;
use skill_core::Error;
use skill_core::fs::{Lock, read_settings, read_text, write_atomically};

use super::backend::{Backend, File, Guard, PROFILES_FOLDER};
use crate::document::Document;
use crate::names::is_profile_id;

const LOCK_FILE: &str = "skill-manager.lock";
/// What [`read_settings`] accepts. A larger file could be saved, and then never read.
const MAX_FILE_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub(super) struct Folder {
    pub(super) home: PathBuf,
    pub(super) fallback: Option<PathBuf>,
}

impl Folder {
    fn in_home(&self, file: File<'_>) -> PathBuf {
        self.home.join(file.relative_path())
    }

    /// The fallback, while its profiles count. Once the home has a manifest they do not, or a deleted one would return.
    fn profiles_fallback(&self) -> Option<&Path> {
        self.fallback.as_deref().filter(|_| !self.in_home(File::Manifest).exists())
    }

    fn source(&self, file: File<'_>) -> PathBuf {
        let own = self.in_home(file);
        let fallback =
            if matches!(file, File::Profile(_)) { self.profiles_fallback() } else { self.fallback.as_deref() };
        fallback
            .map(|folder| folder.join(file.relative_path()))
            .filter(|path| !own.exists() && path.exists())
            .unwrap_or(own)
    }

    /// Copies the fallback's profiles to the home. The manifest goes last, so a copy that is cut short is done again.
    fn adopt_profiles(&self) -> Result<(), Error> {
        let Some(fallback) = self.profiles_fallback() else { return Ok(()) };
        let stems = stems_under(fallback)?;
        for file in stems.iter().filter(|stem| is_profile_id(stem)).map(|id| File::Profile(id)).chain([File::Manifest])
        {
            if !self.in_home(file).exists()
                && let Ok(Some(text)) = read_text(&fallback.join(file.relative_path()))
            {
                write_atomically(&self.in_home(file), text.as_bytes())?;
            }
        }
        Ok(())
    }
}

impl Backend for Folder {
    fn lock(&self) -> Result<Guard<'_>, Error> {
        Ok(Box::new(Lock::acquire(&self.home.join(LOCK_FILE))?))
    }

    fn profile_stems(&self) -> Result<BTreeSet<String>, Error> {
        let mut stems = stems_under(&self.home)?;
        stems.extend(self.profiles_fallback().map(stems_under).transpose()?.unwrap_or_default());
        Ok(stems)
    }

    fn read(&self, file: File<'_>) -> Result<Option<Document>, Error> {
        read_settings(&self.source(file))
    }

    fn write(&self, file: File<'_>, document: Document) -> Result<(), Error> {
        let text = format!("{:#}\n", Value::Object(document));
        if text.len() > MAX_FILE_BYTES {
            return Err(Error::file(self.in_home(file), "not saved: it would pass the limit of 16 MiB"));
        }
        if matches!(file, File::Manifest | File::Profile(_)) {
            self.adopt_profiles()?;
        }
        write_atomically(&self.in_home(file), text.as_bytes())
    }

    fn remove(&self, file: File<'_>) -> Result<(), Error> {
        let path = self.in_home(file);
        match std::fs::remove_file(&path) {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(path, "not deleted", error)),
            _ => Ok(()),
        }
    }

    fn path(&self, file: File<'_>) -> Option<PathBuf> {
        Some(self.source(file))
    }

    fn text(&self, file: File<'_>) -> Option<String> {
        read_text(&self.source(file)).ok()?
    }
}

fn stems_under(root: &Path) -> Result<BTreeSet<String>, Error> {
    let folder = root.join(PROFILES_FOLDER);
    let entries = match std::fs::read_dir(&folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(BTreeSet::new());
        }
        entries => entries.map_err(|error| Error::io(&folder, "not read", error))?,
    };
    let stems = entries.filter_map(|entry| Some(entry.ok()?.file_name().to_str()?.strip_suffix(".json")?.to_owned()));
    Ok(stems.filter(|stem| !stem.starts_with('.')).collect())
}
