//! Numbering terms while several threads read skills.
//!
//! Words and terms are known by 64-bit hashes and their text is not kept, which makes the tables small enough to stay
//! in the processor's cache. Among ten million words, the chance that any two share a hash is three in a million.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use skill_core::terms::{word_terms, words};

/// A term's number. Threads race for them, so no result may depend on their order.
pub(super) type TermId = u32;
/// The [`hash`] of every term seen, with its number.
pub(super) type TermIds = HashMap<u64, TermId>;

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub id: TermId,
    /// Half of its [`hash`]: unlike the id, the same in every run.
    pub mark: u32,
}

#[inline]
pub(super) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// The terms of a word. Nearly every word has one, which is kept in place to save a read from memory.
#[derive(Clone, Copy)]
enum Terms {
    One(Term),
    Listed { start: u32, end: u32 },
}

/// One thread's memory of the words that it has met, so that each is stemmed and numbered once.
pub(super) struct Lexicon<'a> {
    ids: &'a Mutex<TermIds>,
    words: HashMap<u64, Terms>,
    listed: Vec<Term>,
}

impl<'a> Lexicon<'a> {
    pub(super) fn new(ids: &'a Mutex<TermIds>) -> Self {
        Self { ids, words: HashMap::default(), listed: Vec::new() }
    }

    /// Appends the terms of `text`.
    pub(super) fn read(&mut self, text: &str, terms: &mut Vec<Term>) {
        for word in words(text) {
            match self.words.get(&hash(word)).copied().unwrap_or_else(|| self.learn(word)) {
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
            let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
            let next = ids.len() as TermId;
            self.listed.push(Term { id: *ids.entry(hash).or_insert(next), mark: hash as u32 });
        });
        let end = self.listed.len();
        let only = self.listed.pop_if(|_| end == start + 1);
        let terms = only.map_or(Terms::Listed { start: start as u32, end: end as u32 }, Terms::One);
        self.words.insert(hash(word), terms);
        terms
    }
}
