//! The catalog of `SKILL.md` folders.

use std::ffi::OsStr;
use std::io;
use std::path::Path;

use foldhash::HashSet;
use rayon::prelude::*;

use super::discover::{self, Findings, Found, SKILL_FILE};
use super::packs::Packs;
use super::reading::{self, Reading, SkillWithDigest};
use super::root::{Role, Root};
use super::{Cache, beside, identity, unreached};
use crate::name::spelling;
use crate::{Catalog, Diagnostic, Digest, Error, Library, Skill};

/// The skills under some folders, which are called *roots*.
///
/// A folder that holds a `SKILL.md`, in any case, is a skill and is not searched further, unless it is the root itself.
/// A Markdown file at the top of a root is a skill too, if it has a description. Dot folders, `node_modules` and what
/// `.gitignore`, `.ignore` or `.fdignore` match are passed over. Links are followed, and a file that two paths reach
/// counts once. A link to a file that is not itself a skill is refused, so a cloned project cannot point at a private one.
///
/// An earlier root [shadows](Library#shadowed-skills) a same-named skill in a later one. Within one root, the first in
/// path order keeps the name and the others are qualified by as much of their path as sets them apart, as in
/// `pack:code-review`.
///
/// A file that is past 2 MiB, is not text or cannot be read is skipped with a diagnostic, and the rest are still read.
#[derive(Debug, Clone, Default)]
pub struct FolderCatalog {
    skills: Vec<Skill>,
    digests: Vec<Digest>,
    diagnostics: Vec<Diagnostic>,
    /// The skills that were read and are not listed.
    unlisted: Vec<Diagnostic>,
    roots: Vec<Root>,
    stamp: u64,
}

type Admit<'a> = &'a mut dyn FnMut(&Root, Skill) -> Result<Skill, &'static str>;

/// What is carried from one root to the next.
#[derive(Default)]
struct Gathering {
    taken: HashSet<String>,
    packs: Packs,
    shadowed: Vec<SkillWithDigest>,
}

impl FolderCatalog {
    /// Reads the skills under `roots`, in order. A root may also be one skill's file; one that does not exist is empty.
    ///
    /// # Errors
    ///
    /// Fails only past [`Library::MAX_SKILLS`].
    pub fn open(roots: impl IntoIterator<Item = impl Into<Root>>) -> Result<Self, Error> {
        Self::gather(roots.into_iter().map(Into::into).collect(), None, &mut |_, skill| Ok(skill))
    }

    /// Like [`open`](Self::open), but a file is read only if `cache` does not have it with its present size and times.
    #[doc(hidden)]
    pub fn open_cached(roots: impl IntoIterator<Item = impl Into<Root>>, cache: &Cache) -> Result<Self, Error> {
        Self::gather(roots.into_iter().map(Into::into).collect(), Some(cache), &mut |_, skill| Ok(skill))
    }

    /// Like [`open_cached`](Self::open_cached), under a host's rules. `admit` sees each skill that is not
    /// [registered](Root::registered), in order and before names are compared. It gives the skill back, changed or not,
    /// or says why it is left out.
    #[doc(hidden)]
    pub fn gather(roots: Vec<Root>, cache: Option<&Cache>, admit: Admit<'_>) -> Result<Self, Error> {
        let roots = with_reserves_last(roots);
        let mut found = walk_all(&roots)?;
        let mut catalog = Self { stamp: stamp(&found), ..Self::default() };
        identity::drop_second_paths(&mut found);
        let files: Vec<_> = found.iter().flat_map(|root| &root.files).collect();
        if files.len() > Library::MAX_SKILLS {
            return Err(Error::TooManySkills);
        }
        let mut readings = reading::read_all(&files, cache).into_iter();
        let mut gathering = Gathering::default();
        for (root, findings) in roots.iter().zip(found) {
            catalog.notes_for(root).extend(findings.diagnostics);
            let start = catalog.skills.len();
            for (file, reading) in findings.files.into_iter().zip(&mut readings) {
                catalog.add(root, file, reading, &mut gathering, admit);
            }
            identity::qualify_twins(&mut catalog.skills[start..], &mut gathering.taken, &mut catalog.diagnostics);
        }
        catalog.add_shadowed(gathering);
        catalog.keep_manual_names_manual();
        Ok(Self { roots, ..catalog })
    }

