//! Tests that passed, which are noise. The runner's own totals stay, as do the tests that failed or were skipped.

use std::ops::Range;

use super::prefix::without_task_label;
use super::text::{contains_any, indent, split_digits, starts_with_any};
use super::{Page, Role, Source};

/// A few lines of this look may be anything, but more are a test run.
const MIN_PASSES: usize = 5;

#[rustfmt::skip]
const PASS_PREFIXES: &[&str] = &[
    "✓ ", "✔ ", "√ ", "--- PASS: ", "PASS ", "PASS: ", "PASSED ", "[       OK ] ", "[PASS] ", "(pass) ", "Passed ",
    "ok  \t",
];
const PASS_SUFFIXES: &[&str] = &[".. ok", ".. OK", " PASSED", " s = .", " ✔", " [OK]", " ... passed", ": PASS"];

pub(super) fn find(page: &mut Page, _: &Source) {
    let mut passes: Vec<Range<usize>> = Vec::new();
    page.scan(|page, at, line| {
        let text = without_task_label(line).trim_ascii_start();
        if !is_pass(text) && !is_dots(text) {
            return None;
        }
        let has_title = text.ends_with(" ... ok") && page.is(at.wrapping_sub(1), is_unittest_title);
        let end = details_end(page, at, line);
        passes.push(at - usize::from(has_title)..end);
        Some(end)
    });
    if passes.len() < MIN_PASSES {
        return;
    }
    for lines in passes {
        page.add(lines.clone(), Role::Noise, page.text(lines));
    }
    // A test's announcement stays if output or nothing follows it, as when the test prints something or hangs.
    page.scan(|page, at, line| {
        let is_noise = is_announcement(line) && at + 1 < page.len() && page.open(at + 1).is_none_or(is_announcement);
        if is_noise {
            page.mark(at..at + 1, Role::Noise);
        }
        None
    });
}

/// Whether a line only says that a test has started.
fn is_announcement(line: &str) -> bool {
    let openings = ["=== RUN ", "=== PAUSE ", "=== CONT ", "[ RUN      ] ", "# Subtest: ", "Start "];
    starts_with_any(line.trim_ascii_start(), &openings)
}

/// Whether a line is like `test_fare (fares.Night.test_fare)`, which stands above a described test's verdict.
fn is_unittest_title(line: &str) -> bool {
    line.starts_with("test") && line.split_once(" (").is_some_and(|(_, id)| id.ends_with(')') && !id.contains(' '))
}

fn is_pass(text: &str) -> bool {
    if let Some((_, title)) = text.strip_prefix("ok ").and_then(split_digits) {
        return !contains_any(title, &["# SKIP", "# skip", "# TODO"]);
    }
    if starts_with_any(text, PASS_PREFIXES) {
        // `✓ 120 modules transformed` and `Passed 12 of 14` are totals.
        let is_total = !text.starts_with("PASS") && text.split(' ').nth(1).and_then(split_digits).is_some();
        return !is_total && !text.contains("coverage:");
    }
    let text = without_percentage(text).unwrap_or(text);
    let last = text.as_bytes().last();
    PASS_SUFFIXES.iter().any(|suffix| suffix.as_bytes().last() == last && text.ends_with(suffix))
        || text.ends_with(" sec") && text.contains("   Passed ")
        || text.starts_with("[gw") && text.contains("] PASSED ")
}

/// Whether a line is pytest's dot for each test that passed, with or without the file's name before.
fn is_dots(text: &str) -> bool {
    let last_word = without_percentage(text).and_then(|text| text.rsplit(' ').next());
    last_word.is_some_and(|word| !word.is_empty() && word.bytes().all(|byte| byte == b'.'))
}

/// What stands before the `[ 42%]` that pytest ends a line with.
fn without_percentage(text: &str) -> Option<&str> {
    Some(text.strip_suffix("%]")?.rsplit_once('[')?.0.trim_ascii_end())
}

/// The end of a test's line and of the block from `---` to `...` that the TAP format puts under it.
fn details_end(page: &Page, at: usize, line: &str) -> usize {
    let is_exactly = |at, text| page.is(at, |line| line.trim_ascii_start() == text);
    if !is_exactly(at + 1, "---") {
        return at + 1;
    }
    let is_detail = |detail: &str| indent(detail) > indent(line) && !matches!(detail.trim_ascii_start(), "..." | "---");
    let end = page.run_end(at + 2, is_detail);
    if is_exactly(end, "...") { end + 1 } else { at + 1 }
}
