//! The ledger's files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use skill_core::{Diagnostic, Digest, Error, Library};

use super::Report;
use super::plugin::Entry;

/// At this size the file becomes the older one, in place of the last.
const ROTATE_BYTES: u64 = 2 << 20;
/// Rotation keeps a file far below this, unless something else wrote it.
const MAX_READ_BYTES: u64 = 16 << 20;
/// How often a report reads the files, should they be rotated under it each time.
const MAX_READS: usize = 3;

/// An append-only file of what was cued, loaded and blocked. Clones share it, and so may several processes.
///
/// It is a [`Plugin`](skill_core::Plugin) that records a conversation's events. One that cannot be written never affects a turn: the failure is reported once.
#[derive(Debug, Clone)]
pub struct Ledger(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    current: PathBuf,
    older: PathBuf,
    /// Sets the lines of one run of a host apart from another's.
    session: String,
    has_failed: AtomicBool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    event: Entry<'a>,
    ts: u64,
    session: &'a str,
}

impl Ledger {
    /// What its folder is called, inside the host's own.
    #[doc(hidden)]
    pub const FOLDER_NAME: &str = "skill-cue";

    /// The ledger in `folder`. Nothing is created until there is something to record.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self(Arc::new(Inner {
            current: folder.as_ref().join("events.jsonl"),
            older: folder.as_ref().join("events.1.jsonl"),
            session: Digest::of(&format!("{} {:?}", std::process::id(), SystemTime::now())).to_string(),
            has_failed: AtomicBool::new(false),
        }))
    }

    /// Counts what is recorded for each skill of `library`. Damaged lines are skipped.
    pub fn report(&self, library: &Library) -> Result<Report, Error> {
        let read = |path: &Path| read(path).map_err(|error| Error::io(path, "not read", error));
        let older = || fs::metadata(&self.0.older).ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        let mut bytes = Vec::new();
        // A rotation between the two reads would hide a whole file.
        for _ in 0..MAX_READS {
            let before = older();
            bytes = [read(&self.0.older)?, read(&self.0.current)?].join(&b'\n');
            if older() == before {
                break;
            }
        }
        Ok(Report::from_events(&String::from_utf8_lossy(&bytes), library))
    }

    /// Deletes all that is recorded. Returns whether there was anything.
    pub fn purge(&self) -> Result<bool, Error> {
        let remove = |path: &Path| match if_present(fs::remove_file(path)) {
            Ok(removed) => Ok(removed.is_some()),
            Err(error) => Err(Error::io(path, "not deleted", error)),
        };
        Ok(remove(&self.0.older)? | remove(&self.0.current)?)
    }

    /// Adds `events` in one write, so that two processes cannot mix their lines. Returns the first failure ever.
    pub(super) fn append<'a>(&self, events: impl IntoIterator<Item = Entry<'a>>) -> Option<Diagnostic> {
        let error = self.0.write(events).err()?;
        let is_first = !self.0.has_failed.swap(true, Relaxed);
        is_first.then(|| Diagnostic::new(format!("the ledger cannot be written: {error}")).in_file(&self.0.current))
    }
}

impl Inner {
    fn write<'a>(&self, events: impl IntoIterator<Item = Entry<'a>>) -> io::Result<()> {
        let mut lines = Vec::new();
        // A handle kept from the last write could be to a file that another process has since rotated or purged.
        let mut file = self.open(&mut lines)?;
        let ts = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64);
        for event in events {
            serde_json::to_writer(&mut lines, &Line { event, ts, session: &self.session })?;
            lines.push(b'\n');
        }
        file.write_all(&lines)
    }

    /// Opens the current file. If its last line is torn, starts `lines` with the newline that ends it.
    fn open(&self, lines: &mut Vec<u8>) -> io::Result<File> {
        match length(&self.current)? {
            None => self.current.parent().map_or(Ok(()), fs::create_dir_all)?,
            Some(ROTATE_BYTES..) => self.rotate()?,
            Some(_) => {}
        }
        let mut file = File::options().create(true).read(true).append(true).open(&self.current)?;
        let len = file.metadata()?.len();
        if len > 0 {
            let mut last = [0];
            file.seek(SeekFrom::Start(len - 1))?;
            file.read_exact(&mut last)?;
            lines.extend((last != *b"\n").then_some(b'\n'));
        }
        Ok(file)
    }

    /// A turn never waits here: whoever holds the lock is already rotating.
    fn rotate(&self) -> io::Result<()> {
        // Windows cannot lock a file that is open only for appending.
        let lock =
            File::options().create(true).write(true).truncate(false).open(self.current.with_extension("lock"))?;
        let is_ours = !matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        if is_ours && length(&self.current)? >= Some(ROTATE_BYTES) {
            if_present(fs::rename(&self.current, &self.older))?;
        }
        Ok(())
    }
}

/// The length of the file at `path`, if there is one. A pipe is refused, since using it would wait.
fn length(path: &Path) -> io::Result<Option<u64>> {
    match if_present(fs::metadata(path))? {
        Some(metadata) if !metadata.is_file() => Err(io::Error::other("not a regular file")),
        metadata => Ok(metadata.map(|metadata| metadata.len())),
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    match length(path)? {
        Some(len) if len > MAX_READ_BYTES => Err(io::Error::other("larger than the limit of 16 MiB; purge the ledger")),
        _ => Ok(if_present(fs::read(path))?.unwrap_or_default()),
    }
}

fn if_present<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
