//! Numbering the terms of the skills that one thread reads.
//!
//! Words and terms are known by 64-bit hashes and their text is not kept, which makes the tables small enough to stay
//! in the processor's cache. Among ten million words, the chance that any two share a hash is three in a million.

use foldhash::HashMap;
use skill_core::terms::{word_terms, words};

/// A term's number. It depends on which thread read which skill, so no result may depend on it.
pub(super) type TermId = u32;

/// The [`hash`] of every term seen, with its number.
#[derive(Default)]
pub(super) struct TermIds(pub HashMap<u64, TermId>);

impl TermIds {
    fn number(&mut self, hash: u64) -> TermId {
        let next = self.0.len() as TermId;
        *self.0.entry(hash).or_insert(next)
    }

    /// Takes in the terms of `other`, and returns for each of its numbers the one that the term has here.
    pub(super) fn absorb(&mut self, other: Self) -> Vec<TermId> {
        let mut numbers: Vec<_> = (0..other.0.len() as TermId).collect();
        if self.0.is_empty() {
            *self = other;
        } else {
            other.0.into_iter().for_each(|(hash, id)| numbers[id as usize] = self.number(hash));
        }
        numbers
    }
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub id: TermId,
    /// Half of its [`hash`]. Unlike the id, it is the same in every run.
    pub mark: u32,
}

#[inline]
pub(super) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// The terms of a word. Nearly every word has one or none; the terms of the others are in [`WordCache::listed`].
#[derive(Clone, Copy)]
enum Terms {
    None,
    One(Term),
    Listed { start: u32, end: u32 },
}

/// One thread's memory of the words that it has met, so that each is stemmed and numbered once.
#[derive(Default)]
pub(super) struct WordCache {
    pub ids: TermIds,
    words: HashMap<u64, Terms>,
    listed: Vec<Term>,
}

impl WordCache {
    /// Appends the terms of `text`.
    pub(super) fn read(&mut self, text: &str, terms: &mut Vec<Term>) {
        for word in words(text) {
            match self.words.get(&hash(word)).copied().unwrap_or_else(|| self.learn(word)) {
                Terms::None => {}
                Terms::One(term) => terms.push(term),
                Terms::Listed { start, end } => terms.extend(self.listed[start as usize..end as usize].iter().copied()),
            }
        }
    }

    #[cold]
    fn learn(&mut self, word: &str) -> Terms {
        let start = self.listed.len();
        word_terms(word, |term| {
            let hash = hash(term);
            self.listed.push(Term { id: self.ids.number(hash), mark: hash as u32 });
        });
        let terms = match self.listed[start..] {
            [] => Terms::None,
            [term] => {
                self.listed.truncate(start);
                Terms::One(term)
            }
            _ => Terms::Listed { start: start as u32, end: self.listed.len() as u32 },
        };
        self.words.insert(hash(word), terms);
        terms
    }
}
