//! What the wording of a prompt says, whatever its subject: whether it sets a task, and whether it reports a fault.
//!
//! "Hmm, why is that still there?" and "Draft a plan for the launch" differ most in the small words that a search
//! ignores. So the [`Model`] has a weight for each common word and pair of words, and a prompt's weights are added up.

use super::lexicon::hash;
use super::model::Model;
use super::phrases::phrase;

/// A stem, a stop word, a punctuation mark, or two words in a row, as a hash.
pub(super) type Token = u64;

/// The name of the token that stands before a text's first word.
pub(super) const START: &str = "^";
/// The name of the token whose weights are added once for every prompt.
pub(super) const EVERY_PROMPT: &str = "(every-prompt)";
/// The name of the token whose weights are added in proportion to the words that the model does not have.
pub(super) const OTHER_WORDS: &str = "(other-words)";
/// The marks that are tokens, and their names.
pub(super) const MARKS: [(char, &str); 4] = [('?', "?"), ('`', "`"), ('@', "@"), ('\n', "(newline)")];

/// The token with this name in the model's file, where a space separates the words of a pair.
pub(super) fn token_named(name: &str) -> Token {
    name.split_once(' ').map_or_else(|| hash(name), |(first, second)| pair(hash(first), hash(second)))
}

fn pair(first: Token, second: Token) -> Token {
    phrase(first as u32, second as u32)
}

/// The tokens of a text, from which the model judges its manner.
#[derive(Clone, Default)]
pub(super) struct Wording {
    words: Vec<Token>,
    marks: Vec<Token>,
}

impl Wording {
    /// Starts with the marks of `text`. The caller adds its words, since it stems them anyway.
    pub(super) fn new(text: &str) -> Self {
        let marks = MARKS.iter().filter(|(mark, _)| text.contains(*mark)).map(|(_, name)| hash(name)).collect();
        Self { words: Vec::new(), marks }
    }

    pub(super) fn push(&mut self, word: Token) {
        self.words.push(word);
    }

    /// Each distinct token with how much it counts. Tokens count for less in a longer text, so that length alone
    /// decides nothing.
    pub(super) fn tokens(&self, model: &Model) -> Vec<(Token, f32)> {
        let distinct = |mut tokens: Vec<Token>| {
            tokens.sort_unstable();
            tokens.dedup();
            tokens
        };
        let words = distinct(self.words.clone());
        let previous = [hash(START)].into_iter().chain(self.words.iter().copied());
        let pairs = previous.zip(&self.words).map(|(first, &second)| pair(first, second));
        let pairs = distinct(pairs.filter(|pair| model.tokens.contains_key(pair)).collect());
        let count = words.len().max(1) as f32;
        let others = words.iter().filter(|word| !model.tokens.contains_key(word)).count() as f32;
        let tokens = words.iter().chain(&pairs).chain(&self.marks).map(|&token| (token, count.sqrt().recip()));
        tokens.chain([(hash(OTHER_WORDS), others / count), (hash(EVERY_PROMPT), 1.0)]).collect()
    }

    /// How much the text sounds like a task rather than ordinary talk, as the logarithm of the odds.
    pub(super) fn task_odds(&self, model: &Model) -> f32 {
        self.tokens(model).iter().filter_map(|(token, count)| Some(model.tokens.get(token)?.task * count)).sum()
    }

    pub(super) fn reports_a_fault(&self, model: &Model) -> bool {
        let weights =
            self.tokens(model).into_iter().filter_map(|(token, count)| Some(model.tokens.get(&token)?.fault * count));
        weights.sum::<f32>() > 0.0
    }
}
