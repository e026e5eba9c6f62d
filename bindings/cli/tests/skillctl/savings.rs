//! `savings`, on session files in Pi's format.

use serde_json::{Value, json};

use crate::{User, json_lines};

/// A session of `runs` prompts, after each of which the model reads twelve files.
fn session(runs: usize) -> Vec<Value> {
    let usage = json!({"input": 10, "cacheRead": 2000, "cacheWrite": 1000, "output": 40,
        "cost": {"input": 0.00003, "cacheRead": 0.0006, "cacheWrite": 0.00375, "output": 0.0006}});
    let mut messages = Vec::new();
    for run in 0..runs {
        messages.push(json!({"role": "user", "content": "read on"}));
        for file in 0..12 {
            let call = json!({"type": "toolCall", "id": "c", "name": "read", "arguments": {"path": format!("{run}/{file}.txt")}});
            let text = format!("A line of file {file} that is plain words and no more.\n").repeat(80);
            messages.push(json!({"role": "assistant", "content": [call], "usage": usage, "stopReason": "toolUse"}));
            messages.push(json!({"role": "toolResult", "toolCallId": "c", "toolName": "read", "content": [{"type": "text", "text": text}]}));
        }
        messages.push(json!({"role": "assistant", "content": [{"type": "text", "text": "done"}], "usage": usage, "stopReason": "stop"}));
    }
    let entry = |(at, message): (usize, Value)| json!({"type": "message", "id": format!("e{at}"), "parentId": at.checked_sub(1).map(|at| format!("e{at}")), "message": message});
    [json!({"type": "session", "version": 3})].into_iter().chain(messages.into_iter().enumerate().map(entry)).collect()
}

fn file(entries: &[Value]) -> String {
    entries.iter().map(|entry| format!("{entry}\n")).collect()
}

#[test]
fn a_long_session_is_cheaper_and_a_short_one_is_dearer() {
    let user = User::new();
    user.write("project/long.jsonl", &file(&session(8)));
    user.write("project/short.jsonl", &file(&session(1)));
    let [long, short, total] = &json_lines(&user.ok(&["savings", "--json", "long.jsonl", "short.jsonl"]))[..] else {
        panic!("one line for each file, and one for the total")
    };
    let saved = |outcome: &Value| outcome["saved"].as_f64().unwrap();
    assert!(saved(long) > 0.3 * long["cost"].as_f64().unwrap() && saved(short) < 0.0, "{long} {short}");
    assert_eq!((saved(total), &total["requests"]), (saved(long) + saved(short), &json!(9 * 13)));
    insta::assert_snapshot!(user.ok(&["savings", "long.jsonl", "short.jsonl"]));
}

#[test]
fn only_the_last_branch_counts() {
    let user = User::new();
    let mut entries = session(8);
    entries.push(
        json!({"type": "message", "id": "other", "parentId": "e25", "message": {"role": "user", "content": "no"}}),
    );
    user.write("project/s.jsonl", &file(&entries));
    assert_eq!(json_lines(&user.ok(&["savings", "--json", "s.jsonl"]))[0]["requests"], 13);
}

#[test]
fn a_file_as_windows_saves_it_or_as_a_crash_leaves_it_gives_the_same_answer() {
    let user = User::new();
    let clean = file(&session(3));
    user.write("project/s.jsonl", &clean);
    let expected = user.ok(&["savings", "s.jsonl"]);
    for variant in [format!("\u{feff}{}", clean.replace('\n', "\r\n")), format!("{clean}\n{{\"type\": \"mess")] {
        user.write("project/s.jsonl", &variant);
        assert_eq!(user.ok(&["savings", "s.jsonl"]), expected);
    }
}

#[test]
fn another_kind_of_file_is_named_and_the_rest_are_still_replayed() {
    let user = User::new();
    user.write("project/notes.txt", "hello");
    user.write("project/s.jsonl", &file(&session(1)));
    let ran = user.pipe(&["savings", "notes.txt", "s.jsonl"], "");
    assert!(ran.code == 1 && ran.err.contains("notes.txt: not a session") && ran.out.contains("s.jsonl: "), "{ran:?}");
}
