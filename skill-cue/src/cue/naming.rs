//! Finding the skills that a prompt asks for by name, as in "use the brainstorming skill" or "use tdd".

use skill_core::terms::{is_stop_word, words};
use skill_core::{Library, SkillId};

use crate::index::paste;
use crate::index::reading::{self, Role, Word};

/// The verbs that ask for a skill even without the word "skill".
const VERBS: [&str; 3] = ["use", "load", "invoke"];
/// After one of these, "using" tells how things are ("we are using redis") and asks for nothing.
const FORMS_OF_BE: [&str; 10] = ["am", "are", "be", "been", "is", "m", "re", "s", "was", "were"];
/// No longer run of words is tried as a name.
const MAX_NAME_WORDS: usize = 8;
/// Two letters are the initials of too many names.
const MIN_INITIALS: usize = 3;

/// The skills that `prompt` names, each with the name as it was typed.
///
/// A skill can also be named by its initials. Those are the same for many names in a large library, so they count only
/// for `candidates`, the skills that fit the prompt anyway.
pub(super) fn named_skills(prompt: &str, library: &Library, candidates: &[SkillId]) -> Vec<(SkillId, String)> {
    let text = paste::sample(prompt);
    let find = |name: &[Word<'_>]| {
        let typed = span(&text, name)?;
        let has_initials = |skill: &&SkillId| are_initials(typed, library[**skill].declared_name());
        let skill = library.find_typed(typed).or_else(|| candidates.iter().find(has_initials).copied())?;
        Some((skill, typed.to_owned()))
    };
    let mut named = Vec::new();
    for clause in reading::read(&text).chunk_by(|a, b| a.clause == b.clause) {
        for (at, word) in clause.iter().enumerate().filter(|(_, word)| word.role == Role::Asked) {
            let (before, after) = (&clause[..at], &clause[at + 1..]);
            if word.is("skill") {
                named.extend((1..=before.len().min(MAX_NAME_WORDS)).rev().find_map(|n| find(&before[at - n..])));
            }
            let is_order = word.is_any(&VERBS) && at == reading::verb_position(clause);
            let is_means = word.is("using") && !before.iter().any(|word| word.is_any(&FORMS_OF_BE));
            if is_order || is_means {
                let object = &after
                    [after.iter().position(|word| word.is("skill")).filter(|&at| at < 2).map_or(0, |at| at + 1)..];
                // In "use linear interpolation", the name of a skill is only the start of something else.
                let ends_at = |n: &usize| object.get(*n).is_none_or(|next| is_stop_word(&next.text.to_lowercase()));
                named.extend(
                    (1..=object.len().min(MAX_NAME_WORDS)).rev().filter(ends_at).find_map(|n| find(&object[..n])),
                );
            }
        }
    }
    named
}

/// The part of `text` from the first of `words` to the last, with the marks between them, as in `pack:name`.
fn span<'a>(text: &'a str, words: &[Word<'_>]) -> Option<&'a str> {
    let start = |word: &Word<'_>| word.text.as_ptr().addr() - text.as_ptr().addr();
    let (first, last) = (words.first()?, words.last()?);
    text.get(start(first)..start(last) + last.text.len())
}

fn are_initials(typed: &str, name: &str) -> bool {
    let initials = words(name).filter_map(|word| word.chars().next()).map(|c| c.to_ascii_lowercase());
    typed.len() >= MIN_INITIALS && initials.eq(typed.chars().map(|c| c.to_ascii_lowercase()))
}
