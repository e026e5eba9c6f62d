//! A rig agent with a scripted model, whose tool calls run in parallel on tokio.

use std::sync::Arc;

use rig::agent::AgentBuilder;
use rig::message::{AssistantContent, Message};
use rig::test_utils::{MockCompletionModel, MockTurn};
use rig::tool::{DynamicTool, ToolOutput};
use serde_json::{Value, json};
use skill_orchestrator::{Orchestrator, cue};
use skill_orchestrator_rig::Skills;
use tokio::sync::Barrier;

fn skills() -> Skills {
    let mut settings = cue::Settings::default();
    settings.gates = vec![skill_orchestrator::cue::ReadBeforeUse::new("test-first", ["write"])];
    let builder = Orchestrator::builder().skills_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../skills"));
    Skills::new(builder.cue_settings(settings).token_saver(true).build().unwrap().conversation())
}

/// A host's tool that answers only once `barrier` is full.
fn tool(name: &str, barrier: Arc<Barrier>, output: String) -> DynamicTool {
    DynamicTool::new(name.try_into().unwrap(), "", json!({ "type": "object" }), move |_| {
        let (barrier, output) = (barrier.clone(), output.clone());
        Box::pin(async move {
            barrier.wait().await;
            Ok(ToolOutput::text(output))
        })
    })
}

fn calls(turn: usize, calls: &[(&str, Value)]) -> MockTurn {
    let call = |(at, (name, input)): (usize, &(&str, Value))| {
        AssistantContent::tool_call(format!("call_{turn}_{at}"), (*name).try_into().unwrap(), input.clone())
    };
    MockTurn::from_contents(calls.iter().enumerate().map(call))
}

fn text(message: Option<&Message>) -> String {
    json!(message).to_string()
}

#[tokio::test(flavor = "multi_thread")]
async fn cues_tools_gates_and_the_saver_reach_the_model() {
    let (write, bash) = (("write", json!({})), ("bash", json!({ "command": "cargo test" })));
    let model = MockCompletionModel::from_turns([
        calls(0, &[("skill", json!({ "name": "test-first" })), write.clone(), ("skill", json!({ "name": "relase" }))]),
        calls(1, &[write, bash]),
        MockTurn::text("done"),
    ]);
    // Neither tool ends unless both run at once.
    let both = Arc::new(Barrier::new(2));
    let passing: String = (0..400).map(|n| format!("test cart::case_{n} ... ok\n")).collect();
    let agent = skills()
        .install(AgentBuilder::new(model.clone()))
        .dynamic_tool(tool("write", both.clone(), "Written.".into()))
        .dynamic_tool(tool("bash", both, passing + "test result: ok. 400 passed; 0 failed\n"))
        .build();
    agent.prompt("slim down this Dockerfile").max_turns(5).tool_concurrency(4).await.unwrap();

    let requests = model.requests();
    let [cued, gated, saved] = [0, 1, 2].map(|at| text(requests[at].chat_history.last()));
    assert!(text(requests[0].chat_history.first()).contains("skill_search") && cued.contains("- dockerfile: "));
    assert!(gated.contains("# Test first") && gated.contains("Not run") && gated.contains("Nearest names: release"));
    assert!(
        saved.contains("Written.")
            && saved.contains("400 passed")
            && saved.contains("full=")
            && !saved.contains("case_200")
    );
    for pair in requests.windows(2) {
        assert!(pair[1].chat_history.starts_with(&pair[0].chat_history) && pair[0].tools == pair[1].tools);
    }
}

#[tokio::test]
async fn a_refused_prompt_never_reaches_the_model() {
    let model = MockCompletionModel::text("done");
    let agent = skills().install(AgentBuilder::new(model.clone())).build();
    let error = agent.prompt("use [[skill:relase]]").await.unwrap_err();
    assert!(error.to_string().contains("Did you mean release"));
    assert_eq!(model.request_count(), 0);
}

#[tokio::test]
async fn a_tool_that_a_search_finds_is_declared_and_stays_so_after_a_resume() {
    let tools = || ["bash", "tides", "winds"].map(|name| tool(name, Arc::new(Barrier::new(1)), format!("{name} ran")));
    let model = MockCompletionModel::from_turns([
        calls(0, &[("token_tool_search", json!({ "query": "tides" }))]),
        calls(1, &[("tides", json!({}))]),
        MockTurn::text("done"),
        MockTurn::text("done again"),
    ]);
    let first = skills().with_tools(tools().into(), &["bash"]);
    first.install(AgentBuilder::new(model.clone())).build().prompt("go").max_turns(5).await.unwrap();
    let (orchestrator, state) = {
        let chat = first.chat();
        (chat.orchestrator().clone(), chat.save())
    };
    let resumed = Skills::new(orchestrator.resume(state)).with_tools(tools().into(), &["bash"]);
    resumed.install(AgentBuilder::new(model.clone())).build().prompt("go on").await.unwrap();

    let requests = model.requests();
    let declares = |name: &str| -> Vec<bool> {
        requests.iter().map(|request| request.tools.iter().any(|tool| tool.name.as_str() == name)).collect()
    };
    assert_eq!(declares("bash"), [true; 4]);
    assert_eq!(declares("tides"), [false, true, true, true]);
    assert_eq!(declares("winds"), [false; 4]);
    assert!(text(requests[2].chat_history.last()).contains("tides ran"));
}
