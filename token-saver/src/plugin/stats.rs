//! What the saver has done.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

/// A rough rule for English and code.
const BYTES_PER_TOKEN: usize = 4;

/// What one strategy has saved.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Savings {
    /// How many results it shortened.
    pub results: usize,
    /// Their bytes before.
    pub before: usize,
    /// Their bytes after, markers included.
    pub after: usize,
}

/// Counts since the hooks started or were cleared. It displays as a full report.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Savings by strategy. References to earlier results count as `repeat`.
    pub strategies: BTreeMap<&'static str, Savings>,
    /// Calls of `token_retrieve` that found their original.
    pub retrievals: usize,
    /// The bytes that those calls returned.
    pub retrieved_bytes: usize,
    /// Originals in the store.
    pub stored: usize,
    /// Their bytes.
    pub stored_bytes: usize,
    /// Calls of `token_tool_search`.
    pub tool_searches: usize,
    /// Tools that the loadout hides.
    pub hidden_tools: usize,
    /// The bytes of declarations that the loadout takes out of each request.
    pub declaration_bytes: usize,
}

impl Stats {
    pub(super) fn record(&mut self, strategy: &'static str, before: usize, after: usize) {
        self.strategies.entry(strategy).or_default().add(Savings { results: 1, before, after });
    }

    /// The savings of all strategies.
    pub fn total(&self) -> Savings {
        let mut total = Savings::default();
        self.strategies.values().for_each(|savings| total.add(*savings));
        total
    }

    /// An estimate of the tokens saved on results, less those that were retrieved after all.
    pub fn estimated_tokens_saved(&self) -> usize {
        let total = self.total();
        (total.before - total.after).saturating_sub(self.retrieved_bytes) / BYTES_PER_TOKEN
    }

    /// The totals, on one line.
    pub fn summary(&self) -> String {
        format!(
            "Results shortened: {}. Tokens saved: about {} (an estimate).",
            self.total().results,
            self.estimated_tokens_saved()
        )
    }
}

impl Savings {
    fn add(&mut self, other: Self) {
        self.results += other.results;
        self.before += other.before;
        self.after += other.after;
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary())?;
        for (strategy, Savings { results, before, after }) in &self.strategies {
            writeln!(
                f,
                "  {strategy}: {results}, from {before} to {after} bytes, about {} tokens",
                (before - after) / BYTES_PER_TOKEN
            )?;
        }
        writeln!(f, "Retrievals: {} ({} bytes).", self.retrievals, self.retrieved_bytes)?;
        writeln!(f, "Originals in memory: {} ({} bytes).", self.stored, self.stored_bytes)?;
        writeln!(f, "Tools hidden: {}. Tool searches: {}.", self.hidden_tools, self.tool_searches)?;
        writeln!(
            f,
            "Tool declarations: about {} tokens fewer in each request.",
            self.declaration_bytes / BYTES_PER_TOKEN
        )?;
        write!(f, "Estimates count {BYTES_PER_TOKEN} bytes as a token.")
    }
}
