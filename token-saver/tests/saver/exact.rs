//! What must pass through byte for byte.

use serde_json::json;
use skill_core::ToolCall;
use token_saver::MAX_RESULT_BYTES;

use crate::samples::SAMPLES;
use crate::{bash, lines, passing, read, shown};

fn source() -> String {
    SAMPLES.iter().find(|sample| sample.command == "cat fares.py").unwrap().text(8000)
}

#[test]
fn source_is_whole_unless_the_task_only_asks() {
    let source = source();
    assert_ne!(shown(&read("fares.py"), "What does night_fare return?", &source), source);
    for task in [
        "",
        "go on",
        "Double night_fare.",
        "Could night_fare take a discount?",
        "What does night_fare return? Halve it.",
        "Find night_fare and rename it.",
        "Why does night_fare crash?",
        "How are passengers seated?",
        "把 night_fare 改成两倍，好吗？",
    ] {
        assert_eq!(shown(&read("fares.py"), task, &source), source, "{task}");
    }
}

#[test]
fn a_chosen_part_of_a_file_is_whole() {
    let source = source();
    let ranged = ToolCall::new("read", json!({"path": "fares.py", "offset": 10}));
    for call in [ranged, bash("sed -n '1,400p' fares.py"), bash("head -400 fares.py"), bash("ls; cat fares.py")] {
        assert_eq!(shown(&call, "What does night_fare return?", &source), source, "{call:?}");
    }
}

#[test]
fn output_that_was_asked_for_as_it_is() {
    let run = passing(100);
    assert_ne!(shown(&bash("run"), "", &run), run);
    for command in ["run --json", "run --format=json", "run -o yaml", "git status --porcelain", "cat a/SKILL.md"] {
        assert_eq!(shown(&bash(command), "", &run), run, "{command}");
    }
    assert_eq!(shown(&bash("run").nested(), "", &run), run);
    assert_eq!(shown(&bash("run"), "Show me the output verbatim.", &run), run);
}

#[test]
fn a_skill_is_known_by_its_frontmatter_too() {
    let skill = format!("---\nname: ferry\ndescription: Books seats\n---\n{}", passing(100));
    assert_eq!(shown(&bash("curl localhost/skill"), "", &skill), skill);
}

#[test]
fn unknown_text_stays() {
    let words = ["gull", "pier", "mist", "rope", "dune", "kelp", "reef"];
    let prose = lines(300, |n| format!("The {} by the {} met a {}.", words[n % 7], words[n / 7 % 7], words[n / 49]));
    let bytes = lines(100, |n| format!("    0x{n:02x}, 0xa{}, 0xfb, value,", n % 10));
    for text in [prose, bytes, lines(2000, |n| n.to_string())] {
        assert_eq!(shown(&bash("./tool"), "Check this.", &text), text);
    }
}

#[test]
fn short_and_oversized_results_pass_through() {
    let short = passing(10);
    assert_eq!(shown(&bash("cargo test"), "", &short), short);

    let line = format!("test {} ... ok\n", "a".repeat(4096 - 13));
    let at_limit = line.repeat(MAX_RESULT_BYTES / line.len());
    assert_eq!(at_limit.len(), MAX_RESULT_BYTES);
    assert!(shown(&bash("cargo test"), "", &at_limit).len() < 5000);
    assert_eq!(shown(&bash("cargo test"), "", &(at_limit + "\n")).len(), MAX_RESULT_BYTES + 1);
}
