//! Finding the words that the user typed around a long paste.

use skill_core::terms::words;

use super::sections::is_fence;

/// Up to this length a text is read as one piece.
const SHORT_BYTES: usize = 600;
/// The most that is taken as typed, at each end.
const TYPED_BYTES: usize = 300;
/// The most that is read of each end of a long text, which bounds the work whatever its size.
const SAMPLE_BYTES: usize = 2000;
/// Words by which a line speaks to the reader or points at the paste.
const ADDRESSING: [&str; 14] =
    ["i", "me", "my", "we", "our", "you", "please", "this", "these", "that", "above", "below", "following", "here"];

/// A text as what was probably typed and a sample of the whole, which is empty if all of it was typed.
pub(super) fn split(text: &str) -> (String, String) {
    let text = text.trim();
    if text.len() <= SHORT_BYTES {
        return (text.to_owned(), String::new());
    }
    let sample = match text.len() > 2 * SAMPLE_BYTES {
        true => [start(text, SAMPLE_BYTES), end(text, SAMPLE_BYTES)].join("\n"),
        false => text.to_owned(),
    };
    (typed(text), sample)
}

/// The first and last lines of prose, or just the one that is more like a request.
fn typed(text: &str) -> String {
    let mut in_code = false;
    let outside_code = text.lines().filter(|line| {
        in_code ^= is_fence(line);
        !in_code && line.len() > 1
    });
    let lines: Vec<&str> = outside_code.collect();
    let first = lines.iter().map(|line| start(line, TYPED_BYTES)).find(|line| is_prose(line)).unwrap_or_default();
    let last = lines.iter().map(|line| end(line, TYPED_BYTES)).rfind(|line| is_prose(line)).unwrap_or_default();
    match (is_addressed(first), is_addressed(last)) {
        (true, false) => first.to_owned(),
        (false, true) => last.to_owned(),
        _ => [first, last].join("\n"),
    }
}

/// Whether a line is mostly letters and spaces, as code, logs and tables are not.
fn is_prose(line: &str) -> bool {
    let plain = line.bytes().filter(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii() || b" ,'".contains(byte));
    let has_words = line.split(' ').nth(2).is_some() || !line.is_ascii();
    has_words && line.starts_with(char::is_alphabetic) && plain.count() * 100 >= line.len() * 88
}

fn is_addressed(line: &str) -> bool {
    line.trim_end().ends_with([':', '?'])
        || words(line).any(|word| ADDRESSING.iter().any(|a| a.eq_ignore_ascii_case(word)))
}

fn start(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

fn end(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
