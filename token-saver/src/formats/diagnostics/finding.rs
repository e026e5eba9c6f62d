//! Reads one finding of a compiler or a linter, in each of the styles that tools print them.

use std::ops::Range;

use crate::formats::text::{count_while, drive_length, indent, is_path, split_digits, starts_with_any};
use crate::formats::{Page, Source};

pub(super) struct Finding<'a> {
    pub lines: Range<usize>,
    /// The first line of its excerpt of code and its notes.
    pub body: usize,
    pub path: &'a str,
    /// Its line number.
    pub number: &'a str,
    pub message: &'a str,
    /// Whether its path is not on its own line, but in a heading above it.
    pub is_under_heading: bool,
}

impl<'a> Finding<'a> {
    /// The finding that starts at line `at`, if one does. `heading` is the last line that was not indented.
    pub(super) fn read(page: &Page<'a>, source: &Source, at: usize, heading: &'a str) -> Option<Self> {
        with_arrow(page, at).or_else(|| inline(page, source, at)).or_else(|| under_heading(page, at, heading))
    }

    pub(super) fn is_error(&self) -> bool {
        starts_with_any(self.message, &["error", "fatal", "Error", "ERROR"])
    }
}

/// A place in a file, written as `path:1:2`, `path(1,2)` or `path:[1,2]`.
struct Place<'a> {
    path: &'a str,
    number: &'a str,
    has_column: bool,
    /// The text after it.
    rest: &'a str,
}

fn place(text: &str) -> Option<Place<'_>> {
    let drive = drive_length(text);
    let (path, rest) =
        text.split_at(drive + count_while(&text.as_bytes()[drive..], |byte| !matches!(byte, b':' | b'(' | b' ')));
    let (number, rest) = split_digits(rest.strip_prefix(":[").or(rest.strip_prefix([':', '(']))?)?;
    let column = rest.strip_prefix([':', ',']).and_then(split_digits);
    let rest = column.map_or(rest, |(_, rest)| rest).trim_start_matches([')', ']']);
    is_path(path).then_some(Place { path, number, has_column: column.is_some(), rest })
}

/// Reads `error: message`, then ` --> path:1:2` and an excerpt, as rustc and Ruff print them.
fn with_arrow<'a>(page: &Page<'a>, at: usize) -> Option<Finding<'a>> {
    let Place { path, number, .. } = place(page.open(at + 1)?.trim_ascii_start().strip_prefix("--> ")?)?;
    let end = page.run_end(at + 2, |line| {
        let is_excerpt = line.starts_with([' ', '.']) && !line.contains("Compiling ") || split_digits(line).is_some();
        is_excerpt || starts_with_any(line, &["help:", "note:", "info:"])
    });
    let lines = at..end + usize::from(page.is(end, str::is_empty));
    Some(Finding { lines, body: at + 2, path, number, message: page.open(at)?, is_under_heading: false })
}

/// Reads `path:1:2: error: message` and any excerpt under it, as gcc, tsc and mypy print them.
fn inline<'a>(page: &Page<'a>, source: &Source, at: usize) -> Option<Finding<'a>> {
    let line = page.open(at)?;
    let depth = indent(line);
    let Place { path, number, has_column, rest } = place(line.strip_prefix("[WARNING] ").unwrap_or(&line[depth..]))?;
    let message = rest.strip_prefix(": ").or(rest.strip_prefix(" - ")).or(rest.strip_prefix(' '))?;
    let has_severity = starts_with_any(message, &["error", "warning", "fatal error"]);
    if !has_severity && (!has_column || depth > 0 || source.is_search || starts_with_any(message, &["note", " "])) {
        return None;
    }
    let belongs = |next: usize| {
        let is_pointer = |line: &str| line.trim_ascii_start().starts_with(['^', '~']);
        let Some(line) = page.open(next) else { return false };
        match place(line.trim_ascii_start()) {
            Some(place) => place.rest.starts_with(": note:"),
            None => has_gutter(line) || is_pointer(line) || page.is(next + 1, is_pointer),
        }
    };
    // Gcc names the function on the line before.
    let has_preamble =
        page.is(at.wrapping_sub(1), |above| above.strip_prefix(path).is_some_and(|rest| rest.starts_with(": In ")));
    let lines = at - usize::from(has_preamble)..(at + 1..).find(|&next| !belongs(next))?;
    Some(Finding { lines, body: at + 1, path, number, message, is_under_heading: false })
}

/// Reads `  1:2  error  message` under a heading that is the path, as ESLint prints them.
fn under_heading<'a>(page: &Page<'a>, at: usize, path: &'a str) -> Option<Finding<'a>> {
    let (number, rest) = split_digits(page.open(at)?.trim_ascii_start())?;
    let message = split_digits(rest.strip_prefix(':')?)?.1.strip_prefix("  ")?.trim_ascii_start();
    let finding = Finding { lines: at..at + 1, body: at + 1, path, number, message, is_under_heading: true };
    (path.len() < 300 && is_path(path)).then_some(finding)
}

/// Whether a line is like `  12 | code` or `     |    ^`.
fn has_gutter(line: &str) -> bool {
    line.trim_start_matches(|letter: char| letter == ' ' || letter.is_ascii_digit()).starts_with('|')
        && !line.starts_with('|')
}
