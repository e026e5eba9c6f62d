//! A host's own parts, tenants and names, each through the facade.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde_json::json;
use skill_orchestrator::*;

use crate::{builder, listed, load, search};

/// A catalog and a router on a service that can be down.
#[derive(Clone)]
struct Remote {
    skills: Vec<Skill>,
    is_down: Arc<AtomicBool>,
}

impl Remote {
    fn new() -> Self {
        Self { skills: vec![Skill::new("refund", "Refund an order")], is_down: Arc::default() }
    }

    fn answer<T>(&self, value: T) -> Result<T, CatalogError> {
        if self.is_down.load(Relaxed) { Err(CatalogError::other("no route to db://admin:made-up")) } else { Ok(value) }
    }
}

impl Catalog for Remote {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    fn body(&self, _: &Skill) -> Result<String, CatalogError> {
        self.answer("Fill in {baseDir}/forms/refund.txt.".into())
    }

    fn files(&self, _: &Skill) -> Result<Vec<String>, CatalogError> {
        self.answer(vec!["forms/refund.txt".into()])
    }

    fn read_file(&self, _: &Skill, path: &str) -> Result<Option<Vec<u8>>, CatalogError> {
        assert!(!path.contains(".."));
        self.answer((path == "forms/refund.txt").then(|| "Order number:".into()))
    }
}

impl Router for Remote {
    fn search(&self, _: &Query<'_>) -> Result<Vec<Hit>, CatalogError> {
        self.answer(vec![Hit::new(SkillId::new(0), 1.0, Tier::Strong)])
    }
}

fn file(chat: &mut Conversation, path: &str) -> ToolResult {
    chat.call_tool(&ToolCall::new("skill", json!({ "name": "refund", "file": path }))).unwrap()
}

#[test]
fn an_outage_is_told_to_the_user_alone_and_is_recovered_from() {
    let remote = Remote::new();
    let router = remote.clone();
    let builder = Orchestrator::builder().catalog(remote.clone()).router(move |_| router.clone());
    let mut chat = builder.build().unwrap().conversation();

    remote.is_down.store(true, Relaxed);
    assert_eq!(chat.on_prompt("refund it").note, None);
    for text in [search(&mut chat, "refund"), load(&mut chat, "refund").text, file(&mut chat, "forms/refund.txt").text]
    {
        assert!(text.contains("try again later") && !text.contains("made-up"), "{text}");
    }
    assert!(chat.take_diagnostics()[0].cause.contains("made-up"));

    remote.is_down.store(false, Relaxed);
    assert!(chat.on_prompt("refund it").note.is_some());
    assert!(load(&mut chat, "refund").text.contains("./forms/refund.txt"));
}

#[test]
fn the_model_reads_a_skills_files_through_the_skill_tool() {
    let mut chat = Orchestrator::builder().catalog(Remote::new()).build().unwrap().conversation();
    assert_eq!(file(&mut chat, "./forms/refund.txt").text, "Order number:");
    for path in ["forms/other.txt", "../other/SKILL.md"] {
        let refusal = file(&mut chat, path);
        assert!(refusal.is_error && refusal.text.ends_with("Its files: forms/refund.txt"), "{}", refusal.text);
    }
    assert!(file(&mut chat, "").text.starts_with("<skill"));
}

/// All that a conversation says when it is asked about `root-cause` in every way.
fn all_answers(orchestrator: &Orchestrator) -> Vec<String> {
    let mut chat = orchestrator.conversation();
    vec![
        load(&mut chat, "ci-triage").text,
        load(&mut chat, "root-cause").text,
        load(&mut chat, "root-caus").text,
        format!("{:?}", chat.on_prompt("[[skill:root-cause]]")),
        format!("{:?}", chat.on_prompt("[[skill:root-caus]]")),
        format!("{:?}", chat.command("/skill:root-caus")),
        format!("{:?}", chat.complete(":root-c", 5)),
        format!("{:?}", chat.complete("/skill:root-c", 5)),
        format!("{:?}", chat.load("root-cause")),
    ]
}

