//! What a term is worth to a skill, packed with that skill's number in four bytes.
//!
//! "Impact" is the usual word in search engines for a term's score in a document, worked out ahead of time and rounded.

use skill_core::SkillId;

const STRENGTH_BITS: u32 = 8;
const SHARE_BITS: u32 = 6;
/// The rest of a posting's 32 bits number the skill.
const IMPACT_BITS: u32 = STRENGTH_BITS + SHARE_BITS;
const _: () = assert!(skill_core::Library::MAX_SKILLS <= 1 << (u32::BITS - IMPACT_BITS));
const FULL_STRENGTH: u16 = (1 << STRENGTH_BITS) - 1;
const FULL_SHARE: u16 = (1 << SHARE_BITS) - 1;
/// No one term counts for more than this much of a description.
const LARGEST_SHARE: f32 = 0.25;

/// What a term is worth to one skill. The default is that of a term which the skill does not have.
#[derive(Clone, Copy, Default)]
pub(super) struct Impact(u16);

impl Impact {
    pub(super) fn new(strength: f32, share: f32) -> Self {
        let level = |value: f32, full: u16| (value.min(1.0) * f32::from(full) + 0.5) as u16;
        Self(level(share / LARGEST_SHARE, FULL_SHARE) << STRENGTH_BITS | level(strength, FULL_STRENGTH))
    }

    /// How much the skill is about the term, from 0 to 1. It grows with each mention, and ever more slowly.
    pub(super) fn strength(self) -> f32 {
        f32::from(self.0 & FULL_STRENGTH) * (1.0 / f32::from(FULL_STRENGTH))
    }

    /// The part of the skill's name and description that the term makes up.
    pub(super) fn share(self) -> f32 {
        f32::from(self.0 >> STRENGTH_BITS) * (LARGEST_SHARE / f32::from(FULL_SHARE))
    }
}

/// A skill and an [`Impact`]. Postings sort by their skills.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Posting(u32);

impl Posting {
    pub(super) fn new(skill: SkillId, impact: Impact) -> Self {
        Self((skill.index() as u32) << IMPACT_BITS | u32::from(impact.0))
    }

    pub(super) fn skill(self) -> usize {
        (self.0 >> IMPACT_BITS) as usize
    }

    pub(super) fn impact(self) -> Impact {
        Impact((self.0 & ((1 << IMPACT_BITS) - 1)) as u16)
    }
}
