//! Finding the skill files under a root, by Pi's rules.

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use crate::{Diagnostic, Error, Library};

const SKILL_FILE: &str = "SKILL.md";
const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".fdignore"];

/// A file that may be a skill.
pub(super) struct Found {
    /// The path as the user knows it.
    pub(super) path: PathBuf,
    /// The path with links resolved, which tells whether two paths are one file.
    pub(super) real: PathBuf,
    /// Whether it is some other Markdown file at the top of a root, and so a skill only if it has a description.
    pub(super) is_loose: bool,
}

#[derive(Default)]
pub(super) struct Findings {
    pub(super) files: Vec<Found>,
    pub(super) diagnostics: Vec<Diagnostic>,
    folders: Vec<Folder>,
}

struct Folder {
    path: PathBuf,
    real: PathBuf,
    /// The ignore files of this folder's ancestors within the root, outermost first.
    ignores: Vec<Arc<Gitignore>>,
}

pub(super) fn is_skill_file(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(SKILL_FILE)
}

/// The files under `root`, in path order. A root that does not exist has none, and a root that is a file is its own.
pub(super) fn walk(root: &Path) -> Result<Findings, Error> {
    let mut all = Findings::default();
    match std::path::absolute(root).and_then(|path| Ok((fs::canonicalize(&path)?, path))) {
        Ok((real, path)) if real.is_dir() => all.folders.push(Folder { path, real, ignores: Vec::new() }),
        Ok((real, path)) => all.files.push(Found { path, real, is_loose: false }),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
        Err(error) => all.skip(root, &error),
    }
    // One depth at a time, so that the same link to a folder wins whatever the threads do.
    let mut visited = HashSet::default();
    let mut is_top = true;
    while !all.folders.is_empty() {
        let mut level = std::mem::take(&mut all.folders);
        level.retain(|folder| visited.insert(folder.real.clone().into_os_string()));
        for findings in level.par_iter().map(|folder| look_into(folder, is_top)).collect::<Vec<_>>() {
            all.files.extend(findings.files);
            all.folders.extend(findings.folders);
            all.diagnostics.extend(findings.diagnostics);
        }
        if all.files.len() > Library::MAX_SKILLS {
            return Err(Error::TooManySkills);
        }
        is_top = false;
    }
    all.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(all)
}

fn look_into(folder: &Folder, is_top: bool) -> Findings {
    let mut findings = Findings::default();
    let mut entries: Vec<DirEntry> = match fs::read_dir(&folder.path).and_then(Iterator::collect) {
        Ok(entries) => entries,
        Err(error) => {
            findings.skip(&folder.path, &error);
            return findings;
        }
    };
    entries.sort_by_cached_key(DirEntry::file_name);
    // A skill's folder holds its resources, not more skills.
    let skill_file = entries.iter().position(|entry| is_skill_file(&entry.file_name()));
    let ignores = if skill_file.is_some() { folder.ignores.clone() } else { ignores_of(folder, &entries) };
    for entry in skill_file.map_or(&entries[..], |at| &entries[at..=at]) {
        let (name, path) = (entry.file_name(), entry.path());
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
            continue;
        }
        let (real, is_dir) = match follow(entry, &folder.real) {
            Ok(target) => target,
            Err(error) => {
                findings.skip(&path, &error);
                continue;
            }
        };
        let verdict = ignores.iter().rev().map(|rules| rules.matched(&path, is_dir)).find(|rule| !rule.is_none());
        if verdict.is_some_and(|rule| rule.is_ignore()) {
            continue;
        }
        if skill_file.is_some() {
            findings.files.push(Found { path, real, is_loose: false });
        } else if is_dir {
            findings.folders.push(Folder { path, real, ignores: ignores.clone() });
        } else if is_top && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")) {
            findings.files.push(Found { path, real, is_loose: true });
        }
    }
    findings
}

/// Where `entry` really is, and whether it is a folder.
fn follow(entry: &DirEntry, real_parent: &Path) -> std::io::Result<(PathBuf, bool)> {
    let kind = entry.file_type()?;
    if !kind.is_symlink() {
        return Ok((real_parent.join(entry.file_name()), kind.is_dir()));
    }
    let real = fs::canonicalize(entry.path())?;
    let is_dir = real.is_dir();
    Ok((real, is_dir))
}

fn ignores_of(folder: &Folder, entries: &[DirEntry]) -> Vec<Arc<Gitignore>> {
    let is_present = |name: &&str| entries.iter().any(|entry| entry.file_name() == **name);
    let files = IGNORE_FILES.iter().copied().filter(is_present).map(|name| folder.path.join(name));
    let rules = files.filter(|file| file.is_file()).filter_map(|file| {
        let mut builder = GitignoreBuilder::new(&folder.path);
        builder.add(file);
        builder.build().ok().map(Arc::new)
    });
    folder.ignores.iter().cloned().chain(rules).collect()
}

impl Findings {
    fn skip(&mut self, path: &Path, error: &std::io::Error) {
        self.diagnostics.push(Diagnostic::new(format!("skipped: {error}")).in_file(path));
    }
}
