//! For each skill, the one whose description is most like its own, without comparing all pairs.
//!
//! Two sets of words that overlap by 85% must share one of the rarest 15% of each, so only skills that share such a
//! word are compared.

use std::cmp::Ordering;

use foldhash::HashMap;
use skill_core::terms::words;
use skill_core::{Library, SkillId};

use super::OVERLAP;

/// Rare words beyond those that the overlap needs. They find the looser resemblances that can confuse a router.
const EXTRA_WORDS: usize = 2;
/// How many earlier skills one word leads to. It bounds the work when thousands are written from one template.
const MAX_PER_WORD: usize = 12;

#[derive(Debug, Clone, Copy)]
pub(super) struct Neighbour {
    pub(super) skill: SkillId,
    /// The share of the two descriptions' words that both have.
    pub(super) overlap: f32,
}

/// The nearest neighbour that was found for each of `skills`.
pub(super) fn nearest(library: &Library, skills: &[SkillId]) -> Vec<Option<Neighbour>> {
    let (sets, vocabulary) = word_sets(library, skills);
    // Alike sets sort together, so the latest holders of a word are the likeliest matches.
    let mut order: Vec<usize> = (0..sets.len()).collect();
    order.sort_by_key(|&at| &sets[at]);

    let mut nearest: Vec<Option<Neighbour>> = vec![None; sets.len()];
    let mut holders: Vec<Vec<usize>> = vec![Vec::new(); vocabulary];
    let mut candidates: Vec<usize> = Vec::new();
    for at in order {
        let rarest = (sets[at].len() as f32 * (1.0 - OVERLAP)) as usize + 1 + EXTRA_WORDS;
        for &word in sets[at].iter().take(rarest) {
            candidates.extend(holders[word as usize].iter().rev().take(MAX_PER_WORD));
            holders[word as usize].push(at);
        }
        candidates.sort_unstable();
        candidates.dedup();
        for other in candidates.drain(..) {
            let overlap = jaccard(&sets[at], &sets[other]);
            for (from, to) in [(at, other), (other, at)] {
                if nearest[from].is_none_or(|best| overlap > best.overlap) {
                    nearest[from] = Some(Neighbour { skill: skills[to], overlap });
                }
            }
        }
    }
    nearest
}

/// Each description's words, as numbers in order with the rarest word lowest, and how many words there are.
fn word_sets(library: &Library, skills: &[SkillId]) -> (Vec<Vec<u32>>, usize) {
    let mut numbers: HashMap<String, u32> = HashMap::default();
    let mut number = |word: &str| match numbers.get(word) {
        Some(&number) => number,
        None => {
            let next = numbers.len() as u32;
            *numbers.entry(word.to_owned()).or_insert(next)
        }
    };
    let mut set_of = |skill: SkillId| {
        let mut set: Vec<u32> = words(&library[skill].description().to_lowercase()).map(&mut number).collect();
        set.sort_unstable();
        set.dedup();
        set
    };
    let mut sets: Vec<_> = skills.iter().map(|&skill| set_of(skill)).collect();

    let mut counts: Vec<(u32, usize)> = (0..numbers.len()).map(|word| (0, word)).collect();
    sets.iter().flatten().for_each(|&word| counts[word as usize].0 += 1);
    counts.sort_unstable();
    let mut ranks = vec![0; counts.len()];
    counts.iter().enumerate().for_each(|(rank, &(_, word))| ranks[word] = rank as u32);
    for set in &mut sets {
        set.iter_mut().for_each(|word| *word = ranks[*word as usize]);
        set.sort_unstable();
    }
    (sets, ranks.len())
}

fn jaccard(a: &[u32], b: &[u32]) -> f32 {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while i < a.len() && j < b.len() {
        let order = a[i].cmp(&b[j]);
        shared += usize::from(order == Ordering::Equal);
        i += usize::from(order.is_le());
        j += usize::from(order.is_ge());
    }
    shared as f32 / (a.len() + b.len() - shared) as f32
}
