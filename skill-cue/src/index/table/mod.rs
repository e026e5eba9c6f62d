//! The compiled-in table of word vectors, which `tools/train` makes.

mod layout;
mod vocabulary;

use std::sync::LazyLock;

use multiversion::multiversion;
use skill_core::terms::words;

use super::Embedder;
use layout::{DIMENSIONS, ROW_BYTES, ZERO_LEVEL};
use vocabulary::{Piece, Vocabulary};

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| Vocabulary::new(include_str!("pieces.txt")));
static ROWS: &[[u8; ROW_BYTES]] = include_bytes!("rows.bin").as_chunks().0;

/// Embeds a text as the sum of its pieces' rows.
pub(super) struct Table;

impl Embedder for Table {
    fn embed(&self, text: &str) -> Vec<f32> {
        sum(&VOCABULARY.bag(words(text))).to_vec()
    }

    /// Training makes the rows of telling words long, and those of filler short.
    fn importance(&self, word: &str) -> f32 {
        let mut pieces = Vec::new();
        VOCABULARY.pieces(word, &mut pieces);
        let squares: f32 = pieces.iter().map(|&piece| row(piece).0.powi(2)).sum();
        if pieces.is_empty() { 1.0 } else { squares.sqrt() }
    }
}

#[inline]
fn row(piece: Piece) -> (f32, &'static [u8; DIMENSIONS / 2]) {
    let [a, b, c, d, levels @ ..] = &ROWS[usize::from(piece)];
    (f32::from_le_bytes([*a, *b, *c, *d]), levels)
}

/// Each dimension is summed in the same order on every processor, so all give the same result.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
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
