//! A third party's plugin: it hides access keys in tool results, counts them, and has a tool of its own.
//!
//! `cargo run --example plugin -- "the key is sk-12345"`

use serde_json::{Value, json};
use skill_orchestrator::{Context, HookResult, Hooks, Orchestrator, Plugin, ToolCall, ToolResult, ToolSpec};

/// Shared by all conversations.
struct Redactor;

/// One conversation's count.
struct Redactions(u64);

impl Plugin for Redactor {
    fn name(&self) -> &str {
        "redactor"
    }

    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(Redactions(saved.and_then(Value::as_u64).unwrap_or(0))))
    }

    fn tools(&self) -> Vec<ToolSpec> {
        vec![ToolSpec::new("redactions", "Says how many keys were hidden.", json!({ "type": "object" }))]
    }
}

impl Hooks for Redactions {
    fn after_tool(&mut self, _: &ToolCall, result: &ToolResult, _: &mut Context) -> HookResult<Option<String>> {
        let keys: Vec<_> = result.text.split_whitespace().filter(|word| word.starts_with("sk-")).collect();
        self.0 += keys.len() as u64;
        Ok((!keys.is_empty()).then(|| keys.iter().fold(result.text.clone(), |text, key| text.replace(key, "[hidden]"))))
    }

    /// A host may also hand over the whole of an output that it cut short. Its keys are hidden too, and not counted again.
    fn filter_untruncated(
        &mut self,
        call: &ToolCall,
        whole: &ToolResult,
        cx: &mut Context,
    ) -> HookResult<Option<String>> {
        Self(0).after_tool(call, whole, cx)
    }

    fn call_tool(&mut self, _: &ToolCall, _: &mut Context) -> HookResult<ToolResult> {
        Ok(ToolResult::ok(format!("{} hidden so far", self.0)))
    }

    fn save(&self) -> Option<Value> {
        Some(self.0.into())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let output = ToolResult::ok(std::env::args().nth(1).ok_or("usage: plugin TOOL_OUTPUT")?);
    let orchestrator = Orchestrator::builder().plugin(Redactor).build()?;

    let mut chat = orchestrator.conversation();
    println!("{}", chat.after_tool(&ToolCall::new("bash", json!({})), &output).unwrap_or(output.text));

    let mut resumed = orchestrator.resume(chat.save());
    println!("{}", resumed.call_tool(&ToolCall::new("redactions", json!({}))).unwrap_or_default().text);
    Ok(())
}
