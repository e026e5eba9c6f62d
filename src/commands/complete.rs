//! Completing what the user is typing: a `:` in a prompt, or a slash command.

use std::collections::HashSet;

use serde::Serialize;
use skill_core::terms::words;
use skill_core::text::shorten;
use skill_core::{Query, SkillId, Tier};
use skill_cue::{Completer, Fit};

use super::Command;
use crate::Conversation;
use crate::pipeline::contain;

/// More than a menu's row can show.
const MAX_DESCRIPTION_CHARS: usize = 200;
/// With fewer characters than this, what follows a colon is too short to search for, or to be sure of.
const MIN_TELLING_CHARS: usize = 3;
/// A search always has further hits, and they soon stop being of use.
const MAX_SEARCH_HITS: usize = 8;
const REFERENCE: &str = "[[skill:";

/// The ways to go on from what was typed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completions {
    /// The end of the typed text that a chosen item replaces.
    pub replaces: String,
    /// The items, best first. There is at least one.
    pub items: Vec<Completion>,
    /// Whether the user is plainly asking for the first item. If not, as in "the symbol :id", the text may be meant as it
    /// stands, and Enter should send the prompt unless the user has moved in the list.
    pub is_sure: bool,
}

/// One way to go on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// The text to put in.
    pub value: String,
    /// The text to show.
    pub label: String,
    /// One line about it.
    pub description: String,
}

/// A name, and a line about it.
type Item<'a> = (&'a str, &'a str);

/// Completion.
impl Conversation {
    /// Up to `limit` completions of `typed`, which is the text before the cursor. Names that [fit](Fit) come first.
    ///
    /// `[[skill:` completes to `[[skill:name]]`. So does a `:` at the start of a line, or after white space, `(`, `[`,
    /// `{` or `,`. If no name holds what follows it, the skills are those that a search finds. A line that starts with
    /// `/` completes to our commands, their arguments, groups, profiles and skills.
    pub fn complete(&self, typed: &str, limit: usize) -> Option<Completions> {
        let of_command = typed.strip_prefix('/').and_then(|line| self.complete_command(line, limit));
        let of_command = of_command.map(|items| Completions { replaces: typed.to_owned(), items, is_sure: true });
        let mut found = of_command.or_else(|| self.complete_reference(typed, limit))?;
        found.items.truncate(limit);
        (!found.items.is_empty()).then_some(found)
    }

    fn complete_reference(&self, typed: &str, limit: usize) -> Option<Completions> {
        let last_word = typed.rsplit(char::is_whitespace).next()?;
        let unclosed = last_word.rfind(REFERENCE).map(|at| &last_word[at..]).filter(|it| !it.contains(']'));
        let replaces = unclosed.or_else(|| last_word.rsplit(['(', '[', '{', ',']).next())?;
        let name = match replaces.strip_prefix(REFERENCE) {
            Some(name) => name,
            None => replaces.strip_prefix(':').filter(|name| !is_emoticon(name))?,
        };
        let by_name = self.skills_by_name(name, limit);
        let is_sure = unclosed.is_some() || typed == replaces || self.is_half_a_name(name, &by_name);
        let skills = self.with_search_hits(name, by_name).into_iter().map(|skill| self.item(skill));
        Some(Completions { replaces: replaces.to_owned(), items: completions(skills, REFERENCE, "]]"), is_sure })
    }

    /// Whether `typed` can only be meant for a skill: it is a whole name, or breaks off in the middle of one. A word
    /// of its own, such as `id` or `user`, may be a symbol in the user's code.
    fn is_half_a_name(&self, typed: &str, by_name: &[(SkillId, Fit)]) -> bool {
        let has_as_word = |&(skill, _): &(SkillId, Fit)| {
            self.cx.library().handle(skill).split('-').any(|word| word.eq_ignore_ascii_case(typed))
        };
        match by_name.first() {
            Some((_, Fit::Exact)) => true,
            Some((_, Fit::Prefix | Fit::Word)) => typed.len() >= MIN_TELLING_CHARS && !by_name.iter().any(has_as_word),
            _ => false,
        }
    }

    /// The skills `by_name`, with those that a search finds for `typed` if no name holds it.
    fn with_search_hits(&self, typed: &str, by_name: Vec<(SkillId, Fit)>) -> Vec<SkillId> {
        let library = self.cx.library();
        let is_named = by_name.first().is_some_and(|&(_, fit)| fit <= Fit::Substring);
        let by_name = by_name.into_iter().map(|(skill, _)| skill);
        if is_named || typed.len() < MIN_TELLING_CHARS {
            return by_name.collect();
        }
        // The user may load a manual-only skill, so this asks the router itself, and not the model's search.
        let exists = |skill| library.contains(skill);
        let search =
            || Ok(self.cx.services().router().search(&Query::new(typed).limit(MAX_SEARCH_HITS).filter(&exists))?);
        let mut hits = contain("completion", "search", search).unwrap_or_default();
        hits.retain(|hit| exists(hit.skill));
        // A search finds something for any text. For half a word, or nonsense, what it finds is noise.
        let has_word = |skill: SkillId| words(library[skill].description()).any(|it| it.eq_ignore_ascii_case(typed));
        let is_understood = hits.iter().any(|hit| hit.tier > Tier::Weak || has_word(hit.skill));
        let mut skills: Vec<_> = hits.iter().filter(|_| is_understood).map(|hit| hit.skill).chain(by_name).collect();
        let mut seen = HashSet::new();
        skills.retain(|&skill| seen.insert(skill));
        skills
    }

