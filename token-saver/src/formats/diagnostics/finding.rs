//! Reading one finding, in each of the styles that tools print them.

use std::ops::Range;

use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::words::{MAX_PATH, count_while, indent, is_path, split_digits, starts_with_any};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    /// `path:1:2: error: message`, and maybe an excerpt.
    Inline,
    /// `error: message`, then ` --> path:1:2` and an excerpt.
    Arrow,
    /// `  1:2  error  message`, under a heading that is the path.
    Headed,
    /// `In path line 1:`, then the line and pointers that bear the messages.
    Pointed,
}

pub(super) struct Finding<'a> {
    pub style: Style,
    pub lines: Range<usize>,
    /// The first line of its excerpt and notes.
    pub body: usize,
    pub path: &'a str,
    pub number: &'a str,
    pub message: &'a str,
}

impl<'a> Finding<'a> {
    /// The finding that starts at line `at`. `heading` is the last line that was not indented.
    pub(super) fn read(job: &Job, sheet: &Sheet<'a>, at: usize, heading: Option<usize>) -> Option<Self> {
        arrow(sheet, at)
            .or_else(|| inline(job, sheet, at))
            .or_else(|| headed(sheet, at, heading?))
            .or_else(|| pointed(sheet, at))
    }
}

pub(super) fn is_error(message: &str) -> bool {
    starts_with_any(message, &["error", "fatal", "Error", "ERROR"])
}

pub(super) fn is_pointer(line: &str) -> bool {
    line.trim_ascii_start().starts_with(['^', '~'])
}

/// Reads `path:1:2`, `path(1,2)` or `path:[1,2]`: the path, the line, whether there is a column, and what follows.
fn location(text: &str) -> Option<(&str, &str, bool, &str)> {
    let drive = if text.as_bytes().get(1..3) == Some(b":\\") { 2 } else { 0 };
    let (path, rest) =
        text.split_at(drive + count_while(&text.as_bytes()[drive..], |byte| !matches!(byte, b':' | b'(' | b' ')));
    let (number, rest) = split_digits(rest.strip_prefix(":[").or(rest.strip_prefix([':', '(']))?)?;
    let column = rest.strip_prefix([':', ',']).and_then(split_digits);
    is_path(path)
        .then(|| (path, number, column.is_some(), column.map_or(rest, |(_, rest)| rest).trim_start_matches([')', ']'])))
}

fn arrow<'a>(sheet: &Sheet<'a>, at: usize) -> Option<Finding<'a>> {
    let (path, number, ..) = location(sheet.open(at + 1)?.trim_ascii_start().strip_prefix("--> ")?)?;
    let is_next = |at: usize| starts_with_any(sheet.line(at), &["error", "warning"]);
    let end = sheet.run_end(at + 2, |line| {
        line.starts_with([' ', '.'])
            || split_digits(line).is_some()
            || starts_with_any(line, &["help:", "note:", "info:"])
    });
    let end = (at + 2..end).find(|&at| is_next(at)).unwrap_or(end);
    Some(Finding { style: Style::Arrow, lines: at..end, body: at + 2, path, number, message: sheet.line(at) })
}

fn inline<'a>(job: &Job, sheet: &Sheet<'a>, at: usize) -> Option<Finding<'a>> {
    let line = sheet.line(at);
    let depth = indent(line);
    let (path, number, has_column, rest) = location(line.strip_prefix("[WARNING] ").unwrap_or(&line[depth..]))?;
    let message = rest.strip_prefix(": ").or(rest.strip_prefix(" - ")).or(rest.strip_prefix(' '))?;
    let has_severity = starts_with_any(message, &["error", "warning", "fatal error"]);
    let is_continuation = starts_with_any(message, &["note", " "]);
    if !has_severity && (!has_column || depth > 0 || is_continuation || job.origin.search) {
        return None;
    }
    let end = (at + 1..).find(|&next| !continues(sheet, next, depth, is_error(message)))?;
    Some(Finding { style: Style::Inline, lines: at..end, body: at + 1, path, number, message })
}

/// Whether line `at` belongs to the finding above, which is indented by `depth`.
fn continues(sheet: &Sheet, at: usize, depth: usize, is_error: bool) -> bool {
    let Some(line) = sheet.open(at) else { return false };
    if let Some((path, .., rest)) = location(line.trim_start()) {
        return rest.starts_with(": note:") && !path.contains("/c++/") || is_error && indent(line) > depth + 1;
    }
    // A long line number fills the gutter, so its indent says nothing.
    let gutter = count_while(line.as_bytes(), |&byte| byte == b' ' || byte.is_ascii_digit());
    let has_gutter = gutter > depth + 1 && line[gutter - 1..].starts_with(" |");
    let is_detail = has_gutter || is_error && line.len() - line.trim_start().len() > depth + 1;
    // A message that is wrapped, or a blank line, may stand between the first line and the code.
    let leads_to_code =
        || is_pointer(sheet.line(at + 2)) && (is_error || line.is_empty()) && location(sheet.line(at + 1)).is_none();
    is_detail || is_pointer(line) || is_pointer(sheet.line(at + 1)) || leads_to_code()
}

fn headed<'a>(sheet: &Sheet<'a>, at: usize, heading: usize) -> Option<Finding<'a>> {
    let text = sheet.line(at).trim_ascii_start();
    let rest = split_digits(split_digits(text)?.1.strip_prefix(':')?)?.1;
    let (number, message) = (&text[..text.len() - rest.len()], rest.strip_prefix("  ")?.trim_ascii_start());
    let path = sheet.line(heading);
    let found = Finding { style: Style::Headed, lines: at..at + 1, body: at + 1, path, number, message };
    (path.len() <= MAX_PATH && is_path(path)).then_some(found)
}

fn pointed<'a>(sheet: &Sheet<'a>, at: usize) -> Option<Finding<'a>> {
    let (path, number) = sheet.line(at).strip_prefix("In ")?.strip_suffix(':')?.rsplit_once(" line ")?;
    let end = Some(sheet.run_end(at + 2, is_pointer)).filter(|&end| end > at + 2 && sheet.open(at + 1).is_some())?;
    let end = if sheet.line(end + 1).starts_with("Did you mean") {
        sheet.run_end(end + 1, |line| !line.is_empty())
    } else {
        end
    };
    Some(Finding { style: Style::Pointed, lines: at..end, body: at + 1, path, number, message: "" })
}
