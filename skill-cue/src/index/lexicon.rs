//! Numbering terms while several threads read skills.

use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use skill_core::terms::word_terms;
use smallvec::SmallVec;

/// A term's number. Threads race for them, so no result may depend on their order.
pub(super) type TermId = u32;
/// Every term seen, with its number.
pub(super) type TermIds = HashMap<Box<str>, TermId>;

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub id: TermId,
    /// Unlike the id, the same in every run.
    pub hash: u32,
}

pub(super) fn term_hash(term: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(term.as_bytes()) as u32
}

/// One thread's memory of the words that it has met, so that each is stemmed and numbered once.
pub(super) struct Lexicon<'a> {
    ids: &'a Mutex<TermIds>,
    words: HashMap<SmallVec<[u8; 16]>, SmallVec<[Term; 2]>>,
}

impl<'a> Lexicon<'a> {
    pub(super) fn new(ids: &'a Mutex<TermIds>) -> Self {
        Self { ids, words: HashMap::default() }
    }

    #[inline]
    pub(super) fn for_each_term(&mut self, word: &str, visit: impl FnMut(Term)) {
        let terms = match self.words.get(word.as_bytes()) {
            Some(terms) => terms,
            None => self.learn(word),
        };
        terms.iter().copied().for_each(visit);
    }

    #[cold]
    fn learn(&mut self, word: &str) -> &[Term] {
        let mut terms = SmallVec::new();
        word_terms(word, |term| {
            let mut ids = self.ids.lock().unwrap_or_else(PoisonError::into_inner);
            let next = ids.len() as TermId;
            let id = ids.get(term).copied().unwrap_or_else(|| *ids.entry(term.into()).or_insert(next));
            terms.push(Term { id, hash: term_hash(term) });
        });
        self.words.entry(word.as_bytes().into()).or_insert(terms)
    }
}