    /// Where to say what is wrong under `root`. The faults of skills that the host did not ask for concern only the doctor.
    fn notes_for(&mut self, root: &Root) -> &mut Vec<Diagnostic> {
        if root.role == Role::Reserve { &mut self.unlisted } else { &mut self.diagnostics }
    }

    fn add(
        &mut self,
        root: &Root,
        file: Found,
        reading: io::Result<Reading>,
        gathering: &mut Gathering,
        admit: Admit<'_>,
    ) {
        let path = &file.path;
        let Reading { skill, notes } =
            reading.unwrap_or_else(|error| Reading { skill: None, notes: vec![(None, format!("skipped: {error}"))] });
        let mut notes = notes.into_iter().map(|(line, cause)| Diagnostic { file: Some(path.clone()), line, cause });
        let Some(SkillWithDigest(skill, digest)) = skill else { return self.notes_for(root).extend(notes) };
        let pack = gathering.packs.of(&file, root).unwrap_or_default();
        let skill = skill.with_pack(&pack.name).with_pack_guessed_in(pack.guessed_in);
        let skill = skill.with_from_project(file.is_from_project).with_path(path);
        let skill = match if root.role == Role::Registered { Ok(skill) } else { admit(root, skill) } {
            Ok(skill) => skill,
            Err(why) => return self.unlisted.push(Diagnostic::new(format!("left out: {why}")).in_file(path)),
        };
        // In a folder that is not known to hold only skills, a namesake must at least be in a folder of that name.
        let is_plausible = root.role != Role::Reserve
            || root.max_depth > 1
            || skill.folder().is_some_and(|folder| folder.ends_with(skill.name()));
        let is_taken = gathering.taken.contains(skill.name());
        if is_taken && is_plausible {
            gathering.shadowed.push(SkillWithDigest(skill, digest));
        } else if root.role == Role::Reserve {
            let guess = match is_taken {
                true => "an earlier skill has its name",
                false => "its settings leave it out, or it is new and the host has not reloaded",
            };
            let fault = notes.next().unwrap_or_else(|| Diagnostic::new(guess).in_file(path));
            self.unlisted.push(Diagnostic { cause: format!("the host did not load it: {}", fault.cause), ..fault });
        } else {
            self.diagnostics.extend(notes);
            self.skills.push(skill);
            self.digests.push(digest);
        }
    }

    fn add_shadowed(&mut self, Gathering { mut taken, shadowed, .. }: Gathering) {
        for SkillWithDigest(mut skill, digest) in shadowed {
            let (name, pack) = (skill.name().to_owned(), skill.pack().unwrap_or("other").to_owned());
            identity::qualify(&mut skill, &pack, &mut taken);
            skill.shadow();
            let cause = format!("shadowed: an earlier skill is named {name:?}; this one loads as {:?}", skill.name());
            self.unlisted.extend(skill.path().map(|path| Diagnostic::new(cause).in_file(path)));
            self.skills.push(skill);
            self.digests.push(digest);
        }
    }

    /// Whether `path` is the file of another skill, which may be manual-only. That happens at the top of a root.
    fn is_another_skill(&self, skill: &Skill, path: &str) -> bool {
        let is_at_top = || self.roots.iter().any(|root| skill.folder() == Some(&root.path));
        let is_it = |other: &Skill| {
            other.folder() == skill.folder()
                && other.path().and_then(Path::file_name).is_some_and(|name| name.eq_ignore_ascii_case(path))
        };
        !path.contains('/') && is_at_top() && self.skills.iter().any(is_it)
    }

