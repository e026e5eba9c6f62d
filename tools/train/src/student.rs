//! The table being trained: a text's vector is the normalised, weighted sum of its pieces' rows.

use foldhash::HashMap;
use ndarray::{Array1, Array2, Axis};

use crate::vocabulary::Piece;

/// A text as weighted pieces.
pub type Bag = Vec<(Piece, f32)>;

/// Damps a row's first steps.
const FIRST_HISTORY: f32 = 0.1;
/// Keeps the gradient of an empty text finite.
const SHORTEST_SUM: f32 = 0.01;

pub struct Student {
    pub rows: Array2<f32>,
    /// Each row's summed squared gradients, for AdaGrad: rare pieces take larger steps.
    history: Vec<f32>,
    gradients: HashMap<Piece, Array1<f32>>,
}

/// Unit vectors for a batch of bags, with what is needed to learn from them.
pub struct Encoded<'a> {
    pub vectors: Array2<f32>,
    lengths: Vec<f32>,
    bags: &'a [Bag],
}

impl Student {
    pub fn new(rows: Array2<f32>) -> Self {
        Self { history: vec![FIRST_HISTORY; rows.nrows()], rows, gradients: HashMap::default() }
    }

    fn sum(&self, bag: &Bag) -> (Array1<f32>, f32) {
        let mut sum = Array1::zeros(self.rows.ncols());
        bag.iter().for_each(|&(piece, weight)| sum.scaled_add(weight, &self.rows.row(piece.into())));
        let length = sum.dot(&sum).sqrt().max(SHORTEST_SUM);
        (sum, length)
    }

    /// One bag in which each of `parts` has the given share, whatever its length.
    pub fn blend(&self, parts: &[(&Bag, f32)]) -> Bag {
        let mut blended = Bag::new();
        for &(part, share) in parts {
            let scale = share / self.sum(part).1;
            blended.extend(part.iter().map(|&(piece, weight)| (piece, weight * scale)));
        }
        blended
    }

    pub fn encode<'a>(&self, bags: &'a [Bag]) -> Encoded<'a> {
        let mut vectors = Array2::zeros((bags.len(), self.rows.ncols()));
        let mut lengths = Vec::new();
        for (bag, mut vector) in bags.iter().zip(vectors.rows_mut()) {
            let (sum, length) = self.sum(bag);
            vector.assign(&(sum / length));
            lengths.push(length);
        }
        Encoded { vectors, lengths, bags }
    }

    /// Notes that each encoded vector should move towards its row of `pull`.
    pub fn pull(&mut self, encoded: &Encoded, pull: &Array2<f32>) {
        for (i, (vector, pull)) in encoded.vectors.axis_iter(Axis(0)).zip(pull.rows()).enumerate() {
            let gradient = (&pull - &vector * vector.dot(&pull)) / encoded.lengths[i];
            for &(piece, weight) in &encoded.bags[i] {
                let total = self.gradients.entry(piece).or_insert_with(|| Array1::zeros(gradient.len()));
                total.scaled_add(weight, &gradient);
            }
        }
    }

    /// Moves the rows by everything noted since the last step.
    pub fn step(&mut self, rate: f32) {
        for (piece, gradient) in self.gradients.drain() {
            let history = &mut self.history[usize::from(piece)];
            *history += gradient.dot(&gradient);
            self.rows.row_mut(piece.into()).scaled_add(rate / history.sqrt(), &gradient);
        }
    }
}
