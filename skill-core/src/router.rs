//! Which skills fit a text.

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Error, SkillId};

/// How sure a router is of a hit. Tiers order from weakest to strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    /// Ranked because a search was asked for, and not worth an unasked word to the model.
    Weak,
    /// Worth a line in a shortlist, for the model to judge.
    Possible,
    /// Worth telling the model to load it.
    Strong,
}

/// A skill that fits a query.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The skill.
    pub skill: SkillId,
    /// Higher is better. Comparable only between hits for the same text from the same router.
    pub score: f32,
    /// How sure the router is.
    pub tier: Tier,
    /// Where the query's text has each of its [words](Self::words), as a start and an end.
    word_places: [Option<(u32, u32)>; 3],
}

impl Hit {
    /// A hit.
    pub fn new(skill: SkillId, score: f32, tier: Tier) -> Self {
        Self { skill, score, tier, word_places: [None; 3] }
    }

    /// Notes which words of the query's `text` earned the hit, the most telling first. Three are kept.
    #[must_use]
    pub fn with_words<'a>(mut self, text: &str, words: impl IntoIterator<Item = &'a str>) -> Self {
        let place = |word: &str| {
            let start = text.find(word)?;
            Some((start.try_into().ok()?, (start + word.len()).try_into().ok()?))
        };
        self.word_places = [None; 3];
        for place in words.into_iter().filter_map(place) {
            let Some(slot) = self.word_places.iter_mut().find(|slot| slot.is_none_or(|known| known == place)) else {
                break;
            };
            *slot = Some(place);
        }
        self
    }

    /// The words of the query's `text` that earned the hit, if the router said.
    pub fn words<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.word_places.into_iter().flatten().filter_map(|(start, end)| text.get(start as usize..end as usize))
    }
}

/// What a [`Router`] is asked.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Query<'a> {
    /// A prompt, or search words.
    pub text: &'a str,
    /// The most hits to return.
    pub limit: usize,
    /// The skills that may be returned.
    pub filter: &'a dyn Fn(SkillId) -> bool,
    /// How hard the tiers are to reach, between 0 and 1. See [`Query::DEFAULT_THRESHOLD`].
    pub threshold: f32,
    /// Skills that evidence beside the text speaks for, such as the kinds of file at hand, each with a weight from 0
    /// to 1. It can settle a close call, and never makes a match alone. A router may ignore it.
    #[doc(hidden)]
    pub boosts: &'a [(SkillId, f32)],
}

impl<'a> Query<'a> {
    /// The threshold that stands for a router's own calibration. Higher is stricter.
    pub const DEFAULT_THRESHOLD: f32 = 0.35;

    /// Asks for the best five of all skills.
    pub fn new(text: &'a str) -> Self {
        Self { text, limit: 5, filter: &|_| true, threshold: Self::DEFAULT_THRESHOLD, boosts: &[] }
    }

    /// Sets [`limit`](Self::limit).
    #[must_use]
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    /// Sets [`filter`](Self::filter).
    #[must_use]
    pub fn filter(self, filter: &'a dyn Fn(SkillId) -> bool) -> Self {
        Self { filter, ..self }
    }

    /// Sets [`threshold`](Self::threshold).
    #[must_use]
    pub fn threshold(self, threshold: f32) -> Self {
        Self { threshold, ..self }
    }

    /// Sets [`boosts`](Self::boosts).
    #[must_use]
    #[doc(hidden)]
    pub fn boosts(self, boosts: &'a [(SkillId, f32)]) -> Self {
        Self { boosts, ..self }
    }
}

impl std::fmt::Debug for Query<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Query").field("text", &self.text).field("limit", &self.limit).finish_non_exhaustive()
    }
}

/// Ranks the skills of one [`Library`](crate::Library).
///
/// A router only ranks. The [`Context`](crate::Context) decides which skills the model may see, passes that on as the
/// query's filter, and checks the hits again, so a mistake in a router cannot reveal a hidden skill.
///
/// # Errors
///
/// A router that asks a remote service may fail. The user then sees the error as a diagnostic, the model is told only
/// that search is unavailable, and the next query asks the router again.
///
/// # Example
///
/// ```
/// use skill_core::{Error, Hit, Library, Query, Router, Tier};
///
/// /// Finds the skills whose name the text contains.
/// struct ByName(Library);
///
/// impl Router for ByName {
///     fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
///         let named = self.0.iter().filter(|&(id, skill)| (query.filter)(id) && query.text.contains(skill.name()));
///         Ok(named.map(|(id, _)| Hit::new(id, 1.0, Tier::Strong)).take(query.limit).collect())
///     }
/// }
/// ```
pub trait Router: Send + Sync {
    /// The best skills that pass the query's filter, best first, with ties in [`SkillId`] order.
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error>;

    /// The skills worth showing unasked for a prompt, best first. Often there are none.
    fn route(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
        let mut hits = self.search(query)?;
        hits.retain(|hit| hit.tier > Tier::Weak);
        Ok(hits)
    }

    /// Why the answer to `query` is worse than it could be, if the router works but is impaired. The user is told. It
    /// must say nothing of the skills that the query's filter leaves out.
    fn warning(&self, query: &Query<'_>) -> Option<Diagnostic> {
        let _ = query;
        None
    }
}

forward!(Router {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error>;
    fn route(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error>;
    fn warning(&self, query: &Query<'_>) -> Option<Diagnostic>;
});
