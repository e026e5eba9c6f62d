//! Finding the skill files under a root, by Pi's rules.

use std::ffi::OsStr;
use std::fs::{self, DirEntry, Metadata};
use std::hash::BuildHasher;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::stamp::Stamp;
use crate::{Diagnostic, Error, Library};

const SKILL_FILE: &str = "SKILL.md";
const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".fdignore"];

/// A file that may be a skill.
pub(super) struct Found {
    /// The path as the user knows it.
    pub(super) path: PathBuf,
    pub(super) stamp: Option<Stamp>,
    /// Whether it is some other Markdown file at the top of a root, and so a skill only if it has a description.
    pub(super) is_loose: bool,
}

impl Found {
    fn new(path: PathBuf, metadata: Option<Metadata>, is_loose: bool) -> Self {
        Self { path, stamp: metadata.as_ref().map(Stamp::of), is_loose }
    }

    /// A hash of all that is known of it.
    pub(super) fn key(&self) -> u64 {
        foldhash::quality::FixedState::default().hash_one((self.path.as_os_str(), self.stamp, self.is_loose))
    }
}

#[derive(Default)]
pub(super) struct Findings {
    pub(super) files: Vec<Found>,
    pub(super) diagnostics: Vec<Diagnostic>,
    folders: Vec<Folder>,
}

struct Folder {
    path: PathBuf,
    /// The path with links resolved, which tells whether two paths are one folder.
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
    if let Err(error) = all.add_root(root)
        && !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
    {
        all.skip(root, &error);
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
    all.files.par_sort_by(|a, b| a.path.cmp(&b.path));
    Ok(all)
}

fn look_into(folder: &Folder, is_top: bool) -> Findings {
    let mut findings = Findings::default();
    // Nearly every folder is a skill's, and asking for its file costs far less than listing it.
    let usual = folder.path.join(SKILL_FILE);
    if let Ok(metadata) = usual.metadata() {
        let is_ignored = is_ignored(&folder.ignores, &usual, metadata.is_dir());
        findings.files.extend((!is_ignored).then(|| Found::new(usual, Some(metadata), false)));
        return findings;
    }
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
        if is_ignored(&ignores, &path, is_dir) {
            continue;
        }
        let is_loose = skill_file.is_none();
        if is_loose && is_dir {
            findings.folders.push(Folder { path, real, ignores: ignores.clone() });
        } else if !is_loose || is_top && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) {
            let metadata = path.metadata().ok();
            findings.files.push(Found::new(path, metadata, is_loose));
        }
    }
    findings
}

fn is_ignored(ignores: &[Arc<Gitignore>], path: &Path, is_dir: bool) -> bool {
    let verdict = ignores.iter().rev().map(|rules| rules.matched(path, is_dir)).find(|rule| !rule.is_none());
    verdict.is_some_and(|rule| rule.is_ignore())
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
    fn add_root(&mut self, root: &Path) -> std::io::Result<()> {
        let path = std::path::absolute(root)?;
        match path.metadata()? {
            metadata if metadata.is_dir() => {
                self.folders.push(Folder { real: path.canonicalize()?, path, ignores: Vec::new() });
            }
            metadata => self.files.push(Found::new(path, Some(metadata), false)),
        }
        Ok(())
    }

    fn skip(&mut self, path: &Path, error: &std::io::Error) {
        self.diagnostics.push(Diagnostic::new(format!("skipped: {error}")).in_file(path));
    }
}
