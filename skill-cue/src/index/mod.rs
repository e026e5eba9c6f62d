//! The hybrid index: which skills fit a text, and how sure that is.

mod build;
#[cfg(feature = "fs")]
mod cache;
mod calibration;
mod explanation;
mod glossary;
mod impact;
mod lexicon;
mod paste;
mod phrases;
mod postings;
mod profile;
mod request;
mod sections;
#[cfg(feature = "embedding")]
mod table;
mod top;
mod vectors;

use std::sync::Arc;

use skill_core::{Hit, Library, Query, Router, SkillId};

pub use build::IndexBuilder;
pub use explanation::{Explanation, TermMatch};
pub use vectors::Embedder;

use calibration::Calibration;
use phrases::Phrases;
use postings::Postings;
use request::Request;
use top::Scored;
use vectors::Vectors;

/// What a cosine of 1 is worth beside the score for shared words.
const MEANING_WEIGHT: f32 = 3.0;
/// What a shared pair of terms is worth, before division by the square root of how many pairs the request has.
const PHRASE_WEIGHT: f32 = 1.1;
/// Only this many leaders are checked for word pairs: a skill further down is too far behind to catch up.
const FINALISTS: usize = 16;
/// The share of its score that a full boost adds to a skill: enough for a close call, and no more.
const BOOST_SHARE: f32 = 0.1;

/// The default [`Router`]: it ranks skills by their words (BM25F) and by their meaning (an [`Embedder`]), and sets its
/// tiers by what ordinary prompts score against the same skills.
///
/// Building reads every body once, on all cores, and keeps none. A search then runs on the calling thread, in time
/// linear in the number of skills. Equal scores are ordered by [`SkillId`].
///
/// ```
/// use skill_core::{Library, MemoryCatalog, Query, Router, Tier};
/// use skill_cue::Index;
///
/// let mut catalog = MemoryCatalog::new();
/// catalog.add_file("sql-tuning", "---\ndescription: Speeds up slow SQL queries with indexes.\n---\n");
/// catalog.add_file("changelog", "---\ndescription: Writes release notes from commits.\n---\n");
/// let library = Library::new(catalog)?;
/// let index = Index::new(&library);
///
/// let hits = index.route(&Query::new("this SQL query is slow, does it need an index?"))?;
/// assert_eq!((library[hits[0].skill].name(), hits[0].tier), ("sql-tuning", Tier::Strong));
/// assert!(index.route(&Query::new("thanks, go on"))?.is_empty());
/// # Ok::<(), skill_core::Error>(())
/// ```
pub struct Index {
    postings: Postings,
    phrases: Vec<Phrases>,
    embedder: Arc<dyn Embedder>,
    vectors: Vectors,
    calibration: Calibration,
}

impl Index {
    /// Indexes `library` with the defaults. A skill whose body cannot be read is found by its description.
    pub fn new(library: &Library) -> Self {
        Self::builder(library).build()
    }

    /// For adding example prompts, another embedder or a progress callback.
    pub fn builder(library: &Library) -> IndexBuilder<'_> {
        IndexBuilder::new(library)
    }

    /// What `skill` is about, as a vector of length 1. It is all zeros or empty if the embedder knows nothing of it.
    #[allow(dead_code)]
    pub(crate) fn unit_vector(&self, skill: SkillId) -> Vec<f32> {
        self.vectors.get(skill.index()).to_floats()
    }

    fn read(&self, text: &str) -> Request {
        Request::new(text, &self.postings, &*self.embedder)
    }

    /// The best skills for a request, best first. A skill with nothing in its favour is left out.
    fn rank(&self, request: &Request, query: &Query<'_>) -> Vec<Scored> {
        let mut scores = self.vectors.cosines(&request.vector, MEANING_WEIGHT);
        self.postings.add(request.terms.iter().map(|term| (term.id, term.weight)), &mut scores);
        let mut ranked = top::best(&scores, query.limit.max(FINALISTS), query.filter);
        let finalists = ranked.len().min(FINALISTS);
        let finalists = &mut ranked[..finalists];
        let lowest = finalists.last().map_or(f32::INFINITY, |last| last.score);
        for finalist in &mut *finalists {
            finalist.unboosted += self.phrase_score(request, finalist.skill);
            finalist.score = finalist.unboosted;
        }
        for &(skill, weight) in query.boosts.iter().filter(|boost| scores.get(boost.0.index()) >= Some(&lowest)) {
            if let Some(finalist) = finalists.iter_mut().find(|finalist| finalist.skill == skill) {
                finalist.score = finalist.score.max(finalist.unboosted * (1.0 + BOOST_SHARE * weight.clamp(0.0, 1.0)));
            }
        }
        top::sort(finalists);
        ranked.truncate(query.limit);
        ranked
    }

    fn phrase_score(&self, request: &Request, skill: SkillId) -> f32 {
        let shared = request.phrases.iter().filter(|&&phrase| self.phrases[skill.index()].contains(phrase)).count();
        PHRASE_WEIGHT * shared as f32 / ((request.phrases.len() + 1) as f32).sqrt()
    }
}

impl Router for Index {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, skill_core::Error> {
        let request = self.read(query.text);
        let ranked = self.rank(&request, query);
        let Some(leader) = ranked.first() else { return Ok(Vec::new()) };
        let bars = self.calibration.bars(&request, query.threshold);
        Ok(ranked.iter().map(|hit| Hit::new(hit.skill, hit.score, bars.tier(hit, leader))).collect())
    }
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Index").field("skills", &self.phrases.len()).finish_non_exhaustive()
    }
}
