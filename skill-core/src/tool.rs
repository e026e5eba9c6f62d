//! Tools, their calls and their results.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A tool as it is declared to the model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolSpec {
    /// Its name.
    pub name: String,
    /// What it does.
    pub description: String,
    /// The JSON Schema of its input.
    pub parameters: Value,
}

impl ToolSpec {
    /// A declaration.
    pub fn new(name: impl Into<String>, description: impl Into<String>, parameters: Value) -> Self {
        Self { name: name.into(), description: description.into(), parameters }
    }
}

/// A call of any tool, ours or the host's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The tool's name.
    pub name: String,
    /// Its arguments.
    #[serde(default)]
    pub input: Value,
    /// Whether a script made the call. The result then goes to that script, and the model does not see it.
    #[serde(default)]
    pub nested: bool,
}

impl ToolCall {
    /// A call made by the model.
    pub fn new(name: impl Into<String>, input: Value) -> Self {
        Self { name: name.into(), input, nested: false }
    }

    /// Marks it as made by a script.
    #[must_use]
    pub fn nested(self) -> Self {
        Self { nested: true, ..self }
    }

    /// Its arguments as a `T`, or the error result that tells the model what is wrong with them.
    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T, ToolResult> {
        T::deserialize(&self.input).map_err(|error| ToolResult::error(format!("Invalid arguments: {error}.")))
    }
}

/// What a tool returned.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolResult {
    /// The text that the model would get.
    pub text: String,
    /// Whether the tool failed.
    pub is_error: bool,
    /// Whether images or other media come with the text.
    pub has_media: bool,
    /// The whole output, if the host cut [`text`](Self::text) short and still has the rest.
    pub untruncated: Option<String>,
}

impl ToolResult {
    /// A success.
    pub fn ok(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// A failure.
    pub fn error(text: impl Into<String>) -> Self {
        Self { is_error: true, ..Self::ok(text) }
    }
}
