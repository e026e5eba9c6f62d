//! Why a skill got its score.

use std::fmt;

use serde::Serialize;
use skill_core::{Query, SkillId};

use super::{Index, MEANING_WEIGHT};

/// The parts of one skill's score for one text. It displays as one line for people.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The sum of `words`, `meaning` and `phrases`: the score of a search that has the skill among its first 16 hits.
    /// Hits after those get nothing for phrases.
    pub score: f32,
    /// What each word that the skill shares with the text adds, largest first.
    pub words: Vec<TermMatch>,
    /// What nearness in meaning adds.
    pub meaning: f32,
    /// What words that stand side by side in both add.
    pub phrases: f32,
    /// The score that the best skill must beat for [`Tier::Possible`](skill_core::Tier::Possible), for this text at
    /// the default threshold.
    pub possible_above: f32,
    /// Likewise for [`Tier::Strong`](skill_core::Tier::Strong).
    pub strong_above: f32,
}

/// A word that a text shares with a skill.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TermMatch {
    /// The word as the text has it.
    pub word: String,
    /// What it adds to the score.
    pub score: f32,
}

impl Index {
    /// Why `skill` scores what it does for `text`. It costs about as much as a search.
    ///
    /// # Panics
    ///
    /// If `skill` is not of the indexed library.
    pub fn explain(&self, text: &str, skill: SkillId) -> Explanation {
        let request = self.read(text);
        let meaning = self.vectors.cosines(&request.vector, MEANING_WEIGHT)[skill.index()];
        let (mut score, mut words) = (meaning, Vec::<TermMatch>::new());
        for term in &request.terms {
            let Some(posting) = self.postings.of(term.id).iter().find(|it| it.skill() == skill.index()) else {
                continue;
            };
            let (word, added) = (request.word(term), posting.impact().score(term.weight));
            score += added;
            match words.iter_mut().find(|known| known.word == word) {
                Some(known) => known.score += added,
                None => words.push(TermMatch { word: word.to_owned(), score: added }),
            }
        }
        words.sort_by(|a, b| b.score.total_cmp(&a.score));
        let phrases = self.phrase_score(&request, skill);
        let bars = self.calibration.bars(&request, Query::DEFAULT_THRESHOLD);
        let (possible_above, strong_above) = (bars.possible, bars.strong);
        Explanation { score: score + phrases, words, meaning, phrases, possible_above, strong_above }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2} = meaning {:.2} + phrases {:.2}", self.score, self.meaning, self.phrases)?;
        self.words.iter().try_for_each(|shared| write!(f, " + \"{}\" {:.2}", shared.word, shared.score))?;
        write!(f, " (possible above {:.2}, strong above {:.2})", self.possible_above, self.strong_above)
    }
}
