//! A prompt or a search, made ready to be scored: its weighted terms, its phrases and its meaning.

use std::borrow::Cow;

use foldhash::HashSet;
use skill_core::terms::{fold, word_terms, words};

use super::embedder::Meaning;
use super::lexicon::{TermId, hash};
use super::manner::Wording;
use super::phrases::{Phrase, phrase};
use super::postings::Postings;
use super::reading::{self, Role, Word};
use super::vectors::Vector;
use super::{glossary, paste, spelling, table};

/// Above 1, a rare term counts for more than in plain BM25. Common terms are left to the vectors.
const RARITY_POWER: f32 = 1.25;
/// What a word that is only mentioned counts for in the ranking, beside one that is asked for. It still says which
/// skill is nearest, as in "open budget.xlsx"; that it seldom calls for a skill is left to the tiers.
const MENTION_WEIGHT: f32 = 0.75;
/// Beside the typed words, a paste on another subject counts this much, because it is material to work on.
const PASTE_WEIGHT: f32 = 0.3;
/// A paste on the same subject adds detail, and counts this much more for each unit of cosine above chance.
const AGREEMENT_WEIGHT: f32 = 2.0;
const CHANCE_COSINE: f32 = 0.15;
/// With fewer typed terms than this, as in "fix this", the paste has to say what is wanted, and counts for more.
const TELLING_TERMS: f32 = 4.0;
/// Only a paste's rarest terms count, since all of them together would match every long skill.
const PASTE_TERMS: usize = 32;
/// A text with more unknown words than this is code or another language, and the rest of them are left as they are.
const MAX_CORRECTIONS: usize = 6;

pub(super) struct Request {
    /// The distinct terms: first the typed ones, then those of a paste.
    pub terms: Vec<RequestTerm>,
    /// The distinct phrases of the typed words.
    pub phrases: Vec<Phrase>,
    /// The hashes of the terms that the person refuses or does not want, and asks for nowhere else.
    pub refused: Vec<u64>,
    pub vector: Vector,
    pub typed_wording: Wording,
    /// The wording of the typed words and the paste together.
    pub whole_wording: Wording,
    /// The share of the typed terms that are [asked for](Role::Asked).
    pub asked_share: f32,
    /// Whether the glossary gave the English for any word.
    pub is_translated: bool,
}

pub(super) struct RequestTerm {
    pub hash: u64,
    /// There is none if no skill has the term.
    pub id: Option<TermId>,
    /// The word that it came from, as it was typed.
    pub typed: String,
    /// That word corrected or translated, if it was.
    respelled: Option<String>,
    /// The clause that first has it. A term that only a paste has is in none.
    pub clause: Option<usize>,
    /// Its part of the request. The squares of all the weights add up to 1, so that requests' scores are comparable.
    pub weight: f32,
    /// How far it counts as said, up to 1, however rare it is.
    pub presence: f32,
}

impl RequestTerm {
    /// The word that the person meant.
    pub(super) fn word(&self) -> &str {
        self.respelled.as_deref().unwrap_or(&self.typed)
    }
}

/// A request that still lacks its meaning, so that many can be embedded in one batch.
pub(super) struct Draft {
    request: Request,
    pasted_terms: Vec<RequestTerm>,
    /// The words that are asked for, those that are mentioned, and the paste.
    texts: [String; 3],
    /// How much the asked words and the mentioned words say, as sums of squared importances.
    substance: [f32; 2],
}

/// A typed word, with what stands in for it if it was corrected or translated.
type Understood<'a> = (Word<'a>, Option<Cow<'static, str>>);

impl Draft {
    pub(super) fn new(text: &str, postings: &Postings) -> Self {
        let (typed, pasted) = paste::split(text);
        let (understood, is_translated) = understand(&typed, postings);
        let mut wording = Wording::new(&typed);
        let (mut terms, mut phrases, mut refused) = (Vec::<RequestTerm>::new(), Vec::new(), Vec::new());
        let (mut texts, mut substance, mut previous) = ([String::new(), String::new()], [0.0; 2], None);
        for (word, respelled) in &understood {
            let meant = respelled.as_deref().unwrap_or(word.text);
            let presence = if word.role == Role::Asked { 1.0 } else { MENTION_WEIGHT };
            let hashes = hashes_of(meant, &mut wording);
            if matches!(word.role, Role::Refused | Role::Unwanted) {
                refused.extend(&hashes);
            }
            // A small number is an item of a menu, a line or a size, and never a subject.
            if word.role == Role::Refused || meant.parse::<u8>().is_ok() {
                continue;
            }
            let side = usize::from(word.role != Role::Asked);
            texts[side].extend([meant, " "]);
            substance[side] += table::importance(meant).powi(2);
            for hash in hashes {
                phrases.extend(previous.replace(hash).map(|previous| phrase(previous as u32, hash as u32)));
                match terms.iter_mut().find(|known| known.hash == hash) {
                    Some(known) => known.presence = known.presence.max(presence),
                    None => terms.push(RequestTerm {
                        respelled: respelled.as_deref().map(String::from),
                        clause: Some(word.clause),
                        presence,
                        ..new_term(hash, word.text, postings)
                    }),
                }
            }
        }
        phrases.sort_unstable();
        phrases.dedup();
        let asked = || terms.iter().filter(|term| term.presence == 1.0);
        refused.retain(|&hash| asked().all(|term| term.hash != hash));
        let asked_share = asked().count() as f32 / terms.len().max(1) as f32;
        terms.iter_mut().for_each(|term| term.weight *= term.presence);
        normalise(&mut terms);

        let mut whole_wording = wording.clone();
        let pasted_terms = rarest_terms(&pasted, &mut whole_wording, postings);
        let (typed_wording, vector, [asked, mentioned]) = (wording, Vector::default(), texts);
        let request =
            Request { terms, phrases, refused, vector, typed_wording, whole_wording, asked_share, is_translated };
        Self { request, pasted_terms, texts: [asked, mentioned, pasted], substance }
    }

