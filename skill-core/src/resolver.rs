//! What loads together.

use crate::{Error, Library, SkillId};

/// The skills that one skill points at directly.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edges {
    /// The skills that must load with it.
    pub required: Vec<SkillId>,
    /// The skills that it only points at.
    pub related: Vec<SkillId>,
    /// Those of the related skills that it asks for, and that do not load because they are manual-only.
    pub withheld: Vec<SkillId>,
    /// The names that it requires and that are not installed.
    pub missing: Vec<String>,
}

/// Some skills with all that they require.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bundle {
    /// The skills to give to the model, with their bodies. Each comes once, after what it requires.
    pub skills: Vec<(SkillId, String)>,
    /// The roots and requirements that the model already has.
    pub present: Vec<SkillId>,
    /// The requirements that did not fit the budget.
    pub over_budget: Vec<SkillId>,
    /// The requirements that only the user can load, and that the model does not have.
    pub withheld: Vec<SkillId>,
    /// The skills that are only pointed at.
    pub related: Vec<SkillId>,
    /// The names that are required and not installed, or cannot be read.
    pub missing: Vec<String>,
    /// The sets of skills that require one another.
    pub cycles: Vec<Vec<SkillId>>,
}

/// Knows the dependencies between the skills of one [`Library`](crate::Library).
pub trait Resolver: Send + Sync {
    /// What `skill` points at directly.
    fn edges(&self, skill: SkillId) -> Result<Edges, Error>;

    /// `roots` with all that they require. `has` says whether the model already has a skill with this very body.
    ///
    /// Fails if a root cannot be read.
    fn resolve(&self, roots: &[SkillId], has: &dyn Fn(SkillId, &str) -> bool) -> Result<Bundle, Error>;
}

forward!(Resolver {
    fn edges(&self, skill: SkillId) -> Result<Edges, Error>;
    fn resolve(&self, roots: &[SkillId], has: &dyn Fn(SkillId, &str) -> bool) -> Result<Bundle, Error>;
});

/// The resolver under which each skill of a library loads alone.
#[derive(Debug, Clone)]
pub struct NoDependencies(pub Library);

impl Resolver for NoDependencies {
    fn edges(&self, _skill: SkillId) -> Result<Edges, Error> {
        Ok(Edges::default())
    }

    fn resolve(&self, roots: &[SkillId], has: &dyn Fn(SkillId, &str) -> bool) -> Result<Bundle, Error> {
        let mut bundle = Bundle::default();
        for &root in roots {
            match self.0.body(root)? {
                body if has(root, &body) => bundle.present.push(root),
                body => bundle.skills.push((root, body)),
            }
        }
        Ok(bundle)
    }
}
