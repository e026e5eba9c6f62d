//! What the saver has done, and what that is worth.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::cost::BYTES_PER_TOKEN;

/// The sizes of some results, before and after the saver worked on them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Savings {
    /// How many results.
    pub results: usize,
    /// Their bytes before.
    pub before: usize,
    /// Their bytes after, markers included.
    pub after: usize,
}

impl Savings {
    pub(super) fn add_one(&mut self, before: usize, after: usize) {
        *self = self.plus(Self { results: 1, before, after });
    }

    fn plus(self, other: Self) -> Self {
        Self {
            results: self.results.saturating_add(other.results),
            before: self.before.saturating_add(other.before),
            after: self.after.saturating_add(other.after),
        }
    }
}

/// The saver's account of one conversation. It displays as a full report.
///
/// Costs are estimates, counted in uncached input tokens: a cost of 100 is the price of 100 such tokens.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Stats {
    /// The results that were shortened as they arrived, by strategy.
    #[doc(hidden)]
    pub strategies: BTreeMap<String, Savings>,
    /// The results that were retired.
    pub retired: Savings,
    /// How often the model got lines of an original back.
    pub retrievals: usize,
    /// How many originals are in memory.
    #[doc(hidden)]
    pub stored: usize,
    /// What the input of all requests has cost. That includes retrievals, cache rewrites and the saver's own tools.
    #[doc(hidden)]
    pub cost: u64,
    /// What it would have cost with no saver.
    #[doc(hidden)]
    pub cost_without: u64,
    /// What the saver expected retrievals to cost when it retired results. A replay, in which no model can retrieve
    /// anything, should add this to [`cost`](Self::cost).
    #[doc(hidden)]
    pub expected_retrieval_cost: u64,
    pub(super) retrieved_bytes: usize,
    pub(super) stored_bytes: usize,
    pub(super) tool_searches: usize,
    pub(super) hidden_tools: usize,
    /// The bytes of the host's declarations that the loadout takes out of each request.
    pub(super) declaration_bytes: usize,
    /// The bytes that the saver adds to each request.
    pub(super) fixed_bytes: usize,
}

impl Stats {
    /// All the results that were shortened as they arrived.
    pub fn total(&self) -> Savings {
        self.strategies.values().copied().fold(Savings::default(), Savings::plus)
    }

    /// The net effect so far: [`cost_without`](Self::cost_without) less [`cost`](Self::cost). It is negative until the
    /// saver has earned its own cost back, and for a while after it has had the cache rewritten.
    pub fn estimated_tokens_saved(&self) -> i64 {
        (self.cost_without as i64).saturating_sub(self.cost as i64)
    }

    /// The totals, on one line.
    pub fn summary(&self) -> String {
        let (net, shortened, retired) = (self.estimated_tokens_saved(), self.total().results, self.retired.results);
        let effect = if net < 0 { "cost" } else { "saving" };
        let net = net.unsigned_abs();
        format!("Results shortened: {shortened}, retired: {retired}. Net {effect}: about {net} input tokens.")
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary())?;
        let strategies = self.strategies.iter().map(|(name, savings)| (name.as_str(), savings));
        for (name, Savings { results, before, after }) in strategies.chain([("retired", &self.retired)]) {
            if *results > 0 {
                writeln!(f, "  {name}: {results}, from {before} to {after} bytes")?;
            }
        }
        writeln!(f, "Input cost: about {} tokens, and {} without the saver.", self.cost, self.cost_without)?;
        writeln!(f, "Retrievals: {} ({} bytes).", self.retrievals, self.retrieved_bytes)?;
        writeln!(f, "Originals in memory: {} ({} bytes).", self.stored, self.stored_bytes)?;
        writeln!(f, "Tools hidden: {}. Tool searches: {}.", self.hidden_tools, self.tool_searches)?;
        let (own, hidden) = (self.fixed_bytes / BYTES_PER_TOKEN, self.declaration_bytes / BYTES_PER_TOKEN);
        writeln!(f, "In each request, the saver's own text adds about {own} tokens, and hiding tools saves {hidden}.")?;
        write!(
            f,
            "These are estimates, at {BYTES_PER_TOKEN} bytes a token. Costs are in uncached input tokens, and include \
             retrievals, cache rewrites and the saver's own text."
        )
    }
}
