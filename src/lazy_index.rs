//! The default router. It is built when it is first needed, so listing, loading and editing never pay for it.
//!
//! A build can meet an outage. If the embedder fails there is no index, and the next search tries again. If the catalog
//! fails for some bodies, the index serves as a stopgap, and is built again as soon as one of them can be read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use once_cell::sync::OnceCell;
use skill_core::{Diagnostic, Error, Hit, Library, Query, Router};
use skill_cue::{Embedder, Index};

use crate::parts::Setup;

/// Told how many skills are indexed, and how many there are.
pub(crate) type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

pub(crate) struct LazyIndex {
    library: Library,
    examples: BTreeMap<String, Vec<String>>,
    setup: Arc<Setup>,
    whole: OnceCell<Arc<Index>>,
    stopgap: Mutex<Option<Stopgap>>,
}

/// An index that lacks some skills' bodies.
struct Stopgap {
    index: Arc<Index>,
    /// How often one of those has been tried since. Each try takes the next, in case one is gone for good.
    tries: usize,
}

/// Why there is no whole index yet.
enum Unfinished {
    Stopgap(Arc<Index>),
    Failed(Error),
}

/// Lets every build use the host's one embedder.
struct Shared(Arc<dyn Embedder>);

impl Embedder for Shared {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        self.0.embed(texts)
    }
}

impl LazyIndex {
    pub(crate) fn new(library: Library, examples: BTreeMap<String, Vec<String>>, setup: Arc<Setup>) -> Self {
        Self { library, examples, setup, whole: OnceCell::new(), stopgap: Mutex::default() }
    }

    pub(crate) fn get(&self) -> Result<Arc<Index>, Error> {
        match self.whole.get_or_try_init(|| self.try_for_whole()).cloned() {
            Ok(index) | Err(Unfinished::Stopgap(index)) => Ok(index),
            Err(Unfinished::Failed(error)) => Err(error),
        }
    }

    fn try_for_whole(&self) -> Result<Arc<Index>, Unfinished> {
        let mut stopgap = self.stopgap();
        if let Some(Stopgap { index, tries }) = &mut *stopgap {
            let (skill, _) = index.unread()[*tries % index.unread().len()];
            *tries += 1;
            if self.library.body(skill).is_err() {
                return Err(Unfinished::Stopgap(index.clone()));
            }
        }
        let index = Arc::new(self.build_on_own_pool().map_err(Unfinished::Failed)?);
        *stopgap = (!index.unread().is_empty()).then(|| Stopgap { index: index.clone(), tries: 0 });
        if stopgap.is_some() { Err(Unfinished::Stopgap(index)) } else { Ok(index) }
    }

    fn stopgap(&self) -> MutexGuard<'_, Option<Stopgap>> {
        self.stopgap.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The callers that wait for the index may be the very threads of rayon's shared pool, so the work gets a pool of
    /// its own. It is entered from a new thread, because a pool's thread would take other work while it waits.
    fn build_on_own_pool(&self) -> Result<Index, Error> {
        let on_pool = || rayon::ThreadPoolBuilder::new().build().ok().map(|pool| pool.install(|| self.build()));
        let built =
            std::thread::scope(|scope| std::thread::Builder::new().spawn_scoped(scope, on_pool).ok()?.join().ok()?);
        built.unwrap_or_else(|| self.build())
    }

    fn build(&self) -> Result<Index, Error> {
        let mut builder = Index::builder(&self.library);
        for (name, prompts) in &self.examples {
            if let Some(skill) = self.library.find_typed(name) {
                builder = builder.examples(skill, prompts);
            }
        }
        if let Some(cache) = &self.setup.cache {
            builder = builder.cache(cache);
        }
        if let Some(embedder) = &self.setup.choices.embedder {
            builder = builder.embedder(Shared(embedder.clone()));
        }
        if let Some(report) = &self.setup.choices.progress {
            builder = builder.progress(&**report);
        }
        builder.build()
    }
}

impl Router for LazyIndex {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
        self.get()?.search(query)
    }

    fn warning(&self, query: &Query<'_>) -> Option<Diagnostic> {
        self.stopgap().as_ref()?.index.warning(query)
    }
}
