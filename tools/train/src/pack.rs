//! Rounding the table to four bits a value.

use ndarray::{Array2, ArrayView1};

use crate::layout::{DIMENSIONS, ROW_BYTES, ZERO_LEVEL};

/// The distance between sixteen even levels that loses least of a normal distribution, in standard deviations.
const STEP_PER_DEVIATION: f32 = 0.335;

/// The contents of `rows.bin`.
pub fn pack(rows: &Array2<f32>) -> Vec<u8> {
    let mut steps: Vec<f32> = rows.rows().into_iter().map(step).collect();
    let median = *steps.select_nth_unstable_by(rows.nrows() / 2, f32::total_cmp).1;
    let mut bytes = Vec::with_capacity(rows.nrows() * ROW_BYTES);
    bytes.extend((rows / median).rows().into_iter().flat_map(pack_row));
    bytes
}

fn step(row: ArrayView1<f32>) -> f32 {
    STEP_PER_DEVIATION * (row.dot(&row) / DIMENSIONS as f32).sqrt()
}

fn pack_row(row: ArrayView1<f32>) -> Vec<u8> {
    let step = step(row);
    let level = |at: usize| (row[at] / step + ZERO_LEVEL).round().clamp(0.0, 15.0) as u8;
    let levels = (0..DIMENSIONS / 2).map(|at| level(at) | level(at + DIMENSIONS / 2) << 4);
    step.to_le_bytes().into_iter().chain(levels).collect()
}
