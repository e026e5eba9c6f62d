//! The marks that we add to a result, and keeping a tool's text from passing for them.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

/// How the last line of a compacted result starts.
const FOOTER: &str = "[token-saver";
/// How a gap starts.
const GAP: &str = "[…";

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

/// `text` with a backslash inside whatever starts as one of our marks does.
pub(crate) fn disarm(text: Cow<'_, str>) -> Cow<'_, str> {
    [FOOTER, GAP].into_iter().fold(text, |text, mark| match memchr::memmem::find(text.as_bytes(), mark.as_bytes()) {
        Some(_) => text.replace(mark, &mark.replacen('[', "[\\", 1)).into(),
        None => text,
    })
}