#[test]
fn a_skill_that_a_tenant_lacks_answers_as_one_that_is_not_installed() {
    let shared = builder().build().unwrap();
    let tenant = shared.only(|skill| skill.name() != "root-cause").unwrap().reload().unwrap();
    let others = shared.library().iter().filter(|(_, skill)| skill.name() != "root-cause");
    let others = others.map(|(id, skill)| (skill.clone(), shared.library().body(id).unwrap()));
    let without = Orchestrator::builder().catalog(others.collect::<MemoryCatalog>()).build().unwrap();
    assert_eq!(all_answers(&tenant), all_answers(&without));

    let task = shared.library()[shared.find("root-cause").unwrap()].description();
    let mut chat = tenant.conversation();
    let said =
        format!("{:?} {} {}", chat.on_prompt(task), search(&mut chat, task), tenant.library().passed_over().len());
    assert!(!said.contains("root-cause"), "{said}");
    assert_eq!(listed(&search(&mut shared.conversation(), task))[0], "root-cause");
}

#[test]
fn two_tenants_may_each_have_a_skill_of_one_name() {
    let skills = ["shop", "bank"].map(|pack| (Skill::new("refund", "Refund an order").with_pack(pack), pack));
    let shared = Orchestrator::builder().catalog(MemoryCatalog::from_iter(skills)).build().unwrap();
    for pack in ["shop", "bank"] {
        let mut chat = shared.only(move |skill| skill.pack() == Some(pack)).unwrap().conversation();
        assert_eq!(listed(&search(&mut chat, "refund")).len(), 1);
        assert!(load(&mut chat, "refund").text.contains(&format!("\n{pack}\n")));
    }
}

struct EverythingNeedsTheChangelog(Library);

impl Resolver for EverythingNeedsTheChangelog {
    fn edges(&self, _: SkillId) -> Result<Edges, CatalogError> {
        let mut edges = Edges::default();
        edges.required.extend(self.0.find("changelog"));
        Ok(edges)
    }
}

#[test]
fn a_resolver_of_your_own_decides_what_loads() {
    let builder = builder().resolver(|library| EverythingNeedsTheChangelog(library.clone()));
    let text = load(&mut builder.build().unwrap().conversation(), "ci-triage").text;
    assert!(text.contains("# Changelog") && !text.contains("# Root cause"));
}

#[test]
fn a_host_renames_the_tools_in_every_text() {
    let names = ToolNames {
        search: "find".into(),
        load: "open".into(),
        retrieve: "expand".into(),
        tool_search: "more".into(),
        ..Default::default()
    };
    let mut settings = cue::Settings::default();
    settings.gates.push(cue::ReadBeforeUse::new("test-first", ["write"]));
    let builder = builder().tool_names(names).cue_settings(settings).token_saver(true);
    let mut chat = builder.clone().build().unwrap().conversation();
    let (call, result) = crate::test_run(0);
    let texts = [
        format!("{} {:?}", chat.system_prompt(), chat.tools()),
        chat.on_prompt("why is CI red?").note.unwrap(),
        format!("{:?}", chat.before_tool(&ToolCall::new("write", json!({})))),
        chat.call_tool(&ToolCall::new("find", json!({ "query": "release" }))).unwrap().text,
        chat.call_tool(&ToolCall::new("open", json!({ "name": "zzz" }))).unwrap().text,
        chat.after_tool(&call, &result).unwrap(),
    ];
    for (text, old) in texts.iter().flat_map(|text| ["skill_search", "`skill`", "token_"].map(|old| (text, old))) {
        assert!(!text.contains(old), "{old} in {text}");
    }
    assert_eq!(
        builder.stub("Use find.").token_saver(false).build().unwrap().conversation().system_prompt(),
        "Use find."
    );
}

#[test]
fn events_say_what_happened_in_order() {
    let gate =
        gate_fn("no-rm", |call, _| if call.name == "rm" { Verdict::Block("No.".into()) } else { Verdict::Allow });
    let mut chat = builder().gate(gate).token_saver(true).build().unwrap().conversation();
    let _ = chat.on_prompt("speed up this slow SQL query");
    load(&mut chat, "sql-tuning");
    let _ = chat.before_tool(&ToolCall::new("rm", json!({})));
    let (call, result) = crate::test_run(0);
    chat.after_tool(&call, &result);

    let events = chat.take_events();
    let mut kinds: Vec<_> = events.iter().map(|event| json!(event)["type"].clone()).collect();
    kinds.dedup();
    assert_eq!(kinds, ["cued", "loaded", "blocked", "cut"]);
    assert!(matches!(&events[0], Event::Cued { skill, tier: Tier::Strong, .. } if skill == "sql-tuning"));
    assert_eq!(chat.take_events(), []);
}
