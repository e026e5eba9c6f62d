//! The default router, built when it is first needed: listing, loading and editing never pay for it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use skill_core::{Error, Hit, Library, Query, Router};
use skill_cue::Index;

use crate::parts::Setup;

/// Told how many skills are indexed, and how many there are.
pub(crate) type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

pub(crate) struct LazyIndex {
    library: Library,
    examples: BTreeMap<String, Vec<String>>,
    setup: Arc<Setup>,
    index: OnceLock<Index>,
}

impl LazyIndex {
    pub(crate) fn new(library: Library, examples: BTreeMap<String, Vec<String>>, setup: Arc<Setup>) -> Self {
        Self { library, examples, setup, index: OnceLock::new() }
    }

    pub(crate) fn get(&self) -> &Index {
        self.index.get_or_init(|| {
            // The callers that wait here may be the very threads of rayon's shared pool, so the work gets a pool of its
            // own. It is entered from a new thread, because a pool's thread would take other work while it waits.
            let on_own_pool = || rayon::ThreadPoolBuilder::new().build().ok().map(|pool| pool.install(|| self.build()));
            let built = std::thread::scope(|scope| {
                std::thread::Builder::new().spawn_scoped(scope, on_own_pool).ok()?.join().ok()?
            });
            built.unwrap_or_else(|| self.build())
        })
    }

    fn build(&self) -> Index {
        let mut builder = Index::builder(&self.library);
        for (skill, prompts) in
            self.examples.iter().filter_map(|(name, prompts)| Some((self.library.find_typed(name)?, prompts)))
        {
            builder = builder.examples(skill, prompts);
        }
        if let Some(cache) = &self.setup.cache {
            builder = builder.cache(cache);
        }
        match &self.setup.choices.progress {
            Some(report) => builder.progress(&**report).build(),
            None => builder.build(),
        }
    }
}

impl Router for LazyIndex {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
        self.get().search(query)
    }

    fn route(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
        self.get().route(query)
    }
}
