//! The saver's part in one conversation.

use serde::Deserialize;
use serde_json::Value;
use skill_core::{
    Context, Event, HookResult, Hooks, Message, Output, Reaction, Replacement, Request, ToolCall, ToolResult, ToolSpec,
    Verdict,
};

use super::cost::tokens;
use super::history::{Record, Stage};
use super::loadout::{self, Loadout};
use super::state::{Batch, Facts, Fingerprint, Holdings};
use super::{Original, Stats, TokenSaver, effort, retrieve};
use crate::engine::{SeenLines, marker};

/// The [`TokenSaver`] in one conversation. A host that uses the facade's `Conversation` has methods there for all this.
#[derive(Debug, Clone)]
pub struct SaverHooks {
    pub(super) saver: TokenSaver,
    pub(super) facts: Facts,
    pub(super) held: Holdings,
}

impl SaverHooks {
    pub(super) fn start(saver: TokenSaver, saved: Option<&Value>) -> HookResult<Self> {
        let facts = saved.map(Facts::deserialize).transpose()?.unwrap_or_default();
        Ok(Self { saver, facts, held: Holdings::default() })
    }

    /// The account so far.
    pub fn stats(&self) -> Stats {
        let ((stored, stored_bytes), (cost, cost_without)) = (self.held.store.size(), self.held.meters.costs());
        let fixed_bytes = self.saver.fixed_bytes();
        Stats { stored, stored_bytes, cost, cost_without, fixed_bytes, ..self.held.stats.clone() }
    }

    /// Forgets the originals, the feedback and the account. The loadout stays, because the tool list must not change.
    pub fn clear(&mut self) {
        let Stats { hidden_tools, declaration_bytes, .. } = self.held.stats;
        self.held.stats = Stats { hidden_tools, declaration_bytes, ..Stats::default() };
        (self.held.store, self.held.meters, self.facts.feedback) = Default::default();
    }

    /// The id and the text of the original of a result that these hooks have returned in a shorter form.
    pub fn original(&self, shortened: &str) -> Option<&Original> {
        self.held.store.original(marker::offered_id(shortened)?)
    }

    /// The id that `call` asks for, if it is a call of the retrieval tool and that original is not in memory.
    pub fn missing(&self, call: &ToolCall) -> Option<String> {
        let request = call.arguments::<retrieve::Request>().ok().filter(|_| call.name == self.saver.names.retrieve)?;
        self.held.store.get(request.id()).is_none().then(|| request.id().to_owned())
    }

    /// Puts an original back, and says whether it fits. Its id is computed afresh, so no text can take another's place.
    pub fn restore(&mut self, original: &str) -> bool {
        self.held.store.insert(original, self.held.history.offered_ids()).is_some()
    }

    /// Tells the saver which tools the model can call. Unless the retrieval tool is one, nothing is cut or retired.
    pub fn set_active_tools(&mut self, names: &[&str]) {
        self.facts.cannot_retrieve = !names.contains(&self.saver.names.retrieve.as_str());
    }

    /// Decides which of the host's `tools` to hide or describe in short, and lets the tool search find those.
    ///
    /// Tools named in `core` are never hidden, nor are ours. Ask before each request: a tool is no longer hidden once
    /// a search has found it.
    pub fn loadout(&mut self, tools: &[ToolSpec], core: &[&str]) -> Loadout {
        let theirs = || tools.iter().filter(|tool| !self.saver.is_ours(&tool.name));
        let mut loadout = Loadout::new(theirs(), core, &self.saver.names.tool_search);
        self.held.searchable = theirs().filter(|tool| loadout.affects(tool)).cloned().collect();
        loadout.hidden.retain(|name| !self.facts.found.contains(name));
        self.held.stats.declaration_bytes = theirs().map(|tool| loadout.bytes_saved(tool)).sum();
        self.held.stats.hidden_tools = loadout.hidden.len();
        loadout
    }

