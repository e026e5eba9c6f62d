//! What loads together.

use crate::{Error, Library, SkillId};

/// The skills that one skill points at directly.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edges {
    /// The skills that must load with it.
    pub required: Vec<SkillId>,
    /// The skills that it only points at. The model is told their names.
    pub related: Vec<SkillId>,
    /// Those of the related skills that it asks for, and that do not load because they are manual-only.
    pub withheld: Vec<SkillId>,
    /// The names that it requires and that are not installed.
    pub missing: Vec<String>,
}

/// Says which skills of a [`Library`] each skill needs.
///
/// A resolver answers for one skill at a time. The code that loads a skill follows those answers, and itself takes care
/// of the order, of cycles, of the size limit and of what the model already has. So no resolver can get those wrong.
///
/// # Example
///
/// This resolver reads requirements from a `needs` key in the frontmatter, and nothing from the body.
///
/// ```
/// use skill_core::{Edges, Error, Library, MemoryCatalog, Resolver, SkillId};
///
/// struct NeedsKey(Library);
///
/// impl Resolver for NeedsKey {
///     fn edges(&self, skill: SkillId) -> Result<Edges, Error> {
///         let mut edges = Edges::default();
///         for name in self.0[skill].texts("needs") {
///             match self.0.find_from(skill, name) {
///                 Some(other) => edges.required.push(other),
///                 None => edges.missing.push(name.to_owned()),
///             }
///         }
///         Ok(edges)
///     }
/// }
///
/// let mut catalog = MemoryCatalog::new();
/// catalog.add_file("release", "---\nneeds: [changelog, signing]\n---\nTag the commit.");
/// catalog.add_file("changelog", "List what changed.");
/// let library = Library::new(catalog)?;
///
/// let edges = NeedsKey(library.clone()).edges(library.find("release").unwrap())?;
/// assert_eq!(edges.required, [library.find("changelog").unwrap()]);
/// assert_eq!(edges.missing, ["signing"]);
/// # Ok::<(), Error>(())
/// ```
pub trait Resolver: Send + Sync {
    /// What `skill` points at directly.
    ///
    /// # Errors
    ///
    /// Fails if what the answer depends on, such as the skill's body, cannot be read. The load then fails too.
    fn edges(&self, skill: SkillId) -> Result<Edges, Error>;

    /// Like [`edges`](Self::edges), for a caller that has just read the skill's `body`. Implement it if you read bodies,
    /// so that a load asks the catalog for each only once.
    fn edges_in(&self, skill: SkillId, _body: &str) -> Result<Edges, Error> {
        self.edges(skill)
    }
}

forward!(Resolver {
    fn edges(&self, skill: SkillId) -> Result<Edges, Error>;
    fn edges_in(&self, skill: SkillId, body: &str) -> Result<Edges, Error>;
});

/// The resolver under which each skill of a library loads alone.
#[derive(Debug, Clone)]
pub struct NoDependencies(pub Library);

impl Resolver for NoDependencies {
    fn edges(&self, _skill: SkillId) -> Result<Edges, Error> {
        Ok(Edges::default())
    }
}
