//! Keeping an index between processes, and building on one that has most of the skills.

use std::hash::BuildHasher;
use std::io;

use foldhash::HashMap;
use rayon::prelude::*;
use skill_core::SkillId;
use skill_core::fs::{Cache, Reader, Writer};

use super::build::Earlier;
use super::calibration::Calibration;
use super::phrases::Phrases;
use super::postings::Postings;
use super::vectors::Vectors;
use super::{Index, IndexBuilder};

/// The code that decides what an index holds. The embedder is known by its vector for [`PROBE`].
const REVISION: u64 = Cache::revision(concat!(
    include_str!("build.rs"),
    include_str!("cache.rs"),
    include_str!("calibration.rs"),
    include_str!("glossary.rs"),
    include_str!("glossary.txt"),
    include_str!("impact.rs"),
    include_str!("lexicon.rs"),
    include_str!("mod.rs"),
    include_str!("ordinary_prompts.txt"),
    include_str!("paste.rs"),
    include_str!("phrases.rs"),
    include_str!("postings.rs"),
    include_str!("profile.rs"),
    include_str!("request.rs"),
    include_str!("sections.rs"),
    include_str!("table/layout.rs"),
    include_str!("table/mod.rs"),
    include_str!("table/vocabulary.rs"),
    include_str!("top.rs"),
    include_str!("vectors.rs"),
));
const PROBE: &str = "Review the failing build, then draft release notes for the PDF importer.";

impl IndexBuilder<'_> {
    /// The index, from `cache` as far as it has it. There is none if the catalog knows no digests.
    pub(super) fn build_with(&self, cache: &Cache) -> Option<Index> {
        let hasher = foldhash::quality::FixedState::default();
        let key = |id| Some(hasher.hash_one((self.library[id].name(), self.heading(id), self.library.digest(id)?)));
        let keys: Vec<u64> =
            (0..self.library.len()).into_par_iter().map(SkillId::new).map(key).collect::<Option<_>>()?;
        let probe = self.embedder.embed(PROBE);
        let shelf = cache.shelf("index", hasher.hash_one((REVISION, bytemuck::cast_slice::<_, u8>(&probe))));

        let earlier = match shelf.load(&keys, |file| self.read(file)) {
            Some((old_keys, index)) if old_keys == keys => {
                (self.progress)(keys.len(), keys.len());
                return Some(index);
            }
            Some((old_keys, Index { postings, phrases, vectors, .. })) => {
                let mut ids: HashMap<_, _> = keys.iter().zip((0..).map(SkillId::new)).collect();
                Earlier { places: old_keys.iter().map(|key| ids.remove(key)).collect(), postings, phrases, vectors }
            }
            None => Earlier::default(),
        };
        let (index, has_digested_bodies) = self.build_on(earlier);
        if has_digested_bodies {
            shelf.save(&keys, |file| write(&index, file));
        }
        Some(index)
    }

    fn read(&self, file: &mut Reader) -> io::Result<Index> {
        let vectors = Vectors::read(file)?;
        let phrases = (0..vectors.len()).map(|_| Phrases::read(file)).collect::<Result<_, _>>()?;
        let (postings, calibration) = (Postings::read(file, vectors.len())?, Calibration::read(file)?);
        Ok(Index { postings, phrases, embedder: self.embedder.clone(), vectors, calibration })
    }
}

fn write(index: &Index, file: &mut Writer) -> io::Result<()> {
    index.vectors.write(file)?;
    index.phrases.iter().try_for_each(|phrases| phrases.write(file))?;
    index.postings.write(file)?;
    index.calibration.write(file)
}

#[cfg(test)]
mod tests {
    /// A file that is left out could change what an index holds, and stale caches would still be read.
    #[test]
    fn the_revision_covers_this_folder() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/index")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let is_listed = include_str!("cache.rs").contains(&format!("include_str!(\"{name}"));
            assert!(is_listed || name == "explanation.rs", "{name}");
        }
    }
}
