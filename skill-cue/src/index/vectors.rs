//! Meanings rounded to bytes, and comparing one with many.
//!
//! A byte for each dimension takes a quarter of the memory of floats. Sums of bytes are also exact, so every processor
//! gives the same ranking.

use multiversion::multiversion;

use super::embedder::Meaning;

/// A vector is scaled to at most this length before it is rounded. Its square fits 16 bits, and so does the product of
/// any two vectors.
const MAX_LENGTH: f32 = 181.0;
/// How many vectors are compared side by side. The compiler turns that into a few wide instructions.
const LANES: usize = 64;

/// A direction: `values` times `scale` is a vector of length 1, unless there are no values.
#[derive(Default)]
pub(super) struct Vector {
    values: Vec<i8>,
    scale: f32,
}

impl Vector {
    pub(super) fn new(Meaning(floats): &Meaning) -> Self {
        let largest = floats.iter().map(|value| value.abs()).fold(0.0, f32::max);
        // Rounding adds at most a half to a value, and at most doubles it.
        let length = (MAX_LENGTH - 0.5 * (floats.len() as f32).sqrt()).max(MAX_LENGTH / 2.0);
        let levels_per_unit = length.min(f32::from(i8::MAX) / largest);
        let round = |value: &f32| (value * levels_per_unit + 0.5_f32.copysign(*value)) as i8;
        let values: Vec<i8> = floats.iter().map(round).collect();
        let squares: f32 = values.iter().map(|&value| f32::from(value).powi(2)).sum();
        if squares > 0.0 { Self { values, scale: squares.sqrt().recip() } } else { Self::default() }
    }

    pub(super) fn to_floats(&self) -> Vec<f32> {
        self.values.iter().map(|&value| f32::from(value) * self.scale).collect()
    }
}

/// Many vectors, in blocks of [`LANES`]. A block holds its vectors' first dimensions, then their second, and so on.
///
/// Comparing a request with every skill is the largest part of a search in a large library, and this layout makes it
/// several times as fast as keeping each vector in one piece.
#[derive(Default)]
pub(super) struct Vectors {
    width: usize,
    values: Vec<[i8; LANES]>,
    scales: Vec<f32>,
}

impl Vectors {
    pub(super) fn new(vectors: &[Vector]) -> Self {
        let width = vectors.iter().map(|vector| vector.values.len()).max().unwrap_or(0);
        let mut values = vec![[0; LANES]; width * vectors.len().div_ceil(LANES)];
        for (at, vector) in vectors.iter().enumerate() {
            let block = &mut values[at / LANES * width..];
            block.iter_mut().zip(&vector.values).for_each(|(lanes, &value)| lanes[at % LANES] = value);
        }
        Self { width, values, scales: vectors.iter().map(|vector| vector.scale).collect() }
    }

    pub(super) fn get(&self, at: usize) -> Vector {
        let block = &self.values[at / LANES * self.width..][..self.width];
        Vector { values: block.iter().map(|lanes| lanes[at % LANES]).collect(), scale: self.scales[at] }
    }

    /// The cosine of `vector` with each of these.
    pub(super) fn cosines(&self, vector: &Vector) -> Vec<f32> {
        let mut cosines = self.scales.clone();
        for (cosines, block) in cosines.chunks_mut(LANES).zip(self.values.chunks_exact(self.width.max(1))) {
            let products = products(block, &vector.values);
            cosines.iter_mut().zip(products).for_each(|(cosine, product)| *cosine *= f32::from(product) * vector.scale);
        }
        cosines
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn products(block: &[[i8; LANES]], values: &[i8]) -> [i16; LANES] {
    let mut products = [0_i16; LANES];
    for (lanes, &value) in block.iter().zip(values) {
        for lane in 0..LANES {
            products[lane] = products[lane].wrapping_add(i16::from(lanes[lane]) * i16::from(value));
        }
    }
    products
}

#[cfg(feature = "fs")]
impl Vectors {
    pub(super) fn len(&self) -> usize {
        self.scales.len()
    }

    pub(super) fn write(&self, file: &mut skill_core::fs::CacheWriter) -> std::io::Result<()> {
        file.array(&[self.width])?;
        file.array(&self.values)?;
        file.array(&self.scales)
    }

    pub(super) fn read(file: &mut skill_core::fs::CacheReader) -> std::io::Result<Self> {
        let [width] = file.exactly()?;
        Ok(Self { width, values: file.array()?, scales: file.array()? })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_cosine_of_bytes_is_near_that_of_floats(pairs in prop::collection::vec((-1.0..1.0_f32, -1.0..1.0_f32), 1..300)) {
            let (a, b): (Vec<f32>, Vec<f32>) = pairs.into_iter().unzip();
            let [a, b] = [a, b].map(|values| Meaning::blend([(&Meaning(values), 1.0)]));
            let vectors = Vectors::new(&[Vector::default(), Vector::new(&a)]);
            // A vector's product with itself is the largest that the sums must hold.
            prop_assert!((vectors.cosines(&Vector::new(&a))[1] - 1.0).abs() < 0.001);
            let cosines = vectors.cosines(&Vector::new(&b));
            prop_assert!(cosines[0] == 0.0 && (cosines[1] - a.cosine(&b)).abs() < 0.02);
        }
    }
}
