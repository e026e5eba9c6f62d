//! How high a score must be to mean something in this library.
//!
//! Scores grow with the library: among thousands of skills, some skill half fits anything. So a few hundred prompts
//! that need no skill are scored when the index is built, and the tiers are set by what they reach.

use rayon::prelude::*;
use skill_core::{Query, Tier};

use super::Index;
use super::request::Request;
use super::top::Scored;
use super::vectors::Vectors;

const ORDINARY_PROMPTS: &str = include_str!("ordinary_prompts.txt");
/// A strong match beats the mean of this top share of ordinary prompts, which is steadier than one percentile.
const STRONG_SHARE: f32 = 0.06;
/// A possible match beats this share of ordinary prompts.
const POSSIBLE_QUANTILE: f32 = 0.62;
/// In a tiny library ordinary prompts score next to nothing, and beating them would mean nothing.
const LEAST_POSSIBLE: f32 = 0.8;
const LEAST_STRONG: f32 = 1.7;
/// A request is compared with this many of the ordinary prompts, the nearest in meaning.
const NEIGHBOURS: usize = 3;
/// What it costs a request to mean the same as they do.
const ORDINARY_PENALTY: f32 = 4.5;
/// One shared word makes much of a short request's score, so the same score says more for a longer one.
const LENGTH_CREDIT: f32 = 0.7;
/// Beyond this many terms, length earns no more credit.
const FULL_LENGTH: f32 = 16.0;
/// A runner-up is strong only with this much of the leader's score, and possible only with that much.
const STRONG_BESIDE_LEADER: f32 = 0.85;
const POSSIBLE_BESIDE_LEADER: f32 = 0.5;

#[derive(Default)]
pub(super) struct Calibration {
    ordinary: Vectors,
    possible: f32,
    strong: f32,
}

/// The scores that the tiers take for one request.
pub(super) struct Bars {
    pub possible: f32,
    pub strong: f32,
}

impl Calibration {
    pub(super) fn new(index: &Index) -> Self {
        let prompts: Vec<&str> = ORDINARY_PROMPTS.lines().collect();
        let requests: Vec<Request> = prompts.par_iter().map(|prompt| index.read(prompt)).collect();
        let ordinary = Vectors::new(requests.iter().map(|request| &request.vector));
        let confidence = |(at, request): (usize, &Request)| {
            let best = index.rank(request, &Query::new("").limit(1)).first().map_or(0.0, |best| best.score);
            let mut cosines = ordinary.cosines(&request.vector, 1.0);
            cosines.swap_remove(at);
            best - handicap(request, cosines)
        };
        let mut confidences: Vec<f32> = requests.par_iter().enumerate().map(confidence).collect();
        confidences.sort_by(f32::total_cmp);
        let place = |share: f32| (confidences.len() as f32 * share) as usize;
        let highest = &confidences[place(1.0 - STRONG_SHARE)..];
        let strong = highest.iter().sum::<f32>() / highest.len() as f32;
        Self { ordinary, possible: confidences[place(POSSIBLE_QUANTILE)], strong }
    }

    /// At a `threshold` of 0, what is possible by default is strong; each 0.35 more raises both bars by as much again.
    pub(super) fn bars(&self, request: &Request, threshold: f32) -> Bars {
        let handicap = handicap(request, self.ordinary.cosines(&request.vector, 1.0));
        let possible = (self.possible + handicap).max(LEAST_POSSIBLE);
        let strong = (self.strong + handicap).max(LEAST_STRONG);
        let strictness =
            if threshold.is_nan() { 0.0 } else { threshold.clamp(0.0, 1.0) / Query::DEFAULT_THRESHOLD - 1.0 };
        let shift = strictness * (strong - possible);
        Bars { possible: possible + shift, strong: strong + shift }
    }
}

/// How much of a score to distrust, given the request's cosines with the ordinary prompts.
fn handicap(request: &Request, mut cosines: Vec<f32>) -> f32 {
    let (nearest, ..) = cosines.select_nth_unstable_by(NEIGHBOURS, |a, b| b.total_cmp(a));
    let ordinariness = nearest.iter().sum::<f32>() / NEIGHBOURS as f32;
    ORDINARY_PENALTY * ordinariness - LENGTH_CREDIT * (request.length as f32).min(FULL_LENGTH).ln_1p()
}

impl Bars {
    /// The leader decides whether there is a match at all; if there is, its near rivals are worth showing too.
    /// A boost can lift a possible match to a strong one, but cannot make a match.
    pub(super) fn tier(&self, hit: &Scored, leader: &Scored) -> Tier {
        let is_match = leader.unboosted.max(hit.unboosted) > self.possible;
        if !is_match || hit.score < POSSIBLE_BESIDE_LEADER * leader.score {
            Tier::Weak
        } else if hit.score <= self.strong || hit.score < STRONG_BESIDE_LEADER * leader.score {
            Tier::Possible
        } else {
            Tier::Strong
        }
    }
}

#[cfg(feature = "fs")]
impl Calibration {
    pub(super) fn write(&self, file: &mut skill_core::fs::Writer) -> std::io::Result<()> {
        self.ordinary.write(file)?;
        file.array(&[self.possible, self.strong])
    }

    pub(super) fn read(file: &mut skill_core::fs::Reader) -> std::io::Result<Self> {
        let (ordinary, [possible, strong]) = (Vectors::read(file)?, file.exactly()?);
        Ok(Self { ordinary, possible, strong })
    }
}
