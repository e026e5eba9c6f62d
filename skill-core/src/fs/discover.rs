//! Finding the skill files under a root.

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::root::{Role, Root};
use super::stamp::Stamp;
use crate::{Diagnostic, Error, Library};

pub(super) const SKILL_FILE: &str = "SKILL.md";
pub(super) const IGNORE_FILES: [&str; 3] = [".gitignore", ".ignore", ".fdignore"];
/// Where Codex keeps the switch that makes a skill manual-only, relative to the skill's folder.
const POLICY_FILE: &str = "agents/openai.yaml";

/// A file that may be a skill.
#[derive(Clone)]
pub(super) struct Found {
    /// The path as the user knows it.
    pub(super) path: PathBuf,
    pub(super) stamp: Option<Stamp>,
    /// Whether it is some other Markdown file at the top of a root, and so a skill only if it has a description.
    pub(super) is_loose: bool,
    pub(super) is_from_project: bool,
    /// Where it really is, if it is reached through a link of its own.
    pub(super) target: Option<PathBuf>,
    /// Where its folder really is, if that folder is a link.
    pub(super) linked_folder: Option<PathBuf>,
    /// Its [policy file](POLICY_FILE), if it has one.
    pub(super) policy: Option<(PathBuf, Stamp)>,
}

impl Found {
    /// Fails if nothing is at `path`. A broken link is something, and is reported when it is read.
    fn at(path: PathBuf, is_loose: bool, root: &Root) -> std::io::Result<Self> {
        let own = path.symlink_metadata()?;
        // A loose file has no name that marks it as a skill, so a link to its folder counts as a link to it.
        let is_linked = own.is_symlink() || is_loose && root.is_from_project;
        let target = is_linked.then(|| path.canonicalize().ok()).flatten().filter(|target| *target != path);
        let stamp = if own.is_symlink() { path.metadata().ok() } else { Some(own) }.as_ref().map(Stamp::of);
        let policy = std::iter::once(&path).chain(&target).filter(|_| !is_loose).find_map(|file| {
            let policy = file.with_file_name(POLICY_FILE);
            policy.metadata().ok().map(|metadata| (policy, Stamp::of(&metadata)))
        });
        Ok(Self { path, stamp, is_loose, is_from_project: root.is_from_project, target, linked_folder: None, policy })
    }

    /// A hash of all that is known of it.
    pub(super) fn key(&self) -> u64 {
        let Self { path, stamp, is_loose, is_from_project, target, policy, .. } = self;
        let known = (path.as_os_str(), stamp, is_loose, is_from_project, target, policy);
        foldhash::quality::FixedState::default().hash_one(known)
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
    /// Whether the folder itself is a link.
    is_link: bool,
    /// The ignore files of this folder's ancestors within the root, outermost first.
    ignores: Vec<Arc<Gitignore>>,
}

pub(super) fn is_skill_file(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(SKILL_FILE)
}

/// The files under `root`, in path order. A root that does not exist has none, and a root that is a file is its own.
///
/// A reserve leaves out the `registered` files, which are roots themselves.
pub(super) fn walk(root: &Root, registered: &HashSet<&OsStr>) -> Result<Findings, Error> {
    let mut all = Findings::default();
    if let Err(error) = all.add_root(root)
        && !super::is_absent(&root.path, &error)
    {
        all.skip(&root.path, &error);
    }
    // One depth at a time, so that the same link to a folder wins whatever the threads do.
    let mut visited = HashSet::default();
    let mut depth = 0;
    while !all.folders.is_empty() && depth <= root.max_depth {
        let mut level = std::mem::take(&mut all.folders);
        level.retain(|folder| visited.insert(folder.real.clone().into_os_string()));
        if root.role == Role::Reserve && depth > 0 {
            level.retain(|folder| !registered.contains(folder.path.join(SKILL_FILE).as_os_str()));
        }
        for findings in level.par_iter().map(|folder| look_into(folder, depth == 0, root)).collect::<Vec<_>>() {
            all.files.extend(findings.files);
            all.folders.extend(findings.folders);
            all.diagnostics.extend(findings.diagnostics);
        }
        if all.files.len() > Library::MAX_SKILLS {
            return Err(Error::TooManySkills);
        }
        depth += 1;
    }
    all.files.par_sort_by(|a, b| a.path.cmp(&b.path));
    Ok(all)
}

fn look_into(folder: &Folder, is_top: bool, root: &Root) -> Findings {
    let mut findings = Findings::default();
    // Nearly every folder is a skill's, and asking for its file costs far less than listing it.
    if !is_top && let Ok(found) = Found::at(folder.path.join(SKILL_FILE), false, root) {
        let found = Found { linked_folder: folder.is_link.then(|| folder.real.clone()), ..found };
        findings.files.extend((!is_ignored(&folder.ignores, &found.path, false)).then_some(found));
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
    // A skill's folder holds its resources, not more skills. But a pack may put a skill at its top to introduce the others.
    let skill_file = entries.iter().position(|entry| is_skill_file(&entry.file_name()));
    let takes_loose_files = is_top && root.role != Role::Reserve;
    let (entries, ignores) = match skill_file.filter(|_| !is_top) {
        Some(at) => (&entries[at..=at], folder.ignores.clone()),
        None => (&entries[..], ignores_of(folder, &entries)),
    };
    for entry in entries {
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
        let is_loose = !is_skill_file(&name);
        if is_loose && is_dir {
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            findings.folders.push(Folder { path, real, is_link, ignores: ignores.clone() });
        } else if !is_loose || takes_loose_files && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) {
            findings.files.extend(Found::at(path, is_loose, root));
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
    fn add_root(&mut self, root: &Root) -> std::io::Result<()> {
        let path = root.path.clone();
        if root.role != Role::Registered && path.metadata()?.is_dir() {
            self.folders.push(Folder { real: path.canonicalize()?, path, is_link: false, ignores: Vec::new() });
        } else {
            let is_loose = root.is_from_project && !path.file_name().is_some_and(is_skill_file);
            let linked_folder =
                path.parent().filter(|folder| folder.is_symlink()).and_then(|it| it.canonicalize().ok());
            self.files.push(Found { linked_folder, ..Found::at(path, is_loose, root)? });
        }
        Ok(())
    }

    fn skip(&mut self, path: &Path, error: &std::io::Error) {
        self.diagnostics.push(Diagnostic::new(format!("skipped: {error}")).in_file(path));
    }
}
