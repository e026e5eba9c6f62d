//! Meanings as vectors of bytes, and the scan that compares one with many.

use multiversion::multiversion;

/// How many vectors are scanned side by side, which the compiler turns into a few SIMD instructions.
const LANES: usize = 64;
/// The longest that either half of a vector's bytes may be. Its square fits 16 bits, so the product of two halves can
/// be summed in those, which is twice as fast as in 32.
const HALF_LENGTH: f32 = 181.0;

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
    pub(super) fn to_floats(&self) -> Vec<f32> {
        self.values.iter().map(|&value| f32::from(value) * self.scale).collect()
    }

    fn halves(&self) -> [&[i8]; 2] {
        self.values.split_at(self.values.len() / 2).into()
    }

    /// The direction of several meanings together, each pulling with its weight.
    pub(super) fn blend(parts: &[(Meaning, f32)]) -> Self {
        let width = parts.iter().map(|(meaning, _)| meaning.0.len()).max().unwrap_or(0);
        let mut sum = vec![0.0; width.next_multiple_of(2)];
        for (meaning, weight) in parts {
            sum.iter_mut().zip(&meaning.0).for_each(|(sum, value)| *sum += value * weight);
        }
        let largest = sum.iter().map(|value| value.abs()).fold(0.0, f32::max);
        let (front, back) = sum.split_at(sum.len() / 2);
        // Rounding to the nearest at most doubles a value, and adds at most a half to it.
        let room = (HALF_LENGTH - 0.5 * (front.len() as f32).sqrt()).max(HALF_LENGTH / 2.0);
        let step = (length(front).max(length(back)) / room).max(largest / f32::from(i8::MAX));
        let round = |value: &f32| (value / step + 0.5_f32.copysign(*value)) as i8;
        let values: Vec<i8> = sum.iter().map(round).collect();
        let squares: i32 = values.iter().map(|&value| i32::from(value).pow(2)).sum();
        if squares > 0 { Self { values, scale: (squares as f32).sqrt().recip() } } else { Self::default() }
    }
}

fn length(vector: &[f32]) -> f32 {
    vector.iter().map(|value| value * value).sum::<f32>().sqrt()
}

/// Many vectors, in blocks of [`LANES`]. A block holds its vectors' first dimensions, then their second, and so on.
///
/// The front and the back halves of the vectors lie apart. Reading both at once keeps more on its way from memory.
#[derive(Default)]
pub(super) struct Vectors {
    half_width: usize,
    halves: [Vec<[i8; LANES]>; 2],
    scales: Vec<f32>,
}

impl Vectors {
    pub(super) fn new<'a>(vectors: impl ExactSizeIterator<Item = &'a Vector> + Clone) -> Self {
        let half_width = vectors.clone().map(|vector| vector.values.len() / 2).max().unwrap_or(0);
        let halves = [0, 1].map(|half| {
            let mut blocks = vec![[0; LANES]; half_width * vectors.len().div_ceil(LANES)];
            for (at, vector) in vectors.clone().enumerate() {
                let block = &mut blocks[at / LANES * half_width..];
                block.iter_mut().zip(vector.halves()[half]).for_each(|(lanes, &value)| lanes[at % LANES] = value);
            }
            blocks
        });
        Self { half_width, halves, scales: vectors.map(|vector| vector.scale).collect() }
    }

    pub(super) fn get(&self, at: usize) -> Vector {
        let mut values = Vec::with_capacity(2 * self.half_width);
        for blocks in &self.halves {
            let block = blocks.iter().skip(at / LANES * self.half_width).take(self.half_width);
            values.extend(block.map(|lanes| lanes[at % LANES]));
        }
        Vector { values, scale: self.scales[at] }
    }

    /// The cosine of `vector` with each of these, times `weight`.
    pub(super) fn cosines(&self, vector: &Vector, weight: f32) -> Vec<f32> {
        let mut cosines = vec![0.0; self.scales.len()];
        if self.half_width > 0 {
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
        file.array(&[self.half_width])?;
        self.halves.iter().try_for_each(|half| file.array(half))?;
        file.array(&self.scales)
    }

    pub(super) fn read(file: &mut skill_core::fs::Reader) -> std::io::Result<Self> {
        let [half_width] = file.exactly()?;
        Ok(Self { half_width, halves: [file.array()?, file.array()?], scales: file.array()? })
    }
}

/// Integer sums are exact, so every processor gives the same result.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl", "x86_64+avx2"))]
fn scan(vectors: &Vectors, query: &[i16], scale: f32, cosines: &mut [f32]) {
    let (query_front, query_back) = query.split_at(query.len() / 2);
    let [fronts, backs] = vectors.halves.each_ref().map(|half| half.chunks_exact(vectors.half_width));
    for (((front, back), scales), cosines) in
        fronts.zip(backs).zip(vectors.scales.chunks(LANES)).zip(cosines.chunks_mut(LANES))
    {
        let (mut front_dots, mut back_dots) = ([0_i16; LANES], [0_i16; LANES]);
        for ((front, back), (&a, &b)) in front.iter().zip(back).zip(query_front.iter().zip(query_back)) {
            for lane in 0..LANES {
                front_dots[lane] = front_dots[lane].wrapping_add(i16::from(front[lane]) * a);
                back_dots[lane] = back_dots[lane].wrapping_add(i16::from(back[lane]) * b);
            }
        }
        for ((cosine, own_scale), (&a, &b)) in cosines.iter_mut().zip(scales).zip(front_dots.iter().zip(&back_dots)) {
            *cosine = (f32::from(a) + f32::from(b)) * own_scale * scale;
        }
    }
}
