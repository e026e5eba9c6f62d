//! Deciding whether a ranking is worth a word to the model.
//!
//! Some skill is always the best, even for "thanks". Two weighted sums of the same [signals](super::model) decide what
//! to do about it: one says whether any skill is worth listing, and the other whether the best is worth a directive.
//! Each is turned into a *bar*, the score at which that sum passes zero.

use rayon::prelude::*;
use skill_core::{Error, Query, Tier};

use super::Index;
use super::details::Mark;
use super::embedder::Meaning;
use super::model::{Model, TierSignals, weighted_sum};
use super::ranking::Finalist;
use super::request::{Draft, Request};

/// Model-written prompts that need no skill, one a line, with `\n` for a line break.
pub(super) const ORDINARY_PROMPTS: &str = include_str!("ordinary_prompts.txt");
/// A sample of this many is enough to measure the noise, and keeps the first start quick.
const NOISE_SAMPLE: usize = 200;
/// The noise is the mean of this many of the sample's highest scores, which is steadier than the highest alone.
const LOUDEST: usize = 20;
/// Scores are logarithms of odds, so a skill this far behind the best is about a hundredth as likely to be right.
const PLAUSIBLE_GAP: f32 = 4.5;
/// A longer lead makes the best skill no surer to be needed.
const FULL_LEAD: f32 = 4.0;
/// The strong bar is at least this far above the other, so that the threshold always has a step to move them by.
const LEAST_STEP: f32 = 1.0;

impl Index {
    /// The *noise* of this library: how high its skills score, in the first round, for prompts that need none of them.
    ///
    /// Among thousands of skills some skill half fits anything, so the same score means less there than among twenty.
    pub(super) fn measure_noise(&self) -> Result<f32, Error> {
        let step = ORDINARY_PROMPTS.lines().count().div_ceil(NOISE_SAMPLE);
        let prompts: Vec<String> =
            ORDINARY_PROMPTS.lines().step_by(step).map(|line| line.replace("\\n", "\n")).collect();
        let drafts: Vec<Draft> = prompts.par_iter().map(|prompt| Draft::new(prompt, &self.postings)).collect();
        let texts: Vec<&str> = drafts.iter().flat_map(Draft::texts).collect();
        let meanings = Meaning::of_all(&texts, &*self.embedder)?;
        let best_score =
            |(draft, meanings): (Draft, _)| self.first_round(&draft.finish(meanings)).0.into_iter().fold(0.0, f32::max);
        let mut scores: Vec<f32> = drafts.into_par_iter().zip(meanings.as_chunks().0).map(best_score).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        Ok(scores.iter().take(LOUDEST).sum::<f32>() / LOUDEST as f32)
    }
}

/// The scores that a skill must beat for each tier, for one request.
pub(super) struct Bars {
    pub possible: f32,
    pub strong: f32,
}

/// Gives the finalists of one request their tiers.
pub(super) struct Judge<'a> {
    pub index: &'a Index,
    pub model: &'a Model,
    pub request: &'a Request,
    /// Best first.
    pub finalists: &'a [Finalist],
    pub threshold: f32,
}

impl Judge<'_> {
    /// The tier of each finalist.
    ///
    /// The best one decides whether there is a match at all. Another is strong only if the best is, and if it is the
    /// best for its own part of the request: two methods for one job would only contradict each other.
    pub(super) fn tiers(&self) -> Vec<Tier> {
        // A boost changes the order, and cannot make a match.
        let unboosted_best = self.finalists.iter().reduce(|a, b| if b.unboosted > a.unboosted { b } else { a });
        let Some(best) = unboosted_best.filter(|best| best.unboosted > self.bars(best).possible) else {
            return vec![Tier::Weak; self.finalists.len()];
        };
        let mut tiers = Vec::new();
        for (at, finalist) in self.finalists.iter().enumerate() {
            let may_be_strong = tiers.first().is_none_or(|&first| first == Tier::Strong)
                && !self.finalists[..at].iter().any(|better| self.are_rivals(better, finalist))
                && !self.is_refused(finalist);
            tiers.push(if may_be_strong && finalist.unboosted > self.bars(finalist).strong {
                Tier::Strong
            } else if finalist.score > best.unboosted - PLAUSIBLE_GAP {
                Tier::Possible
            } else {
                Tier::Weak
            });
        }
        tiers
    }

    /// At a threshold of 0, what is possible by default is strong. Each 0.35 more raises both bars by as much again.
    pub(super) fn bars(&self, finalist: &Finalist) -> Bars {
        let signals = self.signals(finalist);
        // The score is the first signal.
        let bar = |weights: &TierSignals| signals[0] - weighted_sum(weights, &signals) / weights[0];
        let possible = bar(&self.model.possible);
        let strong = bar(&self.model.strong).max(possible + LEAST_STEP);
        let threshold = if self.threshold.is_nan() { Query::DEFAULT_THRESHOLD } else { self.threshold.clamp(0.0, 1.0) };
        let shift = (threshold / Query::DEFAULT_THRESHOLD - 1.0) * (strong - possible);
        Bars { possible: possible + shift, strong: strong + shift }
    }

    /// In the order of [`TIER_SIGNALS`](super::model::TIER_SIGNALS).
    pub(super) fn signals(&self, finalist: &Finalist) -> TierSignals {
        let Self { index, model, request, .. } = self;
        let rival =
            self.finalists.iter().find(|other| other.skill != finalist.skill && self.are_rivals(finalist, other));
        let lead = rival.map_or(FULL_LEAD, |rival| (finalist.score - rival.score).clamp(0.0, FULL_LEAD));
        let ordinariness = |hash| model.tokens.get(hash).map_or(0.0, |weights| weights.ordinariness);
        let matches = request.terms.iter().zip(&finalist.matches);
        let ordinary_words = matches.map(|(term, matched)| matched * ordinariness(&term.hash)).sum();
        let (manner, translated) = (request.typed_wording.task_odds(model), f32::from(request.is_translated));
        let Finalist { unboosted, name_share, .. } = *finalist;
        [unboosted, lead, name_share, ordinary_words, index.noise, manner, request.asked_share, translated, 1.0]
    }

    /// Whether the person refused something that the skill is named after.
    fn is_refused(&self, finalist: &Finalist) -> bool {
        let name_terms = &self.index.details[finalist.skill.index()].name_terms;
        self.request.refused.iter().any(|&hash| name_terms.iter().any(|term| term.mark == hash as Mark))
    }

    /// Whether two skills are for the same part of the request. They are not if each has a clause of its own, in which
    /// its words match at least twice as well as the other's.
    fn are_rivals(&self, a: &Finalist, b: &Finalist) -> bool {
        let in_clause = |finalist: &Finalist, clause: usize| -> f32 {
            let matches = self.request.terms.iter().zip(&finalist.matches);
            matches.filter(|(term, _)| term.clause == Some(clause)).map(|(_, matched)| matched).sum()
        };
        let has_own_clause = |finalist: &Finalist, other: &Finalist| {
            let matches = self.request.terms.iter().zip(&finalist.matches);
            let clause = matches.max_by(|a, b| a.1.total_cmp(b.1)).and_then(|(term, _)| term.clause);
            clause.is_some_and(|clause| in_clause(finalist, clause) > 2.0 * in_clause(other, clause))
        };
        !(has_own_clause(a, b) && has_own_clause(b, a))
    }
}
