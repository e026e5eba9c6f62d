//! Holding a tool call back until a rule is met, and never for ever.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use skill_core::text::{one_line, without_tags};
use skill_core::{Context, Diagnostic, Event, Gate, HookResult, Hooks, Library, Plugin, Reaction, ToolCall, Verdict};

use crate::Settings;

/// How often one gate blocks one tool. The next attempt releases the gate.
const MAX_BLOCKS: u8 = 2;
/// More calls of one tool in one step are not a parallel batch but a loop, and count as another attempt.
const MAX_BATCH: usize = 32;
/// The tool that loads a skill. Waiting for a skill must not block it.
const SKILL_TOOL: &str = "skill";

/// The [`Gate`] that blocks some tools until the model has read a skill. A skill that does not exist never gates.
#[derive(Debug, Clone)]
pub struct ReadBeforeUse {
    skill: String,
    tools: BTreeSet<String>,
}

impl ReadBeforeUse {
    /// Makes `tools`, in whatever case, wait for the skill named `skill`.
    pub fn new(skill: impl Into<String>, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let tools = tools.into_iter().map(|tool| tool.as_ref().trim().to_lowercase());
        Self { skill: skill.into(), tools: tools.filter(|tool| tool != SKILL_TOOL).collect() }
    }
}

impl Gate for ReadBeforeUse {
    fn name(&self) -> &str {
        &self.skill
    }

    fn check(&self, call: &ToolCall, cx: &Context) -> Verdict {
        let awaited = cx.library().find_typed(&self.skill).filter(|_| self.tools.contains(&call.name.to_lowercase()));
        // A host that counts no steps has no batches, so there a load counts at once.
        let is_read = |&skill: &_| cx.has_read(skill) || cx.steps() == 0 && cx.is_loaded(skill);
        let Some(skill) = awaited.filter(|skill| !is_read(skill)) else { return Verdict::Allow };
        let (name, tool) = (cx.library()[skill].name(), one_line(&without_tags(&call.name)));
        Verdict::Block(if cx.is_loaded(skill) {
            format!(
                "Not run: this call was made before you had read the skill it needs. Follow it, then call `{tool}` again."
            )
        } else if cx.is_visible(skill) {
            // The path serves a model that has been given no `skill` tool.
            let file = cx.library()[skill].path().map(|path| one_line(&path.to_string_lossy()));
            let or_read = file.map(|file| format!(" (or read {})", without_tags(&file))).unwrap_or_default();
            format!(
                "Not run: load the skill \"{name}\" with the `skill` tool{or_read} and follow it, then call `{tool}` again."
            )
        } else {
            format!("Not run: `{tool}` waits for a skill that only the user can load. Ask the user to load it.")
        })
    }
}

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
        let muted = settings.muted(library);
        let gate = |(name, tools): &(String, Vec<String>)| {
            let skill = library.find_typed(name).filter(|skill| !muted.contains(skill))?;
            Some(Arc::new(ReadBeforeUse::new(library[skill].name(), tools)) as Arc<dyn Gate>)
        };
        let gates: Vec<_> = settings.gates.iter().filter_map(gate).collect();
        Self { from_settings: gates.len(), gates, enabled: settings.enabled }
    }

    /// Adds a gate of your own after the others. No settings file can turn it off.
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
    batches: BTreeMap<(String, String), (u64, usize)>,
}

impl GateHooks {
    /// Whether the gates from the settings are on.
    pub fn is_enabled(&self) -> bool {
        self.state.enabled.unwrap_or(self.plugin.enabled)
    }

    /// Turns all gates on or off for this conversation, whatever the settings say.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.state.enabled = Some(enabled);
    }

    /// The names of the gates that have given up, in order.
    pub fn released(&self) -> impl Iterator<Item = &str> {
        self.state.released.iter().map(String::as_str)
    }

    /// Whether a call that `gate` objects to belongs to an attempt that is already counted.
    fn joins_batch(&mut self, gate: &str, tool: &str, step: u64) -> bool {
        let batch = self.batches.entry((gate.to_owned(), tool.to_owned())).or_default();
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

/// A gate that panics allows the call, and the gates after it still have their say.
fn check(gate: &dyn Gate, call: &ToolCall, cx: &mut Context) -> Verdict {
    catch_unwind(AssertUnwindSafe(|| gate.check(call, cx))).unwrap_or_else(|_| {
        cx.warn(Diagnostic::new(format!("the gate {} panicked, and let `{}` through", gate.name(), call.name)));
        Verdict::Allow
    })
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
        let first = match self.state.enabled {
            Some(false) => return Ok(Verdict::Allow),
            None if !self.plugin.enabled => self.plugin.from_settings,
            _ => 0,
        };
        for at in first..self.plugin.gates.len() {
            let gate = Arc::clone(&self.plugin.gates[at]);
            if !self.state.released.contains(gate.name())
                && let Verdict::Block(reason) = check(&*gate, call, cx)
                && self.holds(gate.name(), &call.name, &reason, cx)
            {
                open_the_way(gate.name(), &call.name, cx);
                return Ok(Verdict::Block(reason));
            }
        }
        Ok(Verdict::Allow)
    }

    fn save(&self) -> Option<Value> {
        Some(&self.state).filter(|state| **state != State::default()).and_then(|state| serde_json::to_value(state).ok())
    }
}
