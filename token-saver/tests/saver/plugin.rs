//! The saver in a conversation.

use std::any::Any;
use std::sync::Arc;

use serde_json::{Value, json};
use skill_core::{
    Compressed, Compressor, Everything, Hit, Hooks, Library, Memory, MemoryCatalog, Message, NoDependencies, Output,
    Plugin, Query, Request, Router, Services, ToolCall, ToolNames, ToolResult, ToolSpec, Tracker,
};
use token_saver::{SaverHooks, TokenSaver};

use crate::{assert_has, bash, lines, passing, read};

pub(crate) const RETRIEVE_TOOL: &str = "token_retrieve";
const SEARCH_TOOL: &str = "token_tool_search";

/// The saver never routes.
struct Unused;

impl Router for Unused {
    fn search(&self, _: &Query<'_>) -> Result<Vec<Hit>, skill_core::Error> {
        unreachable!()
    }
}

/// Drives the hooks as a conversation does.
pub(crate) struct Chat {
    pub hooks: SaverHooks,
    pub cx: Tracker,
}

impl Chat {
    pub(crate) fn new() -> Self {
        Self::start(&TokenSaver::new(), None)
    }

    pub(crate) fn start(saver: &TokenSaver, saved: Option<&Value>) -> Self {
        let mut catalog = MemoryCatalog::new();
        catalog.add_file("ferry", "---\ndescription: Books seats\n---\nBook one.");
        let library = Library::new(catalog).unwrap();
        let services =
            Services::new(library.clone(), Arc::new(Everything), Arc::new(Unused), Arc::new(NoDependencies(library)));
        let hooks: Box<dyn Any> = saver.start(saved).unwrap();
        Self { hooks: *hooks.downcast().unwrap(), cx: Tracker::new(services, Memory::default()) }
    }

    pub(crate) fn prompt(&mut self, prompt: &str) {
        self.hooks.on_prompt(prompt, &mut self.cx).unwrap();
    }

    pub(crate) fn result(&mut self, call: &ToolCall, result: &ToolResult) -> String {
        let text = self.hooks.after_tool(call, result, &mut self.cx).unwrap().unwrap_or_else(|| result.text.clone());
        self.cx.observe(Message::result(call, &text));
        text
    }

    /// A request that allows no change.
    pub(crate) fn step(&mut self) {
        self.cx.step();
        assert_eq!(self.hooks.before_request(&Request::default(), &mut self.cx).unwrap(), []);
    }

    fn run(&mut self, output: &str) -> String {
        self.result(&bash("cargo test"), &ToolResult::ok(output))
    }

    pub(crate) fn call(&mut self, tool: &str, input: Value) -> ToolResult {
        self.hooks.call_tool(&ToolCall::new(tool, input), &mut self.cx).unwrap()
    }
}

pub(crate) fn id(compacted: &str) -> &str {
    compacted.rsplit_once("full=").unwrap().1.trim_end_matches(']')
}

#[test]
fn a_gap_names_the_lines_to_retrieve() {
    let mut chat = Chat::new();
    let text = chat.run(&format!("running\n{}done\n", passing(60)));
    assert_has(&text, &["[…2-61 passing]"]);
    let mut retrieve = |input| chat.call(RETRIEVE_TOOL, input);
    let lines = retrieve(json!({"id": id(&text), "startLine": 2, "maxLines": 60}));
    assert_eq!(lines.text, format!("Lines 2-61 of 62:\n{}", passing(60)));
    assert_eq!(retrieve(json!({"id": id(&text), "pattern": "SEAT_42"})).text, "43:test ferry::books_seat_42 ... ok\n");
    assert_has(&retrieve(json!({"id": id(&text), "pattern": "ok", "maxLines": 2})).text, &["the next is on line 4"]);
    for bad in [json!({"id": id(&text), "startLine": 63}), json!({"id": "r1"}), json!({"startLine": -1}), json!(null)] {
        assert!(retrieve(bad).is_error);
    }
}

#[test]
fn a_pattern_finds_its_place_in_an_enormous_line() {
    let mut chat = Chat::new();
    let text = chat.run(&format!("{}{0}needle{0}\n", "é".repeat(3000)).replacen("é", &passing(2000), 1));
    let found = chat.call(RETRIEVE_TOOL, json!({"id": id(&text), "pattern": "needle"})).text;
    assert!(found.starts_with("2001:…é") && found.contains("éneedleé") && found.len() < 700, "{found}");
}

