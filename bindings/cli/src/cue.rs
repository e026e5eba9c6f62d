//! `cue`: trying a prompt, and correcting how skills are cued.

use anyhow::Result;
use serde_json::json;
use skill_orchestrator::Orchestrator;
use skill_orchestrator::cue::Correction;

use crate::args::CueAction;
use crate::print::Printer;

pub(crate) fn run(orchestrator: &Orchestrator, action: CueAction, out: &mut Printer) -> Result<()> {
    let mut chat = orchestrator.conversation();
    let (patterns, correction) = match action {
        CueAction::Try { words } => return Ok(out.either(&chat.try_cue(&words.join(" ")))?),
        CueAction::Mute(skills) => (skills.patterns, Correction::Mute),
        CueAction::Unmute(skills) => (skills.patterns, Correction::Unmute),
        CueAction::Forget(skills) => (skills.patterns, Correction::Forget),
        CueAction::Example { skill, words } => (vec![skill], Correction::Example(words.join(" "))),
        CueAction::Trigger { skill, words } => (vec![skill], Correction::Trigger(words.join(" "))),
        CueAction::Gate { skill, tools, path, command } => {
            (vec![skill], Correction::Gate { tools, paths: path, commands: command })
        }
    };
    let text = chat.correct(&patterns, &correction)?;
    Ok(if out.is_json { out.json(&json!({ "text": text })) } else { out.text(&text) }?)
}
