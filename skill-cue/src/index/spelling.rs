//! Correcting typos in a request.

use std::cmp::Reverse;

use skill_core::terms::{is_stop_word, word_terms};

use super::lexicon::hash;
use super::postings::Postings;
use super::table::VOCABULARY;

/// A shorter word is one slip away from too many others, and a longer one is no word.
const LETTERS: std::ops::RangeInclusive<usize> = 3..=20;

/// Whether `word` is spelled like a word, and yet neither the table's vocabulary nor any skill has it.
pub(super) fn looks_mistyped(word: &str, postings: &Postings) -> bool {
    let is_spelled_like_a_word = LETTERS.contains(&word.len())
        && word.starts_with(|c: char| c.is_ascii_alphabetic())
        && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    is_spelled_like_a_word && VOCABULARY.whole(&word.to_ascii_lowercase()).is_none() && skills_with(word, postings) == 0
}

/// The word that the most skills have, among those that are one slip away from a word that [`looks_mistyped`].
pub(super) fn correct(word: &str, postings: &Postings) -> Option<String> {
    let (mut best, is_term) = (None, |text: &str| postings.id(hash(text)).is_some());
    for_each_slip(word.to_ascii_lowercase().as_bytes(), |candidate| {
        // Stemming is slow, so it is kept for the few candidates that are words at all.
        let piece = VOCABULARY.whole(candidate);
        if candidate.len() >= *LETTERS.start()
            && (piece.is_some() || is_term(candidate) || candidate.strip_suffix('s').is_some_and(is_term))
        {
            // The vocabulary has its commonest words first, which settles a tie between two forms of one word.
            let merit = (skills_with(candidate, postings), piece.map(Reverse), candidate.to_owned());
            best = best.take().max(Some(merit));
        }
    });
    best.filter(|(skills, ..)| *skills > 0).map(|(.., word)| word)
}

/// How many skills have `word`. A stop word, such as "the", is not indexed, and counts as being in all of them.
fn skills_with(word: &str, postings: &Postings) -> usize {
    let mut skills = if is_stop_word(&word.to_ascii_lowercase()) { usize::MAX } else { 0 };
    word_terms(word, |term| skills = postings.id(hash(term)).map_or(0, |id| postings.of(id).len()));
    skills
}

/// Visits each spelling with one letter dropped, added or changed, or with two neighbours swapped. People seldom miss
/// the first letter, so it stays.
fn for_each_slip(word: &[u8], mut visit: impl FnMut(&str)) {
    let mut buffer = Vec::new();
    let mut join = |parts: [&[u8]; 3]| {
        buffer.clear();
        parts.iter().for_each(|part| buffer.extend_from_slice(part));
        str::from_utf8(&buffer).into_iter().for_each(&mut visit);
    };
    for (before, after) in (1..=word.len()).map(|at| word.split_at(at)) {
        (b'a'..=b'z').for_each(|letter| join([before, &[letter], after]));
        if let [_, rest @ ..] = after {
            join([before, &[], rest]);
            (b'a'..=b'z').for_each(|letter| join([before, &[letter], rest]));
        }
        if let [first, second, rest @ ..] = after {
            join([before, &[*second, *first], rest]);
        }
    }
}
