//! The saver in a conversation.

use std::any::Any;
use std::sync::Arc;

use serde_json::{Value, json};
use skill_core::{
    Compressed, Compressor, Everything, Hit, Hooks, Library, Memory, MemoryCatalog, Message, NoDependencies, Output,
    Plugin, Query, Router, Services, ToolCall, ToolResult, ToolSpec, Tracker,
};
use token_saver::{RETRIEVE_TOOL, SEARCH_TOOL, SaverHooks, TokenSaver};

use crate::samples::SAMPLES;
use crate::{assert_has, bash, lines, passing, read};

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
    cx: Tracker,
}

impl Chat {
    pub(crate) fn new() -> Self {
        Self::start(&TokenSaver::new(), None)
    }

    fn start(saver: &TokenSaver, saved: Option<&Value>) -> Self {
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
        self.cx.observe_result(call, &text);
        text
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
fn the_store_is_bounded_and_a_host_can_hand_originals_back() {
    let mut chat = Chat::start(&TokenSaver::new().store_limits(2, 10_000), None);
    let first = chat.run(&passing(50));
    let kept = chat.hooks.original(&first).unwrap().clone();
    chat.run(&passing(51));
    chat.run(&passing(52));
    assert_eq!(chat.hooks.stats().stored, 2);

    let retrieve = ToolCall::new(RETRIEVE_TOOL, json!({"id": id(&first)}));
    assert_eq!(chat.hooks.missing(&retrieve), Some(kept.id));
    assert!(chat.hooks.restore("an impostor") && chat.hooks.missing(&retrieve).is_some());
    assert!(chat.hooks.restore(&kept.text) && chat.hooks.missing(&retrieve).is_none());
    assert!(chat.call(RETRIEVE_TOOL, retrieve.input).text.ends_with(&passing(50)));

    assert_eq!(chat.run(&passing(400)), passing(400), "what cannot be stored is not compacted");
    chat.run(&passing(280));
    assert!(chat.hooks.stats().stored_bytes <= 10_000);
}

#[test]
fn a_repeat_is_a_reference_only_while_the_earlier_result_is_in_context() {
    let mut chat = Chat::new();
    let unknown = "A line that no format knows. ".repeat(40);
    for output in [unknown.clone(), passing(200) + &unknown] {
        let first = chat.run(&output);
        let second = chat.run(&output);
        assert!(second.len() < 200 && second.contains("same as"), "{second}");
        assert_eq!(*chat.hooks.original(&second).unwrap().text, output);
        chat.cx.recount(&[(&second).into()]);
        assert_eq!(chat.run(&output), first);
    }
}

#[test]
fn a_repeat_is_sent_again_if_another_result_has_its_first_line() {
    let run = |verdict: &str| format!("running 401 tests\n{}{}", passing(400), verdict.repeat(60));
    let (red, green) = (run("The hull leaks. "), run("All is dry. "));
    let mut chat = Chat::new();
    let (first, second) = (chat.run(&red), chat.run(&green));
    assert_eq!(chat.run(&red), first);

    let call = bash("cargo test");
    for (kept, is_reference) in [(vec![&first, &second], false), (vec![&first], true)] {
        let messages: Vec<_> = kept.into_iter().map(|text| Message::result(&call, text)).collect();
        chat.cx.recount(&messages);
        chat.hooks.context_changed(&messages, &mut chat.cx).unwrap();
        assert_eq!(chat.run(&red).contains("same as"), is_reference);
    }

    // After a resume, nothing is known of the other results.
    chat.hooks = Chat::new().hooks;
    assert_eq!(chat.run(&red), first);
}

#[test]
fn a_read_before_an_edit_is_whole_even_if_it_is_a_repeat() {
    let source = ToolResult::ok(SAMPLES.iter().find(|sample| sample.command == "cat fares.py").unwrap().text(8000));
    let mut chat = Chat::new();
    chat.prompt("What does night_fare return?");
    assert_ne!(chat.result(&read("fares.py"), &source), source.text);
    chat.prompt("Make it 8.");
    for _ in 0..2 {
        assert_eq!(chat.result(&read("fares.py"), &source), source.text);
    }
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

#[test]
fn retrievals_make_that_kind_gentler_and_this_is_saved() {
    let frames = |count| lines(count, |n| format!("    at f{n} (/app/node_modules/rig/a.js:{n}:5)")) + "Error\n";
    let mut chat = Chat::new();
    assert_eq!(chat.hooks.save(), None);
    for count in [40, 41] {
        let text = chat.run(&frames(count));
        for start in 1..5 {
            chat.call(RETRIEVE_TOOL, json!({"id": id(&text), "startLine": start}));
        }
    }
    let mut resumed = Chat::start(&TokenSaver::new(), chat.hooks.save().as_ref());
    assert_eq!(resumed.run(&frames(42)), frames(42));
    assert_ne!(resumed.run(&passing(50)), passing(50));
    resumed.hooks.clear();
    assert_ne!(resumed.run(&frames(43)), frames(43));
}

#[test]
fn statistics_add_up_by_strategy() {
    let mut chat = Chat::new();
    let text = chat.run(&passing(100));
    let stats = chat.hooks.stats();
    assert_eq!((stats.strategies["tests"].before, stats.total().after), (passing(100).len(), text.len()));
    assert_has(&stats.to_string(), &["tests: 1,", "an estimate"]);
    chat.call(RETRIEVE_TOOL, json!({"id": id(&text)}));
    assert_eq!(chat.hooks.stats().estimated_tokens_saved(), 0);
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
        tool("codemode", &long),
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
}

#[test]
fn effort_is_lowered_only_after_a_wholly_routine_step() {
    let mut chat = Chat::new();
    assert_eq!(chat.hooks.lower_effort(&json!("high")), None);
    chat.result(&read("a.rs"), &ToolResult::ok("fn main() {}"));
    let lowered = [json!("high"), json!("HIGH"), json!(8000), json!("minimal"), json!(512), json!(-1), json!(null)]
        .map(|present| chat.hooks.lower_effort(&present).unwrap_or_default());
    assert_eq!(json!(lowered), json!(["low", "LOW", 1024, null, null, null, null]));

    chat.cx.step();
    chat.run("1 failed");
    chat.result(&read("a.rs"), &ToolResult::ok(""));
    assert_eq!(chat.hooks.lower_effort(&json!("high")), None);
    chat.cx.step();
    chat.run("test result: ok. 5 passed; 0 failed");
    assert!(chat.hooks.lower_effort(&json!("high")).is_some());
    chat.prompt("Now design the rest.");
    assert_eq!(chat.hooks.lower_effort(&json!("high")), None);
}
