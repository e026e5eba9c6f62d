//! A whole agent loop. The model is a script, so that it runs with no key; the rest is what a real host does.
//!
//! `cargo run --example agent_loop -- examples/skills "why is CI red?"`

use serde_json::json;
use skill_orchestrator::{Orchestrator, ToolCall, ToolResult, ToolSpec, Verdict};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, skills, prompt] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: agent_loop SKILLS PROMPT".into());
    };
    let orchestrator = Orchestrator::builder().skills_dir(skills).token_saver(true).build()?;
    let mut chat = orchestrator.conversation();

    let mut messages = vec![chat.system_prompt().to_owned(), chat.on_prompt(prompt).message(prompt)?];
    loop {
        chat.step();
        let Some(call) = model(chat.tools(), &messages) else { break };
        let text = match chat.before_tool(&call) {
            Verdict::Block(reason) => reason,
            Verdict::Allow => {
                let result = chat.call_tool(&call).unwrap_or_else(|| host_tool(&call));
                chat.after_tool(&call, &result).unwrap_or(result.text)
            }
        };
        messages.push(text);
    }
    println!("{}", messages.join("\n\n========\n\n"));
    Ok(())
}

/// Loads the first skill that the cue lists, runs the tests, and stops.
fn model(_tools: &[ToolSpec], messages: &[String]) -> Option<ToolCall> {
    match messages {
        [_, prompt] => {
            let (name, _) = prompt.lines().find_map(|line| line.strip_prefix("- ")?.split_once(": "))?;
            Some(ToolCall::new("skill", json!({ "name": name })))
        }
        [_, _, _] => Some(ToolCall::new("bash", json!({ "command": "cargo test" }))),
        _ => None,
    }
}

/// Stands for the host's own tools.
fn host_tool(_call: &ToolCall) -> ToolResult {
    let passing: String = (0..400).map(|n| format!("test cart::case_{n} ... ok\n")).collect();
    ToolResult::error(passing + "test cart::rounding ... FAILED\n\ntest result: FAILED. 400 passed; 1 failed\n")
}
