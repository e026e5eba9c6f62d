//! What `tools/train` needs to fit the [`Model`]: the signals that a search would work out for a prompt.
//!
//! This is not part of the crate's stable interface.

use skill_core::terms::{fold, word_terms, words};
use skill_core::{Error, Query, SkillId};

pub use super::model::{Model, RANKING_SIGNALS, TIER_SIGNALS};
use super::ranking::Effort;
use super::tiers::{self, Judge};
use super::{Index, manner};

/// The name of the token that every prompt has. Its weights are the constant terms.
pub const EVERY_PROMPT: &str = manner::EVERY_PROMPT;

/// What the index makes of one prompt.
#[derive(Debug)]
pub struct Sample {
    /// The finalists with their ranking signals, best first.
    pub finalists: Vec<(SkillId, Vec<f32>)>,
    /// The tier signals of the best finalist, if there is one.
    pub tier_signals: Option<Vec<f32>>,
    /// The tokens of the typed words, each with how much it counts.
    pub typed_tokens: Vec<(u64, f32)>,
    /// The same for the typed words and the paste together.
    pub all_tokens: Vec<(u64, f32)>,
}

/// Searches `index` as if `model` were the shipped one.
///
/// # Errors
///
/// Fails if the index's embedder does.
pub fn sample(index: &Index, model: &Model, query: &Query<'_>) -> Result<Sample, Error> {
    let request = &index.read(query.text)?;
    // With no weights yet there is no order, so every finalist is a front runner.
    let is_unfitted = model.ranking.iter().all(|&weight| weight == 0.0);
    let effort = if is_unfitted { Effort { front_runners: usize::MAX, guest: None } } else { Effort::default() };
    let finalists = &index.rank(request, query, model, effort).finalists;
    let judge = Judge { index, model, request, finalists, threshold: query.threshold };
    Ok(Sample {
        finalists: finalists.iter().map(|finalist| (finalist.skill, finalist.signals.to_vec())).collect(),
        tier_signals: finalists.first().map(|best| judge.signals(best).to_vec()),
        typed_tokens: request.typed_wording.tokens(model),
        all_tokens: request.whole_wording.tokens(model),
    })
}

/// The prompts that the index measures its noise with.
pub fn ordinary_prompts() -> impl Iterator<Item = String> {
    tiers::ORDINARY_PROMPTS.lines().map(|line| line.replace("\\n", "\n"))
}

/// The names of the words and the pairs of words in `text`.
pub fn token_names(text: &str) -> Vec<String> {
    let name = |word| {
        let mut first = None;
        word_terms(word, |term| _ = first.get_or_insert_with(|| term.to_owned()));
        first.unwrap_or_else(|| fold(word).into_owned())
    };
    let names: Vec<String> = words(text).map(name).collect();
    let previous = [manner::START].into_iter().chain(names.iter().map(String::as_str));
    previous.zip(&names).flat_map(|(first, second)| [second.clone(), format!("{first} {second}")]).collect()
}

/// The names of the tokens that are not words.
pub fn special_token_names() -> impl Iterator<Item = &'static str> {
    [EVERY_PROMPT, manner::OTHER_WORDS].into_iter().chain(manner::MARKS.map(|(_, name)| name))
}

/// The token that has this name.
pub fn token(name: &str) -> u64 {
    manner::token_named(name)
}
