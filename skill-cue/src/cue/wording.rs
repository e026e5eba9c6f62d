//! The text of a cue, within its budget.

use skill_core::{Context, Skill};
use smallvec::SmallVec;

use super::Pick;

const DIRECTIVE: &str = "Before you start, load with the `skill` tool:";
const OTHERS: &str = "Only if needed:";
const SHORTLIST: &str = "Optional skills (load with the `skill` tool only if one fits):";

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

/// The text for `picks`, which have the strong ones first. It is empty if they are.
pub(super) fn write(picks: &[Pick], cx: &Context) -> String {
    let (headings, budget) = match picks.partition_point(Pick::is_strong) {
        0 => ([(0, SHORTLIST), (picks.len(), "")], SHORTLIST_BUDGET),
        strong => ([(0, DIRECTIVE), (strong, OTHERS)], BUDGET),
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
        lines.push(line);
    }

    let mut text = String::with_capacity(if picks.is_empty() { 0 } else { budget + 32 });
    for (at, line) in lines.iter().rev().enumerate() {
        let heading = headings.iter().find(|(before, _)| *before == at).map(|(_, heading)| *heading);
        heading.into_iter().chain([line.as_str()]).for_each(|line| text.extend([line, "\n"]));
    }
    text.pop();
    text
}
