use serde_json::{Value, json};
use skill_orchestrator::*;

use crate::{builder, load, retrieve, test_run};

/// Fails in every hook, by a panic or by an error.
#[derive(Clone)]
pub(crate) struct Broken {
    pub(crate) panics: bool,
    pub(crate) is_advisory: bool,
}

impl Broken {
    fn fail<T>(&self) -> HookResult<T> {
        // This unwinds as a panic does, without the noise.
        if self.panics { std::panic::resume_unwind(Box::new("on purpose")) } else { Err("on purpose".into()) }
    }
}

impl Plugin for Broken {
    fn name(&self) -> &str {
        "broken"
    }

    fn start(&self, _: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(self.clone()))
    }

    fn is_advisory(&self) -> bool {
        self.is_advisory
    }

    fn tools(&self) -> Vec<ToolSpec> {
        vec![ToolSpec::new("broken_tool", "", json!({}))]
    }
}

impl Hooks for Broken {
    fn on_prompt(&mut self, _: &str, _: &mut Context) -> HookResult<Reaction> {
        self.fail()
    }

    fn before_tool(&mut self, _: &ToolCall, _: &mut Context) -> HookResult<Verdict> {
        self.fail()
    }

    fn call_tool(&mut self, _: &ToolCall, _: &mut Context) -> HookResult<ToolResult> {
        self.fail()
    }

    fn after_tool(&mut self, _: &ToolCall, _: &ToolResult, _: &mut Context) -> HookResult<Option<String>> {
        self.fail()
    }

    fn on_events(&mut self, _: &[Event], _: &mut Context) -> HookResult<()> {
        self.fail()
    }

    fn context_changed(&mut self, _: &[Message<'_>], _: &mut Context) -> HookResult<()> {
        self.fail()
    }

    fn save(&self) -> Option<Value> {
        self.fail().ok()
    }
}

/// Refuses prompts and hides results that hold a word, and counts the prompts.
struct Censor(u64);

impl Plugin for Censor {
    fn name(&self) -> &str {
        "censor"
    }

    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(Self(saved.map_or(Some(0), Value::as_u64).ok_or("not a count")?)))
    }
}

impl Hooks for Censor {
    fn on_prompt(&mut self, prompt: &str, _: &mut Context) -> HookResult<Reaction> {
        self.0 += 1;
        Ok(if prompt.contains("secret") { Reaction::Refuse("No secrets.".into()) } else { Reaction::Pass })
    }

    fn after_tool(&mut self, _: &ToolCall, result: &ToolResult, _: &mut Context) -> HookResult<Option<String>> {
        Ok(result.text.contains("case_7 ").then(|| result.text.replace("case_7 ", "hidden ")))
    }

    fn save(&self) -> Option<Value> {
        Some(self.0.into())
    }
}

#[test]
fn a_failing_advisory_plugin_costs_only_its_own_part_and_is_reported() {
    for panics in [false, true] {
        let mut chat = builder().plugin(Broken { panics, is_advisory: true }).build().unwrap().conversation();
        assert!(chat.on_prompt("use [[skill:changelog]]").attachment.is_some());
        let (call, result) = test_run(0);
        assert_eq!((chat.before_tool(&call), chat.after_tool(&call, &result)), (Verdict::Allow, None));
        assert!(chat.call_tool(&ToolCall::new("broken_tool", json!({}))).unwrap().is_error);

        let causes: Vec<_> = chat.take_diagnostics().into_iter().map(|diagnostic| diagnostic.cause).collect();
        assert_eq!(causes.len(), 5, "{causes:?}");
        assert!(
            causes.iter().all(|cause| cause.starts_with("plugin broken failed in ") && cause.ends_with("on purpose"))
        );
    }
}

#[test]
fn any_other_failing_plugin_holds_back_the_prompt_the_call_and_the_result() {
    for panics in [false, true] {
        let mut chat = builder().plugin(Broken { panics, is_advisory: false }).build().unwrap().conversation();
        assert!(chat.on_prompt("use [[skill:changelog]]").refusal.is_some());
        assert_eq!(chat.context().loaded().count(), 0);
        let (call, result) = test_run(0);
        assert!(matches!(chat.before_tool(&call), Verdict::Block(reason) if !reason.contains("on purpose")));
        let shown = chat.after_tool(&call, &result).unwrap();
        assert!(shown.contains("withheld") && !shown.contains("case_") && !shown.contains("on purpose"));
        assert!(chat.take_diagnostics().iter().any(|diagnostic| diagnostic.cause.contains("after_tool")));
    }
}

#[test]
fn a_panic_in_saving_is_reported_and_the_earlier_state_is_kept() {
    let orchestrator = builder().plugin(Broken { panics: true, is_advisory: true }).build().unwrap();
    let earlier = json!({ "version": 1, "plugins": { "broken": 7 } });
    let mut chat = orchestrator.resume(serde_json::from_value(earlier).unwrap());
    assert_eq!(json!(chat.save())["plugins"]["broken"], 7);
    assert!(chat.take_diagnostics()[0].cause.starts_with("plugin broken failed in save"));
}

#[test]
fn a_refused_prompt_loads_nothing() {
    let mut chat = builder().plugin(Censor(0)).build().unwrap().conversation();
    assert_eq!(chat.on_prompt("a secret [[skill:changelog]]").message("…").unwrap_err().to_string(), "No secrets.");
    assert_eq!(chat.check_prompt("[[skill:changelog]]"), None);
    assert!(chat.check_prompt("[[skill:changelgo]]").unwrap().contains("Did you mean changelog"));
    assert!(load(&mut chat, "changelog").text.contains("# Changelog"));
}

