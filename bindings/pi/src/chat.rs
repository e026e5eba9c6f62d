//! One of Pi's sessions: its commands and its state.

use napi::Result;
use napi_derive::napi;
use serde_json::Value;
use skill_orchestrator::cue::CueHooks;
use skill_orchestrator::manager::Manager;
use skill_orchestrator::{Command, Conversation, Outbox, State, Tier};

use crate::snapshot::Snapshot;
use crate::{thrown, to_js};

#[napi]
pub struct Chat {
    pub(crate) inner: Conversation,
    pub(crate) outbox: Outbox,
    /// While the manager is open.
    pub(crate) manager: Option<Manager>,
}

#[napi]
impl Chat {
    #[napi(catch_unwind)]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot(self.inner.orchestrator().clone())
    }

    #[napi(catch_unwind)]
    pub fn move_to(&mut self, snapshot: &Snapshot) {
        self.inner.move_to(&snapshot.0);
    }

    #[napi(catch_unwind)]
    pub fn save(&self) -> Result<String> {
        serde_json::to_string(&self.inner.save_without_context()).map_err(thrown)
    }

    #[napi(catch_unwind)]
    pub fn resume(&mut self, state: Option<String>) -> Result<()> {
        let state: Option<State> = state.map(|state| serde_json::from_str(&state)).transpose().map_err(thrown)?;
        self.inner = self.inner.orchestrator().resume(state.unwrap_or_default());
        Ok(())
    }

    #[napi(catch_unwind)]
    pub fn take_events(&mut self) -> Result<Value> {
        to_js(self.inner.take_events())
    }

    #[napi(catch_unwind)]
    pub fn take_diagnostics(&mut self) -> Vec<String> {
        self.inner.take_diagnostics().iter().map(ToString::to_string).collect()
    }

    #[napi(catch_unwind)]
    pub fn system_prompt(&self) -> &str {
        self.inner.system_prompt()
    }

    #[napi(catch_unwind)]
    pub fn shows_cues(&mut self) -> bool {
        self.inner.hooks::<CueHooks>().is_some_and(|cues| cues.is_verbose())
    }

    /// Each skill that the last prompt's cue told the model to load, with the reason.
    #[napi(catch_unwind)]
    pub fn directives(&mut self) -> Vec<String> {
        let hits = self.inner.hooks::<CueHooks>().map(|cues| cues.last_cue().hits).unwrap_or_default();
        hits.iter().filter(|hit| hit.tier == Tier::Strong).map(|hit| format!("{} ({})", hit.name, hit.reason)).collect()
    }

    #[napi(catch_unwind)]
    pub fn commands(&self) -> Result<Value> {
        to_js(Command::ALL)
    }

    #[napi(catch_unwind)]
    pub fn command(&mut self, line: String) -> Result<Value> {
        to_js(self.inner.command(&line))
    }

    #[napi(catch_unwind)]
    pub fn complete(&self, typed: String, limit: u32) -> Result<Value> {
        to_js(self.inner.complete(&typed, limit as usize))
    }
}
