//! Times each feature once through the library, for the table that `tools/peers/features.mjs` prints.
//!
//! It reads the skills in the folder that `SKILLS` names, by default the examples, and prints one JSON object that maps
//! each feature to its median time in milliseconds. With `CONVERSATION` set, it times long conversations instead.

use std::hint::black_box;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use skill_orchestrator::cue::{self, Case};
use skill_orchestrator::manager::{Filter, Manager, Overview};
use skill_orchestrator::scope::Edit;
use skill_orchestrator::{Builder, Message, Orchestrator, Resolver, SkillId, ToolCall, ToolResult};

const PATIENCE: Duration = Duration::from_millis(700);
const TYPED: [&str; 6] = ["r", "rev", "test", "dckr", "sql-t", "zq"];

#[derive(Default)]
struct Table(Map<String, Value>);

impl Table {
    /// Runs `work` with 0, 1, 2… until the patience is spent, and records the median.
    fn time<T>(&mut self, feature: &str, mut work: impl FnMut(usize) -> T) {
        let (began, mut times) = (Instant::now(), Vec::new());
        while began.elapsed() < PATIENCE {
            let start = Instant::now();
            let result = black_box(work(times.len()));
            times.push(start.elapsed());
            drop(result);
        }
        times.sort();
        self.0.insert(feature.to_owned(), (times[times.len() / 2].as_secs_f64() * 1e3).into());
    }
}

fn main() {
    let (home, mut table) = (tempfile::tempdir().unwrap(), Table::default());
    let skills = std::env::var("SKILLS").unwrap_or_else(|_| "examples/skills".into());
    let builder = Orchestrator::builder().skills_dir(skills).home(home.path()).token_saver(true);
    let prompts: Vec<_> =
        Case::load("examples/prompts.jsonl".as_ref()).unwrap().into_iter().map(|case| case.query).collect();
    match std::env::var_os("CONVERSATION") {
        Some(_) => conversations(&mut table, &builder.build().unwrap(), &prompts),
        None => features(&mut table, &builder, &prompts),
    }
    println!("{}", Value::from(table.0));
}

fn features(table: &mut Table, builder: &Builder, prompts: &[String]) {
    let prompt = |at: usize| &*prompts[at % prompts.len()];
    let answer = |builder: Builder, at| {
        let orchestrator = builder.build().unwrap();
        (orchestrator.conversation().on_prompt(prompt(at)), orchestrator)
    };
    table.time("first start, to an answer", |at| {
        let home = tempfile::tempdir().unwrap();
        (answer(builder.clone().home(home.path()), at), home)
    });
    let first_name = answer(builder.clone(), 0).1.library()[SkillId::new(0)].name().to_owned();
    table.time("later start, to an answer", |at| answer(builder.clone(), at));
    table.time("… with one skill changed", |at| {
        let mut settings = cue::Settings::default();
        settings.examples.insert(first_name.clone(), vec![format!("example {at}")]);
        answer(builder.clone().cue_settings(settings), at)
    });
    let orchestrator = answer(builder.clone(), 0).1;
    table.time("start", |_| builder.clone().build());
    let library = orchestrator.library();
    let skill = |at: usize| SkillId::new(at * 7919 % library.len());
    let call = |tool, input| orchestrator.conversation().call_tool(&ToolCall::new(tool, input));
    table.time("search", |at| call("skill_search", json!({ "query": prompt(at) })));
    table.time("route", |at| orchestrator.conversation().on_prompt(prompt(at)));
    table.time("load", |at| call("skill", json!({ "name": library[skill(at)].name() })));
    table.time("load, mistyped", |at| call("skill", json!({ "name": format!("{}xx", library[skill(at)].name()) })));
    table.time("deps", |at| orchestrator.dependencies().edges(skill(at)));
    let chat = orchestrator.conversation();
    table.time("completion", |at| chat.complete(&format!(":{}", TYPED[at % TYPED.len()]), 20));
    table.time("suggest groups", |_| orchestrator.suggest_groups(None));
    table.time("manager's first screen", |_| {
        (Overview::of(&chat), Manager::new(&chat).page(&chat, &Filter::default(), 0..20))
    });
    table.time("look for changes", |_| orchestrator.has_changed());
    table.time("profile edit", |at| orchestrator.edit(&Edit::SetSaver { profile: "default".into(), on: at % 2 == 0 }));
    table.time("report", |_| orchestrator.report());
    table.time("doctor", |_| orchestrator.doctor());
}

fn test_run(serial: usize, bytes: usize) -> ToolResult {
    ToolResult::ok((0..bytes / 32).map(|n| format!("test s{serial:04}::case_{n:07} ... ok\n")).collect::<String>())
}

fn conversations(table: &mut Table, orchestrator: &Orchestrator, prompts: &[String]) {
    let (bash, library) = (ToolCall::new("bash", json!({ "command": "cargo test" })), orchestrator.library());
    for turns in [200, 2000] {
        let (mut chat, mut messages) = (orchestrator.conversation(), Vec::new());
        for at in 0..turns {
            let prompt = &prompts[at % prompts.len()];
            messages.push(chat.on_prompt(prompt).message(prompt).unwrap());
            chat.step();
            let result = test_run(at, 4000);
            messages.push(chat.after_tool(&bash, &result).unwrap_or(result.text));
            messages.push("A reply that lists some points:\n- one: this\n- two: that\n".repeat(20));
            messages
                .extend((at % 20 == 0).then(|| chat.load(library[SkillId::new(at % library.len())].name()).unwrap()));
        }
        let result = test_run(turns, 4000);
        table.time(&format!("one more turn, after {turns} turns"), |at| {
            (chat.on_prompt(&prompts[at % prompts.len()]), chat.before_tool(&bash), chat.after_tool(&bash, &result))
        });
        table.time(&format!("context change, {turns} turns"), |_| {
            chat.context_changed(messages.iter().map(Message::from))
        });
        table.time(&format!("save and resume, {turns} turns"), |_| {
            orchestrator.resume(serde_json::from_str(&json!(chat.save()).to_string()).unwrap())
        });
    }
    for (label, bytes) in [("50 KB", 50_000), ("20 MB", 20_000_000)] {
        let mut chat = orchestrator.conversation();
        let compacted = chat.after_tool(&bash, &test_run(0, bytes)).unwrap();
        let id: String =
            compacted.rsplit_once("full=").unwrap().1.chars().take_while(char::is_ascii_alphanumeric).collect();
        let retrieve = ToolCall::new("token_retrieve", json!({ "id": id, "startLine": bytes / 64 }));
        table.time(&format!("retrieve from the middle of {label}"), |_| chat.call_tool(&retrieve));
    }
}
