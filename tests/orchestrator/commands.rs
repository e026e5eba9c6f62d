use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use skill_orchestrator::scope::{Edit, GroupUpdate};
use skill_orchestrator::{Conversation, Folders, MemoryCatalog, Orchestrator, Outcome, Skill, ToolCall, Verdict, View};
use tempfile::tempdir;

use crate::{add_group, builder, chat, load, retrieve, test_run, write};

pub(crate) fn shown(chat: &mut Conversation, line: &str) -> String {
    match chat.command(line) {
        Some(Outcome::Show { text }) => text,
        other => panic!("{line}: {other:?}"),
    }
}

pub(crate) fn refused(chat: &mut Conversation, line: &str) -> String {
    match chat.command(line) {
        Some(Outcome::Refuse { reason }) => reason,
        other => panic!("{line}: {other:?}"),
    }
}

fn send(prompt: &str) -> Option<Outcome> {
    Some(Outcome::Send { prompt: prompt.into() })
}

#[test]
fn screens_are_asked_for_and_other_lines_are_left_alone() {
    let mut chat = chat();
    for (line, view) in [
        ("/skill", View::Manager),
        ("/skill-manager ", View::Manager),
        ("/skill-gate", View::Browser),
        ("/skill-profile", View::Profiles),
    ] {
        assert_eq!(chat.command(line), Some(Outcome::Open { view }));
    }
    for line in ["skill", "/model", "/usr/bin/env is missing", "/", "/cue:x", ""] {
        assert_eq!(chat.command(line), None, "{line}");
    }
    assert!(refused(&mut chat, "/skill-profile Work").contains("/skill-profile:Name"));
    assert!(refused(&mut chat, "/token-saver maybe").starts_with("Usage: /token-saver [on|off|"));
    assert_eq!(refused(&mut chat, "/skill:relase"), "No skill is named \"relase\"; did you mean release?");
}

#[test]
fn a_skill_command_loads_whole_what_a_reference_would_refuse() {
    let catalog = MemoryCatalog::from_iter([(Skill::new("Big One", ""), "word ".repeat(40_000))]);
    let mut chat = Orchestrator::builder().catalog(catalog).build().unwrap().conversation();
    let prompt = "[[skill:Big-One]] go on";
    assert!(chat.on_prompt(prompt).refusal.unwrap().contains("128 KiB"));
    assert_eq!(chat.command("/skill:big_one\ngo on"), send(prompt));
    assert!(chat.on_prompt(prompt).attachment.unwrap().len() > 199_000);
    chat.refresh().unwrap();
    assert_eq!(chat.orchestrator().settings().usage()["Big One"], 1);
}

#[test]
fn groups_are_chosen_by_name_or_alias() {
    let mut chat = chat();
    add_group(&mut chat, "Data Work", &["sql-tuning"]);
    assert!(shown(&mut chat, "/skill:Data_Work").contains("Data Work"));
    chat.set_group(None).unwrap();
    assert!(refused(&mut chat, "/Data_Work [[skill:nope]]").contains("nope") && chat.group().is_none());
    assert_eq!(chat.command("/data/work"), None);
    assert_eq!(chat.command("/data_work tidy this"), send("tidy this"));
    assert_eq!(chat.group().unwrap().name, "Data Work");
    assert_eq!(chat.command("/Data_Work:sql-tuning"), send("[[skill:sql-tuning]]"));
    assert!(refused(&mut chat, "/Data_Work:release").contains("not in the group"));

    let (profile, group) = ("default".to_owned(), "Data Work".to_owned());
    let mut update = GroupUpdate::new(&profile, &group);
    update.alias = Some(false);
    chat.edit(&Edit::UpdateGroup(update)).unwrap();
    assert_eq!(chat.command("/Data_Work"), None);
    chat.edit(&Edit::DeleteGroup { profile, group }).unwrap();
    assert_eq!(chat.context().group(), None);
}

