//! Brings back the units that mention something from the user's prompt, or an id from an error that is shown.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::select::Cuts;
use crate::formats::text::{count_while, has_digit, reports_error};
use crate::formats::{Kind, Role, Unit};

/// A word picks units out only if it is in at most this many, and in a quarter of them at most.
const MOST_MENTIONS: usize = 12;

pub(super) fn bring_back(units: &[Unit], cuts: &mut Cuts, prompt: &str) {
    // The model has what was cut as a repeat, so that need not come back.
    let candidates: Vec<usize> = (0..units.len())
        .filter(|&at| cuts[at].is_some_and(|kind| !matches!(kind, Kind::Earlier | Kind::Above)))
        .collect();
    if candidates.is_empty() {
        return;
    }
    // The other lines with the id of a failed request tell what led up to the failure.
    let has_rows = candidates.iter().any(|&at| matches!(units[at].role, Role::Row(_)));
    let shown = units.iter().zip(cuts.iter()).filter(|(_, cut)| has_rows && cut.is_none()).map(|(unit, _)| &*unit.text);
    let ids =
        shown.filter(|text| reports_error(text)).flat_map(words).filter(|word| word.len() >= 6 && has_digit(word));

    let mut mentions: HashMap<u64, (&str, Vec<usize>)> =
        words(prompt).chain(ids).map(|word| (key(word), (word, Vec::new()))).collect();
    if mentions.is_empty() {
        return;
    }
    // Most words can be passed over by their first letter and their length, which is far quicker than a lookup.
    let mut lengths = [0u64; 256];
    for (word, _) in mentions.values() {
        lengths[usize::from(word.as_bytes()[0].to_ascii_lowercase())] |= 0b11 << singular(word).len().min(62);
    }
    for &at in &candidates {
        let text = &*units[at].text;
        for span in word_spans(text) {
            if lengths[usize::from(text.as_bytes()[span.start].to_ascii_lowercase())] >> span.len().min(63) & 1 == 1
                && let Some((_, units)) = mentions.get_mut(&key(&text[span]))
                && units.len() <= MOST_MENTIONS
                && units.last() != Some(&at)
            {
                units.push(at);
            }
        }
    }
    let most = MOST_MENTIONS.min(candidates.len().div_ceil(4));
    for (word, units) in mentions.into_values() {
        // Words such as "the" and "with" have no search terms.
        if (1..=most).contains(&units.len()) && (has_digit(word) || !skill_core::terms(word).is_empty()) {
            units.into_iter().for_each(|at| cuts[at] = None);
        }
    }
}

/// The words of a text that are long enough to mean something.
fn words(text: &str) -> impl Iterator<Item = &str> {
    word_spans(text).map(|span| &text[span]).filter(|word| word.len() >= 3)
}

/// Where the runs of letters and digits in a text are. Whatever is not ASCII counts as a letter.
fn word_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    static IS_IN_WORD: LazyLock<[bool; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| byte > 127 || (byte as u8).is_ascii_alphanumeric()));
    let (bytes, is_in_word, mut end) = (text.as_bytes(), &*IS_IN_WORD, 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|&byte| is_in_word[usize::from(byte)])?;
        end = start + count_while(&bytes[start..], |&byte| is_in_word[usize::from(byte)]);
        Some(start..end)
    })
}

/// A number that is the same for a word in either case, and with or without a plural's `s`.
fn key(word: &str) -> u64 {
    singular(word).bytes().fold(0, |so_far: u64, byte| so_far.wrapping_mul(257) ^ u64::from(byte.to_ascii_lowercase()))
}

fn singular(word: &str) -> &str {
    word.strip_suffix(['s', 'S']).unwrap_or(word)
}
