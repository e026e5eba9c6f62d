//! The built-in resolver: what is detected in the skills' text, corrected by the user's lists.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use skill_core::text::one_line;
use skill_core::{Edges, Error, Everything, Library, Resolver, Scope, SkillId, Visibility};

use crate::bundle::{self, Bundle};
use crate::detect::{Detector, Finding, Need, Target};

/// For each skill's name, the names of some others.
type SkillLists = BTreeMap<String, Vec<String>>;

/// What one skill has to do with another, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Link {
    /// The other skill's name.
    pub name: String,
    /// The other skill, if it is installed.
    pub skill: Option<SkillId>,
    /// What the skill's own text says, if anything. A manual-only skill is at most related.
    pub detected: Option<Need>,
    /// The name of the rule that decided what was [detected](Self::detected), such as "under a condition". It is for
    /// people to read, and may change.
    pub rule: Option<&'static str>,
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

/// The [`Resolver`] that finds dependencies in the skills' own text.
///
/// Building one reads nothing. Each call reads the bodies that it needs as they are then.
pub struct Dependencies {
    library: Library,
    detector: Detector,
    autoload: SkillLists,
    ignored: SkillLists,
    scope: Arc<dyn Scope>,
}

impl Dependencies {
    /// A resolver for `library`, with no edits by the user.
    pub fn new(library: Library) -> Self {
        let (autoload, ignored) = Default::default();
        let detector = Detector::new(library.clone());
        Self { library, detector, autoload, ignored, scope: Arc::new(Everything) }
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

    /// Every link of `skill`, the ignored ones too: those in its text in order of mention, then the user's.
    ///
    /// # Errors
    ///
    /// Fails if its body cannot be read.
    #[doc(hidden)]
    pub fn links(&self, skill: SkillId) -> Result<Vec<Link>, Error> {
        Ok(self.links_in(skill, &self.library.body(skill)?))
    }

    /// The [edges](Resolver::edges) of every skill, in the order of [`Library::iter`]. They are found in parallel.
    pub fn all_edges(&self) -> Vec<Result<Edges, Error>> {
        let skills: Vec<SkillId> = self.library.iter().map(|(skill, _)| skill).collect();
        skills.into_par_iter().map(|skill| self.edges(skill)).collect()
    }

    /// `roots` with all that they require. `has` says whether the model already has a skill with this very body.
    ///
    /// In a conversation, use [`load`](crate::load), which also writes the text for the model.
    ///
    /// # Errors
    ///
    /// Fails if one of `roots` cannot be read.
    pub fn resolve(&self, roots: &[SkillId], has: &dyn Fn(SkillId, &str) -> bool) -> Result<Bundle, Error> {
        bundle::gather(&self.library, self, roots, bundle::BUDGET_BYTES, has)
    }

    fn links_in(&self, skill: SkillId, body: &str) -> Vec<Link> {
        let detected = self.detector.detect(skill, body).into_iter().map(|Finding { target, need, rule }| {
            let is_manual = matches!(target, Target::Installed(other) if self.is_manual(other));
            let withheld = is_manual && need == Need::Required;
            let need = if withheld { Need::Related } else { need };
            Link { detected: Some(need), rule: Some(rule), withheld, ..self.link(target) }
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
        let target = |name: &String| {
            let found = self.library.find(name).or_else(|| self.library.find_from(skill, name));
            found.map_or_else(|| Target::Missing(one_line(name)), Target::Installed)
        };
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
        Link { name, skill, detected: None, rule: None, withheld: false, added: false, ignored: false }
    }

    fn is_manual(&self, skill: SkillId) -> bool {
        let skill = &self.library[skill];
        skill.is_manual() || self.scope.visibility(skill) == Visibility::Manual
    }
}

impl Resolver for Dependencies {
    fn edges(&self, skill: SkillId) -> Result<Edges, Error> {
        self.edges_in(skill, &self.library.body(skill)?)
    }

    fn edges_in(&self, skill: SkillId, body: &str) -> Result<Edges, Error> {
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
        Ok(edges)
    }
}

impl std::fmt::Debug for Dependencies {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Dependencies").field("library", &self.library).finish_non_exhaustive()
    }
}