#[test]
fn a_group_cannot_be_named_like_a_skill_or_a_command() {
    let mut chat = builder().host_commands(["model"]).build().unwrap().conversation();
    for (name, cause) in [("Release", "skill"), ("cue", "command"), ("Model", "command")] {
        let edit =
            Edit::CreateGroup { profile: "default".into(), name: name.into(), description: "".into(), alias: true };
        assert!(chat.edit(&edit).unwrap_err().to_string().contains(cause), "{name}");
    }
}

#[test]
fn each_process_stays_on_its_own_profile() {
    let home = tempdir().unwrap();
    let open = || builder().home(home.path()).build().unwrap().conversation();
    let (mut first, mut second) = (open(), open());
    second.edit(&Edit::CreateProfile { name: "Deep Work".into(), description: "".into() }).unwrap();
    add_group(&mut first, "Data", &["sql-tuning"]);
    first.set_group(Some("Data")).unwrap();
    assert_eq!(first.orchestrator().settings().active().id, "default");

    assert!(shown(&mut first, "/skill-profile:deep_work").contains("Deep Work"));
    assert!(first.group().is_none());
    assert!(shown(&mut first, "/skill-config").contains("deep-work.json"));
    assert!(refused(&mut first, "/skill-profile:Nope").contains("No profile"));
}

#[test]
fn the_saver_is_switched_and_keeps_its_originals_through_edits() {
    let mut chat = chat();
    let (call, result) = test_run(0);
    assert_eq!(chat.after_tool(&call, &result), None);
    assert!(shown(&mut chat, "/token-saver").contains("is on"));
    let compacted = chat.after_tool(&call, &result).unwrap();
    assert!(shown(&mut chat, "/token-saver stats").contains("estimate"));

    assert!(shown(&mut chat, "/token-saver OFF").contains("is off"));
    assert_eq!(chat.tools().len(), 2);
    shown(&mut chat, "/token-saver on");
    chat.move_to(&chat.orchestrator().reload().unwrap());
    assert!(retrieve(&mut chat, &compacted, 5).text.contains("case_4 ... ok"));
    shown(&mut chat, "/token-saver clear");
    assert!(retrieve(&mut chat, &compacted, 5).is_error);
}

#[test]
fn effort_is_lowered_only_when_asked_for() {
    let mut chat = chat();
    shown(&mut chat, "/token-saver on");
    chat.step();
    chat.after_tool(&ToolCall::new("ls", json!({ "path": "." })), &skill_orchestrator::ToolResult::ok("README.md"));
    assert!(!chat.wants_low_effort());
    shown(&mut chat, "/token-saver lower-effort");
    assert!(chat.wants_low_effort());
}

