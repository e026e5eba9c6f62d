//! Shortening a result as it arrives.

use std::borrow::Cow;

use skill_core::{Compressed, Output, ToolCall, ToolResult};

use super::{SaverHooks, TokenSaver, store};
use crate::engine::{self, SeenLines, marker};

/// A result in a shorter form, whose original is in the store.
pub(super) struct Cut {
    pub text: String,
    pub id: String,
}

impl TokenSaver {
    /// A shorter form of `output` that ends in our marker.
    pub(super) fn shorten(&self, output: &Output<'_>, seen: &SeenLines) -> Option<Compressed> {
        match &self.compressor {
            Some(own) => engine::shorten_with(own, output),
            None => engine::shorten(output, seen),
        }
    }
}

impl SaverHooks {
    /// What to send in place of `result`, if anything. The untruncated output is tried first, as it has more to tell.
    pub(super) fn cut(&mut self, call: &ToolCall, result: &ToolResult) -> Option<Cut> {
        let from_whole = untruncated(result).and_then(|whole| self.cut_from(&whole, call, result));
        from_whole.or_else(|| self.cut_from(&result.text, call, result))
    }

    fn cut_from(&mut self, original: &str, call: &ToolCall, result: &ToolResult) -> Option<Cut> {
        let held = &mut self.held;
        let output = Output::new(call, original).with_error(result.is_error).with_task(&held.task);
        let Compressed { text, strategy, .. } = self.saver.shorten(&output, held.history.seen_lines())?;
        let text = marker::offer(text, &store::id_of(original));
        if text.len() >= result.text.len() || !self.facts.feedback.allows(&strategy) {
            return None;
        }
        let id = held.store.insert(original, held.history.offered_ids())?;
        held.stats.strategies.entry(strategy.to_string()).or_default().add_one(result.text.len(), text.len());
        Some(Cut { text, id })
    }
}

/// The output from before the host cut it short. A failure keeps the host's last line, which gives its status.
fn untruncated(result: &ToolResult) -> Option<Cow<'_, str>> {
    let whole = result.untruncated.as_deref()?;
    let status =
        result.text.lines().next_back().filter(|last| result.is_error && !whole.trim_end().ends_with(last.trim_end()));
    Some(status.map_or(whole.into(), |status| format!("{whole}\n{status}").into()))
}
