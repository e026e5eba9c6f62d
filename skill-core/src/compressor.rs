//! Smaller forms of tool results.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::ToolCall;

/// A tool's output, with what is known about why it was wanted.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Output<'a> {
    /// The call that produced it.
    pub call: &'a ToolCall,
    /// The output.
    pub text: &'a str,
    /// Whether the tool failed.
    pub is_error: bool,
    /// The user's latest prompt. It is empty if that is not known.
    pub task: &'a str,
}

impl<'a> Output<'a> {
    /// The output of a call that succeeded, for no known task.
    pub fn new(call: &'a ToolCall, text: &'a str) -> Self {
        Self { call, text, is_error: false, task: "" }
    }

    /// Sets the user's latest prompt.
    #[must_use]
    pub fn with_task(self, task: &'a str) -> Self {
        Self { task, ..self }
    }

    /// Sets whether the tool failed.
    #[must_use]
    pub fn with_error(self, is_error: bool) -> Self {
        Self { is_error, ..self }
    }
}

/// A way of making results smaller. Statistics are kept for each one, and shown under its name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Strategy(Cow<'static, str>);

impl Strategy {
    /// The strategy with this name.
    pub const fn named(name: &'static str) -> Self {
        Self(Cow::Borrowed(name))
    }
}

impl From<&'static str> for Strategy {
    fn from(name: &'static str) -> Self {
        Self::named(name)
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A smaller form of an [`Output`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compressed {
    /// The text for the model.
    pub text: String,
    /// How it was made.
    pub strategy: Strategy,
}

impl Compressed {
    /// A smaller form, and the strategy that made it or that strategy's name.
    pub fn new(text: String, strategy: impl Into<Strategy>) -> Self {
        Self { text, strategy: strategy.into() }
    }
}

/// Makes a tool's result smaller before the model reads it.
///
/// A compressor only turns one text into another. The token saver does the rest for any compressor: it holds back
/// the results that must stay exact, such as a file's text, stores the original, and adds a last line that tells the
/// model how to get it back. So a compressor needs no state, and a mistake of its own costs one retrieval.
///
/// # Example
///
/// This one knows a single tool, and hands every other result to a second compressor. That can be the saver's own
/// `ContentCompressor`, whose marks then reach the model unchanged.
///
/// ```
/// use skill_core::{Compressed, Compressor, Output, ToolCall};
///
/// struct WithoutHeartbeats<C>(C);
///
/// impl<C: Compressor> Compressor for WithoutHeartbeats<C> {
///     fn compress(&self, output: &Output<'_>) -> Option<Compressed> {
///         if output.call.name != "queue_events" {
///             return self.0.compress(output);
///         }
///         let events = output.text.split_inclusive('\n').filter(|line| !line.starts_with("heartbeat"));
///         Some(Compressed::new(events.collect(), "heartbeats"))
///     }
/// }
/// # struct ContentCompressor;
/// # impl Compressor for ContentCompressor {
/// #     fn compress(&self, _: &Output<'_>) -> Option<Compressed> { None }
/// # }
///
/// let call = ToolCall::new("queue_events", serde_json::json!({}));
/// let output = Output::new(&call, "heartbeat\njob 7 failed\nheartbeat\n").with_task("Why is the queue stuck?");
/// assert_eq!(WithoutHeartbeats(ContentCompressor).compress(&output).unwrap().text, "job 7 failed\n");
/// ```
pub trait Compressor: Send + Sync {
    /// A smaller form of the output, or `None` to leave it as it is.
    fn compress(&self, output: &Output<'_>) -> Option<Compressed>;
}

forward!(Compressor {
    fn compress(&self, output: &Output<'_>) -> Option<Compressed>;
});
