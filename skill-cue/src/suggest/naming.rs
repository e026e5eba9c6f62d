//! Naming a cluster after the words that most of its skills have, and few other skills do.

use std::collections::BTreeMap;

use super::vocabulary::{Vocabulary, Written};

/// A name gets a second subject if, among the skills that lack the first, it scores this share of the first's score.
const SECOND_SUBJECT: f32 = 0.3;
/// How many subjects a description lists.
const DESCRIBED: usize = 6;
/// A longer word is no name that a menu can show.
const MAX_WORD_BYTES: usize = 24;

/// A name that `is_free` and a description, for the skills at the positions in `members`.
pub(super) fn describe(
    members: &[usize],
    vocabulary: &Vocabulary<'_>,
    is_free: impl Fn(&str) -> bool,
) -> (String, String) {
    let ranked = rank(members, members, vocabulary);
    let subjects = ranked.iter().filter_map(|&(word, score)| Some((Subject::of(word, members, vocabulary)?, score)));
    let mut distinct: Vec<(Subject, f32)> = Vec::new();
    for (subject, score) in subjects.take(2 * DESCRIBED) {
        if !distinct.iter().any(|(earlier, _)| earlier.overlaps(&subject)) && distinct.len() < DESCRIBED {
            distinct.push((subject, score));
        }
    }
    let description = distinct.iter().map(|(subject, _)| &*subject.text).collect::<Vec<_>>().join(", ");

    let mut names = Vec::new();
    if let Some((first, score)) = distinct.first() {
        let lacks_first = |&at: &usize| !vocabulary.weights[at].iter().any(|&(word, _)| word == first.words[0]);
        let rest: Vec<_> = members.iter().copied().filter(lacks_first).collect();
        let seconds = rank(&rest, members, vocabulary).into_iter().take_while(|it| it.1 >= SECOND_SUBJECT * score);
        let mut seconds = seconds.filter_map(|(word, _)| Subject::of(word, members, vocabulary));
        let pair = |second: &Subject| format!("{} & {}", first.text, second.text);
        names.extend(seconds.find(|second| !second.overlaps(first)).map(|second| pair(&second)));
        names.push(first.text.clone());
        names.extend(distinct[1..].iter().map(|(second, _)| pair(second)));
    }
    let numbered = (1..=u16::MAX).map(|number| format!("Group {number}"));
    (names.into_iter().chain(numbered).find(|name| is_free(name)).unwrap_or_default(), description)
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

/// The words of the skills `among`, which are some of `members`, with the best name for them first. A word's score is
/// how many of those skills have it, times the share of all its uses that are within the cluster.
fn rank(among: &[usize], members: &[usize], vocabulary: &Vocabulary<'_>) -> Vec<(usize, f32)> {
    let sums = |skills: &[usize]| {
        let mut sums: BTreeMap<usize, f32> = BTreeMap::new();
        for &(word, weight) in skills.iter().flat_map(|&at| &vocabulary.weights[at]) {
            *sums.entry(word).or_default() += weight;
        }
        sums
    };
    let in_cluster = sums(members);
    let score = |(word, sum): (usize, f32)| (word, sum * in_cluster[&word] / (vocabulary.totals[word] + 1.0));
    let mut ranked: Vec<_> = sums(among).into_iter().map(score).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}

/// A word, or a pair of words that go together, as a title would have it.
struct Subject {
    words: Vec<usize>,
    text: String,
}

impl Subject {
    /// The subject that `word` stands for in these skills. If it mostly comes with one other word, as "learning" comes
    /// after "machine", it is the pair. There is none for a word that could not be typed in a slash command.
    fn of(word: usize, members: &[usize], vocabulary: &Vocabulary<'_>) -> Option<Self> {
        let texts = || members.iter().flat_map(|&at| &vocabulary.texts[at]);
        let uses = texts().flatten().filter(|written| written.word == Some(word)).count();
        let pairs = texts().flat_map(|text| text.windows(2)).filter_map(|pair| Some([pair[0].word?, pair[1].word?]));
        let pair = commonest(pairs.filter(|pair| pair.contains(&word) && pair[0] != pair[1]));
        let pair = pair.filter(|&(_, count)| count > 2 && 2 * count > uses);
        let words = pair.map_or(vec![word], |(pair, _)| pair.to_vec());

        let is_use = |run: &&[Written<'_>]| run.iter().map(|it| it.word).eq(words.iter().map(|&word| Some(word)));
        let runs = texts().flat_map(|text| text.windows(words.len())).filter(is_use);
        let (forms, _) = commonest(runs.map(|run| run.iter().map(|it| it.form.to_lowercase()).collect::<Vec<_>>()))?;
        let can_be_typed = forms.iter().all(|form| form.is_ascii() && form.len() <= MAX_WORD_BYTES);
        let titled = || forms.iter().map(|form| title(form, members, vocabulary)).collect::<Vec<_>>().join(" ");
        can_be_typed.then(|| Self { words: words.clone(), text: titled() })
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.words.iter().any(|word| other.words.contains(word))
    }
}

/// `lowercase` with a capital, or with the capitals that the descriptions mostly give it, as in "SQL" and "GitHub".
fn title(lowercase: &str, members: &[usize], vocabulary: &Vocabulary<'_>) -> String {
    let forms = members.iter().flat_map(|&at| &vocabulary.texts[at][1]).map(|written| written.form);
    let usual = commonest(forms.filter(|form| form.eq_ignore_ascii_case(lowercase)));
    let mut title = usual.map_or(lowercase, |(form, _)| form).to_owned();
    if title == lowercase {
        title.get_mut(..1).map(str::make_ascii_uppercase);
    }
    title
}

/// The item that occurs most often, and how often. Of several, it is the greatest.
fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}