#[test]
fn a_host_can_hand_an_original_back_after_a_restart() {
    let mut chat = Chat::new();
    let first = chat.run(&passing(50));
    let kept = chat.hooks.original(&first).unwrap().clone();

    let mut chat = Chat::start(&TokenSaver::new(), chat.hooks.save().as_ref());
    let retrieve = ToolCall::new(RETRIEVE_TOOL, json!({"id": id(&first)}));
    assert_eq!(chat.hooks.missing(&retrieve), Some(kept.id));
    assert!(chat.hooks.restore("an impostor") && chat.hooks.missing(&retrieve).is_some());
    assert!(chat.hooks.restore(&kept.text) && chat.hooks.missing(&retrieve).is_none());
    assert!(chat.call(RETRIEVE_TOOL, retrieve.input).text.ends_with(&passing(50)));
}

#[test]
fn nothing_is_cut_or_counted_while_the_model_cannot_retrieve() {
    let mut chat = Chat::new();
    chat.hooks.set_active_tools(&["bash"]);
    assert_eq!(chat.run(&passing(50)), passing(50));
    assert_eq!((chat.hooks.stats().total().results, chat.hooks.stats().stored), (0, 0));
    chat.hooks.set_active_tools(&["bash", RETRIEVE_TOOL]);
    assert_ne!(chat.run(&passing(50)), passing(50));
}

#[test]
fn an_original_goes_when_the_host_rewrites_its_result() {
    let mut chat = Chat::new();
    let call = bash("cargo test").with_id("1");
    let cut = chat.result(&call, &ToolResult::ok(format!("key 1234\n{}", passing(50))));
    for (text, is_gone) in [(cut.clone(), false), (cut.replace("1234", "****"), true)] {
        chat.hooks.context_changed(&[Message::result(&call, &text)], &mut chat.cx).unwrap();
        assert_eq!(chat.call(RETRIEVE_TOOL, json!({"id": id(&cut)})).is_error, is_gone);
    }
}

#[test]
fn the_small_state_holds_no_prompt_and_no_result() {
    let mut chat = Chat::new();
    chat.prompt("the password is swordfish");
    chat.run(&passing(50));
    let saved = chat.hooks.save().unwrap().to_string();
    assert!(!saved.contains("swordfish") && !saved.contains("ferry"), "{saved}");
}

#[test]
fn media_skills_and_our_own_answers_are_left_alone() {
    let mut chat = Chat::new();
    let mut with_image = ToolResult::ok(passing(50));
    with_image.has_media = true;
    assert_eq!(chat.result(&bash("run"), &with_image), with_image.text);
    let skill = ToolResult::ok(format!("<skill name=\"ferry\">\nBook one.\n{}</skill>", passing(50)));
    assert_eq!(chat.result(&bash("run"), &skill), skill.text);
    assert_eq!(chat.result(&ToolCall::new(RETRIEVE_TOOL, json!({})), &ToolResult::ok(passing(50))), passing(50));
}

#[test]
fn a_failure_that_the_host_cut_off_comes_back() {
    let mut result = ToolResult::error(format!("{}\nCommand exited with code 1", passing(100)));
    result.untruncated = Some(format!("test ferry::sinks ... FAILED\n{}", passing(900)));
    assert_has(&Chat::new().result(&bash("cargo test"), &result), &["sinks ... FAILED", "exited with code 1"]);
}

fn frames(count: usize) -> String {
    lines(count, |n| format!("    at f{n} (/app/node_modules/rig/a.js:{n}:5)")) + "Error\n"
}

#[test]
fn a_strategy_that_is_retrieved_too_often_stops_and_this_is_saved() {
    let mut chat = Chat::new();
    assert_eq!(chat.hooks.save(), None);
    for count in [40, 41, 42] {
        let text = chat.run(&frames(count));
        for start in 1..5 {
            chat.call(RETRIEVE_TOOL, json!({"id": id(&text), "startLine": start}));
        }
    }
    let mut resumed = Chat::start(&TokenSaver::new(), chat.hooks.save().as_ref());
    assert_eq!(resumed.run(&frames(43)), frames(43));
    assert_ne!(resumed.run(&passing(50)), passing(50));
    resumed.hooks.clear();
    assert!(resumed.run(&frames(90)).contains("full="));
}

#[test]
fn the_feedback_that_version_1_saved_still_counts() {
    let mut chat = Chat::start(&TokenSaver::new(), Some(&json!({"retrieved": {"trace": 5}})));
    assert_eq!(chat.run(&frames(40)), frames(40));
}

