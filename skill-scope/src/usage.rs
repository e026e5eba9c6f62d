//! How often the user has asked for each skill, and its file.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::document::{Document, Fault, joined, take};

#[derive(Debug, Default)]
pub(crate) struct Usage {
    pub(crate) counts: BTreeMap<String, u64>,
    other: Document,
}

impl Usage {
    pub(crate) fn read(mut document: Document) -> Result<Self, Fault> {
        Ok(Self { counts: take(&mut document, "counts")?.unwrap_or_default(), other: document })
    }

    /// Adds one to each of `skills`, however often it is named.
    pub(crate) fn raise(&mut self, skills: &[String]) {
        for skill in BTreeSet::from_iter(skills) {
            let count = self.counts.entry(skill.clone()).or_default();
            *count = count.saturating_add(1);
        }
    }

    pub(crate) fn to_document(&self) -> Document {
        joined(json!({ "counts": self.counts }), &self.other)
    }
}
