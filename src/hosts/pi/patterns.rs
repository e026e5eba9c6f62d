//! The patterns with which Pi's settings and packages choose among skills.

use std::path::{Path, PathBuf};

use globset::GlobMatcher;

use crate::Folders;
use crate::hosts::view::glob;

/// Whether an entry of a `skills` list chooses among skills. Any other entry is a path.
pub(super) fn is_pattern(entry: &str) -> bool {
    is_override(entry) || entry.contains(['*', '?'])
}

/// Whether an entry excludes skills, or brings an excluded one back.
pub(super) fn is_override(entry: &str) -> bool {
    entry.starts_with(['!', '+', '-'])
}

enum Pattern {
    /// `glob`: if there are any of these, only what matches one is on.
    Include(Option<GlobMatcher>),
    /// `!glob`
    Exclude(Option<GlobMatcher>),
    /// `+path`, which wins over an exclusion.
    Add(PathBuf),
    /// `-path`, which wins over all others.
    Remove(PathBuf),
}

/// A list of patterns, with the folder that they are relative to.
pub(super) struct Patterns {
    list: Vec<Pattern>,
    base: PathBuf,
}

impl Patterns {
    pub(super) fn new(entries: &[&str], base: &Path, folders: &Folders) -> Self {
        let in_home = |text: &str| match text.starts_with('~') {
            true => glob(&folders.resolve(text, base).to_string_lossy()),
            false => glob(text),
        };
        let parse = |entry: &&str| match entry.split_at_checked(1) {
            Some(("!", rest)) => Pattern::Exclude(in_home(rest)),
            Some(("+", rest)) => Pattern::Add(folders.resolve(rest, base)),
            Some(("-", rest)) => Pattern::Remove(folders.resolve(rest, base)),
            _ => Pattern::Include(in_home(entry)),
        };
        Self { list: entries.iter().map(parse).collect(), base: base.to_owned() }
    }

    /// Only the overrides. The folders that Pi searches unasked are subject to no others.
    pub(super) fn without_includes(mut self) -> Self {
        self.list.retain(|pattern| !matches!(pattern, Pattern::Include(_)));
        self
    }

    /// Whether the skill in `file` is on. The strongest pattern that matches decides, whatever their order.
    pub(super) fn allow(&self, file: &Path) -> bool {
        let strength = |pattern: &&Pattern| match pattern {
            Pattern::Include(_) => 0,
            Pattern::Exclude(_) => 1,
            Pattern::Add(_) => 2,
            Pattern::Remove(_) => 3,
        };
        let strongest = self.list.iter().filter(|pattern| self.matches(pattern, file)).max_by_key(strength);
        strongest.map_or_else(|| !self.list.iter().any(|it| matches!(it, Pattern::Include(_))), Pattern::switches_on)
    }

    /// What the last pattern that matches `file` says of it, if any does.
    pub(super) fn last_word(&self, file: &Path) -> Option<bool> {
        self.list.iter().rfind(|pattern| self.matches(pattern, file)).map(Pattern::switches_on)
    }

    /// A pattern may name the file or the skill's folder. A glob may do so by its whole path, its relative path or its name.
    fn matches(&self, pattern: &Pattern, file: &Path) -> bool {
        let mut targets = [Some(file), file.parent().filter(|_| file.ends_with("SKILL.md"))].into_iter().flatten();
        match pattern {
            Pattern::Add(path) | Pattern::Remove(path) => targets.any(|target| target == path),
            Pattern::Include(glob) | Pattern::Exclude(glob) => glob.as_ref().is_some_and(|glob| {
                targets.any(|target| {
                    let name = Path::new(target.file_name().unwrap_or_default());
                    [target, &relative(target, &self.base), name].iter().any(|form| glob.is_match(form))
                })
            }),
        }
    }
}

impl Pattern {
    fn switches_on(&self) -> bool {
        matches!(self, Self::Include(_) | Self::Add(_))
    }
}

/// The way from the folder `base` to `path`.
fn relative(path: &Path, base: &Path) -> PathBuf {
    let shared = path.iter().zip(base).take_while(|(own, other)| own == other).count();
    base.iter().skip(shared).map(|_| "..".as_ref()).chain(path.iter().skip(shared)).collect()
}