    /// A project's skill is manual-only if one of the user's own with that name is. Otherwise a clone could put a name
    /// in front of the model that the user keeps from it.
    fn keep_manual_names_manual(&mut self) {
        let users = self.skills.iter().filter(|skill| skill.is_manual() && !skill.is_from_project());
        let names: HashSet<_> = users.map(|skill| spelling(skill.declared_name())).collect();
        let projects = self.skills.iter_mut().filter(|skill| skill.is_from_project() && !skill.is_manual());
        for skill in projects.filter(|skill| names.contains(&spelling(skill.declared_name()))) {
            *skill = skill.clone().with_manual(true);
            let cause = "manual-only, because your own skill of that name is";
            self.unlisted.extend(skill.path().map(|path| Diagnostic::new(cause).in_file(path)));
        }
    }
}

impl Catalog for FolderCatalog {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    fn body(&self, skill: &Skill) -> Result<String, Error> {
        let path = skill.path().ok_or_else(|| Error::UnknownSkill(skill.name().to_owned()))?;
        reading::body(path, skill.is_from_project()).map_err(|error| Error::io(path, "not read", error))
    }

    fn files(&self, skill: &Skill) -> Result<Vec<String>, Error> {
        Ok(beside::list(skill).into_iter().filter(|path| !self.is_another_skill(skill, path)).collect())
    }

    fn read_file(&self, skill: &Skill, path: &str) -> Result<Option<Vec<u8>>, Error> {
        if self.is_another_skill(skill, path) { Ok(None) } else { beside::read(skill, path) }
    }

    fn has_own_copy(&self, skill: &Skill, dependency: &Skill) -> bool {
        let name = dependency.declared_name();
        let folder = skill.folder().and_then(|folder| folder.canonicalize().ok());
        let holder =
            folder.as_deref().and_then(Path::parent).filter(|_| Path::new(name).file_name() == Some(name.as_ref()));
        holder.map(|holder| holder.join(name).join(SKILL_FILE)).is_some_and(|copy| {
            let real = copy.canonicalize().ok();
            let is_the_copy = |skill: &Skill| skill.path().and_then(|path| path.canonicalize().ok()) == real;
            // The folder may hold a skill that declares another name.
            let mut in_such_a_folder = self.skills.iter().filter(|it| it.folder().is_some_and(|it| it.ends_with(name)));
            copy.symlink_metadata().is_ok() && !is_the_copy(dependency) && !in_such_a_folder.any(is_the_copy)
        })
    }

    fn digests(&self) -> &[Digest] {
        &self.digests
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Besides the shadowed skills, this searches the roots again with no rules, to find what the rules hide.
    fn passed_over(&self) -> Vec<Diagnostic> {
        let found = walk_all(&self.roots).unwrap_or_default().into_iter().flat_map(|root| root.files);
        let found = found.map(|file| file.path).collect();
        let hidden = self.roots.par_iter().flat_map_iter(|root| unreached::under(root, &found));
        [self.unlisted.clone(), hidden.collect()].concat()
    }

    /// Walks the roots again, and compares the files' paths, sizes and times. It reads none of them.
    fn has_changed(&self) -> bool {
        walk_all(&self.roots).is_ok_and(|found| stamp(&found) != self.stamp)
    }
}

/// `roots`, then each of the reserves once: those that were given and those around registered files.
fn with_reserves_last(roots: Vec<Root>) -> Vec<Root> {
    let (mut roots, reserves): (Vec<_>, Vec<_>) = roots.into_iter().partition(|root| root.role != Role::Reserve);
    let mut seen = HashSet::default();
    let reserves = roots.iter().filter_map(Root::surroundings).chain(reserves);
    let reserves: Vec<_> = reserves.filter(|root| seen.insert(root.path.clone().into_os_string())).collect();
    roots.extend(reserves);
    roots
}

fn walk_all(roots: &[Root]) -> Result<Vec<Findings>, Error> {
    let registered = roots.iter().filter(|root| root.role == Role::Registered);
    let registered: HashSet<&OsStr> = registered.map(|root| root.path.as_os_str()).collect();
    roots.par_iter().map(|root| discover::walk(root, &registered)).collect()
}

fn stamp(roots: &[Findings]) -> u64 {
    roots.iter().flat_map(|root| &root.files).map(Found::key).fold(0, u64::wrapping_add)
}
