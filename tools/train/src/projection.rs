//! Narrowing the teacher's vectors to the table's width.

use ndarray::{Array1, Array2, Axis, s};

/// Enough rounds of subspace iteration for the kept variance to settle.
const ROUNDS: usize = 40;
/// About this many vectors are enough to find the principal axes.
const SAMPLE: usize = 40_000;

/// Centres vectors and keeps their principal subspace.
pub struct Projection {
    mean: Array1<f32>,
    axes: Array2<f32>,
}

impl Projection {
    pub fn fit(vectors: &Array2<f32>, width: usize, random: &mut fastrand::Rng) -> Self {
        let sample = vectors.slice(s![..;vectors.nrows().div_ceil(SAMPLE), ..]);
        let mean = sample.sum_axis(Axis(0)) / sample.nrows() as f32;
        let centred = &sample - &mean;
        let covariance = centred.t().dot(&centred);
        let mut noise = |columns| orthonormal(Array2::from_shape_simple_fn((width, columns), || random.f32() - 0.5));
        let axes = (0..ROUNDS).fold(noise(vectors.ncols()), |axes, _| orthonormal(axes.dot(&covariance)));
        // A random rotation spreads the variance evenly, so that every dimension survives rounding to four bits.
        Self { mean, axes: noise(width).dot(&axes) }
    }

    /// The narrowed vectors, of unit length.
    pub fn apply(&self, vectors: Array2<f32>) -> Array2<f32> {
        let mut narrowed = (vectors - &self.mean).dot(&self.axes.t());
        for mut row in narrowed.rows_mut() {
            row /= row.dot(&row).sqrt();
        }
        narrowed
    }
}

/// Gram-Schmidt over the rows.
fn orthonormal(mut rows: Array2<f32>) -> Array2<f32> {
    for i in 0..rows.nrows() {
        let mut row = rows.row(i).to_owned();
        for earlier in rows.rows().into_iter().take(i) {
            let overlap = row.dot(&earlier);
            row.scaled_add(-overlap, &earlier);
        }
        rows.row_mut(i).assign(&(&row / row.dot(&row).sqrt()));
    }
    rows
}
