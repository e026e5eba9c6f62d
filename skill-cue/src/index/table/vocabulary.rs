//! WordPiece: a word as the longest known pieces that spell it. The trainer compiles this same file.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashMapExt};
use skill_core::terms::{fold, parts};

/// Marks a piece that continues a word.
pub(crate) const CONTINUATION: &str = "##";
/// Longer words are hashes and encoded data, and splitting one takes quadratic time.
const LONGEST_WORD: usize = 40;

/// A piece's line in the vocabulary, and so its row in the table.
pub(crate) type Piece = u16;

/// The pieces that words are spelled with, by their [`key`].
pub(crate) struct Vocabulary {
    starts: HashMap<u64, Piece>,
    continuations: HashMap<u64, Piece>,
}

/// Comparing hashes saves a second read from memory, for the piece's text.
#[inline]
fn key(piece: &str) -> u64 {
    foldhash::fast::FixedState::default().hash_one(piece)
}

impl Vocabulary {
    /// Reads one piece a line.
    pub(crate) fn new(lines: &str) -> Self {
        let mut starts = HashMap::with_capacity(lines.len() / 7);
        let mut continuations = HashMap::new();
        for (piece, line) in (0..=Piece::MAX).zip(lines.lines()) {
            match line.strip_prefix(CONTINUATION) {
                Some(rest) => continuations.insert(key(rest), piece),
                None => starts.insert(key(line), piece),
            };
        }
        Self { starts, continuations }
    }

    /// The distinct pieces of `words`, each weighted by the square root of its count.
    pub(crate) fn bag<'w>(&self, words: impl Iterator<Item = &'w str>) -> Vec<(Piece, f32)> {
        let mut pieces = Vec::with_capacity(32);
        words.for_each(|word| self.pieces(word, &mut pieces));
        pieces.sort_unstable();
        pieces.chunk_by(|a, b| a == b).map(|run| (run[0], (run.len() as f32).sqrt())).collect()
    }

    /// The piece that is all of a lower-case word.
    pub(crate) fn whole(&self, word: &str) -> Option<Piece> {
        self.starts.get(&key(word)).copied()
    }

    /// Appends the pieces of a word as written. One that is not known whole is split by case first.
    pub(crate) fn pieces(&self, word: &str, pieces: &mut Vec<Piece>) {
        match self.whole(&fold(word)) {
            Some(piece) => pieces.push(piece),
            None => parts(word).for_each(|part| self.spell(&fold(part), pieces)),
        }
    }

    /// Appends the pieces of a lower-case word, or nothing if they cannot spell all of it.
    pub(crate) fn spell(&self, word: &str, pieces: &mut Vec<Piece>) {
        if word.len() > LONGEST_WORD {
            return;
        }
        let before = pieces.len();
        let (mut rest, mut known) = (word, &self.starts);
        while !rest.is_empty() {
            let longest = (1..=rest.len()).rev().find_map(|end| Some((end, *known.get(&key(rest.get(..end)?))?)));
            let Some((end, piece)) = longest else {
                return pieces.truncate(before);
            };
            pieces.push(piece);
            (rest, known) = (&rest[end..], &self.continuations);
        }
    }
}
