//! Gentler compression of the kinds of result that the model keeps asking to see.

use std::collections::{BTreeMap, VecDeque};

/// After this many of a strategy's results have been retrieved, it is applied gently.
const GENTLE_AFTER: u8 = 2;
/// After this many, it is not applied.
const OFF_AFTER: u8 = 5;
/// How many recent results are remembered with their strategy.
const MAX_PENDING: usize = 256;

pub(super) enum Care {
    Normal,
    Gentle,
    Off,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Feedback {
    /// How many results of each strategy have been retrieved. This is all that is saved.
    pub retrieved: BTreeMap<String, u8>,
    /// The ids and strategies of results that have not been. Paging through one result counts once.
    pending: VecDeque<(String, &'static str)>,
}

impl Feedback {
    pub(super) fn care(&self, strategy: &str) -> Care {
        match self.retrieved.get(strategy).copied().unwrap_or_default() {
            ..GENTLE_AFTER => Care::Normal,
            GENTLE_AFTER..OFF_AFTER => Care::Gentle,
            OFF_AFTER.. => Care::Off,
        }
    }

    pub(super) fn note_compacted(&mut self, id: &str, strategy: &'static str) {
        if self.pending.len() == MAX_PENDING {
            self.pending.pop_front();
        }
        self.pending.retain(|(other, _)| other != id);
        self.pending.push_back((id.to_owned(), strategy));
    }

    pub(super) fn note_retrieved(&mut self, id: &str) {
        let found = self.pending.iter().position(|(other, _)| other == id);
        if let Some((_, strategy)) = found.and_then(|at| self.pending.remove(at)) {
            let count = self.retrieved.entry(strategy.to_owned()).or_default();
            *count = count.saturating_add(1).min(OFF_AFTER);
        }
    }
}
