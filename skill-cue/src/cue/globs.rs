//! Matching files with the globs under each skill's `paths` key.

use foldhash::HashMap;
use globset::{Glob, GlobBuilder, GlobSet};
use skill_core::{Library, Skill, SkillId};

/// Skills can come with a project, so their globs are bounded: the length of each, and of all that differ.
const MAX_GLOB_BYTES: usize = 256;
const MAX_ALL_GLOBS_BYTES: usize = 32 << 10;
/// No file system has longer paths.
const MAX_PATH_BYTES: usize = 4096;

/// The globs of a whole library, compiled together.
pub(super) struct SkillGlobs {
    set: GlobSet,
    /// For each glob of the set, the skills that have it.
    owners: Vec<Vec<SkillId>>,
}

impl SkillGlobs {
    pub(super) fn new(library: &Library) -> Self {
        let mut owners: HashMap<&str, Vec<SkillId>> = HashMap::default();
        for (id, skill) in library.iter() {
            globs(skill).into_iter().for_each(|glob| owners.entry(glob).or_default().push(id));
        }
        let mut texts: Vec<&str> = owners.keys().copied().filter(|glob| glob.len() <= MAX_GLOB_BYTES).collect();
        texts.sort_by_key(|glob| (glob.len(), *glob));
        let mut bytes = 0;
        texts.retain(|glob| {
            bytes += glob.len();
            bytes <= MAX_ALL_GLOBS_BYTES
        });
        let compiled = texts.iter().rev().flat_map(|text| compile(text).map(|glob| (glob, owners[text].clone())));
        let (compiled, owners): (Vec<_>, Vec<_>) = compiled.unzip();
        Self { set: GlobSet::new(compiled).unwrap_or_default(), owners }
    }

    /// The skills for the file at `path`, which is relative to the working folder. Those with the longest glob come
    /// first, since it says the most. A skill comes once for each of its globs that matches.
    pub(super) fn skills_for(&self, path: &str) -> impl Iterator<Item = SkillId> + use<'_> {
        let matches = if path.len() <= MAX_PATH_BYTES { self.set.matches(path) } else { Vec::new() };
        matches.into_iter().flat_map(|at| self.owners[at].iter().copied())
    }

    /// Like [`skills_for`](Self::skills_for), for a whole path when the working folder is not known. Any of its folders
    /// may then be the working one.
    pub(super) fn skills_for_any_end<'a>(&'a self, path: &'a str) -> impl Iterator<Item = SkillId> {
        let path = if path.len() <= MAX_PATH_BYTES { path } else { "" };
        path.match_indices('/').flat_map(|(at, _)| self.skills_for(&path[at + 1..]))
    }
}

pub(super) fn globs(skill: &Skill) -> Vec<&str> {
    skill.texts("paths").into_iter().flat_map(split_list).collect()
}

/// The globs in a text, which commas outside braces separate.
fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let separates = move |c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    text.split(separates).map(str::trim).filter(|glob| !glob.is_empty())
}

/// A glob as in `.gitignore`: one with no slash matches at any depth, and a folder stands for its files.
fn compile(text: &str) -> impl Iterator<Item = Glob> + use<> {
    let text = text.trim_end_matches('/');
    let anywhere = if text.contains('/') { "" } else { "**/" };
    let file = format!("{anywhere}{}", text.trim_start_matches("./").trim_start_matches('/'));
    let folder = (!text.contains('*')).then(|| format!("{file}/**"));
    [file].into_iter().chain(folder).filter_map(|glob| GlobBuilder::new(&glob).literal_separator(true).build().ok())
}
