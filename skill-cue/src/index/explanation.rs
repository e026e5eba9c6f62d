//! Why a skill got its score.

use std::fmt;

use serde::Serialize;
use skill_core::{Error, Query, SkillId};

use super::Index;
use super::model::SHIPPED;
use super::ranking::Effort;
use super::tiers::Judge;

/// The parts of one skill's score for one query. It displays as one line for people.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The sum of the five parts below, or 0 if that is more. It is the skill's score in a search that has it among its
    /// first 16 hits, unless a boost or a report of a fault lifts it.
    pub score: f32,
    /// What each word that the skill shares with the text adds, largest first.
    #[doc(hidden)]
    pub words: Vec<TermMatch>,
    /// What nearness in meaning adds.
    #[doc(hidden)]
    pub meaning: f32,
    /// What words that stand side by side in both add.
    #[doc(hidden)]
    pub phrases: f32,
    /// What it adds that the text says the skill's name and description, in the same words or in like ones.
    pub description: f32,
    /// What it adds that another skill sends such requests to this one.
    #[doc(hidden)]
    pub referral: f32,
    /// The score that this skill would have to beat, as the best one, for [`Tier::Possible`](skill_core::Tier::Possible).
    #[doc(hidden)]
    pub possible_above: f32,
    /// Likewise for [`Tier::Strong`](skill_core::Tier::Strong).
    #[doc(hidden)]
    pub strong_above: f32,
}

/// A word that a text shares with a skill.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct TermMatch {
    /// The word as the text has it.
    pub word: String,
    /// What it adds to the score.
    pub score: f32,
}

impl Index {
    /// Why `skill` scores what it does for `query`. It costs about as much as a search.
    ///
    /// # Errors
    ///
    /// Fails if the [`Embedder`](crate::Embedder) does, or if `skill` is not in the index.
    pub fn explain(&self, query: &Query<'_>, skill: SkillId) -> Result<Explanation, Error> {
        let (model, request) = (&*SHIPPED, self.read(query.text)?);
        let guest = Some(skill).filter(|skill| skill.index() < self.details.len());
        let ranking = self.rank(&request, query, model, Effort { guest, ..Effort::default() });
        let finalists = &ranking.finalists;
        let Some(finalist) = finalists.iter().find(|finalist| finalist.skill == skill) else {
            return Err(Error::UnknownSkill(format!("number {}", skill.index())));
        };

        let [per_word, per_distinctive_word, per_pasted_word, ..] = model.ranking;
        let mut words = Vec::<TermMatch>::new();
        for ((term, matched), distinctiveness) in
            request.terms.iter().zip(&finalist.matches).zip(ranking.distinctiveness)
        {
            let if_pasted = if term.clause.is_none() { per_pasted_word } else { 0.0 };
            let score = matched * (per_word + per_distinctive_word * distinctiveness + if_pasted);
            match words.iter_mut().find(|known| known.word == term.typed) {
                Some(known) => known.score += score,
                None => words.push(TermMatch { word: term.typed.clone(), score }),
            }
        }
        words.retain(|shared| shared.score != 0.0);
        words.sort_by(|a, b| b.score.total_cmp(&a.score));

        let [_, _, _, meaning, meaning_and_words, phrases, name, description, referral] =
            std::array::from_fn(|at| model.ranking[at] * finalist.signals[at]);
        let bars =
            Judge { index: self, model, request: &request, finalists, threshold: query.threshold }.bars(finalist);
        Ok(Explanation {
            score: finalist.unboosted,
            words,
            meaning: meaning + meaning_and_words,
            phrases,
            description: name + description,
            referral,
            possible_above: bars.possible,
            strong_above: bars.strong,
        })
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { score, meaning, phrases, description, referral, .. } = self;
        write!(f, "{score:.2} = meaning {meaning:.2} + phrases {phrases:.2} + description {description:.2}")?;
        if *referral > 0.0 {
            write!(f, " + referral {referral:.2}")?;
        }
        self.words.iter().try_for_each(|shared| write!(f, " + \"{}\" {:.2}", shared.word, shared.score))?;
        write!(f, " (possible above {:.2}, strong above {:.2})", self.possible_above, self.strong_above)
    }
}
