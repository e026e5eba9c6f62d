//! Taking known keys out of a JSON object, so that what is left can be written back untouched.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(crate) type Document = Map<String, Value>;

/// What is wrong with one key of a document.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) key: String,
    pub(crate) cause: String,
}

impl Fault {
    pub(crate) fn new(key: &str, cause: impl ToString) -> Self {
        Self { key: key.to_owned(), cause: cause.to_string() }
    }
}

/// Removes `key` and reads its value. A null counts as absent.
pub(crate) fn take<T: DeserializeOwned>(document: &mut Document, key: &str) -> Result<Option<T>, Fault> {
    let value = document.get_mut(key).map(Value::take);
    // Unlike `remove`, this keeps the order of the other keys where the host has asked serde_json to preserve it.
    document.retain(|other, _| other != key);
    serde_json::from_value(value.unwrap_or_default()).map_err(|error| Fault::new(key, error))
}

/// Like [`take`], for a switch or a number that someone may have put in quotes.
pub(crate) fn take_scalar<T: DeserializeOwned>(document: &mut Document, key: &str) -> Result<Option<T>, Fault> {
    if let Some(value) = document.get_mut(key)
        && let Some(unquoted) = value.as_str().and_then(|text| serde_json::from_str(text).ok())
    {
        *value = unquoted;
    }
    take(document, key)
}

/// Removes `version`, and fails unless it is absent or `known`.
pub(crate) fn take_version(document: &mut Document, known: u64) -> Result<(), Fault> {
    match take_scalar::<f64>(document, "version")? {
        Some(version) if version != known as f64 => {
            Err(Fault::new("version", format!("this release reads version {known}, not {version}")))
        }
        _ => Ok(()),
    }
}

/// The keys of the object `known`, then those of `other`.
pub(crate) fn joined(known: Value, other: &Document) -> Document {
    let Value::Object(mut document) = known else { return other.clone() };
    document.extend(other.clone());
    document
}
