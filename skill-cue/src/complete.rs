//! Ranking names against what has been typed so far.

use memchr::memmem::Finder;
use serde::Serialize;

/// How a [`Completion`] fits. Better fits order first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fit {
    /// The name is what was typed.
    Exact,
    /// The name starts with it.
    Prefix,
    /// The name holds it.
    Substring,
    /// The name holds its characters in order.
    Fuzzy,
    /// The description holds it.
    Description,
}

/// An item that fits what was typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// Its position among the items that the [`Completer`] was made from.
    pub index: usize,
    /// How it fits.
    pub fit: Fit,
}

/// Completes names from a fixed list, whatever their case. Build it once, and ask it on each keystroke.
///
/// ```
/// let completer = skill_cue::Completer::new([("code-review", "Reviews a diff"), ("review", "Reviews prose")]);
/// let order: Vec<_> = completer.complete("Rev", 10).iter().map(|item| item.index).collect();
/// assert_eq!(order, [1, 0]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Completer {
    names: Texts,
    descriptions: Texts,
    /// For each name, a sketch of the bytes that it holds. It rules most names out at a glance.
    sketches: Vec<u64>,
}

impl Completer {
    /// Prepares `items`, each a name and a description.
    pub fn new(items: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let mut completer = Self::default();
        for (index, (name, description)) in items.into_iter().enumerate() {
            completer.names.push(name.as_ref());
            completer.descriptions.push(description.as_ref());
            completer.sketches.push(sketch(completer.names.get(index)));
        }
        completer
    }

    /// The best `limit` items for `typed`, by [`Fit`]. Within a fit, a substring that starts a word and a tighter
    /// fuzzy match come first, and then the items' own order. With nothing typed, all items fit.
    pub fn complete(&self, typed: &str, limit: usize) -> Vec<Completion> {
        let typed = lowercase(typed.trim());
        let (finder, wanted) = (Finder::new(&typed), sketch(&typed));
        let likely = self.sketches.iter().enumerate().filter(|&(_, sketch)| sketch & wanted == wanted);
        let likely = likely.map(|(index, _)| (index, self.names.get(index)));
        let rank = |(index, name)| Some((fit(name, &typed, &finder)?, index));
        // A letter or two are in most names, and start enough of them that the dearer fits need not be tried.
        let mut ranked: Vec<_> = likely.clone().filter(|(_, name)| name.starts_with(&typed)).filter_map(rank).collect();
        if ranked.len() < limit {
            ranked = likely.filter_map(rank).collect();
        }
        if ranked.len() > limit {
            ranked.select_nth_unstable(limit);
            ranked.truncate(limit);
        }
        ranked.sort_unstable();

        let mut found: Vec<_> = ranked.into_iter().map(|((fit, _), index)| Completion { index, fit }).collect();
        let described =
            self.descriptions.holding(&finder).filter(|&at| fit(self.names.get(at), &typed, &finder).is_none());
        found.extend(described.take(limit - found.len()).map(|index| Completion { index, fit: Fit::Description }));
        found
    }
}

/// How `name` fits, and a cost that orders the names that fit in the same way.
fn fit(name: &str, typed: &str, finder: &Finder<'_>) -> Option<(Fit, usize)> {
    if let Some(rest) = name.strip_prefix(typed) {
        return Some((if rest.is_empty() { Fit::Exact } else { Fit::Prefix }, 0));
    }
    let starts_a_word = |at: usize| !name[..at].ends_with(char::is_alphanumeric);
    if let Some(first) = finder.find(name.as_bytes()) {
        let is_word = starts_a_word(first) || finder.find_iter(name.as_bytes()).any(starts_a_word);
        return Some((Fit::Substring, usize::from(!is_word)));
    }
    let mut letters = name.char_indices();
    let mut places = typed.chars().map(|wanted| letters.find(|&(_, c)| c == wanted).map(|(at, _)| at));
    let first = places.next()??;
    let last = places.try_fold(first, |_, place| place)?;
    Some((Fit::Fuzzy, last - first))
}

fn sketch(text: &str) -> u64 {
    text.bytes().fold(0, |sketch, byte| sketch | 1 << (if byte.is_ascii_digit() { byte - b'0' } else { byte % 64 }))
}

/// Letter by letter, so that a part of a text lowers as it does in the whole.
fn lowercase(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.replace('Σ', "σ").to_lowercase().replace('ς', "σ")
    }
}

/// Lower-cased texts, end to end, so that one scan searches them all.
#[derive(Debug, Clone, Default)]
struct Texts {
    joined: String,
    ends: Vec<usize>,
}

impl Texts {
    fn push(&mut self, text: &str) {
        self.joined.push_str(&lowercase(text));
        self.ends.push(self.joined.len());
    }

    fn get(&self, index: usize) -> &str {
        &self.joined[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The indexes of the texts that hold what `finder` looks for, in order.
    fn holding<'a>(&'a self, finder: &'a Finder<'_>) -> impl Iterator<Item = usize> + 'a {
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let at = from + finder.find(&self.joined.as_bytes()[from..])?;
                let index = self.ends.partition_point(|&end| end <= at);
                from = *self.ends.get(index)?;
                if at + finder.needle().len() <= from {
                    return Some(index);
                }
            }
        })
    }
}
