//! The saved form of a conversation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skill_core::Memory;

use crate::pipeline::Saved;

/// A [`Conversation`](crate::Conversation), saved. Store it with serde and give it to
/// [`Orchestrator::resume`](crate::Orchestrator::resume).
///
/// It holds the active group, the names of the skills that the model has, and what each plugin saved. It holds no skill's
/// text. State saved by a later release fails to deserialise, and says so.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    version: Version,
    #[serde(default)]
    context: Memory,
    /// What each plugin's `save` gave, by the plugin's name.
    #[serde(default)]
    plugins: BTreeMap<String, Value>,
    /// The same for `save_context`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    plugin_context: BTreeMap<String, Value>,
}

impl State {
    pub(crate) fn new(context: Memory, saved: BTreeMap<String, Saved>) -> Self {
        let mut state = Self { context, ..Self::default() };
        for (name, saved) in saved {
            state.plugins.extend(saved.state.map(|value| (name.clone(), value)));
            state.plugin_context.extend(saved.context.map(|value| (name, value)));
        }
        state
    }

    pub(crate) fn into_parts(self) -> (Memory, BTreeMap<String, Saved>) {
        let mut saved: BTreeMap<String, Saved> = BTreeMap::new();
        for (name, value) in self.plugins {
            saved.entry(name).or_default().state = Some(value);
        }
        for (name, value) in self.plugin_context {
            saved.entry(name).or_default().context = Some(value);
        }
        (self.context, saved)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
struct Version;

const CURRENT_VERSION: u32 = 1;

impl From<Version> for u32 {
    fn from(Version: Version) -> Self {
        CURRENT_VERSION
    }
}

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            CURRENT_VERSION => Ok(Self),
            _ => {
                Err(format!("the saved state has version {version}, and this release reads version {CURRENT_VERSION}"))
            }
        }
    }
}
