//! The index: ranking, tiers, pastes and invariants.

mod cache;
mod pastes;
mod properties;
mod ranking;
mod tiers;

use std::sync::LazyLock;

use skill_core::{FolderCatalog, Hit, Library, MemoryCatalog, Query, Router, Skill, Tier};
use skill_cue::Index;

/// A library with its index.
struct Indexed {
    library: Library,
    index: Index,
}

static EXAMPLES: LazyLock<Indexed> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/skills");
    Indexed::new(Library::new(FolderCatalog::open([folder]).unwrap()).unwrap())
});

/// A library of `(name, description, body)`.
fn library<S: AsRef<str>>(skills: &[(S, S, S)]) -> Library {
    let mut catalog = MemoryCatalog::new();
    for (name, description, body) in skills {
        catalog.add(Skill::new(name.as_ref(), description.as_ref()), body.as_ref());
    }
    Library::new(catalog).unwrap()
}

impl Indexed {
    fn new(library: Library) -> Self {
        Self { index: Index::new(&library), library }
    }

    /// With no embedder, so that a hit means a shared word.
    fn by_words(library: Library) -> Self {
        Self { index: Index::builder(&library).embedder(|_: &str| Vec::new()).build().unwrap(), library }
    }

    fn names(&self, hits: &[Hit]) -> Vec<&str> {
        hits.iter().map(|hit| self.library[hit.skill].name()).collect()
    }

    fn search(&self, text: &str) -> Vec<&str> {
        self.names(&self.index.search(&Query::new(text)).unwrap())
    }

    fn best(&self, text: &str) -> &str {
        self.search(text)[0]
    }

    fn strong(&self, text: &str) -> Vec<&str> {
        let mut hits = self.index.route(&Query::new(text)).unwrap();
        hits.retain(|hit| hit.tier == Tier::Strong);
        self.names(&hits)
    }
}
