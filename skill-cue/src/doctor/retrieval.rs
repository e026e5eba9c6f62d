//! What the router makes of each skill's own description.

use std::collections::BTreeSet;

use skill_core::{Hit, Query, Services, SkillId, Tier};

use super::neighbours::Neighbour;
use super::{Code, Finding, OVERLAP, is_visible};
use crate::Settings;

/// A search takes time in proportion to the number of skills, so this limits searches times skills. Up to 3,162 skills,
/// every one is tested.
const MAX_WORK: usize = 10_000_000;
const MIN_SEARCHES: usize = 200;
/// A skill that comes lower than this on its own description has little chance on a real prompt.
const MAX_RANK: usize = 3;
/// Another skill that reaches this share of a skill's score on that skill's own description is confused with it.
/// A text matches itself so well that a mere neighbour stays under half.
const CONFUSION: f32 = 0.55;
/// A description with fewer characters may have no word that the router can use.
const VAGUE_CHARS: usize = 40;

/// Tests the `suspects`, which are skills with their nearest neighbours. If there are too many, it tests those that are
/// likeliest to fail. Returns the findings, and how many skills were tested.
pub(super) fn check(
    services: &Services,
    settings: &Settings,
    mut suspects: Vec<(SkillId, Option<Neighbour>)>,
) -> (Vec<Finding>, usize) {
    let library = services.library();
    let suspicion = |&(skill, neighbour): &(SkillId, Option<Neighbour>)| match neighbour.map_or(0.0, |it| it.overlap) {
        // These are reported already.
        OVERLAP.. => -1.0,
        _ if library[skill].description().len() < VAGUE_CHARS => 1.0,
        overlap => overlap,
    };
    suspects.sort_by(|a, b| suspicion(b).total_cmp(&suspicion(a)));
    suspects.truncate((MAX_WORK / library.len().max(1)).max(MIN_SEARCHES));

    let (mut findings, mut pairs) = (Vec::new(), BTreeSet::new());
    let visible = |skill| is_visible(services, skill);
    for &(skill, neighbour) in &suspects {
        let query = Query::new(library[skill].description()).limit(MAX_RANK).threshold(settings.threshold);
        let hits = match services.router().search(&query.filter(&visible)) {
            Ok(hits) => hits,
            Err(error) => return (vec![Finding::new(Code::NotRetrieved, None, format!("search failed: {error}"))], 0),
        };
        let finding = |code, detail| Finding::new(code, Some(library[skill].name()), detail);
        let rival = hits.iter().find(|hit| hit.skill != skill);
        let Some(own) = hits.iter().find(|hit| hit.skill == skill && hit.tier > Tier::Weak) else {
            let instead = rival.filter(|hit| hit.tier > Tier::Weak).map_or("nothing", |hit| library[hit.skill].name());
            findings.push(finding(Code::NotRetrieved, format!("its own description brings up {instead}")));
            continue;
        };
        let is_overlap = neighbour.is_some_and(|it| it.overlap >= OVERLAP);
        if let Some(&Hit { skill: other, score, .. }) =
            rival.filter(|it| !is_overlap && it.score >= CONFUSION * own.score)
            && pairs.insert((skill.min(other), skill.max(other)))
        {
            let detail =
                format!("on its description {} scores {score:.2} to its {:.2}", library[other].name(), own.score);
            findings.push(finding(Code::ConfusedPair, detail));
        }
    }
    (findings, suspects.len())
}
