//! `skill-token-saver` alone: a filter that shortens a command's output. Lines that a given task names are kept.
//!
//! `cargo test 2>&1 | cargo run --example compress -- "cargo test" ["why is it red?"]`

use std::io::{Write, read_to_string, stdin, stdout};

use serde_json::json;
use token_saver::{Compressor, ContentCompressor, Output, ToolCall};

fn main() -> std::io::Result<()> {
    let mut args = std::env::args().skip(1);
    let (command, task) = (args.next().unwrap_or_default(), args.next().unwrap_or_default());
    let text = read_to_string(stdin())?;

    let call = ToolCall::new("bash", json!({ "command": command }));
    let output = Output::new(&call, &text).with_task(&task);
    match ContentCompressor::new().compress(&output) {
        Some(smaller) => writeln!(stdout(), "{}", smaller.text),
        None => write!(stdout(), "{text}"),
    }
}
