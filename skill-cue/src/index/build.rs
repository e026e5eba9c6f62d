//! Building an index on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use skill_core::{Digest, Library, SkillId};

use super::calibration::Calibration;
use super::lexicon::{TermId, TermIds};
use super::phrases::Phrases;
use super::postings::Postings;
use super::profile::{Heading, Profile, Profiler};
use super::vectors::{Vector, Vectors};
use super::{Embedder, Index};

/// Each thread learns the common words afresh, which pays only if it has about this many skills to read.
const SKILLS_PER_THREAD: usize = 32;

/// Options for an [`Index`], from [`Index::builder`].
#[must_use]
pub struct IndexBuilder<'a> {
    pub(super) library: &'a Library,
    examples: HashMap<SkillId, Vec<String>>,
    pub(super) embedder: Arc<dyn Embedder>,
    #[cfg(feature = "fs")]
    cache: Option<&'a skill_core::fs::Cache>,
    pub(super) progress: Box<dyn Fn(usize, usize) + Send + Sync + 'a>,
}

impl<'a> IndexBuilder<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        Self {
            library,
            examples: HashMap::default(),
            embedder: default_embedder(),
            #[cfg(feature = "fs")]
            cache: None,
            progress: Box::new(|_, _| {}),
        }
    }

    /// Adds prompts that `skill` should answer, beside those under `examples` in its frontmatter.
    pub fn examples(mut self, skill: SkillId, prompts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.examples.entry(skill).or_default().extend(prompts.into_iter().map(Into::into));
        self
    }

    /// Replaces the compiled-in table of word vectors.
    pub fn embedder(self, embedder: impl Embedder + 'static) -> Self {
        Self { embedder: Arc::new(embedder), ..self }
    }

    /// Calls `report(done, total)` after each skill, from any thread but never from two at once. The skills that a
    /// cache has are reported together.
    pub fn progress(self, report: impl Fn(usize, usize) + Send + Sync + 'a) -> Self {
        Self { progress: Box::new(report), ..self }
    }

    /// Keeps the index in `cache`, and takes from there each skill that has not changed, with the same results as
    /// without it. The catalog must know its [digests](skill_core::Catalog::digests). One [`Embedder`] is told from
    /// another by its vector for one sentence.
    #[cfg(feature = "fs")]
    pub fn cache(self, cache: &'a skill_core::fs::Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Reads every skill and calibrates the tiers.
    pub fn build(self) -> Index {
        #[cfg(feature = "fs")]
        if let Some(index) = self.cache.and_then(|cache| self.build_with(cache)) {
            return index;
        }
        self.build_on(Earlier::default()).0
    }

    /// Reads the skills that `earlier` lacks. Says too whether each body was the one that the library has the digest of.
    pub(super) fn build_on(&self, earlier: Earlier) -> (Index, bool) {
        let Earlier { places, mut postings, phrases: old_phrases, vectors: old_vectors } = earlier;
        let mut parts: Vec<Option<(Vector, Phrases)>> = self.library.iter().map(|_| None).collect();
        for ((at, place), phrases) in places.iter().enumerate().zip(old_phrases) {
            if let Some(place) = place {
                parts[place.index()] = Some((old_vectors.get(at), phrases));
            }
        }
        let unread: Vec<_> = (0..parts.len()).filter(|&at| parts[at].is_none()).map(SkillId::new).collect();

        let (mut fresh, mut has_digested_bodies) = (Vec::with_capacity(unread.len()), true);
        for Batch { mut profiles, ids, has_other_body } in self.read_all(&unread) {
            let numbers = postings.absorb(ids);
            let renumber = |ids: &mut [TermId]| ids.iter_mut().for_each(|id| *id = numbers[*id as usize]);
            profiles.par_iter_mut().for_each(|(_, profile)| renumber(&mut profile.terms.ids));
            for (id, Profile { terms, phrases, vector }) in profiles {
                parts[id.index()] = Some((vector, phrases));
                fresh.push((id, terms));
            }
            has_digested_bodies &= !has_other_body;
        }
        fresh.sort_unstable_by_key(|&(id, _)| id);

        let (vectors, phrases): (Vec<_>, _) = parts.into_iter().flatten().unzip();
        let (postings, vectors) =
            rayon::join(move || postings.merge(&places, &fresh), move || Vectors::new(vectors.iter()));
        let (embedder, calibration) = (self.embedder.clone(), Calibration::default());
        let index = Index { postings, phrases, embedder, vectors, calibration };
        (Index { calibration: Calibration::new(&index), ..index }, has_digested_bodies)
    }

    pub(super) fn heading(&self, id: SkillId) -> Heading<'_> {
        Heading::new(&self.library[id], self.examples.get(&id).map_or(&[], Vec::as_slice))
    }

    /// Each thread keeps one profiler, and takes the next of the `skills` that none has taken.
    fn read_all(&self, skills: &[SkillId]) -> Vec<Batch> {
        let total = self.library.len();
        let (next, done) = (AtomicUsize::new(0), Mutex::new(total - skills.len()));
        if skills.len() < total {
            (self.progress)(total - skills.len(), total);
        }
        let work = |_| {
            let (mut profiler, mut batch) = (Profiler::new(&*self.embedder), Batch::default());
            while let Some(&id) = skills.get(next.fetch_add(1, Ordering::Relaxed)) {
                let body = self.library.body(id).unwrap_or_default();
                batch.has_other_body |= self.library.digest(id).is_none_or(|digest| digest != Digest::of(&body));
                batch.profiles.push((id, profiler.profile(&self.heading(id), &body)));
                let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
                *done += 1;
                (self.progress)(*done, total);
            }
            Batch { ids: profiler.lexicon.ids, ..batch }
        };
        let threads = rayon::current_num_threads().min(skills.len().div_ceil(SKILLS_PER_THREAD));
        (0..threads).into_par_iter().map(work).collect()
    }
}

/// The parts of an index of some other library.
#[derive(Default)]
pub(super) struct Earlier {
    /// For each of its skills, the id of the very same skill in this library.
    pub places: Vec<Option<SkillId>>,
    pub postings: Postings,
    pub phrases: Vec<Phrases>,
    pub vectors: Vectors,
}

/// What one thread has read.
#[derive(Default)]
struct Batch {
    profiles: Vec<(SkillId, Profile)>,
    /// The numbers that its profiles know terms by.
    ids: TermIds,
    has_other_body: bool,
}

fn default_embedder() -> Arc<dyn Embedder> {
    #[cfg(feature = "embedding")]
    return Arc::new(super::table::Table);
    #[cfg(not(feature = "embedding"))]
    return Arc::new(|_: &str| Vec::new());
}

impl std::fmt::Debug for IndexBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IndexBuilder").field("library", self.library).finish_non_exhaustive()
    }
}
