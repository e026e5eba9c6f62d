//! Running plugins' hooks in order, and containing their failures.

use std::any::Any;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use skill_core::{Context, Diagnostic, HookResult, Hooks, Plugin};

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

/// A plugin, and whose it is.
#[derive(Clone)]
pub(crate) struct Installed {
    pub(crate) plugin: Arc<dyn Plugin>,
    /// Whether the host added it. Ours only help the model, so a conversation always goes on without one that fails.
    pub(crate) is_hosts: bool,
}

/// What one plugin saved: the results of [`Hooks::save`] and [`Hooks::save_context`].
#[derive(Clone, Default)]
pub(crate) struct Saved {
    pub(crate) state: Option<Value>,
    pub(crate) context: Option<Value>,
}

/// One plugin's hooks in one conversation.
pub(crate) struct Slot {
    installed: Installed,
    /// Whether its failure must stop the prompt, the call or the result.
    pub(crate) fails_closed: bool,
    /// Absent until the plugin has started. One that failed to is tried again at each event.
    hooks: Option<Box<dyn Hooks>>,
    /// What the hooks start from. It is saved again if they have not started, or fail to save.
    origin: Saved,
    /// Why they failed to save, until that is reported.
    save_fault: OnceLock<Diagnostic>,
}

impl Slot {
    fn new(installed: &Installed, origin: Saved, cx: &mut Context) -> Self {
        let Installed { plugin, is_hosts } = installed;
        let fails_closed = *is_hosts && contain(plugin.name(), "is_advisory", || Ok(plugin.is_advisory())) != Ok(true);
        let mut slot =
            Self { installed: installed.clone(), fails_closed, hooks: None, origin, save_fault: OnceLock::new() };
        // A policy that lost its state could allow too much, so only the others may start afresh.
        if !slot.start(cx) && !fails_closed {
            slot.origin = Saved::default();
            slot.start(cx);
        }
        slot
    }

    /// Starts the plugin unless it is running, and says whether it now is.
    fn start(&mut self, cx: &mut Context) -> bool {
        if self.hooks.is_none() {
            let started = contain(self.name(), "start", || {
                let mut hooks = self.installed.plugin.start(self.origin.state.as_ref())?;
                self.origin.context.iter().try_for_each(|context| hooks.restore_context(context))?;
                Ok(hooks)
            });
            self.hooks = started.map_err(|diagnostic| cx.warn(diagnostic)).ok();
            // The context can be large, and the hooks hold it now.
            self.origin.context.take_if(|_| self.hooks.is_some());
        }
        self.hooks.is_some()
    }

    pub(crate) fn name(&self) -> &str {
        self.installed.plugin.name()
    }

    pub(crate) fn is_hosts(&self) -> bool {
        self.installed.is_hosts
    }

    /// Runs one hook. `None` means that it failed, which `cx` has been told.
    pub(crate) fn run<T>(
        &mut self,
        hook: &str,
        cx: &mut Context,
        run: impl FnOnce(&mut dyn Hooks, &mut Context) -> HookResult<T>,
    ) -> Option<T> {
        self.start(cx);
        let hooks = self.hooks.as_deref_mut()?;
        contain(self.installed.plugin.name(), hook, || run(hooks, cx)).map_err(|diagnostic| cx.warn(diagnostic)).ok()
    }

    fn report(&mut self, cx: &mut Context) {
        self.save_fault.take().into_iter().for_each(|fault| cx.warn(fault));
    }

    fn save(&self, with_context: bool) -> Saved {
        let Some(hooks) = &self.hooks else { return self.origin.clone() };
        let save = || Ok(Saved { state: hooks.save(), context: with_context.then(|| hooks.save_context()).flatten() });
        contain(self.name(), "save", save).unwrap_or_else(|fault| {
            self.save_fault.get_or_init(|| fault);
            self.origin.clone()
        })
    }
}

/// The hooks of one conversation.
#[derive(Default)]
pub(crate) struct Pipeline {
    pub(crate) slots: Vec<Slot>,
    /// The hooks of plugins that were switched off. They carry on, with what they hold in memory, if switched on again.
    pub(crate) parked: Vec<Slot>,
    /// What was saved by plugins that have not started here. It is saved again, for when they do.
    unclaimed: BTreeMap<String, Saved>,
}

impl Pipeline {
    pub(crate) fn new(saved: BTreeMap<String, Saved>) -> Self {
        Self { unclaimed: saved, ..Self::default() }
    }

    /// Makes `plugins` the ones that run. A plugin that was here keeps its hooks, and one that replaces a plugin of
    /// the same name starts from what that one saves.
    pub(crate) fn run_only(&mut self, plugins: &[Installed], cx: &mut Context) {
        self.parked.append(&mut self.slots);
        for installed in plugins {
            let name = installed.plugin.name();
            let earlier = self.parked.iter().position(|slot| slot.name() == name).map(|at| self.parked.remove(at));
            self.slots.push(match earlier {
                Some(slot) if Arc::ptr_eq(&slot.installed.plugin, &installed.plugin) => slot,
                Some(mut slot) => {
                    let saved = slot.save(true);
                    slot.report(cx);
                    Slot::new(installed, saved, cx)
                }
                None => Slot::new(installed, self.unclaimed.remove(name).unwrap_or_default(), cx),
            });
        }
    }

    /// Tells `cx` of the failures of [`save`](Self::save), which cannot do so itself.
    pub(crate) fn report(&mut self, cx: &mut Context) {
        self.slots.iter_mut().chain(&mut self.parked).for_each(|slot| slot.report(cx));
    }

    pub(crate) fn find<T: Hooks>(&self) -> Option<&T> {
        self.slots.iter().find_map(|slot| (slot.hooks.as_deref()? as &dyn Any).downcast_ref())
    }

    pub(crate) fn find_mut<T: Hooks>(&mut self) -> Option<&mut T> {
        self.slots.iter_mut().find_map(|slot| (slot.hooks.as_deref_mut()? as &mut dyn Any).downcast_mut())
    }

    /// What each plugin saves, by its name.
    pub(crate) fn save(&self, with_context: bool) -> BTreeMap<String, Saved> {
        let mut saved = self.unclaimed.clone();
        saved.extend(self.slots.iter().chain(&self.parked).map(|slot| (slot.name().into(), slot.save(with_context))));
        saved.values_mut().filter(|_| !with_context).for_each(|saved| saved.context = None);
        saved
    }
}
