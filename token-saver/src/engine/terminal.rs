//! Text as a terminal would leave it on the screen.

use std::borrow::Cow;

use super::marker::{OVERWRITTEN, disarm_inline};
use super::words::{Severity, count_while, severity};

const ESCAPE: u8 = 0x1b;

/// `text` without escape sequences and overwritten progress, and with look-alikes of our marks disarmed.
/// Every line keeps its number.
pub(crate) fn resolve(text: &str) -> Cow<'_, str> {
    let plain = disarm_inline(strip_escapes(text.trim_start_matches('\u{feff}')));
    let returns = || memchr::memchr_iter(b'\r', plain.as_bytes());
    if returns().next().is_none() {
        return plain;
    }
    let redraws = returns().filter(|&at| plain.as_bytes().get(at + 1) != Some(&b'\n')).count();
    let mut screen = String::with_capacity(plain.len() + redraws * (OVERWRITTEN.len() + 1) + 1);
    for line in plain.split_inclusive('\n') {
        push_redrawn(&mut screen, line.trim_end_matches(['\r', '\n']));
        screen.push('\n');
    }
    screen.into()
}

fn strip_escapes(text: &str) -> Cow<'_, str> {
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

/// The length of the sequence that follows an escape byte. It is all ASCII, and never takes in a newline.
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

/// Writes a line's last drawing, and each earlier one that was not a step of a meter.
fn push_redrawn(screen: &mut String, line: &str) {
    let mut drawings = line.split('\r').filter(|drawing| !drawing.trim_ascii().is_empty()).peekable();
    while let Some(drawing) = drawings.next() {
        match drawings.peek() {
            None => screen.push_str(drawing),
            Some(next) if is_step(drawing, next) => {}
            Some(_) => screen.extend([drawing, " ", OVERWRITTEN, " "]),
        }
    }
}

fn is_step(drawing: &str, next: &str) -> bool {
    let letters = |text| str::bytes(text).filter(u8::is_ascii_alphabetic);
    let is_meter = || drawing.contains('%') || drawing.contains("=>") || drawing.contains(['█', '━']);
    (is_meter() || drawing.is_ascii() && letters(drawing).eq(letters(next))) && severity(drawing) == Severity::Calm
}