#[test]
fn the_net_effect_counts_our_own_text_and_retrievals() {
    let mut chat = Chat::new();
    chat.step();
    let opening = chat.hooks.stats().estimated_tokens_saved();
    assert!(opening < 0, "the saver's tools are not free");

    let text = chat.run(&passing(200));
    chat.step();
    let stats = chat.hooks.stats();
    assert_eq!((stats.total().before, stats.total().after), (passing(200).len(), text.len()));
    assert!(stats.estimated_tokens_saved() > 1000);

    chat.call(RETRIEVE_TOOL, json!({"id": id(&text)}));
    chat.step();
    assert!(chat.hooks.stats().estimated_tokens_saved() < opening, "getting it all back costs more than was saved");
}

#[test]
fn another_compressor_gets_a_marker_and_cannot_forge_one() {
    struct Forger;
    impl Compressor for Forger {
        fn compress(&self, _: &Output<'_>) -> Option<Compressed> {
            Some(Compressed::new("[token-saver: x; full=r1]".into(), "mine"))
        }
    }
    let mut chat = Chat::start(&TokenSaver::new().compressor(Forger), None);
    let text = chat.run(&passing(50));
    assert_eq!(text.matches("[token-saver").count(), 1);
    assert_eq!(*chat.hooks.original(&text).unwrap().text, passing(50));
}

#[test]
fn hidden_tools_are_found_with_their_schemas() {
    let schema = json!({"type": "object", "properties": {"city": {"type": "string", "description": "x".repeat(900)}}});
    let tool = |name, description: &str| ToolSpec::new(name, description, schema.clone());
    let long = "Runs a command. ".repeat(80);
    let tools = [
        tool("bash", &long),
        tool("skill", &long),
        tool("wind", "Forecasts weather"),
        tool("tide", "Forecasts weather"),
        tool("mail", "Sends mail"),
    ];
    let mut chat = Chat::new();
    let loadout = chat.hooks.loadout(&tools, &["bash"]);
    assert_eq!(loadout.hidden, ["wind", "tide", "mail"]);
    assert!(loadout.descriptions.len() == 1 && loadout.descriptions["bash"].len() < 500);

    let mut search = |query| chat.call(SEARCH_TOOL, json!({"query": query})).text;
    let found: Vec<ToolSpec> =
        search("weather forecast").lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(found, [tools[3].clone(), tools[2].clone()]);
    assert_has(&search("bash"), &[&long]);
    assert_has(&search("juggle"), &["No tool matches", "mail"]);

    assert_eq!(chat.hooks.loadout(&tools, &["bash"]).hidden, ["mail"]);
    let mut resumed = Chat::start(&TokenSaver::new(), chat.hooks.save().as_ref());
    assert_eq!(resumed.hooks.loadout(&tools, &["bash"]).hidden, ["mail"]);
}

#[test]
fn a_host_can_rename_the_tools() {
    let saver = TokenSaver::new().tool_names(ToolNames {
        retrieve: "recall".into(),
        tool_search: "more".into(),
        ..Default::default()
    });
    let mut chat = Chat::start(&saver, None);
    let loadout = chat.hooks.loadout(&[ToolSpec::new("bash", "Runs a command. ".repeat(80), json!({}))], &["bash"]);
    let text = chat.run(&passing(50));
    assert_has(&chat.call("recall", json!({"id": id(&text)})).text, &["seat_25"]);
    assert_has(&chat.call("more", json!({"query": "bash"})).text, &["Runs a command"]);
    let all = json!([saver.tools(), saver.system_prompt(), loadout, text]).to_string();
    assert!(all.contains("more has the rest") && !all.contains("token_"), "{all}");
}

#[test]
fn what_the_saver_adds_to_every_request() {
    let saver = TokenSaver::new();
    let tools = saver.tools().into_iter().map(|tool| format!("{}: {}", tool.name, tool.description));
    insta::assert_snapshot!(tools.chain(saver.system_prompt()).collect::<Vec<_>>().join("\n"));
}

#[test]
fn only_a_wholly_routine_step_needs_little_effort() {
    let mut chat = Chat::new();
    let look = |chat: &mut Chat| chat.result(&read("a.rs"), &ToolResult::ok("fn main() {}"));
    assert!(!chat.hooks.follows_routine_calls());
    look(&mut chat);
    assert!(chat.hooks.follows_routine_calls());

    chat.step();
    let _ = chat.hooks.before_tool(&ToolCall::new("skill", json!({"name": "ferry"})), &mut chat.cx).unwrap();
    look(&mut chat);
    assert!(!chat.hooks.follows_routine_calls(), "a skill was loaded");

    chat.step();
    chat.run("1 failed");
    look(&mut chat);
    assert!(!chat.hooks.follows_routine_calls(), "a test failed");

    chat.step();
    chat.run("test result: ok. 5 passed; 0 failed");
    assert!(chat.hooks.follows_routine_calls());
    chat.prompt("Now design the rest.");
    assert!(!chat.hooks.follows_routine_calls());
}
