//! Brings back the units that mention something from the user's prompt, or an id from an error that is shown.

use foldhash::HashMap;

use super::select::Cuts;
use crate::formats::text::{has_digit, reports_error};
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
    let slot = |word: &str| (usize::from(word.as_bytes()[0].to_ascii_lowercase()), 1 << singular(word).len().min(63));
    for (letter, length) in mentions.values().map(|(word, _)| slot(word)) {
        lengths[letter] |= length;
    }
    let may_be_wanted = |word: &&str| matches!(slot(word), (letter, length) if lengths[letter] & length != 0);
    for &at in &candidates {
        for word in words(&units[at].text).filter(may_be_wanted) {
            let Some((_, units)) = mentions.get_mut(&key(word)) else { continue };
            if units.len() <= MOST_MENTIONS && units.last() != Some(&at) {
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

/// The runs of letters and digits in a text that are long enough to mean something.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    text.as_bytes().split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter_map(move |word| {
        let span = start..start + word.len();
        start = span.end + 1;
        (word.len() >= 3).then(|| &text[span])
    })
}

/// A number that is the same for a word in either case, and with or without a plural's `s`.
fn key(word: &str) -> u64 {
    singular(word).bytes().fold(0, |so_far: u64, byte| so_far.wrapping_mul(257) ^ u64::from(byte.to_ascii_lowercase()))
}

fn singular(word: &str) -> &str {
    word.strip_suffix(['s', 'S']).unwrap_or(word)
}