    /// Whether the latest calls were all routine and went well, so that the next request needs little reasoning.
    #[doc(hidden)]
    pub fn follows_routine_calls(&self) -> bool {
        self.held.batch.results > 0 && !self.held.batch.needs_thought
    }

    /// The size of the request, as the host gives it or as far as we know it.
    pub(super) fn context_tokens(&self, request: &Request) -> f64 {
        let known = || self.held.history.bytes().saturating_add(self.saver.fixed_bytes());
        request.context_tokens.map_or_else(|| tokens(known()), |size| size as f64)
    }

    /// The batch that a call or a result now belongs to.
    fn batch(&mut self) -> &mut Batch {
        if self.held.batch.is_sent {
            self.held.batch = Batch::default();
        }
        &mut self.held.batch
    }

    /// Adds a result of the present batch to the history.
    fn record(&mut self, record: Record) {
        let earlier = self.batch().results;
        self.held.batch.results = earlier.saturating_add(1);
        self.facts.more_latest = earlier;
        self.facts.parallel_results = self.facts.parallel_results.saturating_add(earlier.min(1));
        self.held.history.push(record);
    }

    fn retrieve(&mut self, call: &ToolCall) -> Result<ToolResult, ToolResult> {
        let request: retrieve::Request = call.arguments()?;
        let gone = || ToolResult::error("No original is stored under that id. Run the tool again to see its output.");
        let answer = request.answer(self.held.store.get(request.id()).ok_or_else(gone)?);
        self.learn_from_retrieval(request.id());
        self.held.stats.retrievals = self.held.stats.retrievals.saturating_add(1);
        self.held.stats.retrieved_bytes = self.held.stats.retrieved_bytes.saturating_add(answer.text.len());
        Ok(answer)
    }

    fn learn_from_retrieval(&mut self, id: &str) {
        let record = self.held.history.records().iter().rfind(|record| record.original.as_deref() == Some(id));
        let (Some(record), Some(original), false) =
            (record, self.held.store.get(id), self.facts.feedback.has_counted(id))
        else {
            return;
        };
        if record.stage == Stage::Retired {
            return self.facts.feedback.count_recalled(id);
        }
        // A transcript does not say which strategy cut a result, so we find that out again.
        if let Some(again) = self.saver.shorten(&Output::new(&record.call, original), &SeenLines::default()) {
            self.facts.feedback.count_cut(id, again.strategy);
        }
    }

    fn search(&mut self, call: &ToolCall) -> Result<ToolResult, ToolResult> {
        let request: loadout::Request = call.arguments()?;
        let hits = request.hits(&self.held.searchable);
        self.held.stats.tool_searches = self.held.stats.tool_searches.saturating_add(1);
        for tool in &hits {
            if self.facts.found.insert(tool.name.clone()) {
                // The tool list comes first in a request, so a new declaration has everything written again.
                self.held.meters.rewrite_from(0.0);
            }
        }
        Ok(loadout::answer(&hits, &self.held.searchable))
    }

    /// Adds a request of `size` tokens to the account.
    fn count_request(&mut self, size: f64, request: &Request) {
        let Holdings { history, batch, meters, stats, .. } = &mut self.held;
        let saved = history.records().iter().map(|record| tokens(record.saved_bytes)).sum::<f64>();
        let added = tokens(meters.answered_bytes) + tokens(self.saver.fixed_bytes());
        let size_without = (size + saved + tokens(stats.declaration_bytes) - added).max(0.0);
        let is_ours = !batch.is_sent && batch.called_saver && !batch.called_host;
        meters.request(size, (!is_ours).then_some(size_without), request);
        batch.is_sent = true;
    }
}

impl Hooks for SaverHooks {
    fn on_prompt(&mut self, prompt: &str, _: &mut Context) -> HookResult<Reaction> {
        prompt.clone_into(&mut self.held.task);
        self.facts.task = Some(Fingerprint::of(prompt));
        self.held.batch.needs_thought = true;
        Ok(Reaction::Pass)
    }

