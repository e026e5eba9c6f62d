//! Ordering the skills for a request, in two rounds.
//!
//! The first round gives every skill a rough score from shared words and nearness in meaning. The best few are the
//! *finalists*. The second round looks closely at those, and scores each as a weighted sum of the
//! [signals](super::model) that are worked out here.

use skill_core::{Query, SkillId};

use super::details::{Details, Mark};
use super::impact::Impact;
use super::model::{DESCRIPTION, Model, RankingSignals, weighted_sum};
use super::request::Request;
use super::table::WordVectors;
use super::{Index, top};

/// How many skills get the close look. One further down is too far behind to catch up.
const FINALISTS: usize = 16;
/// Comparing a request with a description word by word takes longer than all the other signals together. So it is done
/// only for this many of the best finalists, and for the others only the very same words count.
const FRONT_RUNNERS: usize = 6;
/// In the first round, what a cosine of 1 is worth beside a request whose words all match at full strength.
const ROUGH_MEANING_WEIGHT: f32 = 1.15;
/// The share of its score that a full boost adds to a skill: enough for a close call, and no more.
const BOOST_SHARE: f32 = 0.05;

/// A skill that has had the close look.
pub(super) struct Finalist {
    pub skill: SkillId,
    pub signals: RankingSignals,
    /// The weighted sum of the signals.
    pub unboosted: f32,
    pub score: f32,
    /// For each term of the request, its weight there times its strength in this skill.
    pub matches: Vec<f32>,
    /// The share of its name that the request has.
    pub name_share: f32,
}

impl Finalist {
    /// The request's words that this skill matches well, as they were typed and the best first.
    pub(super) fn best_words<'a>(&self, request: &'a Request) -> impl Iterator<Item = &'a str> {
        let mut matches: Vec<_> = request.terms.iter().zip(self.matches.iter().copied()).collect();
        matches.sort_by(|a, b| b.1.total_cmp(&a.1));
        let least = matches.first().map_or(0.0, |&(_, best)| best / 3.0);
        matches.into_iter().take_while(move |&(_, matched)| matched > least).map(|(term, _)| term.typed.as_str())
    }
}

/// The skills for one request, best first.
pub(super) struct Ranking {
    pub finalists: Vec<Finalist>,
    /// The skills after them with their scores, if the query asks for that many.
    pub others: Vec<(SkillId, f32)>,
    /// For each term of the request, how far it sets finalists apart: 1 less its mean strength among them.
    pub distinctiveness: Vec<f32>,
}

/// How much work a ranking is given. A search takes the default.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub front_runners: usize,
    /// A skill that gets the close look even if it is no finalist. It changes no other skill's signals.
    pub guest: Option<SkillId>,
}

impl Default for Effort {
    fn default() -> Self {
        Self { front_runners: FRONT_RUNNERS, guest: None }
    }
}

impl Index {
    /// Every skill's rough score, and every skill's cosine with the request.
    pub(super) fn first_round(&self, request: &Request) -> (Vec<f32>, Vec<f32>) {
        let cosines = self.vectors.cosines(&request.vector);
        let mut scores: Vec<f32> = cosines.iter().map(|cosine| ROUGH_MEANING_WEIGHT * cosine).collect();
        for term in &request.terms {
            for posting in term.id.map_or(&[][..], |id| self.postings.of(id)) {
                let impact = posting.impact();
                scores[posting.skill()] += term.weight * impact.strength() + term.presence * impact.share();
            }
        }
        (scores, cosines)
    }

