//! Ranking names against what has been typed so far.

use memchr::memmem::Finder;
use serde::Serialize;

/// How well a name fits what was typed. Better fits order first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[doc(hidden)]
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
    #[doc(hidden)]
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
    items: Vec<Item>,
}

#[derive(Debug, Clone)]
struct Item {
    /// In lower case, as is the description.
    name: String,
    description: String,
    /// How many words the name has.
    words: usize,
}

impl Completer {
    /// Prepares `items`, each a name and a description.
    pub fn new(items: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Self {
        let items = items.into_iter().map(|(name, description)| {
            let name = lowercase(name.as_ref());
            let words = name.split(|c: char| !c.is_alphanumeric()).count();
            Item { name, description: lowercase(description.as_ref()), words }
        });
        Self { items: items.collect() }
    }

    /// The best `limit` items for `typed`, by [`Fit`]. With nothing typed, all items fit, in their own order.
    ///
    /// The start of any word of a name is as good as the start of the name, and among those the name with the fewest
    /// words and then letters comes first. So `rev` gives `code-review` before `reverse-proxy-setup`.
    pub fn complete(&self, typed: &str, limit: usize) -> Vec<NameMatch> {
        let typed = lowercase(typed.trim());
        let finder = Finder::new(&typed);
        let ranked = |fit: &dyn Fn(&Item) -> Option<(Fit, Cost)>| {
            let fitting = self.items.iter().enumerate().filter_map(|(index, item)| {
                let (fit, cost) = fit(item)?;
                let class = if fit == Fit::Word { Fit::Prefix } else { fit };
                Some((class, cost, index, fit))
            });
            let mut fitting: Vec<_> = fitting.collect();
            if fitting.len() > limit {
                fitting.select_nth_unstable(limit);
                fitting.truncate(limit);
            }
            fitting.sort_unstable();
            fitting.into_iter().map(|(.., index, fit)| NameMatch { index, fit })
        };
        let mut found: Vec<_> = ranked(&|item| item.holds(&finder)).collect();
        // The looser fits take longer to find, and are needed only if there is room left for them.
        if found.len() < limit {
            found.extend(ranked(&|item| item.fits_loosely(&typed, &finder)));
            found.truncate(limit);
        }
        found
    }
}

/// Orders the items that fit about as well. The least comes first.
type Cost = (usize, usize);

impl Item {
    /// How the name fits, if it holds what `typed` looks for.
    fn holds(&self, typed: &Finder<'_>) -> Option<(Fit, Cost)> {
        let name = &self.name;
        let starts_a_word = |at| !name[..at].ends_with(char::is_alphanumeric);
        let fit = match typed.find(name.as_bytes())? {
            _ if typed.needle().is_empty() => return Some((Fit::Prefix, (0, 0))),
            0 if typed.needle().len() == name.len() => Fit::Exact,
            0 => Fit::Prefix,
            _ if typed.find_iter(name.as_bytes()).any(starts_a_word) => Fit::Word,
            _ => Fit::Substring,
        };
        Some((fit, (self.words, name.len())))
    }

    /// How the item fits, if its name does not [hold](Self::holds) what was typed.
    fn fits_loosely(&self, typed: &str, finder: &Finder<'_>) -> Option<(Fit, Cost)> {
        let fit = match spread(&self.name, typed) {
            Some(spread) => (Fit::Fuzzy, (spread, 0)),
            None => finder.find(self.description.as_bytes()).map(|_| (Fit::Description, (0, 0)))?,
        };
        self.holds(finder).is_none().then_some(fit)
    }
}

/// Over how many characters of `name` those of `typed` lie, if they are there in order and near one another.
fn spread(name: &str, typed: &str) -> Option<usize> {
    let mut letters = name.chars().enumerate();
    let mut places = typed.chars().map(|wanted| letters.find(|&(_, c)| c == wanted).map(|(at, _)| at));
    let first = places.next()??;
    let spread = places.try_fold(first, |_, place| place)? - first + 1;
    (spread <= MAX_SPREAD * typed.chars().count()).then_some(spread)
}

/// Lowers each letter by itself. `str::to_lowercase` gives a Greek sigma another form at the end of a word, so the
/// start of a name would no longer match the whole.
fn lowercase(text: &str) -> String {
    text.replace('Σ', "σ").to_lowercase().replace('ς', "σ")
}
