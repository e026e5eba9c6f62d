//! A catalog's skills, ordered, numbered and found by name.

use std::ops::Index;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::likeness::{MIN_LIKENESS, Typed};
use crate::{Catalog, Diagnostic, Digest, Error, Skill};

/// A skill's place in one [`Library`]. Ids run from 0 in name order, and mean nothing in another library.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillId(u32);

impl SkillId {
    /// The id at `index`, which must be below [`Library::len`].
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its position, for indexing your own per-skill tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

type Ids = SmallVec<[SkillId; 2]>;

/// A [`Catalog`] made ready for use: in name order whatever order it came in, and cheap to clone.
///
/// `library[id]` gives a skill, and like a slice it panics if the id is not of this library.
#[derive(Clone)]
pub struct Library(Arc<Inner>);

struct Inner {
    catalog: Box<dyn Catalog>,
    /// For each id, the skill's position in the catalog.
    positions: Vec<usize>,
    by_name: HashMap<String, SkillId>,
    /// The handles that differ from their skill's name.
    handles: HashMap<SkillId, String>,
    by_spelling: OnceLock<HashMap<String, Ids>>,
    /// For each id, the spelling of its declared name.
    spellings: OnceLock<Vec<String>>,
    by_file: OnceLock<HashMap<String, Ids>>,
    diagnostics: Vec<Diagnostic>,
}

impl Library {
    /// The most skills that a catalog may hold.
    pub const MAX_SKILLS: usize = 250_000;

    /// Orders `catalog`. A skill with no name, or with an earlier skill's name, is left out with a diagnostic.
    pub fn new(catalog: impl Catalog + 'static) -> Result<Self, Error> {
        let skills = catalog.skills();
        if skills.len() > Self::MAX_SKILLS {
            return Err(Error::TooManySkills);
        }
        let mut diagnostics = catalog.diagnostics().to_vec();
        let mut positions: Vec<usize> = (0..skills.len()).collect();
        positions.sort_by_key(|&at| skills[at].name());
        let mut previous = "";
        positions.retain(|&at| {
            let name = skills[at].name();
            let is_new = std::mem::replace(&mut previous, name) != name;
            if !is_new {
                diagnostics.push(Diagnostic::new(format!("skipped a skill: the name {name:?} is empty or taken")));
            }
            is_new
        });

        let names = || positions.iter().enumerate().map(|(id, &at)| (skills[at].name(), SkillId::new(id)));
        let mut by_name: HashMap<_, _> = names().map(|(name, id)| (name.to_owned(), id)).collect();
        let mut handles = HashMap::default();
        for (name, id) in names().filter(|(name, _)| name.contains(ends_a_handle)) {
            let mut handle = name.split(ends_a_handle).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
            while handle.is_empty() || by_name.contains_key(&handle) {
                handle.push_str(&format!("-{}", &Digest::of(name).to_string()[..4]));
            }
            by_name.insert(handle.clone(), id);
            handles.insert(id, handle);
        }
        let (by_spelling, spellings, by_file) = Default::default();
        let catalog = Box::new(catalog);
        Ok(Self(Arc::new(Inner { catalog, positions, by_name, handles, by_spelling, spellings, by_file, diagnostics })))
    }

    /// How many skills there are.
    pub fn len(&self) -> usize {
        self.0.positions.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.positions.is_empty()
    }

    /// Every skill, in name order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (SkillId, &Skill)> + Clone {
        let skills = self.0.catalog.skills();
        self.0.positions.iter().enumerate().map(move |(id, &at)| (SkillId::new(id), &skills[at]))
    }

    /// Reads a skill's body, as it is now. A panic in the catalog comes back as an error.
    pub fn body(&self, id: SkillId) -> Result<String, Error> {
        let skill = &self[id];
        let panicked = |_| Err(Error::Other(format!("the catalog panicked on reading {}", skill.name()).into()));
        catch_unwind(AssertUnwindSafe(|| self.0.catalog.body(skill))).unwrap_or_else(panicked)
    }

