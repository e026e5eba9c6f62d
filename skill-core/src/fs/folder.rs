//! The catalog of `SKILL.md` folders.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::discover::{self, Findings, Found};
use super::{MIB, identity, not_utf8, read_bytes};
use crate::{Catalog, Diagnostic, Error, Library, Skill, parse};

const MAX_SKILL_BYTES: u64 = 2 * MIB;

/// The skills under some folders.
///
/// A folder that holds a `SKILL.md`, in any case, is a skill and is not searched further. A Markdown file at the top
/// of a root is one too, if it has a description. Links are followed, and a file that two paths reach counts once.
/// Dot folders, `node_modules` and what `.gitignore`, `.ignore` or `.fdignore` match are passed over.
///
/// An earlier root shadows a same-named skill in a later one. Within one root, the first in path order keeps the name
/// and the others are qualified by as much of their path as sets them apart, as in `pack:code-review`.
///
/// A file that is past 2 MiB, is not text or cannot be read is skipped with a diagnostic, and spares the rest.
#[derive(Debug, Clone, Default)]
pub struct FolderCatalog {
    skills: Vec<Skill>,
    diagnostics: Vec<Diagnostic>,
    roots: Vec<PathBuf>,
    stamp: u64,
}

impl FolderCatalog {
    /// Reads the skills under `roots`, in order. A root may also be one skill's file; one that does not exist is empty.
    ///
    /// Fails only past [`Library::MAX_SKILLS`].
    pub fn open<P: AsRef<Path>>(roots: impl IntoIterator<Item = P>) -> Result<Self, Error> {
        let roots: Vec<_> = roots.into_iter().map(|root| root.as_ref().to_owned()).collect();
        let mut found = walk_all(&roots)?;
        let mut catalog = Self { stamp: stamp(&found), roots, ..Self::default() };
        let mut files = HashSet::default();
        for root in &mut found {
            root.files.retain_mut(|found| files.insert(std::mem::take(&mut found.real).into_os_string()));
        }
        if files.len() > Library::MAX_SKILLS {
            return Err(Error::TooManySkills);
        }
        let read: Vec<Vec<_>> = found.par_iter().map(|root| root.files.par_iter().map(read_skill).collect()).collect();

        let mut taken = HashSet::default();
        for (root, files) in found.into_iter().zip(read) {
            catalog.diagnostics.extend(root.diagnostics);
            catalog.add_root(files, &mut taken);
        }
        Ok(catalog)
    }

    fn add_root(&mut self, files: Vec<(Option<Skill>, Vec<Diagnostic>)>, taken: &mut HashSet<String>) {
        let start = self.skills.len();
        for (skill, diagnostics) in files {
            match skill {
                Some(skill) if taken.contains(skill.name()) => {
                    let cause = format!("skipped: an earlier root has a skill named {:?}", skill.name());
                    self.diagnostics.extend(skill.path().map(|path| Diagnostic::new(cause).in_file(path)));
                }
                skill => {
                    self.skills.extend(skill);
                    self.diagnostics.extend(diagnostics);
                }
            }
        }
        identity::qualify_twins(&mut self.skills[start..], taken, &mut self.diagnostics);
    }
}

impl Catalog for FolderCatalog {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    fn body(&self, skill: &Skill) -> Result<String, Error> {
        let path = skill.path().ok_or_else(|| Error::UnknownSkill(skill.name().to_owned()))?;
        with_text(path, |text, _| parse::body(text).to_owned()).map_err(|error| Error::file(path, error))
    }

    fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Walks the roots again, and compares the files' paths, sizes and times. It reads none of them.
    fn has_changed(&self) -> bool {
        walk_all(&self.roots).is_ok_and(|found| stamp(&found) != self.stamp)
    }
}

fn walk_all(roots: &[PathBuf]) -> Result<Vec<Findings>, Error> {
    roots.par_iter().map(|root| discover::walk(root)).collect()
}

fn stamp(roots: &[Findings]) -> u64 {
    let stamp_file = |found: &Found| {
        let metadata = found.path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        foldhash::quality::FixedState::default().hash_one((found.path.as_os_str(), metadata))
    };
    roots.par_iter().flat_map(|root| &root.files).map(stamp_file).reduce(|| 0, u64::wrapping_add)
}

/// Calls `read` with a skill file's text, and with whether some of its bytes could not be decoded.
fn with_text<T>(path: &Path, read: impl FnOnce(&str, bool) -> T) -> std::io::Result<T> {
    let bytes = read_bytes(path, MAX_SKILL_BYTES)?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    // A NUL deep in a code sample is a typo; near the start it means a binary file, or UTF-16 with no mark.
    if text.bytes().take(64).any(|byte| byte == 0) {
        return Err(std::io::Error::other("not text; save it as UTF-8"));
    }
    Ok(read(&parse::with_plain_newlines(text), is_damaged))
}

fn read_skill(found: &Found) -> (Option<Skill>, Vec<Diagnostic>) {
    let path = &found.path;
    let has_own_folder = path.file_name().is_some_and(discover::is_skill_file);
    let default_name = if has_own_folder { path.parent().and_then(Path::file_name) } else { path.file_stem() };
    let read = with_text(path, |text, is_damaged| {
        let mut parsed = parse::skill_file(text, &default_name.unwrap_or_default().to_string_lossy());
        if found.is_loose && !parsed.is_described {
            return (None, Vec::new());
        }
        if text.trim().is_empty() {
            return (None, vec![Diagnostic::new("skipped: the file is empty")]);
        }
        parsed.diagnostics.extend(is_damaged.then(|| not_utf8(text, "some characters were replaced")));
        (Some(parsed.skill.with_path(path)), parsed.diagnostics)
    });
    let (skill, diagnostics) = read.unwrap_or_else(|error| (None, vec![Diagnostic::new(format!("skipped: {error}"))]));
    (skill, diagnostics.into_iter().map(|diagnostic| diagnostic.in_file(path)).collect())
}
