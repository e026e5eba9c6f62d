//! The saver's part in one conversation.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{Value, json};
use skill_core::{
    Compressed, Compressor, Context, HookResult, Hooks, Message, Output, Reaction, ToolCall, ToolResult, ToolSpec,
    Verdict,
};

use super::feedback::{Care, Feedback};
use super::loadout::{self, GATEWAYS, Loadout};
use super::repeats::Repeats;
use super::retrieve::{self, RETRIEVE_TOOL};
use super::store::{self, Original, Store};
use super::{Stats, TokenSaver, effort};
use crate::ContentCompressor;
use crate::engine::{Permit, marker};

/// The strategy of a reference to an earlier result.
const REPEAT: &str = "repeat";

/// The [`TokenSaver`] in one conversation: its originals, its statistics and the tools that it hides.
///
/// Only its feedback is in the saved state. A host with a transcript makes originals outlast a restart or an
/// eviction in two steps: it keeps each [`original`](Self::original) beside its result, and before a call of
/// `token_retrieve` it [restores](Self::restore) the one that is [`missing`](Self::missing).
#[derive(Debug, Clone)]
pub struct SaverHooks {
    saver: TokenSaver,
    store: Store,
    stats: Stats,
    feedback: Feedback,
    repeats: Repeats,
    /// The user's latest prompt.
    task: String,
    /// The tools that the loadout hides or describes in short.
    deferred: Vec<ToolSpec>,
    /// The step of the latest results, and whether all of them were routine.
    batch: Option<(u64, bool)>,
}

impl SaverHooks {
    pub(super) fn start(saver: TokenSaver, saved: Option<&Value>) -> HookResult<Self> {
        let mut feedback = Feedback::default();
        if let Some(retrieved) = saved.and_then(|saved| saved.get("retrieved")) {
            feedback.retrieved = Deserialize::deserialize(retrieved)?;
        }
        let store = Store::new(saver.limits);
        Ok(Self {
            saver,
            store,
            stats: Stats::default(),
            feedback,
            repeats: Repeats::default(),
            task: String::new(),
            deferred: Vec::new(),
            batch: None,
        })
    }

    /// What has been saved so far.
    pub fn stats(&self) -> Stats {
        let (stored, stored_bytes) = self.store.size();
        Stats { stored, stored_bytes, ..self.stats.clone() }
    }

    /// Forgets the originals, the feedback and the counts. The loadout stays, as the tool list must.
    pub fn clear(&mut self) {
        let Stats { hidden_tools, declaration_bytes, .. } = self.stats;
        self.stats = Stats { hidden_tools, declaration_bytes, ..Stats::default() };
        self.store = Store::new(self.saver.limits);
        self.feedback = Feedback::default();
    }

    /// The original of a result that these hooks have just returned in a smaller form.
    pub fn original(&self, compacted: &str) -> Option<&Original> {
        self.store.get(marker::offered_id(compacted)?)
    }

    /// The id that `call` asks for, if it is a call of `token_retrieve` and that original is not in the store.
    pub fn missing(&self, call: &ToolCall) -> Option<String> {
        let request = call.arguments::<retrieve::Request>().ok().filter(|_| call.name == RETRIEVE_TOOL)?;
        self.store.get(request.id()).is_none().then(|| request.id().to_owned())
    }

    /// Puts an original back, and says whether it fits. Its id is computed afresh, so no text can take another's place.
    pub fn restore(&mut self, original: &str) -> bool {
        self.store.insert(original).is_some()
    }

    /// Decides which of the host's `tools` to hide or describe in short, and lets `token_tool_search` find those.
    ///
    /// Tools named in `core` are never hidden; nor are ours, `skill`, `skill_search`, `tool_search` and `codemode`.
    /// The answer for one tool does not depend on the others or on the conversation.
    pub fn loadout(&mut self, tools: &[ToolSpec], core: &[&str]) -> Loadout {
        let loadout = Loadout::new(tools, core);
        self.deferred = tools.iter().filter(|tool| loadout.affects(tool)).cloned().collect();
        let saved = |tool: &ToolSpec| match loadout.descriptions.get(&tool.name) {
            Some(short) => tool.description.len().saturating_sub(short.len()),
            None => json!(tool).to_string().len(),
        };
        self.stats.declaration_bytes = self.deferred.iter().map(saved).sum();
        self.stats.hidden_tools = loadout.hidden.len();
        loadout
    }

    /// A lower value for one of the [`EFFORT_FIELDS`](crate::EFFORT_FIELDS) that the next request already has.
    ///
    /// `None` unless the request follows only routine, successful calls. Ask only if the user has chosen this:
    /// providers may discard their prompt cache when the effort changes.
    pub fn lower_effort(&self, present: &Value) -> Option<Value> {
        self.batch.filter(|&(_, is_routine)| is_routine).and_then(|_| effort::lower(present))
    }

    fn retrieve(&mut self, call: &ToolCall) -> Result<ToolResult, ToolResult> {
        let request: retrieve::Request = call.arguments()?;
        let gone = || ToolResult::error("No original is stored under that id. Run the tool again to see its output.");
        let answer = request.answer(&self.store.touch(request.id()).ok_or_else(gone)?.text);
        self.feedback.note_retrieved(request.id());
        self.stats.retrievals += 1;
        self.stats.retrieved_bytes += answer.text.len();
        Ok(answer)
    }

