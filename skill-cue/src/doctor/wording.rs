//! What one skill's name and description show by themselves.

use skill_core::terms::words;
use skill_core::text::shorten;
use skill_core::{Skill, for_each_term, terms};

use super::{Code, Finding};

const MIN_DESCRIPTION_CHARS: usize = 40;
/// Shorter words, such as `ui`, are shared by chance.
const MIN_SHARED_WORD: usize = 3;
/// How far after its verb a clause's "when" may come, as in "use this skill proactively when".
const MAX_WORDS_TO_WHEN: usize = 4;

pub(super) fn check(skill: &Skill) -> Vec<Finding> {
    let (name, description) = (skill.declared_name(), skill.description());
    let finding = |code, detail| Finding::new(code, Some(skill.name()), detail);
    let quoted = || format!("\"{}\"", shorten(description, 70));
    let mut findings = Vec::new();
    let chars = description.chars().count();
    if chars < MIN_DESCRIPTION_CHARS {
        findings.push(finding(Code::DescriptionTooShort, format!("{chars} characters")));
    }
    if skill.when_to_use().is_none() && !has_trigger_clause(description) {
        findings.push(finding(Code::NoTriggerClause, quoted()));
    }
    if is_disjoint(name, description) {
        findings.push(finding(Code::NameDescriptionDisjoint, quoted()));
    }
    findings
}

fn has_trigger_clause(description: &str) -> bool {
    const VERBS: [&str; 10] =
        ["use", "used", "apply", "applies", "activate", "activates", "invoke", "invoked", "trigger", "triggers"];
    let is_any = |word: &str, choices: &[&str]| choices.iter().any(|choice| word.eq_ignore_ascii_case(choice));
    let mut last_verb = None;
    words(description).enumerate().any(|(at, word)| {
        last_verb = if is_any(word, &VERBS) { Some(at) } else { last_verb };
        is_any(word, &["when", "whenever"]) && last_verb.is_some_and(|verb| at - verb <= MAX_WORDS_TO_WHEN)
    })
}

fn is_disjoint(name: &str, description: &str) -> bool {
    let name_words: Vec<_> = words(name).filter(|word| word.len() >= MIN_SHARED_WORD).collect();
    let is_in_name = |word: &str| name_words.iter().any(|other| word.eq_ignore_ascii_case(other));
    if name_words.is_empty() || words(description).any(is_in_name) {
        return false;
    }
    let (name_terms, mut is_shared) = (terms(name), false);
    for_each_term(description, |term| is_shared |= name_terms.iter().any(|other| other == term));
    !is_shared
}
