//! Runs the examples, which `cargo test` builds beside the tests.

use std::io::Write;
use std::process::Command;

use crate::SKILLS;

fn run(example: &str, arguments: &[&str]) -> String {
    pipe("", example, arguments)
}

fn pipe(input: &str, example: &str, arguments: &[&str]) -> String {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    let program = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(example);
    let output = Command::new(program)
        .args(arguments)
        .stdin(file.reopen().unwrap())
        .output()
        .expect("`cargo build --examples` has not been run");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn agent_loop() {
    let transcript = run("agent_loop", &[SKILLS, "why is CI red?"]);
    assert!(transcript.contains("# CI triage") && transcript.contains("rounding ... FAILED"));
    assert!(!transcript.contains("case_200"));
}

#[test]
fn server() {
    let transcript = run("server", &[]);
    let (shop, clinic) = transcript.split_once("=== clinic").unwrap();
    for fact in ["`open_playbook`", "postcode", "Already loaded", "[hidden]", "full="] {
        assert!(shop.contains(fact), "no {fact} in {shop}");
    }
    assert!(clinic.contains("find_playbook") && !clinic.contains("postcode") && !transcript.contains("sk-12345"));
    assert!(include_str!("../../examples/server.rs").lines().count() < 150);
}

#[test]
fn plugin() {
    assert_eq!(run("plugin", &["the key is sk-123"]), "the key is [hidden]\n1 hidden so far\n");
}

#[test]
fn own_router() {
    assert_eq!(crate::listed(&run("own_router", &[SKILLS, "slow SQL query"]))[0], "sql-tuning");
}

#[test]
fn own_catalog() {
    let bundle = run("own_catalog", &["refund"]);
    assert!(bundle.find("postcode").unwrap() < bundle.find("original card").unwrap());
}

#[test]
fn one_for_each_crate() {
    assert!(run("list", &[SKILLS]).starts_with("- accessibility-audit: Check a web page"));
    assert!(run("cue", &[SKILLS, "route", "slim down this Dockerfile"]).contains("- dockerfile: "));
    assert!(run("deps", &[SKILLS, "release"]).starts_with("load changelog"));
    assert!(run("scope", &[SKILLS, "Shipping", "release"]).starts_with("With /Shipping active:"));
    let smaller = pipe(&crate::test_run(7).1.text, "compress", &["cargo test"]);
    assert!(smaller.len() < 300 && smaller.contains("broken_7 ... FAILED"));
}
