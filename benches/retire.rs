//! The time to decide on retiring after 2,000 turns: `cargo bench --bench retire`.

use std::time::Duration;

use criterion::{BatchSize, Criterion};
use serde_json::json;
use skill_orchestrator::{Conversation, Orchestrator, Request, ToolCall, ToolResult};

const TURNS: usize = 2000;
const TURNS_IN_A_RUN: usize = 10;

/// One run, in each turn of which the model reads a source file of about 4 KB.
fn run(chat: &mut Conversation, first_turn: usize) {
    let _ = chat.on_prompt("go on");
    for turn in first_turn..first_turn + TURNS_IN_A_RUN {
        let body = "    total = round(total * rate, 2)  # as the old till did\n".repeat(10);
        let source: String = (0..7).map(|n| format!("def fare_rule_{turn}_{n}(total):\n{body}\n")).collect();
        let call = ToolCall::new("read", json!({ "path": format!("rules/{turn}.py") })).with_id(turn.to_string());
        chat.step();
        chat.after_tool(&call, &ToolResult::ok(source));
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let orchestrator = Orchestrator::builder().token_saver(true).build()?;
    let request = Request::default().may_retire(true);
    let mut chat = orchestrator.conversation();
    for first_turn in (0..TURNS).step_by(TURNS_IN_A_RUN) {
        run(&mut chat, first_turn);
        let _ = chat.retire(&request);
    }
    let state = chat.save();

    let brief = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(1));
    let mut criterion = brief.measurement_time(Duration::from_millis(200)).configure_from_args();
    criterion.bench_function("nothing to retire", |bencher| bencher.iter(|| chat.before_request(&request)));
    // The first decision after a resume also has to index the names in all the summaries.
    for (name, is_first) in [("a run to retire, summaries included", false), ("the same, first after a resume", true)] {
        let after_one_more_run = || {
            let mut chat = orchestrator.resume(state.clone());
            if !is_first {
                run(&mut chat, TURNS);
                let _ = chat.retire(&request);
            }
            run(&mut chat, TURNS + TURNS_IN_A_RUN);
            chat
        };
        let decide = |chat: &mut Conversation| assert!(!chat.before_request(&request).is_empty());
        criterion.bench_function(name, |it| it.iter_batched_ref(after_one_more_run, decide, BatchSize::PerIteration));
    }
    criterion.final_summary();
    Ok(())
}
