//! The requests and replies of `skillctl serve`. `docs/serve.md` describes them for hosts.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skill_orchestrator::{Action, Event, Outcome, Replacement, State, ToolCall, ToolNames, ToolSpec};

/// One line of input.
#[derive(Deserialize)]
pub(super) struct Line {
    /// Which conversation the request is about. A host that has only one leaves it out.
    #[serde(default)]
    pub(super) conversation: String,
    #[serde(flatten)]
    pub(super) request: Request,
}

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum Request {
    Start(Options),
    Resume(Resume),
    Prompt {
        text: String,
    },
    Task {
        text: String,
    },
    Listing {
        names: Vec<String>,
    },
    Command {
        text: String,
    },
    Loadout {
        tools: Vec<ToolSpec>,
        #[serde(default)]
        core: Vec<String>,
        /// The names of all the tools that the model can call, if the host's users can switch ours off.
        active: Option<Vec<String>>,
    },
    Step(skill_orchestrator::Request),
    Call(Call),
    Result {
        #[serde(flatten)]
        call: Call,
        output: String,
        #[serde(default)]
        is_error: bool,
        #[serde(default)]
        has_media: bool,
        untruncated: Option<String>,
    },
    Context {
        messages: Vec<Message>,
    },
    Save,
    End,
}

/// What a host chooses when a conversation starts. A misspelt `skills` would show a tenant every skill, so no unknown
/// field is accepted.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Options {
    pub(super) saver: Option<bool>,
    pub(super) tool_names: Option<ToolNames>,
    pub(super) stub: Option<String>,
    /// The only skills that exist in this conversation.
    pub(super) skills: Option<BTreeSet<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Resume {
    pub(super) state: Saved,
}

/// A conversation as `save` gives it and `resume` takes it.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    #[serde(flatten)]
    pub(super) conversation: State,
    #[serde(default)]
    pub(super) options: Options,
    #[serde(default)]
    pub(super) open_calls: VecDeque<String>,
}

#[derive(Deserialize)]
pub(super) struct Call {
    pub(super) id: String,
    tool: String,
    #[serde(default)]
    input: Value,
    #[serde(default)]
    nested: bool,
    action: Option<Action>,
}

impl From<Call> for ToolCall {
    fn from(Call { id, tool, input, nested, action }: Call) -> Self {
        let call = action.into_iter().fold(Self::new(tool, input).with_id(id), Self::with_action);
        if nested { call.nested() } else { call }
    }
}

/// A text that the model still has.
#[derive(Deserialize)]
#[expect(clippy::large_enum_variant, reason = "most messages are results, so boxing those would save nothing")]
#[serde(untagged, expecting = "a message is a text, or a tool's result as {\"id\", \"tool\", \"input\", \"text\"}")]
pub(super) enum Message {
    Text(String),
    Result {
        #[serde(flatten)]
        call: Call,
        text: String,
        /// The result as it was before the saver cut it, if the host has kept that.
        uncut: Option<String>,
    },
}

/// One line of output. A field with nothing to say is left out.
#[derive(Default, Serialize)]
pub(super) struct Reply {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) system: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) tools: Vec<ToolSpec>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) attachment: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) refusal: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) retire: Vec<Replacement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) low_effort: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) hidden: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(super) descriptions: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) block: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) is_error: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) state: Option<Saved>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) events: Vec<Event>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) diagnostics: Vec<String>,
}
