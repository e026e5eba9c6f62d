//! One dialogue: the host's events in, text for the model out.

use serde::Serialize;
use skill_core::{Context, Diagnostic, Hooks, Message, Reaction, ToolCall, ToolResult, ToolSpec, Verdict};

use crate::pipeline::{Pipeline, contain};
use crate::{Orchestrator, State, skill_tools};

/// What to do with a prompt.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[must_use]
pub struct Turn {
    /// If set, do not send the prompt: show the user this reason. The other fields are then empty.
    pub refusal: Option<String>,
    /// Remarks to the model, such as a cue. They may go in a message of their own after the prompt.
    pub note: Option<String>,
    /// The skills that the user asked for. They go at the very end of the user's message, after a blank line.
    pub attachment: Option<String>,
}

impl Turn {
    /// The one message to send for `prompt`, or the reason not to send it.
    pub fn message(self, prompt: &str) -> Result<String, String> {
        let parts = [Some(prompt), self.note.as_deref(), self.attachment.as_deref()];
        self.refusal.map_or_else(|| Ok(parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")), Err)
    }
}

/// One dialogue's state. Tell it of each event, and give the model what it answers.
///
/// No method fails or panics because a plugin did. That plugin's part in the event is left out, and
/// [`take_diagnostics`](Self::take_diagnostics) says why.
pub struct Conversation {
    pub(crate) orchestrator: Orchestrator,
    pub(crate) cx: Context,
    pipeline: Pipeline,
}

impl Conversation {
    pub(crate) fn new(orchestrator: &Orchestrator, state: State) -> Self {
        let cx = Context::new(orchestrator.services().clone(), state.context);
        let mut chat = Self { orchestrator: orchestrator.clone(), cx, pipeline: Pipeline::new(state.plugins) };
        chat.join();
        chat
    }

    /// Carries on with another orchestrator, such as a [reloaded](Orchestrator::reload) one. Unlike saving and
    /// resuming, this keeps the originals of compacted results.
    pub fn move_to(&mut self, orchestrator: &Orchestrator) {
        let waiting = self.cx.take_diagnostics();
        self.cx = Context::new(orchestrator.services().clone(), self.cx.memory().clone());
        waiting.into_iter().for_each(|diagnostic| self.cx.warn(diagnostic));
        if orchestrator.settings().active().id != self.orchestrator.settings().active().id {
            self.cx.set_group(None);
        }
        self.orchestrator = orchestrator.clone();
        self.join();
    }

    fn join(&mut self) {
        if self.cx.group().is_some_and(|group| self.group_id(group).is_none()) {
            self.cx.set_group(None);
        }
        self.pipeline.run_only(self.orchestrator.plugins(), &mut self.cx);
    }

    /// Records a text that is on its way to the model.
    pub(crate) fn observe(&mut self, message: Message<'_>) {
        let loaded = self.cx.observe(message);
        self.pipeline.announce(&loaded, &mut self.cx);
    }

    /// The orchestrator that it runs on. An [edit](Self::edit) or a [command](Self::command) may replace it.
    pub fn orchestrator(&self) -> &Orchestrator {
        &self.orchestrator
    }

    /// What the model has, and what it may load.
    pub fn context(&self) -> &Context {
        &self.cx
    }

    /// The tools to declare to the model. They change only when the user switches the token saver.
    pub fn tools(&self) -> &[ToolSpec] {
        self.orchestrator.tools()
    }

    /// The text to add to the system prompt. It changes only when the user changes pins or a pinned
    /// skill, or switches the token saver.
    pub fn system_prompt(&self) -> &str {
        self.orchestrator.system_prompt()
    }

    /// The user wrote `prompt`. Pass only the user's own words, never an expanded skill or template.
    pub fn on_prompt(&mut self, prompt: &str) -> Turn {
        let start = self.cx.checkpoint();
        let (mut turn, mut loaded) = (Turn::default(), Vec::new());
        for slot in &mut self.pipeline.slots {
            let (part, text) = match slot.run("on_prompt", &mut self.cx, |hooks, cx| hooks.on_prompt(prompt, cx)) {
                Some(Reaction::Note(text)) => (&mut turn.note, text),
                Some(Reaction::Attach(text)) => (&mut turn.attachment, text),
                Some(Reaction::Refuse(reason)) => {
                    self.cx.roll_back(start);
                    return Turn { refusal: Some(reason), ..Turn::default() };
                }
                _ => continue,
            };
            loaded.extend(self.cx.observe((&text).into()));
            match part {
                Some(earlier) => earlier.extend(["\n\n", &text]),
                None => *part = Some(text),
            }
        }
        self.pipeline.announce(&loaded, &mut self.cx);
        turn
    }

    /// A model request is about to be sent. Gates count a skill as read, and a batch of calls as over, from here.
    pub fn step(&mut self) {
        self.cx.step();
    }

    /// The model, or a script, wants to make `call`.
    pub fn before_tool(&mut self, call: &ToolCall) -> Verdict {
        let slots = self.pipeline.slots.iter_mut();
        let mut verdicts =
            slots.filter_map(|slot| slot.run("before_tool", &mut self.cx, |h, cx| h.before_tool(call, cx)));
        verdicts.find(|verdict| *verdict != Verdict::Allow).unwrap_or(Verdict::Allow)
    }

    /// Runs `call` if it is of one of our [`tools`](Self::tools).
    pub fn call_tool(&mut self, call: &ToolCall) -> Option<ToolResult> {
        let owner = self.orchestrator.owner_of(&call.name)?;
        let slot = self.pipeline.slots.iter_mut().find(|slot| slot.name() == owner);
        let result = slot.and_then(|slot| slot.run("call_tool", &mut self.cx, |hooks, cx| hooks.call_tool(call, cx)));
        let result = result.unwrap_or_else(|| ToolResult::error(format!("{} failed. Go on without it.", call.name)));
        if !call.nested && self.is_final(call) {
            self.observe(Message::result(call, &result.text));
        }
        Some(result)
    }

    /// A tool has run. Returns the text to give the model in place of the result's, or `None` to leave it alone. The
    /// error status never changes, and the results of the built-in tools are final.
    pub fn after_tool(&mut self, call: &ToolCall, result: &ToolResult) -> Option<String> {
        if self.is_final(call) {
            return None;
        }
        // A plugin that hides something looks only at the text. With one installed, the saver must get no more than that.
        let has_filters = !self.orchestrator.parts().setup.choices.plugins.is_empty();
        let cut = (has_filters && result.untruncated.is_some()).then(|| with_text(result, result.text.clone()));
        let result = cut.as_ref().unwrap_or(result);
        let mut rewritten: Option<ToolResult> = None;
        for slot in &mut self.pipeline.slots {
            let current = rewritten.as_ref().unwrap_or(result);
            if let Some(Some(text)) =
                slot.run("after_tool", &mut self.cx, |hooks, cx| hooks.after_tool(call, current, cx))
            {
                rewritten = Some(with_text(result, text));
            }
        }
        if !call.nested {
            let loaded = self.cx.observe_result(call, &rewritten.as_ref().unwrap_or(result).text);
            self.pipeline.announce(&loaded, &mut self.cx);
        }
        rewritten.map(|result| result.text)
    }

    /// Whether `call` is of a built-in tool, whose result is a skill's text or has already passed every plugin.
    fn is_final(&self, call: &ToolCall) -> bool {
        let hosts = &self.orchestrator.parts().setup.choices.plugins;
        self.orchestrator.owner_of(&call.name).is_some_and(|owner| hosts.iter().all(|plugin| plugin.name() != owner))
    }

    /// The model now has only `messages`: call this after a compaction, a fork or a resume. A host that cannot say
    /// what the model has passes none, and everything is then sent again when asked for.
    ///
    /// If loaded skills have left, returns a line that names them, to give to the model after a compaction.
    pub fn context_changed<'a, M: Into<Message<'a>>>(
        &mut self,
        messages: impl IntoIterator<Item = M>,
    ) -> Option<String> {
        let messages: Vec<Message<'_>> = messages.into_iter().map(Into::into).collect();
        let mut dropped: Vec<_> = self.cx.loaded().collect();
        self.cx.recount(&messages);
        for slot in &mut self.pipeline.slots {
            slot.run("context_changed", &mut self.cx, |hooks, cx| hooks.context_changed(&messages, cx));
        }
        dropped.retain(|&skill| !self.cx.is_loaded(skill));
        self.guarded("context_changed", |cx| skill_tools::dropped_note(&dropped, cx)).flatten()
    }

    /// Runs work that calls on the scope, the router or the resolver, which may be the host's own and may panic.
    pub(crate) fn guarded<T>(&mut self, event: &str, work: impl FnOnce(&mut Context) -> T) -> Option<T> {
        contain(skill_tools::NAME, event, || Ok(work(&mut self.cx))).map_err(|diagnostic| self.cx.warn(diagnostic)).ok()
    }

    /// The state to [resume](Orchestrator::resume) from.
    pub fn save(&self) -> State {
        State::new(self.cx.memory().clone(), self.pipeline.save())
    }

    /// One plugin's hooks in this conversation, by their type, if that plugin is running.
    pub fn hooks<T: Hooks>(&mut self) -> Option<&mut T> {
        self.pipeline.find()
    }

    /// Takes what has gone wrong in this conversation since the last call, to show to the user.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.pipeline.report(&mut self.cx);
        self.cx.take_diagnostics()
    }
}

/// `result` with other text, and without the untruncated output.
fn with_text(result: &ToolResult, text: String) -> ToolResult {
    let mut other = ToolResult::ok(text);
    (other.is_error, other.has_media) = (result.is_error, result.has_media);
    other
}

impl std::fmt::Debug for Conversation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Conversation").field("context", &self.cx).finish_non_exhaustive()
    }
}
