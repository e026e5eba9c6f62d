//! The marks that we add to a result, and keeping a tool's text from passing for them.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use memchr::memmem;

/// How the last line of a compacted result starts.
const FOOTER: &str = "[token-saver";
/// How a gap starts.
const GAP: &str = "[…";
/// How the count of the lines of one shape starts.
pub(crate) const COUNT: &str = "[×";
/// What stands, between spaces, after a drawing that we keep though the next one covered it.
pub(crate) const OVERWRITTEN: &str = "⏎";
/// How a line of further places starts.
pub(crate) const PLACES: &str = "also ";
/// How a line of the cells that all rows share starts.
pub(crate) const SHARED_CELLS: &str = "In each row:";
/// How the keys of a table of objects start: on a line of their own, or after their array's bracket.
pub(crate) const KEYS: &str = "objects of ";
const KEYS_IN_ARRAY: &str = "[objects of ";

/// The last line of a compacted result, which says what was done.
pub(crate) fn footer(note: &str) -> String {
    format!("{FOOTER}: {note}]")
}

/// Adds an id to the [`footer`] that `text` ends in.
pub(crate) fn offer(mut text: String, id: &str) -> String {
    text.pop();
    text.extend(["; full=", id, "]"]);
    text
}

/// The id that the last line of `text` offers.
pub(crate) fn offered_id(text: &str) -> Option<&str> {
    let last = text.trim_end().rsplit('\n').next()?;
    Some(last.strip_prefix(FOOTER)?.strip_suffix(']')?.rsplit_once("; full=")?.1)
}

/// Writes a gap that names `lines` of the original, counted from 1 as `token_retrieve` takes them.
pub(crate) fn push_gap(out: &mut String, lines: Range<usize>, what: &str) {
    let _ = write!(out, "{GAP}{}", lines.start + 1);
    if lines.len() > 1 {
        let _ = write!(out, "-{}", lines.end);
    }
    out.extend([if what.is_empty() { "" } else { " " }, what, "]"]);
}

/// `text` with a backslash in whatever looks like one of our marks.
pub(crate) fn disarm(text: &str) -> String {
    let text = disarm_inline(text.into());
    disarm_starts(&text).unwrap_or_else(|| text.into_owned())
}

/// `text` with a backslash in whatever looks like a mark that may stand anywhere in a line.
pub(crate) fn disarm_inline(text: Cow<'_, str>) -> Cow<'_, str> {
    let text = [FOOTER, GAP, COUNT, KEYS_IN_ARRAY].into_iter().fold(text, |text, mark| {
        let inside = memmem::find_iter(text.as_bytes(), mark).map(|at| at + 1);
        with_backslashes(&text, inside).map_or(text, Cow::Owned)
    });
    let ends_word = |at: &usize| text.as_bytes().get(at + OVERWRITTEN.len()).is_none_or(u8::is_ascii_whitespace);
    with_backslashes(&text, memmem::find_iter(text.as_bytes(), OVERWRITTEN).filter(ends_word)).map_or(text, Cow::Owned)
}

/// `lines` with a backslash before each that starts as a line of ours does, if any does.
///
/// Regrouping can bring any text to the start of a line, so this is for lines as they will be shown.
pub(crate) fn disarm_starts(lines: &str) -> Option<String> {
    let starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', lines.as_bytes()).map(|end| end + 1));
    with_backslashes(lines, starts.filter_map(|start| Some(start + forged_start(&lines[start..])?)))
}

/// Where the words of the first line of `text` start, if they start as those of a line of ours do.
pub(crate) fn forged_start(text: &str) -> Option<usize> {
    let words = text.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
    let has_place = |line: &str| {
        let has_number = |lead: &str| line.split(lead).skip(1).any(|rest| rest.starts_with(char::is_numeric));
        has_number(":") || has_number(" line ")
    };
    let is_forged = words.starts_with(SHARED_CELLS)
        || words.strip_prefix(KEYS).is_some_and(|keys| keys.starts_with('"'))
        || words.starts_with(PLACES) && words.lines().next().is_some_and(has_place);
    is_forged.then(|| text.len() - words.len())
}

/// `text` with a backslash at each of `places`, if there are any.
fn with_backslashes(text: &str, places: impl Iterator<Item = usize>) -> Option<String> {
    let (mut out, mut done) = (String::new(), 0);
    for at in places {
        out.extend([&text[done..at], "\\"]);
        done = at;
    }
    (!out.is_empty()).then(|| {
        out.reserve_exact(text.len() - done);
        out + &text[done..]
    })
}
