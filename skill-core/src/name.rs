//! Skills' names: making them safe to show, and comparing them as people type them.

use unicode_normalization::UnicodeNormalization;

use crate::text::{one_line, shorten};

/// Names go into every listing, so a runaway one must not fill a prompt. The Agent Skills format allows 64.
const MAX_NAME_CHARS: usize = 160;

/// Below this [`similarity`], a suggestion is noise.
pub(crate) const MIN_SIMILARITY: f64 = 0.4;

/// A name that can stand in a line of text and in a tag's attribute. Accents are joined to their letters, because
/// macOS and keyboards write the same name in different ways.
pub(crate) fn clean_name(name: &str) -> String {
    let name = one_line(&name.replace(['<', '>', '"'], " ")).replace(": ", ":");
    shorten(&name, MAX_NAME_CHARS).nfc().collect()
}

/// A pack's name as one word that can stand before a colon, unless nothing is left of it.
pub(crate) fn clean_pack(pack: &str) -> Option<String> {
    Some(one_word(&clean_name(pack).replace(':', " "))).filter(|pack| !pack.is_empty())
}

/// Whether `c` would end a name in `/skill:name` or `[[skill:name]]`.
pub(crate) fn ends_a_handle(c: char) -> bool {
    c.is_whitespace() || matches!(c, '[' | ']' | '/' | '\\')
}

/// `name` with a hyphen for each run of characters that [end a handle](ends_a_handle).
pub(crate) fn one_word(name: &str) -> String {
    name.split(ends_a_handle).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// A name without its case, its word separators and its choice of Unicode form.
pub(crate) fn spelling(name: &str) -> String {
    name.nfc().filter(|&c| !ends_a_handle(c) && !matches!(c, '-' | '_')).flat_map(char::to_lowercase).collect()
}

/// A key that is the same for all the names that one skill [answers to](crate::Skill::answers_to), for looking a skill
/// up in a table of names. Other skills may share the key.
#[doc(hidden)]
pub fn name_key(name: &str) -> String {
    spelling(name.rsplit(':').next().unwrap_or(name))
}

/// How like a `typed` name another `name` is, both as [`spelling`]s: the share of pairs of letters that they have in
/// common. A name that holds what was typed, or is one slip from it, always reaches [`MIN_SIMILARITY`], because in a
/// short name one slip can spoil every pair.
pub(crate) fn similarity(typed: &str, name: &str) -> f64 {
    let is_part = typed.len() > 2 && name.contains(typed);
    let is_slip = typed.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(typed, name) <= 1;
    strsim::sorensen_dice(typed, name) + if is_part || is_slip { MIN_SIMILARITY } else { 0.0 }
}
