//! Times the whole plugin, with its hashing and its store, on a file of `skillctl compress --batch` requests.
//!
//! `cargo bench -p skill-token-saver --bench cases -- FILE` prints the milliseconds of one warm pass. With
//! `SAMPLE_BYTES` set, it prints a request of that size for each kind of output instead.

#[path = "../tests/saver/samples.rs"]
#[allow(dead_code, reason = "only the texts are used")]
mod samples;

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};
use skill_core::{
    Everything, Hit, HookResult, Library, Memory, MemoryCatalog, NoDependencies, Plugin, Query, Router, Services,
    ToolCall, ToolResult, Tracker,
};
use token_saver::TokenSaver;

#[derive(Deserialize)]
struct Request {
    tool: String,
    input: Value,
    #[serde(default)]
    task: String,
    #[serde(default)]
    is_error: bool,
    output: String,
}

struct Case {
    task: String,
    call: ToolCall,
    result: ToolResult,
}

impl From<Request> for Case {
    fn from(Request { tool, input, task, is_error, output }: Request) -> Self {
        let result = if is_error { ToolResult::error(output) } else { ToolResult::ok(output) };
        Self { task, call: ToolCall::new(tool, input), result }
    }
}

/// The saver never routes.
struct NoRoutes;

impl Router for NoRoutes {
    fn search(&self, _: &Query<'_>) -> Result<Vec<Hit>, skill_core::Error> {
        Ok(Vec::new())
    }
}

/// Gives each case to fresh hooks, so that none is a repeat.
fn pass(cases: &[Case], cx: &mut Tracker) -> HookResult<()> {
    let saver = TokenSaver::new();
    for Case { task, call, result } in cases {
        let mut hooks = saver.start(None)?;
        hooks.on_prompt(task, cx)?;
        black_box(hooks.after_tool(call, result, cx)?);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    if let Ok(bytes) = std::env::var("SAMPLE_BYTES") {
        for sample in samples::SAMPLES {
            let (kind, input, output) =
                (sample.strategy, json!({ "command": sample.command }), sample.text(bytes.parse()?));
            println!(
                "{}",
                json!({ "kind": kind, "tool": "bash", "input": input, "task": sample.task, "output": output })
            );
        }
    }
    // A plain `cargo bench` passes only flags, or a filter that is meant for the other benchmark.
    let Some(file) = std::env::args().find(|argument| argument.ends_with(".jsonl")) else { return Ok(()) };
    let parse = |line| serde_json::from_str::<Request>(line).map(Case::from);
    let text = std::fs::read_to_string(file)?;
    let cases = text.lines().map(parse).collect::<Result<Vec<_>, _>>()?;

    let library = Library::new(MemoryCatalog::new())?;
    let dependencies = Arc::new(NoDependencies(library.clone()));
    let services = Services::new(library, Arc::new(Everything), Arc::new(NoRoutes), dependencies);
    let mut cx = Tracker::new(services, Memory::default());

    pass(&cases, &mut cx)?;
    let start = Instant::now();
    pass(&cases, &mut cx)?;
    println!("{}", start.elapsed().as_secs_f64() * 1000.0);
    Ok(())
}
