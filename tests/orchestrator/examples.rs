//! Runs the examples, which `cargo test` builds beside the tests.

use std::process::Command;

use crate::SKILLS;

fn run(example: &str, arguments: &[&str]) -> String {
    let program = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(example);
    let output = Command::new(program).args(arguments).output().expect("`cargo build --examples` has not been run");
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
