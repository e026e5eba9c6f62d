//! Completing what the user is typing: a `:` in a prompt, or a slash command.

use serde::Serialize;
use skill_core::SkillId;
use skill_core::text::shorten;
use skill_cue::Completer;

use super::Command;
use crate::Conversation;

/// More than a menu's row can show.
const MAX_DESCRIPTION_CHARS: usize = 200;

/// The ways to go on from what was typed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Completions {
    /// The end of the typed text that a chosen item replaces.
    pub replaces: String,
    /// The items, best first. There is at least one.
    pub items: Vec<Completion>,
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
    /// Up to `limit` completions of `typed`, the text before the cursor: exact names first, then prefixes, parts of
    /// names, scattered letters and descriptions.
    ///
    /// A `:` at the start of a line, or after white space, `(`, `[`, `{` or `,`, completes to `[[skill:name]]`. A line
    /// that starts with `/` completes to our commands, their arguments, groups, profiles and skills.
    pub fn complete(&self, typed: &str, limit: usize) -> Option<Completions> {
        let of_command = typed.strip_prefix('/').and_then(|line| Some((typed, self.complete_command(line, limit)?)));
        let (replaces, mut items) = of_command.or_else(|| {
            let word = typed.rsplit(|c: char| c.is_whitespace() || "([{,".contains(c)).next()?;
            let typed = word.strip_prefix(':').filter(|typed| !is_emoticon(typed))?;
            Some((word, completions(self.skills(typed, limit), "[[skill:", "]]")))
        })?;
        items.truncate(limit);
        (!items.is_empty()).then(|| Completions { replaces: replaces.to_owned(), items })
    }

    fn complete_command(&self, line: &str, limit: usize) -> Option<Vec<Completion>> {
        let settings = self.orchestrator.settings();
        let groups = settings.active().groups.iter();
        let (head, tail) = line.split_once([' ', ':']).unwrap_or((line, ""));
        let before = format!("/{}", &line[..line.len() - tail.len()]);
        let items = match &before[1 + head.len()..] {
            _ if tail.contains(char::is_whitespace) => return None,
            "" => {
                let aliases = groups.filter(|group| self.aliased_group(&group.token).is_some());
                let aliases = aliases.map(|group| (&*group.token, &*group.description));
                let commands = Command::ALL.iter().map(|command| (command.name, command.description));
                return Some(completions(rank(aliases.chain(commands), head, limit), "/", ""));
            }
            " " => {
                let command = Command::ALL.iter().find(|command| command.name == head)?;
                rank(command.arguments.iter().map(|&word| (word, "")), tail, limit)
            }
            _ if head == "skill" => {
                let groups = groups.map(|group| (&*group.token, &*group.description));
                rank(groups.chain(self.skills(tail, limit)), tail, limit)
            }
            _ if head == "skill-profile" => {
                rank(settings.profiles().iter().map(|profile| (&*profile.token, &*profile.description)), tail, limit)
            }
            _ => {
                let members = settings.active().members(&self.aliased_group(head)?.id);
                rank(members.filter_map(|name| self.cx.library().find(name)).map(|id| self.item(id)), tail, limit)
            }
        };
        Some(completions(items, &before, ""))
    }

    fn skills(&self, typed: &str, limit: usize) -> Vec<Item<'_>> {
        // All tenants share the completer, so it is asked for enough items to make up for those that this one lacks.
        let library = self.cx.library();
        let hidden = library.len() - library.iter().count();
        let found = self.orchestrator.parts().completer().complete(typed, limit.saturating_add(hidden));
        let found = found.iter().map(|item| SkillId::new(item.index)).filter(|&skill| library.contains(skill));
        found.take(limit).map(|skill| self.item(skill)).collect()
    }

    fn item(&self, skill: SkillId) -> Item<'_> {
        (self.cx.library().handle(skill), self.cx.library()[skill].description())
    }
}

/// Whether what follows a colon makes a face. An open menu would take the Enter that is meant to send the prompt.
fn is_emoticon(typed: &str) -> bool {
    matches!(typed, "D" | "P" | "O" | "S" | "3") || typed.starts_with(|c: char| !c.is_alphanumeric())
}

fn rank<'a>(items: impl Iterator<Item = Item<'a>>, typed: &str, limit: usize) -> Vec<Item<'a>> {
    let items: Vec<_> = items.collect();
    Completer::new(items.iter().copied()).complete(typed, limit).iter().map(|found| items[found.index]).collect()
}

fn completions(items: Vec<Item<'_>>, before: &str, after: &str) -> Vec<Completion> {
    let completion = |(name, description): Item<'_>| Completion {
        value: [before, name, after].concat(),
        label: name.to_owned(),
        description: shorten(description, MAX_DESCRIPTION_CHARS).into_owned(),
    };
    items.into_iter().map(completion).collect()
}
