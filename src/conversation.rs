//! One dialogue: the host's events in, text for the model out.

use std::collections::VecDeque;

use serde::Serialize;
use skill_core::{
    Context, Diagnostic, Event, Hooks, Message, Reaction, Replacement, Request, ToolCall, ToolResult, ToolSpec,
    Tracker, Verdict,
};

use crate::pipeline::{Pipeline, contain};
use crate::{Error, Orchestrator, State, skill_tools};

/// Events wait for the host to take them. For a host that never does, the oldest are dropped past this many.
const MAX_WAITING_EVENTS: usize = 1000;

// What stands in for the answer of a host's plugin that failed. The cause goes only to the user, as a diagnostic.
const PROMPT_UNCHECKED: &str = "The prompt was not sent, because a plugin that checks prompts failed.";
const CALL_UNCHECKED: &str = "Not run: the host could not check this call.";
const RESULT_UNCHECKED: &str = "The tool ran, but its result is withheld because the host could not check it.";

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
    /// The one message to send for `prompt`.
    ///
    /// # Errors
    ///
    /// [`Error::Refused`] holds the reason not to send it.
    pub fn message(self, prompt: &str) -> Result<String, Error> {
        if let Some(reason) = self.refusal {
            return Err(Error::Refused(reason));
        }
        let parts = [Some(prompt), self.note.as_deref(), self.attachment.as_deref()];
        Ok(parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
    }
}

/// One dialogue's state. Tell it of each prompt, request, call and result, and give the model what it answers.
///
/// No method fails or panics because a plugin did, and [`take_diagnostics`](Self::take_diagnostics) says what went
/// wrong. When one of our plugins fails, the conversation goes on without it. When one of yours does, the prompt is
/// refused, the call blocked or the result withheld, unless the plugin is [advisory](crate::Plugin::is_advisory).
pub struct Conversation {
    pub(crate) orchestrator: Orchestrator,
    pub(crate) cx: Tracker,
    pub(crate) pipeline: Pipeline,
    events: VecDeque<Event>,
}

impl Conversation {
    pub(crate) fn new(orchestrator: &Orchestrator, state: State) -> Self {
        let (memory, saved) = state.into_parts();
        let cx = Tracker::new(orchestrator.services().clone(), memory);
        let (pipeline, events) = (Pipeline::new(saved), VecDeque::new());
        let mut chat = Self { orchestrator: orchestrator.clone(), cx, pipeline, events };
        chat.start_plugins();
        chat
    }

    /// Carries on with another orchestrator, such as a [reloaded](Orchestrator::reload) one.
    pub fn move_to(&mut self, orchestrator: &Orchestrator) {
        let waiting = self.cx.take_diagnostics();
        self.cx = Tracker::new(orchestrator.services().clone(), self.cx.memory().clone());
        waiting.into_iter().for_each(|diagnostic| self.cx.warn(diagnostic));
        if orchestrator.settings().active().id != self.orchestrator.settings().active().id {
            self.cx.set_group(None);
        }
        self.orchestrator = orchestrator.clone();
        self.start_plugins();
    }

    fn start_plugins(&mut self) {
        if self.cx.group().is_some_and(|group| self.group_id(group).is_none()) {
            self.cx.set_group(None);
        }
        self.pipeline.run_only(self.orchestrator.plugins(), &mut self.cx);
    }

    /// Records a text that is on its way to the model.
    pub(crate) fn observe(&mut self, message: Message<'_>) {
        self.cx.observe(message);
        self.publish();
    }

