//! A text made ready to be scored: weighted terms, phrases and a vector.

use std::ops::Range;

use foldhash::HashMap;
use skill_core::terms::{word_terms, words};

use super::lexicon::{TermId, term_hash};
use super::phrases::{Phrase, phrase};
use super::postings::{Postings, Weight};
use super::vectors::{Vector, blend};
use super::{Embedder, paste};

/// What a request that is wholly about one term pays for that term at full strength.
const WORDS_WEIGHT: f32 = 2.6;
/// What a request pays for naming everything in a skill's name and description.
const COVERAGE_WEIGHT: f32 = 1.5;
/// How much a paste counts beside the words typed around it.
const PASTE_WEIGHT: f32 = 0.6;
/// With fewer typed terms than this ("fix this"), the paste has to say what is wanted, and counts for more.
const TELLING_TERMS: f32 = 4.0;
/// Only a paste's heaviest terms count: all of them together would match every long skill.
const PASTE_TERMS: f32 = 32.0;
const IP: f32 = 0.5;
const RP: f32 = 1.0;
const UNK: f32 = 1.0;
const QP: f32 = 0.5;

pub(super) struct Request {
    /// The terms that some skill holds, in an order that depends on the text alone.
    pub terms: Vec<RequestTerm>,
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
    count: f32,
    weight: f32,
    coverage: f32,
}

impl Request {
    pub(super) fn new(text: &str, postings: &Postings, embedder: &dyn Embedder) -> Self {
        let (typed, sample) = paste::split(text);
        let text = [&*typed, &sample].concat();
        let mut reader = Reader { text: &text, postings, embedder, phrases: Vec::new() };
        let mut found = reader.terms(0..typed.len(), usize::MAX, 0.0);
        let length = found.len();
        let mut phrases = std::mem::take(&mut reader.phrases);

        let paste_weight = PASTE_WEIGHT * (TELLING_TERMS / length.max(1) as f32).max(1.0);
        for pasted in reader.terms(typed.len()..text.len(), PASTE_TERMS as usize, QP) {
            match found.iter_mut().find(|typed| typed.id.is_some() && typed.id == pasted.id) {
                Some(typed) => typed.weight += paste_weight * pasted.weight,
                None => found.push(Found {
                    weight: paste_weight * pasted.weight,
                    coverage: PASTE_WEIGHT * PASTE_WEIGHT,
                    ..pasted
                }),
            }
        }
        normalise(&mut found);
        let terms = found.into_iter().filter_map(|Found { id, word, weight, coverage, .. }| {
            Some(RequestTerm { id: id?, word, weight: Weight::new(WORDS_WEIGHT * weight, COVERAGE_WEIGHT * coverage) })
        });
        phrases.sort_unstable();
        phrases.dedup();
        let vector = blend(embedder, &[(&typed, 1.0), (&sample, paste_weight)]);
        Self { terms: terms.collect(), phrases, vector, length, text }
    }

    /// The word that a term came from.
    pub(super) fn word(&self, term: &RequestTerm) -> &str {
        &self.text[term.word.clone()]
    }
}

struct Reader<'a> {
    text: &'a str,
    postings: &'a Postings,
    embedder: &'a dyn Embedder,
    phrases: Vec<Phrase>,
}

impl Reader<'_> {
    /// The `most` heaviest terms of a part of the text, with weights of unit length.
    fn terms(&mut self, part: Range<usize>, most: usize, qp: f32) -> Vec<Found> {
        let mut found: Vec<Found> = Vec::new();
        let mut places = HashMap::default();
        let mut previous = None;
        for word in words(&self.text[part]) {
            word_terms(word, |term| {
                let hash = term_hash(term);
                self.phrases.extend(previous.replace(hash).map(|previous| phrase(previous, hash)));
                let place = *places.entry(hash).or_insert(found.len());
                if place == found.len() {
                    let id = self.postings.id(term);
                    let start = word.as_ptr().addr() - self.text.as_ptr().addr();
                    let weight = self.postings.rarity(id).powf(RP)
                        * self.embedder.importance(word).powf(IP)
                        * if id.is_some() { 1.0 } else { UNK };
                    found.push(Found { id, word: start..start + word.len(), count: 0.0, weight, coverage: 1.0 });
                }
                found[place].count += 1.0;
            });
        }
        found.iter_mut().for_each(|term| term.weight *= term.count.powf(qp));
        if found.len() > most {
            found.retain(|term| term.id.is_some());
            found.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            found.truncate(most);
        }
        normalise(&mut found);
        found
    }
}

fn normalise(terms: &mut [Found]) {
    let length = terms.iter().map(|term| term.weight * term.weight).sum::<f32>().sqrt().max(f32::EPSILON);
    terms.iter_mut().for_each(|term| term.weight /= length);
}
