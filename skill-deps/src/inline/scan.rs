//! Finding the references in a prompt.

use std::ops::Range;

use foldhash::HashMap;
use memchr::memmem;

use crate::fence::Fences;

const OPENER: &str = "[[skill:";
const CLOSER: &str = "]]";
/// With more spaces before it, a line is not a fence to Markdown.
const MAX_FENCE_INDENT: usize = 3;

/// A `[[skill:…]]` that asks for a skill.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference<'a> {
    /// The name, or `None` if it is empty, is not closed, or holds white space, a square bracket or a slash.
    pub name: Option<&'a str>,
    /// Its bytes in the text, brackets included.
    pub range: Range<usize>,
}

/// The active references in `text`, in order, malformed ones included.
///
/// A reference is not active in fenced code, in a closed code span, or after an odd number of backslashes.
pub fn find_references(text: &str) -> Vec<Reference<'_>> {
    let mut starts = memmem::find_iter(text.as_bytes(), OPENER).filter(|&at| !is_escaped(text, at)).peekable();
    if starts.peek().is_none() {
        return Vec::new();
    }
    let code = code_ranges(text);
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

/// The lines of fenced code and the code spans between them, in order.
fn code_ranges(text: &str) -> Vec<Range<usize>> {
    let mut fences = Fences::new(MAX_FENCE_INDENT);
    let mut ranges = Vec::new();
    let (mut prose_start, mut at) = (0, 0);
    for line in text.split_inclusive('\n') {
        if fences.is_code(line) {
            add_spans(text, prose_start..at, &mut ranges);
            prose_start = at + line.len();
            ranges.push(at..prose_start);
        }
        at += line.len();
    }
    add_spans(text, prose_start..at, &mut ranges);
    ranges
}

/// A span runs from a run of backticks to the next run of the same length.
fn add_spans(text: &str, prose: Range<usize>, spans: &mut Vec<Range<usize>>) {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for at in memchr::memchr_iter(b'`', text[prose.clone()].as_bytes()).map(|at| prose.start + at) {
        match runs.last_mut() {
            Some(run) if run.end == at => run.end += 1,
            _ => runs.push(at..at + 1),
        }
    }
    let mut ends_by_length: HashMap<usize, Vec<usize>> = HashMap::default();
    runs.iter().for_each(|run| ends_by_length.entry(run.len()).or_default().push(run.end));

    for run in runs {
        let opener = run.start + usize::from(is_escaped(text, run.start))..run.end;
        if spans.last().is_none_or(|span| span.end <= run.start)
            && let Some(ends) = ends_by_length.get(&opener.len())
            && let Some(&end) = ends.get(ends.partition_point(|&end| end <= run.end))
        {
            spans.push(opener.start..end);
        }
    }
}
