//! A catalog's skills, ordered, numbered and found by name.

use std::ops::Index;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use crate::name::{MIN_SIMILARITY, clean_name, ends_a_handle, name_key, one_word, similarity, spelling};
use crate::text::without_invisibles;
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
///
/// # Shadowed skills
///
/// A skill is *shadowed* when one in an earlier folder has its name. It is not listed or searched, and is not counted
/// by [`len`](Self::len). It can still be found as `pack:name`, and by the other skills of its pack. Its id comes after
/// those of the listed skills.
#[derive(Clone)]
pub struct Library {
    shared: Arc<Shared>,
    /// In a [view](Self::only), whether each id exists.
    exists: Option<Arc<[bool]>>,
}

/// What all views of a library have in common.
struct Shared {
    catalog: Box<dyn Catalog>,
    /// For each id, the skill's position in the catalog.
    positions: Vec<usize>,
    /// How many skills are not shadowed.
    listed: usize,
    /// By position, the skills that got their pack as a qualifier here because their name was taken.
    renamed: HashMap<usize, Skill>,
    by_name: HashMap<String, SkillId>,
    /// The handles that differ from their skill's name.
    handles: HashMap<SkillId, String>,
    by_name_key: OnceLock<HashMap<String, Ids>>,
    by_file: OnceLock<HashMap<String, Ids>>,
    diagnostics: Vec<Diagnostic>,
}

impl Library {
    /// The most skills that a catalog may hold.
    pub const MAX_SKILLS: usize = 250_000;

    /// Orders `catalog`. A skill whose name an earlier one has becomes `pack:name` if it has a [pack](Skill::pack).
    /// Otherwise it is left out with a diagnostic, as is one with no name.
    ///
    /// # Errors
    ///
    /// Fails past [`MAX_SKILLS`](Self::MAX_SKILLS).
    pub fn new(catalog: impl Catalog + 'static) -> Result<Self, Error> {
        let skills = catalog.skills();
        if skills.len() > Self::MAX_SKILLS {
            return Err(Error::TooManySkills);
        }
        let mut diagnostics = catalog.diagnostics().to_vec();
        let (mut positions, renamed) = settle_names(skills, &mut diagnostics);
        let skill = |at: usize| renamed.get(&at).unwrap_or(&skills[at]);
        positions.sort_by_key(|&at| (skill(at).is_shadowed(), skill(at).name()));
        let listed = positions.partition_point(|&at| !skill(at).is_shadowed());

        let names = || positions.iter().enumerate().map(|(id, &at)| (skill(at).name(), SkillId::new(id)));
        let mut by_name: HashMap<_, _> = names().map(|(name, id)| (name.to_owned(), id)).collect();
        let mut handles = HashMap::default();
        for (name, id) in names().filter(|(name, _)| name.contains(ends_a_handle)) {
            let mut handle = one_word(name);
            while handle.is_empty() || by_name.contains_key(&handle) {
                handle.push_str(&format!("-{}", &Digest::of(name).to_string()[..4]));
            }
            by_name.insert(handle.clone(), id);
            handles.insert(id, handle);
        }
        let (catalog, by_name_key, by_file) = (Box::new(catalog), OnceLock::new(), OnceLock::new());
        let shared =
            Shared { catalog, positions, listed, renamed, by_name, handles, by_name_key, by_file, diagnostics };
        Ok(Self { shared: Arc::new(shared), exists: None })
    }

    /// A view in which only the skills that `keep` accepts exist: the others are not iterated, found or suggested.
    /// Ids stay the same, so an index of the whole library serves every view.
    #[must_use]
    pub fn only(&self, keep: impl Fn(&Skill) -> bool) -> Self {
        let exists = self.all_ids().map(|id| self.contains(id) && keep(&self[id])).collect();
        Self { shared: self.shared.clone(), exists: Some(exists) }
    }

    /// Whether `id` is of this library, and exists in this [view](Self::only) of it.
    pub fn contains(&self, id: SkillId) -> bool {
        id.index() < self.shared.positions.len() && self.exists.as_ref().is_none_or(|exists| exists[id.index()])
    }

    /// How many skills are listed. A [view](Self::only) counts those that it hides too, since they keep their ids.
    pub fn len(&self) -> usize {
        self.shared.listed
    }

    /// Whether there are no skills to list.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Every listed skill, in name order.
    pub fn iter(&self) -> impl Iterator<Item = (SkillId, &Skill)> + Clone {
        self.all_ids().take(self.len()).filter(|&id| self.contains(id)).map(|id| (id, &self[id]))
    }

