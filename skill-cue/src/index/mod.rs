//! The index: which skills fit a text, and how sure that is.
//!
//! A search goes through these modules in turn:
//!
//! 1. `paste` and `reading` find the words that the person typed, and what each is there for.
//! 2. `request` turns them into weighted terms and a vector, with help from `spelling` and `glossary`.
//! 3. `ranking` orders the skills.
//! 4. `tiers` decides which are worth a word to the model, with help from `manner`.
//!
//! `model` has the fitted weights for the last two steps. `build` and `profile` read the skills beforehand.

mod build;
#[cfg(feature = "fs")]
mod cache;
mod details;
mod embedder;
mod explanation;
#[cfg(feature = "fitting")]
pub mod fitting;
mod glossary;
mod impact;
mod lexicon;
mod manner;
#[cfg_attr(not(feature = "fitting"), allow(unreachable_pub))]
mod model;
pub(crate) mod paste;
mod phrases;
mod postings;
mod profile;
mod ranking;
pub(crate) mod reading;
mod request;
mod sections;
mod spelling;
mod table;
mod tiers;
mod top;
mod vectors;

use std::sync::Arc;

use skill_core::{Diagnostic, Error, Hit, Library, Query, Router, SkillId, Tier};

pub use build::IndexBuilder;
pub use embedder::Embedder;
pub use explanation::{Explanation, TermMatch};

use details::Details;
use embedder::Meaning;
use model::SHIPPED;
use postings::Postings;
use ranking::{Effort, Finalist};
use request::{Draft, Request};
use tiers::Judge;
use vectors::Vectors;

/// What a report of a fault asks for, in the words that skills use for it.
const DEBUGGING: &str = "Debug any bug, failure or unexpected behavior and find its root cause";

/// The default [`Router`]. It ranks skills by their words and by their meaning, and stays silent on ordinary talk.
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
    details: Vec<Details>,
    embedder: Arc<dyn Embedder>,
    vectors: Vectors,
    /// See [`measure_noise`](Self::measure_noise).
    noise: f32,
    unread: Vec<(SkillId, Diagnostic)>,
}

impl Index {
    /// Indexes `library` with the defaults. A skill whose body cannot be read is found by its description.
    pub fn new(library: &Library) -> Self {
        Self::builder(library).build().expect("only a host's embedder can fail")
    }

    /// For adding example prompts, another embedder, a cache or a progress callback.
    pub fn builder(library: &Library) -> IndexBuilder<'_> {
        IndexBuilder::new(library)
    }

    /// The skills whose bodies could not be read when the index was built, each with the cause. They are harder to find
    /// until it is built again.
    #[doc(hidden)]
    pub fn unread(&self) -> &[(SkillId, Diagnostic)] {
        &self.unread
    }

    /// What `skill` is about, as a vector of length 1. It is all zeros or empty if the embedder knows nothing of it.
    pub(crate) fn unit_vector(&self, skill: SkillId) -> Vec<f32> {
        self.vectors.get(skill.index()).to_floats()
    }

    /// The same for any `texts`. If the embedder fails, there are none.
    pub(crate) fn unit_vectors_of(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        Meaning::of_all(texts, &*self.embedder).unwrap_or_default().into_iter().map(|meaning| meaning.0).collect()
    }

    fn read(&self, text: &str) -> Result<Request, Error> {
        let draft = Draft::new(text, &self.postings);
        let mut meanings = Meaning::of_all(&draft.texts(), &*self.embedder)?.into_iter();
        Ok(draft.finish(&std::array::from_fn(|_| meanings.next().unwrap_or_default())))
    }

    /// The hits for `request`. There may be more than the query's limit.
    fn hits(&self, request: &Request, query: &Query<'_>) -> Vec<Hit> {
        let ranking = self.rank(request, query, &SHIPPED, Effort::default());
        let finalists = &ranking.finalists;
        let tiers = Judge { index: self, model: &SHIPPED, request, finalists, threshold: query.threshold }.tiers();
        let hit = |(finalist, tier): (&Finalist, Tier)| {
            let words = (tier > Tier::Weak).then(|| finalist.best_words(request));
            Hit::new(finalist.skill, finalist.score, tier).with_words(query.text, words.into_iter().flatten())
        };
        let others = ranking.others.iter().map(|&(skill, score)| Hit::new(skill, score, Tier::Weak));
        finalists.iter().zip(tiers).map(hit).chain(others).collect()
    }

    /// Lists the best skill for debugging, if the library has one.
    ///
    /// A report of a fault, such as "the list is empty after I save", shares no word with such a skill. So the skill
    /// is found by a search of its own, and put first, or second if another skill fits the report's subject.
    fn add_debugging_skill(&self, hits: &mut Vec<Hit>, query: &Query<'_>) -> Result<(), Error> {
        let search = Query::new(DEBUGGING).filter(query.filter).threshold(query.threshold);
        let found = self.hits(&self.read(DEBUGGING)?, &search);
        let Some(debugging) = found.first().filter(|best| best.tier == Tier::Strong) else { return Ok(()) };
        let place = usize::from(hits.first().is_some_and(|best| best.tier > Tier::Weak));
        if hits[..place].iter().all(|best| best.skill != debugging.skill) {
            let score = hits.get(place).or(hits.last()).map_or(1.0, |displaced| displaced.score);
            hits.retain(|hit| hit.skill != debugging.skill);
            hits.insert(place, Hit::new(debugging.skill, score, Tier::Possible));
        }
        Ok(())
    }
}

impl Router for Index {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, Error> {
        let request = self.read(query.text)?;
        let mut hits = self.hits(&request, query);
        if request.whole_wording.reports_a_fault(&SHIPPED) {
            self.add_debugging_skill(&mut hits, query)?;
        }
        hits.truncate(query.limit);
        Ok(hits)
    }

    fn warning(&self, query: &Query<'_>) -> Option<Diagnostic> {
        let mut causes = self.unread.iter().filter(|(skill, _)| (query.filter)(*skill)).map(|(_, cause)| cause);
        let (first, count) = (causes.next()?, 1 + causes.count());
        Some(Diagnostic::new(format!("{count} of the skills could not be read, and will be harder to find: {first}")))
    }
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Index").field("skills", &self.details.len()).finish_non_exhaustive()
    }
}
