//! The compiled-in table of word vectors, which `tools/train` makes.
//!
//! A word is spelled with one or more *pieces* from a fixed vocabulary, and each piece has a row of numbers. The vector
//! of a word or a text is the sum of its pieces' rows. Without the `embedding` feature there are no rows, and the
//! vocabulary serves only to tell words from typos.

mod layout;
mod vocabulary;

use std::sync::LazyLock;

use multiversion::multiversion;
use skill_core::terms::{fold, is_stop_word, words};

use layout::{DIMENSIONS, ROW_BYTES, ZERO_LEVEL};
use vocabulary::{Piece, Vocabulary};

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(include_str!("pieces.txt")));
#[cfg(feature = "embedding")]
static ROWS: &[[u8; ROW_BYTES]] = include_bytes!("rows.bin").as_chunks().0;
#[cfg(not(feature = "embedding"))]
static ROWS: &[[u8; ROW_BYTES]] = &[];

/// Ends each word of [`SpelledWords`].
const END_OF_WORD: Piece = Piece::MAX;
/// Comparing words takes time in proportion to both counts, so only this many of a description's and of a request's
/// are compared. The first ones say the most.
const MAX_DESCRIBED_WORDS: usize = 40;
const MAX_REQUEST_WORDS: usize = 16;
/// The pieces of a word are added up in whole numbers, each weighted with up to this many.
const PIECE_WEIGHT: f32 = 16.0;

/// The vector of `text`. It is empty if there are no rows.
pub(super) fn embed(text: &str) -> Vec<f32> {
    if ROWS.is_empty() { Vec::new() } else { sum(&VOCABULARY.bag(words(text))).to_vec() }
}

/// How much `word` says about a text's subject: about 1 for a usual word, and near 0 for filler.
pub(super) fn importance(word: &str) -> f32 {
    let mut pieces = Vec::new();
    VOCABULARY.pieces(word, &mut pieces);
    if pieces.is_empty() || ROWS.is_empty() { 1.0 } else { importance_of(&pieces) }
}

/// Training makes the rows of telling words long, and those of filler short.
fn importance_of(pieces: &[Piece]) -> f32 {
    pieces.iter().map(|&piece| row(piece).0.powi(2)).sum::<f32>().sqrt()
}

/// The distinct words of a text, without stop words, as their pieces.
pub(super) struct SpelledWords(pub Vec<Piece>);

impl SpelledWords {
    pub(super) fn new<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        Self::at_most(MAX_DESCRIBED_WORDS, words)
    }

    fn at_most<'a>(count: usize, words: impl Iterator<Item = &'a str>) -> Self {
        let (mut all, mut seen) = (Self(Vec::new()), Vec::new());
        for word in words.map(fold).filter(|word| !ROWS.is_empty() && !is_stop_word(word)) {
            if seen.len() == count {
                break;
            } else if !seen.contains(&word) {
                VOCABULARY.pieces(&word, &mut all.0);
                all.0.push(END_OF_WORD);
                seen.push(word);
            }
        }
        all
    }

    fn iter(&self) -> impl Iterator<Item = &[Piece]> {
        self.0.split(|&piece| piece == END_OF_WORD).filter(|word| !word.is_empty())
    }
}

/// The vectors of a request's words, for comparing word with word.
pub(super) struct WordVectors(Vec<WordVector>);

impl WordVectors {
    pub(super) fn new<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        Self(SpelledWords::at_most(MAX_REQUEST_WORDS, words).iter().map(WordVector::new).collect())
    }

    /// How much of `described` these words say, in the same words or in like ones, from 0 to 1. Each described word
    /// counts by its importance and by its cosine with the nearest of these. Without rows there is no answer.
    pub(super) fn cover(&self, described: &SpelledWords) -> Option<f32> {
        // Starting from one word that is not said keeps a very short description from being covered too easily.
        let (mut said, mut total) = (0.0, 1.0);
        for word in described.iter() {
            let importance = importance_of(word);
            said += importance * nearest_cosine(word, &self.0);
            total += importance;
        }
        (!ROWS.is_empty()).then_some(said / total)
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn nearest_cosine(word: &[Piece], others: &[WordVector]) -> f32 {
    let word = WordVector::new(word);
    let mut nearest = 0.0_f32;
    for other in others {
        nearest = nearest.max(product(&word.values, &other.values) * other.scale);
    }
    nearest * word.scale
}

/// The direction of one word: `values` times `scale` has a length of 1.
struct WordVector {
    values: [i16; DIMENSIONS],
    scale: f32,
}

impl WordVector {
    #[inline(always)]
    fn new(word: &[Piece]) -> Self {
        let mut values = [0; DIMENSIONS];
        let (low, high) = values.split_at_mut(DIMENSIONS / 2);
        let importance = importance_of(word);
        for (step, levels) in word.iter().map(|&piece| row(piece)) {
            let weight = (PIECE_WEIGHT * step / importance) as i16;
            let value = |level: u8| (2 * i16::from(level) - (2.0 * ZERO_LEVEL) as i16) * weight;
            for ((low, high), byte) in low.iter_mut().zip(&mut *high).zip(levels) {
                *low += value(byte & 0xf);
                *high += value(byte >> 4);
            }
        }
        Self { scale: product(&values, &values).max(1.0).sqrt().recip(), values }
    }
}

#[inline(always)]
fn product(a: &[i16; DIMENSIONS], b: &[i16; DIMENSIONS]) -> f32 {
    a.iter().zip(b).fold(0_i32, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b))) as f32
}

/// The distance between a row's levels, and the levels.
#[inline]
fn row(piece: Piece) -> (f32, &'static [u8; DIMENSIONS / 2]) {
    let [a, b, c, d, levels @ ..] = &ROWS[usize::from(piece)];
    (f32::from_le_bytes([*a, *b, *c, *d]), levels)
}

/// Each dimension is summed in the same order on every processor, so all give the same result.
#[multiversion(targets("x86_64+avx2"))]
fn sum(bag: &[(Piece, f32)]) -> [f32; DIMENSIONS] {
    let mut sum = [0.0; DIMENSIONS];
    let (low, high) = sum.split_at_mut(DIMENSIONS / 2);
    for &(piece, weight) in bag {
        let (step, levels) = row(piece);
        for ((low, high), byte) in low.iter_mut().zip(&mut *high).zip(levels) {
            *low += (f32::from(byte & 0xf) - ZERO_LEVEL) * (step * weight);
            *high += (f32::from(byte >> 4) - ZERO_LEVEL) * (step * weight);
        }
    }
    sum
}
