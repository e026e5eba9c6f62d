//! A model request that is about to be sent, and the old results that may be replaced before it is.

use serde::{Deserialize, Serialize};

/// What a host knows about the request that it is about to send. The default allows no change to earlier messages.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// The size of the whole request, if the host knows it. Without it, only tool calls and results are counted.
    pub context_tokens: Option<u64>,
    /// Whether earlier tool results may be replaced by summaries. Allow it only for the first request after a prompt:
    /// the newest models lose the reasoning that follows a changed message.
    pub may_retire: bool,
    /// Whether the provider has nothing cached, as after a long pause or a change of model. A change is then free.
    pub cache_is_cold: bool,
    /// The size at which the host would compact the context. Past it, results are retired if that makes enough room.
    pub context_limit: Option<u64>,
    /// What the model's tokens cost.
    pub prices: Prices,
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

/// The price of a token of each kind, in any one unit. Only their ratios matter.
///
/// The default is a common scheme: a cache read costs a tenth of plain input, a cache write a quarter more, and output
/// five times as much. It also stands in when `input` is zero. Any other price that is zero counts as that of `input`.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Prices {
    /// Input that is neither read from the provider's prompt cache nor written to it.
    pub input: f64,
    /// Input that is read from the cache.
    #[serde(default)]
    pub cache_read: f64,
    /// Input that is written to the cache.
    #[serde(default)]
    pub cache_write: f64,
    /// Output.
    #[serde(default)]
    pub output: f64,
}

impl Default for Prices {
    fn default() -> Self {
        Self { input: 1.0, cache_read: 0.1, cache_write: 1.25, output: 5.0 }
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
