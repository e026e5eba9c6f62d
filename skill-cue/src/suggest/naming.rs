//! Naming a cluster of skills.
//!
//! A good name is a word that many of the skills have, that few other skills have, and that means what the cluster is
//! about. Counts alone would pick an author's habits, such as "patterns" or "user wants", so meaning has a say too.

use std::collections::BTreeMap;

use super::vocabulary::{Vocabulary, Written};
use crate::Index;

/// How many words, of those that the counts favour, have their meaning looked at.
const CANDIDATES: usize = 24;
/// A name gets a second subject if, among the skills that lack the first, it scores this share of the first's score.
const SECOND_SUBJECT: f32 = 0.2;
/// Subjects whose meanings have a higher cosine than this, such as "Go" and "Golang", say the same thing.
const SAME_MEANING: f32 = 0.6;
/// How many subjects a description lists.
const DESCRIBED: usize = 6;
/// A name has a second subject only if that leaves it short enough for a menu.
const MAX_NAME_BYTES: usize = 28;

/// A cluster that is to be named.
pub(super) struct Cluster<'a> {
    /// The positions of its skills in the vocabulary.
    pub(super) members: &'a [usize],
    /// The sum of their meanings.
    pub(super) direction: Vec<f32>,
    pub(super) vocabulary: &'a Vocabulary<'a>,
    pub(super) index: Option<&'a Index>,
}

/// A word, or a pair of words that go together, that a cluster could be named after.
struct Subject {
    /// The word that was counted, and then the other of the pair.
    words: Vec<usize>,
    /// As a title would have it.
    text: String,
    meaning: Vec<f32>,
    /// What the subject scores for each skill that has it.
    worth: f32,
}

