//! References to results that the model already has. A reference quotes a first line, so that line must be unique.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use skill_core::text;

use crate::engine::marker;

/// How many characters of a first line are quoted.
const QUOTED_CHARS: usize = 80;

/// The first lines of the results in the context.
#[derive(Debug, Clone, Default)]
pub(super) struct Repeats {
    /// By the hash of a first line, that of the one text that has it, or `None` if several do.
    owners: HashMap<u64, Option<u64>>,
    /// The latest step that we were told of.
    step: u64,
}

impl Repeats {
    /// Forgets all if a step has gone by unseen, as when the saver was off: its results could have any first line.
    pub(super) fn catch_up(&mut self, step: u64) {
        if step > self.step + 1 {
            self.owners.clear();
        }
        self.step = step;
    }

    /// Records a text that the model has.
    pub(super) fn note(&mut self, shown: &str) {
        let text = Some(hash(shown));
        let owner = self.owners.entry(hash(&quote(shown))).or_insert(text);
        if *owner != text {
            *owner = None;
        }
    }

    /// What stands for `earlier`, unless it could be taken for another result or is no shorter.
    pub(super) fn reference(&self, earlier: &str, id: &str) -> Option<String> {
        let quote = quote(earlier);
        self.owners.get(&hash(&quote)).filter(|&&owner| owner == Some(hash(earlier)))?;
        let footer = marker::footer("the rest is the same as in the latest result with this first line");
        let reference = marker::offer(format!("{}\n{footer}", marker::disarm(&quote)), id);
        (reference.len() < earlier.len()).then_some(reference)
    }
}

fn quote(shown: &str) -> String {
    let first = shown.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    text::one_line(&text::shorten(first, QUOTED_CHARS)).to_string()
}

fn hash(text: &str) -> u64 {
    FixedState::default().hash_one(text)
}
