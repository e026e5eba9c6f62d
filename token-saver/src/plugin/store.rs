//! The originals of compacted results, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use skill_core::Digest;

/// The text that a compacted result stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Original {
    /// What follows `full=` in the result. It is a hash of the text.
    pub id: String,
    /// The text, exactly as the tool gave it.
    pub text: Arc<str>,
}

/// How much a store may hold.
#[derive(Debug, Clone, Copy)]
pub(super) struct Limits {
    pub entries: usize,
    pub bytes: usize,
}

/// Originals, the least recently used first.
#[derive(Debug, Clone)]
pub(super) struct Store {
    originals: VecDeque<Original>,
    bytes: usize,
    limits: Limits,
}

/// The id of `text`. It is written in decimal, which costs a model fewer tokens than hexadecimal.
pub(super) fn id_of(text: &str) -> String {
    let hash = u64::from_str_radix(&Digest::of(text).to_string(), 16).unwrap_or_default();
    format!("r{:012}", hash % 1_000_000_000_000)
}

impl Store {
    pub(super) fn new(limits: Limits) -> Self {
        Self { originals: VecDeque::new(), bytes: 0, limits }
    }

    pub(super) fn get(&self, id: &str) -> Option<&Original> {
        self.originals.iter().rfind(|original| original.id == id)
    }

    /// Like [`get`](Self::get), and makes it the last to be evicted.
    pub(super) fn touch(&mut self, id: &str) -> Option<&Original> {
        let original = self.originals.remove(self.originals.iter().rposition(|original| original.id == id)?)?;
        self.originals.push_back(original);
        self.originals.back()
    }

    /// Stores `text` and returns its id, unless it is too large or another text has that id.
    pub(super) fn insert(&mut self, text: &str) -> Option<String> {
        let id = id_of(text);
        if let Some(known) = self.touch(&id) {
            return (*known.text == *text).then_some(id);
        }
        if text.len() > self.limits.bytes || self.limits.entries == 0 {
            return None;
        }
        while self.originals.len() >= self.limits.entries || self.bytes + text.len() > self.limits.bytes {
            self.bytes -= self.originals.pop_front()?.text.len();
        }
        self.bytes += text.len();
        self.originals.push_back(Original { id: id.clone(), text: text.into() });
        Some(id)
    }

    /// How many originals it holds, and their bytes.
    pub(super) fn size(&self) -> (usize, usize) {
        (self.originals.len(), self.bytes)
    }
}
