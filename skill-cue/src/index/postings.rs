//! For each term, the skills that hold it and what it is worth to each.

use super::lexicon::{TermId, TermIds};

const STRENGTH_BITS: u32 = 8;
const SHARE_BITS: u32 = 6;
/// The rest of a posting's 32 bits number the skill.
const IMPACT_BITS: u32 = STRENGTH_BITS + SHARE_BITS;
const _: () = assert!(skill_core::Library::MAX_SKILLS <= 1 << (u32::BITS - IMPACT_BITS));
const FULL_STRENGTH: u32 = (1 << STRENGTH_BITS) - 1;
const FULL_SHARE: u32 = (1 << SHARE_BITS) - 1;
/// No one term counts for more than this much of a description.
const LARGEST_SHARE: f32 = 0.25;
/// A small library says little about which words are rare, so it is treated as part of one this much larger.
const UNSEEN_SKILLS: f32 = 10.0;

/// What a term is worth to one skill.
#[derive(Clone, Copy)]
pub(super) struct Impact(u16);

impl Impact {
    /// `strength` is the term's saturated frequency, and `share` its part of the name and description, both up to 1.
    pub(super) fn new(strength: f32, share: f32) -> Self {
        let level = |value: f32, full: u32| (value.min(1.0) * full as f32 + 0.5) as u16;
        Self(level(share / LARGEST_SHARE, FULL_SHARE) << STRENGTH_BITS | level(strength, FULL_STRENGTH))
    }
}

/// What a request pays for a term's strength and for its share.
#[derive(Clone, Copy)]
pub(super) struct Weight {
    per_strength: f32,
    per_share: f32,
}

impl Weight {
    pub(super) fn new(strength: f32, share: f32) -> Self {
        Self { per_strength: strength / FULL_STRENGTH as f32, per_share: share * LARGEST_SHARE / FULL_SHARE as f32 }
    }
}

/// A skill and an [`Impact`].
#[derive(Clone, Copy)]
pub(super) struct Posting(u32);

impl Posting {
    pub(super) fn skill(self) -> usize {
        (self.0 >> IMPACT_BITS) as usize
    }

    pub(super) fn score(self, weight: Weight) -> f32 {
        let (strength, share) = (self.0 & FULL_STRENGTH, self.0 >> STRENGTH_BITS & FULL_SHARE);
        strength as f32 * weight.per_strength + share as f32 * weight.per_share
    }
}

/// One skill's terms, in two lists because pairs would be padded.
pub(super) struct SkillTerms {
    pub ids: Vec<TermId>,
    pub impacts: Vec<Impact>,
}

pub(super) struct Postings {
    ids: TermIds,
    /// Term `t` owns `postings[starts[t]..starts[t + 1]]`, in skill order.
    starts: Vec<usize>,
    postings: Vec<Posting>,
    skills: usize,
}

impl Postings {
    pub(super) fn new(ids: TermIds, skills: &[SkillTerms]) -> Self {
        let mut starts = vec![0; ids.len() + 1];
        skills.iter().flat_map(|terms| &terms.ids).for_each(|&id| starts[id as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        // Filling each list from its end leaves `starts` pointing at the beginnings.
        let mut postings = vec![Posting(0); total];
        for (skill, terms) in skills.iter().enumerate().rev() {
            for (&id, impact) in terms.ids.iter().zip(&terms.impacts) {
                starts[id as usize] -= 1;
                postings[starts[id as usize]] = Posting((skill as u32) << IMPACT_BITS | u32::from(impact.0));
            }
        }
        Self { ids, starts, postings, skills: skills.len() }
    }

    pub(super) fn id(&self, hash: u64) -> Option<TermId> {
        self.ids.get(&hash).copied()
    }

    pub(super) fn of(&self, id: TermId) -> &[Posting] {
        &self.postings[self.starts[id as usize]..self.starts[id as usize + 1]]
    }

    /// BM25's inverse document frequency. A term that no skill holds has no id.
    pub(super) fn rarity(&self, id: Option<TermId>) -> f32 {
        let holders = id.map_or(0, |id| self.of(id).len());
        ((self.skills as f32 + UNSEEN_SKILLS + 1.0) / (holders as f32 + 0.5)).ln()
    }
}
