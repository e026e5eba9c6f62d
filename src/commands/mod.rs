//! Slash commands. They are parsed and carried out here, so that a host only has to show the outcome.

mod complete;
mod cue;
mod health;
mod saver;
mod scope;

use serde::Serialize;

pub use self::complete::{Completion, Completions};
use crate::project::Project;
use crate::{Conversation, Error};

/// A slash command, for a host's menu. Commands with a colon, and groups' aliases, come from
/// [`complete`](Conversation::complete).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Command {
    /// Its name, without the slash.
    pub name: &'static str,
    /// What it does.
    pub description: &'static str,
    /// The words that may come first after it.
    pub arguments: &'static [&'static str],
}

impl Command {
    /// Every command with a fixed name.
    pub const ALL: &[Self] = &[
        Self::new("skill", "Organise skills into groups and profiles", &[]),
        Self::new("skill-manager", "Organise skills into groups and profiles", &[]),
        Self::new("skill-gate", "Browse skills and pin them to the system prompt", &[]),
        Self::new("skill-profile", "Choose a profile; /skill-profile:Name switches at once", &[]),
        Self::new("skill-config", "Show where the settings are kept", &[]),
        Self::new("skill-doctor", "Find what keeps skills, or one named skill, from being found", &["--all"]),
        Self::new(
            "token-saver",
            "Switch or inspect the compaction of tool results",
            &["on", "off", "status", "stats", "clear", "keep-history", "retire-history", "lower-effort", "keep-effort"],
        ),
        Self::new(
            "cue",
            "Show the last cue, try a prompt, correct a cue, or switch cues off",
            &["try", "mute", "unmute", "example", "trigger", "gate", "forget", "on", "off"],
        ),
        Self::new("cue-report", "Show how often each skill was cued, loaded and waited for", &["--purge"]),
    ];

    const fn new(name: &'static str, description: &'static str, arguments: &'static [&'static str]) -> Self {
        Self { name, description, arguments }
    }

    fn usage(&self) -> String {
        match (self.name, self.arguments) {
            ("skill-profile", _) => "To switch profile, write /skill-profile:Name, with a colon.".to_owned(),
            ("skill", _) => "To load a skill or choose a group, write /skill:Name, with a colon.".to_owned(),
            (name, []) => format!("/{name} takes no arguments."),
            (name, words) => format!("Usage: /{name} [{}]", words.join("|")),
        }
    }
}

/// What a host does after a [command](Conversation::command). In JSON, `type` holds the variant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// It is done.
    Show {
        /// For the user, not the model.
        text: String,
    },
    /// Nothing was done.
    Refuse {
        /// For the user.
        reason: String,
    },
    /// Go on as if the user had written a prompt: give it to [`on_prompt`](Conversation::on_prompt) next.
    Send {
        /// The prompt.
        prompt: String,
    },
    /// Open a screen, if the host has it.
    Open {
        /// Which.
        view: View,
    },
}

/// A screen that a command asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum View {
    /// Groups and their members.
    Manager,
    /// The list of profiles.
    Profiles,
    /// The skills' text and pins.
    Browser,
}

impl Outcome {
    fn show(text: impl ToString) -> Self {
        Self::Show { text: text.to_string() }
    }
}

/// Slash commands.
impl Conversation {
    /// Carries out `line` if it is one of our slash commands or a group's alias.
    pub fn command(&mut self, line: &str) -> Option<Outcome> {
        let line = line.trim().strip_prefix('/')?;
        let (word, rest) = first_word(line);
        let (head, target) = word.split_once(':').map_or((word, None), |(head, target)| (head, Some(target)));
        let known = Command::ALL.iter().find(|command| command.name.eq_ignore_ascii_case(head));
        let done = match (known, target) {
            (Some(Command { name: "cue", .. }), None) => self.cue(rest),
            (Some(Command { name: "skill-doctor", .. }), None) => self.doctor(rest),
            (Some(command), None) => self.fixed_command(command, &rest.to_lowercase()),
            (Some(Command { name: "skill", .. }), Some(target)) => self.skill_or_group(target, rest),
            (Some(Command { name: "skill-profile", .. }), Some(target)) => self.switch_profile(target, rest),
            _ => self.alias(head, target, rest)?,
        };
        Some(done.unwrap_or_else(|error| Outcome::Refuse { reason: sentence(&error) }))
    }

    fn fixed_command(&mut self, command: &Command, argument: &str) -> Result<Outcome, Error> {
        if !argument.is_empty() && !command.arguments.contains(&argument) {
            return Ok(Outcome::Refuse { reason: command.usage() });
        }
        let mut open = |view| self.refresh().map(|()| Outcome::Open { view });
        match command.name {
            "skill-gate" => open(View::Browser),
            "skill-profile" => open(View::Profiles),
            "skill-config" => Ok(self.settings_paths()),
            "token-saver" => self.token_saver(argument),
            "cue-report" => self.cue_report(argument),
            _ => open(View::Manager),
        }
    }

    fn settings_paths(&self) -> Outcome {
        let setup = &self.orchestrator.parts().setup;
        let Some(paths) = setup.store.paths(self.orchestrator.settings().active()) else {
            return Outcome::show("The settings are kept in memory.");
        };
        let files = [("Manager", paths.manifest), ("Active profile", paths.profile), ("Pins", paths.pins)];
        let cue_files = setup.cue_files(&Project::new(&setup.choices));
        let files = files.into_iter().chain(cue_files.into_iter().map(|file| ("Cues and gates", file)));
        let lines: Vec<_> = files.map(|(label, file)| format!("{label}: {}", file.display())).collect();
        Outcome::show(skill_core::text::printable(&lines.join("\n")))
    }
}

/// The first word of `text`, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// An error's message with a capital, unless it starts with a path.
fn sentence(error: &Error) -> String {
    let mut text = error.to_string();
    if text.split(' ').next().is_some_and(|word| word.bytes().all(|byte| byte.is_ascii_lowercase())) {
        text.get_mut(..1).map(str::make_ascii_uppercase);
    }
    text
}
