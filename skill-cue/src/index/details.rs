//! What the index keeps of a skill for the close look that the finalists get.

use skill_core::terms::{word_terms, words};

use super::lexicon::{WordCache, hash};
use super::phrases::Phrases;
use super::table::{self, SpelledWords};

/// A skill can list any number of others, and each referral is checked whenever the skill is a finalist.
const MAX_REFERRALS: usize = 24;

/// Half of a text's hash, which is enough to tell a few dozen apart.
pub(super) type Mark = u32;

pub(super) struct Details {
    /// Its name in lower case, as a [`Referral`] would have it.
    pub name: Mark,
    pub name_terms: Vec<NameTerm>,
    /// The words of its name and description.
    pub described: SpelledWords,
    pub phrases: Phrases,
    pub referrals: Vec<Referral>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct NameTerm {
    pub mark: Mark,
    /// Its part of the name. The shares add up to 1.
    pub share: f32,
}

/// A sentence such as "for slides, use deck-maker", which tells what another skill is for.
pub(super) struct Referral {
    /// The other skill's name, or a word that only looks like one.
    pub name: Mark,
    pub terms: Vec<Mark>,
}

pub(super) fn name_mark(name: &str) -> Mark {
    hash(&name.to_lowercase()) as Mark
}

pub(super) fn name_terms(name: &str) -> Vec<NameTerm> {
    let mut terms = Vec::new();
    for word in words(name) {
        // "GitHub" also has the terms "git" and "hub", which nobody needs to say.
        let mut first = None;
        word_terms(word, |term| first = first.or(Some(hash(term) as Mark)));
        terms.extend(first.map(|mark| NameTerm { mark, share: table::importance(word) }));
    }
    let total: f32 = terms.iter().map(|term| term.share).sum();
    terms.iter_mut().for_each(|term| term.share /= total);
    terms
}

/// The referrals among `sentences`, which say what a skill is not for. A name has a hyphen, or follows "use" or "see".
pub(super) fn referrals<'a>(sentences: impl Iterator<Item = &'a str>, lexicon: &mut WordCache) -> Vec<Referral> {
    let in_sentence = |sentence: &str| {
        let pieces = sentence.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|piece| !piece.is_empty());
        let with_previous = pieces.clone().zip([""].into_iter().chain(pieces));
        let is_name = |(piece, previous): &(&str, &str)| {
            piece.trim_matches('-').contains('-')
                || ["use", "see"].iter().any(|verb| verb.eq_ignore_ascii_case(previous))
        };
        let names: Vec<Mark> =
            with_previous.filter(is_name).take(MAX_REFERRALS).map(|(name, _)| name_mark(name)).collect();
        let mut terms = Vec::new();
        if !names.is_empty() {
            lexicon.read(sentence, &mut terms);
        }
        names.into_iter().map(move |name| Referral { name, terms: terms.iter().map(|term| term.mark).collect() })
    };
    sentences.flat_map(in_sentence).take(MAX_REFERRALS).collect()
}

#[cfg(feature = "fs")]
impl Details {
    pub(super) fn write(&self, file: &mut skill_core::fs::CacheWriter) -> std::io::Result<()> {
        file.array(&[self.name])?;
        file.array(&self.name_terms)?;
        file.array(&self.described.0)?;
        self.phrases.write(file)?;
        file.array(&self.referrals.iter().map(|referral| referral.name).collect::<Vec<_>>())?;
        self.referrals.iter().try_for_each(|referral| file.array(&referral.terms))
    }

    pub(super) fn read(file: &mut skill_core::fs::CacheReader) -> std::io::Result<Self> {
        let ([name], name_terms, described) = (file.exactly()?, file.array()?, SpelledWords(file.array()?));
        let (phrases, referred) = (Phrases::read(file)?, file.array()?);
        let referrals = referred.into_iter().map(|name| file.array().map(|terms| Referral { name, terms }));
        Ok(Self { name, name_terms, described, phrases, referrals: referrals.collect::<Result<_, _>>()? })
    }
}
