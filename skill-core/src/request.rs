//! A model request that is about to be sent, and the old results that may be replaced before it is.

use serde::{Deserialize, Serialize};

/// What a host knows about the request that it is about to send. The default allows no change to earlier messages.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The size of the whole request, if the host knows it.
    pub context_tokens: Option<u64>,
    /// Whether earlier tool results may be replaced by summaries. Allow it only for the first request after a prompt.
    pub may_retire: bool,
}

impl Request {
    /// Sets [`context_tokens`](Self::context_tokens).
    #[must_use]
    pub fn context_tokens(self, tokens: u64) -> Self {
        Self { context_tokens: Some(tokens), ..self }
    }

    /// Sets [`may_retire`](Self::may_retire).
    #[must_use]
    pub fn may_retire(self, may_retire: bool) -> Self {
        Self { may_retire, ..self }
    }
}

/// New text for an earlier tool result. The host sends it in that result's place from now on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacement {
    /// The [id](crate::ToolCall::id) of the call whose result it replaces.
    pub id: String,
    /// The text.
    pub text: String,
}
