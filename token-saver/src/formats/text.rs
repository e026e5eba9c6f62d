//! Small questions about one line, which several formats ask.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::quality::FixedState;

/// Whether the wording of a text reports an error. `thiserror`, `--error-format` and `errors=0` do not.
pub(crate) fn reports_error(text: &str) -> bool {
    let bytes = text.as_bytes();
    let mut end = 0;
    while let Some(skipped) = bytes[end..].iter().position(u8::is_ascii_alphabetic) {
        let start = end + skipped;
        end = start + count_while(&bytes[start..], u8::is_ascii_alphabetic);
        let word = &text[start..end];
        let is_class = word.len() > 5 && (word.ends_with("Error") || word.ends_with("Exception"));
        if is_class || is_error_word(word) && stands_free(&text[..start], &text[end..]) {
            return true;
        }
    }
    let in_other_scripts = ["错误", "失败", "异常", "錯誤", "失敗", "エラー", "오류", "실패", "шибк", "сбой", "✗", "✖"];
    !text.is_ascii() && contains_any(text, &in_other_scripts)
}

#[rustfmt::skip]
fn is_error_word(word: &str) -> bool {
    let mut buffer = [0; 10];
    let Some(lower) = buffer.get_mut(..word.len()) else { return false };
    lower.iter_mut().zip(word.bytes()).for_each(|(slot, byte)| *slot = byte.to_ascii_lowercase());
    matches!(
        &*lower,
        b"err" | b"error" | b"errors" | b"fail" | b"failed" | b"failure" | b"failures" | b"fatal" | b"panic"
            | b"panicked" | b"exception" | b"critical" | b"severe" | b"denied" | b"refused" | b"killed" | b"aborted"
            | b"cannot" | b"unable" | b"segfault" | b"invalid" | b"fehler" | b"erreur"
    )
}

/// Whether the word between these texts is neither part of a name nor the label of nothing, as in `"error": null`.
fn stands_free(before: &str, after: &str) -> bool {
    let is_in_name = before.ends_with(['_', '-', '/', '.'])
        || matches!(after.as_bytes(), [b'_' | b'-' | b'/' | b'@', ..] | [b'.', b'a'..=b'z', ..]);
    let mut value = after.trim_start_matches(['"', ':', '=', ' ']).splitn(2, [',', ' ', '}', '\n']);
    let is_nothing = after.starts_with(['"', ':', '='])
        && matches!(value.next(), Some("0" | "null" | "nil" | "false" | "None" | "[]"));
    !(is_in_name || is_nothing || before.ends_with(" 0 "))
}

/// How many bytes at the start pass a test.
pub(crate) fn count_while(bytes: &[u8], test: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().position(|byte| !test(byte)).unwrap_or(bytes.len())
}

/// How many bytes of white space a line starts with.
pub(crate) fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The digits that a text starts with, if it does, and the rest.
pub(crate) fn split_digits(text: &str) -> Option<(&str, &str)> {
    let digits = count_while(text.as_bytes(), u8::is_ascii_digit);
    (digits > 0).then(|| text.split_at(digits))
}

/// What stands before the first space, and what after it. On a short word this is much quicker than `split_once`.
pub(crate) fn split_first_word(text: &str) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == b' ').map(|space| (&text[..space], &text[space + 1..]))
}

pub(crate) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub(crate) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let first = text.as_bytes().first();
    prefixes.iter().any(|prefix| prefix.as_bytes().first() == first && text.starts_with(prefix))
}

pub(crate) fn contains_any(text: &str, parts: &[&str]) -> bool {
    parts.iter().any(|part| text.contains(part))
}

/// Whether a text could name a file: it is one word, with a letter and with a dot or a slash.
pub(crate) fn is_path(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, b' ' | b'\t' | b'"' | b'=' | b',' | b';' | b'|' | b'<'))
        && text.bytes().any(|byte| matches!(byte, b'.' | b'/' | b'\\'))
        && text.chars().any(char::is_alphabetic)
}

/// A path's folder, with its last slash, and its file name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    let slash = path.trim_end_matches('/').bytes().rposition(|byte| matches!(byte, b'/' | b'\\'));
    path.split_at(slash.map_or(0, |slash| slash + 1))
}

/// The length of the `C:` that a Windows path starts with, or 0.
pub(crate) fn drive_length(path: &str) -> usize {
    if matches!(path.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic()) { 2 } else { 0 }
}

/// Where a line of a log has its time of day, and that time in seconds.
pub(crate) fn time_of_day(line: &str) -> Option<(Range<usize>, u32)> {
    // An access log has an address and a user before its time.
    let head = &line.as_bytes()[..line.len().min(64)];
    let number =
        |digits: &[u8]| digits.iter().try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?));
    memchr::memchr_iter(b':', head).find_map(|colon| {
        let (start, end) = (colon.checked_sub(2)?, colon + 6);
        let time = head.get(start..end).filter(|time| time[5] == b':' && head.get(end) != Some(&b':'))?;
        let hours = number(&time[..2]).filter(|&hours| hours < 24)?;
        let seconds = (hours * 60 + number(&time[3..5])?) * 60 + number(&time[6..])?;
        let fraction = line[end..].strip_prefix(['.', ',']).and_then(split_digits);
        Some((start..end + fraction.map_or(0, |(digits, _)| digits.len() + 1), seconds))
    })
}

/// A number that stands for a value, the same in every run of the program.
pub(crate) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
