//! What a term is worth to a skill, packed with that skill's number in four bytes.

use skill_core::SkillId;

const STRENGTH_BITS: u32 = 8;
const SHARE_BITS: u32 = 6;
/// The rest of a posting's 32 bits number the skill.
const IMPACT_BITS: u32 = STRENGTH_BITS + SHARE_BITS;
const _: () = assert!(skill_core::Library::MAX_SKILLS <= 1 << (u32::BITS - IMPACT_BITS));
const FULL_STRENGTH: u32 = (1 << STRENGTH_BITS) - 1;
const FULL_SHARE: u32 = (1 << SHARE_BITS) - 1;
/// No one term counts for more than this much of a description.
const LARGEST_SHARE: f32 = 0.25;

/// What a term is worth to one skill.
#[derive(Clone, Copy, Default)]
pub(super) struct Impact(u16);

impl Impact {
    /// `strength` is the term's saturated frequency, and `share` its part of the name and description, both up to 1.
    pub(super) fn new(strength: f32, share: f32) -> Self {
        let level = |value: f32, full: u32| (value.min(1.0) * full as f32 + 0.5) as u16;
        Self(level(share / LARGEST_SHARE, FULL_SHARE) << STRENGTH_BITS | level(strength, FULL_STRENGTH))
    }

    #[inline]
    pub(super) fn score(self, weight: Weight) -> f32 {
        let (strength, share) = (self.0 & FULL_STRENGTH as u16, self.0 >> STRENGTH_BITS);
        f32::from(strength) * weight.per_strength + f32::from(share) * weight.per_share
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
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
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
