//! Finding, for the doctor, the skills that the rules of the search pass over.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder};

use super::discover::{IGNORE_FILES, SKILL_FILE, is_skill_file};
use super::root::Root;
use crate::Diagnostic;

/// Deep enough for a skill inside a skill inside a pack.
const MAX_DEPTH: usize = 8;
/// People link packs and skills into a root. A link further down is a skill's resource, and may lead anywhere.
const MAX_LINK_DEPTH: usize = 2;

/// Each `SKILL.md` under `root` that is not among the `found` ones, with the cause.
pub(super) fn under(root: &Root, found: &HashSet<PathBuf>) -> Vec<Diagnostic> {
    let is_wanted = |entry: &DirEntry| {
        !matches!(entry.file_name().to_str(), Some(".git" | "node_modules"))
            && (entry.depth() <= MAX_LINK_DEPTH || !entry.path_is_symlink())
    };
    let mut walk = WalkBuilder::new(&root.path);
    walk.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp).filter_entry(is_wanted);
    let entries = walk.max_depth(Some(MAX_DEPTH.min(root.max_depth.saturating_add(2)))).build().flatten();
    let is_loose = |entry: &DirEntry| entry.depth() == 1 && entry.path().extension().is_some_and(|it| it == "md");
    let files = entries.filter(|it| (is_skill_file(it.file_name()) || is_loose(it)) && !found.contains(it.path()));
    let explain = |file: &Path| Some(Diagnostic::new(format!("not found: {}", cause(file, root)?)).in_file(file));
    files.filter_map(|entry| explain(entry.path())).collect()
}

/// The rule that hides `file`. There is none if it is only a second path to a skill that was found.
fn cause(file: &Path, root: &Root) -> Option<String> {
    let above: Vec<_> = file.ancestors().skip(1).take_while(|&folder| folder != root.path).collect();
    let is_dotted = |folder: &&&Path| folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    if let Some(folder) = above.iter().find(is_dotted) {
        return Some(format!(
            "folders whose name starts with a dot are not searched, and it is in {}",
            folder.display()
        ));
    }
    if let Some(folder) = above.iter().skip(1).find(|folder| folder.join(SKILL_FILE).exists()) {
        return Some(format!(
            "it lies under another skill, {}, and a skill's folder is not searched",
            folder.display()
        ));
    }
    let ignore_files = above.iter().copied().chain([&*root.path]).flat_map(|it| IGNORE_FILES.map(|name| it.join(name)));
    let mut ignoring = ignore_files.filter(|rules| rules.is_file());
    if let Some(rules) = ignoring.find(|it| Gitignore::new(it).0.matched_path_or_any_parents(file, false).is_ignore()) {
        return Some(format!("it is ignored by {}", rules.display()));
    }
    let usual = file.with_file_name(SKILL_FILE);
    if file.file_name().is_some_and(is_skill_file)
        && usual.canonicalize().is_ok_and(|it| Some(it) != file.canonicalize().ok())
    {
        return Some(format!("its folder also has {SKILL_FILE}, which comes first"));
    }
    (above.len() > root.max_depth).then(|| "the host does not look for skills this deep".to_owned())
}