#[test]
fn cues_and_gates_follow_the_files_and_the_switch() {
    let user = tempdir().unwrap();
    write(user.path(), ".pi/agent/skill-cue.json", r#"{"gates": {"test-first": {"tools": ["write"]}}}"#);
    write(user.path(), "app/.pi/skill-cue.json", r#"{"triggers": {"release": ["v\\d+\\.\\d+"]}}"#);
    let folders = Folders::new(user.path(), user.path().join("app")).agent_dir("~/moved");
    let mut chat = builder().folders(&folders).build().unwrap().conversation();
    let write_call = ToolCall::new("write", json!({}));

    assert!(chat.on_prompt("time for v2.1").note.unwrap().contains("release"));
    assert!(shown(&mut chat, "/cue").contains("release"));
    assert_ne!(chat.before_tool(&write_call), Verdict::Allow);
    shown(&mut chat, "/cue off");
    assert_eq!((chat.on_prompt("time for v2.1").note, chat.before_tool(&write_call)), (None, Verdict::Allow));

    shown(&mut chat, "/cue on");
    load(&mut chat, "release");
    let report = chat.orchestrator().report().unwrap();
    let release = report.skills.iter().find(|row| row.name == "release").unwrap();
    assert_eq!((release.cues, release.loads), (1, 1));
    assert!(shown(&mut chat, "/cue-report").contains("test-first"));
    assert!(shown(&mut chat, "/skill-doctor --all").contains("no-trigger-clause"));
    assert_eq!(shown(&mut chat, "/cue-report --purge"), "The ledger is deleted.");
    assert_eq!(user.path().join(".pi/agent").read_dir().unwrap().count(), 1);
}

#[test]
fn completion_knows_references_and_commands() {
    let mut chat = chat();
    add_group(&mut chat, "Data", &["sql-tuning", "csv-cleanup"]);
    let first = |typed| chat.complete(typed, 5).map(|found| (found.replaces, found.items[0].value.clone()));
    for (typed, replaces, value) in [
        ("look at this (:rev", ":rev", "[[skill:code-review]]"),
        (":", ":", "[[skill:accessibility-audit]]"),
        ("/skill:Data then :deploy", ":deploy", "[[skill:deploy-production]]"),
        ("see [[skill:sq", "[[skill:sq", "[[skill:sql-tuning]]"),
        ("fix :screenreader", ":screenreader", "[[skill:accessibility-audit]]"),
        ("/cue mute dock", "/cue mute dock", "/cue mute dockerfile"),
        ("/da", "/da", "/Data"),
        ("/Data:sq", "/Data:sq", "/Data:sql-tuning"),
        ("/skill:", "/skill:", "/skill:Data"),
        ("/skill:chlog", "/skill:chlog", "/skill:changelog"),
        ("/skill-profile:d", "/skill-profile:d", "/skill-profile:Default"),
        ("/token-saver st", "/token-saver st", "/token-saver status"),
    ] {
        assert_eq!(first(typed), Some((replaces.into(), value.into())), "{typed}");
    }
    for typed in ["note: this", "http://x", "a:b", "it works :D", "thanks :)", ":zzzz", "/model x", ""] {
        assert_eq!(first(typed), None, "{typed}");
    }
}

#[test]
fn enter_is_for_the_picker_only_when_the_user_is_plainly_picking() {
    let chat = chat();
    for (typed, is_sure) in [
        (":", true),
        (":ci", true),
        ("use :rev", true),
        ("use :release", true),
        ("use [[skill:c", true),
        ("the symbol :ci", false),
        ("the symbol :message", false),
        ("voici :", false),
    ] {
        assert_eq!(chat.complete(typed, 20).unwrap().is_sure, is_sure, "{typed}");
    }
}

fn command_line() -> impl Strategy<Value = String> {
    let head = "(cue|CUE|skill|skill-profile|skill-doctor|token-saver|cue-report|Data|\\PC{0,3})";
    let word = "(mute|unmute|example|trigger|gate|forget|try|on|--path|--command|--all|release|c\\*|Data|[\"'(\\[*]|\\[\\[skill:|\\PC{0,4})";
    prop::string::string_regex(&format!("/{head}([ :\\n\u{a0}]{{1,2}}{word}){{0,5}}")).unwrap()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_command_line_panics_damages_the_cue_file_or_changes_it_when_refused(line in command_line()) {
        // One orchestrator serves all the cases, so that its index is built once.
        static SHARED: std::sync::LazyLock<(tempfile::TempDir, Orchestrator)> = std::sync::LazyLock::new(|| {
            let home = tempdir().unwrap();
            let mut chat = builder().home(home.path()).ledger(false).build().unwrap().conversation();
            add_group(&mut chat, "Data", &["sql-tuning"]);
            (home, chat.orchestrator().clone())
        });
        let (file, mut chat) = (SHARED.0.path().join("skill-cue.json"), SHARED.1.conversation());
        let _ = std::fs::remove_file(&file);

        let completions = chat.complete(&line, 5);
        prop_assert!(completions.is_none_or(|found| line.ends_with(&found.replaces) && found.items.len() <= 5));
        let outcome = chat.command(&line);
        let is_done = matches!(outcome, Some(Outcome::Show { .. }));
        prop_assert!(is_done || !file.exists());
        prop_assert_eq!(skill_orchestrator::cue::Settings::load([file]).1, []);
    }
}
