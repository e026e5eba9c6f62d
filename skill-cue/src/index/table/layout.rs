//! How `rows.bin` holds one vector for each piece. The trainer compiles this same file.
//!
//! A row is a little-endian `f32`, the distance between levels, and then a four-bit level for each dimension: the
//! first half of the dimensions in the low bits of the bytes, and the second half in the high bits. The
//! median row's distance is 1.

pub(crate) const DIMENSIONS: usize = 192;
pub(crate) const ROW_BYTES: usize = size_of::<f32>() + DIMENSIONS / 2;
/// The level that stands for zero, midway between the sixteen.
pub(crate) const ZERO_LEVEL: f32 = 7.5;
