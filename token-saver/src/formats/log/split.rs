//! Telling what is fixed in a line from its values.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use crate::engine::words::{Severity, count_while, severity};

/// A line with more values has no shape.
const MAX_SLOTS: usize = 32;

const DELIMITER: u8 = 1;
/// A byte that makes its word a value: a digit, or the sign of a path or an address.
const VALUE: u8 = 2;
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' '
            | b'\t'
            | b'"'
            | b'\''
            | b'('
            | b')'
            | b'['
            | b']'
            | b'{'
            | b'}'
            | b'='
            | b','
            | b';'
            | b'|'
            | 0x80.. => DELIMITER,
            b'0'..=b'9' | b'/' | b'@' => VALUE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Returns a hash of what is fixed in a line, and leaves in `values` what may vary, less its times.
pub(super) fn split<'a>(line: &'a str, values: &mut Vec<&'a str>) -> Option<u64> {
    let (bytes, mut hasher) = (line.as_bytes(), FixedState::default().build_hasher());
    let (mut at, mut fixed_from) = (0, 0);
    values.clear();
    while at < bytes.len() {
        let (start, mut seen) = (at, 0);
        while let Some(class) = bytes.get(at).map(|&byte| CLASSES[byte as usize]).filter(|&class| class != DELIMITER) {
            (seen, at) = (seen | class, at + 1);
        }
        let is_assigned =
            || at > start && start > 0 && bytes[start - 1] == b'=' && severity(&line[start..at]) == Severity::Calm;
        if seen == VALUE || is_assigned() {
            hasher.write(bytes[fixed_from..start].trim_ascii());
            if is_time(&bytes[start..at]) {
                // Python writes milliseconds after a comma.
                at += if bytes.get(at) == Some(&b',') {
                    1 + count_while(&bytes[at + 1..], u8::is_ascii_digit)
                } else {
                    0
                };
            } else if values.len() < MAX_SLOTS {
                values.push(&line[start..at]);
            } else {
                return None;
            }
            fixed_from = at;
        }
        at += 1;
    }
    hasher.write(&bytes[fixed_from..]);
    hasher.write_usize(values.len());
    Some(hasher.finish())
}

/// Whether a word starts as a date or a time of day does.
fn is_time(word: &[u8]) -> bool {
    matches!(
        word,
        [b'0'..=b'2', b'0'..=b'9', b':', _, _, b':', ..]
            | [b'1' | b'2', b'0'..=b'9', _, _, b'-' | b'/', b'0' | b'1', _, b'-' | b'/', ..]
            | [b'0'..=b'3', b'0'..=b'9', b'/', b'A'..=b'Z', _, _, b'/', ..]
    )
}
