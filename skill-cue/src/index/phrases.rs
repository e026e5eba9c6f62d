//! Which pairs of terms stand side by side in a skill.

/// With three probes, about one absent pair in a hundred then seems present.
const BITS_PER_PHRASE: usize = 16;

/// The hash of two terms in a row.
pub(super) type Phrase = u64;

pub(super) fn phrase(first: u32, second: u32) -> Phrase {
    xxhash_rust::xxh3::xxh3_64(&(u64::from(first) << 32 | u64::from(second)).to_le_bytes())
}

/// A Bloom filter of phrases, in which each phrase lives in one word, so that a test is one read.
pub(super) struct Phrases(Box<[u64]>);

impl Phrases {
    pub(super) fn new(phrases: &[Phrase]) -> Self {
        let mut filter = Self(vec![0; phrases.len() * BITS_PER_PHRASE / 64 + 1].into());
        for &phrase in phrases {
            let (word, bits) = filter.place(phrase);
            filter.0[word] |= bits;
        }
        filter
    }

    pub(super) fn contains(&self, phrase: Phrase) -> bool {
        let (word, bits) = self.place(phrase);
        self.0.get(word).is_some_and(|word| word & bits == bits)
    }

    fn place(&self, phrase: Phrase) -> (usize, u64) {
        let word = ((phrase >> 32) * self.0.len() as u64) >> 32;
        (word as usize, 1 << (phrase & 63) | 1 << (phrase >> 6 & 63) | 1 << (phrase >> 12 & 63))
    }
}

#[cfg(feature = "fs")]
impl Phrases {
    pub(super) fn write(&self, file: &mut skill_core::fs::CacheWriter) -> std::io::Result<()> {
        file.array(&self.0)
    }

    pub(super) fn read(file: &mut skill_core::fs::CacheReader) -> std::io::Result<Self> {
        Ok(Self(file.array()?.into()))
    }
}
