//! Tools, their calls and their results.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Action;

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

/// What the model calls our tools. Every text that tells the model to use one takes its name from here.
///
/// ```
/// let names = skill_core::ToolNames { load: "open_playbook".into(), ..Default::default() };
/// assert_eq!(names.search, "skill_search");
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolNames {
    /// The tool that finds skills: `skill_search` by default.
    pub search: String,
    /// The tool that loads a skill: `skill` by default.
    pub load: String,
    /// The token saver's tool that gives back what was cut: `token_retrieve` by default.
    pub retrieve: String,
    /// The token saver's tool that finds the host's hidden tools: `token_tool_search` by default.
    pub tool_search: String,
    /// How the model is told to load a skill: with our tool by default.
    pub loader: Loader,
}

/// The way in which the model loads a skill.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loader {
    /// It calls our tool, which also sends the skills that one requires.
    #[default]
    OurTool,
    /// It calls the host's own tool, whose name is [`ToolNames::load`]. We then declare no such tool, and leave it to the
    /// host to list the pinned skills.
    HostTool,
    /// It reads the skill's file, so a cue gives each path. Our tool is still there.
    File,
}

impl Default for ToolNames {
    fn default() -> Self {
        Self {
            search: "skill_search".into(),
            load: "skill".into(),
            retrieve: "token_retrieve".into(),
            tool_search: "token_tool_search".into(),
            loader: Loader::default(),
        }
    }
}

/// A call of any tool, ours or the host's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The id that the model or the host gave this call. Only a result whose call has one can be retired later.
    #[serde(default)]
    pub id: Option<String>,
    /// The tool's name.
    pub name: String,
    /// Its arguments.
    #[serde(default)]
    pub input: Value,
    /// Whether a script made the call. The result then goes to that script, and the model does not see it.
    #[serde(default)]
    pub nested: bool,
    /// What the host says that the call does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    action: Option<Action>,
}

impl ToolCall {
    /// A call made by the model.
    pub fn new(name: impl Into<String>, input: Value) -> Self {
        Self { id: None, name: name.into(), input, nested: false, action: None }
    }

    /// Sets its [`id`](Self::id).
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Marks it as made by a script.
    #[must_use]
    pub fn nested(self) -> Self {
        Self { nested: true, ..self }
    }

    /// Declares what the call does, for a tool that [`action`](Self::action) would not recognise or would mistake.
    #[must_use]
    pub fn with_action(self, action: Action) -> Self {
        Self { action: Some(action), ..self }
    }

    /// What the call does: what the host declared, or else what its name and arguments suggest.
    ///
    /// The tools of Pi, Claude Code, Codex, OpenCode, Gemini CLI and Copilot CLI are recognised, as is Anthropic's
    /// editor tool. Any other tool with a `command` argument is taken to run that command.
    pub fn action(&self) -> Cow<'_, Action> {
        self.action.as_ref().map_or_else(|| Cow::Owned(Action::recognise(&self.name, &self.input)), Cow::Borrowed)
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

    /// Sets whether the tool failed.
    #[must_use]
    pub fn with_error(self, is_error: bool) -> Self {
        Self { is_error, ..self }
    }

    /// Sets whether images or other media come with the text.
    #[must_use]
    pub fn with_media(self, has_media: bool) -> Self {
        Self { has_media, ..self }
    }

    /// Sets the [whole output](Self::untruncated).
    #[must_use]
    pub fn with_untruncated(self, whole: impl Into<Option<String>>) -> Self {
        Self { untruncated: whole.into(), ..self }
    }
}
