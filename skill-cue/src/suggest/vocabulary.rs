//! The words of some skills' names and descriptions, with the forms of one word counted together.

use foldhash::HashMap;
use skill_core::terms::{word_terms, words};
use skill_core::{Library, SkillId};

/// How much a word of a description says about a skill's subject, where a word of its name says 1.
const DESCRIPTION_WEIGHT: f32 = 0.5;
/// A description says what a skill is about in its first sentence or two. The rest lists cases.
const MAX_WORDS: usize = 60;

/// Words are numbered. Forms with one stem, such as "test" and "testing", share a number.
pub(super) struct Vocabulary<'a> {
    /// For each skill, the words of its name and then those of its description.
    pub(super) texts: Vec<[Vec<Written<'a>>; 2]>,
    /// For each skill, its distinct words in order of their numbers, each with how much it says about the skill.
    pub(super) weights: Vec<Vec<(usize, f32)>>,
    /// For each word, the sum of its weights in all the skills.
    pub(super) totals: Vec<f32>,
}

/// A word where it stands in a text.
#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    /// Its number. A word such as "the" has none.
    pub(super) word: Option<usize>,
    pub(super) form: &'a str,
}

impl<'a> Vocabulary<'a> {
    pub(super) fn new(library: &'a Library, skills: &[SkillId]) -> Self {
        let mut by_stem: HashMap<String, usize> = HashMap::default();
        let mut by_form: HashMap<&str, Option<usize>> = HashMap::default();
        let mut written = |form: &'a str| {
            let word = *by_form.entry(form).or_insert_with(|| {
                let next = by_stem.len();
                Some(*by_stem.entry(stem(form)?).or_insert(next))
            });
            Written { word, form }
        };
        let texts = skills.iter().map(|&skill| [library[skill].declared_name(), library[skill].description()]);
        let texts: Vec<[Vec<_>; 2]> =
            texts.map(|parts| parts.map(|text| words(text).take(MAX_WORDS).map(&mut written).collect())).collect();
        let weights: Vec<_> = texts.iter().map(weigh).collect();
        let mut totals = vec![0.0; by_stem.len()];
        weights.iter().flatten().for_each(|&(word, weight)| totals[word] += weight);
        Self { texts, weights, totals }
    }

    /// How much `word` says about the skill at this position, which is nothing if the skill lacks it.
    pub(super) fn weight(&self, skill: usize, word: usize) -> f32 {
        let weights = &self.weights[skill];
        weights.binary_search_by_key(&word, |&(word, _)| word).map_or(0.0, |at| weights[at].1)
    }

    /// The words that the skill at this position shares with others, each weighted by how rare it is.
    pub(super) fn shared_words(&self, skill: usize) -> impl Iterator<Item = (usize, f32)> {
        let shared = self.weights[skill].iter().filter(|&&(word, weight)| self.totals[word] > weight);
        shared.map(|&(word, weight)| (word, weight * (self.texts.len() as f32 / self.totals[word]).ln()))
    }
}

/// The stem of the whole of `form`, which is the longest of its terms: "GitHub" also has the terms of its two parts.
fn stem(form: &str) -> Option<String> {
    let mut longest = String::new();
    word_terms(form, |term| {
        if term.len() > longest.len() {
            term.clone_into(&mut longest);
        }
    });
    (longest.len() > 1 && longest.starts_with(char::is_alphabetic)).then_some(longest)
}

fn weigh([name, description]: &[Vec<Written<'_>>; 2]) -> Vec<(usize, f32)> {
    let in_name = name.iter().filter_map(|written| Some((written.word?, 1.0)));
    let in_description = description.iter().filter_map(|written| Some((written.word?, DESCRIPTION_WEIGHT)));
    let mut weights: Vec<_> = in_name.chain(in_description).collect();
    // The sort is stable, so a word that is in both keeps the name's weight.
    weights.sort_by_key(|&(word, _)| word);
    weights.dedup_by_key(|&mut (word, _)| word);
    weights
}