    /// Every id, with those of shadowed skills and of skills that a view hides. Size a per-skill table by this.
    pub fn all_ids(&self) -> impl ExactSizeIterator<Item = SkillId> + Clone + use<> {
        (0..self.shared.positions.len()).map(SkillId::new)
    }

    /// Reads a skill's body, as it is now and without invisible characters.
    ///
    /// # Errors
    ///
    /// Fails if the catalog fails or panics.
    pub fn body(&self, id: SkillId) -> Result<String, Error> {
        Ok(without_invisibles(self.ask(id, |catalog, skill| catalog.body(skill))?.into()).into_owned())
    }

    /// Asks the catalog about one of its skills. The catalog may be the host's own, so a panic becomes an error.
    pub(crate) fn ask<T>(
        &self,
        id: SkillId,
        question: impl FnOnce(&dyn Catalog, &Skill) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let catalog = &*self.shared.catalog;
        let skill = &catalog.skills()[self.shared.positions[id.index()]];
        let panicked = |_| Err(Error::Other(format!("the catalog panicked on reading {}", skill.name()).into()));
        catch_unwind(AssertUnwindSafe(|| question(catalog, skill))).unwrap_or_else(panicked)
    }

    /// The [digest](Catalog::digests) of a skill's body, if the catalog knows it.
    #[doc(hidden)]
    pub fn digest(&self, id: SkillId) -> Option<Digest> {
        self.shared.catalog.digests().get(*self.shared.positions.get(id.index())?).copied()
    }

    /// What was repaired or skipped while the skills were gathered. A [view](Self::only) has none, as they could name
    /// skills that it hides.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        if self.exists.is_some() { &[] } else { &self.shared.diagnostics }
    }

    /// See [`Catalog::passed_over`]. A [view](Self::only) has none.
    #[doc(hidden)]
    pub fn passed_over(&self) -> Vec<Diagnostic> {
        if self.exists.is_some() { Vec::new() } else { self.shared.catalog.passed_over() }
    }

    /// See [`Catalog::has_changed`].
    pub fn has_changed(&self) -> bool {
        self.shared.catalog.has_changed()
    }

    /// The skill with exactly this name or [handle](Self::handle), in either Unicode form.
    pub fn find(&self, name: &str) -> Option<SkillId> {
        let by_name = &self.shared.by_name;
        let found = if name.is_ascii() { by_name.get(name) } else { by_name.get(&name.nfc().collect::<String>()) };
        found.copied().filter(|&id| self.contains(id))
    }

    /// Like [`find`](Self::find), for a name that someone typed. Its case and word separators may differ, and it may
    /// be qualified by the skill's pack, as in `pack:name`. A name that fits several skills equally well finds none.
    pub fn find_typed(&self, name: &str) -> Option<SkillId> {
        self.find(name).or_else(|| {
            let typed = spelling(name);
            let closeness = |id: SkillId| {
                let skill = &self[id];
                let with_pack = skill.pack().map(|pack| spelling(&format!("{pack}:{}", skill.declared_name())));
                (spelling(skill.name()) == typed, with_pack.as_ref() == Some(&typed), !skill.is_shadowed())
            };
            let best = self.find_all(name).map(closeness).max()?;
            let mut closest = self.find_all(name).filter(|&id| closeness(id) == best);
            closest.next().filter(|_| closest.next().is_none())
        })
    }

    /// Every skill that [answers to](Skill::answers_to) `name`. Use it for a choice that must outlast the installing
    /// of another skill of the same name, such as a mute.
    #[doc(hidden)]
    pub fn find_all(&self, name: &str) -> impl Iterator<Item = SkillId> {
        let by_key = self.shared.by_name_key.get_or_init(|| self.group_by(|skill| Some(name_key(skill.name()))));
        let candidates = by_key.get(&name_key(name)).into_iter().flatten().copied();
        candidates.filter(move |&id| self.contains(id) && self[id].answers_to(name))
    }

    /// The skill that the text of the skill `from` means by `name`: that of its own pack if there is one, and otherwise
    /// what [`find_typed`](Self::find_typed) finds.
    ///
    /// Finds nothing if the pack has a skill of that name that could not be read, so that another pack's never stands
    /// in for it. If `name` is `pack:name` and no such pack is installed, it finds only a skill that may be that pack's
    /// all the same: one that was installed beside `from` with nothing to say which pack it is of.
    pub fn find_from(&self, from: SkillId, name: &str) -> Option<SkillId> {
        self.find_from_as_written(from, name).or_else(|| {
            let (pack, bare_name) = name.rsplit_once(':')?;
            let found =
                self.find_from_as_written(from, bare_name).filter(|&id| self[id].may_be_of(pack, &self[from]))?;
            let mut packs = self.all_ids().filter(|&id| self.contains(id)).filter_map(|id| self[id].pack());
            (!packs.any(|installed| installed.eq_ignore_ascii_case(pack))).then_some(found)
        })
    }

    fn find_from_as_written(&self, from: SkillId, name: &str) -> Option<SkillId> {
        let author = &self[from];
        let steps = |id: SkillId| self[id].path().into_iter().flatten();
        let nearness = |id: SkillId| {
            let shared_folders = steps(id).zip(steps(from)).take_while(|(own, other)| own == other).count();
            (shared_folders, self[id].name() == name, std::cmp::Reverse(id))
        };
        let in_pack = self.find_all(name).filter(|&id| author.pack().is_some() && self[id].pack() == author.pack());
        in_pack.max_by_key(|&id| nearness(id)).or_else(|| {
            let found = self.find_typed(name)?;
            let is_stand_in = |catalog: &dyn Catalog, skill: &Skill| Ok(catalog.has_own_copy(skill, &self[found]));
            let names_its_pack = spelling(name) != spelling(self[found].declared_name());
            (names_its_pack || !self.ask(from, is_stand_in).unwrap_or(false)).then_some(found)
        })
    }

    /// A skill's name as one word that can stand in `/skill:…` or `[[skill:…]]`. Spaces, slashes and square brackets
    /// become hyphens; most names are their own handle.
    #[doc(hidden)]
    pub fn handle(&self, id: SkillId) -> &str {
        self.shared.handles.get(&id).map_or_else(|| self[id].name(), String::as_str)
    }

    /// Up to three of the `allowed` skills that someone who typed `name` may have meant, nearest first.
    #[doc(hidden)]
    pub fn nearest(&self, name: &str, allowed: impl Fn(SkillId) -> bool) -> Vec<SkillId> {
        let typed = name_key(&clean_name(name));
        let scored = self.iter().map(|(id, skill)| (similarity(&typed, &name_key(skill.name())), id));
        let mut near: Vec<_> = scored.filter(|&(score, id)| score >= MIN_SIMILARITY && allowed(id)).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        near.into_iter().take(3).map(|(_, id)| id).collect()
    }

    /// The skills whose path ends in `folder/file`, whatever the case.
    pub(crate) fn in_file(&self, folder: &str, file: &str) -> &[SkillId] {
        let key = |folder: &str, file: &str| format!("{folder}/{file}").to_lowercase();
        let key_of =
            |skill: &Skill| Some(key(skill.folder()?.file_name()?.to_str()?, skill.path()?.file_name()?.to_str()?));
        self.shared.by_file.get_or_init(|| self.group_by(key_of)).get(&key(folder, file)).map_or(&[], |ids| ids)
    }

    /// Groups all skills, whatever the view, because views share the result.
    fn group_by(&self, key_of: impl Fn(&Skill) -> Option<String>) -> HashMap<String, Ids> {
        let mut groups: HashMap<String, Ids> = HashMap::default();
        for (key, id) in self.all_ids().filter_map(|id| Some((key_of(&self[id])?, id))) {
            groups.entry(key).or_default().push(id);
        }
        groups
    }
}

