//! The saved form of a conversation.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skill_core::Memory;

/// A [`Conversation`](crate::Conversation), saved. Store it with serde and give it to
/// [`Orchestrator::resume`](crate::Orchestrator::resume).
///
/// It holds the active group, the names of what the model has, and what each plugin saved, under that plugin's name.
/// It holds no skill's text and no tool result. State saved by a later release fails to deserialise, and says so.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    version: Version,
    #[serde(default)]
    pub(crate) context: Memory,
    #[serde(default)]
    pub(crate) plugins: BTreeMap<String, Value>,
}

impl State {
    pub(crate) fn new(context: Memory, plugins: BTreeMap<String, Value>) -> Self {
        Self { version: Version, context, plugins }
    }

    /// This state without its record of what the model has. What is left is small and seldom changes, which suits a
    /// host that appends to a transcript and follows each resume with
    /// [`context_changed`](crate::Conversation::context_changed).
    #[must_use]
    pub fn without_context(self) -> Self {
        Self { context: self.context.scope_only(), ..self }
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
