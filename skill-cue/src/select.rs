//! Naming many skills at once.

use globset::GlobBuilder;
use skill_core::{Library, SkillId};

/// The skills that `pattern` stands for, in name order. Case does not count. The pattern is one of:
///
/// - a name, which stands for every skill that [answers to](skill_core::Skill::answers_to) it;
/// - a glob, such as `python-*`, or with a pack before a colon, such as `superpowers:*`;
/// - the name of a [pack](skill_core::Skill::pack), if no skill has that name.
pub fn select_skills(library: &Library, pattern: &str) -> Vec<SkillId> {
    let pattern = pattern.trim();
    let named: Vec<_> = library.find_all(pattern).collect();
    if !named.is_empty() {
        return named;
    }
    let glob = pattern.contains(['*', '?', '[', '{']).then(|| GlobBuilder::new(pattern).case_insensitive(true).build());
    let glob = glob.and_then(Result::ok).map(|glob| glob.compile_matcher());
    let selected = library.iter().filter(|(_, skill)| match (&glob, skill.pack()) {
        (Some(glob), Some(pack)) if pattern.contains(':') => glob.is_match(format!("{pack}:{}", skill.declared_name())),
        (Some(glob), _) => glob.is_match(skill.declared_name()),
        (None, pack) => pack.is_some_and(|pack| pack.eq_ignore_ascii_case(pattern)),
    });
    selected.map(|(id, _)| id).collect()
}
