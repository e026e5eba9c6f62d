//! `skillctl hook`, with events as the hosts write them. `bindings/host-tests` runs it in the hosts themselves.

#[path = "../../src/hook/event.rs"]
mod event;

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::User;

const SESSIONS: &str = ".pi/agent/skill-cue/sessions";

fn gated_user() -> User {
    let user = User::new();
    user.write(".pi/agent/skill-cue.json", r#"{"gates": {"test-first": {"tools": ["write"]}}}"#);
    user
}

/// The answer to the event `name`, which is null if there is none.
fn hook(user: &User, host: &str, name: &str, mut fields: Value) -> Value {
    fields["hook_event_name"] = name.into();
    fields.as_object_mut().unwrap().entry("session_id").or_insert("one".into());
    let ran = user.pipe(&["hook", host], &fields.to_string());
    assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{ran:?}");
    serde_json::from_str(&ran.out).unwrap_or_default()
}

fn claude(user: &User, name: &str, fields: Value) -> Value {
    hook(user, "claude-code", name, fields)
}

fn write() -> Value {
    json!({ "tool_name": "Write", "tool_input": { "file_path": "a", "content": "x" } })
}

fn is_denied(answer: &Value) -> bool {
    answer["hookSpecificOutput"]["permissionDecision"] == "deny"
}

fn skill_call(name: &str) -> Value {
    json!({ "tool_name": "Skill", "tool_input": { "skill": name }, "tool_response": { "success": true, "commandName": name } })
}

fn step(user: &User) {
    claude(user, "PostToolBatch", json!({ "tool_calls": [] }));
}

fn session_files(user: &User) -> Vec<PathBuf> {
    std::fs::read_dir(user.0.path().join(SESSIONS)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn what_the_hooks_say() {
    let user = gated_user();
    user.ok(&["pin", "changelog"]);
    let listing =
        "These skills are available:\n\n- changelog\n- sql-tuning: For some files\n- release\n- init: Built in";
    let prompt = |text: &str| json!({ "prompt": text });
    let mut unknown = skill_call("sql-tuning");
    unknown["tool_response"] = "Unknown skill: sql-tuning".into();
    let answers = [
        claude(&user, "SkillListing", json!({ "text": listing })),
        claude(&user, "PreToolUse", write()),
        claude(&user, "PreToolUse", json!({ "tool_name": "mcp__plugin_skill-orchestrator_skills__skill_search" })),
        claude(&user, "UserPromptSubmit", prompt("use [[skill:chanelog]]")),
        claude(&user, "PostToolUse", skill_call("release")),
        claude(&user, "PostToolBatch", json!({ "tool_calls": [unknown] })),
        claude(&user, "SessionStart", json!({ "source": "compact" })),
        hook(&user, "codex", "SessionStart", json!({ "source": "startup" })),
    ];
    insta::assert_snapshot!(answers.map(|answer| format!("{answer:#}")).join("\n").replace(crate::SKILLS, "SKILLS"));
}

#[test]
fn a_cue_names_the_hosts_own_way_to_load() {
    let cue = |host| {
        let answer = hook(&User::new(), host, "UserPromptSubmit", json!({ "prompt": "this SQL query is slow" }));
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
    };
    assert!(cue("claude-code").contains("`Skill` tool"));
    assert!(cue("codex").contains("read the file") && cue("codex").contains("/sql-tuning/SKILL.md"));
}

#[test]
fn a_load_counts_from_the_next_request_and_only_for_the_agent_that_made_it() {
    let user = gated_user();
    claude(&user, "PostToolUse", skill_call("test-first"));
    assert!(is_denied(&claude(&user, "PreToolUse", write())));
    step(&user);
    assert_eq!(claude(&user, "PreToolUse", write()), Value::Null);
    for (key, value) in [("agent_id", "helper"), ("session_id", "../two")] {
        let mut elsewhere = write();
        elsewhere[key] = value.into();
        assert!(is_denied(&claude(&user, "PreToolUse", elsewhere)));
    }
    assert_eq!(session_files(&user).len(), 3);
}

#[test]
fn a_gate_that_was_obeyed_holds_again_after_each_compaction() {
    let user = gated_user();
    for _ in 0..3 {
        assert!(is_denied(&claude(&user, "PreToolUse", write())));
        claude(&user, "PostToolUse", skill_call("test-first"));
        step(&user);
        assert_eq!(claude(&user, "PreToolUse", write()), Value::Null);
        claude(&user, "PostCompact", json!({}));
    }
}

#[test]
fn a_skill_that_is_not_in_the_context_does_not_count() {
    let user = gated_user();
    let mut forked = skill_call("test-first");
    forked["tool_response"]["status"] = "forked".into();
    claude(&user, "PostToolUse", forked);
    let file = format!("{}/test-first/SKILL.md", crate::SKILLS);
    let read = |text: &str| {
        let call = json!({ "tool_name": "Read", "tool_input": { "file_path": file }, "tool_response": text });
        claude(&user, "PostToolBatch", json!({ "tool_calls": [call] }));
    };
    let text = std::fs::read_to_string(&file).unwrap();
    read(&text[..text.len() - 20]);
    assert_eq!(claude(&user, "UserPromptSubmit", json!({ "prompt": "/test-first [[skill:no]]" }))["decision"], "block");
    step(&user);
    assert!(is_denied(&claude(&user, "PreToolUse", write())));
    read(&text);
    assert_eq!(claude(&user, "PreToolUse", write()), Value::Null);
}

#[test]
fn a_reference_that_the_host_would_cut_is_not_sent_and_does_not_count() {
    let user = User::new();
    let steps = "Another step.\n".repeat(1000);
    user.write(
        ".claude/skills/long/SKILL.md",
        &format!("---\ndescription: Long\ndisable-model-invocation: true\n---\n{steps}"),
    );
    let event = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "[[skill:long]]" }).to_string();
    let answers = [(); 2].map(|()| crate::run(&mut user.bare(&["hook", "claude-code"]), &event).out);
    assert!(answers[0].contains("Before you start, read: ") && answers[0].len() < 400, "{}", answers[0]);
    assert_eq!(answers[0], answers[1]);
}

#[test]
fn only_the_user_can_reference_a_skill() {
    let user = User::new();
    let reference = "[[skill:deploy-production]]";
    let report = format!("<task-notification>\n{reference}\n</task-notification>");
    let loads = |fields| claude(&user, "UserPromptSubmit", fields).to_string().contains("<skill ");
    assert!(!loads(json!({ "prompt": report })));
    assert!(!loads(json!({ "prompt": reference, "agent_id": "helper" })));
    assert!(loads(json!({ "prompt": format!("<b>now</b> {reference}") })));
}

#[test]
fn parallel_hooks_lose_nothing_and_one_batch_is_one_attempt() {
    let user = gated_user();
    let skills = ["changelog", "code-review", "csv-cleanup", "dockerfile", "meeting-notes", "sql-tuning"];
    std::thread::scope(|scope| {
        for name in skills {
            let user = &user;
            scope.spawn(move || claude(user, "PostToolUse", skill_call(name)));
            scope.spawn(move || assert!(is_denied(&claude(user, "PreToolUse", write()))));
        }
    });
    claude(&user, "PostCompact", json!({}));
    let note = claude(&user, "SessionStart", json!({ "source": "compact" })).to_string();
    assert!(note.contains(&skills.join(", ")), "{note}");
}

#[test]
fn nothing_stored_holds_a_prompt_or_a_result_and_old_sessions_are_deleted() {
    let user = gated_user();
    user.ok(&["profile", "edit", "--saver", "on"]);
    claude(&user, "UserPromptSubmit", json!({ "prompt": "the zanzibar SQL query is slow [[skill:release]]" }));
    claude(&user, "PreToolUse", json!({ "tool_name": "Write", "tool_input": { "file_path": "zanzibar" } }));
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": "a/SKILL.md" }, "tool_response": "zanzibar\n".repeat(999) });
    claude(&user, "PostToolBatch", json!({ "tool_calls": [read] }));
    let [file] = &session_files(&user)[..] else { panic!("one session has one file") };
    let stored =
        [file, &user.0.path().join(".pi/agent/skill-cue/events.jsonl")].map(|it| std::fs::read_to_string(it).unwrap());
    assert!(stored.iter().all(|text| text.contains("release") && !text.contains("zanzibar")), "{stored:?}");

    let start_another = || claude(&user, "SessionStart", json!({ "session_id": "two", "source": "startup" }));
    start_another();
    assert!(file.exists());
    let long_ago = SystemTime::now() - Duration::from_secs(31 * 24 * 60 * 60);
    std::fs::File::options().write(true).open(file).unwrap().set_modified(long_ago).unwrap();
    start_another();
    assert!(!file.exists());
}

#[test]
fn tool_events_of_no_interest_read_no_skill() {
    // Reading the skills starts with the host's settings, so a fault in those shows on standard error when it happens.
    let user = gated_user();
    user.write(".claude/settings.json", "{");
    user.write(".codex/config.toml", "{");
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": "ls" }, "tool_response": "a" });
    for host in ["claude-code", "codex"] {
        assert_eq!(hook(&user, host, "PreToolUse", call.clone()), Value::Null);
        assert_eq!(hook(&user, host, "PostToolUse", call.clone()), Value::Null);
        assert_eq!(hook(&user, host, "PostToolBatch", json!({ "tool_calls": [call] })), Value::Null);
    }
    let gated = json!({ "hook_event_name": "PreToolUse", "tool_name": "Write" });
    assert!(user.pipe(&["hook", "codex"], &gated.to_string()).err.contains("not valid TOML"));
}

#[test]
fn every_fault_ends_with_code_0_and_says_nothing_to_the_model() {
    let user = User::new();
    user.write("a-file", "");
    let prompt = r#"{"hook_event_name": "UserPromptSubmit", "prompt": "this SQL query is slow"}"#;
    let faults: [(&[&str], &str); 7] = [
        (&["hook", "codex"], ""),
        (&["hook", "codex"], r#"{"hook_event_name": "UserPromptSubmit", "prompt": 7}"#),
        (&["hook"], prompt),
        (&["hook", "emacs"], prompt),
        (&["hook", "codex", "--new-option"], prompt),
        (&["hook", "codex", "--skills", "nowhere"], prompt),
        (&["hook", "codex", "--home", "../a-file"], prompt),
    ];
    for (arguments, input) in faults {
        let ran = user.pipe(arguments, input);
        assert!(ran.code == 0 && ran.out.is_empty() && !ran.err.is_empty(), "{arguments:?}: {ran:?}");
    }
    assert_eq!(claude(&user, "SomeNewEvent", json!({})), Value::Null);
    assert_eq!(user.pipe(&["search", "hook", "--new-option"], "").code, 2);

    claude(&user, "SessionStart", json!({ "source": "startup" }));
    std::fs::write(&session_files(&user)[0], "{\"conversation\": ").unwrap();
    assert!(claude(&user, "UserPromptSubmit", json!({ "prompt": "this SQL query is slow" })).is_object());
}

fn any_text() -> impl Strategy<Value = String> {
    const PIECES: [&str; 16] = [
        "<a>",
        "</a>",
        "<",
        "/",
        "$",
        "test-first",
        "[[skill:",
        "]]",
        " ",
        "\n",
        "- ",
        ": ",
        "cat ",
        "/SKILL.md",
        "compact",
        "é",
    ];
    let piece = prop_oneof![4 => prop::sample::select(&PIECES[..]).prop_map(str::to_owned), 1 => ".{0,4}"];
    prop::collection::vec(piece, 0..8).prop_map(|pieces| pieces.concat())
}

fn any_value() -> impl Strategy<Value = Value> {
    let keys = prop::sample::select(&["content", "text", "command", "file_path", "commandName", "status"][..]);
    let leaf = prop_oneof![4 => any_text().prop_map(Value::from), 1 => any::<Option<i64>>().prop_map(Value::from)];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((keys.clone(), inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

/// An event of a kind that we know, with odd contents.
fn any_event() -> impl Strategy<Value = Value> {
    let names = [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "PostToolBatch",
        "PostCompact",
        "SkillListing",
    ];
    let tools = ["Skill", "Read", "Bash", "Write", "apply_patch", "mcp__skills__skill", ""];
    let parts = (
        prop::sample::select(names.to_vec()),
        prop::sample::select(tools.to_vec()),
        any_text(),
        any_value(),
        any_value(),
    );
    parts.prop_map(|(name, tool, text, input, response)| {
        let mut event = json!({ "tool_name": tool, "tool_input": input, "tool_response": response });
        event["tool_calls"] = json!([event]);
        event["hook_event_name"] = name.into();
        for key in ["prompt", "source", "text"] {
            event[key] = text.clone().into();
        }
        event
    })
}

fn config(share: u32) -> ProptestConfig {
    let usual = ProptestConfig::default();
    let rng_seed = if usual.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { usual.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, cases: usual.cases / share, ..usual }
}

proptest! {
    #![proptest_config(config(1))]

    #[test]
    fn an_event_parses_and_a_damaged_one_does_not_panic(event in any_event(), at in any::<prop::sample::Index>(), byte: u8) {
        let mut json = event.to_string().into_bytes();
        let is_known = |event::Event { kind, session_id, agent_id, cwd }| {
            let calls = match kind {
                event::Kind::PreToolUse(call) | event::Kind::PostToolUse(call) => vec![call],
                event::Kind::PostToolBatch { tool_calls } => tool_calls,
                event::Kind::Other => return false,
                event::Kind::PostCompact => vec![],
                event::Kind::UserPromptSubmit { prompt: text } | event::Kind::SessionStart { source: text } | event::Kind::SkillListing { text } => {
                    return !event::is_from_host(&text) || text.trim().ends_with('>');
                }
            };
            calls.iter().for_each(|call| drop((call.to_tool_call().action(), call.response_text())));
            session_id.is_empty() && agent_id.is_none() && cwd.is_none()
        };
        prop_assert!(event::Event::parse(&json).is_ok_and(is_known));
        let at = at.index(json.len());
        prop_assert!(event::Event::parse(&json[..at]).is_err());
        json[at] = byte;
        let _ = event::Event::parse(&json).map(is_known);
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn no_event_makes_a_hook_panic_or_grant_a_permission(events in prop::collection::vec(any_event(), 8), is_codex: bool) {
        let user = gated_user();
        for event in events {
            let ran = user.pipe(&["hook", if is_codex { "codex" } else { "claude-code" }], &event.to_string());
            prop_assert!(ran.code == 0 && !ran.err.contains("panicked"), "{:?}", ran);
            prop_assert!(ran.out.is_empty() || serde_json::from_str::<Value>(&ran.out).is_ok());
            prop_assert!(!ran.out.contains(r#""permissionDecision":"allow""#));
        }
    }
}
