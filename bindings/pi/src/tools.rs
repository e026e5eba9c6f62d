//! Tool calls and their results, and the token saver.

use napi::Result;
use napi_derive::napi;
use serde_json::Value;
use skill_orchestrator::{Action, ActionKind, Request, ToolCall, ToolResult, ToolSpec, Verdict};

use crate::chat::Chat;
use crate::{from_js, thrown, to_js};

/// Pi's own tools that lead to other tools. They stay declared in full, and their results stay whole.
const GATEWAYS: [&str; 2] = ["tool_search", "codemode"];

#[napi(object)]
pub struct Call {
    /// The id of the result's entry in the session, once it has one. Unlike a provider's call id, it is never reused.
    pub id: Option<String>,
    pub name: String,
    /// As JSON, which crosses faster than an object and has a bounded depth.
    pub input: String,
    pub nested: Option<bool>,
}

impl From<&Call> for ToolCall {
    fn from(from: &Call) -> Self {
        let mut call = Self::new(&from.name, serde_json::from_str(&from.input).unwrap_or_default());
        (call.id, call.nested) = (from.id.clone(), from.nested == Some(true));
        if GATEWAYS.contains(&from.name.as_str()) { call.with_action(Action::new(ActionKind::Exact)) } else { call }
    }
}

#[napi(object)]
pub struct Output {
    pub text: String,
    pub is_error: bool,
    pub has_media: bool,
}

#[napi(object)]
pub struct Message {
    pub text: String,
    pub call: Option<Call>,
}

/// Translates `messages`, and gives them to `work`.
pub(crate) fn with_messages<T>(
    messages: &[Message],
    work: impl FnOnce(Vec<skill_orchestrator::Message<'_>>) -> T,
) -> T {
    let calls: Vec<Option<ToolCall>> = messages.iter().map(|message| message.call.as_ref().map(Into::into)).collect();
    let messages = messages.iter().zip(&calls).map(|(Message { text, .. }, call)| match call {
        Some(call) => skill_orchestrator::Message::result(call, text),
        None => text.into(),
    });
    work(messages.collect())
}

#[napi]
impl Chat {
    #[napi(catch_unwind)]
    pub fn tool_names(&self) -> Vec<String> {
        self.inner.tools().iter().map(|tool| tool.name.clone()).collect()
    }

    #[napi(catch_unwind)]
    pub fn tools(&self) -> Result<Value> {
        to_js(self.inner.tools())
    }

    /// Counts a request. It cannot retire anything, because Pi takes edits only at the end of a turn.
    #[napi(catch_unwind)]
    pub fn step(&mut self, request: Value) -> Result<()> {
        let _ = self.inner.before_request(&from_js::<Request>(request)?.may_retire(false));
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn retire(&mut self, request: Value) -> Result<Value> {
        let replacements = self.inner.retire(&from_js::<Request>(request)?.may_retire(true));
        replacements.iter().for_each(|replacement| self.outbox.expect(&replacement.text));
        to_js(replacements)
    }

    /// The reason to block `call`, if there is one.
    #[napi(catch_unwind)]
    pub fn before_tool(&mut self, call: Call) -> Option<String> {
        match self.inner.before_tool(&(&call).into()) {
            Verdict::Block(reason) => Some(reason),
            _ => None,
        }
    }

    #[napi(catch_unwind)]
    pub fn call_tool(&mut self, call: Call) -> Result<Output> {
        let result = self.inner.call_tool(&(&call).into());
        let ToolResult { text, is_error, has_media, .. } =
            result.ok_or_else(|| thrown(format!("{} is switched off.", call.name)))?;
        // A retrieval is left unexpected. The recount that follows gives it its entry's id, under which it can be retired.
        if call.name != self.inner.context().tool_names().retrieve {
            self.outbox.expect(&text);
        }
        Ok(Output { text, is_error, has_media })
    }

    #[napi(catch_unwind)]
    pub fn after_tool(&mut self, call: Call, output: Output) -> Option<String> {
        let result = ToolResult::ok(output.text).with_error(output.is_error).with_media(output.has_media);
        let shorter = self.inner.after_tool(&(&call).into(), &result);
        // The transcript gains both: the result, and an edit that puts the shorter text before the model.
        shorter.iter().chain([&result.text]).for_each(|text| self.outbox.expect(text));
        shorter
    }

    #[napi(catch_unwind)]
    pub fn missing_original(&self, call: Call) -> Option<String> {
        self.inner.missing_original(&(&call).into())
    }

    #[napi(catch_unwind)]
    pub fn restore_original(&mut self, text: String) -> bool {
        self.inner.restore_original(&text)
    }

    #[napi(catch_unwind)]
    pub fn set_active_tools(&mut self, names: Vec<String>) {
        self.inner.set_active_tools(&as_strs(&names));
    }

    /// `tools` is the JSON of a list of declarations.
    #[napi(catch_unwind)]
    pub fn loadout(&mut self, tools: String, core: Vec<String>) -> Result<Value> {
        let mut tools: Vec<ToolSpec> = serde_json::from_str(&tools).map_err(thrown)?;
        tools.retain(|tool| !GATEWAYS.contains(&tool.name.as_str()));
        to_js(self.inner.loadout(&tools, &as_strs(&core)))
    }

    #[napi(catch_unwind)]
    pub fn wants_low_effort(&self) -> bool {
        self.inner.wants_low_effort()
    }

    /// The estimated net effect, or nothing while the saver is off.
    #[napi(catch_unwind)]
    pub fn tokens_saved(&self) -> Option<f64> {
        Some(self.inner.savings()?.estimated_tokens_saved() as f64)
    }
}

fn as_strs(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}