/// The positions of the `skills` that can be given a name of their own, and those that had to be renamed for it.
fn settle_names(skills: &[Skill], diagnostics: &mut Vec<Diagnostic>) -> (Vec<usize>, HashMap<usize, Skill>) {
    let mut taken: HashSet<&str> = HashSet::from_iter([""]);
    let (mut positions, repeats): (Vec<_>, Vec<_>) = (0..skills.len()).partition(|&at| taken.insert(skills[at].name()));
    let (mut renamed, mut new_names) = (HashMap::default(), HashSet::default());
    for at in repeats {
        let (name, mut skill) = (skills[at].name(), skills[at].clone());
        skills[at].pack().filter(|_| !name.is_empty()).into_iter().for_each(|pack| skill.qualify(pack));
        if !taken.contains(skill.name()) && new_names.insert(skill.name().to_owned()) {
            positions.push(at);
            renamed.insert(at, skill);
        } else {
            diagnostics.push(Diagnostic::new(format!("skipped a skill: the name {name:?} is empty or taken")));
        }
    }
    (positions, renamed)
}

impl Index<SkillId> for Library {
    type Output = Skill;

    fn index(&self, id: SkillId) -> &Skill {
        let at = self.shared.positions[id.index()];
        self.shared.renamed.get(&at).unwrap_or_else(|| &self.shared.catalog.skills()[at])
    }
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").field("len", &self.len()).finish_non_exhaustive()
    }
}
