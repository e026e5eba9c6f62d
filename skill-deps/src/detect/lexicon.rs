//! Finding which kinds of phrase a text holds, in one pass.

use std::marker::PhantomData;

use aho_corasick::AhoCorasick;

/// The kinds of phrase that a text holds. A kind converts to its own bit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Signals<K>(u16, PhantomData<K>);

impl<K: Into<u16>> Signals<K> {
    pub(super) fn has(self, kind: K) -> bool {
        self.0 & kind.into() != 0
    }
}

/// Lists of phrases, each of one kind `K`, made ready to be searched for all at once.
pub(super) struct Lexicon<K> {
    phrases: AhoCorasick,
    kinds: Vec<K>,
}

impl<K: Copy + Into<u16>> Lexicon<K> {
    /// Takes each kind's phrases, separated by commas. One in ASCII matches whole words, or with a final `*` the start
    /// of a word. Any other matches anywhere, since its script may not set words apart.
    pub(super) fn new(lists: &[(K, &str)]) -> Self {
        let pattern = |phrase: &str| match phrase.strip_suffix('*') {
            Some(stem) => format!(" {stem}"),
            None if phrase.is_ascii() => format!(" {phrase} "),
            None => phrase.to_owned(),
        };
        let entries =
            lists.iter().flat_map(|&(kind, list)| list.split(", ").map(move |phrase| (pattern(phrase), kind)));
        let (patterns, kinds): (Vec<_>, _) = entries.unzip();
        Self { phrases: AhoCorasick::new(patterns).expect("a few hundred short phrases fit"), kinds }
    }

    pub(super) fn find(&self, text: &str) -> Signals<K> {
        let plain = plain(text);
        let kinds = self.phrases.find_overlapping_iter(&plain).map(|found| self.kinds[found.pattern()].into());
        Signals(kinds.fold(0, |bits, bit| bits | bit), PhantomData)
    }
}

/// The words of `text` in lowercase, with one space around each. A hyphen does not part words, so a compound such as
/// `search-first` holds no phrase.
pub(super) fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len() + 2);
    plain.push(' ');
    for word in text.split(|c: char| !c.is_alphanumeric() && c != '-').map(|word| word.trim_matches('-')) {
        if !word.is_empty() {
            plain.push_str(word);
            plain.push(' ');
        }
    }
    plain.make_ascii_lowercase();
    plain
}
