//! The events that Claude Code and Codex give a hook. Both use the same names and fields.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use skill_orchestrator::ToolCall;

/// One event. Fields that we do not use are ignored, so that a host can add more.
#[derive(Debug, Deserialize)]
pub(crate) struct Event {
    #[serde(default)]
    pub(crate) session_id: String,
    /// Set inside a subagent, which has its parent's session id but a context of its own.
    pub(crate) agent_id: Option<String>,
    pub(crate) cwd: Option<PathBuf>,
    #[serde(flatten)]
    pub(crate) kind: Kind,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "hook_event_name")]
pub(crate) enum Kind {
    SessionStart {
        source: String,
    },
    UserPromptSubmit {
        prompt: String,
    },
    PreToolUse(Call),
    PostToolUse(Call),
    /// Claude Code has run all the calls of one model request, and is about to send the next.
    PostToolBatch {
        tool_calls: Vec<Call>,
    },
    PostCompact,
    /// Not a host's own event: our plugin for Claude Code sends it, with the list of skills that the model is about to get.
    SkillListing {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Call {
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    pub(crate) tool_response: Value,
}

impl Event {
    pub(crate) fn parse(json: &[u8]) -> serde_json::Result<Self> {
        serde_json::from_slice(json)
    }
}

impl Call {
    pub(crate) fn to_tool_call(&self) -> ToolCall {
        ToolCall::new(&self.tool_name, self.tool_input.clone())
    }

    /// The text of the result, which is a plain text or, from an MCP tool, a list of parts.
    pub(crate) fn response_text(&self) -> String {
        let response = self.tool_response.get("content").unwrap_or(&self.tool_response);
        let parts = response.as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        response.as_str().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    }
}

/// Whether a `prompt` is one XML element and nothing else. Hosts wrap a message that the user did not write in that way,
/// such as `<task-notification>` for a subagent's report.
pub(crate) fn is_from_host(prompt: &str) -> bool {
    let tag = prompt.trim_start().strip_prefix('<').and_then(|rest| rest.split(['>', ' ', '\n']).next());
    tag.is_some_and(|tag| prompt.trim_end().ends_with(&format!("</{tag}>")))
}
