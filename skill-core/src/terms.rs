//! Splitting text into the terms that searches compare.

use rust_stemmers::{Algorithm, Stemmer};

const STOP_WORDS: [&str; 14] =
    ["a", "an", "and", "for", "in", "is", "it", "of", "on", "or", "that", "the", "to", "with"];

/// Calls `visit` with each term of `text`, in order: lower-cased and stemmed, without stop words.
pub fn for_each_term(text: &str, mut visit: impl FnMut(&str)) {
    let stemmer = Stemmer::create(Algorithm::English);
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let word = word.to_lowercase();
        if !STOP_WORDS.contains(&word.as_str()) {
            visit(&stemmer.stem(&word));
        }
    }
}

/// The terms of `text`, in order and with repeats. See [`for_each_term`].
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_term(text, |term| terms.push(term.to_owned()));
    terms
}
