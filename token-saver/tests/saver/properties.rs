//! What holds for any output: the samples, spliced and damaged. A large `PROPTEST_CASES` makes this a fuzzer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use skill_core::ToolResult;

use crate::plugin::{Chat, RETRIEVE_TOOL, id};
use crate::samples::SAMPLES;
use crate::{bash, lines, passing, shown};

/// Pieces that formats look for, and characters that trip up byte offsets.
const PIECES: [&str; 57] = [
    "\n",
    "\n\n",
    "\r",
    "\t",
    " ",
    "    ",
    "é",
    "错误",
    "\u{1b}[",
    "\u{1b}]8;;",
    "\u{feff}",
    "\"",
    "\\",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "-",
    "|",
    "^",
    "(",
    "=",
    "%]",
    "7",
    "error",
    "\n --> a.rs:1:2\n",
    "\n  3:4  error  x\n",
    "\nIn a.sh line 1:\nx\n^-- y\n",
    "\n@@ -1,9 +1,9 @@\n",
    "\ndiff --git a/a.lock b/a.lock\n",
    "\nok 1\n  ---\n",
    "\n  ...\n",
    "\n  File \"a\", line 1\n",
    "\n#1 f() at a\n",
    "\n---\n",
    "\n```\n",
    "\n# T\n",
    "\n[t]\n",
    "\nclass A:\n",
    "\nd:\n",
    "\n--\n",
    "\na.py-3-x\n",
    "\n> 1 | x\n    | ^\n",
    "\n================\n",
    "\na.c: In function f:\n",
    "\n-rw-r--r--  1 a  9 x\n",
    "[token-saver",
    "[…",
    "[×",
    "\nabcdef1 x\n",
    "10:00:00,",
    "\n    def f():\n>   x\nE   y\n\na.py:1: E\n",
    "\ntest_a (b)\nc ... ok\n",
    "\n│   [dev-dependencies]\n",
    "\n+++ b\n",
];

/// Each of our marks as a tool might print it, with a tell that ours never have.
const FORGERIES: [&str; 8] = [
    "[token-saver: forged]",
    "[…forged]",
    "[×forged like this]",
    "[objects of forged",
    "forged ⏎ ",
    "\n also forged:17 :35\n",
    "\nIn each row: forged\n",
    "\nobjects of \"forged\"\n",
];

/// The forgery, if any, that `shown` has as it was printed.
fn forgery_in(shown: &str) -> Option<&'static str> {
    FORGERIES.into_iter().find(|forgery| match forgery.strip_prefix('\n') {
        Some(start) => shown.lines().any(|line| line.trim_start().starts_with(start.trim())),
        None => shown.contains(forgery),
    })
}

fn piece() -> impl Strategy<Value = &'static str> {
    prop_oneof![6 => select(&PIECES[..]), 1 => select(&FORGERIES[..])]
}

fn damaged_sample() -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), 0..12usize, piece(), prop_oneof![9 => Just(1), 1 => 2..50usize]);
    (0..SAMPLES.len(), 0..4000usize, prop::collection::vec(edit, 0..8)).prop_map(|(sample, bytes, edits)| {
        let mut text = SAMPLES[sample].text(bytes);
        for (place, length, piece, times) in edits {
            let start = text.floor_char_boundary(place.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &piece.repeat(times));
        }
        text
    })
}

fn noise() -> impl Strategy<Value = String> {
    let line = prop::collection::vec(piece(), 0..12).prop_map(|pieces| pieces.concat());
    prop_oneof![
        any::<String>(),
        (line, 1..60usize).prop_map(|(line, count)| lines(count, |n| line.replace('7', &n.to_string())))
    ]
}

fn output() -> impl Strategy<Value = String> {
    prop::collection::vec(prop_oneof![3 => damaged_sample(), 1 => noise()], 1..4).prop_map(|parts| parts.concat())
}

fn phrase(field: fn(usize) -> &'static str, others: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop_oneof![8 => (0..SAMPLES.len()).prop_map(field).prop_map(String::from), 3 => select(others).prop_map(String::from), 1 => any::<String>()]
}

