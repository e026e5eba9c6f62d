//! A host just large enough to run one plugin.

use std::any::Any;
use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use skill_core::{
    Everything, Hit, Hooks, Library, Memory, MemoryCatalog, NoDependencies, Plugin, Query, Reaction, Router, Scope,
    Services, Skill, SkillId, Tier, ToolCall, Tracker, Verdict,
};
use skill_cue::{Index, Ledger, Settings};

pub(crate) fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub(crate) fn settings(value: Value) -> Settings {
    let mut settings = Settings::default();
    assert_eq!(settings.merge(value.as_object().unwrap()), []);
    settings
}

pub(crate) fn library(skills: impl IntoIterator<Item = Skill>) -> Library {
    let with_body = |skill: Skill| (skill.clone(), format!("The steps of {}.", skill.name()));
    Library::new(skills.into_iter().map(with_body).collect::<MemoryCatalog>()).unwrap()
}

/// Seven skills that the model may see, and the manual-only `secret`.
pub(crate) fn birds() -> Library {
    let names = ["auk", "crow", "dove", "emu", "finch", "gull", "heron", "secret"];
    library(names.map(|name| Skill::new(name, &format!("All about the {name}.")).with_manual(name == "secret")))
}

/// Ranks the skills that a prompt names in that order: `name!` is strong, and `name?` is possible.
pub(crate) struct Dictated(pub(crate) Library);

impl Router for Dictated {
    fn search(&self, query: &Query<'_>) -> Result<Vec<Hit>, skill_core::Error> {
        let hit = |(rank, word): (usize, &str)| {
            let tier = if word.ends_with('!') { Tier::Strong } else { Tier::Possible };
            Some(Hit::new(self.0.find(word.strip_suffix(['!', '?'])?)?, 1.0 / (rank + 1) as f32, tier))
        };
        let hits = query.text.split(' ').enumerate().filter_map(hit);
        Ok(hits.filter(|hit| (query.filter)(hit.skill)).take(query.limit).collect())
    }
}

/// A scope of one skill.
pub(crate) struct Only(pub(crate) &'static str);

impl Scope for Only {
    fn preferred(&self, _group: Option<&str>) -> Option<Vec<String>> {
        Some(vec![self.0.to_owned()])
    }
}

pub(crate) fn services(library: &Library, scope: impl Scope + 'static, router: impl Router + 'static) -> Services {
    Services::new(library.clone(), Arc::new(scope), Arc::new(router), Arc::new(NoDependencies(library.clone())))
}

pub(crate) fn dictated(library: &Library) -> Services {
    services(library, Everything, Dictated(library.clone()))
}

pub(crate) fn indexed(library: &Library) -> Services {
    services(library, Everything, Index::new(library))
}

pub(crate) struct Chat {
    pub(crate) cx: Tracker,
    pub(crate) hooks: Box<dyn Hooks>,
    pub(crate) ledger: Option<Ledger>,
}

impl Chat {
    pub(crate) fn new(services: Services, plugin: &impl Plugin) -> Self {
        Self { cx: Tracker::new(services, Memory::default()), hooks: plugin.start(None).unwrap(), ledger: None }
    }

    /// Hands what has happened to the ledger, if there is one.
    fn publish(&mut self) {
        let events = self.cx.take_events();
        self.ledger.iter_mut().for_each(|ledger| ledger.on_events(&events, &mut self.cx).unwrap());
    }

    pub(crate) fn hooks<T: Hooks>(&mut self) -> &mut T {
        (&mut *self.hooks as &mut dyn Any).downcast_mut().unwrap()
    }

    pub(crate) fn resume(&mut self, plugin: &impl Plugin) {
        self.hooks = plugin.start(self.hooks.save().as_ref()).unwrap();
    }

    /// The note that `prompt` gets, or an empty text.
    pub(crate) fn say(&mut self, prompt: &str) -> String {
        let Reaction::Note(text) = self.hooks.on_prompt(prompt, &mut self.cx).unwrap() else { return String::new() };
        self.cx.observe((&text).into());
        self.publish();
        text
    }

    pub(crate) fn load(&mut self, name: &str) {
        let skill = self.id(name);
        let block = self.cx.library()[skill].block(&self.cx.library().body(skill).unwrap());
        self.cx.observe((&block).into());
        self.publish();
    }

    /// The reason why a call of `tool` is blocked, if it is.
    pub(crate) fn call(&mut self, tool: &str) -> Option<String> {
        let verdict = self.hooks.before_tool(&ToolCall::new(tool, json!({})), &mut self.cx).unwrap();
        self.publish();
        match verdict {
            Verdict::Allow => None,
            Verdict::Block(reason) => Some(reason),
        }
    }

    /// Like [`call`](Self::call), in a step of its own.
    pub(crate) fn attempt(&mut self, tool: &str) -> Option<String> {
        self.cx.step();
        self.call(tool)
    }

    pub(crate) fn id(&self, name: &str) -> SkillId {
        self.cx.library().find(name).unwrap()
    }

    pub(crate) fn warnings(&mut self) -> Vec<String> {
        self.cx.take_diagnostics().iter().map(ToString::to_string).collect()
    }
}
