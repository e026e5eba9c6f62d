//! Tool calls and their results, the model's context, and the token saver.

use napi::Result;
use napi_derive::napi;
use serde_json::Value;
use skill_orchestrator::saver::{EFFORT_FIELDS, SaverHooks};
use skill_orchestrator::{ToolCall, ToolResult, ToolSpec, Verdict};

use crate::chat::Chat;
use crate::{thrown, to_js};

#[napi(object)]
pub struct Call {
    pub name: String,
    /// As JSON, which crosses faster than an object and has a bounded depth.
    pub input: String,
    pub nested: Option<bool>,
}

impl From<&Call> for ToolCall {
    fn from(call: &Call) -> Self {
        let direct = Self::new(&call.name, serde_json::from_str(&call.input).unwrap_or_default());
        if call.nested == Some(true) { direct.nested() } else { direct }
    }
}

#[napi(object)]
pub struct Output {
    pub text: String,
    pub is_error: bool,
    pub has_media: bool,
    pub untruncated: Option<String>,
}

#[napi(object)]
pub struct Replacement {
    pub text: String,
    pub id: Option<String>,
    /// Absent if it is the output's text, which JavaScript has.
    pub original: Option<String>,
}

#[napi(object)]
pub struct Message {
    pub text: String,
    pub call: Option<Call>,
}

#[napi(catch_unwind)]
pub fn effort_fields() -> Result<Value> {
    to_js(EFFORT_FIELDS)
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

    #[napi(catch_unwind)]
    pub fn step(&mut self) {
        self.inner.step();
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
        let ToolResult { text, is_error, has_media, untruncated, .. } =
            result.ok_or_else(|| thrown(format!("{} is switched off.", call.name)))?;
        Ok(Output { text, is_error, has_media, untruncated })
    }

    #[napi(catch_unwind)]
    pub fn after_tool(&mut self, call: Call, output: Output) -> Option<Replacement> {
        let mut result = ToolResult::ok(output.text);
        (result.is_error, result.has_media, result.untruncated) =
            (output.is_error, output.has_media, output.untruncated);
        let text = self.inner.after_tool(&(&call).into(), &result)?;
        let original = self.saver().and_then(|saver| saver.original(&text));
        let id = original.map(|original| original.id.clone());
        let original =
            original.filter(|original| *original.text != *result.text).map(|original| original.text.to_string());
        Some(Replacement { text, id, original })
    }

    #[napi(catch_unwind)]
    pub fn context_changed(&mut self, messages: Vec<Message>) -> Option<String> {
        let calls: Vec<Option<ToolCall>> =
            messages.iter().map(|message| message.call.as_ref().map(Into::into)).collect();
        self.inner.context_changed(messages.iter().zip(&calls).map(|(Message { text, .. }, call)| match call {
            Some(call) => skill_orchestrator::Message::result(call, text),
            None => text.into(),
        }))
    }

    /// The id of the original that `call` asks for, if it is no longer in memory.
    #[napi(catch_unwind)]
    pub fn missing_original(&mut self, call: Call) -> Option<String> {
        self.saver()?.missing(&(&call).into())
    }

    #[napi(catch_unwind)]
    pub fn restore_original(&mut self, text: String) -> bool {
        self.saver().is_some_and(|saver| saver.restore(&text))
    }

    /// `tools` is the JSON of a list of declarations.
    #[napi(catch_unwind)]
    pub fn loadout(&mut self, tools: String, core: Vec<String>) -> Result<Value> {
        let tools: Vec<ToolSpec> = serde_json::from_str(&tools).map_err(thrown)?;
        let core: Vec<&str> = core.iter().map(String::as_str).collect();
        to_js(self.saver().map(|saver| saver.loadout(&tools, &core)))
    }

    #[napi(catch_unwind)]
    pub fn lower_effort(&mut self, present: Value) -> Option<Value> {
        self.inner.lower_effort(&present)
    }

    /// An estimate, or nothing while the saver is off.
    #[napi(catch_unwind)]
    pub fn tokens_saved(&mut self) -> Option<f64> {
        Some(self.saver()?.stats().estimated_tokens_saved() as f64)
    }

    fn saver(&mut self) -> Option<&mut SaverHooks> {
        self.inner.hooks()
    }
}
