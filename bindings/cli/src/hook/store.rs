//! Keeping a conversation from one hook process to the next.

use std::fs::{self, File};
use std::io::{Read, Result, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use skill_orchestrator::State;
use xxhash_rust::xxh3::xxh3_128;

use super::event::Event;

/// Where the files are, under our home.
const FOLDER: &str = "skill-cue/sessions";
/// As long as Claude Code keeps a session by default. One that is resumed later is only cued again.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// What is kept. It has names of skills and tools, and counts, and never the text of a prompt or a result.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Saved {
    pub(super) conversation: State,
    /// Whether a model request has begun that the conversation does not know of yet. Telling it needs the skills, and
    /// most steps are of no interest, so that waits for the next event that reads them anyway.
    pub(super) has_stepped: bool,
    /// The note after a compaction, until an event comes whose answer reaches the model.
    pub(super) waiting_note: Option<String>,
}

/// The file of one session or subagent. It is locked until this is dropped, since hooks of parallel calls overlap.
pub(super) struct SessionFile {
    file: File,
    pub(super) saved: Saved,
}

impl SessionFile {
    pub(super) fn open(home: &Path, event: &Event) -> Result<Self> {
        let path = path_of(home, event);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::options().create(true).read(true).write(true).truncate(false).open(path)?;
        file.lock()?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        // A new or damaged file starts a conversation in which the model has nothing, which never claims too much.
        Ok(Self { file, saved: serde_json::from_slice(&bytes).unwrap_or_default() })
    }

    pub(super) fn save(mut self) -> Result<()> {
        let bytes = serde_json::to_vec(&self.saved)?;
        self.file.rewind()?;
        self.file.write_all(&bytes)?;
        self.file.set_len(bytes.len() as u64)
    }
}

/// The ids come from outside, so the file is named by their hash.
fn path_of(home: &Path, Event { session_id, agent_id, .. }: &Event) -> PathBuf {
    let ids = format!("{session_id:?} {agent_id:?}");
    home.join(FOLDER).join(format!("{:032x}.json", xxh3_128(ids.as_bytes())))
}

/// Deletes the files of sessions that have long been idle. One that cannot be deleted waits for the next time.
pub(super) fn delete_old(home: &Path) {
    for entry in fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten() {
        let age = entry.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > MAX_AGE) {
            fs::remove_file(entry.path()).ok();
        }
    }
}
