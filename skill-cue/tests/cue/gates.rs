use proptest::prelude::*;
use serde_json::{Value, json};
use skill_core::{ToolCall, Verdict, gate_fn};
use skill_cue::{GateHooks, Gates};

use crate::host::{Chat, Dictated, Only, birds, dictated, seeded, services, settings};

fn plugin(json: Value) -> Gates {
    Gates::new(&settings(json), &birds())
}

fn chat(gates: &Gates) -> Chat {
    Chat::new(dictated(&birds()), gates)
}

fn auk() -> Gates {
    plugin(json!({ "gates": { "auk": { "tools": ["write", "edit", "skill"] } } }))
}

#[test]
fn a_gate_blocks_its_tools_while_the_skill_is_not_in_context() {
    let mut chat = chat(&auk());
    assert_eq!([chat.attempt("read"), chat.attempt("skill")], [None, None]);
    assert_eq!(chat.hooks.save(), None);
    assert!(chat.attempt("Write").unwrap().contains("\"auk\""));
    chat.load("auk");
    assert_eq!(chat.attempt("write"), None);
    chat.cx.recount(&[]);
    assert!(chat.attempt("write").is_some());
}

#[test]
fn the_third_attempt_releases_all_tools_for_good() {
    let gates = auk();
    let mut chat = chat(&gates);
    for tool in ["write", "edit", "write"] {
        assert!(chat.attempt(tool).is_some());
        chat.resume(&gates);
    }
    assert_eq!(chat.attempt("write"), None);
    chat.resume(&gates);
    chat.cx.recount(&[]);
    assert_eq!(chat.attempt("edit"), None);
    assert!(chat.hooks::<GateHooks>().released().eq(["auk"]));
}

#[test]
fn a_batch_spends_one_block_and_its_own_load_does_not_count() {
    let mut chat = chat(&auk());
    chat.cx.step();
    assert!((0..10).all(|_| chat.call("write").is_some()));
    chat.cx.step();
    chat.load("auk");
    assert!((0..10).all(|_| chat.call("write").is_some_and(|reason| reason.contains("before you had read"))));
    assert_eq!(chat.attempt("write"), None);
    assert_eq!(chat.hooks::<GateHooks>().released().count(), 0);
}

#[test]
fn with_no_steps_each_call_is_an_attempt_and_a_load_counts_at_once() {
    let mut stubborn = chat(&auk());
    assert_eq!([(); 3].map(|()| stubborn.call("write").is_some()), [true, true, false]);
    let mut obedient = chat(&auk());
    obedient.load("auk");
    assert_eq!(obedient.call("write"), None);
}

#[test]
fn a_loop_within_one_step_gets_through() {
    let mut chat = chat(&auk());
    chat.cx.step();
    assert_eq!((0..1000).take_while(|_| chat.call("write").is_some()).count(), 64);
}

#[test]
fn gates_speak_in_order_and_missing_or_muted_skills_never_do() {
    let gates = json!({ "absent": ["write"], "emu": ["write"], "Crow": ["write"], "gull": ["write"] });
    let mut chat = chat(&plugin(json!({ "gates": gates, "mute": ["emu"] })));
    assert!(chat.attempt("write").unwrap().contains("crow"));
    chat.load("crow");
    assert!(chat.attempt("write").unwrap().contains("gull"));
}

#[test]
fn a_skill_outside_the_scope_becomes_loadable() {
    let library = birds();
    let mut chat = Chat::new(services(&library, Only("crow"), Dictated(library.clone())), &auk());
    assert!(!chat.cx.may_load(chat.id("auk")));
    chat.attempt("write");
    assert!(chat.cx.may_load(chat.id("auk")));
}

#[test]
fn a_manual_only_skill_is_named_to_the_user_alone() {
    let mut chat = chat(&plugin(json!({ "gates": { "secret": ["write"] } })));
    assert!(!chat.attempt("write").unwrap().contains("secret"));
    assert!(chat.warnings()[0].contains("/skill:secret"));
    chat.load("secret");
    assert_eq!(chat.attempt("write"), None);
}

#[test]
fn neither_the_settings_nor_the_switch_turns_off_the_hosts_gate() {
    let gates = plugin(json!({ "enabled": false, "gates": { "auk": ["write"] } }));
    let mut chat = chat(&gates.gate(gate_fn("own", |_, _| Verdict::Block("No.".into()))));
    assert_eq!(chat.attempt("write").unwrap(), "No.");
    chat.hooks::<GateHooks>().set_enabled(true);
    assert!(chat.attempt("write").unwrap().contains("auk"));
    chat.hooks::<GateHooks>().set_enabled(false);
    assert_eq!(chat.attempt("write").unwrap(), "No.");
}

#[test]
fn a_gate_goes_by_what_a_call_does() {
    let patch = |file: &str| json!({ "input": format!("*** Begin Patch\n*** Update File: {file}\n*** End Patch") });
    let (write, commit) = (json!(["write"]), json!({ "commands": ["git commit"] }));
    let sql = json!({ "paths": ["*.sql", "migrations/"] });
    for (rule, tool, input, is_blocked) in [
        (&write, "apply_patch", patch("a.rs"), true),
        (&write, "Write", json!({ "file_path": "a.rs" }), true),
        (&write, "bash", json!({ "command": "cat a.rs" }), false),
        (&commit, "shell", json!({ "command": ["bash", "-lc", "git add . && git -C app commit -m x"] }), true),
        (&commit, "bash", json!({ "command": "git log --grep 'git commit'" }), false),
        (&sql, "Edit", json!({ "file_path": "/work/db/schema.sql" }), true),
        (&sql, "apply_patch", patch("app/migrations/1.py"), true),
        (&sql, "read", json!({ "path": "schema.sql" }), false),
        (&sql, "edit", json!({ "path": "schema.rs" }), false),
    ] {
        let mut chat = chat(&plugin(json!({ "gates": { "auk": rule } })));
        let verdict = chat.hooks.before_tool(&ToolCall::new(tool, input.clone()), &mut chat.cx).unwrap();
        assert_eq!(verdict != Verdict::Allow, is_blocked, "{rule} on {tool} {input}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_gate_blocks_for_ever(events in prop::collection::vec(0..9u8, 0..120)) {
        let gates = plugin(json!({ "gates": { "auk": ["write", "edit"], "secret": ["write"] } }));
        let gates = gates.gate(gate_fn("own", |_, _| Verdict::Block("No.".into())));
        let mut chat = chat(&gates);
        let mut steps_with_a_block = std::collections::BTreeSet::new();
        for event in events {
            match event {
                0 => chat.cx.step(),
                1 => chat.load("auk"),
                2 => chat.cx.recount(&[]),
                3 => chat.resume(&gates),
                4 => drop(chat.say("go on")),
                5 => drop(chat.call("edit")),
                _ => steps_with_a_block.extend(chat.call("write").map(|_| chat.cx.steps())),
            }
        }
        prop_assert!(steps_with_a_block.len() <= 3 * 2);
        prop_assert!((0..=3 * 64).any(|_| chat.call("write").is_none()));
    }
}
