//! Which paths are one file, and telling apart the same-named skills of one root.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::discover::{Findings, Found, is_skill_file};
use crate::{Diagnostic, Skill};

/// Keeps only the first path to each file. Resolving links is slow, so it is done only for files that share a stamp.
///
/// If a project links to one of the user's own skills, the user's path takes that first place. Otherwise the link could
/// give the skill another name, and so free it from what the user chose for it.
pub(super) fn drop_second_paths(roots: &mut [Findings]) {
    let files: Vec<_> = roots.iter().flat_map(|root| &root.files).collect();
    let mut is_shared = HashMap::with_capacity_and_hasher(files.len(), Default::default());
    for found in &files {
        is_shared.entry(found.stamp).and_modify(|is_shared| *is_shared = true).or_insert(false);
    }
    let resolve = |found: &&Found| is_shared[&found.stamp].then(|| found.path.canonicalize().ok()).flatten();
    let real_paths: Vec<_> = files.par_iter().map(resolve).collect();
    let mut chosen: HashMap<_, Found> = HashMap::default();
    for (real, &found) in real_paths.iter().zip(&files).filter(|(real, _)| real.is_some()) {
        if chosen.get(real).is_none_or(|earlier| earlier.is_from_project && !found.is_from_project) {
            chosen.insert(real, found.clone());
        }
    }
    let mut real_paths = real_paths.iter();
    for root in roots {
        let keep =
            |found| real_paths.next().filter(|real| real.is_some()).map_or(Some(found), |real| chosen.remove(real));
        root.files = std::mem::take(&mut root.files).into_iter().filter_map(keep).collect();
    }
}

/// Qualifies all but the first of each set of same-named `skills`, which are in path order. None of their names is in
/// `taken`, and each ends up there.
pub(super) fn qualify_twins(skills: &mut [Skill], taken: &mut HashSet<String>, diagnostics: &mut Vec<Diagnostic>) {
    let repeats = skills.iter().filter(|skill| !taken.insert(skill.name().to_owned()));
    let mut twins: BTreeMap<_, _> = repeats.map(|skill| (skill.name().to_owned(), Vec::new())).collect();
    for (at, skill) in skills.iter().enumerate() {
        twins.get_mut(skill.name()).into_iter().for_each(|set| set.push(at));
    }
    for (name, set) in &twins {
        let qualifiers = qualifiers(name, &set.iter().map(|&at| steps(&skills[at])).collect::<Vec<_>>());
        for (&at, qualifier) in set.iter().zip(qualifiers).skip(1) {
            let skill = &mut skills[at];
            qualify(skill, &qualifier, taken);
            let cause = format!("another skill is also named {name:?}; this one is {:?}", skill.name());
            diagnostics.extend(skill.path().map(|path| Diagnostic::new(cause).in_file(path)));
        }
    }
}

/// Puts `qualifier` before the name of `skill`, and a number before that if the name is still `taken`.
pub(super) fn qualify(skill: &mut Skill, qualifier: &str, taken: &mut HashSet<String>) {
    skill.qualify(qualifier);
    while !taken.insert(skill.name().to_owned()) {
        skill.qualify(&taken.len().to_string());
    }
}

/// The names along the path to a skill's folder, or to its file if it has no folder of its own.
fn steps(skill: &Skill) -> Vec<Cow<'_, str>> {
    let steps = skill.path().into_iter().flatten();
    steps.filter(|step| !is_skill_file(step)).map(|step| step.to_string_lossy()).collect()
}

/// For each of the sorted `paths`, the steps from where the paths part to where this one is alone.
fn qualifiers(name: &str, paths: &[Vec<Cow<'_, str>>]) -> Vec<String> {
    let shared_with_next: Vec<usize> =
        paths.windows(2).map(|pair| pair[0].iter().zip(&pair[1]).take_while(|(a, b)| a == b).count()).collect();
    let shared_by_all = shared_with_next.iter().copied().min().unwrap_or(0);
    let qualifier = |(at, path): (usize, &Vec<Cow<'_, str>>)| {
        let neighbours = shared_with_next.iter().skip(at.saturating_sub(1)).take(2);
        let end = (neighbours.max().unwrap_or(&0) + 1).min(path.len());
        let steps = match &path[shared_by_all.min(end.saturating_sub(1))..end] {
            [steps @ .., last] if !steps.is_empty() && last == name => steps,
            steps => steps,
        };
        steps.join(":")
    };
    paths.iter().enumerate().map(qualifier).collect()
}
