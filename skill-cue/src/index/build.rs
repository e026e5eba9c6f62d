//! Building an index on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use skill_core::{Diagnostic, Digest, Error, Library, SkillId};

use super::details::Details;
use super::embedder::Meaning;
use super::lexicon::{TermId, TermIds};
use super::postings::{Postings, SkillTerms};
use super::profile::{self, Heading, Profiler};
use super::vectors::{Vector, Vectors};
use super::{Embedder, Index, table};

/// A thread takes this many skills at a time, and embeds their texts in one batch.
const SKILLS_PER_BATCH: usize = 32;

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
            embedder: Arc::new(table::embed),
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

    /// Takes the meanings of skills and requests from `embedder`, in place of the compiled-in table of word vectors.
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

    /// Reads and embeds every skill.
    ///
    /// A skill whose body cannot be read is indexed by its description alone, and is listed by [`Index::unread`]. Such
    /// an index is never kept in the cache.
    ///
    /// # Errors
    ///
    /// Fails if the [`Embedder`] does. The default one cannot.
    pub fn build(self) -> Result<Index, Error> {
        #[cfg(feature = "fs")]
        if let Some((cache, keys)) = self.cache.and_then(|cache| Some((cache, self.keys()?))) {
            return self.build_with(cache, &keys);
        }
        Ok(self.build_on(Earlier::default())?.0)
    }

    /// Reads the skills that `earlier` lacks. Also says whether each body was the one whose digest the library has.
    pub(super) fn build_on(&self, earlier: Earlier) -> Result<(Index, bool), Error> {
        let Earlier { places, mut postings, details: old_details, vectors: old_vectors } = earlier;
        let mut parts: Vec<Option<(Vector, Details)>> = (0..self.library.len()).map(|_| None).collect();
        for ((at, place), details) in places.iter().enumerate().zip(old_details) {
            if let Some(place) = place {
                parts[place.index()] = Some((old_vectors.get(at), details));
            }
        }
        let missing: Vec<_> = (0..parts.len()).filter(|&at| parts[at].is_none()).map(SkillId::new).collect();

        let (mut fresh, mut unread, mut has_digested_bodies) = (Vec::new(), Vec::new(), true);
        for mut work in self.read_all(&missing)? {
            let numbers = postings.absorb(work.ids);
            let renumber = |ids: &mut [TermId]| ids.iter_mut().for_each(|id| *id = numbers[*id as usize]);
            work.skills.par_iter_mut().for_each(|skill| renumber(&mut skill.terms.ids));
            for ReadSkill { id, terms, details, vector } in work.skills {
                parts[id.index()] = Some((vector, details));
                fresh.push((id, terms));
            }
            unread.extend(work.unread);
            has_digested_bodies &= !work.has_other_body;
        }
        fresh.sort_unstable_by_key(|&(id, _)| id);
        unread.sort();

        let (vectors, details): (Vec<_>, _) = parts.into_iter().flatten().unzip();
        let (postings, vectors) = rayon::join(move || postings.merge(&places, &fresh), move || Vectors::new(&vectors));
        let index = Index { postings, details, embedder: self.embedder.clone(), vectors, noise: 0.0, unread };
        Ok((Index { noise: index.measure_noise()?, ..index }, has_digested_bodies))
    }

    pub(super) fn heading(&self, id: SkillId) -> Heading<'_> {
        Heading::new(&self.library[id], self.examples.get(&id).map_or(&[], Vec::as_slice))
    }

    /// Each thread keeps one profiler, and takes the next batch of `skills` that no other has taken.
    fn read_all(&self, skills: &[SkillId]) -> Result<Vec<Work>, Error> {
        let total = self.library.len();
        let (next, done) = (AtomicUsize::new(0), Mutex::new(total - skills.len()));
        if skills.len() < total {
            (self.progress)(total - skills.len(), total);
        }
        let batches: Vec<&[SkillId]> = skills.chunks(SKILLS_PER_BATCH).collect();
        let work = |_| {
            let (mut profiler, mut work) = (Profiler::default(), Work::default());
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                // After a failure, the other threads find no more batches.
                self.read_batch(batch, &mut profiler, &mut work)
                    .inspect_err(|_| next.store(batches.len(), Ordering::Relaxed))?;
                let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
                for _ in *batch {
                    *done += 1;
                    (self.progress)(*done, total);
                }
            }
            Ok(Work { ids: profiler.lexicon.ids, ..work })
        };
        (0..rayon::current_num_threads().min(batches.len())).into_par_iter().map(work).collect()
    }

    fn read_batch(&self, batch: &[SkillId], profiler: &mut Profiler, work: &mut Work) -> Result<(), Error> {
        let mut profiles = Vec::new();
        for &id in batch {
            let body = self.library.body(id).map_err(|error| work.unread.push((id, error.into())));
            let is_digested = |body: &String| self.library.digest(id).is_some_and(|digest| digest == Digest::of(body));
            work.has_other_body |= !body.as_ref().is_ok_and(is_digested);
            profiles.push(profiler.profile(&self.heading(id), &body.unwrap_or_default()));
        }
        let texts: Vec<&str> = profiles.iter().flat_map(|profile| &profile.texts).map(String::as_str).collect();
        let meanings = Meaning::of_all(&texts, &*self.embedder)?;
        for ((&id, profile), meanings) in batch.iter().zip(profiles).zip(meanings.as_chunks().0) {
            let vector = profile::vector(meanings);
            work.skills.push(ReadSkill { id, terms: profile.terms, details: profile.details, vector });
        }
        Ok(())
    }
}

/// The parts of an index of some other library.
#[derive(Default)]
pub(super) struct Earlier {
    /// For each of its skills, the id of the very same skill in this library.
    pub places: Vec<Option<SkillId>>,
    pub postings: Postings,
    pub details: Vec<Details>,
    pub vectors: Vectors,
}

/// What one thread has read.
#[derive(Default)]
struct Work {
    skills: Vec<ReadSkill>,
    /// The numbers that this thread gave to terms.
    ids: TermIds,
    unread: Vec<(SkillId, Diagnostic)>,
    /// Whether some body could not be read, or has changed since the library took its digest.
    has_other_body: bool,
}

struct ReadSkill {
    id: SkillId,
    terms: SkillTerms,
    details: Details,
    vector: Vector,
}

impl std::fmt::Debug for IndexBuilder<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("IndexBuilder").field("library", self.library).finish_non_exhaustive()
    }
}
