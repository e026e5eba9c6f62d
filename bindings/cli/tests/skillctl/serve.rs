use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{SKILLS, User, json_lines, run};

/// The replies of one server to `requests`, each of which is JSON or a raw line.
fn serve(user: &User, requests: Value) -> Vec<Value> {
    let line = |request: &Value| request.as_str().map_or_else(|| request.to_string(), str::to_owned) + "\n";
    let ran = user.pipe(&["serve"], &requests.as_array().unwrap().iter().map(line).collect::<String>());
    assert_eq!(ran.code, 0, "{ran:?}");
    json_lines(&ran.out)
}

fn load(name: &str) -> Value {
    json!({ "event": "call", "id": name, "tool": "skill", "input": { "name": name } })
}

#[test]
fn a_conversation_carries_on_in_another_process() {
    let user = User::new();
    let tests =
        json!({ "event": "call", "id": "t", "tool": "job", "action": { "kind": "run", "command": "cargo test" } });
    let start = json!({ "event": "start", "saver": true, "tool_names": { "retrieve": "expand" } });
    let prompt = json!({ "event": "prompt", "text": "why is CI red?" });
    let first =
        serve(&user, json!([start, prompt, { "event": "step" }, load("changelog"), tests, { "event": "save" }]));
    assert_eq!(first[1]["events"][0]["skill"], "ci-triage");
    assert_eq!((&first[2], &first[4]), (&json!({}), &json!({})));
    assert_eq!(first[3]["events"][0]["type"], "loaded");

    let mut result = tests;
    result["event"] = "result".into();
    result["output"] = (0..300).map(|n| format!("test case_{n} ... ok\n")).collect::<String>().into();
    let second = serve(&user, json!([{ "event": "resume", "state": first[5]["state"] }, result, load("changelog")]));
    assert_eq!(second[0], first[0]);
    assert_eq!(second[1]["events"][0]["type"], "cut");
    assert!(second[2]["output"].as_str().unwrap().starts_with("Already loaded"));
}

#[test]
fn conversations_are_apart_and_each_may_have_its_own_skills() {
    let about = |conversation: &str, mut request: Value| {
        request["conversation"] = conversation.into();
        request
    };
    let requests = json!([
        about("a", json!({ "event": "start" })),
        about("b", json!({ "event": "start", "skills": ["release"] })),
        about("a", load("changelog")),
        about("b", load("changelog")),
        about("a", json!({ "event": "context", "messages": ["a summary"] })),
        about("a", json!({ "event": "end" })),
        about("a", json!({ "event": "step" })),
    ]);
    let replies = serve(&User::new(), requests);
    assert_eq!((&replies[2]["is_error"], &replies[3]["is_error"]), (&Value::Null, &json!(true)));
    assert!(replies[4]["note"].as_str().unwrap().contains("changelog") && replies[6]["error"].is_string());
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_goes_on() {
    let bad = [
        (json!({ "event": "step" }), "send `start`"),
        (json!({ "event": "start", "skill": ["release"] }), "unknown field `skill`"),
        (json!({ "event": "start", "skills": ["relase"] }), "did you mean release"),
        (json!({ "event": "start" }), ""),
        (json!("{not json"), "line 1"),
        (json!({ "event": "dance" }), "unknown variant"),
        (json!({ "event": "prompt" }), "missing field `text`"),
        (json!({ "event": "result", "id": "x", "tool": "bash", "output": "" }), "no call with the id \"x\""),
        (json!({ "event": "resume", "state": { "version": 9 } }), "has version 9"),
        (json!("x".repeat(129 << 20)), "128 MiB"),
        (load("changelog"), ""),
    ];
    let (requests, causes): (Vec<_>, Vec<_>) = bad.into_iter().unzip();
    let replies = serve(&User::new(), requests.into());
    assert_eq!(replies.len(), causes.len());
    for (reply, cause) in replies.iter().zip(causes) {
        assert!(
            reply["error"].as_str().map_or(cause.is_empty(), |it| !cause.is_empty() && it.contains(cause)),
            "{reply}"
        );
    }
}

#[test]
fn the_python_agent_runs() {
    let user = User::new();
    let mut python = Command::new("python3");
    python.args([&format!("{SKILLS}/../agent_loop.py"), SKILLS, "why is CI red?"]);
    python.env("SKILLCTL", env!("CARGO_BIN_EXE_skillctl")).env("PI_CODING_AGENT_DIR", user.0.path());
    let piped = std::process::Stdio::piped;
    let ran = run(python.stdin(piped()).stdout(piped()).stderr(piped()), "");
    assert!(ran.out.contains("# CI triage") && ran.out.contains("rounding ... FAILED"), "{ran:?}");
    assert!(ran.code == 0 && !ran.out.contains("case_200"));
}

/// Any event, with any of the protocol's fields holding any kind of value.
fn any_request() -> impl Strategy<Value = Value> {
    let pick = |words: &'static str| prop::sample::select(words.split(' ').collect::<Vec<_>>());
    let key = pick(
        "text input output messages state version name file action kind command paths context_tokens may_retire prices tools skills untruncated startLine",
    );
    let word = pick("1 run edit changelog [[skill:release]] /token-saver ../x cat");
    let leaf = prop_oneof![
        word.prop_map(Value::from),
        "\\PC{0,20}".prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from)
    ];
    let object =
        move |value: BoxedStrategy<Value>| prop::collection::vec((key.clone(), value), 0..3).prop_map(Value::from_iter);
    let nested = object.clone();
    let value = leaf.prop_recursive(2, 8, 3, move |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), nested(inner)]
    });
    let event = pick("resume prompt command loadout step call call result result context save");
    let tool = pick("skill skill_search token_retrieve token_tool_search bash read");
    (event, tool, "\\PC{0,40}", object(value.boxed())).prop_map(|(event, tool, text, changes)| {
        let mut request = json!({ "event": event, "id": "1", "tool": tool, "text": text, "output": text.repeat(40) });
        request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        request
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: ProptestConfig::default().cases / 64, ..ProptestConfig::default() })]

    #[test]
    fn every_request_gets_one_reply_and_none_panics(requests in prop::collection::vec(any_request(), 500)) {
        let start = json!({ "event": "start", "saver": true });
        let replies = serve(&User::new(), std::iter::once(start).chain(requests).collect());
        prop_assert_eq!(replies.len(), 501);
        prop_assert!(replies.iter().all(|reply| !reply["diagnostics"].to_string().contains("panicked")));
    }
}

#[test]
fn a_tenant_keeps_its_own_skill_and_cannot_change_the_shared_settings() {
    let user = User::new();
    let install = |pack: &str| user.write(&format!(".agents/skills/{pack}/refund/SKILL.md"), &format!("Ask {pack}."));
    let talk = |lines: &[Value]| {
        json_lines(
            &run(&mut user.bare(&["serve"]), &lines.iter().map(|line| format!("{line}\n")).collect::<String>()).out,
        )
    };
    install("shop");
    let state =
        talk(&[json!({ "event": "start", "skills": ["refund"] }), json!({ "event": "save" })])[1]["state"].take();
    install("bank");
    let switch = json!({ "event": "command", "text": "/token-saver on" });
    let replies = talk(&[json!({ "event": "resume", "state": state }), load("refund"), switch]);
    assert!(replies[1]["output"].as_str().unwrap().contains("Ask shop."));
    assert_eq!((&replies[2]["outcome"], &replies[2]["tools"]), (&Value::Null, &replies[0]["tools"]));
}
