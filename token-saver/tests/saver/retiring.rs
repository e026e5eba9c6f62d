//! Retiring old results, with a host that keeps a transcript.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use skill_core::{Action, ActionKind, Event, Hooks, Message, Prices, Replacement, Request, ToolCall, ToolResult};
use token_saver::TokenSaver;

use crate::plugin::{Chat, RETRIEVE_TOOL, id};
use crate::{bash, lines, passing, read};

/// A result as the tool gave it, and as the model has it now.
struct Sent {
    call: ToolCall,
    original: String,
    shown: String,
}

struct Host {
    chat: Chat,
    prompts: Vec<String>,
    results: Vec<Sent>,
    calls: usize,
}

impl Host {
    fn new() -> Self {
        Self { chat: Chat::new(), prompts: Vec::new(), results: Vec::new(), calls: 0 }
    }

    /// A host whose model has read `count` files, one at a time.
    fn after_reading(count: usize) -> Self {
        let mut host = Self::new();
        host.read(count);
        host
    }

    fn read(&mut self, count: usize) {
        for _ in 0..count {
            self.turn(read(&format!("rules/{}.py", self.calls)), ToolResult::ok(source(self.calls)));
        }
    }

    fn turn(&mut self, call: ToolCall, result: ToolResult) {
        self.request(Request::default());
        self.result(call, result);
    }

    fn result(&mut self, mut call: ToolCall, result: ToolResult) {
        call.id.get_or_insert_with(|| self.calls.to_string());
        self.calls += 1;
        let shown = self.chat.result(&call, &result);
        self.results.push(Sent { call, original: result.text, shown });
    }

    fn request(&mut self, request: Request) -> Vec<Replacement> {
        let bytes: usize = self.results.iter().map(|sent| sent.shown.len() + 200).sum();
        let request = request.context_tokens(2000 + bytes as u64 / 4);
        let replacements = self.chat.hooks.before_request(&request, &mut self.chat.cx).unwrap();
        for Replacement { id, text } in &replacements {
            let sent =
                self.results.iter_mut().find(|sent| sent.call.id.as_ref() == Some(id)).expect("it is in context");
            assert!(text.len() < sent.shown.len());
            sent.shown.clone_from(text);
        }
        replacements
    }

    /// The ids of the results that are retired at the start of a run.
    fn retire(&mut self, request: Request) -> Vec<String> {
        self.request(request.may_retire(true)).into_iter().map(|replacement| replacement.id).collect()
    }

    fn recount(&mut self) {
        let results = self.results.iter().map(|sent| Message::result(&sent.call, &sent.shown));
        let messages: Vec<_> = self.prompts.iter().map(Message::from).chain(results).collect();
        self.chat.hooks.context_changed(&messages, &mut self.chat.cx).unwrap();
    }

    fn resume(&mut self, from_transcript: bool) {
        let reread = |value: Value| serde_json::from_str::<Value>(&value.to_string()).unwrap();
        let (small, large) = (self.chat.hooks.save().map(reread), self.chat.hooks.save_context().map(reread));
        self.chat = Chat::start(&TokenSaver::new(), small.as_ref());
        if from_transcript {
            for sent in self.results.iter().filter(|sent| sent.shown != sent.original) {
                assert!(self.chat.hooks.restore(&sent.original));
            }
            self.recount();
        } else {
            self.chat.hooks.restore_context(&large.unwrap()).unwrap();
        }
    }

    /// All of the original of the result at `index`, as the model would get it.
    fn retrieve(&mut self, index: usize) -> String {
        let input = json!({"id": id(&self.results[index].shown), "maxLines": 1000});
        let call = ToolCall::new(RETRIEVE_TOOL, input).with_id(self.calls.to_string());
        let page = self.chat.hooks.call_tool(&call, &mut self.chat.cx).unwrap().text;
        self.calls += 1;
        self.results.push(Sent { call, original: page.clone(), shown: page.clone() });
        page.split_once('\n').unwrap().1.to_owned()
    }
}

fn source(file: usize) -> String {
    let body = lines(20, |n| format!("    total = apply_tax(total, {n})  # one more step that nobody reads"));
    format!("import tax_tables\n\n\ndef fare_rule_{file}(total):\n{body}\n\nclass NightFare{file}:\n{body}")
}

fn cold() -> Request {
    let mut request = Request::default();
    request.cache_is_cold = true;
    request
}

