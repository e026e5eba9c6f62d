//! A text made ready to be scored: weighted terms, phrases and a vector.

use std::ops::Range;

use foldhash::{HashSet, HashSetExt};
use skill_core::terms::{word_terms, words};

use super::impact::Weight;
use super::lexicon::{TermId, hash};
use super::phrases::{Phrase, phrase};
use super::postings::Postings;
use super::vectors::{Meaning, Vector};
use super::{Embedder, glossary, paste};

/// What a request that is wholly about one term pays for that term at full strength.
const WORDS_WEIGHT: f32 = 2.6;
/// What a request pays for naming everything in a skill's name and description.
const COVERAGE_WEIGHT: f32 = 2.6;
/// Above 1, a rare term counts for more than in plain BM25: common ones are left to the vectors.
const RARITY_POWER: f32 = 1.25;
/// Beside the typed words, a paste on another subject counts this much: it is material to work on.
const PASTE_WEIGHT: f32 = 0.3;
/// A paste on the same subject adds detail, and counts this much more for each unit of cosine above chance.
const AGREEMENT_WEIGHT: f32 = 2.0;
const CHANCE_COSINE: f32 = 0.15;
/// With fewer typed terms than this ("fix this"), the paste has to say what is wanted, and counts for more.
const TELLING_TERMS: f32 = 4.0;
/// Only a paste's heaviest terms count: all of them together would match every long skill.
const PASTE_TERMS: usize = 32;

pub(super) struct Request {
    /// The terms that some skill holds, in the order of their summing: the common ones first.
    pub terms: Vec<RequestTerm>,
    /// The distinct phrases of the typed words.
    pub phrases: Vec<Phrase>,
    pub vector: Vector,
    /// How many distinct terms were typed.
    pub length: usize,
    /// What was typed, then the sample of a paste.
    text: String,
}

pub(super) struct RequestTerm {
    pub id: TermId,
    pub weight: Weight,
    /// Where the request's text first has it.
    word: Range<usize>,
}

/// A distinct term of one part of the text.
struct Found {
    id: Option<TermId>,
    word: Range<usize>,
    weight: f32,
    /// How far it counts as naming a part of a description, up to 1.
    coverage: f32,
}

impl Request {
    pub(super) fn new(text: &str, postings: &Postings, embedder: &dyn Embedder) -> Self {
        let (typed, pasted) = paste::split(text);
        let typed = glossary::with_english(typed);
        let (typed_meaning, pasted_meaning) = (Meaning::of(&typed, embedder), Meaning::of(&pasted, embedder));
        let paste_start = typed.len();
        let text = typed + &pasted;

        let (mut found, phrases) = read(&text, 0..paste_start, postings);
        let length = found.len();
        let agreement = (typed_meaning.cosine(&pasted_meaning) - CHANCE_COSINE).max(0.0);
        let vagueness = (TELLING_TERMS / length.max(1) as f32).max(1.0);
        let paste_weight = (PASTE_WEIGHT + AGREEMENT_WEIGHT * agreement) * vagueness;
        normalise(&mut found);
        if !pasted.is_empty() {
            add_paste(&mut found, read(&text, paste_start..text.len(), postings).0, paste_weight);
        }

        let terms = found.into_iter().filter_map(|Found { id, word, weight, coverage }| {
            Some(RequestTerm { id: id?, word, weight: Weight::new(WORDS_WEIGHT * weight, COVERAGE_WEIGHT * coverage) })
        });
        let mut terms: Vec<_> = terms.collect();
        terms.sort_by_key(|term| !postings.is_common(term.id));
        let vector = Vector::blend(&[(typed_meaning, 1.0), (pasted_meaning, paste_weight)]);
        Self { terms, phrases, vector, length, text }
    }

    /// The word that a term came from.
    pub(super) fn word(&self, term: &RequestTerm) -> &str {
        &self.text[term.word.clone()]
    }
}

/// The distinct terms and phrases of one part of `text`.
fn read(text: &str, part: Range<usize>, postings: &Postings) -> (Vec<Found>, Vec<Phrase>) {
    let expected = part.len() / 5;
    let (mut found, mut phrases) = (Vec::with_capacity(expected), Vec::with_capacity(expected));
    let mut seen = HashSet::with_capacity(expected);
    let mut previous = None;
    for word in words(&text[part]) {
        word_terms(word, |term| {
            let hash = hash(term);
            phrases.extend(previous.replace(hash as u32).map(|previous| phrase(previous, hash as u32)));
            if seen.insert(hash) {
                let id = postings.id(hash);
                let start = word.as_ptr().addr() - text.as_ptr().addr();
                let weight = postings.rarity(id).powf(RARITY_POWER);
                found.push(Found { id, word: start..start + word.len(), weight, coverage: 1.0 });
            }
        });
    }
    phrases.sort_unstable();
    phrases.dedup();
    (found, phrases)
}

/// Mixes the heaviest `pasted` terms into the `typed` ones, so that together they pull with `weight`.
fn add_paste(typed: &mut Vec<Found>, mut pasted: Vec<Found>, weight: f32) {
    pasted.retain(|term| term.id.is_some());
    pasted.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    pasted.truncate(PASTE_TERMS);
    normalise(&mut pasted);
    for term in pasted {
        match typed.iter_mut().find(|known| known.id == term.id) {
            Some(known) => known.weight += weight * term.weight,
            None => typed.push(Found { weight: weight * term.weight, coverage: weight.min(1.0), ..term }),
        }
    }
    normalise(typed);
}

/// Scales weights to unit length, which makes the scores of different requests comparable.
fn normalise(terms: &mut [Found]) {
    let length = terms.iter().map(|term| term.weight * term.weight).sum::<f32>().sqrt().max(f32::EPSILON);
    terms.iter_mut().for_each(|term| term.weight /= length);
}
