//! What must arrive byte for byte, whatever the prompt.

use serde_json::json;
use skill_core::{Action, ActionKind, ToolCall};
use token_saver::MAX_RESULT_BYTES;

use crate::{bash, lines, passing, read, shown};

#[track_caller]
fn assert_exact(call: &ToolCall, text: &str) {
    for task in ["", "go on", "Which seats are booked?"] {
        assert!(shown(call, task, text) == text, "{call:?} was changed after {task:?}");
    }
}

#[test]
fn a_file_is_whole_however_it_is_read() {
    let text = passing(2000);
    assert_ne!(shown(&bash("run"), "", &text), text);
    for call in [
        read("seats.txt"),
        bash("sed -n '1,400p' seats.py"),
        bash("cargo test; cat run.log seats.py"),
        bash("docker exec web git --no-pager show HEAD:seats.py"),
        ToolCall::new("shell", json!({"command": ["bash", "-lc", "cat seats.py"]})),
        ToolCall::new("Edit", json!({"file_path": "seats.py"})),
        bash("show-seats").with_action(Action::new(ActionKind::Read)),
    ] {
        assert_exact(&call, &text);
    }
}

#[test]
fn a_log_is_a_programs_output_and_no_file_to_edit() {
    for call in [read("run.log"), bash("tail -n 100 /var/log/syslog run.log.1")] {
        assert_ne!(shown(&call, "", &passing(100)), passing(100));
    }
}

#[test]
fn an_unknown_tools_result_is_whole_up_to_16_kib() {
    let call = ToolCall::new("fetch_document", json!({"target": "seats"}));
    let text = passing(1000);
    assert_exact(&call, &text[..16 << 10]);
    assert!(shown(&call, "", &text[..(16 << 10) + 1]).len() < 200);
}

#[test]
fn json_that_may_be_a_files_own_text_keeps_its_layout() {
    let text = format!("[\n{}  {{}}\n]\n", lines(60, |n| format!("  {{\n    \"seat\": {n}\n  }},")));
    assert_ne!(shown(&bash("curl localhost/seats"), "", &text), text);
    assert_exact(&bash("jq . seats.json"), &text);
}

#[test]
fn a_hunk_stays_as_it_is_beside_noise_that_goes() {
    let plain = format!(
        "--- a/block.rs\n+++ b/block.rs\n@@ -1,21 +1,22 @@\n{}-run\n+run\r\n+version = 2\r3\n",
        " ✓ same\n".repeat(20)
    );
    let by_colour = "\x1b[36m@@ -1,2 +1,2 @@\x1b[m\nIt waits.\nIt retries \x1b[31m3\x1b[m\x1b[32m5\x1b[m times.\n";
    for diff in [&plain, by_colour] {
        let text = shown(&bash("cargo test; git changes"), "", &format!("{}{diff}", passing(60)));
        assert_eq!(text, format!("[…1-60 passing]\n{diff}[token-saver: folded]"));
    }
}

#[test]
fn output_that_was_asked_for_in_an_exact_form() {
    for command in ["run --json", "run --format=json", "run -o yaml", "git status --porcelain", "diff a b"] {
        assert_exact(&bash(command), &passing(100));
    }
    assert_exact(&bash("run").nested(), &passing(100));
    assert_exact(&bash("run").with_action(Action::new(ActionKind::Exact)), &passing(2000));
}

#[test]
fn a_skill_is_known_by_its_frontmatter_too() {
    assert_exact(
        &bash("curl localhost/skill"),
        &format!("---\nname: ferry\ndescription: Books seats\n---\n{}", passing(100)),
    );
}

#[test]
fn unknown_text_and_bytes_that_are_not_text_stay() {
    let words = ["gull", "pier", "mist", "rope", "dune", "kelp", "reef"];
    let prose = lines(340, |n| {
        format!("The {} by the {} met a {} on its long way out to sea.", words[n % 7], words[n / 7 % 7], words[n / 49])
    });
    let bytes = lines(100, |n| format!("    0x{n:02x}, 0xa{}, 0xfb, value,", n % 10));
    for text in [prose, bytes, lines(2000, |n| n.to_string()), passing(100) + "\0"] {
        assert_exact(&bash("./tool"), &text);
    }
}

#[test]
fn short_and_oversized_results_pass_through() {
    assert_exact(&bash("cargo test"), &passing(10));
    assert_exact(&bash("cargo test"), &(passing(100) + &"\n".repeat(1_000_000)));

    let line = format!("test {} ... ok\n", "a".repeat(4096 - 13));
    let past_limit = line.repeat(MAX_RESULT_BYTES / line.len()) + "\n";
    assert_eq!(shown(&bash("cargo test"), "", &past_limit).len(), MAX_RESULT_BYTES + 1);
}
