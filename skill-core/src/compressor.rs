//! Smaller forms of tool results.

use crate::ToolCall;

/// A tool's output, with what is known of why it was wanted.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Output<'a> {
    /// The call that produced it.
    pub call: &'a ToolCall,
    /// The output.
    pub text: &'a str,
    /// Whether the tool failed.
    pub is_error: bool,
    /// What the user asked for, or nothing if that is not known.
    pub task: &'a str,
}

impl<'a> Output<'a> {
    /// The output of a call that succeeded, for no known task.
    pub fn new(call: &'a ToolCall, text: &'a str) -> Self {
        Self { call, text, is_error: false, task: "" }
    }
}

/// A smaller form of an [`Output`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Compressed {
    /// The text for the model.
    pub text: String,
    /// How it was made, for statistics.
    pub strategy: &'static str,
}

impl Compressed {
    /// A smaller form.
    pub fn new(text: String, strategy: &'static str) -> Self {
        Self { text, strategy }
    }
}

/// Makes tool results smaller.
pub trait Compressor: Send + Sync {
    /// A smaller form that keeps what the task needs, or `None` to leave the output as it is.
    fn compress(&self, output: &Output<'_>) -> Option<Compressed>;
}

forward!(Compressor {
    fn compress(&self, output: &Output<'_>) -> Option<Compressed>;
});
