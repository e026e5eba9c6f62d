//! Meanings as vectors of bytes, and the scan that compares one with many.

use multiversion::multiversion;

/// How many vectors are scanned side by side, which the compiler turns into a few SIMD instructions.
const LANES: usize = 64;
/// How many dimensions are summed in 16 bits, which is twice as fast as in 32.
const SPAN: usize = 64;
/// The longest that a vector's bytes may be within one span. Rounding adds at most 4, and 181 squared fits 16 bits.
const SPAN_LENGTH: f32 = 176.9;

/// Turns text into a vector, so that an [`Index`](crate::Index) can match meanings as well as words.
///
/// The index asks for up to four vectors for each skill and a few hundred to calibrate itself, from several threads,
/// then one or two for each search. A closure from `&str` to `Vec<f32>` is an embedder.
pub trait Embedder: Send + Sync {
    /// The vector of `text`, of any magnitude. Texts of like meaning should have a high cosine and unrelated ones a
    /// cosine near zero. An empty vector says that the meaning is unknown; all others have one length.
    fn embed(&self, text: &str) -> Vec<f32>;

    /// How much `word` says about a text's subject: 1 for a usual word, near 0 for filler. It is asked of each
    /// word of each name and description.
    fn importance(&self, word: &str) -> f32 {
        let _ = word;
        1.0
    }
}

impl<F: Fn(&str) -> Vec<f32> + Send + Sync> Embedder for F {
    fn embed(&self, text: &str) -> Vec<f32> {
        self(text)
    }
}

/// A vector of unit length, or of none: `values` times `scale`.
#[derive(Default)]
pub(super) struct Vector {
    values: Vec<i8>,
    scale: f32,
}

/// What a text means: a vector of unit length, or an empty one.
pub(super) struct Meaning(Vec<f32>);

impl Meaning {
    pub(super) fn of(text: &str, embedder: &dyn Embedder) -> Self {
        let mut vector = if text.is_empty() { Vec::new() } else { embedder.embed(text) };
        let scale = length(&vector).recip();
        vector.iter_mut().for_each(|value| *value *= scale);
        Self(if scale.is_normal() { vector } else { Vec::new() })
    }

    pub(super) fn cosine(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}

impl Vector {
    /// The direction of several meanings together, each pulling with its weight.
    pub(super) fn blend(parts: &[(Meaning, f32)]) -> Self {
        let width = parts.iter().map(|(meaning, _)| meaning.0.len()).max().unwrap_or(0);
        let mut sum = vec![0.0; width];
        for (meaning, weight) in parts {
            sum.iter_mut().zip(&meaning.0).for_each(|(sum, value)| *sum += value * weight);
        }
        let largest = sum.iter().map(|value| value.abs()).fold(0.0, f32::max);
        let step = sum.chunks(SPAN).map(|span| length(span) / SPAN_LENGTH).fold(largest / f32::from(i8::MAX), f32::max);
        let scale = step / length(&sum);
        let round = |value: &f32| (value / step + 0.5_f32.copysign(*value)) as i8;
        if scale.is_normal() { Self { values: sum.iter().map(round).collect(), scale } } else { Self::default() }
    }
}

fn length(vector: &[f32]) -> f32 {
    vector.iter().map(|value| value * value).sum::<f32>().sqrt()
}

/// Many vectors, in blocks of [`LANES`]. A block holds its vectors' first dimensions, then their second, and so on.
#[derive(Default)]
pub(super) struct Vectors {
    width: usize,
    values: Vec<[i8; LANES]>,
    scales: Vec<f32>,
}

impl Vectors {
    pub(super) fn new<'a>(vectors: impl ExactSizeIterator<Item = &'a Vector> + Clone) -> Self {
        let width = vectors.clone().map(|vector| vector.values.len()).max().unwrap_or(0);
        let mut values = vec![[0; LANES]; width * vectors.len().div_ceil(LANES)];
        for (at, vector) in vectors.clone().enumerate() {
            let block = &mut values[at / LANES * width..];
            block.iter_mut().zip(&vector.values).for_each(|(lanes, &value)| lanes[at % LANES] = value);
        }
        Self { width, values, scales: vectors.map(|vector| vector.scale).collect() }
    }

    pub(super) fn get(&self, at: usize) -> Vector {
        let block = self.values.iter().skip(at / LANES * self.width).take(self.width);
        Vector { values: block.map(|lanes| lanes[at % LANES]).collect(), scale: self.scales[at] }
    }

    /// The cosine of `vector` with each of these, times `weight`.
    pub(super) fn cosines(&self, vector: &Vector, weight: f32) -> Vec<f32> {
        let mut cosines = vec![0.0; self.scales.len()];
        if self.width > 0 {
            let widened: Vec<i16> = vector.values.iter().map(|&value| value.into()).collect();
            scan(self, &widened, weight * vector.scale, &mut cosines);
        }
        cosines
    }
}

#[cfg(feature = "fs")]
impl Vectors {
    pub(super) fn len(&self) -> usize {
        self.scales.len()
    }

    pub(super) fn write(&self, file: &mut skill_core::fs::Writer) -> std::io::Result<()> {
        file.array(&[self.width])?;
        file.array(&self.values)?;
        file.array(&self.scales)
    }

    pub(super) fn read(file: &mut skill_core::fs::Reader) -> std::io::Result<Self> {
        let [width] = file.exactly()?;
        Ok(Self { width, values: file.array()?, scales: file.array()? })
    }
}

/// Integer sums are exact, so every processor gives the same result.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn scan(vectors: &Vectors, query: &[i16], scale: f32, cosines: &mut [f32]) {
    let blocks = vectors.values.chunks_exact(vectors.width).zip(vectors.scales.chunks(LANES));
    for ((block, scales), cosines) in blocks.zip(cosines.chunks_mut(LANES)) {
        let mut dots = [0_i32; LANES];
        for (span, query) in block.chunks(SPAN).zip(query.chunks(SPAN)) {
            let mut sums = [0_i16; LANES];
            for (lanes, &factor) in span.iter().zip(query) {
                for lane in 0..LANES {
                    sums[lane] = sums[lane].wrapping_add(i16::from(lanes[lane]) * factor);
                }
            }
            for lane in 0..LANES {
                dots[lane] = dots[lane].wrapping_add(sums[lane].into());
            }
        }
        for ((cosine, &dot), own_scale) in cosines.iter_mut().zip(&dots).zip(scales) {
            *cosine = dot as f32 * own_scale * scale;
        }
    }
}
