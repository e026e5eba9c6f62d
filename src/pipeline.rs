//! Running plugins' hooks in order, so that a failure in one costs only its own part in that event.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use skill_core::{Context, Diagnostic, HookResult, Hooks, Plugin, SkillId};

/// Runs a plugin's code. An error or a panic comes back as a diagnostic that names the plugin and the hook.
pub(crate) fn contain<T>(plugin: &str, hook: &str, run: impl FnOnce() -> HookResult<T>) -> Result<T, Diagnostic> {
    let cause = match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(panic) => {
            let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
            format!("panicked: {}", message.unwrap_or("no message"))
        }
    };
    Err(Diagnostic::new(format!("plugin {plugin} failed in {hook}: {cause}")))
}

/// One plugin's hooks in one conversation.
pub(crate) struct Slot {
    plugin: Arc<dyn Plugin>,
    hooks: Box<dyn Hooks>,
    /// What the hooks carried on from. It is saved again if they fail to save.
    origin: Option<Value>,
    /// Why they failed to, until that is reported.
    save_fault: OnceLock<Diagnostic>,
}

impl Slot {
    /// Starts `plugin`, afresh if it cannot carry on from `saved`.
    fn start(plugin: &Arc<dyn Plugin>, saved: Option<&Value>, cx: &mut Context) -> Option<Self> {
        match contain(plugin.name(), "start", || plugin.start(saved)) {
            Ok(hooks) => {
                Some(Self { plugin: plugin.clone(), hooks, origin: saved.cloned(), save_fault: OnceLock::new() })
            }
            Err(diagnostic) => {
                cx.warn(diagnostic);
                saved.and_then(|_| Self::start(plugin, None, cx))
            }
        }
    }

    pub(crate) fn name(&self) -> &str {
        self.plugin.name()
    }

    /// Runs one hook. `None` means that it failed, which `cx` has been told.
    pub(crate) fn run<T>(
        &mut self,
        hook: &str,
        cx: &mut Context,
        run: impl FnOnce(&mut dyn Hooks, &mut Context) -> HookResult<T>,
    ) -> Option<T> {
        contain(self.plugin.name(), hook, || run(&mut *self.hooks, cx)).map_err(|diagnostic| cx.warn(diagnostic)).ok()
    }

    fn report(&mut self, cx: &mut Context) {
        self.save_fault.take().into_iter().for_each(|fault| cx.warn(fault));
    }

    fn save(&self) -> Option<(String, Value)> {
        let saved = contain(self.name(), "save", || Ok(self.hooks.save())).unwrap_or_else(|fault| {
            self.save_fault.get_or_init(|| fault);
            self.origin.clone()
        });
        Some((self.name().to_owned(), saved?))
    }
}

/// The hooks of one conversation.
#[derive(Default)]
pub(crate) struct Pipeline {
    pub(crate) slots: Vec<Slot>,
    /// The hooks of plugins that were switched off. They carry on, with what they hold in memory, if switched on again.
    parked: Vec<Slot>,
    /// What was saved by plugins that have not started here. It is saved again, for when they do.
    unclaimed: BTreeMap<String, Value>,
}

impl Pipeline {
    pub(crate) fn new(saved: BTreeMap<String, Value>) -> Self {
        Self { unclaimed: saved, ..Self::default() }
    }

    /// Makes `plugins` the ones that run. A plugin that was here keeps its hooks, and one that replaces a plugin of
    /// the same name starts from what that one saves.
    pub(crate) fn run_only(&mut self, plugins: &[Arc<dyn Plugin>], cx: &mut Context) {
        self.parked.append(&mut self.slots);
        for plugin in plugins {
            let earlier =
                self.parked.iter().position(|slot| slot.name() == plugin.name()).map(|at| self.parked.remove(at));
            self.slots.extend(match earlier {
                Some(slot) if Arc::ptr_eq(&slot.plugin, plugin) => Some(slot),
                Some(mut slot) => {
                    let saved = slot.save().map(|(_, saved)| saved);
                    slot.report(cx);
                    Slot::start(plugin, saved.as_ref(), cx)
                }
                None => Slot::start(plugin, self.unclaimed.remove(plugin.name()).as_ref(), cx),
            });
        }
    }

    pub(crate) fn announce(&mut self, loaded: &[SkillId], cx: &mut Context) {
        for &skill in loaded {
            for slot in &mut self.slots {
                slot.run("skill_loaded", cx, |hooks, cx| hooks.skill_loaded(skill, cx));
            }
        }
    }

    /// Tells `cx` of the failures of [`save`](Self::save), which cannot itself.
    pub(crate) fn report(&mut self, cx: &mut Context) {
        self.slots.iter_mut().chain(&mut self.parked).for_each(|slot| slot.report(cx));
    }

    pub(crate) fn find<T: Hooks>(&mut self) -> Option<&mut T> {
        self.slots.iter_mut().find_map(|slot| (&mut *slot.hooks as &mut dyn Any).downcast_mut())
    }

    pub(crate) fn save(&self) -> BTreeMap<String, Value> {
        let mut saved = self.unclaimed.clone();
        saved.extend(self.slots.iter().chain(&self.parked).filter_map(Slot::save));
        saved
    }
}
