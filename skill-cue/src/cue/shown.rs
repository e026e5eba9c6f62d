//! A cue as a value, for the user to inspect.

use std::fmt;

use serde::Serialize;
use skill_core::text::shorten;
use skill_core::{CueReason, SkillId, Tier};

use super::{Cues, Pick};

/// What one prompt earned. It displays as one line for each hit.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Cue {
    /// Exactly the skills that the text names, in its order.
    pub hits: Vec<CueHit>,
    /// What the model gets. It is empty if there are no hits.
    pub text: String,
}

/// A skill in a [`Cue`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CueHit {
    /// The skill.
    #[serde(skip)]
    pub skill: SkillId,
    /// Its name.
    pub name: String,
    /// The path of its `SKILL.md`, if it is a file.
    pub path: Option<String>,
    /// The router's score. A trigger or a name scores 1, or as much as the router's best hit if that is more.
    pub score: f32,
    /// Strong for a directive, and possible for a line of the shortlist.
    pub tier: Tier,
    /// Why it is here, in a few words for the user.
    pub reason: String,
}

impl Cue {
    pub(super) fn new(cues: &Cues, picks: &[Pick], text: String) -> Self {
        let hit = |pick: &Pick| {
            let skill = &cues.rules.library[pick.hit.skill];
            CueHit {
                skill: pick.hit.skill,
                name: skill.name().to_owned(),
                path: skill.path().map(|path| path.to_string_lossy().into_owned()),
                score: pick.hit.score,
                tier: pick.hit.tier,
                reason: reason(cues, pick),
            }
        };
        Self { hits: picks.iter().map(hit).collect(), text }
    }
}

fn reason(cues: &Cues, pick: &Pick) -> String {
    let is_boosted = || cues.boosts.binary_search_by_key(&pick.hit.skill, |&(skill, _)| skill).is_ok();
    match &pick.reason {
        CueReason::Trigger(pattern) => CueReason::Trigger(shorten(pattern, 60).into()).to_string(),
        reason if is_boosted() => format!("{reason}, and the files at hand"),
        reason => reason.to_string(),
    }
}

impl fmt::Display for Cue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.hits.is_empty() {
            return f.write_str("No cue.");
        }
        let lines = self.hits.iter().map(|CueHit { name, score, tier, reason, .. }| {
            let tier = if *tier == Tier::Strong { "strong" } else { "possible" };
            format!("{tier:<8}  {score:>5.2}  {name}: {reason}")
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
