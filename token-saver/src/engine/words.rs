//! Small questions about one line that every format asks.

/// No path is longer, in bytes.
pub(crate) const MAX_PATH: usize = 260;

/// How bad a line's wording says things are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    Calm,
    Warning,
    Error,
}

#[rustfmt::skip]
const ERRORS: [&str; 27] = [
    "err", "error", "errors", "fail", "fails", "failed", "failing", "failure", "failures", "fatal", "panic", "panicked",
    "exception", "critical", "crit", "severe", "denied", "refused", "killed", "aborted", "cannot", "unable", "segfault",
    "unmet", "invalid", "fehler", "erreur",
];
const WARNINGS: [&str; 6] = ["warn", "warning", "warnings", "deprecated", "missing", "extraneous"];
/// For each first [`letter`] of those words, a bit for each second one. Most words are ruled out by these alone.
const OPENINGS: [u32; 32] = {
    let (mut openings, mut at) = ([0; 32], 0);
    while at < ERRORS.len() + WARNINGS.len() {
        let word = if at < ERRORS.len() { ERRORS[at] } else { WARNINGS[at - ERRORS.len()] }.as_bytes();
        openings[letter(word[0])] |= 1 << letter(word[1]);
        at += 1;
    }
    openings
};

/// Stems of "error", "failed" and "exception" in scripts that [`word_severity`] cannot read.
const FOREIGN_ERRORS: [&str; 13] =
    ["错误", "失败", "异常", "錯誤", "失敗", "エラー", "오류", "실패", "шибк", "ШИБК", "сбой", "✗", "✖"];

/// The severity of the worst free-standing word. `thiserror`, `--error-format` and `errors=0` are calm.
pub(crate) fn severity(line: &str) -> Severity {
    let bytes = line.as_bytes();
    let (mut worst, mut at) = (Severity::Calm, 0);
    while let Some(skipped) = bytes[at..].iter().position(u8::is_ascii_alphabetic) {
        let start = at + skipped;
        at = start + count_while(&bytes[start..], u8::is_ascii_alphabetic);
        let found = word_severity(&bytes[start..at]);
        if found > worst && stands_free(&bytes[..start], &bytes[start..at], &bytes[at..]) {
            worst = found;
            if worst == Severity::Error {
                return worst;
            }
        }
    }
    if !line.is_ascii() && contains_any(line, &FOREIGN_ERRORS) { Severity::Error } else { worst }
}

fn word_severity(word: &[u8]) -> Severity {
    if word.ends_with(b"Error") || word.ends_with(b"Exception") {
        return Severity::Error;
    }
    let [first, second, _, ..] = *word else { return Severity::Calm };
    let is_any = |list: &[&str]| list.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()));
    match OPENINGS[letter(first)] >> letter(second) & 1 {
        1 if is_any(&ERRORS) => Severity::Error,
        1 if is_any(&WARNINGS) => Severity::Warning,
        _ => Severity::Calm,
    }
}

/// A letter's number, in either case.
const fn letter(byte: u8) -> usize {
    (byte & 31) as usize
}

/// Whether a word is neither part of a name nor the label of nothing, as in `0 errors` or `"error": null`.
fn stands_free(before: &[u8], word: &[u8], after: &[u8]) -> bool {
    let is_class = word.len() > 5 && word[1..].iter().any(u8::is_ascii_uppercase);
    let in_name = matches!(before.last(), Some(b'_' | b'-' | b'/' | b'.')) && !is_class
        || matches!(after, [b'_' | b'-' | b'/' | b'@', ..] | [b'.', b'a'..=b'z', ..]);
    let value = &after[count_while(after, |byte| matches!(byte, b'"' | b':' | b'=' | b' '))..];
    let is_nothing = matches!(after.first(), Some(b'"' | b':' | b'='))
        && [&b"0"[..], b"null", b"nil", b"false", b"None", b"[]"].iter().any(|nothing| {
            value
                .strip_prefix(*nothing)
                .is_some_and(|rest| matches!(rest.first(), None | Some(b',' | b' ' | b'}' | b'\n')))
        });
    !(in_name || is_nothing || before.ends_with(b" 0 "))
}

/// How many bytes at the start pass `test`.
pub(crate) fn count_while(bytes: &[u8], test: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().position(|byte| !test(byte)).unwrap_or(bytes.len())
}

