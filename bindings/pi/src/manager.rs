//! What the manager overlay draws, and the changes that it makes.

use napi::Result;
use napi_derive::napi;
use serde_json::Value;
use skill_orchestrator::Conversation;
use skill_orchestrator::manager::{self, Manager, Overview};

use crate::chat::Chat;
use crate::{from_js, thrown, to_js};

#[napi]
impl Chat {
    #[napi(catch_unwind)]
    pub fn scope(&self) -> String {
        manager::scope_label(&self.inner)
    }

    #[napi(catch_unwind)]
    pub fn overview(&self) -> Result<Value> {
        to_js(Overview::of(&self.inner))
    }

    #[napi(catch_unwind)]
    pub fn page(&mut self, filter: Value, first: u32, length: u32) -> Result<Value> {
        let (manager, chat) = self.manager();
        to_js(manager.page(chat, &from_js(filter)?, first as usize..first.saturating_add(length) as usize))
    }

    #[napi(catch_unwind)]
    pub fn pinnable(&mut self, filter: Value) -> Result<Vec<String>> {
        let (manager, chat) = self.manager();
        Ok(manager.pinnable(chat, &from_js(filter)?))
    }

    /// The names of all the skills in a list.
    #[napi(catch_unwind)]
    pub fn listed(&mut self, filter: Value) -> Result<Vec<String>> {
        let (manager, chat) = self.manager();
        let skills = manager.skills(chat, &from_js(filter)?).iter();
        Ok(skills.map(|&skill| chat.context().library()[skill].name().to_owned()).collect())
    }

    #[napi(catch_unwind)]
    pub fn suggest_groups(&self, count: Option<u32>) -> Result<Value> {
        to_js(self.inner.orchestrator().suggest_groups(count.map(|count| count as usize)))
    }

    #[napi(catch_unwind)]
    pub fn accept_groups(&mut self, groups: Value) -> Result<()> {
        let organised = self.inner.orchestrator().accept_groups(&from_js::<Vec<_>>(groups)?).map_err(thrown)?;
        self.inner.move_to(&organised);
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn needs(&self, skill: String) -> Vec<String> {
        manager::needs(&self.inner, &skill)
    }

    #[napi(catch_unwind)]
    pub fn body(&mut self, skill: String) -> Result<String> {
        self.manager().0.body(&skill).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn path(&self, skill: String) -> Result<String> {
        let orchestrator = self.inner.orchestrator();
        let path = orchestrator.library()[orchestrator.find(&skill).map_err(thrown)?].path();
        Ok(path.ok_or_else(|| thrown("this skill has no file"))?.to_string_lossy().into_owned())
    }

    #[napi(catch_unwind)]
    pub fn edit(&mut self, edit: Value) -> Result<()> {
        self.inner.edit(&from_js(edit)?).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn activate(&mut self, group: Option<String>) -> Result<()> {
        self.inner.set_group(group.as_deref()).map_err(thrown)
    }

    /// Frees what the lists have kept.
    #[napi(catch_unwind)]
    pub fn close_manager(&mut self) {
        self.manager = None;
    }

    fn manager(&mut self) -> (&mut Manager, &Conversation) {
        (self.manager.get_or_insert_with(|| Manager::new(&self.inner)), &self.inner)
    }
}
