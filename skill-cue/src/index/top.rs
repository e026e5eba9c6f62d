//! The few best of many scores.

use std::cmp::Ordering;

use skill_core::SkillId;

/// Scores are first compared this many at a time, with SIMD. Most runs hold no candidate.
const RUN: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Scored {
    pub skill: SkillId,
    pub score: f32,
    pub unboosted: f32,
}

fn best_first(a: &Scored, b: &Scored) -> Ordering {
    b.score.total_cmp(&a.score).then(a.skill.cmp(&b.skill))
}

pub(super) fn sort(scored: &mut [Scored]) {
    scored.sort_unstable_by(best_first);
}

/// The `count` highest positive scores that pass `filter`, best first. `count` is at least 1.
///
/// Candidates gather in a buffer that is halved when full, and each halving raises the score needed to enter it, so
/// `filter` is asked about few skills.
pub(super) fn best(scores: &[f32], count: usize, filter: &dyn Fn(SkillId) -> bool) -> Vec<Scored> {
    let capacity = count.saturating_mul(2);
    let mut kept = Vec::with_capacity(capacity.min(scores.len()));
    let mut to_beat = 0.0;
    for (run, start) in scores.chunks(RUN).zip((0..).step_by(RUN)) {
        if !run.iter().fold(false, |any, &score| any | (score > to_beat)) {
            continue;
        }
        for (&score, skill) in run.iter().zip((start..).map(SkillId::new)) {
            if score > to_beat && filter(skill) {
                kept.push(Scored { skill, score, unboosted: score });
                if kept.len() == capacity {
                    to_beat = kept.select_nth_unstable_by(count - 1, best_first).1.score;
                    kept.truncate(count);
                }
            }
        }
    }
    sort(&mut kept);
    kept.truncate(count);
    kept
}
