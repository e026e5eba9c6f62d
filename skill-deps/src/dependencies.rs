//! The resolver: what was detected, with the user's edits.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use skill_core::text::one_line;
use skill_core::{Bundle, Edges, Error, Everything, Library, Resolver, Scope, SkillId, Visibility};

use crate::detect::{Detector, Need, Target};
use crate::graph;

type SkillLists = BTreeMap<String, Vec<String>>;

/// One skill's tie to another, with where it comes from: a row of a dependency editor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Link {
    /// The other skill's name.
    pub name: String,
    /// The other skill, if it is installed. It serialises as the boolean `installed`.
    #[serde(rename = "installed", serialize_with = "serialize_is_some")]
    pub skill: Option<SkillId>,
    /// What the skill's own text says, if anything. A manual-only skill is at most related.
    pub detected: Option<Need>,
    /// Whether the text asks for it, and it is only related because it is manual-only.
    pub withheld: bool,
    /// Whether it is on the user's autoload list.
    pub added: bool,
    /// Whether it is on the user's ignore list.
    pub ignored: bool,
}

impl Link {
    /// What comes of it. The autoload list wins over the ignore list.
    pub fn need(&self) -> Option<Need> {
        if self.added { Some(Need::Required) } else { self.detected.filter(|_| !self.ignored) }
    }
}

fn serialize_is_some<S: serde::Serializer>(skill: &Option<SkillId>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(skill.is_some())
}

/// The [`Resolver`] that finds dependencies in the skills' own text.
///
/// Building one reads nothing. Each call reads the bodies that it needs as they are then.
pub struct Dependencies {
    library: Library,
    detector: Detector,
    autoload: SkillLists,
    ignored: SkillLists,
    scope: Arc<dyn Scope>,
    budget: usize,
}

impl Dependencies {
    /// The bytes of body that the requirements of one load may take together.
    pub const DEFAULT_BUDGET: usize = 128 << 10;

    /// A resolver for `library`, with no edits by the user.
    pub fn new(library: Library) -> Self {
        let (autoload, ignored) = Default::default();
        let detector = Detector::new(library.clone());
        Self { library, detector, autoload, ignored, scope: Arc::new(Everything), budget: Self::DEFAULT_BUDGET }
    }

    /// Sets, by name, the skills that the user wants loaded with each skill. Only these may be manual-only.
    #[must_use]
    pub fn with_autoload(self, autoload: BTreeMap<String, Vec<String>>) -> Self {
        Self { autoload, ..self }
    }

    /// Sets, by name, the detected dependencies of each skill that are neither loaded nor named.
    #[must_use]
    pub fn with_ignored(self, ignored: BTreeMap<String, Vec<String>>) -> Self {
        Self { ignored, ..self }
    }

    /// Sets the scope, so that a skill that the user has made manual-only is not loaded by a mention either.
    #[must_use]
    pub fn with_scope(self, scope: Arc<dyn Scope>) -> Self {
        Self { scope, ..self }
    }

    /// Sets the bytes of body that the requirements of one load share, nearest first. Roots always load.
    #[must_use]
    pub fn with_budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// Every tie of `skill`, the ignored ones too: those in its text in order of mention, then the user's.
    pub fn links(&self, skill: SkillId) -> Result<Vec<Link>, Error> {
        Ok(self.links_in(skill, &self.library.body(skill)?))
    }

    /// The [edges](Resolver::edges) of every skill, in the order of their ids, found in parallel.
    pub fn all_edges(&self) -> Vec<Result<Edges, Error>> {
        (0..self.library.len()).into_par_iter().map(|index| self.edges(SkillId::new(index))).collect()
    }

    fn links_in(&self, skill: SkillId, body: &str) -> Vec<Link> {
        let detected = self.detector.detect(skill, body).into_iter().map(|(target, need)| {
            let is_manual = matches!(target, Target::Installed(other) if self.is_manual(other));
            let withheld = is_manual && need == Need::Required;
            Link { detected: Some(if withheld { Need::Related } else { need }), withheld, ..self.link(target) }
        });
        let mut links: Vec<Link> = detected.collect();
        self.mark(&mut links, skill, &self.autoload, |link| link.added = true);
        self.mark(&mut links, skill, &self.ignored, |link| link.ignored = true);
        links
    }

    /// Calls `mark` on the link to each skill that `lists` has for `skill`, adding the links that are not there.
    fn mark(&self, links: &mut Vec<Link>, skill: SkillId, lists: &SkillLists, mark: impl Fn(&mut Link)) {
        let Some(names) = lists.get(self.library[skill].name()) else { return };
        let mut places: BTreeMap<_, _> = links.iter().enumerate().map(|(at, link)| (link.name.clone(), at)).collect();
        let target =
            |name: &String| self.library.find(name).map_or_else(|| Target::Missing(one_line(name)), Target::Installed);
        for link in names.iter().map(|name| self.link(target(name))).filter(|link| link.skill != Some(skill)) {
            let at = *places.entry(link.name.clone()).or_insert(links.len());
            if at == links.len() {
                links.push(link);
            }
            mark(&mut links[at]);
        }
    }

    fn link(&self, target: Target) -> Link {
        let (name, skill) = match target {
            Target::Installed(skill) => (self.library[skill].name().to_owned(), Some(skill)),
            Target::Missing(name) => (name, None),
        };
        Link { name, skill, detected: None, withheld: false, added: false, ignored: false }
    }

    fn is_manual(&self, skill: SkillId) -> bool {
        let skill = &self.library[skill];
        skill.is_manual() || self.scope.visibility(skill) == Visibility::Manual
    }

    fn edges_in(&self, skill: SkillId, body: &str) -> Edges {
        let mut edges = Edges::default();
        for link in self.links_in(skill, body) {
            match (link.need(), link.skill) {
                (Some(Need::Required), Some(other)) => edges.required.push(other),
                (Some(Need::Required), None) => edges.missing.push(link.name),
                (Some(Need::Related), Some(other)) => {
                    edges.related.push(other);
                    edges.withheld.extend(link.withheld.then_some(other));
                }
                _ => {}
            }
        }
        edges
    }
}

impl Resolver for Dependencies {
    fn edges(&self, skill: SkillId) -> Result<Edges, Error> {
        Ok(self.edges_in(skill, &self.library.body(skill)?))
    }

    fn resolve(&self, roots: &[SkillId], has: &dyn Fn(SkillId, &str) -> bool) -> Result<Bundle, Error> {
        graph::resolve(&self.library, roots, self.budget, has, &|skill, body| self.edges_in(skill, body))
    }
}

impl std::fmt::Debug for Dependencies {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dependencies")
            .field("library", &self.library)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