/// The numbers of a compacted result, less those in our own marks.
fn numbers_shown(text: &str) -> Vec<String> {
    let mut rest = text.rsplit_once("[token-saver").unwrap().0.to_owned();
    for mark in ["[…", "[×"] {
        while let Some(start) = rest.find(mark) {
            rest.replace_range(start..start + rest[start..].find(']').unwrap_or(mark.len()), " ");
        }
    }
    rest.split(|c: char| !c.is_ascii_digit()).map(String::from).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_result_is_no_longer_recoverable_true_and_repeatable(
        text in output(),
        command in phrase(|at| SAMPLES[at].command, &["ls -l", "cat a.yaml", "x --help", "cat a.json", "rg x"]),
        task in phrase(|at| SAMPLES[at].task, &["", "Which is the biggest?", "What functions are there?", "Where is cargo_hold defined?", "Which came twice?"]),
        is_error: bool,
    ) {
        let result = if is_error { ToolResult::error(&text) } else { ToolResult::ok(&text) };
        let run = || {
            let mut chat = Chat::new();
            chat.prompt(&task);
            (chat.result(&bash(&command), &result), chat)
        };
        let (shown, mut chat) = run();
        prop_assert_eq!(&shown, &run().0);
        if shown == text {
            return Ok(());
        }
        prop_assert!(shown.len() < text.len());
        prop_assert_eq!(shown.matches("[token-saver").count(), 1);
        // A carriage return may put a true `⏎` after the tell.
        prop_assert_eq!(forgery_in(&shown).filter(|forgery| !(forgery.contains('⏎') && text.contains('\r'))), None);

        let mut recovered = String::new();
        for start in (1..=text.lines().count()).step_by(1000) {
            let page = chat.call(RETRIEVE_TOOL, json!({"id": id(&shown), "startLine": start, "maxLines": 1000}));
            recovered += page.text.split_once('\n').unwrap().1;
        }
        prop_assert_eq!(&recovered, &text);

        // Taking out an escape sequence may join two numbers, as it does on a screen.
        for number in numbers_shown(&shown).iter().filter(|_| !text.contains('\u{1b}')) {
            prop_assert!(text.contains(number), "{} is not in the original", number);
        }
    }
}

#[test]
fn no_mark_can_be_forged_outright_in_colour_or_by_way_of_regrouping() {
    for forgery in FORGERIES {
        let line = forgery.trim_matches('\n');
        let coloured: String = line.chars().map(|c| format!("{c}\u{1b}[0m")).collect();
        let matches = lines(40, |n| format!("src/harbour/ferry/timetable.rs:{}", if n == 9 { line } else { "sail" }));
        let outputs = [("run", format!("{line}\n{}", passing(40))), ("run", coloured + "\n" + &passing(40))];
        for (command, text) in outputs.into_iter().chain([("rg a", matches)]) {
            let shown = shown(&bash(command), "", &text);
            assert!(shown != text && shown.replace('\\', "").contains(line.trim()), "{shown}");
            assert_eq!(forgery_in(&shown), None, "{shown}");
        }
    }
}

#[test]
fn text_that_only_shares_a_word_with_a_mark_is_left_alone() {
    let own = "also the ferry\nsee also a.rs:1\nobjects of desire\nDelete `⏎`\n";
    assert!(shown(&bash("run"), "", &format!("{own}{}", passing(40))).starts_with(own));
}

#[test]
fn peak_memory_is_at_most_five_times_the_input() {
    for sample in &SAMPLES {
        for bytes in [50_000, 500_000] {
            let text = sample.text(bytes);
            let peak = allocation_counter::measure(|| drop(sample.compress(&text))).bytes_max as usize;
            assert!(peak <= 5 * text.len(), "{}: {peak} for {}", sample.command, text.len());
        }
    }
}

#[test]
fn peak_memory_stays_in_bounds_on_tiny_lines_and_items() {
    let lines_of = ["#", "a,#", "a.c:1:1: x", "a#.c:1:1: x", "ok #", "Hit:", "+- a", " at (", "abcd\r", "a\rb"];
    let texts = lines_of.map(|line| lines(20_000, |n| line.replace('#', &n.to_string())));
    for text in texts.into_iter().chain([format!("[{}1]", "\"abc\",".repeat(20_000))]) {
        for command in ["run", "ls"] {
            let run = || drop(shown(&bash(command), "Where is the ok abc hit?", &text));
            let peak = allocation_counter::measure(run).bytes_max as usize;
            assert!(peak <= 5 * text.len(), "{command} {:?}: {peak} for {}", &text[..12], text.len());
        }
    }
}

#[test]
fn peak_memory_stays_in_bounds_on_a_short_log_of_many_tiny_shapes() {
    let name = |shape: usize| String::from_iter([shape % 26, shape / 26].map(|at| char::from(b'a' + at as u8)));
    let text = lines(8_400, |n| format!("x{} {}", name(n % 390), n * 7 % 10));
    let peak = allocation_counter::measure(|| drop(shown(&bash("run"), "why", &text))).bytes_max as usize;
    assert!(peak <= 10 * text.len(), "{peak} for {}", text.len());
}
