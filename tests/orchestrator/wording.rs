//! Snapshots of the facade's own texts. After a change of wording, accept the new ones with `INSTA_UPDATE=always cargo test`.

use serde_json::json;
use skill_orchestrator::scope::{Edit, Level};
use skill_orchestrator::*;

use crate::plugins::Broken;
use crate::{SKILLS, add_group, builder, load, search};

/// The labelled `texts` as one page, free of the checkout's own path.
fn page(texts: &[(&str, String)]) -> String {
    let sections: Vec<_> = texts.iter().map(|(label, text)| format!("## {label}\n{text}\n")).collect();
    sections.join("\n").replace(SKILLS, "/skills").replace('\\', "/")
}

#[test]
fn what_the_model_is_told() {
    let mut chat = crate::chat();
    let skills = vec!["code-review".into()];
    chat.edit(&Edit::SetVisibility { skills, visibility: Visibility::Pinned, level: Level::Global }).unwrap();
    let tools = chat.tools().iter().map(|tool| format!("{}: {}", tool.name, tool.description));
    let file = |chat: &mut Conversation, path| {
        chat.call_tool(&ToolCall::new("skill", json!({ "name": "changelog", "file": path }))).unwrap().text
    };
    let mut texts = vec![
        ("the system prompt", chat.system_prompt().to_owned()),
        ("the tools", tools.collect::<Vec<_>>().join("\n")),
        ("a search", search(&mut chat, "Dockerfile").lines().take(2).collect::<Vec<_>>().join("\n")),
        ("an empty search", search(&mut chat, " ")),
        ("a load", load(&mut chat, "changelog").text),
        ("the same load again", load(&mut chat, "changelog").text),
        ("a mistyped name", load(&mut chat, "chanelog").text),
        ("an unknown name", load(&mut chat, "zzz").text),
        ("a missing file", file(&mut chat, "notes.md")),
        ("a file outside the folder", file(&mut chat, "../release/SKILL.md")),
        ("after a compaction", chat.context_changed(["A summary."]).unwrap()),
    ];
    add_group(&mut chat, "Data", &["sql-tuning"]);
    chat.set_group(Some("Data")).unwrap();
    texts.push(("a change of group", chat.on_prompt("ok").note.unwrap()));
    texts.push(("a skill outside the group", load(&mut chat, "release").text));
    insta::assert_snapshot!(page(&texts));
}

#[test]
fn what_stands_in_for_a_call_that_may_not_run() {
    let mut settings = cue::Settings::default();
    settings.gates = [("test-first", "write"), ("deploy-production", "ship")]
        .map(|(skill, tool)| cue::ReadBeforeUse::new(skill, [tool]))
        .into();
    let mut gated = builder().cue_settings(settings).build().unwrap().conversation();
    let mut broken = builder().plugin(Broken { panics: false, is_advisory: false }).build().unwrap().conversation();
    let reason = |chat: &mut Conversation, tool| match chat.before_tool(&ToolCall::new(tool, json!({}))) {
        Verdict::Block(reason) => reason,
        Verdict::Allow => "allowed".to_owned(),
    };
    gated.step();
    let before_the_load = reason(&mut gated, "write");
    load(&mut gated, "test-first");
    insta::assert_snapshot!(page(&[
        ("a gate", before_the_load),
        ("a gate whose skill came in the same batch", reason(&mut gated, "write")),
        ("a gate on a manual-only skill", reason(&mut gated, "ship")),
        ("what the user hears of that", gated.take_diagnostics()[0].to_string()),
        ("a failed plugin: the prompt", broken.on_prompt("hello").refusal.unwrap()),
        ("a failed plugin: the call", reason(&mut broken, "write")),
        ("a failed plugin: the result", broken.after_tool(&crate::test_run(0).0, &ToolResult::ok("")).unwrap()),
        ("what the user hears of that", broken.take_diagnostics()[0].to_string()),
    ]));
}