    /// The [digest](Catalog::digests) of a skill's body, if the catalog knows it.
    pub fn digest(&self, id: SkillId) -> Option<Digest> {
        self.0.catalog.digests().get(*self.0.positions.get(id.index())?).copied()
    }

    /// What was repaired or skipped while the skills were gathered.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// See [`Catalog::has_changed`].
    pub fn has_changed(&self) -> bool {
        self.0.catalog.has_changed()
    }

    /// The skill with exactly this name or [handle](Self::handle).
    pub fn find(&self, name: &str) -> Option<SkillId> {
        self.0.by_name.get(name).copied()
    }

    /// Like [`find`](Self::find), for a name that someone typed: failing an exact match, the one skill whose name
    /// differs only in case and in what separates its words.
    pub fn find_typed(&self, name: &str) -> Option<SkillId> {
        self.find(name).or_else(|| {
            let by_spelling = self.0.by_spelling.get_or_init(|| self.group_by(|skill| Some(spelling(skill.name()))));
            by_spelling.get(&spelling(name)).filter(|ids| ids.len() == 1).map(|ids| ids[0])
        })
    }

    /// A skill's name as one word that can stand in `/skill:…` or `[[skill:…]]`. Spaces, slashes and square brackets
    /// become hyphens; most names are their own handle.
    pub fn handle(&self, id: SkillId) -> &str {
        self.0.handles.get(&id).map_or_else(|| self[id].name(), String::as_str)
    }

    /// Up to three of the `allowed` skills that someone who typed `name` may have meant, nearest first.
    pub fn nearest(&self, name: &str, allowed: impl Fn(SkillId) -> bool) -> Vec<SkillId> {
        let typed = Typed::new(spelling(&crate::skill::clean_name(name)));
        let spellings =
            self.0.spellings.get_or_init(|| self.iter().map(|(_, it)| spelling(it.declared_name())).collect());
        let candidates = spellings.iter().enumerate().map(|(at, name)| (typed.likeness(name), SkillId::new(at)));
        let mut near: Vec<_> = candidates.filter(|&(likeness, id)| likeness >= MIN_LIKENESS && allowed(id)).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().take(3).map(|(_, id)| id).collect()
    }

    /// The skills whose path ends in `folder/file`, whatever the case.
    pub(crate) fn in_file(&self, folder: &str, file: &str) -> &[SkillId] {
        let key = |folder: &str, file: &str| format!("{folder}/{file}").to_lowercase();
        let key_of =
            |skill: &Skill| Some(key(skill.folder()?.file_name()?.to_str()?, skill.path()?.file_name()?.to_str()?));
        self.0.by_file.get_or_init(|| self.group_by(key_of)).get(&key(folder, file)).map_or(&[], |ids| ids)
    }

    fn group_by(&self, key_of: impl Fn(&Skill) -> Option<String>) -> HashMap<String, Ids> {
        let mut groups: HashMap<String, Ids> = HashMap::default();
        for (key, id) in self.iter().filter_map(|(id, skill)| Some((key_of(skill)?, id))) {
            groups.entry(key).or_default().push(id);
        }
        groups
    }
}

impl Index<SkillId> for Library {
    type Output = Skill;

    fn index(&self, id: SkillId) -> &Skill {
        &self.0.catalog.skills()[self.0.positions[id.index()]]
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").field("len", &self.len()).finish_non_exhaustive()
    }
}

fn ends_a_handle(c: char) -> bool {
    c.is_whitespace() || matches!(c, '[' | ']' | '/' | '\\')
}

/// A name without its case and its word separators.
fn spelling(name: &str) -> String {
    name.chars().filter(|&c| !ends_a_handle(c) && !matches!(c, '-' | '_')).flat_map(char::to_lowercase).collect()
}