    fn before_request(&mut self, request: &Request, cx: &mut Context) -> HookResult<Vec<Replacement>> {
        let (size, bytes_before) = (self.context_tokens(request), self.held.history.bytes());
        if self.facts.opening_tokens.is_none() && request.context_tokens.is_some() {
            self.facts.opening_tokens = Some((size - tokens(bytes_before)) as u64);
        }
        let replacements = self.retire(request, cx);
        let freed = tokens(bytes_before.saturating_sub(self.held.history.bytes()));
        self.count_request((size - freed).max(0.0), request);
        Ok(replacements)
    }

    /// The results of our tools never reach [`after_tool`](Self::after_tool), and the model has to think about them.
    fn before_tool(&mut self, call: &ToolCall, _: &mut Context) -> HookResult<Verdict> {
        if self.saver.is_ours(&call.name) {
            self.batch().needs_thought = true;
        }
        Ok(Verdict::Allow)
    }

    fn call_tool(&mut self, call: &ToolCall, _: &mut Context) -> HookResult<ToolResult> {
        let is_retrieval = call.name == self.saver.names.retrieve;
        let answer = if is_retrieval { self.retrieve(call) } else { self.search(call) }.unwrap_or_else(|error| error);
        // What the model has retrieved grows old like any other result.
        if is_retrieval && !call.nested {
            self.record(Record::new(call, &answer.text, false));
        }
        let batch = self.batch();
        (batch.called_saver, batch.needs_thought) = (true, true);
        self.held.meters.answered_bytes = self.held.meters.answered_bytes.saturating_add(answer.text.len());
        Ok(answer)
    }

    fn after_tool(&mut self, call: &ToolCall, result: &ToolResult, cx: &mut Context) -> HookResult<Option<String>> {
        if call.nested || self.saver.is_ours(&call.name) {
            return Ok(None);
        }
        let must_stay = result.has_media || cx.is_skill_text(Message::result(call, &result.text));
        let batch = self.batch();
        batch.called_host = true;
        batch.needs_thought = batch.needs_thought || must_stay || !effort::is_routine(call, result);

        let cut = if must_stay || self.facts.cannot_retrieve { None } else { self.cut(call, result) };
        let mut record = Record::new(call, cut.as_ref().map_or(&result.text, |cut| &cut.text), must_stay);
        if let Some(cut) = &cut {
            let (bytes_before, bytes_after) = (result.text.len(), cut.text.len());
            (record.original, record.saved_bytes) = (Some(cut.id.clone()), bytes_before - bytes_after);
            cx.emit(Event::Cut { call: call.id.clone(), tool: call.name.clone(), bytes_before, bytes_after });
        }
        self.record(record);
        Ok(cut.map(|cut| cut.text))
    }

    fn context_changed(&mut self, messages: &[Message<'_>], cx: &mut Context) -> HookResult<()> {
        let held = &mut self.held;
        let is_recorded = |call: &ToolCall| call.name == self.saver.names.retrieve || !self.saver.is_ours(&call.name);
        let recorded = messages.iter().filter(|message| message.call.is_none_or(is_recorded));
        let change = held.history.follow(recorded.copied(), |message| cx.is_skill_text(message), &held.store);
        change.withdrawn.iter().for_each(|id| held.store.remove(id));
        if change.gone > 0 {
            self.facts.results_gone = self.facts.results_gone.saturating_add(change.gone);
            held.meters.compact();
        }
        if let Some(task) = self.facts.task.filter(|_| held.task.is_empty()) {
            held.task = messages.iter().rev().find_map(|it| task.find_in(it.text)).unwrap_or_default().to_owned();
        }
        Ok(())
    }

    fn save(&self) -> Option<Value> {
        serde_json::to_value(&self.facts).ok().filter(|_| self.facts != Facts::default())
    }

    fn save_context(&self) -> Option<Value> {
        serde_json::to_value(&self.held).ok()
    }

    fn restore_context(&mut self, saved: &Value) -> HookResult<()> {
        self.held = Holdings::deserialize(saved)?;
        Ok(())
    }
}