    /// Passes on what has happened since the last call to the plugins, and keeps it for the host.
    pub(crate) fn publish(&mut self) {
        let events = self.cx.take_events();
        for slot in self.pipeline.slots.iter_mut().filter(|_| !events.is_empty()) {
            slot.run("on_events", &mut self.cx, |hooks, cx| hooks.on_events(&events, cx));
        }
        self.events.extend(events.into_iter().chain(self.cx.take_events()));
        self.events.drain(..self.events.len().saturating_sub(MAX_WAITING_EVENTS));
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
        self.follow_cue_files();
        let start = self.cx.checkpoint();
        let mut turn = Turn::default();
        for slot in &mut self.pipeline.slots {
            let reaction = slot.run("on_prompt", &mut self.cx, |hooks, cx| hooks.on_prompt(prompt, cx));
            let on_failure = || slot.fails_closed.then(|| Reaction::Refuse(PROMPT_UNCHECKED.to_owned()));
            let (part, text) = match reaction.or_else(on_failure) {
                Some(Reaction::Note(text)) => (&mut turn.note, text),
                Some(Reaction::Attach(text)) => (&mut turn.attachment, text),
                Some(Reaction::Refuse(reason)) => {
                    self.cx.roll_back(start);
                    self.cx.take_events();
                    return Turn { refusal: Some(reason), ..Turn::default() };
                }
                _ => continue,
            };
            self.cx.observe((&text).into());
            match part {
                Some(earlier) => earlier.extend(["\n\n", &text]),
                None => *part = Some(text),
            }
        }
        self.publish();
        turn
    }

    /// A model request is about to be sent. Gates count a skill as read, and a batch of calls as over, from here.
    ///
    /// A host that can replace earlier results calls [`before_request`](Self::before_request) instead.
    pub fn step(&mut self) {
        let _ = self.before_request(&Request::default());
    }

    /// Like [`step`](Self::step), with what the host knows of the request. If that [allows it](Request::may_retire),
    /// returns earlier results that the host must now replace, in this request and every later one.
    #[must_use]
    pub fn before_request(&mut self, request: &Request) -> Vec<Replacement> {
        self.cx.step();
        let request = &self.as_allowed(request);
        let mut replacements = Vec::new();
        for slot in &mut self.pipeline.slots {
            let answer = slot.run("before_request", &mut self.cx, |hooks, cx| hooks.before_request(request, cx));
            replacements.extend(answer.filter(|_| request.may_retire).unwrap_or_default());
        }
        self.publish();
        replacements
    }

    /// The model, or a script, wants to make `call`.
    pub fn before_tool(&mut self, call: &ToolCall) -> Verdict {
        let objection = self.pipeline.slots.iter_mut().find_map(|slot| {
            let verdict = slot.run("before_tool", &mut self.cx, |hooks, cx| hooks.before_tool(call, cx));
            let on_failure = || slot.fails_closed.then(|| Verdict::Block(CALL_UNCHECKED.to_owned()));
            let Verdict::Block(reason) = verdict.or_else(on_failure)? else { return None };
            // Our own plugin for gates emits the event itself, with the name of the gate.
            if slot.is_hosts() {
                self.cx.emit(Event::Blocked {
                    tool: call.name.clone(),
                    by: slot.name().into(),
                    reason: reason.clone(),
                });
            }
            Some(Verdict::Block(reason))
        });
        self.publish();
        objection.unwrap_or(Verdict::Allow)
    }

    /// Runs `call` if it is of one of our [`tools`](Self::tools).
    pub fn call_tool(&mut self, call: &ToolCall) -> Option<ToolResult> {
        let owner = self.orchestrator.owner_of(&call.name)?;
        let slot = self.pipeline.slots.iter_mut().find(|slot| slot.name() == owner);
        let result = slot.and_then(|slot| slot.run("call_tool", &mut self.cx, |hooks, cx| hooks.call_tool(call, cx)));
        let result = result.unwrap_or_else(|| ToolResult::error(format!("{} failed. Go on without it.", call.name)));
        match !call.nested && self.is_final(call) {
            true => self.observe(Message::result(call, &result.text)),
            false => self.publish(),
        }
        Some(result)
    }

    /// A tool has run. Returns the text to give the model in place of the result's, or `None` to leave it alone. The
    /// error status never changes, and the results of the built-in tools are final.
    pub fn after_tool(&mut self, call: &ToolCall, result: &ToolResult) -> Option<String> {
        if self.is_final(call) {
            return None;
        }
        let text = self.filter(call, result);
        if !call.nested {
            self.cx.observe(Message::result(call, text.as_ref().unwrap_or(&result.text)));
        }
        self.publish();
        text
    }

