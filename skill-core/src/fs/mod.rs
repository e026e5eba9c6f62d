//! Reading and writing files so that a bad one cannot hang a host and a failed save cannot lose data.

mod beside;
mod cache;
mod discover;
pub(crate) mod folder;
mod identity;
mod packs;
mod reading;
mod root;
mod stamp;
mod unique_keys;
mod unreached;

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use serde_json::{Map, Value};

// The sibling crates share the cache. Its types follow its layout on disk, so they are no part of the stable API.
#[doc(hidden)]
pub use self::cache::{Cache, CacheKind, CacheReader, CacheWriter};
pub use self::root::Root;
use crate::{Diagnostic, Error};

const MIB: u64 = 1 << 20;
const MAX_SETTINGS_BYTES: u64 = 16 * MIB;

/// The bytes of a regular file of at most `limit` bytes, a whole number of MiB.
fn read_bytes(path: &Path, limit: u64) -> std::io::Result<Vec<u8>> {
    // Opening a pipe would wait for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(std::io::Error::other("not a regular file"));
    }
    let mut bytes = Vec::new();
    if metadata.len() <= limit {
        bytes.reserve_exact(metadata.len() as usize + 1);
        File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if metadata.len().max(bytes.len() as u64) > limit {
        return Err(std::io::Error::other(format!("larger than the limit of {} MiB", limit / MIB)));
    }
    Ok(bytes)
}

/// Whether `error` means that nothing is at `path`. A broken link is something: it stood for a file that the user had.
fn is_absent(path: &Path, error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) && !path.is_symlink()
}

/// A settings file's text, or `None` if there is no such file. It may be UTF-8, or UTF-16 with a byte order mark.
///
/// Fails on a file past 16 MiB and on bytes that are not text, so that saving it again cannot damage it.
#[doc(hidden)]
pub fn read_text(path: &Path) -> Result<Option<String>, Error> {
    let bytes = match read_bytes(path, MAX_SETTINGS_BYTES) {
        Err(error) if is_absent(path, &error) => return Ok(None),
        read => read.map_err(|error| Error::io(path, "not read", error))?,
    };
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(Some(text.into_owned())),
        (text, _, true) => Err(Error::File(not_utf8(&text, "save it as UTF-8").in_file(path))),
    }
}

/// Points at the first character of `text` that could not be decoded.
fn not_utf8(text: &str, outcome: &str) -> Diagnostic {
    let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) + 1;
    Diagnostic::new(format!("not valid UTF-8; {outcome}")).at_line(line)
}

/// The JSON object in a settings file, or `None` if the file is absent or blank. See [`read_text`].
///
/// A syntax error or a repeated key is reported with its line and column.
#[doc(hidden)]
pub fn read_settings(path: &Path) -> Result<Option<Map<String, Value>>, Error> {
    parse_settings(path, &read_text(path)?.unwrap_or_default())
}

/// Like [`read_settings`], for the `text` that has already been read from `path`.
#[doc(hidden)]
pub fn parse_settings(path: &Path, text: &str) -> Result<Option<Map<String, Value>>, Error> {
    if text.trim().is_empty() {
        return Ok(None);
    }
    let invalid = |error: serde_json::Error| {
        Error::File(Diagnostic::new(format!("not a valid JSON object: {error}")).in_file(path).at_line(error.line()))
    };
    serde_json::from_str(text).and_then(|unique_keys::UniqueKeys| serde_json::from_str(text)).map(Some).map_err(invalid)
}

/// Replaces the file at `path`, creating its folder if need be. Whatever happens, the old file or the new one is
/// there, whole. A link stays a link, and an existing file keeps its permissions.
#[doc(hidden)]
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), Error> {
    let write = || -> std::io::Result<()> {
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = target.parent().ok_or(ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.as_file_mut().write_all(contents)?;
        if let Ok(old) = fs::metadata(&target) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file().sync_all()?;
        file.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| Error::io(path, "not saved", error))
}

/// An exclusive lock between processes, held until it is dropped or its process dies.
#[derive(Debug)]
#[doc(hidden)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for the lock that the file at `path` stands for, creating that file and its folder if need be.
    pub fn acquire(path: &Path) -> Result<Self, Error> {
        let acquire = || -> std::io::Result<Self> {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            // Windows cannot lock a file that is open only for appending.
            let file = File::options().create(true).write(true).truncate(false).open(path)?;
            file.lock()?;
            Ok(Self { _file: file })
        };
        acquire().map_err(|error| Error::io(path, "cannot be locked for writing", error))
    }
}
