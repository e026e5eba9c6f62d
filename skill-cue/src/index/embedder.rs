//! Turning texts into vectors.

use skill_core::Error;

/// Turns texts into vectors, so that an [`Index`](crate::Index) can match meanings as well as words.
///
/// While it is built, the index asks for up to four vectors for each skill, in batches of at most 128 texts and from
/// several threads. Each search then asks for one small batch. No text is empty.
///
/// A closure from `&str` to `Vec<f32>` is an embedder that cannot fail.
///
/// # Example
///
/// ```
/// use skill_core::Error;
/// use skill_cue::Embedder;
///
/// # fn post(_: &str, _: &[&str]) -> std::io::Result<Vec<Vec<f32>>> { unimplemented!() }
/// struct Service(String);
///
/// impl Embedder for Service {
///     fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
///         post(&self.0, texts).map_err(Error::other)
///     }
/// }
/// ```
pub trait Embedder: Send + Sync {
    /// One vector for each of `texts`, in order and of any magnitude. Texts of like meaning should have a high cosine,
    /// and unrelated ones a cosine near zero. An empty vector says that a text's meaning is unknown; all others have
    /// the same length.
    ///
    /// # Errors
    ///
    /// An error fails the build or the search that asked, and nothing is cached from it. Return one when a service is
    /// down: an empty vector would be kept as the answer.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error>;
}

impl<F: Fn(&str) -> Vec<f32> + Send + Sync> Embedder for F {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        Ok(texts.iter().map(|text| self(text)).collect())
    }
}

/// The most texts in one call. Embedding services refuse much larger batches.
const MAX_BATCH: usize = 128;

/// What a text means: a vector of length 1, or an empty one if that is unknown.
#[derive(Default)]
pub(super) struct Meaning(pub Vec<f32>);

impl Meaning {
    fn new(mut vector: Vec<f32>) -> Self {
        let scale = vector.iter().map(|value| value * value).sum::<f32>().sqrt().recip();
        vector.iter_mut().for_each(|value| *value *= scale);
        Self(if scale.is_normal() { vector } else { Vec::new() })
    }

    /// The meaning of each of `texts`. The embedder is not asked about the empty ones.
    pub(super) fn of_all(texts: &[&str], embedder: &dyn Embedder) -> Result<Vec<Self>, Error> {
        let asked: Vec<&str> = texts.iter().copied().filter(|text| !text.is_empty()).collect();
        let mut vectors = Vec::with_capacity(asked.len());
        for batch in asked.chunks(MAX_BATCH) {
            let answer = embedder.embed(batch)?;
            if answer.len() != batch.len() {
                let (vectors, texts) = (answer.len(), batch.len());
                return Err(Error::other(format!("the embedder gave {vectors} vectors for {texts} texts")));
            }
            vectors.extend(answer);
        }
        let mut meanings = vectors.into_iter().map(Self::new);
        Ok(texts.iter().map(|text| if text.is_empty() { None } else { meanings.next() }.unwrap_or_default()).collect())
    }

    /// The direction of several meanings together, each pulling with its weight.
    pub(super) fn blend<'a>(parts: impl IntoIterator<Item = (&'a Self, f32)>) -> Self {
        let mut sum = Vec::new();
        for (Self(values), weight) in parts {
            sum.resize(sum.len().max(values.len()), 0.0);
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value * weight);
        }
        Self::new(sum)
    }

    pub(super) fn cosine(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }
}
