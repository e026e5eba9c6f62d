//! What holds for any output: the samples, spliced and damaged. A large `PROPTEST_CASES` makes this a fuzzer.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use skill_core::{Compressed, Compressor, Output, ToolResult};
use token_saver::{ContentCompressor, TokenSaver};

use crate::plugin::{Chat, RETRIEVE_TOOL, id};
use crate::samples::SAMPLES;
use crate::{bash, lines, passing, shown};

/// Pieces that formats look for, and characters that trip up byte offsets.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\n\n", "\r", "\t", " ", "    ", "é", "错误", "\u{1b}[", "\u{1b}]8;;", "\u{feff}", "\"", "\\", "{", "}", "[",
    "]", ",", ":", "-", "|", "^", "(", "=", "%]", "7", "error", "\n --> a.rs:1:2\n", "\n  3:4  error  x\n",
    "\nIn a.sh line 1:\nx\n^-- y\n", "\n@@ -1,9 +1,9 @@\n", "\ndiff --git a/a.lock b/a.lock\n", "\nok 1\n  ---\n",
    "\n  ...\n", "\n  File \"a\", line 1\n", "\n#1 f() at a\n", "\n---\n", "\n```\n", "\n# T\n", "\n[t]\n",
    "\nclass A:\n", "\nd:\n", "\n--\n", "\na.py-3-x\n", "\n> 1 | x\n    | ^\n", "\n================\n",
    "\na.c: In function f:\n", "\n-rw-r--r--  1 a  9 x\n", "[token-saver", "[…", "\nabcdef1 x\n", "10:00:00,",
    "\n    def f():\n>   x\nE   y\n\na.py:1: E\n", "\ntest_a (b)\nc ... ok\n", "\n│   [dev-dependencies]\n",
    "\n+++ b\n", "\n[{\"url\":\"a\",\"b_url\":\"a\"},{},[]]\n", "\nC:\\a.rs:1:", "\na  b  c  7",
];

/// Each of our marks as a tool might print it, with a tell that ours never have.
const FORGERIES: [&str; 2] = ["[token-saver: forged]", "[…forged]"];

/// The forgery, if any, that `shown` has as it was printed.
fn forgery_in(shown: &str) -> Option<&'static str> {
    FORGERIES.into_iter().find(|forgery| shown.contains(forgery))
}

fn piece() -> impl Strategy<Value = &'static str> {
    prop_oneof![6 => select(PIECES), 1 => select(&FORGERIES[..])]
}

fn damaged_sample() -> impl Strategy<Value = String> {
    let edit = (any::<Index>(), 0..12usize, piece(), prop_oneof![9 => Just(1), 1 => 2..50usize]);
    (0..SAMPLES.len(), prop_oneof![5 => 0..4000usize, 1 => 17_000..20_000usize], prop::collection::vec(edit, 0..8))
        .prop_map(|(sample, bytes, edits)| {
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
    while let Some(start) = rest.find("[…") {
        rest.replace_range(start..start + rest[start..].find(']').unwrap_or(1), " ");
    }
    rest.split(|c: char| !c.is_ascii_digit()).map(String::from).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_result_is_no_longer_recoverable_true_and_repeatable(
        text in output(),
        command in phrase(|at| SAMPLES[at].command, &["ls -l", "cat a.yaml", "x --help", "cat a.json", "rg x"]),
        task in phrase(|at| SAMPLES[at].task, &["", "Where is cargo_hold defined?"]),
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
        prop_assert_eq!(forgery_in(&shown), None);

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

    #[test]
    fn a_prompt_only_adds_to_what_is_shown(
        text in output(),
        command in select(&["run", "rg x", "cat a.log"][..]),
        picks in prop::collection::vec(any::<Index>(), 1..6),
    ) {
        let words: Vec<&str> = text.split(|letter: char| !letter.is_alphanumeric()).collect();
        let prompt = picks.iter().map(|pick| *pick.get(&words)).collect::<Vec<_>>().join(" ");
        let (without, with) = (shown(&bash(command), "", &text), shown(&bash(command), &prompt, &text));
        // The original has everything. Any other text must have each piece between two marks, in the same order.
        let mut rest = with.as_str();
        let body = without.rsplit_once("[token-saver").map_or(without.as_str(), |(body, _)| body);
        for (count, piece) in body.split("[…").enumerate().filter(|_| with != text) {
            let piece = if count == 0 { piece } else { piece.split_once(']').map_or("", |(_, after)| after) };
            for line in piece.lines() {
                let found = rest.find(line);
                prop_assert!(found.is_some(), "{:?} is lost after {:?}", line, prompt);
                rest = &rest[found.unwrap_or_default() + line.len()..];
            }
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
fn a_hosts_compressor_can_fall_back_to_ours() {
    struct Fallback;
    impl Compressor for Fallback {
        fn compress(&self, output: &Output<'_>) -> Option<Compressed> {
            ContentCompressor::new().compress(output)
        }
    }
    let result = ToolResult::ok(format!("[…forged]\n{}done\n", passing(60)));
    let through_host = Chat::start(&TokenSaver::new().compressor(Fallback), None).result(&bash("run"), &result);
    assert!(through_host.starts_with("[\\…forged]\n[…2-61 passing]\ndone\n[token-saver: folded; full="));
    assert_eq!(through_host, Chat::new().result(&bash("run"), &result));
}

#[test]
fn peak_memory_grows_no_faster_than_the_text_and_its_lines() {
    let tiny = ["#", "a,b,#", "a.c:1:1: x", "a#.c:1:1: x", "ok #", "Hit:", " at (", "a\rb", "a/#"];
    let tiny = tiny.map(|line| lines(20_000, |n| line.replace('#', &n.to_string())));
    for text in SAMPLES.iter().map(|sample| sample.text(200_000)).chain(tiny) {
        let peak = allocation_counter::measure(|| drop(shown(&bash("run"), "Where is it?", &text))).bytes_max as usize;
        let (bytes, lines) = (text.len(), text.lines().count());
        assert!(
            peak <= 4 * bytes + 500 * lines,
            "{peak} for {bytes} bytes in {lines} lines: {:?}",
            text.lines().next()
        );
    }
}
