//! A whole conversation against a model of what its host has sent. Over any events, the five rules hold.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use skill_orchestrator::*;

use crate::plugins::Broken;
use crate::{SKILLS, add_group, retrieve, test_run};

const NAMES: [&str; 6] = ["ci-triage", "root-cause", "test-first", "sql-tuning", "deploy-production", "nothing"];
const MANUAL: &str = "deploy-production";
const PROMPTS: [&str; 6] =
    ["why is CI red?", "thanks", "speed up this SQL query", "deploy to production", "fix it", ""];

#[derive(Debug, Clone)]
enum Call {
    Search(&'static str),
    Load(&'static str),
    /// Reads a skill's file, whole or in part.
    Read(&'static str, bool),
    Write,
    Tests(usize),
    NestedTests(usize),
}

#[derive(Debug, Clone)]
enum Event {
    Prompt(&'static str, Option<&'static str>),
    Batch(Vec<Call>),
    Group(Option<&'static str>),
    /// Keeps the messages whose bit is set, and sums the others up by their first lines.
    Compact(u32),
    /// Saves and resumes, with or without the record of the context.
    Resume(bool),
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let (name, prompt) = (|| prop::sample::select(&NAMES[..]), || prop::sample::select(&PROMPTS[..]));
    let call = prop_oneof![
        prompt().prop_map(Call::Search),
        name().prop_map(Call::Load),
        (prop::sample::select(&NAMES[..4]), any::<bool>()).prop_map(|(name, whole)| Call::Read(name, whole)),
        Just(Call::Write),
        (0..2usize).prop_map(Call::Tests),
        (0..2usize).prop_map(Call::NestedTests),
    ];
    let event = prop_oneof![
        3 => (prompt(), prop::option::weighted(0.3, name())).prop_map(|(prompt, name)| Event::Prompt(prompt, name)),
        5 => prop::collection::vec(call, 1..4).prop_map(Event::Batch),
        1 => prop::option::of(prop::sample::select(&["Data", "Debug"][..])).prop_map(Event::Group),
        2 => any::<u32>().prop_map(Event::Compact),
        1 => any::<bool>().prop_map(Event::Resume),
    ];
    prop::collection::vec(event, 1..25)
}

/// The example skills, in the order of the disk or its reverse.
fn orchestrator(builder: Builder, reversed: bool) -> Orchestrator {
    let folders = FolderCatalog::open([SKILLS]).unwrap();
    let mut skills: Vec<_> =
        folders.skills().iter().map(|skill| (skill.clone(), folders.body(skill).unwrap())).collect();
    if reversed {
        skills.reverse();
    }
    let mut settings = cue::Settings::default();
    settings.gates = vec![cue::ReadBeforeUse::new("test-first", ["write"])];
    let builder = builder.catalog(MemoryCatalog::from_iter(skills)).cue_settings(settings).token_saver(true);
    let mut chat = builder.build().unwrap().conversation();
    add_group(&mut chat, "Data", &["sql-tuning"]);
    add_group(&mut chat, "Debug", &["ci-triage", "root-cause"]);
    chat.orchestrator().clone()
}

struct Host {
    chat: Conversation,
    /// What the model has now.
    messages: Vec<(Option<ToolCall>, String)>,
    /// All that it was ever sent.
    sent: Vec<String>,
    user_named_the_manual_skill: bool,
    /// How many batches the gate has blocked since the model last had its skill.
    blocked_batches: usize,
    /// Each bit in turn says whether to save and resume before the next call into the conversation.
    restarts: u64,
}

impl Host {
    fn run(orchestrator: &Orchestrator, events: &[Event], restarts: u64) -> Vec<String> {
        let chat = orchestrator.conversation();
        let prefix = (chat.system_prompt().to_owned(), chat.tools().to_vec());
        let mut host = Self {
            chat,
            messages: vec![],
            sent: vec![],
            user_named_the_manual_skill: false,
            blocked_batches: 0,
            restarts,
        };
        for event in events {
            host.perhaps_restart();
            host.apply(event);
            assert_eq!((host.chat.system_prompt(), host.chat.tools()), (&*prefix.0, &*prefix.1), "append only");
            host.check_claims();
        }
        host.sent
    }

    fn perhaps_restart(&mut self) {
        self.restarts = self.restarts.rotate_right(1);
        if self.restarts & 1 == 1 {
            self.chat = self.chat.orchestrator().resume(serde_json::from_value(json!(self.chat.save())).unwrap());
        }
    }

    fn send(&mut self, call: Option<&ToolCall>, text: String) {
        assert!(self.user_named_the_manual_skill || !text.contains(MANUAL), "{text}");
        self.sent.push(text.clone());
        self.messages.push((call.cloned(), text));
        if self.has_body("test-first") {
            self.blocked_batches = 0;
        }
    }

    fn has(&self, text: &str) -> bool {
        self.messages.iter().any(|(_, message)| message.contains(text))
    }

    fn has_body(&self, name: &str) -> bool {
        let library = self.chat.orchestrator().library();
        self.has(&library.body(library.find(name).unwrap()).unwrap())
    }

    /// A skill is loaded exactly while its body is there, and listed only while its description is.
    fn check_claims(&self) {
        for (id, skill) in self.chat.orchestrator().library().iter() {
            assert_eq!(self.chat.context().is_loaded(id), self.has_body(skill.name()), "{}", skill.name());
            assert!(!self.chat.context().is_listed(id) || self.has(&format!("- {}: ", skill.name())));
        }
    }

    fn tell_the_context(&mut self) -> Option<String> {
        self.chat.context_changed(self.messages.iter().map(|(call, text)| match call {
            Some(call) => Message::result(call, text),
            None => text.into(),
        }))
    }

    fn apply(&mut self, event: &Event) {
        match event {
            Event::Prompt(text, name) => {
                let prompt = name.map_or(text.to_string(), |name| format!("{text} [[skill:{name}]]"));
                let message = self.chat.on_prompt(&prompt).message(&prompt);
                assert_eq!(message.is_err(), *name == Some("nothing"));
                self.user_named_the_manual_skill |= *name == Some(MANUAL);
                message.into_iter().for_each(|message| self.send(None, message));
                assert!(name.is_none_or(|name| name == "nothing" || self.has_body(name)));
            }
            Event::Batch(calls) => self.batch(calls),
            Event::Group(group) => self.chat.set_group(*group).unwrap(),
            Event::Compact(kept) => {
                let all = std::mem::take(&mut self.messages).into_iter().enumerate();
                let (kept, dropped): (Vec<_>, Vec<_>) = all.partition(|(at, _)| kept >> (at % 32) & 1 == 1);
                let summary: Vec<_> = dropped.iter().filter_map(|(_, (_, text))| text.lines().next()).collect();
                self.messages.push((None, summary.join("\n")));
                self.messages.extend(kept.into_iter().map(|(_, message)| message));
                self.tell_the_context().into_iter().for_each(|note| self.send(None, note));
            }
            Event::Resume(with_context) => {
                let state = if *with_context { self.chat.save() } else { self.chat.save_without_context() };
                self.chat = self.chat.orchestrator().resume(serde_json::from_value(json!(state)).unwrap());
                if !with_context {
                    self.tell_the_context();
                }
            }
        }
    }

    fn batch(&mut self, calls: &[Call]) {
        self.chat.step();
        let had_read = self.has_body("test-first");
        let mut was_blocked = false;
        for kind in calls {
            let (call, output) = kind.made();
            let call = call.with_id(self.sent.len().to_string());
            self.perhaps_restart();
            if let Verdict::Block(reason) = self.chat.before_tool(&call) {
                assert!(!had_read);
                was_blocked = true;
                self.send(Some(&call), reason);
                continue;
            }
            let result = self.chat.call_tool(&call).unwrap_or(output);
            self.perhaps_restart();
            let smaller = self.chat.after_tool(&call, &result);
            assert!(smaller.is_none() || matches!(kind, Call::Tests(_)), "only test runs are cut");
            if call.nested {
                continue;
            }
            self.send(Some(&call), smaller.clone().unwrap_or(result.text));
            match kind {
                Call::Load(name) if !result.is_error => assert!(self.has_body(name)),
                Call::Tests(failing) => {
                    assert!(self.has(&format!("broken_{failing} ... FAILED")), "the cause is in context");
                    assert!(
                        smaller.is_none_or(|text| retrieve(&mut self.chat, &text, 8).text.contains("case_7 ... ok"))
                    );
                    // Retrievals make the saver gentler, which is not what is tested here.
                    self.chat.hooks::<saver::SaverHooks>().unwrap().clear();
                }
                _ => {}
            }
        }
        self.blocked_batches += usize::from(was_blocked && !self.has_body("test-first"));
        assert!(self.blocked_batches <= 2, "no gate blocks for ever");
    }
}

impl Call {
    /// The call, and what the host's own tool would answer.
    fn made(&self) -> (ToolCall, ToolResult) {
        match *self {
            Self::Search(query) => (ToolCall::new("skill_search", json!({ "query": query })), ToolResult::default()),
            Self::Load(name) => (ToolCall::new("skill", json!({ "name": name })), ToolResult::default()),
            Self::Write => (ToolCall::new("write", json!({})), ToolResult::ok("Written.")),
            Self::Tests(failing) => test_run(failing),
            Self::NestedTests(failing) => (test_run(failing).0.nested(), test_run(failing).1),
            Self::Read(name, whole) => {
                let path = format!("{SKILLS}/{name}/SKILL.md");
                let text = std::fs::read_to_string(&path).unwrap();
                let end = if whole { text.len() } else { text.len() - 20 };
                (ToolCall::new("read", json!({ "path": path })), ToolResult::ok(&text[..end]))
            }
        }
    }
}

static PLAIN: LazyLock<Orchestrator> = LazyLock::new(|| orchestrator(Orchestrator::builder(), false));
static TROUBLED: LazyLock<Orchestrator> =
    LazyLock::new(|| orchestrator(Orchestrator::builder().plugin(Broken { panics: true, is_advisory: true }), true));

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// No byte changes for an advisory plugin that panics, for the order of the catalog, or for a save and a resume
    /// at any point.
    #[test]
    fn the_five_rules_hold(events in events(), restarts: u64) {
        prop_assert_eq!(Host::run(&PLAIN, &events, 0), Host::run(&TROUBLED, &events, restarts));
    }

    #[test]
    fn no_line_panics_a_command_or_its_completion(line in "[/:]?(skill|skill-profile|cue|Data|\\PC{0,3})?[: \n]?(\\PC{0,4}|release|on)[ \n:]?\\PC{0,4}") {
        let mut chat = PLAIN.conversation();
        prop_assert!(chat.complete(&line, 3).is_none_or(|found| line.ends_with(&found.replaces) && found.items.len() <= 3));
        prop_assert!(chat.command(&line).is_none() || line.trim_start().starts_with('/'));
    }
}