    fn complete_command(&self, line: &str, limit: usize) -> Option<Vec<Completion>> {
        let (head, tail) = line.split_once([' ', ':']).unwrap_or((line, ""));
        let separator = &line[head.len()..line.len() - tail.len()];
        if separator == " " {
            return self.complete_argument(head, tail, limit);
        }
        if tail.contains(char::is_whitespace) {
            return None;
        }
        let groups = self.orchestrator.groups();
        let groups = groups.iter().map(|group| (&*group.token, &*group.description));
        let items = match (head, separator) {
            (_, "") => {
                let aliases = groups.filter(|(token, _)| self.aliased_group(token).is_some());
                let commands = Command::ALL.iter().map(|command| (command.name, command.description));
                return Some(completions(rank(aliases.chain(commands), head, limit), "/", ""));
            }
            ("skill", _) => rank(groups.chain(self.skill_items(tail, limit)), tail, limit),
            ("skill-profile", _) => {
                let profiles = self.orchestrator.settings().profiles().iter();
                rank(profiles.map(|profile| (&*profile.token, &*profile.description)), tail, limit)
            }
            _ => {
                let members = self.orchestrator.members(Some(&self.aliased_group(head)?.id));
                rank(members.into_iter().map(|skill| self.item(skill)), tail, limit)
            }
        };
        Some(completions(items, &format!("/{head}:"), ""))
    }

    /// Completes the last of a command's `arguments`, if that is one of its own words or a skill's name.
    fn complete_argument(&self, command: &str, arguments: &str, limit: usize) -> Option<Vec<Completion>> {
        let own_words = Command::ALL.iter().find(|known| known.name == command)?.arguments;
        let (earlier, typed) = arguments.rsplit_once(' ').unwrap_or(("", arguments));
        let items = match (command, earlier) {
            ("cue", "mute" | "unmute" | "example" | "trigger" | "gate" | "forget") => self.skill_items(typed, limit),
            ("skill-doctor", "") if typed.starts_with(char::is_alphanumeric) => self.skill_items(typed, limit),
            (_, "") => own_words.iter().filter(|word| word.starts_with(typed)).map(|&word| (word, "")).collect(),
            _ => return None,
        };
        Some(completions(items, &format!("/{command} {}", &arguments[..arguments.len() - typed.len()]), ""))
    }

    fn skills_by_name(&self, typed: &str, limit: usize) -> Vec<(SkillId, Fit)> {
        // All tenants share the completer, so it is asked for enough items to make up for those that this one lacks.
        let library = self.cx.library();
        let hidden = if self.orchestrator.is_view() { library.len() - library.iter().count() } else { 0 };
        let found = self.orchestrator.parts().completer().complete(typed, limit.saturating_add(hidden));
        let found = found.iter().map(|item| (SkillId::new(item.index), item.fit));
        found.filter(|&(skill, _)| library.contains(skill)).take(limit).collect()
    }

    fn skill_items(&self, typed: &str, limit: usize) -> Vec<Item<'_>> {
        self.skills_by_name(typed, limit).into_iter().map(|(skill, _)| self.item(skill)).collect()
    }

    fn item(&self, skill: SkillId) -> Item<'_> {
        (self.cx.library().handle(skill), self.cx.library()[skill].description())
    }
}

/// Whether what follows a colon makes a face. No menu opens for those.
fn is_emoticon(typed: &str) -> bool {
    matches!(typed, "D" | "P" | "O" | "S" | "3") || typed.starts_with(|c: char| !c.is_alphanumeric())
}

fn rank<'a>(items: impl Iterator<Item = Item<'a>>, typed: &str, limit: usize) -> Vec<Item<'a>> {
    let items: Vec<_> = items.collect();
    Completer::new(items.iter().copied()).complete(typed, limit).iter().map(|found| items[found.index]).collect()
}

fn completions<'a>(items: impl IntoIterator<Item = Item<'a>>, before: &str, after: &str) -> Vec<Completion> {
    let completion = |(name, description): Item<'_>| Completion {
        value: [before, name, after].concat(),
        label: name.to_owned(),
        description: shorten(description, MAX_DESCRIPTION_CHARS).into_owned(),
    };
    items.into_iter().map(completion).collect()
}
