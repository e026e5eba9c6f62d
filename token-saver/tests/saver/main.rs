//! Tests of the token saver through its public API.

mod exact;
mod formats;
mod plugin;
mod properties;
mod retiring;
mod samples;

use serde_json::json;
use skill_core::{Compressor, Output, ToolCall};
use token_saver::ContentCompressor;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|n| line(n) + "\n").collect()
}

fn passing(count: usize) -> String {
    lines(count, |n| format!("test ferry::books_seat_{n} ... ok"))
}

fn bash(command: &str) -> ToolCall {
    ToolCall::new("bash", json!({"command": command}))
}

fn read(path: &str) -> ToolCall {
    ToolCall::new("read", json!({"path": path}))
}

/// What the model would get from the compressor alone.
fn shown(call: &ToolCall, task: &str, text: &str) -> String {
    let output = Output::new(call, text).with_task(task);
    ContentCompressor::new().compress(&output).map_or_else(|| text.to_owned(), |smaller| smaller.text)
}

#[track_caller]
fn assert_has(text: &str, facts: &[&str]) {
    for fact in facts {
        assert!(text.contains(fact), "no {fact:?} in:\n{text}");
    }
}
