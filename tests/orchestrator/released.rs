//! What the first release stored still opens, whole. That release wrote `tests/fixtures/released`; never edit it.

use std::path::Path;

use serde_json::json;
use skill_orchestrator::cue::Scores;
use skill_orchestrator::{Orchestrator, ToolCall, Verdict, Visibility};

use crate::{builder, load};

const HOME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/released");

fn open() -> Orchestrator {
    let orchestrator = builder().home(HOME).project("/project").ledger(false).cache(false).build().unwrap();
    assert_eq!(orchestrator.diagnostics().collect::<Vec<_>>(), [] as [&skill_orchestrator::Diagnostic; 0]);
    orchestrator
}

#[test]
fn the_settings_keep_their_meaning() {
    let orchestrator = open();
    let visibility = |name| orchestrator.services().visibility(orchestrator.find(name).unwrap());
    assert_eq!(["code-review", "release"].map(visibility), [Visibility::Pinned, Visibility::Manual]);

    let mut chat = orchestrator.conversation();
    assert!(chat.tools().iter().any(|tool| tool.name == "token_retrieve"));
    assert!(load(&mut chat, "dockerfile").is_error, "a profile with a group prefers only its members");
    assert!(chat.load("dockerfile").unwrap().contains("# Changelog"));
    assert!(chat.on_prompt("see BUG-12").note.unwrap().contains("root-cause"));
    assert!(!chat.on_prompt("tidy these meeting notes").note.unwrap_or_default().contains("meeting-notes"));
    assert_ne!(chat.before_tool(&ToolCall::new("write", json!({}))), Verdict::Allow);
}

#[test]
fn a_saved_conversation_carries_on() {
    let state = serde_json::from_str(include_str!("../fixtures/released/conversation.json")).unwrap();
    let mut chat = open().resume(state);
    assert_eq!(chat.context().group(), Some("data"));
    assert!(load(&mut chat, "changelog").text.starts_with("Already loaded"));
    assert_eq!(chat.on_prompt("thanks").note, None, "the model already knows of the group");
    chat.step();
    assert_eq!(chat.before_tool(&ToolCall::new("write", json!({}))), Verdict::Allow, "this is the third attempt");
    assert!(chat.take_diagnostics().iter().all(|diagnostic| diagnostic.cause.contains("open for good")));
}

#[test]
fn the_ledger_and_a_baseline_are_read() {
    let report = json!(open().report().unwrap());
    let row = |name| report["skills"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap().clone();
    assert_eq!([&row("root-cause")["cues"], &row("changelog")["loads"], &row("test-first")["blocks"]], [1, 1, 2]);
    let baseline = json!(Scores::load(&Path::new(HOME).join("prompts.baseline.json")).unwrap());
    assert_eq!(baseline["surfaced"], 100.0);
}
