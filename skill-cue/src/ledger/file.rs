//! The ledger's files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::Serialize;
use skill_core::{Diagnostic, Digest, Error, Library};

use super::{Event, Report};

/// At this size the file becomes the older one, in place of the last.
const ROTATE_BYTES: u64 = 2 << 20;
/// Rotation keeps a file far below this, unless something else wrote it.
const MAX_READ_BYTES: u64 = 16 << 20;

/// An append-only file of what was cued, loaded and blocked. Clones share it, and so may several processes.
///
/// A ledger that cannot be written never affects a turn: the failure is reported once.
#[derive(Debug, Clone)]
pub struct Ledger(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    current: PathBuf,
    older: PathBuf,
    /// Sets the lines of one run of a host apart from another's.
    session: String,
    writer: Mutex<Writer>,
}

#[derive(Debug, Default)]
struct Writer {
    /// The open file, and its length after our last write.
    open: Option<(File, u64)>,
    lines: Vec<u8>,
    has_failed: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    event: Event<'a>,
    ts: u64,
    session: &'a str,
}

impl Ledger {
    /// What its folder is called, inside the host's own.
    pub const FOLDER_NAME: &str = "skill-cue";

    /// The ledger in `folder`. Nothing is created until there is something to record.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self(Arc::new(Inner {
            current: folder.as_ref().join("events.jsonl"),
            older: folder.as_ref().join("events.1.jsonl"),
            session: Digest::of(&format!("{} {:?}", std::process::id(), SystemTime::now())).to_string(),
            writer: Mutex::default(),
        }))
    }

    /// Counts what is recorded for each skill of `library`. Damaged lines are skipped.
    pub fn report(&self, library: &Library) -> Result<Report, Error> {
        let read = |path: &Path| read(path).map_err(|error| Error::file(path, error));
        let bytes = [read(&self.0.older)?, read(&self.0.current)?].join(&b'\n');
        Ok(Report::from_events(&String::from_utf8_lossy(&bytes), library))
    }

    /// Deletes all that is recorded. Returns whether there was anything.
    pub fn purge(&self) -> Result<bool, Error> {
        self.0.writer.lock().unwrap_or_else(PoisonError::into_inner).open = None;
        let remove = |path: &Path| match if_present(fs::remove_file(path)) {
            Ok(removed) => Ok(removed.is_some()),
            Err(error) => Err(Error::file(path, format!("not deleted: {error}"))),
        };
        Ok(remove(&self.0.older)? | remove(&self.0.current)?)
    }

    /// Adds `events` in one write, so that two processes cannot mix their lines. Returns the first failure ever.
    pub(super) fn append<'a>(&self, events: impl IntoIterator<Item = Event<'a>>) -> Option<Diagnostic> {
        let mut writer = self.0.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let error = self.0.write(&mut writer, events).err()?;
        let is_first = !std::mem::replace(&mut writer.has_failed, true);
        is_first.then(|| Diagnostic::new(format!("the ledger cannot be written: {error}")).in_file(&self.0.current))
    }
}

impl Inner {
    fn write<'a>(&self, writer: &mut Writer, events: impl IntoIterator<Item = Event<'a>>) -> io::Result<()> {
        writer.lines.clear();
        // Another length than we left means that another process has written, rotated or purged.
        let len_now = length(&self.current)?;
        let (mut file, len) = match writer.open.take() {
            Some((file, len)) if len_now == Some(len) && len < ROTATE_BYTES => (file, len),
            _ => self.reopen(len_now, &mut writer.lines)?,
        };
        let ts = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64);
        for event in events {
            serde_json::to_writer(&mut writer.lines, &Line { event, ts, session: &self.session })?;
            writer.lines.push(b'\n');
        }
        file.write_all(&writer.lines)?;
        writer.open = Some((file, len + writer.lines.len() as u64));
        Ok(())
    }

    /// Opens the current file. If its last line is torn, starts `lines` with the newline that ends it.
    fn reopen(&self, len_now: Option<u64>, lines: &mut Vec<u8>) -> io::Result<(File, u64)> {
        match len_now {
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
        Ok((file, len))
    }

    /// A turn never waits here: whoever holds the lock is already rotating.
    fn rotate(&self) -> io::Result<()> {
        let lock = File::options().create(true).append(true).open(self.current.with_extension("lock"))?;
        let is_ours = !matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock));
        if is_ours && length(&self.current)? >= Some(ROTATE_BYTES) {
            fs::rename(&self.current, &self.older)?;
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