    /// The texts whose meanings [`finish`](Self::finish) takes.
    pub(super) fn texts(&self) -> [&str; 3] {
        self.texts.each_ref().map(|text| text.trim_end())
    }

    pub(super) fn finish(self, [asked, mentioned, pasted]: &[Meaning; 3]) -> Request {
        let Self { mut request, pasted_terms, substance, .. } = self;
        let pulls = [(asked, substance[0].sqrt()), (mentioned, MENTION_WEIGHT * substance[1].sqrt())];
        let typed = Meaning::blend(pulls);
        let agreement = (typed.cosine(pasted) - CHANCE_COSINE).max(0.0);
        let vagueness = (TELLING_TERMS / request.terms.len().max(1) as f32).max(1.0);
        let paste_weight = (PASTE_WEIGHT + AGREEMENT_WEIGHT * agreement) * vagueness;
        for term in pasted_terms {
            let weight = paste_weight * term.weight;
            match request.terms.iter_mut().find(|known| known.hash == term.hash) {
                Some(known) => known.weight += weight,
                None => request.terms.push(RequestTerm { weight, presence: paste_weight.min(1.0), ..term }),
            }
        }
        normalise(&mut request.terms);
        Request { vector: Vector::new(&Meaning::blend([(&typed, 1.0), (pasted, paste_weight)])), ..request }
    }
}

/// The words of `typed` with their typos corrected, then the English for any in the glossary, and whether there is any.
fn understand<'a>(typed: &'a str, postings: &Postings) -> (Vec<Understood<'a>>, bool) {
    let (mut understood, mut translations, mut corrections) = (Vec::new(), Vec::new(), 0);
    for word in reading::read(typed) {
        let english = glossary::english_for(word.text);
        let may_correct = word.role == Role::Asked && english.is_empty() && corrections < MAX_CORRECTIONS;
        let is_typo = may_correct && spelling::looks_mistyped(word.text, postings);
        corrections += usize::from(is_typo);
        understood.push((word, is_typo.then(|| spelling::correct(word.text, postings)).flatten().map(Cow::Owned)));
        translations.extend(english.into_iter().flat_map(words).map(|english| (word, Some(english.into()))));
    }
    let is_translated = !translations.is_empty();
    understood.append(&mut translations);
    (understood, is_translated)
}

/// The hashes of the terms of `word`. It is also added to `wording`: as its first term or, if it has none, as it is.
fn hashes_of(word: &str, wording: &mut Wording) -> smallvec::SmallVec<[u64; 4]> {
    let mut hashes = smallvec::SmallVec::new();
    word_terms(word, |term| hashes.push(hash(term)));
    wording.push(hashes.first().copied().unwrap_or_else(|| hash(&fold(word))));
    hashes
}

fn new_term(hash: u64, typed: &str, postings: &Postings) -> RequestTerm {
    let id = postings.id(hash);
    let weight = postings.rarity(id).powf(RARITY_POWER);
    RequestTerm { hash, id, typed: typed.to_owned(), respelled: None, clause: None, weight, presence: 1.0 }
}

/// The rarest terms of a paste that some skill has. Its words are added to `wording`.
fn rarest_terms(pasted: &str, wording: &mut Wording, postings: &Postings) -> Vec<RequestTerm> {
    let (mut seen_words, mut seen_terms, mut found) = (HashSet::default(), HashSet::default(), Vec::new());
    for word in words(pasted).filter(|&word| seen_words.insert(word)) {
        for hash in hashes_of(word, wording).into_iter().filter(|&hash| seen_terms.insert(hash)) {
            found.extend(postings.id(hash).map(|id| (postings.of(id).len(), hash, word)));
        }
    }
    found.sort_by_key(|&(skills, ..)| skills);
    let mut terms: Vec<_> =
        found.iter().take(PASTE_TERMS).map(|&(_, hash, word)| new_term(hash, word, postings)).collect();
    normalise(&mut terms);
    terms
}

fn normalise(terms: &mut [RequestTerm]) {
    let length = terms.iter().map(|term| term.weight * term.weight).sum::<f32>().sqrt().max(f32::EPSILON);
    terms.iter_mut().for_each(|term| term.weight /= length);
}
