//! The one-line cue that follows the first read or edit of a file that a skill is for.
//!
//! The catalog is hidden from the model, so nothing else would remind it of that skill in the middle of a run.

use std::collections::BTreeSet;

use skill_core::{ActionKind, Context, CueReason, Event, SkillId, Tier, ToolCall};

use super::{Cues, wording};

/// How every reminder starts.
pub(super) const REMINDER: &str = "[Skills for this kind of file";
/// The characters of description in one line, shared among its skills.
const DESCRIPTION_BUDGET: usize = 180;
/// The most skills in one line. Any others for the same file are not named later either.
const MAX_NAMED: usize = 3;

impl Cues {
    /// The line for the result of `call`, if it touched a file whose skills are not yet among `reminded`.
    pub(super) fn remind(&self, call: &ToolCall, reminded: &mut BTreeSet<String>, cx: &mut Context) -> Option<String> {
        let action = call.action();
        let mut due = Vec::new();
        for path in action.paths_of(ActionKind::Read).chain(action.paths_of(ActionKind::Edit)) {
            for skill in self.skills_for(path) {
                let is_wanted = cx.is_visible(skill) && cx.in_scope(skill) && !self.rules.muted.contains(&skill);
                if is_wanted && !cx.is_loaded(skill) && reminded.insert(cx.library()[skill].name().to_owned()) {
                    due.push((skill, path));
                }
            }
        }
        due.truncate(MAX_NAMED);
        for &(skill, path) in &due {
            let (skill, reason) = (cx.library()[skill].name().to_owned(), CueReason::File(path.to_owned()));
            cx.emit(Event::Cued { skill, tier: Tier::Possible, score: 1.0, reason });
        }
        (!due.is_empty()).then(|| line(&due, cx))
    }

    /// The skills whose globs match a path as a tool gives it: whole or relative, with either kind of slash.
    fn skills_for(&self, path: &str) -> Vec<SkillId> {
        let path = path.replace('\\', "/");
        let in_folder = self.folder.as_deref().and_then(|folder| path.strip_prefix(folder));
        let is_whole = path.starts_with(['/', '~']) || path.get(1..3) == Some(":/");
        match in_folder.or((!is_whole).then_some(&path)) {
            Some(relative) => self.rules.globs().skills_for(relative.trim_start_matches("./")).collect(),
            None => self.rules.globs().skills_for_any_end(&path).collect(),
        }
    }
}

fn line(due: &[(SkillId, &str)], cx: &Context) -> String {
    let describe = |&(skill, _): &(SkillId, &str)| {
        let skill = &cx.library()[skill];
        let listing = skill.listing(DESCRIPTION_BUDGET / due.len());
        let file = wording::file_to_read(skill, cx).map(|file| format!(" ({file})")).unwrap_or_default();
        format!("{}{file}", listing.strip_prefix("- ").unwrap_or(&listing))
    };
    let skills: Vec<String> = due.iter().map(describe).collect();
    format!("{REMINDER} ({} if one fits): {}]", wording::how_to_load(cx), skills.join(" | "))
}
