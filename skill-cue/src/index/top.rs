//! The few best of many scores.

use std::cmp::Ordering;

use skill_core::SkillId;

/// Higher scores come first, and equal ones in the order of their skills' ids.
pub(super) fn best_first(a: &(SkillId, f32), b: &(SkillId, f32)) -> Ordering {
    b.1.total_cmp(&a.1).then(a.0.cmp(&b.0))
}

/// The `count` highest positive scores that pass `filter`, best first. `count` is at least 1.
///
/// Candidates gather in a buffer that is halved when it is full. Each halving raises the score needed to enter it, so
/// `filter` is asked about few skills.
pub(super) fn best(scores: &[f32], count: usize, filter: &dyn Fn(SkillId) -> bool) -> Vec<(SkillId, f32)> {
    let (mut kept, mut to_beat) = (Vec::new(), 0.0);
    for (at, &score) in scores.iter().enumerate() {
        if score > to_beat && filter(SkillId::new(at)) {
            kept.push((SkillId::new(at), score));
            if kept.len() == count.saturating_mul(2) {
                to_beat = kept.select_nth_unstable_by(count - 1, best_first).1.1;
                kept.truncate(count);
            }
        }
    }
    kept.sort_unstable_by(best_first);
    kept.truncate(count);
    kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn it_equals_sorting_them_all(levels in prop::collection::vec(-2..9_i8, 0..90), count in 1..12_usize, one_in in 1..4_usize) {
            let scores: Vec<f32> = levels.into_iter().map(f32::from).collect();
            let filter = |skill: SkillId| skill.index().is_multiple_of(one_in);
            let mut all: Vec<_> = (0..).map(SkillId::new).zip(scores.clone()).filter(|it| it.1 > 0.0 && filter(it.0)).collect();
            all.sort_by(best_first);
            all.truncate(count);
            prop_assert_eq!(best(&scores, count, &filter), all);
        }
    }
}
