//! Ranking names against what has been typed so far.

use serde::Serialize;

/// How well a name fits what was typed. Better fits order first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Fit {
    /// The name is what was typed.
    Exact,
    /// The name starts with it.
    Prefix,
    /// A later word of the name starts with it.
    Word,
    /// The name holds it inside a word.
    Substring,
    /// The name holds its characters in order, and near one another.
    Fuzzy,
    /// The description holds it.
    Description,
}

/// An item that fits what was typed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct NameMatch {
    /// Its position among the items that the [`Completer`] was made from.
    pub index: usize,
    /// How it fits.
    pub fit: Fit,
}

/// A long name holds the letters of most short words somewhere. They count only if they are spread over at most this
/// many times their own length.
const MAX_SPREAD: usize = 3;

/// Completes names from a fixed list, whatever their case. Build it once, and ask it on each keystroke.
///
/// ```
/// let completer = skill_cue::Completer::new([("code-review", "Reviews a diff"), ("review", "Reviews prose")]);
/// let order: Vec<_> = completer.complete("Rev", 10).iter().map(|item| item.index).collect();
/// assert_eq!(order, [1, 0]);
/// ```
#[derive(Debug, Clone, Default)]
pub struct Completer {
    /// Each item's name and description, in lower case.
    items: Vec<(String, String)>,
}

impl Completer {
    /// Prepares `items`, each a name and a description.
    pub fn new(items: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let lowered = items.into_iter().map(|(name, about)| (lowercase(name.as_ref()), lowercase(about.as_ref())));
        Self { items: lowered.collect() }
    }

    /// The best `limit` items for `typed`, by [`Fit`]. With nothing typed, all items fit, in their own order.
    ///
    /// The start of any word of a name is as good as the start of the name, and among those the name with the fewest
    /// words and then letters comes first. So `rev` gives `code-review` before `reverse-proxy-setup`.
    pub fn complete(&self, typed: &str, limit: usize) -> Vec<NameMatch> {
        let typed = lowercase(typed.trim());
        let by_name = self.items.iter().enumerate().filter_map(|(index, (name, _))| {
            let (fit, cost) = fit(name, &typed)?;
            let class = if fit == Fit::Word { Fit::Prefix } else { fit };
            Some(((class, cost, index), NameMatch { index, fit }))
        });
        let mut by_name: Vec<_> = by_name.collect();
        by_name.sort_unstable_by_key(|&(rank, _)| rank);
        let is_described = |(name, about): &(String, String)| about.contains(&typed) && fit(name, &typed).is_none();
        let described = (0..self.items.len()).filter(|&index| is_described(&self.items[index]));
        let described = described.map(|index| NameMatch { index, fit: Fit::Description });
        by_name.into_iter().map(|(_, found)| found).chain(described).take(limit).collect()
    }
}

/// How `name` fits, and a cost that orders the names that fit about as well.
fn fit(name: &str, typed: &str) -> Option<(Fit, (usize, usize))> {
    if typed.is_empty() {
        return Some((Fit::Prefix, (0, 0)));
    }
    if name.contains(typed) {
        let starts_a_word = |(at, _)| !name[..at].ends_with(char::is_alphanumeric);
        let fit = match name.strip_prefix(typed) {
            Some("") => Fit::Exact,
            Some(_) => Fit::Prefix,
            None if name.match_indices(typed).any(starts_a_word) => Fit::Word,
            None => Fit::Substring,
        };
        return Some((fit, (name.split(|c: char| !c.is_alphanumeric()).count(), name.len())));
    }
    let mut letters = name.chars().enumerate();
    let mut places = typed.chars().map(|wanted| letters.find(|&(_, c)| c == wanted).map(|(at, _)| at));
    let first = places.next()??;
    let spread = places.try_fold(first, |_, place| place)? - first + 1;
    (spread <= MAX_SPREAD * typed.chars().count()).then_some((Fit::Fuzzy, (spread, 0)))
}

/// Lowers each letter by itself. `str::to_lowercase` gives a Greek sigma another form at the end of a word, so the
/// start of a name would no longer match the whole.
fn lowercase(text: &str) -> String {
    text.replace('Σ', "σ").to_lowercase().replace('ς', "σ")
}
