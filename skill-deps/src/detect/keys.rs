//! Dependencies that the frontmatter declares.

use serde_json::Value;
use skill_core::Skill;

use super::{Finding, Need, Target};

/// The skills that frontmatter keys name, at the top or under `metadata`.
///
/// Only a key that says "skill" can require one. A bare `depends_on` or `prerequisites` as often lists packages or
/// earlier stages, so what it names is related at most.
pub(super) fn declared(skill: &Skill, resolve: impl Fn(&str) -> Target) -> Vec<Finding> {
    let metadata = skill.frontmatter().get("metadata").and_then(Value::as_object);
    let mut found = Vec::new();
    for (key, value) in skill.frontmatter().iter().chain(metadata.into_iter().flatten()) {
        let key = key.to_lowercase();
        let has = |stems: &[&str]| stems.iter().any(|stem| key.contains(stem));
        let is_demand = has(&["require", "depend", "prereq"]);
        let is_pointer = has(&["related", "also", "complement"]);
        if !(is_demand || is_pointer) {
            continue;
        }
        let nested = value.get("skills");
        let is_of_skills = nested.is_some() || has(&["skill"]);
        let is_required = is_demand && is_of_skills && !has(&["optional", "prereq", "_by", "-by"]);
        let need = if is_required { Need::Required } else { Need::Related };
        for name in names(nested.unwrap_or(value)).filter(|name| is_of_skills || is_pointer || name.contains('-')) {
            let target = resolve(name);
            let is_remark = name.contains(char::is_whitespace) || name == "none";
            if matches!(target, Target::Installed(_)) || !is_remark {
                found.push(Finding { target, need, rule: "in the frontmatter" });
            }
        }
    }
    found
}

/// The entries of a list, or of a text with commas between them.
fn names(value: &Value) -> impl Iterator<Item = &str> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .filter_map(Value::as_str)
        .flat_map(|text| text.split(','))
        .map(str::trim)
        .filter(|name| !name.is_empty())
}