    /// Passes `result` through every plugin, and returns its new text if any of them changed it.
    fn filter(&mut self, call: &ToolCall, result: &ToolResult) -> Option<String> {
        let with_text = |text| ToolResult::ok(text).with_error(result.is_error).with_media(result.has_media);
        // Only the token saver uses the untruncated output, so without it there is no need to filter that.
        let uses_untruncated = self.orchestrator.is_saver_on();
        let mut current = std::borrow::Cow::Borrowed(result);
        for slot in &mut self.pipeline.slots {
            let answer = slot.run("after_tool", &mut self.cx, |hooks, cx| hooks.after_tool(call, &current, cx));
            if answer.is_none() && slot.fails_closed {
                return Some(RESULT_UNCHECKED.to_owned());
            }
            if let Some(text) = answer.flatten() {
                current.to_mut().text = text;
            }
            if slot.is_hosts() && uses_untruncated && current.untruncated.is_some() {
                let whole = with_text(current.to_mut().untruncated.take().unwrap_or_default());
                let filtered =
                    slot.run("filter_untruncated", &mut self.cx, |it, cx| it.filter_untruncated(call, &whole, cx));
                if filtered.is_some() || !slot.fails_closed {
                    current.to_mut().untruncated = Some(filtered.flatten().unwrap_or(whole.text));
                }
            }
        }
        match current {
            std::borrow::Cow::Owned(changed) if changed.text != result.text => Some(changed.text),
            _ => None,
        }
    }

    /// Whether `call` is of a built-in tool, whose result is a skill's text or has already passed every plugin.
    fn is_final(&self, call: &ToolCall) -> bool {
        let owner = self.orchestrator.owner_of(&call.name);
        self.pipeline.slots.iter().any(|slot| Some(slot.name()) == owner && !slot.is_hosts())
    }

    /// The model now has only `messages`: call this after a compaction or a fork, and after resuming a state that was
    /// [saved without its context](Self::save_without_context). A host that cannot say what the model has passes none,
    /// and everything is then sent again when asked for.
    ///
    /// If loaded skills have left, returns a line that names them, to give to the model after a compaction.
    pub fn context_changed<'a, M: Into<Message<'a>>>(
        &mut self,
        messages: impl IntoIterator<Item = M>,
    ) -> Option<String> {
        let messages: Vec<Message<'_>> = messages.into_iter().map(Into::into).collect();
        let mut dropped: Vec<_> = self.cx.loaded().collect();
        self.cx.recount(&messages);
        // A plugin that is switched off hears of it too, so that it claims nothing false when it is switched on again.
        for slot in self.pipeline.slots.iter_mut().chain(&mut self.pipeline.parked) {
            slot.run("context_changed", &mut self.cx, |hooks, cx| hooks.context_changed(&messages, cx));
        }
        dropped.retain(|&skill| !self.cx.is_loaded(skill));
        self.guarded("context_changed", |cx| skill_tools::dropped_note(&dropped, cx)).flatten()
    }

    /// Runs work that calls on the scope, the router or the resolver, which may be the host's own and may panic.
    pub(crate) fn guarded<T>(&mut self, event: &str, work: impl FnOnce(&mut Context) -> T) -> Option<T> {
        contain(skill_tools::NAME, event, || Ok(work(&mut self.cx))).map_err(|diagnostic| self.cx.warn(diagnostic)).ok()
    }

    /// The state to [resume](Orchestrator::resume) from. The resumed conversation answers exactly as this one would.
    ///
    /// While the token saver is on, the state holds the tool results that it may be asked to give back. Store it as
    /// carefully as the transcript.
    pub fn save(&self) -> State {
        State::new(self.cx.memory().clone(), self.pipeline.save(true))
    }

    /// Like [`save`](Self::save), without what a transcript holds too. What is left is small and seldom changes, which
    /// suits a host that keeps it in its transcript. Follow each resume with [`context_changed`](Self::context_changed).
    pub fn save_without_context(&self) -> State {
        State::new(self.cx.memory().scope_only(), self.pipeline.save(false))
    }

    /// One plugin's hooks in this conversation, by their type, if that plugin is running.
    pub fn hooks<T: Hooks>(&mut self) -> Option<&mut T> {
        self.pipeline.find_mut()
    }

    /// Takes what has happened in this conversation since the last call, for your logs or display.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.events.drain(..).collect()
    }

    /// Takes what has gone wrong in this conversation since the last call, to show to the user.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.pipeline.report(&mut self.cx);
        self.cx.take_diagnostics()
    }
}

impl std::fmt::Debug for Conversation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Conversation").field("context", &self.cx).finish_non_exhaustive()
    }
}