/// The bytes of white space that a line starts with.
pub(crate) fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The digits that `text` starts with, if any, and the rest.
pub(crate) fn split_digits(text: &str) -> Option<(&str, &str)> {
    let digits = count_while(text.as_bytes(), u8::is_ascii_digit);
    (digits > 0).then(|| text.split_at(digits))
}

/// What stands before the first space, and what after. On a short word this is far quicker than `str::split_once`.
pub(crate) fn split_word(text: &str) -> Option<(&str, &str)> {
    text.bytes().position(|byte| byte == b' ').map(|space| (&text[..space], &text[space + 1..]))
}

pub(crate) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    let first = text.as_bytes().first();
    prefixes.iter().any(|prefix| prefix.as_bytes().first() == first && text.starts_with(prefix))
}

#[inline(always)]
pub(crate) fn contains_any(text: &str, parts: &[&str]) -> bool {
    /// In a shorter text, `str::contains` makes a call for each byte.
    const LONG: usize = 32;
    let bytes = text.as_bytes();
    let is_at = |at: usize, part: &[u8]| part.first() == Some(&bytes[at]) && bytes[at..].starts_with(part);
    match bytes.len() {
        LONG.. => parts.iter().any(|part| text.contains(part)),
        len => (0..len).any(|at| parts.iter().any(|part| is_at(at, part.as_bytes()))),
    }
}

/// Whether `word` is one of the space-separated words of `list`.
pub(crate) fn is_listed(list: &str, word: &str) -> bool {
    let is_edge = |at: usize| list.as_bytes().get(at).is_none_or(|&byte| byte == b' ');
    // Most words are nowhere in the list, which one search shows.
    !word.is_empty()
        && contains_any(list, &[word])
        && memchr::memchr_iter(word.as_bytes()[0], list.as_bytes()).any(|at| {
            is_edge(at.wrapping_sub(1))
                && is_edge(at + word.len())
                && list.as_bytes()[at..].starts_with(word.as_bytes())
        })
}

/// Whether `text` could name a file: one word, with a letter and a dot or a slash.
pub(crate) fn is_path(text: &str) -> bool {
    !text.bytes().any(|byte| matches!(byte, b' ' | b'\t' | b'"' | b'=' | b',' | b';' | b'|' | b'<'))
        && text.bytes().any(|byte| matches!(byte, b'.' | b'/' | b'\\'))
        && text.chars().any(char::is_alphabetic)
}

/// A path's folder, with its last slash, and its file name.
pub(crate) fn split_path(path: &str) -> (&str, &str) {
    let name = path.trim_end_matches('/').bytes().rposition(|byte| matches!(byte, b'/' | b'\\'));
    path.split_at(name.map_or(0, |slash| slash + 1))
}

/// The time of day near a line's start, in seconds.
pub(crate) fn time_of_day(line: &str) -> Option<u32> {
    /// An access log has an address and a user before its time.
    const TIME_WITHIN: usize = 64;
    let head = &line.as_bytes()[..line.len().min(TIME_WITHIN)];
    let pair =
        |digits: &[u8]| digits.iter().try_fold(0, |sum, &digit| Some(sum * 10 + char::from(digit).to_digit(10)?));
    memchr::memchr_iter(b':', head).find_map(|colon| {
        let time = head.get(colon.checked_sub(2)?..colon + 6).filter(|time| time[5] == b':')?;
        let (hours, minutes, seconds) =
            (pair(&time[..2]).filter(|&hours| hours < 24)?, pair(&time[3..5])?, pair(&time[6..])?);
        Some((hours * 60 + minutes) * 60 + seconds)
    })
}

/// Whether a line starts as a log's do: with a time of day, or with a level.
pub(crate) fn is_logged(line: &str) -> bool {
    time_of_day(line).is_some()
        || starts_with_any(line.trim_start_matches('['), &["INFO", "DEBUG", "TRACE", "WARN", "level="])
}

/// Whether a line is a comment in some common language.
pub(crate) fn is_comment(line: &str) -> bool {
    let line = line.trim_ascii_start();
    starts_with_any(line, &["//", "/*", "* ", "*/", "# ", "#:", "##", "-- ", "; ", "\"\"\""])
        || matches!(line, "*" | "#")
}

/// Whether a line brings in another module.
pub(crate) fn is_import(line: &str) -> bool {
    starts_with_any(line.trim_ascii_start(), &["import ", "from ", "use ", "using ", "#include", "require "])
        || line.contains("= require(")
}
