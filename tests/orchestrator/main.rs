//! Tests of the facade, through its public API and on the example skills.

mod commands;
mod corrections;
mod examples;
mod faults;
mod manager;
mod outages;
mod outbox;
mod parts;
mod plugins;
mod released;
mod rules;
mod safety;
mod tools;
mod wording;

use std::path::Path;

use serde_json::json;
use skill_orchestrator::scope::Edit;
use skill_orchestrator::{Builder, Conversation, Orchestrator, ToolCall, ToolResult};

const SKILLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/skills");

fn builder() -> Builder {
    Orchestrator::builder().skills_dir(SKILLS)
}

fn chat() -> Conversation {
    builder().build().unwrap().conversation()
}

fn load(chat: &mut Conversation, name: &str) -> ToolResult {
    chat.call_tool(&ToolCall::new("skill", json!({ "name": name }))).unwrap()
}

fn search(chat: &mut Conversation, query: &str) -> String {
    chat.call_tool(&ToolCall::new("skill_search", json!({ "query": query }))).unwrap().text
}

/// The names that a text lists, in order.
fn listed(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| line.strip_prefix("- ")?.split([':', ' ']).next()).collect()
}

fn add_group(chat: &mut Conversation, name: &str, skills: &[&str]) {
    let profile = chat.orchestrator().settings().active().id.clone();
    chat.edit(&Edit::CreateGroup { profile: profile.clone(), name: name.into(), description: "".into(), alias: true })
        .unwrap();
    let skills = skills.iter().map(|&skill| skill.into()).collect();
    chat.edit(&Edit::AddMembers { profile, group: name.into(), skills }).unwrap();
}

fn write(root: &Path, path: &str, contents: &str) {
    let path = root.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

/// A call of a test runner, and its long output.
fn test_run(failing: usize) -> (ToolCall, ToolResult) {
    let passing: String = (0..300).map(|n| format!("test cart::case_{n} ... ok\n")).collect();
    let output =
        format!("{passing}test cart::broken_{failing} ... FAILED\n\ntest result: FAILED. 300 passed; 1 failed\n");
    (ToolCall::new("bash", json!({ "command": "cargo test" })), ToolResult::error(output))
}

/// Asks for one line of the original that `compacted` stands for.
fn retrieve(chat: &mut Conversation, compacted: &str, line: usize) -> ToolResult {
    let id: String =
        compacted.rsplit_once("full=").unwrap().1.chars().take_while(char::is_ascii_alphanumeric).collect();
    chat.call_tool(&ToolCall::new("token_retrieve", json!({ "id": id, "startLine": line, "maxLines": 1 }))).unwrap()
}
