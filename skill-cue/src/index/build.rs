//! Building an index on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use skill_core::{Library, SkillId};

use super::calibration::Calibration;
use super::lexicon::{TermId, TermIds};
use super::postings::Postings;
use super::profile::{Profile, Profiler};
use super::vectors::Vectors;
use super::{Embedder, Index};

/// Each thread learns the common words afresh, which pays only if it has about this many skills to read.
const SKILLS_PER_THREAD: usize = 32;

/// Options for an [`Index`], from [`Index::builder`].
#[must_use]
pub struct IndexBuilder<'a> {
    library: &'a Library,
    examples: HashMap<SkillId, Vec<String>>,
    embedder: Option<Arc<dyn Embedder>>,
    progress: Box<dyn Fn(usize, usize) + Send + Sync + 'a>,
}

impl<'a> IndexBuilder<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        Self { library, examples: HashMap::default(), embedder: None, progress: Box::new(|_, _| {}) }
    }

    /// Adds prompts that `skill` should answer, beside those under `examples` in its frontmatter.
    pub fn examples(mut self, skill: SkillId, prompts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.examples.entry(skill).or_default().extend(prompts.into_iter().map(Into::into));
        self
    }

    /// Replaces the compiled-in table of word vectors.
    pub fn embedder(self, embedder: impl Embedder + 'static) -> Self {
        Self { embedder: Some(Arc::new(embedder)), ..self }
    }

    /// Calls `report(done, total)` after each skill, from any thread but never from two at once.
    pub fn progress(self, report: impl Fn(usize, usize) + Send + Sync + 'a) -> Self {
        Self { progress: Box::new(report), ..self }
    }

    /// Reads every skill and calibrates the tiers.
    pub fn build(mut self) -> Index {
        let embedder = self.embedder.take().unwrap_or_else(default_embedder);
        let mut ids = TermIds::default();
        let profiles = self.profiles(&mut ids, &*embedder);
        let vectors = Vectors::new(profiles.iter().map(|(_, profile)| &profile.vector));
        let (terms, phrases): (Vec<_>, _) =
            profiles.into_iter().map(|(_, profile)| (profile.terms, profile.phrases)).unzip();
        let postings = Postings::new(ids, &terms);
        let index = Index { postings, phrases, embedder, vectors, calibration: Calibration::default() };
        Index { calibration: Calibration::new(&index), ..index }
    }

    /// Every skill's profile, in id order. Each thread keeps one profiler and takes the next unread skill.
    fn profiles(&self, ids: &mut TermIds, embedder: &dyn Embedder) -> Vec<(SkillId, Profile)> {
        let total = self.library.len();
        let (next, done) = (AtomicUsize::new(0), Mutex::new(0));
        let work = |_| {
            let mut profiler = Profiler::new(embedder);
            let unread = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < total);
            let read = |id| {
                let body = self.library.body(id).unwrap_or_default();
                let examples = self.examples.get(&id).map_or(&[][..], Vec::as_slice);
                let profile = profiler.profile(&self.library[id], &body, examples);
                let mut done = done.lock().unwrap_or_else(PoisonError::into_inner);
                *done += 1;
                (self.progress)(*done, total);
                (id, profile)
            };
            (unread.map(SkillId::new).map(read).collect::<Vec<_>>(), profiler.lexicon.ids)
        };
        let threads = rayon::current_num_threads().min(total.div_ceil(SKILLS_PER_THREAD));
        let mut profiles = Vec::with_capacity(total);
        for (mut batch, own_ids) in (0..threads).into_par_iter().map(work).collect::<Vec<_>>() {
            let numbers = ids.absorb(own_ids);
            let renumber = |ids: &mut [TermId]| ids.iter_mut().for_each(|id| *id = numbers[*id as usize]);
            batch.par_iter_mut().for_each(|(_, profile)| renumber(&mut profile.terms.ids));
            profiles.append(&mut batch);
        }
        profiles.sort_unstable_by_key(|&(id, _)| id);
        profiles
    }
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
