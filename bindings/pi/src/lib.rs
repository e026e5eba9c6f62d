//! The Node addon behind the Pi extension. It translates between JavaScript's values and the facade's, and decides
//! nothing. `extension/addon.ts` has its types.
//!
//! A panic that crossed into Node would end Pi, so every export is `catch_unwind` and throws instead.

// A test build registers no exports, and so would find all of this unused. The tests are in `test/`, and run in Pi.
#![cfg(not(test))]
#![allow(missing_docs, unreachable_pub, reason = "`pub` marks what napi exports to Node; Rust sees none of it")]

mod chat;
mod frame;
mod job;
mod manager;
mod prompts;
mod snapshot;
mod tools;

use napi_derive::napi;
use serde::Serialize;
use serde_json::Value;
use skill_orchestrator::find_references;
use skill_orchestrator::manager::block_sizes;

use crate::frame::Frame;

/// What the user wrote in `message`, if skills are attached to it.
#[napi(catch_unwind)]
pub fn without_frame(message: String) -> Option<String> {
    split_frame(&message).map(|(frame, after)| [frame.prompt, after].concat())
}

/// `message` with its attached skills as one line, if it has any.
#[napi(catch_unwind)]
pub fn fold_frame(message: String) -> Option<String> {
    split_frame(&message).map(|(frame, after)| frame.folded() + after)
}

/// The name and the size of each skill in a result of the `skill` tool.
#[napi(catch_unwind)]
pub fn skills_in(result: String) -> Vec<String> {
    block_sizes(&result).into_iter().map(|(name, bytes)| format!("{name} ({})", frame::size(bytes))).collect()
}

/// The frame in `message`, and what follows it: Pi appends a line when it resizes an image.
fn split_frame(message: &str) -> Option<(Frame<'_>, &str)> {
    const COMMENT_END: &str = "-->";
    let (framed, after) = message.split_at(message.rfind(COMMENT_END)? + COMMENT_END.len());
    Some((Frame::parse(framed)?, after))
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
