//! Where skills come from.

use foldhash::HashMap;

use crate::{Diagnostic, Digest, Error, Skill, parse};

/// A source of skills: folders, a database, a bundle compiled into the host.
pub trait Catalog: Send + Sync {
    /// Every skill, in any order. The answer must not change while the catalog lives.
    fn skills(&self) -> &[Skill];

    /// The instructions of one of [`skills`](Self::skills), without frontmatter.
    fn body(&self, skill: &Skill) -> Result<String, Error>;

    /// For each of [`skills`](Self::skills), the digest that its body had when the skills were gathered. Only with
    /// these can an index be kept in a cache.
    fn digests(&self) -> &[Digest] {
        &[]
    }

    /// What was repaired or skipped while the skills were gathered.
    fn diagnostics(&self) -> &[Diagnostic] {
        &[]
    }

    /// Whether gathering the skills again would give other ones. A long-lived host asks, and then reloads.
    fn has_changed(&self) -> bool {
        false
    }
}

forward!(Catalog {
    fn skills(&self) -> &[Skill];
    fn body(&self, skill: &Skill) -> Result<String, Error>;
    fn digests(&self) -> &[Digest];
    fn diagnostics(&self) -> &[Diagnostic];
    fn has_changed(&self) -> bool;
});

/// A catalog that holds its skills and their bodies in memory. The first skill with a name keeps it.
#[derive(Debug, Clone, Default)]
pub struct MemoryCatalog {
    skills: Vec<Skill>,
    bodies: HashMap<String, String>,
    diagnostics: Vec<Diagnostic>,
}

impl MemoryCatalog {
    /// An empty catalog.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a skill and its body.
    pub fn add(&mut self, skill: Skill, body: impl Into<String>) -> &mut Self {
        self.bodies.entry(skill.name().to_owned()).or_insert_with(|| body.into());
        self.skills.push(skill);
        self
    }

    /// Adds a skill from the text of a `SKILL.md`. It is called `name` unless its frontmatter names it.
    pub fn add_file(&mut self, name: &str, text: &str) -> &mut Self {
        let text = parse::with_plain_newlines(text.into());
        let parsed = parse::skill_file(&text, name);
        self.diagnostics.extend(parsed.diagnostics.into_iter().map(|diagnostic| diagnostic.in_file(name)));
        self.add(parsed.skill, parsed.body)
    }
}

impl<B: Into<String>> FromIterator<(Skill, B)> for MemoryCatalog {
    fn from_iter<I: IntoIterator<Item = (Skill, B)>>(skills: I) -> Self {
        let mut catalog = Self::new();
        for (skill, body) in skills {
            catalog.add(skill, body);
        }
        catalog
    }
}

impl Catalog for MemoryCatalog {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    fn body(&self, skill: &Skill) -> Result<String, Error> {
        self.bodies.get(skill.name()).cloned().ok_or_else(|| Error::UnknownSkill(skill.name().to_owned()))
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}
