//! How like a mistyped name another name is.

/// Below this, a suggestion is noise.
pub(crate) const MIN_LIKENESS: f64 = 0.4;

/// A name that was typed, made ready to be compared with many.
pub(crate) struct Typed {
    text: String,
    /// For each pair of bytes, whether the text holds it.
    pairs: Vec<bool>,
}

fn pairs(text: &str) -> impl Iterator<Item = usize> {
    text.as_bytes().windows(2).map(|pair| usize::from(pair[0]) << 8 | usize::from(pair[1]))
}

impl Typed {
    pub(crate) fn new(text: String) -> Self {
        let mut held = vec![false; 1 << 16];
        pairs(&text).for_each(|pair| held[pair] = true);
        Self { text, pairs: held }
    }

    /// The share of their pairs of letters that the two have in common. It is [`MIN_LIKENESS`] more if `name` holds
    /// what was typed, or is one slip from it: in a short name, one slip can spoil every pair.
    pub(crate) fn likeness(&self, name: &str) -> f64 {
        /// In a longer name, a slip leaves enough pairs.
        const SHORT_BYTES: usize = 8;
        let (own, other) = (self.text.len().saturating_sub(1), name.len().saturating_sub(1));
        let shared = pairs(name).filter(|&pair| self.pairs[pair]).count().min(own);
        let is_part = own >= 2 && shared == own && name.contains(&self.text);
        let is_slip = own < SHORT_BYTES && own.abs_diff(other) <= 1 && strsim::osa_distance(&self.text, name) <= 1;
        (2 * shared) as f64 / (own + other).max(1) as f64 + if is_part || is_slip { MIN_LIKENESS } else { 0.0 }
    }
}