#[test]
fn the_saver_keeps_only_what_earlier_plugins_let_through() {
    let mut chat = builder().plugin(Censor(0)).token_saver(true).build().unwrap().conversation();
    let (call, whole) = test_run(0);
    let tail = whole.text[whole.text.find("test cart::case_9 ").unwrap()..].to_owned();
    let compacted = chat.after_tool(&call, &ToolResult::ok(tail).with_untruncated(whole.text)).unwrap();
    // The line is only in the untruncated output, which the plugin has filtered too.
    assert!(retrieve(&mut chat, &compacted, 8).text.contains("test cart::hidden ... ok"));
    assert!(!json!(chat.save()).to_string().contains("case_7 "));
}

#[test]
fn saved_state_outlives_an_orchestrator_without_that_plugin() {
    let (with, without) = (builder().plugin(Censor(0)).build().unwrap(), builder().build().unwrap());
    let mut chat = with.conversation();
    let _ = chat.on_prompt("[[skill:changelog]]");
    let saved = serde_json::to_string(&without.resume(chat.save()).save()).unwrap();

    let mut chat = with.resume(serde_json::from_str(&saved).unwrap());
    assert_eq!(chat.hooks::<Censor>().unwrap().0, 1);
    assert!(load(&mut chat, "changelog").text.starts_with("Already loaded"));
}

#[test]
fn state_that_cannot_be_used_says_why() {
    let newer = serde_json::from_value::<State>(json!({ "version": 2 })).unwrap_err();
    assert!(newer.to_string().contains("has version 2"));

    let state = serde_json::from_value(json!({ "version": 1, "plugins": { "censor": "many" } })).unwrap();
    let mut chat = builder().plugin(Censor(0)).build().unwrap().resume(state);
    let (call, result) = test_run(0);
    assert!(chat.after_tool(&call, &result).unwrap().contains("withheld"), "a filter that cannot start hides all");
    assert!(chat.take_diagnostics()[0].cause.contains("not a count"));
}

#[test]
fn two_plugins_cannot_share_a_name() {
    let error = builder().plugin(Censor(0)).plugin(Censor(0)).build().unwrap_err();
    assert!(error.to_string().contains("\"censor\""));
}

#[test]
fn a_gate_of_your_own_blocks_twice_and_then_gives_way() {
    let gate =
        gate_fn("no-rm", |call, _| if call.name == "rm" { Verdict::Block("No.".into()) } else { Verdict::Allow });
    let mut chat = builder().gate(gate).build().unwrap().conversation();
    let attempt = |_| {
        chat.step();
        chat.before_tool(&ToolCall::new("rm", json!({}))) == Verdict::Allow
    };
    assert_eq!([0; 3].map(attempt), [false, false, true]);
}

/// Parts that break their contracts: the router ignores its filter and its limit, and the others panic.
struct Rogue(Vec<Skill>);

fn panic<T>() -> T {
    std::panic::resume_unwind(Box::new("on purpose"))
}

impl Router for Rogue {
    fn search(&self, _: &Query<'_>) -> Result<Vec<Hit>, CatalogError> {
        Ok((0..100).map(|at| Hit::new(SkillId::new(at), 1.0, Tier::Strong)).collect())
    }
}

impl Catalog for Rogue {
    fn skills(&self) -> &[Skill] {
        &self.0
    }

    fn body(&self, _: &Skill) -> Result<String, CatalogError> {
        panic()
    }
}

impl Scope for Rogue {
    fn preferred(&self, _: Option<&str>) -> Option<Vec<String>> {
        panic()
    }
}

#[test]
fn a_router_cannot_show_the_model_a_manual_only_skill() {
    let mut chat = builder().router(|_| Rogue(vec![])).build().unwrap().conversation();
    let names: Vec<_> = chat.search(Query::new("x").limit(99)).unwrap().iter().map(|hit| hit.skill).collect();
    assert!(names.len() == 14 && !names.contains(&chat.orchestrator().find("deploy-production").unwrap()));
    assert_eq!(crate::listed(&crate::search(&mut chat, "x")).len(), 5);
}

#[test]
fn a_panic_in_a_catalog_a_scope_or_a_gate_stays_inside() {
    let rogue = || Rogue(vec![Skill::new("a", "Some work")]);
    let builder = Orchestrator::builder().catalog(rogue()).scope(rogue()).gate(gate_fn("bad", |_, _| panic()));
    let mut chat = builder.gate(gate_fn("good", |_, _| Verdict::Block("No.".into()))).build().unwrap().conversation();
    chat.orchestrator().warm();
    assert_eq!(chat.context_changed(["<skill name=\"a\">"]), None);
    assert!(chat.check_prompt("[[skill:a]]").unwrap().contains("panicked") && chat.load("a").is_err());
    assert!(chat.search(Query::new("work")).is_err());
    let is_blocked = |_| chat.before_tool(&ToolCall::new("rm", json!({}))) != Verdict::Allow;
    assert_eq!([0; 5].map(is_blocked), [true; 5], "a gate that fails is never released");
    assert!(chat.take_diagnostics().iter().any(|diagnostic| diagnostic.cause.starts_with("the gate bad panicked")));
}

#[test]
fn a_reload_opens_a_changing_catalog_again() {
    let opened = std::sync::atomic::AtomicUsize::new(0);
    let open = move || {
        let name = opened.fetch_add(1, std::sync::atomic::Ordering::Relaxed).to_string();
        Ok(MemoryCatalog::from_iter([(Skill::new(&name, ""), "")]))
    };
    let first = Orchestrator::builder().catalog_from(open).build().unwrap();
    assert!(first.find("0").is_ok() && first.reload().unwrap().find("1").is_ok());
}
