//! Keeping other people's text harmless in a prompt or a terminal.

use std::borrow::Cow;
use std::path::PathBuf;

/// Whether `c` can drive a terminal, or reorder or hide the text around it.
fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Whether `c` shows as nothing: one of Unicode's default ignorable code points. A model still reads these, so they
/// can carry instructions that a person who reviews the text cannot see.
fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fff8}' | '\u{1bca0}'..='\u{1bca3}'
        | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// `text` without its invisible characters. Emoji and scripts such as Persian need joiners and presentation
/// selectors, so up to two of those stay after a character that is not ASCII.
pub(crate) fn without_invisibles(text: Cow<'_, str>) -> Cow<'_, str> {
    const MAX_JOINERS: u8 = 2;
    // Every body passes through here on a first start, and most of each is ASCII, which is quick to tell in blocks.
    const BLOCK: usize = 64;
    let is_clean = |(block, start): (&[u8], usize)| {
        let whole_characters = || text.floor_char_boundary(start)..text.ceil_char_boundary(start + block.len());
        block.is_ascii() || !text[whole_characters()].contains(is_invisible)
    };
    if text.as_bytes().chunks(BLOCK).zip((0..).step_by(BLOCK)).all(is_clean) {
        return text;
    }
    let mut joiners_allowed = 0;
    let stays = |&c: &char| {
        if !is_invisible(c) {
            joiners_allowed = if c.is_ascii() { 0 } else { MAX_JOINERS };
            return true;
        }
        let is_needed = joiners_allowed > 0 && matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}');
        joiners_allowed -= u8::from(is_needed);
        is_needed
    };
    text.chars().filter(stays).collect()
}

/// `text` on one line: each run of white space and control characters becomes one space, invisible characters are
/// dropped, and the ends are trimmed.
pub fn one_line(text: &str) -> String {
    let is_plain_ascii = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    if is_plain_ascii && !text.contains("  ") {
        return text.trim().to_owned();
    }
    let text = without_invisibles(text.into());
    let words = text.split(|c: char| c.is_whitespace() || is_control(c)).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// `text` for a terminal: control characters other than the newline and the tab become U+FFFD.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_harmful = |c| is_control(c) && !matches!(c, '\n' | '\t');
    if text.contains(is_harmful) { text.replace(is_harmful, "\u{fffd}").into() } else { text.into() }
}

/// `text` for a prompt: a `<` that could open or close a tag becomes `&lt;`.
pub fn without_tags(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once('<') else { return text.into() };
    let mut escaped = first.to_owned();
    for piece in rest.split('<') {
        let is_tag = piece.starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '/' | '!' | '?' | '|'));
        escaped.push_str(if is_tag { "&lt;" } else { "<" });
        escaped.push_str(piece);
    }
    escaped.into()
}

/// A path for a prompt: [without tags](without_tags), and with U+FFFD for each control character and none that is
/// invisible. Spaces stay as they are.
#[doc(hidden)]
pub fn path_in_prompt(path: &str) -> String {
    without_tags(&without_invisibles(path.into())).replace(char::is_control, "\u{fffd}")
}

/// `text` in at most `max_chars` characters. A cut falls between words if it can, and is marked by `…`.
pub fn shorten(text: &str, max_chars: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(at, _)| at).skip(max_chars.saturating_sub(1));
    match (starts.next(), starts.next()) {
        _ if max_chars == 0 => "".into(),
        (Some(cut), Some(_)) => {
            let between_words = text[..text.ceil_char_boundary(cut + 1)].rfind(' ').filter(|&space| space > cut / 2);
            format!("{}…", text[..between_words.unwrap_or(cut)].trim_end_matches([' ', ',', ';', ':'])).into()
        }
        _ => text.into(),
    }
}

/// The keys and values in a `text` that was meant as JSON and is not valid, in order and without their punctuation.
///
/// One slip in a settings file must not undo a choice that hides a skill, and this is enough to recover those choices.
#[doc(hidden)]
pub fn loose_json_words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c| "{}[],;=\"'“”‘’\n".contains(c)).flat_map(|piece| piece.split(": "));
    let words = pieces.map(|piece| piece.trim_matches(|c: char| c.is_whitespace() || c == ':'));
    // `a:b` may be a key with its value, or one qualified name, so it is given both ways.
    let both_ways = words.flat_map(|word| word.rsplit_once(':').into_iter().flat_map(<[_; 2]>::from).chain([word]));
    both_ways.filter(|word| !word.is_empty())
}

/// Serialises a path as text even if it is not Unicode, where serde's own way is to fail.
pub(crate) fn serialize_path<S: serde::Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&path.as_ref().map(|path| path.to_string_lossy()), serializer)
}