impl Cluster<'_> {
    /// A name that `is_free`, and a description.
    pub(super) fn describe(&self, is_free: impl Fn(&str) -> bool) -> (String, String) {
        let subjects = self.subjects();
        let mut distinct: Vec<(&Subject, f32)> = Vec::new();
        for (subject, score) in self.rank(&subjects, self.members) {
            if distinct.len() < DESCRIBED && !distinct.iter().any(|(earlier, _)| earlier.repeats(subject)) {
                distinct.push((subject, score));
            }
        }
        let description = distinct.iter().map(|(subject, _)| &*subject.text).collect::<Vec<_>>().join(", ");

        let mut names = Vec::new();
        if let Some(&(first, score)) = distinct.first() {
            let pair = |second: &Subject| format!("{} & {}", first.text, second.text);
            let lacks_first = |&skill: &usize| self.vocabulary.weight(skill, first.words[0]) == 0.0;
            let rest: Vec<_> = self.members.iter().copied().filter(lacks_first).collect();
            let seconds = self.rank(&subjects, &rest).into_iter().take_while(|it| it.1 >= SECOND_SUBJECT * score);
            let seconds = seconds.filter(|(second, _)| !first.repeats(second) && self.is_a_theme(second.words[0]));
            let mut pairs = seconds.map(|(second, _)| pair(second));
            names.extend(pairs.find(|name| name.len() <= MAX_NAME_BYTES));
            names.push(first.text.clone());
            names.extend(distinct[1..].iter().map(|(second, _)| pair(second)));
        }
        let numbered = (1..=u16::MAX).map(|number| format!("Group {number}"));
        (names.into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default(), description)
    }

    /// The `subjects` with their scores among `skills`, best first.
    fn rank<'s>(&self, subjects: &'s [Subject], skills: &[usize]) -> Vec<(&'s Subject, f32)> {
        let count = |word| skills.iter().map(|&skill| self.vocabulary.weight(skill, word)).sum::<f32>();
        let mut ranked: Vec<_> = subjects.iter().map(|it| (it, it.worth * count(it.words[0]))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }

    /// What the cluster could be named after.
    fn subjects(&self) -> Vec<Subject> {
        let mut counts: BTreeMap<usize, f32> = BTreeMap::new();
        for &(word, weight) in self.members.iter().flat_map(|&skill| &self.vocabulary.weights[skill]) {
            *counts.entry(word).or_default() += weight;
        }
        // Adding one keeps a word that only one or two skills have from looking like the cluster's very own.
        let share_within = |word: usize| counts[&word] / (self.vocabulary.totals[word] + 1.0);
        let mut words: Vec<_> = counts.iter().map(|(&word, count)| (word, count * share_within(word))).collect();
        words.sort_by(|a, b| b.1.total_cmp(&a.1));
        let candidates = words.iter().filter_map(|&(word, _)| Some((word, self.usual_form(&[word])?)));
        let candidates: Vec<_> = candidates.take(CANDIDATES).collect();

        let texts: Vec<_> = candidates.iter().map(|(_, text)| text.as_str()).collect();
        let mut meanings = self.index.map(|index| index.unit_vectors_of(&texts)).unwrap_or_default().into_iter();
        let subject = |(word, text): (usize, String)| {
            let meaning = meanings.next().unwrap_or_default();
            let fit = cosine(&meaning, &self.direction).map_or(1.0, |cosine| cosine.max(0.0));
            Subject { words: vec![word], text, meaning, worth: share_within(word) * fit }
        };
        let mut subjects: Vec<_> = candidates.into_iter().map(subject).collect();
        let worths: BTreeMap<_, _> = subjects.iter().map(|subject| (subject.words[0], subject.worth)).collect();
        for subject in &mut subjects {
            let is_on_topic = |other| worths.get(&other).is_some_and(|&worth| worth >= SECOND_SUBJECT * subject.worth);
            if let Some((other, text)) = self.usual_pair(subject.words[0], is_on_topic) {
                subject.words.push(other);
                subject.text = text;
            }
        }
        subjects
    }

    /// If `word` mostly comes beside one other that `is_on_topic`, as "learning" does after "machine", that other word
    /// and the text of the two.
    fn usual_pair(&self, word: usize, is_on_topic: impl Fn(usize) -> bool) -> Option<(usize, String)> {
        let uses = self.texts().flatten().filter(|written| written.word == Some(word)).count();
        let pairs = self.texts().flat_map(|text| text.windows(2)).filter_map(|it| Some([it[0].word?, it[1].word?]));
        let (pair, count) = commonest(pairs.filter(|pair| pair.contains(&word)))?;
        let other = pair.into_iter().find(|&other| other != word && is_on_topic(other))?;
        (count > 2 && 5 * count >= 2 * uses).then(|| Some((other, self.usual_form(&pair)?)))?
    }

    /// How the skills mostly write these `words` in a row, with capitals. There is none for words that could not be
    /// typed in a slash command.
    fn usual_form(&self, words: &[usize]) -> Option<String> {
        let is_use = |run: &&[Written<'_>]| run.iter().map(|it| it.word).eq(words.iter().map(|&word| Some(word)));
        let runs = self.texts().flat_map(|text| text.windows(words.len())).filter(is_use);
        let (forms, _) = commonest(runs.map(|run| run.iter().map(|it| it.form.to_lowercase()).collect::<Vec<_>>()))?;
        let text = forms.iter().map(|form| self.title(form)).collect::<Vec<_>>().join(" ");
        (text.is_ascii() && text.len() <= MAX_NAME_BYTES).then_some(text)
    }

    /// `lowercase` with a capital, or with the capitals that the descriptions mostly give it, as in "SQL" and "GitHub".
    fn title(&self, lowercase: &str) -> String {
        let forms = self.members.iter().flat_map(|&skill| &self.vocabulary.texts[skill][1]).map(|written| written.form);
        let usual = commonest(forms.filter(|form| form.eq_ignore_ascii_case(lowercase)));
        let mut title = usual.map_or(lowercase, |(form, _)| form).to_owned();
        if title == lowercase {
            title.get_mut(..1).map(str::make_ascii_uppercase);
        }
        title
    }

    /// Whether a fifth of the skills have `word`, and one is named after it. A rarer word speaks for too few of them,
    /// and one that only descriptions have may be no more than a turn of phrase.
    fn is_a_theme(&self, word: usize) -> bool {
        let mut in_names = self.members.iter().flat_map(|&skill| &self.vocabulary.texts[skill][0]);
        let holders = self.members.iter().filter(|&&skill| self.vocabulary.weight(skill, word) > 0.0);
        5 * holders.count() >= self.members.len() && in_names.any(|written| written.word == Some(word))
    }

    /// The name and the description of each skill.
    fn texts(&self) -> impl Iterator<Item = &Vec<Written<'_>>> {
        self.members.iter().flat_map(|&skill| &self.vocabulary.texts[skill])
    }
}

impl Subject {
    fn repeats(&self, other: &Self) -> bool {
        self.words.iter().any(|word| other.words.contains(word))
            || cosine(&self.meaning, &other.meaning).is_some_and(|cosine| cosine > SAME_MEANING)
    }
}

/// Whether two names have the same words, in whatever order.
pub(super) fn is_alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| {
        let mut words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase).collect();
        words.retain(|word| !word.is_empty());
        words.sort();
        words
    });
    a == b
}

/// There is none if either vector is empty or zero.
fn cosine(a: &[f32], b: &[f32]) -> Option<f32> {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    Some(dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()).filter(|cosine| cosine.is_finite())
}

/// The item that occurs most often, and how often. Of several, it is the greatest.
fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}