    /// A skill with nothing in its favour is left out.
    pub(super) fn rank(&self, request: &Request, query: &Query<'_>, model: &Model, effort: Effort) -> Ranking {
        let (scores, cosines) = self.first_round(request);
        let mut leaders = top::best(&scores, query.limit.max(FINALISTS), query.filter);
        let mut others = leaders.split_off(leaders.len().min(FINALISTS));
        let skills: Vec<SkillId> = leaders.iter().map(|&(skill, _)| skill).collect();
        let impacts: Vec<Vec<Impact>> = skills.iter().map(|&skill| self.impacts(request, skill)).collect();
        let mean_strength =
            |term: usize| impacts.iter().map(|impacts| impacts[term].strength()).sum::<f32>() / FINALISTS as f32;
        let look = CloseLook {
            request,
            distinctiveness: (0..request.terms.len()).map(|term| 1.0 - mean_strength(term)).collect(),
            finalists: skills.iter().map(|skill| &self.details[skill.index()]).collect(),
        };

        let guest = effort.guest.filter(|guest| !skills.contains(guest));
        let judge = |(skill, impacts): (SkillId, Vec<Impact>)| {
            let details = &self.details[skill.index()];
            let name_share = look.name_share(details);
            let signals = look.signals(details, &impacts, cosines[skill.index()], name_share);
            let matches = request.terms.iter().zip(impacts).map(|(term, impact)| term.weight * impact.strength());
            Finalist { skill, signals, unboosted: 0.0, score: 0.0, matches: matches.collect(), name_share }
        };
        let entrants =
            skills.iter().copied().zip(impacts).chain(guest.map(|guest| (guest, self.impacts(request, guest))));
        let mut finalists: Vec<_> = entrants.map(judge).collect();
        score_and_sort(&mut finalists, query, model);
        let words = WordVectors::new(request.terms.iter().map(|term| term.word()));
        for finalist in finalists.iter_mut().take(effort.front_runners) {
            let said = words.cover(&self.details[finalist.skill.index()].described);
            finalist.signals[DESCRIPTION] = said.unwrap_or(finalist.signals[DESCRIPTION]);
        }
        score_and_sort(&mut finalists, query, model);

        // Rough scores are on another scale, so they are shrunk to follow on from the last finalist's.
        if let (Some(last), Some(&(_, rough))) = (finalists.last(), leaders.last()) {
            others.iter_mut().for_each(|(_, score)| *score = last.score * (*score / rough));
        }
        Ranking { finalists, others, distinctiveness: look.distinctiveness }
    }

    /// What each term of the request is worth to `skill`.
    fn impacts(&self, request: &Request, skill: SkillId) -> Vec<Impact> {
        request.terms.iter().map(|term| term.id.map(|id| self.postings.impact(id, skill)).unwrap_or_default()).collect()
    }
}

fn score_and_sort(finalists: &mut [Finalist], query: &Query<'_>, model: &Model) {
    for finalist in &mut *finalists {
        let boosts = query.boosts.iter().filter(|boost| boost.0 == finalist.skill);
        let boost = boosts.map(|boost| boost.1).fold(0.0, f32::max).min(1.0);
        finalist.unboosted = weighted_sum(&model.ranking, &finalist.signals).max(0.0);
        finalist.score = finalist.unboosted * (1.0 + BOOST_SHARE * boost);
    }
    finalists.sort_by(|a, b| top::best_first(&(a.skill, a.score), &(b.skill, b.score)));
}

/// What is worked out once for all the finalists.
struct CloseLook<'a> {
    request: &'a Request,
    distinctiveness: Vec<f32>,
    finalists: Vec<&'a Details>,
}

impl CloseLook<'_> {
    /// In the order of [`RANKING_SIGNALS`](super::model::RANKING_SIGNALS).
    fn signals(&self, skill: &Details, impacts: &[Impact], meaning: f32, name_share: f32) -> RankingSignals {
        let (mut words, mut distinctive_words, mut pasted_words, mut description) = (0.0, 0.0, 0.0, 0.0);
        for ((term, impact), distinctiveness) in self.request.terms.iter().zip(impacts).zip(&self.distinctiveness) {
            let matched = term.weight * impact.strength();
            words += matched;
            distinctive_words += matched * distinctiveness;
            pasted_words += if term.clause.is_none() { matched } else { 0.0 };
            description += term.presence * impact.share();
        }
        let asked = &self.request.phrases;
        let shared = asked.iter().filter(|&&phrase| skill.phrases.contains(phrase)).count();
        let phrases = shared as f32 / ((asked.len() + 1) as f32).sqrt();
        // Shared words raise the cosine too. This signal's weight is negative, so that they are not counted twice.
        let meaning_and_words = meaning.max(0.0) * words.min(1.0);
        // Saying a part of a name, as "commit" is of "setup-pre-commit", counts for far less than saying all of it.
        let (name, referral) = (name_share.powi(4), self.referral(skill));
        [words, distinctive_words, pasted_words, meaning, meaning_and_words, phrases, name, description, referral]
    }

    fn name_share(&self, skill: &Details) -> f32 {
        let presence =
            |mark| self.request.terms.iter().find(|term| term.hash as Mark == mark).map(|term| term.presence);
        skill.name_terms.iter().filter_map(|term| Some(term.share * presence(term.mark)?)).sum()
    }

    /// How well the request matches a sentence in which another finalist refers to `skill`.
    fn referral(&self, skill: &Details) -> f32 {
        let others = self.finalists.iter().filter(|other| other.name != skill.name);
        let referrals = others.flat_map(|other| &other.referrals).filter(|referral| referral.name == skill.name);
        let matched = |marks: &[Mark]| -> f32 {
            self.request.terms.iter().filter(|term| marks.contains(&(term.hash as Mark))).map(|term| term.weight).sum()
        };
        referrals.map(|referral| matched(&referral.terms)).fold(0.0, f32::max)
    }
}
