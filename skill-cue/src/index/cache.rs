//! Keeping an index between processes, and building on one that has most of the skills.

use std::hash::BuildHasher;
use std::io;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use rayon::prelude::*;
use skill_core::fs::{Cache, CacheReader, CacheWriter};
use skill_core::{Error, SkillId};

use super::build::Earlier;
use super::details::Details;
use super::postings::Postings;
use super::vectors::Vectors;
use super::{Index, IndexBuilder};

/// One embedder is told from another by its vector for this sentence.
const PROBE: &str = "Review the failing build, then draft release notes for the PDF importer.";

impl IndexBuilder<'_> {
    /// For each skill, a hash of all that the index reads of it. There are none if the catalog knows no digests.
    pub(super) fn keys(&self) -> Option<Vec<u64>> {
        let key = |id| Some((self.library[id].name(), self.heading(id), self.library.digest(id)?));
        let ids = (0..self.library.len()).into_par_iter().map(SkillId::new);
        ids.map(|id| key(id).map(|key| FixedState::default().hash_one(key))).collect()
    }

    /// The index, from `cache` as far as it has it.
    pub(super) fn build_with(&self, cache: &Cache, keys: &[u64]) -> Result<Index, Error> {
        let probe = self.embedder.embed(&[PROBE])?.concat();
        let revision = (skill_core::revision!(), cfg!(feature = "embedding"), bytemuck::cast_slice::<_, u8>(&probe));
        let files = cache.shelf("index", FixedState::default().hash_one(revision));

        let earlier = match files.load(keys, |file| self.read(file)) {
            Some((old_keys, index)) if old_keys == keys => {
                (self.progress)(keys.len(), keys.len());
                return Ok(index);
            }
            Some((old_keys, Index { postings, details, vectors, .. })) => {
                let mut ids: HashMap<_, _> = keys.iter().zip((0..).map(SkillId::new)).collect();
                Earlier { places: old_keys.iter().map(|key| ids.remove(key)).collect(), postings, details, vectors }
            }
            None => Earlier::default(),
        };
        let (index, has_digested_bodies) = self.build_on(earlier)?;
        if has_digested_bodies {
            files.save(keys, |file| write(&index, file));
        }
        Ok(index)
    }

    fn read(&self, file: &mut CacheReader) -> io::Result<Index> {
        let vectors = Vectors::read(file)?;
        let details = (0..vectors.len()).map(|_| Details::read(file)).collect::<Result<_, _>>()?;
        let (postings, [noise]) = (Postings::read(file, vectors.len())?, file.exactly()?);
        Ok(Index { postings, details, embedder: self.embedder.clone(), vectors, noise, unread: Vec::new() })
    }
}

fn write(index: &Index, file: &mut CacheWriter) -> io::Result<()> {
    index.vectors.write(file)?;
    index.details.iter().try_for_each(|details| details.write(file))?;
    index.postings.write(file)?;
    file.array(&[index.noise])
}
