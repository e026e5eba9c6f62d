//! The part of a context that is saved with a conversation.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Message;
use super::evidence::{self, Reader};
use crate::{Digest, SkillId};

/// A point in the order of observations. See [`Tracker::roll_back`](super::Tracker::roll_back).
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Checkpoint(u64);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Load {
    /// Absent if the copy may be of another version.
    pub(super) body: Option<Digest>,
    pub(super) since: Checkpoint,
}

/// The saved form of a [`Context`](super::Context). It holds skills by name, so it outlives a reload.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    pub(super) group: Option<String>,
    pub(super) offered: BTreeSet<String>,
    pub(super) loaded: BTreeMap<String, Load>,
    pub(super) listed: BTreeMap<String, Checkpoint>,
    pub(super) steps: u64,
    /// The latest observation.
    now: Checkpoint,
    /// The latest observation that a model request has carried.
    pub(super) sent: Checkpoint,
}

impl Memory {
    /// Only the scope: the part that [`Tracker::recount`](super::Tracker::recount) cannot draw from messages.
    #[must_use]
    #[doc(hidden)]
    pub fn scope_only(&self) -> Self {
        Self { group: self.group.clone(), offered: self.offered.clone(), ..Self::default() }
    }

    pub(super) fn step(&mut self) {
        self.steps = self.steps.wrapping_add(1);
        self.sent = self.now;
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        self.now
    }

    pub(super) fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.loaded.retain(|_, load| load.since <= checkpoint);
        self.listed.retain(|_, since| *since <= checkpoint);
    }

    pub(super) fn observe(&mut self, reader: &mut Reader<'_>, message: Message<'_>) -> Vec<SkillId> {
        self.now.0 = self.now.0.saturating_add(1);
        let library = reader.library;
        for skill in evidence::listings(library, message.text) {
            self.listed.entry(library[skill].name().to_owned()).or_insert(self.now);
        }
        let mut fresh = Vec::new();
        for (skill, body) in reader.whole_bodies(message) {
            let name = library[skill].name();
            if self.loaded.get(name).is_none_or(|load| body.is_some() && load.body != body) {
                self.loaded.insert(name.to_owned(), Load { body, since: self.now });
                fresh.push(skill);
            }
        }
        fresh
    }

    pub(super) fn recount(&mut self, reader: &mut Reader<'_>, messages: &[Message<'_>]) {
        self.loaded.clear();
        self.listed.clear();
        for &message in messages {
            self.observe(reader, message);
        }
        self.sent = self.now;
    }
}
