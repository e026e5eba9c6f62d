//! The plugin that counts how often the user asks for each skill.

use std::collections::BTreeSet;

use serde_json::Value;
use skill_core::find_references;
use skill_core::{Context, HookResult, Hooks, Plugin, Reaction};
use skill_scope::{Edit, Store};

#[derive(Clone)]
pub(crate) struct UsageCounter(pub(crate) Store);

impl Plugin for UsageCounter {
    fn name(&self) -> &str {
        "usage"
    }

    fn start(&self, _saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(self.clone()))
    }
}

impl Hooks for UsageCounter {
    fn on_prompt(&mut self, prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        let library = cx.library();
        let named = find_references(prompt).into_iter().filter_map(|reference| library.find_typed(reference.name?));
        let skills: BTreeSet<_> = named.map(|skill| library[skill].name().to_owned()).collect();
        if !skills.is_empty() {
            self.0.apply(&Edit::CountUses { skills: skills.into_iter().collect() })?;
        }
        Ok(Reaction::Pass)
    }
}
