//! Holding a tool call back until a rule is met, and never for ever.

mod read_before_use;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skill_core::{Context, Diagnostic, Event, Gate, HookResult, Hooks, Library, Plugin, Reaction, ToolCall, Verdict};

pub use self::read_before_use::ReadBeforeUse;
pub(crate) use self::read_before_use::matcher;
use crate::Settings;

/// How often one gate blocks one tool. The next attempt releases the gate.
const MAX_BLOCKS: u8 = 2;
/// More calls of one tool in one step are not a parallel batch but a loop, and count as another attempt.
const MAX_BATCH: usize = 32;

/// The [`Plugin`] that runs gates before each tool call. The first gate that objects speaks.
///
/// A gate blocks one tool twice. The third attempt passes, and releases that gate for every tool for the rest of the
/// conversation. The calls of one parallel batch are one attempt.
#[derive(Clone)]
pub struct Gates {
    gates: Vec<Arc<dyn Gate>>,
    /// How many of the gates, from the first, come from the settings. `enabled` there concerns only those.
    from_settings: usize,
    enabled: bool,
}

impl Gates {
    /// A [`ReadBeforeUse`] gate for each of [`Settings::gates`] whose skill is in `library` and is not muted.
    pub fn new(settings: &Settings, library: &Library) -> Self {
        let muted = settings.muted_by_user(library);
        let own_gates = settings.gates.len().saturating_sub(settings.project_gates);
        let gate = |(at, gate): (usize, &ReadBeforeUse)| {
            let named = library.find_typed(gate.name())?;
            // A project's skill of the same name must not open a gate that the user put on one of their own.
            let is_stand_in = at < own_gates && library[named].is_from_project();
            let own = library.find_all(gate.name()).find(|&skill| is_stand_in && !library[skill].is_from_project());
            let skill = Some(own.unwrap_or(named)).filter(|skill| !muted.contains(skill))?;
            Some(Arc::new(gate.for_skill(library[skill].name())) as Arc<dyn Gate>)
        };
        let gates: Vec<_> = settings.gates.iter().enumerate().filter_map(gate).collect();
        Self { from_settings: gates.len(), gates, enabled: settings.enabled }
    }

    /// Adds a gate of your own after the others. Neither a settings file nor `/cue off` turns it off.
    #[must_use]
    pub fn gate(mut self, gate: impl Gate + 'static) -> Self {
        self.gates.push(Arc::new(gate));
        self
    }
}

impl Plugin for Gates {
    fn name(&self) -> &str {
        "gates"
    }

    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        let state = saved.and_then(|saved| State::deserialize(saved).ok()).unwrap_or_default();
        Ok(Box::new(GateHooks { plugin: self.clone(), state, batches: BTreeMap::new() }))
    }
}

impl std::fmt::Debug for Gates {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.gates.iter().map(|gate| gate.name())).finish()
    }
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct State {
    #[serde(skip_serializing_if = "Option::is_none")]
    enabled: Option<bool>,
    /// The attempts that were blocked, by gate and tool.
    blocks: BTreeMap<String, BTreeMap<String, u8>>,
    released: BTreeSet<String>,
}

/// The part of [`Gates`] in one conversation. The switch, the counts of blocks and the releases are saved.
#[derive(Debug)]
pub struct GateHooks {
    plugin: Gates,
    state: State,
    /// By gate and tool, the step of the latest attempt and how many calls it has had.
    batches: BTreeMap<String, BTreeMap<String, (u64, usize)>>,
}

impl GateHooks {
    /// Whether the gates from the settings are on.
    #[doc(hidden)]
    pub fn is_enabled(&self) -> bool {
        self.state.enabled.unwrap_or(self.plugin.enabled)
    }

    /// Turns the gates from the settings on or off for this conversation. The host's own gates stay on.
    #[doc(hidden)]
    pub fn set_enabled(&mut self, enabled: bool) {
        self.state.enabled = Some(enabled);
    }

    /// The names of the gates that have given up, in order.
    #[doc(hidden)]
    pub fn released(&self) -> impl Iterator<Item = &str> {
        self.state.released.iter().map(String::as_str)
    }

