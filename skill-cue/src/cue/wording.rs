//! The text of a cue, within its budget.

use skill_core::text::path_in_prompt;
use skill_core::{Context, Loader, Skill};
use smallvec::SmallVec;

use super::Pick;

const OTHERS: &str = "Only if needed:";

/// The characters in a cue with a directive.
const BUDGET: usize = 600;
/// The characters in a shortlist alone. Many prompts that need no skill get one, so it is held tighter.
const SHORTLIST_BUDGET: usize = 540;
/// Enough for a first sentence, however much room there is.
const MAX_DESCRIPTION: usize = 160;
/// Names are never cut, and each keeps this much description: five of the 64 characters that the format allows fit.
const MIN_DESCRIPTION: usize = 24;
/// What a listing adds to a name and a description: a newline, `- ` and `: `.
const PUNCTUATION: usize = 5;

/// What the model does to load a skill, in this host.
pub(super) fn how_to_load(cx: &Context) -> String {
    match cx.tool_names().loader {
        Loader::File => "read the file".to_owned(),
        _ => format!("load with the `{}` tool", cx.tool_names().load),
    }
}

/// The path to give with a skill, in a host whose model loads skills by reading their files.
pub(super) fn file_to_read(skill: &Skill, cx: &Context) -> Option<String> {
    let path = skill.path().filter(|_| cx.tool_names().loader == Loader::File)?;
    Some(path_in_prompt(&path.to_string_lossy()).to_string())
}

/// The text for `picks`, which have the strong ones first. It is empty if they are.
pub(super) fn write(picks: &[Pick], cx: &Context) -> String {
    let how = how_to_load(cx);
    let (directive, shortlist) =
        (format!("Before you start, {how}:"), format!("Optional skills ({how} only if one fits):"));
    let (headings, budget) = match picks.partition_point(Pick::is_strong) {
        0 => ([(0, shortlist.as_str()), (picks.len(), "")], SHORTLIST_BUDGET),
        strong => ([(0, directive.as_str()), (strong, OTHERS)], BUDGET),
    };
    let skills: SmallVec<[(&Skill, bool); 5]> =
        picks.iter().map(|pick| (&cx.library()[pick.hit.skill], !cx.is_listed(pick.hit.skill))).collect();
    let names: usize = skills.iter().map(|(skill, _)| skill.name().chars().count() + PUNCTUATION).sum();
    let mut room = budget.saturating_sub(names + headings.iter().map(|(_, text)| text.len() + 1).sum::<usize>());
    let mut to_describe = skills.iter().filter(|(_, is_new)| *is_new).count();

    // From the last skill up, so that what a short description leaves over goes to the better matches.
    let mut lines: SmallVec<[String; 5]> = SmallVec::new();
    for &(skill, is_new) in skills.iter().rev() {
        let share = if is_new { (room / to_describe).clamp(MIN_DESCRIPTION, MAX_DESCRIPTION) } else { 0 };
        let line = skill.listing(share);
        let used = line[skill.name().len() + "- ".len()..].chars().count().saturating_sub(": ".len());
        room = room.saturating_sub(used);
        to_describe -= usize::from(is_new);
        // A path is never cut, and comes on top of the budget.
        let file = file_to_read(skill, cx);
        lines.push(file.into_iter().fold(line, |line, file| format!("{line}\n  {file}")));
    }

    let mut text = String::with_capacity(if picks.is_empty() { 0 } else { budget + 32 });
    for (at, line) in lines.iter().rev().enumerate() {
        let heading = headings.iter().find(|(before, _)| *before == at).map(|(_, heading)| *heading);
        heading.into_iter().chain([line.as_str()]).for_each(|line| text.extend([line, "\n"]));
    }
    text.pop();
    text
}
