//! Tests that passed. The runner's own totals stay, as do skipped and failed tests.

use std::ops::Range;

use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::words::{contains_any, indent, split_digits, starts_with_any};

/// A few lines of this look may be anything; more are a test run.
const MIN_PASSES: usize = 5;

/// A passing test with more lines of details than this has something to say.
const MAX_DETAILS: usize = 12;

/// What a test costs in memory. Those after as many as the text affords stay.
const PASS_BYTES: usize = 40;

const PASS_PREFIXES: [&str; 12] = [
    "✓ ",
    "✔ ",
    "√ ",
    "--- PASS: ",
    "PASS ",
    "PASS: ",
    "PASSED ",
    "[       OK ] ",
    "[PASS] ",
    "(pass) ",
    "Passed ",
    "ok  \t",
];
const PASS_SUFFIXES: [&str; 8] = [".. ok", ".. OK", " PASSED", " s = .", " ✔", " [OK]", " ... passed", ": PASS"];
/// Lines that only say that a test has started.
const START_PREFIXES: [&str; 6] = ["=== RUN ", "=== PAUSE ", "=== CONT ", "[ RUN      ] ", "# Subtest: ", "Start "];

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    let mut passes: Vec<Range<usize>> = Vec::new();
    let mut dots = Vec::new();
    sheet.scan(|sheet, at, line| {
        let text = line.trim_ascii_start();
        if passes.len() + dots.len() > sheet.affords(PASS_BYTES) {
            return Some(sheet.len());
        } else if is_dots(text) {
            dots.push(at);
        } else if is_pass(text) {
            let end = report_end(sheet, at);
            let has_title = sheet.open(at.wrapping_sub(1)).is_some_and(is_title) && text.ends_with(" ... ok");
            passes.push(at - usize::from(has_title)..end);
            return Some(end);
        }
        None
    });
    dots.into_iter().for_each(|at| sheet.cut(at..at + 1));
    if passes.len() < MIN_PASSES {
        return;
    }
    // A question about the tests themselves, such as which is slowest or what they cover, is answered by these lines.
    let is_about_tests = job.task.extreme || job.task.question && job.task.computes && !job.task.fault && !job.failed;
    let focus = job.mentions();
    let terms: Vec<_> = passes.iter().map(|lines| focus.terms_in(sheet.span(lines.clone()))).collect();
    let wanted = match (job.task.question, job.task.tests && !job.task.fault) {
        (false, _) => 0,
        (true, false) => focus.names(),
        (true, true) => focus.selective(&terms),
    };
    for (lines, terms) in passes.into_iter().zip(terms) {
        if is_about_tests || terms & wanted != 0 {
            sheet.keep(lines);
        } else {
            sheet.cut(lines);
        }
    }
    cut_starts(sheet);
}

/// Cuts the announcements of tests, except one that is followed by output or by nothing, as when its test hangs.
fn cut_starts(sheet: &mut Sheet) {
    let is_start = |line: &str| starts_with_any(line.trim_ascii_start(), &START_PREFIXES);
    sheet.scan(|sheet, at, line| {
        // TAP's titles are comments, and so are the details of a failure, which never stand between two passes.
        let is_comment = line.starts_with("# ")
            && at > 0
            && sheet.open(at - 1).is_none()
            && sheet.open(at + 1).is_none()
            && is_pass(sheet.line(at + 1));
        if is_comment || is_start(line) && at + 1 < sheet.len() && sheet.open(at + 1).is_none_or(is_start) {
            sheet.cut(at..at + 1);
        }
        None
    });
}

/// Whether a line is like `test_fare (fares.Night.test_fare)`, which stands above a described test's verdict.
fn is_title(line: &str) -> bool {
    line.starts_with("test") && line.split_once(" (").is_some_and(|(_, id)| id.ends_with(')') && !id.contains(' '))
}

fn is_pass(text: &str) -> bool {
    if let Some((_, title)) = text.strip_prefix("ok ").and_then(split_digits) {
        return !contains_any(title, &["# SKIP", "# skip", "# TODO"]);
    }
    if starts_with_any(text, &PASS_PREFIXES) {
        // `✓ 120 modules transformed` and `Passed 12 of 14` are totals.
        let is_total = !text.starts_with("PASS") && text.split(' ').nth(1).and_then(split_digits).is_some();
        return !is_total && !text.contains("coverage:");
    }
    let text = match text.strip_suffix("%]").and_then(|text| text.rsplit_once('[')) {
        Some((before, _)) => before.trim_ascii_end(),
        None => text,
    };
    PASS_SUFFIXES.iter().any(|suffix| text.ends_with(suffix))
        || text.ends_with(" sec") && text.contains("   Passed ")
        || text.starts_with("[gw") && text.contains("] PASSED ")
}

/// Whether a line is a dot for each test that passed, with or without the file before and the share done after.
fn is_dots(text: &str) -> bool {
    let is_all_dots = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte == b'.');
    match text.strip_suffix("%]").and_then(|text| text.rsplit_once('[')) {
        Some((before, _)) => before.split_ascii_whitespace().next_back().is_some_and(is_all_dots),
        None => text.len() >= 40 && is_all_dots(text),
    }
}

/// The end of a test's line and of the block of details that TAP puts under it.
fn report_end(sheet: &Sheet, at: usize) -> usize {
    let depth = indent(sheet.line(at));
    if sheet.line(at + 1).trim_ascii_start() != "---" {
        return at + 1;
    }
    let is_detail = |line: &str| indent(line) > depth && line.trim_ascii_start() != "...";
    let end = (at + 1..at + MAX_DETAILS).find(|&at| !sheet.open(at).is_some_and(is_detail)).unwrap_or(at);
    if sheet.open(end).is_some_and(|line| line.trim_ascii_start() == "...") { end + 1 } else { at + 1 }
}
