use serde_json::json;

use crate::{SKILLS, User, json_lines, run};

#[test]
fn a_bad_request_keeps_its_place_in_a_batch() {
    let ran = User::new()
        .pipe(&["search", "--batch"], "\u{feff}{\"query\": \"SQL\"}\r\n\r\nnot json\n{\"query\": \"Dockerfile\"}");
    let replies = json_lines(&ran.out);
    assert_eq!([&replies[0]["hits"][0]["name"], &replies[2]["hits"][0]["name"]], ["sql-tuning", "dockerfile"]);
    assert!(ran.code == 1 && replies.len() == 3 && replies[1]["error"].is_string());
}

#[test]
fn compress_offers_an_id_only_where_a_conversation_would() {
    let user = User::new();
    let output: String =
        (0..300).map(|n| format!("test case_{n} ... ok\n")).chain(["test last ... FAILED\n".into()]).collect();
    let plain = user.pipe(&["compress", "--command", "cargo test"], &output).out;
    assert!(plain.len() < 300 && plain.contains("last ... FAILED") && !plain.contains("full="), "{plain}");
    assert_eq!(user.pipe(&["compress"], "short\r\nand exact").out, "short\r\nand exact");

    let request =
        json!({ "tool": "bash", "input": { "command": "cargo test" }, "task": "", "is_error": true, "output": output });
    let replies = json_lines(&user.pipe(&["compress", "--batch"], &format!("{request}\n{request}\n")).out);
    assert!(replies[0] == replies[1] && replies[0]["text"].as_str().unwrap().contains("full="));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let user = User::new();
    for arguments in
        [&["--skills", SKILLS, "list"][..], &["--skills", SKILLS, "list", "--json"], &["completions", "bash"]]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = run(user.bare(arguments).stdout(writer), "");
        assert_eq!((ran.code, &*ran.err), (0, ""));
    }
}

#[test]
fn colour_follows_the_environment() {
    let user = User::new();
    let list = || user.bare(&["--skills", SKILLS, "list"]);
    assert!(run(list().env("CLICOLOR_FORCE", "1"), "").out.contains('\u{1b}'));
    assert!(!run(list().env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), "").out.contains('\u{1b}'));
    assert!(user.ok(&["completions", "zsh"]).starts_with("#compdef skillctl"));
}

#[test]
fn the_mcp_server_answers_malformed_requests_and_goes_on() {
    let request = |id: u32, method: &str, params| {
        json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()
    };
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let lines = [
        "{torn".to_owned(),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string(),
        request(1, "initialize", hello),
        json!({ "jsonrpc": "2.0", "id": 2 }).to_string(),
        request(3, "tools/call", json!({ "name": "nope" })),
        request(4, "tools/call", json!({ "name": 7 })),
        request(5, "no/such", json!({})),
        request(6, "tools/call", json!({ "name": "skill", "arguments": { "name": "changelog" } })),
    ];
    let ran = User::new().pipe(&["mcp"], &lines.join("\n"));
    let replies = json_lines(&ran.out);
    let reply =
        |id| replies.iter().find(|reply| reply["id"] == id).unwrap_or_else(|| panic!("no reply to {id}: {ran:?}"));
    assert_eq!(
        [json!(null), json!(2), json!(3), json!(5)].map(|id| reply(id)["error"]["code"].clone()),
        [-32700, -32600, -32602, -32601]
    );
    assert!(reply(json!(4))["error"].is_object());
    assert!(ran.code == 0 && reply(json!(6))["result"]["content"][0]["text"].as_str().unwrap().contains("# Changelog"));
}
