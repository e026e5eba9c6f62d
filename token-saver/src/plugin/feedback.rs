//! Learning from what the model retrieves, so that the saver stops leaving out what this conversation needs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use skill_core::Strategy;

use super::state::is_default;

/// A strategy is no longer applied once the model has retrieved from this many of its results.
const OFF_AFTER: u8 = 3;
/// We count as if this many more results had been retired and left alone, so that one early retrieval does not stop all
/// retiring.
const BENEFIT_OF_DOUBT: f64 = 20.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Feedback {
    /// For each strategy, how many of the results that it cut on arrival were retrieved.
    #[serde(skip_serializing_if = "is_default")]
    retrieved: BTreeMap<Strategy, u8>,
    /// How many results were retired, and how many of those were then retrieved.
    #[serde(skip_serializing_if = "is_default")]
    retired: usize,
    #[serde(skip_serializing_if = "is_default")]
    recalled: usize,
    /// The ids that are counted above. Paging through one result counts once.
    #[serde(skip_serializing_if = "is_default")]
    counted: BTreeSet<String>,
}

impl Feedback {
    pub(super) fn allows(&self, strategy: &Strategy) -> bool {
        self.retrieved.get(strategy).is_none_or(|&count| count < OFF_AFTER)
    }

    pub(super) fn has_counted(&self, id: &str) -> bool {
        self.counted.contains(id)
    }

    pub(super) fn count_cut(&mut self, id: &str, strategy: Strategy) {
        self.counted.insert(id.to_owned());
        let count = self.retrieved.entry(strategy).or_default();
        *count = count.saturating_add(1);
    }

    /// The share of retired results that the model has retrieved.
    pub(super) fn share_recalled(&self) -> f64 {
        self.recalled as f64 / (self.retired as f64 + BENEFIT_OF_DOUBT)
    }

    pub(super) fn count_retired(&mut self, results: usize) {
        self.retired = self.retired.saturating_add(results);
    }

    pub(super) fn count_recalled(&mut self, id: &str) {
        self.counted.insert(id.to_owned());
        self.recalled = self.recalled.saturating_add(1);
    }
}
