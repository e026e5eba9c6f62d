//! `/cue`: seeing what a prompt got or would get, correcting that, and switching cues off.

use skill_core::Context;
use skill_cue::{Correction, Cue, CueHooks, GateHooks, select_skills};

use super::{Outcome, first_word};
use crate::{Conversation, Error};

const USAGE: &str = "Usage: /cue [on|off]
  /cue try PROMPT
  /cue mute|unmute|forget SKILL...
  /cue example SKILL PROMPT
  /cue trigger SKILL REGEX
  /cue gate SKILL [TOOL...] [--path GLOB] [--command WORDS]";
const NO_CUES: &str = "There are no cues, because the model does not have the skill tools.";
/// An answer names this many skills, and counts the rest.
const MAX_NAMED: usize = 5;

/// Trying and correcting cues.
impl Conversation {
    /// The cue that `prompt` would get at the start of a conversation, with the group that is active now. Nothing is
    /// recorded, and this conversation's context does not change.
    #[doc(hidden)]
    pub fn try_cue(&mut self, prompt: &str) -> Cue {
        self.follow_cue_files();
        let mut trial = Context::new(self.cx.services().clone(), self.cx.memory().scope_only());
        let cues = self.orchestrator.parts().cues.clone();
        self.guarded("try_cue", |_| cues.cue(prompt, &mut trial)).unwrap_or_default()
    }

    /// Saves a correction for the skills that `patterns` [select](crate::Orchestrator::select), and carries on under it.
    /// Returns a line that tells the user what has changed.
    ///
    /// # Errors
    ///
    /// Fails if a pattern selects no skill, and as [`Orchestrator::correct`](crate::Orchestrator::correct) does.
    pub fn correct(&mut self, patterns: &[impl AsRef<str>], correction: &Correction) -> Result<String, Error> {
        let selected = patterns.iter().map(|pattern| self.orchestrator.select(pattern.as_ref()));
        let mut skills = selected.collect::<Result<Vec<_>, _>>()?.concat();
        skills.sort();
        skills.dedup();
        self.move_to(&self.orchestrator.correct(&skills, correction)?);
        let names: Vec<_> = skills.iter().take(MAX_NAMED).map(|&skill| self.cx.library()[skill].name()).collect();
        let more = (skills.len() > MAX_NAMED).then(|| format!(" and {} more", skills.len() - MAX_NAMED));
        let mutes = self.orchestrator.parts().cue_settings.mute.iter();
        let is_muted =
            mutes.flat_map(|it| select_skills(self.cx.library(), it)).any(|it| skills.binary_search(&it).is_ok());
        let is_in_vain = is_muted && !matches!(correction, Correction::Mute | Correction::Forget);
        let warning = if is_in_vain { " While it is muted, it gets no cues and gates nothing." } else { "" };
        Ok(format!("{}{}: {correction}{warning}", names.join(", "), more.unwrap_or_default()))
    }

    pub(super) fn cue(&mut self, arguments: &str) -> Result<Outcome, Error> {
        let (verb, rest) = first_word(arguments);
        Ok(match (verb.to_lowercase().as_str(), rest) {
            ("", _) => self.last_cue(),
            (switch @ ("on" | "off"), "") => self.switch_cues(switch == "on"),
            ("try", prompt) if !prompt.is_empty() => Outcome::show(self.try_cue(unquoted(prompt))),
            (verb, rest) => match parse_correction(verb, rest) {
                Some((patterns, correction)) => Outcome::show(self.correct(&patterns, &correction)?),
                None => Outcome::Refuse { reason: USAGE.to_owned() },
            },
        })
    }

    fn last_cue(&mut self) -> Outcome {
        let Some(cues) = self.hooks::<CueHooks>() else { return Outcome::show(NO_CUES) };
        let state = state(cues.is_enabled());
        Outcome::show(match cues.last_cue() {
            cue if cue.hits.is_empty() => format!("{state} The last prompt got no cue."),
            cue => format!("{state} The last prompt got:\n{cue}\nTo stop a wrong cue: /cue mute SKILL"),
        })
    }

    fn switch_cues(&mut self, on: bool) -> Outcome {
        if let Some(gates) = self.hooks::<GateHooks>() {
            gates.set_enabled(on);
        }
        let Some(cues) = self.hooks::<CueHooks>() else { return Outcome::show(NO_CUES) };
        cues.set_enabled(on);
        Outcome::show(state(on))
    }
}

fn state(is_on: bool) -> String {
    format!("Cues and gates are {} for this session.", if is_on { "on" } else { "off" })
}

/// The skills and the correction that `/cue VERB ARGUMENTS` asks for.
fn parse_correction<'a>(verb: &str, arguments: &'a str) -> Option<(Vec<&'a str>, Correction)> {
    let (skill, rest) = first_word(arguments);
    let for_all = |correction| Some((arguments.split_whitespace().map(unquoted).collect(), correction));
    let correction = match verb {
        _ if skill.is_empty() => return None,
        "mute" => return for_all(Correction::Mute),
        "unmute" => return for_all(Correction::Unmute),
        "forget" => return for_all(Correction::Forget),
        _ if rest.is_empty() => return None,
        "example" => Correction::Example(unquoted(rest).to_owned()),
        "trigger" => Correction::Trigger(unquoted(rest).to_owned()),
        "gate" => parse_gate(rest)?,
        _ => return None,
    };
    Some((vec![unquoted(skill)], correction))
}

/// Reads `TOOL... --path GLOB --command WORDS`. An option takes all the words up to the next, so it needs no quotes.
fn parse_gate(arguments: &str) -> Option<Correction> {
    let words: Vec<_> = arguments.split_whitespace().collect();
    let (mut tools, mut paths, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    for run in words.chunk_by(|_, next| !matches!(*next, "--path" | "--command")) {
        match run {
            ["--path", globs @ ..] if !globs.is_empty() => paths.extend(globs.iter().map(|it| unquoted(it).to_owned())),
            ["--command", words @ ..] if !words.is_empty() => commands.push(unquoted(&words.join(" ")).to_owned()),
            _ if run.iter().any(|word| word.starts_with('-')) => return None,
            _ => tools.extend(run.iter().flat_map(|it| it.split_terminator(',')).map(|it| unquoted(it).to_owned())),
        }
    }
    Some(Correction::Gate { tools, paths, commands })
}

/// `text` without the quotes that someone who is used to a shell has put around it.
fn unquoted(text: &str) -> &str {
    let within = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner: &&str| !inner.contains(quote));
    within('"').or_else(|| within('\'')).unwrap_or(text)
}
