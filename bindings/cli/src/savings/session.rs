//! Reading one of Pi's session files, which has one JSON entry a line. Each entry names its parent, so they form a tree.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::print::warn;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Entry {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) id: Option<String>,
    /// `Some(None)` marks a root. The oldest files have no such field, and each entry follows the one before.
    #[serde(deserialize_with = "present")]
    parent_id: Option<Option<String>>,
    pub(super) message: Message,
    /// The text of a message that an extension added.
    pub(super) content: Content,
    /// The summary of a compaction or of another branch.
    pub(super) summary: String,
    pub(super) first_kept_entry_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Message {
    pub(super) role: String,
    pub(super) content: Content,
    pub(super) tool_call_id: String,
    pub(super) tool_name: String,
    pub(super) is_error: bool,
    pub(super) stop_reason: String,
    pub(super) usage: Usage,
    /// What a command that the user ran printed.
    pub(super) output: String,
}

#[derive(Default, Deserialize)]
#[serde(untagged)]
pub(super) enum Content {
    Text(String),
    Parts(Vec<Part>),
    #[default]
    Absent,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Part {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) text: String,
    pub(super) thinking: String,
    pub(super) id: String,
    pub(super) arguments: Value,
}

/// What the provider counted for one request.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Usage {
    #[serde(flatten)]
    pub(super) tokens: ByKind,
    /// In dollars.
    pub(super) cost: ByKind,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ByKind {
    pub(super) input: f64,
    pub(super) cache_read: f64,
    pub(super) cache_write: f64,
    pub(super) output: f64,
}

fn present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}

impl Content {
    pub(super) fn parts(&self) -> &[Part] {
        if let Self::Parts(parts) = self { parts } else { &[] }
    }

    pub(super) fn text(&self) -> String {
        let texts = self.parts().iter().filter(|part| part.kind == "text").map(|part| part.text.as_str());
        if let Self::Text(text) = self { text.clone() } else { texts.collect::<Vec<_>>().join("\n") }
    }
}

/// The entries of the branch on which the session ended, oldest first.
pub(super) fn read(file: &Path) -> Result<Vec<Entry>> {
    let text = std::fs::read_to_string(file)?;
    let lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
    let mut parsed = lines.map(serde_json::from_str::<Entry>);
    let has_header = parsed.next().is_some_and(|first| first.is_ok_and(|entry| entry.kind == "session"));
    ensure!(has_header, "not a session of Pi's, whose first line is a JSON object with \"type\": \"session\"");

    let (mut entries, mut positions, mut damaged) = (Vec::new(), HashMap::new(), 0);
    for entry in parsed {
        let Ok(entry) = entry else {
            damaged += 1;
            continue;
        };
        let before = entries.len().checked_sub(1);
        let parent = match &entry.parent_id {
            Some(None) => None,
            Some(Some(id)) => positions.get(id).copied().or(before),
            None => before,
        };
        positions.extend(entry.id.clone().map(|id| (id, entries.len())));
        entries.push((entry, parent));
    }
    if damaged > 0 {
        warn(format_args!("{}: damaged lines left out: {damaged}", file.display()));
    }

    let (mut branch, mut next) = (Vec::new(), entries.len().checked_sub(1));
    while let Some(at) = next {
        let (entry, parent) = std::mem::take(&mut entries[at]);
        branch.push(entry);
        next = parent;
    }
    branch.reverse();
    Ok(branch)
}
