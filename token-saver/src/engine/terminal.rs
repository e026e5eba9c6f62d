//! Text as a terminal would leave it on the screen. Every line keeps its number.

use std::borrow::Cow;

use crate::formats::MARK;
use crate::formats::text::{count_while, reports_error};

const ESCAPE: u8 = 0x1b;

/// A text without the escape sequences that set colours, move the cursor and make links.
pub(super) fn strip_escapes(text: &str) -> Cow<'_, str> {
    if memchr::memchr(ESCAPE, text.as_bytes()).is_none() {
        return text.into();
    }
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = memchr::memchr(ESCAPE, rest.as_bytes()) {
        plain.push_str(&rest[..at]);
        rest = &rest[at + 1..];
        rest = &rest[sequence_length(rest.as_bytes())..];
    }
    (plain + rest).into()
}

/// The length of the sequence that follows an escape byte. It is all ASCII, and never takes in a line end.
fn sequence_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'[', rest @ ..] => {
            let parameters = count_while(rest, |byte| (0x20..0x40).contains(byte));
            1 + parameters + usize::from(matches!(rest.get(parameters), Some(0x40..0x7f)))
        }
        [b']', rest @ ..] => {
            let payload = count_while(rest, |byte| (0x20..0x7f).contains(byte));
            match rest.get(payload) {
                Some(0x07) => payload + 2,
                Some(&ESCAPE) => payload + 1,
                _ => 0,
            }
        }
        [b'(' | b')', b'0'..=b'Z', ..] => 2,
        [b'\\' | b'7' | b'8' | b'=' | b'>', ..] => 1,
        _ => 0,
    }
}

/// A text without the steps of its meters. A carriage return inside a line makes a terminal draw that line anew.
pub(super) fn drop_redrawn(text: Cow<'_, str>) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n')) {
        return text;
    }
    let mut screen = String::new();
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let mut drawings = content.split('\r').filter(|drawing| !drawing.trim_ascii().is_empty()).peekable();
        while let Some(drawing) = drawings.next() {
            match drawings.peek() {
                None => screen.push_str(drawing),
                Some(next) if is_step(drawing, next) => {}
                Some(_) => screen.extend([drawing, " ", MARK, "then] "]),
            }
        }
        screen.push_str(&line[content.len()..]);
    }
    screen.into()
}

/// Whether a drawing is a step of a meter, and not a message that the next drawing happened to cover.
fn is_step(drawing: &str, next: &str) -> bool {
    let letters = |text| str::bytes(text).filter(u8::is_ascii_alphabetic);
    let is_meter = drawing.contains('%') || drawing.contains("=>") || drawing.contains(['█', '━']);
    (is_meter || drawing.is_ascii() && letters(drawing).eq(letters(next))) && !reports_error(drawing)
}
