//! `compress`: the token saver in a pipe.

use std::io::{Read, Write};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skill_orchestrator::saver::{ContentCompressor, MAX_RESULT_BYTES};
use skill_orchestrator::{Compressor, Orchestrator, Output, ToolCall, ToolResult, cue};

use crate::print::{Printer, warn};

/// With no conversation there is nowhere to keep the original, so this uses the compressor alone, which offers no id.
pub(crate) fn pipe(task: &str, command: &str, failed: bool, out: &mut Printer) -> Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_RESULT_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_RESULT_BYTES {
        let cause = format!("the input is past the limit of {} MiB", MAX_RESULT_BYTES >> 20);
        anyhow::ensure!(!out.is_json, cause);
        warn(format_args!("{cause}; it passes through unchanged"));
        std::io::copy(&mut bytes.as_slice().chain(std::io::stdin()), out)?;
        return Ok(());
    }
    let call = ToolCall::new("bash", json!({ "command": command }));
    // Bytes that are not text pass through.
    let output = str::from_utf8(&bytes).ok().map(|text| Output::new(&call, text).with_task(task).with_error(failed));
    match (output.and_then(|output| ContentCompressor::new().compress(&output)), out.is_json) {
        (smaller, true) => out.json(
            &json!({ "text": smaller.map_or_else(|| String::from_utf8_lossy(&bytes), |smaller| smaller.text.into()) }),
        ),
        (Some(smaller), false) => out.text(&smaller.text),
        (None, false) => out.write_all(&bytes),
    }?;
    Ok(())
}

/// Each request is the first tool result of a conversation, so the reply is exactly what a model would get.
pub(crate) fn batch(out: &mut Printer) -> Result<()> {
    #[derive(Deserialize)]
    struct Request {
        tool: Option<String>,
        #[serde(default)]
        input: Value,
        #[serde(default)]
        task: String,
        #[serde(default)]
        is_error: bool,
        output: String,
    }
    #[derive(Serialize)]
    struct Reply {
        text: String,
    }
    let mut no_cues = cue::Settings::default();
    no_cues.enabled = false;
    let orchestrator = Orchestrator::builder().cue_settings(no_cues).token_saver(true).build()?;
    crate::batch::run(out, |request: Request| {
        let mut chat = orchestrator.conversation();
        let _ = chat.on_prompt(&request.task);
        let call = ToolCall::new(request.tool.as_deref().unwrap_or("bash"), request.input);
        let result = if request.is_error { ToolResult::error(request.output) } else { ToolResult::ok(request.output) };
        let smaller = chat.after_tool(&call, &result);
        chat.take_diagnostics().iter().for_each(warn);
        Ok(Reply { text: smaller.unwrap_or(result.text) })
    })
}
