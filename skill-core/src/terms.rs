//! Splitting text into the terms that searches compare.
//!
//! Terms are lower-case English stems without accents or stop words. `snake_case` and `camelCase` are split, `C++` and
//! `C#` stay apart, and scripts written without spaces become overlapping pairs of characters.
//!
//! [`terms()`] and [`for_each_term`] do the whole job. Stemming is most of its cost, so a caller with much text can
//! take the [`words`] and remember the [`word_terms`] of each.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;

/// Longer runs of letters are hashes and encoded data, which nobody searches for.
const LONGEST_TERM: usize = 64;

/// The terms of `text`, in order and with repeats.
///
/// ```
/// assert_eq!(skill_core::terms("Fixing the C++ build_errors"), ["fix", "c++", "build", "error"]);
/// ```
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_term(text, |term| terms.push(term.to_owned()));
    terms
}

/// Calls `visit` with each of the [`terms()`] of `text`.
#[doc(hidden)]
pub fn for_each_term(text: &str, mut visit: impl FnMut(&str)) {
    words(text).for_each(|word| word_terms(word, &mut visit));
}

/// The runs of letters and digits in `text`, as written, each with its `++` or `#` if it ends in one.
#[inline]
#[doc(hidden)]
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(is_of_a_word)?..];
        let mut end = rest.find(|c| !is_of_a_word(c)).unwrap_or(rest.len());
        if end == 1 {
            end += ["++", "#"].iter().find(|sign| rest[1..].starts_with(*sign)).map_or(0, |sign| sign.len());
        }
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
}

/// The parts of one word, split where its case or script changes: `parseHTTPHeader` has three, `APIs` one.
#[doc(hidden)]
pub fn parts(word: &str) -> impl Iterator<Item = &str> {
    let mut rest = word;
    std::iter::from_fn(move || {
        let mut chars = rest.char_indices();
        let (_, mut previous) = chars.next()?;
        let boundary = chars.find(|&(at, c)| {
            let after = &rest[at + c.len_utf8()..];
            let ends_acronym = || previous.is_uppercase() && after != "s" && after.starts_with(char::is_lowercase);
            let splits = is_unspaced(previous) != is_unspaced(c)
                || c.is_uppercase() && (previous.is_lowercase() || ends_acronym());
            previous = c;
            splits
        });
        let part;
        (part, rest) = rest.split_at(boundary.map_or(rest.len(), |(at, _)| at));
        Some(part)
    })
}

/// `word` in lower case, without accents, and with full-width and other compatibility forms made plain.
#[doc(hidden)]
pub fn fold(word: &str) -> Cow<'_, str> {
    if !word.is_ascii() && !word.chars().all(has_one_form) {
        word.nfkd().flat_map(char::to_lowercase).filter(|&c| !is_accent(c)).nfc().collect::<String>().into()
    } else if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
        word.to_ascii_lowercase().into()
    } else {
        word.into()
    }
}

/// Calls `emit` with each term of one word. `GitHub` gives `github` as well as `git` and `hub`, as people type both.
#[doc(hidden)]
pub fn word_terms(word: &str, mut emit: impl FnMut(&str)) {
    if word.len() <= LONGEST_TERM && word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
        return stem(word, &mut emit);
    }
    for run in word.split(is_unspaced).filter(|run| !run.is_empty() && run.len() <= LONGEST_TERM) {
        stem(run, &mut emit);
        parts(run).filter(|part| part.len() < run.len()).for_each(|part| stem(part, &mut emit));
    }
    for run in word.split(|c| !is_unspaced(c)).filter(|run| !run.is_empty()) {
        character_pairs(&fold(run), &mut emit);
    }
}

fn stem(word: &str, emit: &mut impl FnMut(&str)) {
    let word = fold(word);
    if !word.is_empty() && !is_stop_word(&word) {
        emit(&Stemmer::create(Algorithm::English).stem(&word));
    }
}

fn character_pairs(run: &str, emit: &mut impl FnMut(&str)) {
    let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
    if bounds.len() == 2 {
        emit(run);
    }
    bounds.windows(3).for_each(|pair| emit(&run[pair[0]..pair[2]]));
}

#[inline]
fn is_of_a_word(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    // Dashes, arrows, box drawing and the like.
    let is_sign = matches!(c, '\u{2010}'..='\u{205e}' | '\u{2190}'..='\u{23ff}' | '\u{2500}'..='\u{2775}');
    has_one_form(c) || !is_sign && (c.is_alphanumeric() || is_accent(c) || is_voicing_mark(c))
}

/// Common ideographs and Korean syllables, which need none of the slow tables.
fn has_one_form(c: char) -> bool {
    matches!(c, '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}')
}

fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}')
}

/// The marks that a decomposed Japanese syllable ends in.
fn is_voicing_mark(c: char) -> bool {
    matches!(c, '\u{3099}' | '\u{309a}')
}

/// Thai, Chinese and Japanese, which put no spaces between words, and Korean, which joins particles to them.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether a lower-case word is too common in English to be a term.
#[rustfmt::skip]
#[doc(hidden)]
pub fn is_stop_word(word: &str) -> bool {
    matches!(word,
        "a" | "about" | "above" | "after" | "again" | "all" | "also" | "am" | "an" | "and" | "any" | "are" | "as" | "at"
        | "be" | "because" | "been" | "before" | "being" | "below" | "between" | "both" | "but" | "by" | "can" | "could"
        | "d" | "did" | "do" | "does" | "doing" | "don" | "down" | "during" | "each" | "few" | "for" | "from"
        | "further" | "had" | "has" | "have" | "having" | "he" | "her" | "here" | "hers" | "him" | "his" | "how" | "i"
        | "if" | "in" | "into" | "is" | "it" | "its" | "just" | "ll" | "m" | "me" | "more" | "most" | "my" | "no"
        | "nor" | "not" | "now" | "of" | "off" | "on" | "once" | "only" | "or" | "other" | "our" | "ours" | "out"
        | "over" | "own" | "please" | "re" | "s" | "same" | "she" | "should" | "so" | "some" | "such" | "t" | "than"
        | "that" | "the" | "their" | "theirs" | "them" | "then" | "there" | "these" | "they" | "this" | "those"
        | "through" | "to" | "too" | "under" | "until" | "up" | "us" | "ve" | "very" | "was" | "we" | "were" | "what"
        | "when" | "where" | "which" | "while" | "who" | "whom" | "why" | "will" | "with" | "would" | "you" | "your"
        | "yours")
}
