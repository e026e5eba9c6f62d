//! Where skills come from.

use foldhash::HashMap;

use crate::{Diagnostic, Digest, Error, Skill, parse};

/// A source of skills: folders, a database, a bundle compiled into the host.
///
/// A catalog holds only names and descriptions in memory, and fetches a body when it is needed. So a large one stays
/// cheap, and an edit to a body takes effect at the next load.
///
/// # Errors
///
/// An error from any method reaches the user as a diagnostic, and is never cached. The model is told only that the
/// skill cannot be read, because a store's own message may hold addresses or credentials.
///
/// # Example
///
/// ```
/// use skill_core::{Catalog, Error, Library, Skill};
///
/// struct Playbooks(Vec<Skill>);
///
/// impl Catalog for Playbooks {
///     fn skills(&self) -> &[Skill] {
///         &self.0
///     }
///
///     fn body(&self, skill: &Skill) -> Result<String, Error> {
///         Ok(format!("The steps of {}, as a database would give them.", skill.name()))
///     }
/// }
///
/// let library = Library::new(Playbooks(vec![Skill::new("refund", "Refund an order")]))?;
/// assert!(library.body(library.find("refund").unwrap())?.starts_with("The steps of refund"));
/// # Ok::<(), Error>(())
/// ```
#[allow(unused_variables)]
pub trait Catalog: Send + Sync {
    /// Every skill, in any order. The answer must not change while the catalog lives.
    fn skills(&self) -> &[Skill];

    /// The instructions of one of [`skills`](Self::skills), without frontmatter.
    fn body(&self, skill: &Skill) -> Result<String, Error>;

    /// The paths of the other files that come with `skill`, relative to its folder and with `/` between their parts.
    fn files(&self, skill: &Skill) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    /// The bytes of one of those [`files`](Self::files), or `None` if there is no such file.
    ///
    /// `path` has been checked: it is relative, and no part of it starts with a dot. There is no need to return more
    /// than one byte past [`Library::MAX_FILE_BYTES`](crate::Library::MAX_FILE_BYTES).
    fn read_file(&self, skill: &Skill, path: &str) -> Result<Option<Vec<u8>>, Error> {
        Ok(None)
    }

    /// Whether the pack of `skill` has a skill of its own with the name of `dependency`, which is of another pack. It is
    /// asked only if that copy is not among the [`skills`](Self::skills), as when it could not be read.
    fn has_own_copy(&self, skill: &Skill, dependency: &Skill) -> bool {
        false
    }

    /// For each of [`skills`](Self::skills), the digest that its body had when the skills were gathered. Only with
    /// these can an index be kept in a cache.
    fn digests(&self) -> &[Digest] {
        &[]
    }

    /// What was repaired or skipped while the skills were gathered.
    fn diagnostics(&self) -> &[Diagnostic] {
        &[]
    }

    /// The skills that were left out by rule and not by a fault, each with its cause. Only the doctor asks, so this may
    /// be slow.
    fn passed_over(&self) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Whether gathering the skills again would give other ones. A long-lived host asks, and then reloads.
    fn has_changed(&self) -> bool {
        false
    }
}

forward!(Catalog {
    fn skills(&self) -> &[Skill];
    fn body(&self, skill: &Skill) -> Result<String, Error>;
    fn files(&self, skill: &Skill) -> Result<Vec<String>, Error>;
    fn read_file(&self, skill: &Skill, path: &str) -> Result<Option<Vec<u8>>, Error>;
    fn has_own_copy(&self, skill: &Skill, dependency: &Skill) -> bool;
    fn digests(&self) -> &[Digest];
    fn passed_over(&self) -> Vec<Diagnostic>;
    fn diagnostics(&self) -> &[Diagnostic];
    fn has_changed(&self) -> bool;
});

/// A catalog that holds its skills and their bodies in memory. Within a pack, the first skill with a name keeps it.
#[derive(Debug, Clone, Default)]
pub struct MemoryCatalog {
    skills: Vec<Skill>,
    /// By pack and name.
    bodies: HashMap<(Option<String>, String), String>,
    diagnostics: Vec<Diagnostic>,
}

impl MemoryCatalog {
    /// An empty catalog.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a skill and its body.
    pub fn add(&mut self, skill: Skill, body: impl Into<String>) -> &mut Self {
        self.bodies.entry(key(&skill)).or_insert_with(|| body.into());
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

fn key(skill: &Skill) -> (Option<String>, String) {
    (skill.pack().map(str::to_owned), skill.name().to_owned())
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
        self.bodies.get(&key(skill)).cloned().ok_or_else(|| Error::UnknownSkill(skill.name().to_owned()))
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}