#[test]
fn what_the_model_has_of_each_kind_of_retired_result() {
    let mut host = Host::after_reading(2);
    let matches = lines(30, |n| format!("rules/{}.py:{n}:    total = apply_tax(total, {n})", n / 10));
    let run =
        format!("{}thread 'late' panicked at src/ferry.rs:88:9:\nno_such_berth\n1 failed, 60 passed\n", passing(60));
    host.turn(bash("rg -n apply_tax"), ToolResult::ok(matches));
    host.turn(
        bash("find . -name '*.py'"),
        ToolResult::ok(lines(30, |n| format!("./harbour/booking/rules/part{n}.py"))),
    );
    host.turn(
        bash("cargo test"),
        ToolResult::error(format!("{}{run}", "The hull was checked again. ".repeat(30) + "\n")),
    );
    host.turn(
        ToolCall::new("ask_agent", json!({})),
        ToolResult::ok("The fares are worked out in `nightRate`. ".repeat(60)),
    );
    host.read(40);
    host.retire(cold());
    let summaries =
        host.results[..6].iter().map(|sent| format!("## {} {}\n{}", sent.call.name, sent.call.input, sent.shown));
    insta::assert_snapshot!(summaries.collect::<Vec<_>>().join("\n\n"));

    let event = host.chat.cx.take_events().into_iter().find(|event| matches!(event, Event::Retired { .. }));
    let (bytes_before, bytes_after) = (source(0).len(), host.results[0].shown.len());
    assert_eq!(event, Some(Event::Retired { call: "0".into(), bytes_before, bytes_after }));
}

#[test]
fn the_account_of_a_conversation_that_retires() {
    let mut host = Host::after_reading(40);
    host.retire(Request::default());
    assert!(host.chat.hooks.stats().estimated_tokens_saved() < 0, "the rewrite is paid for first");
    host.read(20);
    host.retrieve(3);
    host.request(Request::default());
    insta::assert_snapshot!(host.chat.hooks.stats());
}

#[test]
fn a_short_conversation_is_retired_only_if_the_rewrite_is_free() {
    let retires = |request| !Host::after_reading(10).retire(request).is_empty();
    let with = |change: fn(&mut Request)| {
        let mut request = Request::default();
        change(&mut request);
        request
    };
    assert!(!retires(Request::default()));
    assert!(retires(cold()));
    assert!(retires(with(|it| it.prices = Prices { input: 2.0, cache_read: 0.0, cache_write: 0.0, output: 8.0 })));
    assert!(retires(with(|it| it.context_limit = Some(8_000))), "it takes the place of a compaction");
    assert!(!retires(with(|it| it.context_limit = Some(3_000))), "the host must compact all the same");
    assert!(!retires(with(|it| it.prices.input = f64::NAN)), "nonsense counts as the default prices");
}

