//! What the saver remembers about a conversation, in the two parts that a host can save.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use skill_core::{Digest, ToolSpec};

use super::cost::Meters;
use super::feedback::Feedback;
use super::history::History;
use super::stats::Stats;
use super::store::Store;

/// The small part: what cannot be worked out again from the messages. It holds no text of a prompt or a result, since a
/// host may filter those before it stores them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Facts {
    #[serde(flatten)]
    pub feedback: Feedback,
    /// The hidden tools that a search has found. They are declared from then on.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub found: BTreeSet<String>,
    /// Whether the host keeps the retrieval tool from the model, in which case nothing may be left out.
    #[serde(skip_serializing_if = "is_default")]
    pub cannot_retrieve: bool,
    /// Enough to find the latest prompt among the messages.
    #[serde(skip_serializing_if = "is_default")]
    pub task: Option<Fingerprint>,
    /// The tokens that come before the first result: the system prompt, the tools and the first prompt.
    #[serde(skip_serializing_if = "is_default")]
    pub opening_tokens: Option<u64>,
    /// How many results have left the context, as they do in a compaction.
    #[serde(skip_serializing_if = "is_default")]
    pub results_gone: usize,
    /// How many results were not the first of their batch. With it, the number of results gives that of the requests
    /// that led to calls. A plain count of requests would change the saved state at every step.
    #[serde(skip_serializing_if = "is_default")]
    pub parallel_results: usize,
    /// How many results the latest batch of calls had beyond its first. That whole batch is never retired.
    #[serde(skip_serializing_if = "is_default")]
    pub more_latest: usize,
}

/// The large part: texts that the host's transcript or tool list holds too, and the running account.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Holdings {
    /// The user's latest prompt.
    pub task: String,
    pub history: History,
    pub store: Store,
    /// The host's tools that a search can find: those that the loadout hides or describes in short, or once did.
    pub searchable: Vec<ToolSpec>,
    pub batch: Batch,
    pub meters: Meters,
    pub stats: Stats,
}

/// The calls that the model made in one answer.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Batch {
    /// How many records they have added to the history.
    pub results: usize,
    /// Whether one of them was of the saver's tools.
    pub called_saver: bool,
    /// Whether one of them was of the host's tools.
    pub called_host: bool,
    /// Whether something in it deserves the model's full effort.
    pub needs_thought: bool,
    /// Whether a request has carried its results, so that the next call starts another batch.
    pub is_sent: bool,
}

/// Identifies a text without holding it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    bytes: usize,
    digest: Digest,
}

impl Fingerprint {
    pub(super) fn of(text: &str) -> Self {
        Self { bytes: text.len(), digest: Digest::of(text) }
    }

    /// The text, if `message` starts with it. A host may have added a cue or a skill after a prompt.
    pub(super) fn find_in(self, message: &str) -> Option<&str> {
        message.get(..self.bytes).filter(|start| Digest::of(start) == self.digest)
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