    fn search(&mut self, call: &ToolCall) -> Result<ToolResult, ToolResult> {
        self.stats.tool_searches += 1;
        Ok(call.arguments::<loadout::Request>()?.answer(&self.deferred))
    }

    /// A smaller form that ends in a footer, as gentle as the feedback asks.
    fn compress(&self, output: &Output<'_>) -> Option<Compressed> {
        let attempt = |is_gentle: bool| match &self.saver.compressor {
            None if is_gentle => ContentCompressor::gentle().compress(output),
            None => ContentCompressor::new().compress(output),
            Some(_) if is_gentle || Permit::of(output).is_none() => None,
            Some(other) => other.compress(output).map(|Compressed { text, strategy, .. }| {
                Compressed::new(
                    format!("{}\n{}", marker::disarm(&text).trim_end(), marker::footer("shortened")),
                    strategy,
                )
            }),
        };
        let usual = attempt(false)?;
        match self.feedback.care(usual.strategy) {
            Care::Normal => Some(usual),
            Care::Gentle => attempt(true).map(|gentle| Compressed::new(gentle.text, usual.strategy)),
            Care::Off => None,
        }
    }

    /// What to send for `original`, if anything is smaller than `shown`, which the model would get otherwise.
    fn shorten(&mut self, call: &ToolCall, result: &ToolResult, original: &str, cx: &Context) -> Option<Compressed> {
        let mut output = Output::new(call, original);
        (output.is_error, output.task) = (result.is_error, &self.task);
        if !Permit::admits(&output) {
            return None;
        }
        let id = store::id_of(original);
        let compacted = self.compress(&output).map(|smaller| (marker::offer(smaller.text, &id), smaller.strategy));
        let refer = |earlier: &str| cx.has_result(earlier).then(|| self.repeats.reference(earlier, &id)).flatten();
        let reference = refer(original).or_else(|| refer(&compacted.as_ref()?.0));
        let reference = reference.filter(|_| Permit::of(&output).is_some());
        let (text, strategy) = reference.map(|text| (text, REPEAT)).or(compacted)?;
        if text.len() >= result.text.len() {
            return None;
        }
        self.store.insert(original)?;
        self.feedback.note_compacted(&id, strategy);
        self.stats.record(strategy, result.text.len(), text.len());
        Some(Compressed::new(text, strategy))
    }

    /// What to send in place of `result`, if anything.
    fn replace(&mut self, call: &ToolCall, result: &ToolResult, cx: &Context) -> Option<Compressed> {
        if result.has_media
            || GATEWAYS.contains(&call.name.as_str())
            || cx.is_skill_text(Message::result(call, &result.text))
        {
            return None;
        }
        let from_whole = uncut(result).and_then(|whole| self.shorten(call, result, &whole, cx));
        from_whole.or_else(|| self.shorten(call, result, &result.text, cx))
    }
}

/// The output from before the host cut it short. A failure keeps the host's last line, which gives its status.
fn uncut(result: &ToolResult) -> Option<Cow<'_, str>> {
    let whole = result.untruncated.as_deref()?;
    let status =
        result.text.lines().next_back().filter(|last| result.is_error && !whole.trim_end().ends_with(last.trim_end()));
    Some(status.map_or(whole.into(), |status| format!("{whole}\n{status}").into()))
}

impl Hooks for SaverHooks {
    fn on_prompt(&mut self, prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        self.repeats.catch_up(cx.steps());
        prompt.clone_into(&mut self.task);
        self.batch = None;
        Ok(Reaction::Pass)
    }

    /// A gateway's result may never reach [`after_tool`](Self::after_tool), and its step must not pass for an unseen
    /// one. A retrieval's must, as it can start like any other result.
    fn before_tool(&mut self, call: &ToolCall, cx: &mut Context) -> HookResult<Verdict> {
        if call.name != RETRIEVE_TOOL && GATEWAYS.contains(&call.name.as_str()) {
            self.repeats.catch_up(cx.steps());
        }
        Ok(Verdict::Allow)
    }

    fn call_tool(&mut self, call: &ToolCall, _: &mut Context) -> HookResult<ToolResult> {
        let answer = if call.name == RETRIEVE_TOOL { self.retrieve(call) } else { self.search(call) };
        Ok(answer.unwrap_or_else(|error| error))
    }

    fn after_tool(&mut self, call: &ToolCall, result: &ToolResult, cx: &mut Context) -> HookResult<Option<String>> {
        let others_were = self.batch.is_none_or(|(step, were_routine)| were_routine || step != cx.steps());
        self.batch = Some((cx.steps(), others_were && effort::is_routine(call, result)));
        self.repeats.catch_up(cx.steps());
        let smaller = self.replace(call, result, cx);
        match &smaller {
            Some(reference) if reference.strategy == REPEAT => {}
            Some(smaller) => self.repeats.note(&smaller.text),
            None if call.nested => {}
            None => self.repeats.note(&result.text),
        }
        Ok(smaller.map(|smaller| smaller.text))
    }

    fn context_changed(&mut self, messages: &[Message<'_>], cx: &mut Context) -> HookResult<()> {
        self.repeats = Repeats::default();
        self.repeats.catch_up(cx.steps());
        messages.iter().for_each(|message| self.repeats.note(message.text));
        Ok(())
    }

    fn save(&self) -> Option<Value> {
        (!self.feedback.retrieved.is_empty()).then(|| json!({"retrieved": self.feedback.retrieved}))
    }
}
