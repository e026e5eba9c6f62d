//! What test runners draw around a failure: rules, and the lines of source next to the one that they point at.

use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::words::{split_digits, starts_with_any};

const RULE_CHARACTERS: [char; 9] = ['=', '-', '_', '⎯', '─', '━', '!', '*', ' '];
/// A shorter run of those, in bytes, may mean something.
const MIN_RULE: usize = 12;
/// Lines that tools print every time.
const HINTS: [&str; 8] = [
    "note: run with `RUST_BACKTRACE=1`",
    "note: Some details are omitted",
    "For more information about",
    "Some errors have detailed",
    "cachedir: .pytest_cache",
    "Hint: make sure your test",
    "E         Use -v to get more diff",
    "(use \"git add <file>",
];

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    if job.gentle || !job.failed && sheet.savers().next().is_none() {
        return;
    }
    sheet.scan(|sheet, at, line| {
        if has_gutter(line) {
            return Some(trim_excerpt(sheet, at));
        }
        let text = line.trim_ascii_start();
        let title = text.trim_matches(RULE_CHARACTERS);
        if text.len() >= 3 && text.bytes().all(|byte| byte == b'^') || starts_with_any(text, &HINTS) {
            sheet.absorb(at..at + 1);
        } else if !text.contains('|')
            && text.len() >= title.len() + MIN_RULE
            && text.starts_with(RULE_CHARACTERS)
            && text.ends_with(RULE_CHARACTERS)
        {
            sheet.regroup(at..at + 1, format_args!("--{}{title}", if title.is_empty() { "" } else { " " }));
        }
        None
    });
}

/// Whether a line is like `  12 | code`, `> 12 | code` or `     |    ^`.
fn has_gutter(line: &str) -> bool {
    let text = line.trim_start_matches([' ', '>']);
    line.starts_with([' ', '>'])
        && split_digits(text).map_or(text, |(_, rest)| rest).trim_ascii_start().starts_with('|')
}

/// Keeps only the line that an excerpt points at, and returns the excerpt's end.
fn trim_excerpt(sheet: &mut Sheet, start: usize) -> usize {
    let end = sheet.run_end(start, has_gutter);
    let is_pointer = |line: &str| line.ends_with('^') && line.bytes().all(|byte| b" |^".contains(&byte));
    if let Some(pointer) = (start + 1..end).find(|&at| is_pointer(sheet.line(at))) {
        let marked = (start..end).filter(|&at| sheet.line(at).trim_ascii_start().starts_with('>'));
        let last = marked.max().unwrap_or(0).max(pointer);
        sheet.absorb(start..pointer - 1);
        sheet.absorb(pointer..pointer + 1);
        sheet.absorb(last + 1..end);
    }
    end
}
