//! The Node addon behind the Pi extension. It translates between JavaScript's values and the facade's, and decides
//! nothing. `extension/addon.ts` has its types.
//!
//! A panic that crossed into Node would end Pi, so every export is `catch_unwind` and throws instead.

#![allow(missing_docs, unreachable_pub, reason = "`pub` marks what napi exports to Node; Rust sees none of it")]

mod chat;
mod job;
mod manager;
mod snapshot;
mod tools;

use napi_derive::napi;
use serde::Serialize;
use serde_json::Value;
use skill_orchestrator::deps::{Frame, find_references};

/// What the user wrote in `message`, if skills are attached to it.
#[napi(catch_unwind)]
pub fn without_frame(message: String) -> Option<String> {
    Frame::parse(&message).map(|frame| frame.prompt.to_owned())
}

/// `message` with its attached skills as one line, if it has any.
#[napi(catch_unwind)]
pub fn fold_frame(message: String) -> Option<String> {
    Frame::parse(&message).map(|frame| frame.folded())
}

/// Whether `prompt` holds a `[[skill:…]]` reference.
#[napi(catch_unwind)]
pub fn has_references(prompt: String) -> bool {
    !find_references(&prompt).is_empty()
}

fn to_js(value: impl Serialize) -> napi::Result<Value> {
    serde_json::to_value(value).map_err(thrown)
}

fn from_js<T: serde::de::DeserializeOwned>(value: Value) -> napi::Result<T> {
    serde_json::from_value(value).map_err(thrown)
}

/// The exception whose message is `error`'s.
fn thrown(error: impl ToString) -> napi::Error {
    napi::Error::from_reason(error.to_string())
}
