//! English for the commonest work words of eight other languages, since nearly all skills are written in English.
//!
//! Each line of `glossary.txt` is an English term and the beginnings of words that mean it. An entry that also
//! begins an English word (`consulta`) ends in a full stop, and matches only a whole word.

use std::sync::LazyLock;

use foldhash::HashMap;
use skill_core::terms::{fold, parts};

/// No entry is longer or shorter, in bytes.
const ENTRY_BYTES: std::ops::RangeInclusive<usize> = 4..=40;
/// From here on are the scripts that join words together, in which an entry can start at any character.
const FIRST_JOINED: char = '\u{2e80}';

struct Entry {
    english: &'static str,
    is_whole_word: bool,
}

static ENTRIES: LazyLock<HashMap<Box<str>, Entry>> = LazyLock::new(|| {
    let entry = |english, word: &str| {
        (fold(word.trim_end_matches('.')).into(), Entry { english, is_whole_word: word.ends_with('.') })
    };
    let lines = include_str!("glossary.txt").lines().filter_map(|line| line.split_once(": "));
    lines.flat_map(|(english, words)| words.split(' ').map(move |word| entry(english, word))).collect()
});

/// The English for a word. In a script without spaces, one "word" can hold several entries.
pub(super) fn english_for(word: &str) -> Vec<&'static str> {
    let mut english = Vec::new();
    for part in parts(word).filter(|part| part.len() >= *ENTRY_BYTES.start()) {
        let part = fold(part);
        let is_joined = part.starts_with(|c| c >= FIRST_JOINED);
        let mut rest = &*part;
        while let Some(first) = rest.chars().next() {
            let found = longest_entry(rest);
            english.extend(found.map(|(_, term)| term));
            rest = if is_joined { &rest[found.map_or(first.len_utf8(), |(bytes, _)| bytes)..] } else { "" };
        }
    }
    english
}

/// The length and the English of the longest entry that `text` starts with.
fn longest_entry(text: &str) -> Option<(usize, &'static str)> {
    let lengths = *ENTRY_BYTES.start()..=text.len().min(*ENTRY_BYTES.end());
    lengths.rev().find_map(|bytes| {
        let entry = ENTRIES.get(text.get(..bytes)?)?;
        (!entry.is_whole_word || bytes == text.len()).then_some((bytes, entry.english))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_can_be_found() {
        for (entry, Entry { english, .. }) in ENTRIES.iter() {
            assert_eq!(english_for(entry), [*english], "{entry}");
        }
    }

    #[test]
    fn english_is_left_alone() {
        for word in include_str!("table/pieces.txt").lines().filter(|piece| !piece.starts_with('#')) {
            assert!(english_for(word).is_empty(), "{word}");
        }
    }
}
