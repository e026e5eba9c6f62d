//! What happened in a conversation, for a host's logs and display.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Tier;
use crate::text::one_line;

/// Something that changed what the model gets. In JSON, `type` holds the variant.
///
/// Skills are given by name, so an event still makes sense after the skills are read again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// A cue named a skill to the model.
    Cued {
        /// The skill.
        skill: String,
        /// [`Tier::Strong`] if the model was told to load it, and [`Tier::Possible`] if it was only listed.
        tier: Tier,
        /// The router's score.
        score: f32,
        /// What earned the cue.
        reason: CueReason,
    },
    /// The whole body of a skill came into the model's context, by whatever way.
    Loaded {
        /// The skill.
        skill: String,
        /// The size of its body.
        bytes: usize,
    },
    /// A tool call was not allowed to run.
    Blocked {
        /// The tool.
        tool: String,
        /// The name of the gate or the plugin that objected.
        by: String,
        /// What the model was told.
        reason: String,
    },
    /// A tool's result was shortened as it arrived.
    Cut {
        /// The [id](crate::ToolCall::id) of the call, if the host gave one.
        call: Option<String>,
        /// The tool.
        tool: String,
        /// The size that the model would have been sent.
        bytes_before: usize,
        /// The size that it was sent.
        bytes_after: usize,
    },
    /// An old result was replaced by a summary.
    Retired {
        /// The [id](crate::ToolCall::id) of the call.
        call: String,
        /// The size of the result.
        bytes_before: usize,
        /// The size of the summary.
        bytes_after: usize,
    },
}

/// What earned a skill its cue. It displays as a few words for the user, and may quote the prompt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CueReason {
    /// The skill fits the prompt. These words of the prompt counted most; there are none if only the meaning matched.
    Words(Vec<String>),
    /// The prompt matches this pattern from the user's settings.
    Trigger(String),
    /// The skill says that it is for files such as this one.
    File(String),
}

impl fmt::Display for CueReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(words) if words.is_empty() => f.write_str("fits the prompt"),
            Self::Words(words) => write!(f, "matches {}", one_line(&words.join(", "))),
            Self::Trigger(pattern) => write!(f, "trigger /{}/", one_line(pattern)),
            Self::File(path) => write!(f, "for the file {}", one_line(path)),
        }
    }
}
