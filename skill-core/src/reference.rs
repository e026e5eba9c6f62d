//! Finding the references in a prompt. A *reference* is `[[skill:name]]`, by which a user asks for a skill.

use std::ops::Range;

use memchr::memmem;

use crate::markdown::marked_code;

const OPENER: &str = "[[skill:";
const CLOSER: &str = "]]";

/// A `[[skill:…]]` that asks for a skill.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Reference<'a> {
    /// The name, or `None` if it is empty, is not closed, or holds white space, a square bracket or a slash.
    pub name: Option<&'a str>,
    /// Its bytes in the text, brackets included.
    pub range: Range<usize>,
}

/// The references in `text`, in order, malformed ones included.
///
/// In fenced code, in a closed code span, or after an odd number of backslashes, `[[skill:…]]` is only text.
#[doc(hidden)]
pub fn find_references(text: &str) -> Vec<Reference<'_>> {
    let mut starts = memmem::find_iter(text.as_bytes(), OPENER).filter(|&at| !is_escaped(text, at)).peekable();
    if starts.peek().is_none() {
        return Vec::new();
    }
    let code = marked_code(text);
    let is_code = |at| code.get(code.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at);
    starts.filter(|&at| !is_code(at)).map(|at| reference_at(text, at)).collect()
}

fn reference_at(text: &str, start: usize) -> Reference<'_> {
    let rest = &text[start + OPENER.len()..];
    let (inside, after) = rest.split_at(rest.find(['[', ']', '\n']).unwrap_or(rest.len()));
    let is_closed = after.starts_with(CLOSER);
    let is_name = !inside.is_empty() && !inside.contains(|c: char| c.is_whitespace() || matches!(c, '/' | '\\'));
    let end = start + OPENER.len() + inside.len() + if is_closed { CLOSER.len() } else { 0 };
    Reference { name: (is_closed && is_name).then_some(inside), range: start..end }
}

fn is_escaped(text: &str, at: usize) -> bool {
    text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1
}
