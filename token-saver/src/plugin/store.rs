//! The originals of the results that were cut or retired, in bounded memory.

use std::collections::HashSet;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skill_core::Digest;

/// How many bytes of originals one conversation holds.
const MAX_BYTES: usize = crate::MAX_RESULT_BYTES;

/// The id of `text`, which is a hash of it. It is written in decimal, which costs a model fewer tokens than hexadecimal.
pub(super) fn id_of(text: &str) -> String {
    let hash = u64::from_str_radix(&Digest::of(text).to_string(), 16).unwrap_or_default();
    format!("r{:012}", hash % 1_000_000_000_000)
}

/// The text that a shortened or retired result stands for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Original {
    /// What follows `full=` in the result.
    pub id: String,
    /// The text, exactly as the tool gave it.
    pub text: Arc<str>,
}

/// Originals by their ids. It is saved as a list of texts, oldest first.
#[derive(Debug, Clone, Default)]
pub(super) struct Store {
    texts: HashMap<String, Original>,
    /// The ids, oldest first.
    order: Vec<String>,
    bytes: usize,
}

impl Store {
    pub(super) fn get(&self, id: &str) -> Option<&str> {
        self.original(id).map(|original| &*original.text)
    }

    pub(super) fn original(&self, id: &str) -> Option<&Original> {
        self.texts.get(id)
    }

    /// Stores `text` and returns its id, unless it does not fit or another text has that id.
    ///
    /// To make room it drops the oldest originals, but never one of those `in_use`, which the model can still ask for.
    pub(super) fn insert<'a>(&mut self, text: &str, in_use: impl Iterator<Item = &'a str>) -> Option<String> {
        let id = id_of(text);
        if let Some(known) = self.get(&id) {
            return (known == text).then_some(id);
        }
        let room = MAX_BYTES.checked_sub(text.len())?;
        if self.bytes > room {
            self.shrink_to(room, &in_use.collect());
        }
        (self.bytes <= room).then(|| {
            self.bytes += text.len();
            self.texts.insert(id.clone(), Original { id: id.clone(), text: text.into() });
            self.order.push(id.clone());
            id
        })
    }

    fn shrink_to(&mut self, bytes: usize, in_use: &HashSet<&str>) {
        self.order.retain(|id| {
            let goes = self.bytes > bytes && !in_use.contains(id.as_str());
            if goes {
                self.bytes -= self.texts.remove(id).map_or(0, |original| original.text.len());
            }
            !goes
        });
    }

    pub(super) fn remove(&mut self, id: &str) {
        self.bytes -= self.texts.remove(id).map_or(0, |original| original.text.len());
        self.order.retain(|other| other != id);
    }

    /// How many originals it holds, and their bytes.
    pub(super) fn size(&self) -> (usize, usize) {
        (self.texts.len(), self.bytes)
    }
}

impl Serialize for Store {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.order.iter().filter_map(|id| self.get(id)))
    }
}

impl<'de> Deserialize<'de> for Store {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut store = Self::default();
        for text in Vec::<String>::deserialize(deserializer)? {
            store.insert(&text, std::iter::empty());
        }
        Ok(store)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_store_drops_only_what_is_out_of_use() {
        let [first, second, third] = ["a", "b", "c"].map(|letter| letter.repeat(MAX_BYTES / 2));
        let mut store = Store::default();
        let [first_id, second_id] = [&first, &second].map(|text| store.insert(text, std::iter::empty()).unwrap());

        assert_eq!(store.insert(&third, [first_id.as_str(), second_id.as_str()].into_iter()), None);
        assert!(store.insert(&third, [first_id.as_str()].into_iter()).is_some());
        assert!(store.get(&first_id).is_some() && store.get(&second_id).is_none());
        assert_eq!(store.size(), (2, MAX_BYTES));
    }
}
