//! The marks that we add to a result, and how a tool's own text is kept from passing for them.

use std::borrow::Cow;

use memchr::memmem;

use crate::formats::MARK;

/// How the last line of a shortened result starts.
const FOOTER: &str = "[token-saver";

/// The last line of a shortened result, which says what was done.
pub(crate) fn footer(note: &str) -> String {
    format!("{FOOTER}: {note}]")
}

/// Whether a text ends in a [`footer`].
pub(super) fn has_footer(text: &str) -> bool {
    text.rsplit('\n').next().is_some_and(|last| last.starts_with(FOOTER) && last.ends_with(']'))
}

/// Adds the id of the original to the [`footer`] that a text ends in.
pub(crate) fn offer(mut text: String, id: &str) -> String {
    text.pop();
    text.extend(["; full=", id, "]"]);
    text
}

/// The id that the last line of a text offers.
pub(crate) fn offered_id(text: &str) -> Option<&str> {
    let last = text.trim_end().rsplit('\n').next()?;
    Some(last.strip_prefix(FOOTER)?.strip_suffix(']')?.rsplit_once("; full=")?.1)
}

/// Puts a backslash into whatever looks like one of our marks, so that the model can trust the real ones.
pub(crate) fn disarm(text: &str) -> String {
    disarm_in(text.into()).into_owned()
}

/// The same as [`disarm`], with no copy if nothing looks like a mark.
pub(super) fn disarm_in(text: Cow<'_, str>) -> Cow<'_, str> {
    [FOOTER, MARK].into_iter().fold(text, |text, mark| match memmem::find(text.as_bytes(), mark.as_bytes()) {
        Some(_) => text.replace(mark, &mark.replacen('[', "[\\", 1)).into(),
        None => text,
    })
}
