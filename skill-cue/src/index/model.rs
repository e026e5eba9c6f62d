//! The numbers that `tools/train` fits to labelled prompts, and the signals that they weigh.
//!
//! A *signal* is one number that says something about a match, such as the cosine of two meanings. Each decision of the
//! index is a weighted sum of signals. The weights are in `model.tsv`, so to change how much a signal counts, fit them
//! again rather than edit that file.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::manner::{self, Token};

/// The names of the signals that order the finalists. See `ranking.rs`.
pub const RANKING_SIGNALS: [&str; 9] = [
    "words",
    "distinctive-words",
    "pasted-words",
    "meaning",
    "meaning-and-words",
    "phrases",
    "name",
    "description",
    "referral",
];
/// The place of "description" among them.
pub(super) const DESCRIPTION: usize = 7;
/// The names of the signals that decide whether the best skill is worth showing. See `tiers.rs`.
pub const TIER_SIGNALS: [&str; 9] =
    ["score", "lead", "name", "ordinary-words", "noise", "manner", "asked-share", "translated", "constant"];

pub(super) type RankingSignals = [f32; RANKING_SIGNALS.len()];
pub(super) type TierSignals = [f32; TIER_SIGNALS.len()];

pub(super) static SHIPPED: LazyLock<Model> = LazyLock::new(|| Model::parse(include_str!("model.tsv")));

/// What one word, or one pair of words, says about the prompt that has it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct TokenWeights {
    /// Above zero, it speaks for a task that a skill could help with; below zero, for ordinary talk.
    pub task: f32,
    /// Above zero, it speaks for a report of a fault.
    pub fault: f32,
    /// How common it is in prompts that need no skill, from 0 to 1.
    pub ordinariness: f32,
}

/// All the fitted weights.
#[derive(Debug, Default)]
pub struct Model {
    pub(super) ranking: RankingSignals,
    pub(super) possible: TierSignals,
    pub(super) strong: TierSignals,
    pub(super) tokens: HashMap<Token, TokenWeights>,
}

impl Model {
    /// Reads lines of a kind, a name and numbers, with tabs between. A weight that is not given is zero.
    pub fn parse(text: &str) -> Self {
        let mut model = Self::default();
        for mut fields in text.lines().map(|line| line.split('\t')) {
            let (Some(kind), Some(name)) = (fields.next(), fields.next()) else { continue };
            let mut number = || fields.next().and_then(|field| field.parse().ok()).unwrap_or(0.0);
            let (names, weights) = match kind {
                "ranking" => (&RANKING_SIGNALS[..], &mut model.ranking[..]),
                "possible" => (&TIER_SIGNALS[..], &mut model.possible[..]),
                "strong" => (&TIER_SIGNALS[..], &mut model.strong[..]),
                _ => {
                    let weights = TokenWeights { task: number(), fault: number(), ordinariness: number() };
                    model.tokens.insert(manner::token_named(name), weights);
                    continue;
                }
            };
            if let Some(at) = names.iter().position(|known| *known == name) {
                weights[at] = number();
            }
        }
        model
    }
}

pub(super) fn weighted_sum<const N: usize>(weights: &[f32; N], signals: &[f32; N]) -> f32 {
    weights.iter().zip(signals).map(|(weight, signal)| weight * signal).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_weights_were_fitted_for_these_signals() {
        assert_eq!(RANKING_SIGNALS[DESCRIPTION], "description");
        for (kind, names) in [("ranking", RANKING_SIGNALS), ("possible", TIER_SIGNALS), ("strong", TIER_SIGNALS)] {
            let lines = include_str!("model.tsv").lines().filter_map(|line| line.strip_prefix(kind));
            assert_eq!(lines.filter_map(|rest| rest.split('\t').nth(1)).collect::<Vec<_>>(), names);
        }
    }
}