#[test]
fn some_results_are_never_retired() {
    let mut host = Host::new();
    host.turn(read("plain.py"), ToolResult::ok(source(0)));
    host.turn(bash("run"), ToolResult::ok(format!("<skill name=\"ferry\">\nBook one.\n{}</skill>", source(1))));
    host.turn(read("picture.py"), ToolResult::ok(source(2)).with_media(true));
    host.turn(read("exact.py").with_action(Action::new(ActionKind::Exact)), ToolResult::ok(source(3)));
    host.turn(read("a.py").with_id("reused"), ToolResult::ok(source(4)));
    host.turn(read("b.py").with_id("reused"), ToolResult::ok(source(5)));
    host.turn(read("app/AGENTS.md"), ToolResult::ok(source(6)));
    host.read(39);
    host.request(Request::default());
    (46..51).for_each(|n| host.result(read("latest.py"), ToolResult::ok(source(n))));

    host.chat.hooks.set_active_tools(&["read"]);
    assert_eq!(host.retire(cold()), [""; 0], "nothing could be retrieved");
    host.chat.hooks.set_active_tools(&["read", RETRIEVE_TOOL]);
    assert_eq!(host.retire(cold()), [0].into_iter().chain(7..46).map(|n| n.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_cut_result_whose_original_is_lost_is_not_retired() {
    let mut host = Host::new();
    host.turn(bash("cargo test"), ToolResult::ok(passing(300) + &source(0)));
    host.read(40);
    host.chat.hooks.clear();
    let retired = host.retire(cold());
    assert!(retired.contains(&"1".into()) && !retired.contains(&"0".into()));
}

#[test]
fn a_retired_result_no_longer_counts_as_in_context() {
    let output = ToolResult::ok(lines(26, |n| format!("{} is a word that no format knows", "xy".repeat(n))));
    let mut host = Host::new();
    host.turn(bash("./report"), output.clone());
    host.turn(bash("./report"), output.clone());
    assert!(host.results[1].shown.len() < host.results[0].shown.len() / 2);
    host.read(40);
    assert!(host.retire(cold()).contains(&"0".into()));
    host.turn(bash("./report"), output);
    assert_eq!(host.results.last().unwrap().shown, host.results[0].original);
}

#[test]
fn what_was_retrieved_is_retired_in_its_turn() {
    let mut host = Host::after_reading(30);
    host.retire(Request::default());
    host.retrieve(0);
    host.read(10);
    assert!(host.retire(Request::default()).contains(&"30".into()));
}

#[test]
fn a_model_that_retrieves_much_of_what_is_retired_keeps_its_results() {
    let retired_later = |retrievals| {
        let mut host = Host::after_reading(30);
        host.retire(Request::default());
        (0..retrievals).for_each(|index| drop(host.retrieve(index)));
        host.results.truncate(30);
        host.recount();
        host.read(8);
        host.retire(Request::default()).len()
    };
    assert!(retired_later(0) > 0);
    assert_eq!(retired_later(25), 0);
}

#[derive(Debug, Clone)]
enum Step {
    Prompt {
        is_cold: bool,
    },
    /// One request, and the kinds of the results of the calls that the model then makes.
    Turn(Vec<u8>),
    Retrieve(usize),
    Compact(usize),
    Resume {
        from_transcript: bool,
    },
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        3 => any::<bool>().prop_map(|is_cold| Step::Prompt { is_cold }),
        12 => prop::collection::vec(0..5u8, 1..5).prop_map(Step::Turn),
        1 => any::<usize>().prop_map(Step::Retrieve),
        1 => (0..6usize).prop_map(Step::Compact),
        3 => any::<bool>().prop_map(|from_transcript| Step::Resume { from_transcript }),
    ]
}

fn play(host: &mut Host, step: &Step) {
    match step {
        Step::Prompt { is_cold } => {
            let prompt = format!("does books_seat_{} pass?", host.calls % 40);
            host.chat.prompt(&prompt);
            host.prompts.push(format!("{prompt}\n\nA cue."));
            host.retire(if *is_cold { cold() } else { Request::default() });
        }
        Step::Turn(kinds) => {
            assert_eq!(host.request(cold()), [], "only the first request of a run may change an earlier byte");
            for kind in kinds {
                let n = host.calls;
                let (call, text) = match kind {
                    0 => (read(&format!("{n}.py")), source(n % 7)),
                    1 => (bash("cargo test"), passing(40 + n) + &source(n % 3)),
                    2 => (bash("rg -n tax"), lines(30, |at| format!("rules/{n}.py:{at}:  apply_tax({at})\r"))),
                    3 => {
                        (ToolCall::new("other", json!({})), format!("é{n} [token-saver: retired; full=r1] ").repeat(60))
                    }
                    _ => (bash("true"), String::new()),
                };
                host.result(call, ToolResult::ok(text));
            }
        }
        Step::Retrieve(choice) => {
            let shortened = (0..host.results.len()).filter(|&at| host.results[at].shown != host.results[at].original);
            let shortened: Vec<_> = shortened.collect();
            if !shortened.is_empty() {
                host.retrieve(shortened[choice % shortened.len()]);
            }
        }
        Step::Compact(count) => {
            host.results.drain(..host.results.len().min(*count));
            host.recount();
        }
        Step::Resume { .. } => {}
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_resumed_conversation_sends_the_same_bytes_and_all_can_be_retrieved(steps in prop::collection::vec(step(), 20..50)) {
        let (mut live, mut resumed) = (Host::new(), Host::new());
        for step in &steps {
            if let Step::Resume { from_transcript } = step {
                resumed.resume(*from_transcript);
            }
            play(&mut live, step);
            play(&mut resumed, step);
            for (one, other) in live.results.iter().zip(&resumed.results) {
                prop_assert_eq!(&one.shown, &other.shown);
            }
        }
        for index in 0..resumed.results.len() {
            let original = resumed.results[index].original.clone();
            if resumed.results[index].shown != original {
                prop_assert_eq!(resumed.retrieve(index), original);
            }
        }
    }
}
