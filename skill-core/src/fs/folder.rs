//! The catalog of `SKILL.md` folders.

use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::discover::{self, Findings, Found};
use super::reading::{self, Described, Reading};
use super::{Cache, identity};
use crate::{Catalog, Diagnostic, Digest, Error, Library, Skill, parse};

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
    digests: Vec<Digest>,
    diagnostics: Vec<Diagnostic>,
    roots: Vec<PathBuf>,
    stamp: u64,
}

impl FolderCatalog {
    /// Reads the skills under `roots`, in order. A root may also be one skill's file; one that does not exist is empty.
    ///
    /// Fails only past [`Library::MAX_SKILLS`].
    pub fn open<P: AsRef<Path>>(roots: impl IntoIterator<Item = P>) -> Result<Self, Error> {
        Self::gather(roots.into_iter().map(|root| root.as_ref().to_owned()).collect(), None)
    }

    /// Like [`open`](Self::open), but a file is read only if `cache` does not have it with its present size and times.
    pub fn open_cached<P: AsRef<Path>>(roots: impl IntoIterator<Item = P>, cache: &Cache) -> Result<Self, Error> {
        Self::gather(roots.into_iter().map(|root| root.as_ref().to_owned()).collect(), Some(cache))
    }

    fn gather(roots: Vec<PathBuf>, cache: Option<&Cache>) -> Result<Self, Error> {
        let mut found = walk_all(&roots)?;
        let mut catalog = Self { stamp: stamp(&found), roots, ..Self::default() };
        identity::drop_second_paths(&mut found);
        let files: Vec<_> = found.iter().flat_map(|root| &root.files).collect();
        if files.len() > Library::MAX_SKILLS {
            return Err(Error::TooManySkills);
        }
        catalog.skills.reserve_exact(files.len());
        let mut readings = reading::read_all(&files, cache).into_iter();
        let mut taken = HashSet::default();
        for root in found {
            catalog.diagnostics.extend(root.diagnostics);
            catalog.add_root(root.files.into_iter().zip(&mut readings), &mut taken);
        }
        Ok(catalog)
    }

    fn add_root(&mut self, files: impl Iterator<Item = (Found, io::Result<Reading>)>, taken: &mut HashSet<String>) {
        let start = self.skills.len();
        for (Found { path, .. }, reading) in files {
            let skipped = match reading {
                Ok(Reading { skill: Some(Described(skill, _)), .. }) if taken.contains(skill.name()) => {
                    format!("skipped: an earlier root has a skill named {:?}", skill.name())
                }
                Ok(Reading { skill, notes }) => {
                    let place = |(line, cause)| Diagnostic { file: Some(path.clone()), line, cause };
                    self.diagnostics.extend(notes.into_iter().map(place));
                    if let Some(Described(skill, digest)) = skill {
                        self.skills.push(skill.with_path(path));
                        self.digests.push(digest);
                    }
                    continue;
                }
                Err(error) => format!("skipped: {error}"),
            };
            self.diagnostics.push(Diagnostic::new(skipped).in_file(path));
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
        reading::with_text(path, |text, _| parse::body(text).to_owned()).map_err(|error| Error::file(path, error))
    }

    fn digests(&self) -> &[Digest] {
        &self.digests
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
    roots.iter().flat_map(|root| &root.files).map(Found::key).fold(0, u64::wrapping_add)
}
