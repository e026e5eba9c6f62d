//! A named set of skills.

use serde::Serialize;
use serde_json::{Number, json};

use crate::document::{Document, Fault, joined, take, take_scalar};
use crate::names;

/// The gap between the `order` of one group and the next, which leaves room to put one between them by hand.
const ORDER_STEP: i64 = 10;

/// A set of skills that is searched first while it is active. Its members are in its [`Profile`](crate::Profile).
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// The key by which edits and saved conversations refer to it. Renaming the group does not change it.
    pub id: String,
    /// What the user calls it.
    pub name: String,
    /// The name as one word, for `/skill:Token` and `/Token`.
    pub token: String,
    /// One line about it.
    pub description: String,
    /// Whether `/Token` activates it.
    pub alias: bool,
    #[serde(skip)]
    order: Number,
    #[serde(skip)]
    other: Document,
}

impl Group {
    /// A group that no profile stores, such as one of a host's own [`Scope`](skill_core::Scope). Its id is its name,
    /// and it has no alias.
    #[doc(hidden)]
    pub fn unstored(name: &str) -> Self {
        let shown = skill_core::text::one_line(name);
        let token = shown.replace(' ', "_");
        Self { id: name.to_owned(), token, ..Self::new(shown, "", false, &[]) }
    }

    /// Whether someone who typed `typed` means this group: that is its name or its token, in any case.
    #[doc(hidden)]
    pub fn answers_to(&self, typed: &str) -> bool {
        names::is_meant(typed, &self.name)
    }

    /// A group that comes after `others`. `name` must be valid.
    pub(crate) fn new(name: String, description: &str, alias: bool, others: &[Self]) -> Self {
        let last = others.iter().map(Self::order).fold(0.0, f64::max) as i64;
        Self {
            id: names::new_id(&name, "group", |id| others.iter().any(|group| group.id == id)),
            token: names::token(&name),
            name,
            description: names::description(description),
            alias,
            order: last.saturating_add(ORDER_STEP).into(),
            other: Document::new(),
        }
    }

    pub(crate) fn rename(&mut self, name: String) {
        self.token = names::token(&name);
        self.name = name;
    }

    pub(crate) fn order(&self) -> f64 {
        self.order.as_f64().unwrap_or_default()
    }

    /// Reads the group at `position` in a profile's list.
    pub(crate) fn read(mut document: Document, position: usize) -> Result<Self, Fault> {
        let name: String = take(&mut document, "name")?.unwrap_or_default();
        let name = names::valid_name(&name).map_err(|error| Fault::new("groups", error))?;
        let id = take::<String>(&mut document, "id")?.unwrap_or_default().trim().to_owned();
        if id.is_empty() {
            return Err(Fault::new("groups", format!("the group {name:?} has no id")));
        }
        Ok(Self {
            id,
            token: names::token(&name),
            name,
            description: names::description(&take::<String>(&mut document, "description")?.unwrap_or_default()),
            alias: take_scalar(&mut document, "shortcutEnabled")?.unwrap_or(true),
            order: take_scalar(&mut document, "order")?.unwrap_or_else(|| ((position as i64 + 1) * ORDER_STEP).into()),
            other: document,
        })
    }

    pub(crate) fn to_document(&self) -> Document {
        let known = json!({
            "id": self.id,
            "name": self.name,
            "description": self.description,
            "shortcutEnabled": self.alias,
            "order": self.order,
        });
        joined(known, &self.other)
    }
}
