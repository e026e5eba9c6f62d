//! Playing a recorded session to a conversation, as the Pi extension would. The saver itself keeps the account.

use std::collections::HashMap;

use serde_json::Value;
use skill_orchestrator::{Conversation, Prices, Request, ToolCall, ToolResult};

use super::Outcome;
use super::session::{ByKind, Entry, Message, Part};

/// The saver's own rough rule.
const BYTES_PER_TOKEN: f64 = 4.0;

/// Something in the model's context.
struct Item {
    /// The position of its entry in the branch. For a result, that is also its call's id.
    entry: usize,
    text: String,
    call: Option<ToolCall>,
}

struct Replay<'a> {
    chat: Conversation,
    prices: Prices,
    /// Whether the provider reported any use of its cache.
    has_cache: bool,
    context: Vec<Item>,
    /// The tokens of the system prompt and the tools, which we work out from the first request.
    opening: Option<f64>,
    /// The arguments of the latest calls, by the provider's ids.
    arguments: HashMap<&'a str, &'a Value>,
    has_run_ended: bool,
    requests: usize,
    output_tokens: f64,
}

pub(super) fn replay(branch: &[Entry], chat: Conversation) -> Outcome {
    let sum = |kind: fn(&ByKind) -> f64| {
        let usages = branch.iter().map(|entry| &entry.message.usage);
        usages.fold((0.0, 0.0), |(dollars, tokens), usage| (dollars + kind(&usage.cost), tokens + kind(&usage.tokens)))
    };
    let kinds = [sum(|it| it.input), sum(|it| it.cache_read), sum(|it| it.cache_write), sum(|it| it.output)];
    let [input, cache_read, cache_write, output] = kinds.map(|(dollars, tokens)| dollars / tokens.max(1.0));
    let prices = if input > 0.0 { Prices { input, cache_read, cache_write, output } } else { Prices::default() };

    let (has_cache, context, arguments) = (kinds[1].1 > 0.0, Vec::new(), HashMap::new());
    let mut replay = Replay {
        chat,
        prices,
        has_cache,
        context,
        opening: None,
        arguments,
        has_run_ended: false,
        requests: 0,
        output_tokens: 0.0,
    };
    (0..branch.len()).for_each(|at| replay.play(branch, at));

    let stats = replay.chat.savings().unwrap_or_default();
    let cost = (stats.cost_without as f64 + replay.output_tokens * prices.output / prices.input).round();
    let saved = stats.estimated_tokens_saved() as f64 - stats.expected_retrieval_cost as f64;
    let dollars: f64 = kinds.iter().map(|(dollars, _)| dollars).sum();
    let (requests, shortened, retired) = (replay.requests, stats.total().results, stats.retired.results);
    Outcome {
        file: None,
        requests,
        shortened,
        retired,
        cost,
        saved,
        dollars,
        dollars_saved: dollars * saved / cost.max(1.0),
    }
}

impl<'a> Replay<'a> {
    fn play(&mut self, branch: &'a [Entry], at: usize) {
        let entry = &branch[at];
        let message = &entry.message;
        match (entry.kind.as_str(), message.role.as_str()) {
            ("message", "user") => {
                let _ = self.chat.on_prompt(&message.content.text());
                self.push(at, message.content.text(), None);
            }
            ("message", "assistant") => self.answer(at, message),
            ("message", "toolResult") => self.result(at, message),
            ("message", "bashExecution") => self.push(at, message.output.clone(), None),
            ("custom_message", _) => self.push(at, entry.content.text(), None),
            ("branch_summary", _) => self.push(at, entry.summary.clone(), None),
            ("compaction", _) => {
                let is_first_kept =
                    |item: &Item| branch[item.entry].id.is_some() && branch[item.entry].id == entry.first_kept_entry_id;
                self.context.drain(..self.context.iter().position(is_first_kept).unwrap_or(self.context.len()));
                self.push(at, entry.summary.clone(), None);
                self.chat.context_changed(self.context.iter().map(|Item { text, call, .. }| match call {
                    Some(call) => skill_orchestrator::Message::result(call, text),
                    None => text.into(),
                }));
            }
            _ => {}
        }
    }

    fn push(&mut self, entry: usize, text: String, call: Option<ToolCall>) {
        self.context.push(Item { entry, text, call });
    }

    fn message_tokens(&self) -> f64 {
        self.context.iter().map(|item| item.text.len()).sum::<usize>() as f64 / BYTES_PER_TOKEN
    }

    fn request(&self) -> Request {
        let mut request =
            Request::default().context_tokens((self.opening.unwrap_or(0.0) + self.message_tokens()) as u64);
        request.prices = self.prices;
        request
    }

    fn answer(&mut self, at: usize, message: &'a Message) {
        // Pi retires when a run ends. That has an effect only if another request follows, so we wait for one.
        if self.has_run_ended {
            self.retire();
        }
        let used = &message.usage.tokens;
        let input = used.input + used.cache_read + used.cache_write;
        // A request that failed before the model began costs nothing.
        if input > 0.0 || !message.content.parts().is_empty() {
            self.opening = self.opening.or_else(|| Some((input - self.message_tokens()).max(0.0)));
            let mut request = self.request();
            request.cache_is_cold = self.has_cache && input > 0.0 && used.cache_read == 0.0;
            let _ = self.chat.before_request(&request);
            self.requests += 1;
        }

        let parts = message.content.parts();
        self.arguments =
            parts.iter().filter(|part| part.kind == "toolCall").map(|it| (it.id.as_str(), &it.arguments)).collect();
        let words = |part: &Part| {
            if part.kind == "toolCall" { part.arguments.to_string() } else { format!("{}{}", part.text, part.thinking) }
        };
        let text: String = parts.iter().map(words).collect();
        self.output_tokens += used.output.max(text.len() as f64 / BYTES_PER_TOKEN);
        self.push(at, text, None);
        self.has_run_ended = self.arguments.is_empty() && !matches!(message.stop_reason.as_str(), "error" | "aborted");
    }

    fn retire(&mut self) {
        let replacements = self.chat.retire(&self.request().may_retire(true));
        let mut summaries: HashMap<_, _> = replacements.into_iter().map(|it| (it.id, it.text)).collect();
        for item in &mut self.context {
            if let Some(summary) = item.call.as_ref().and_then(|call| summaries.remove(call.id.as_ref()?)) {
                item.text = summary;
            }
        }
    }

    fn result(&mut self, at: usize, message: &Message) {
        let input = self.arguments.get(message.tool_call_id.as_str()).copied().cloned().unwrap_or_default();
        let call = ToolCall::new(&message.tool_name, input).with_id(at.to_string());
        let has_media = message.content.parts().iter().any(|part| part.kind != "text");
        let result = ToolResult::ok(message.content.text()).with_error(message.is_error).with_media(has_media);
        let text = self.chat.after_tool(&call, &result).unwrap_or(result.text);
        self.push(at, text, Some(call));
    }
}