    /// Whether a call that `gate` objects to belongs to an attempt that is already counted.
    fn joins_batch(&mut self, gate: &str, tool: &str, step: u64) -> bool {
        let batch = self.batches.entry(gate.to_owned()).or_default().entry(tool.to_owned()).or_default();
        // Step 0 is that of a host that counts no steps.
        let joins = step != 0 && batch.0 == step && batch.1 < MAX_BATCH;
        *batch = (step, if joins { batch.1 + 1 } else { 1 });
        joins
    }

    /// Counts a call that `gate` objects to. Returns whether it is blocked; if not, the gate is released.
    fn holds(&mut self, gate: &str, tool: &str, reason: &str, cx: &mut Context) -> bool {
        if self.joins_batch(gate, tool, cx.steps()) {
            return true;
        }
        let blocks = self.state.blocks.entry(gate.to_owned()).or_default().entry(tool.to_owned()).or_default();
        if *blocks >= MAX_BLOCKS {
            self.state.blocks.remove(gate);
            self.state.released.insert(gate.to_owned());
            cx.warn(Diagnostic::new(format!("the gate {gate} blocked `{tool}` twice, and is now open for good")));
            return false;
        }
        *blocks += 1;
        cx.emit(Event::Blocked { tool: tool.into(), by: gate.into(), reason: reason.into() });
        true
    }
}

/// If a gate is named after a skill, lets the model load that skill, or else asks the user to.
fn open_the_way(gate: &str, tool: &str, cx: &mut Context) {
    match cx.library().find_typed(gate).filter(|&skill| !cx.is_loaded(skill)) {
        Some(skill) if cx.is_visible(skill) => cx.offer(skill),
        Some(skill) => {
            let handle = cx.library().handle(skill);
            cx.warn(Diagnostic::new(format!("`{tool}` waits for a manual-only skill; load it with /skill:{handle}")));
        }
        None => {}
    }
}

impl Hooks for GateHooks {
    fn on_prompt(&mut self, _prompt: &str, _cx: &mut Context) -> HookResult<Reaction> {
        self.batches.clear();
        Ok(Reaction::Pass)
    }

    fn before_tool(&mut self, call: &ToolCall, cx: &mut Context) -> HookResult<Verdict> {
        let first = if self.is_enabled() { 0 } else { self.plugin.from_settings };
        for at in first..self.plugin.gates.len() {
            let gate = Arc::clone(&self.plugin.gates[at]);
            if self.state.released.contains(gate.name()) {
                continue;
            }
            // A gate that fails may be a policy, so the call waits, and no number of attempts releases that.
            let Ok(verdict) = catch_unwind(AssertUnwindSafe(|| gate.check(call, cx))) else {
                let reason = "Not run: the host could not check this call.".to_owned();
                cx.warn(Diagnostic::new(format!("the gate {} panicked, so `{}` was blocked", gate.name(), call.name)));
                cx.emit(Event::Blocked { tool: call.name.clone(), by: gate.name().into(), reason: reason.clone() });
                return Ok(Verdict::Block(reason));
            };
            if let Verdict::Block(reason) = verdict
                && self.holds(gate.name(), &call.name, &reason, cx)
            {
                open_the_way(gate.name(), &call.name, cx);
                return Ok(Verdict::Block(reason));
            }
        }
        Ok(Verdict::Allow)
    }

    /// A model that loads a gate's skill is not stuck. If the skill later leaves its context, the count starts again.
    fn on_events(&mut self, events: &[Event], _cx: &mut Context) -> HookResult<()> {
        for event in events {
            if let Event::Loaded { skill, .. } = event {
                self.state.blocks.remove(skill);
            }
        }
        Ok(())
    }

    fn save_context(&self) -> Option<Value> {
        (!self.batches.is_empty()).then(|| serde_json::json!(self.batches))
    }

    fn restore_context(&mut self, saved: &Value) -> HookResult<()> {
        self.batches = Deserialize::deserialize(saved)?;
        Ok(())
    }

    fn save(&self) -> Option<Value> {
        Some(&self.state).filter(|state| **state != State::default()).and_then(|state| serde_json::to_value(state).ok())
    }
}
