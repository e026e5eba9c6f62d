//! Telling apart the same-named skills of one root.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::discover::is_skill_file;
use crate::{Diagnostic, Skill};

/// Qualifies all but the first of each set of same-named `skills`, which are in path order. Every name ends up in
/// `taken`.
pub(super) fn qualify_twins(skills: &mut [Skill], taken: &mut HashSet<String>, diagnostics: &mut Vec<Diagnostic>) {
    let mut twins: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (at, skill) in skills.iter().enumerate() {
        twins.entry(skill.name().to_owned()).or_default().push(at);
    }
    taken.extend(twins.keys().cloned());
    for (name, set) in twins.iter().filter(|(_, set)| set.len() > 1) {
        let qualifiers = qualifiers(name, &set.iter().map(|&at| steps(&skills[at])).collect::<Vec<_>>());
        for (&at, qualifier) in set.iter().zip(qualifiers).skip(1) {
            let skill = &mut skills[at];
            skill.qualify(&qualifier);
            while !taken.insert(skill.name().to_owned()) {
                skill.qualify(&at.to_string());
            }
            let cause = format!("another skill is also named {name:?}; this one is {:?}", skill.name());
            diagnostics.extend(skill.path().map(|path| Diagnostic::new(cause).in_file(path)));
        }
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
