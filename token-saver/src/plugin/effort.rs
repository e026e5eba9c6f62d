//! Less reasoning after steps that need little.

use serde_json::Value;
use skill_core::{ToolCall, ToolResult};

use crate::engine::origin::Origin;
use crate::engine::words::{Severity, severity};

/// Where providers' requests hold their reasoning effort, each as a path of keys from the top.
pub const EFFORT_FIELDS: [&[&str]; 6] = [
    &["reasoning_effort"],
    &["reasoning", "effort"],
    &["output_config", "effort"],
    &["thinking", "budget_tokens"],
    &["config", "thinkingConfig", "thinkingBudget"],
    &["config", "thinkingConfig", "thinkingLevel"],
];

/// The least budget of thinking tokens that every provider accepts.
const LOW_BUDGET: u64 = 1024;

/// Tools give their verdict within this many bytes of the end.
const VERDICT_BYTES: usize = 2000;

/// A lower value of the same type, if `present` is one that we know to be above low.
pub(super) fn lower(present: &Value) -> Option<Value> {
    match present.as_str() {
        Some("medium" | "high" | "xhigh" | "max") => Some("low".into()),
        Some("MEDIUM" | "HIGH") => Some("LOW".into()),
        _ => present.as_u64().filter(|&budget| budget > LOW_BUDGET).map(|_| LOW_BUDGET.into()),
    }
}

/// Whether a call only looked at something or ran tests, and its result ends well.
pub(super) fn is_routine(call: &ToolCall, result: &ToolResult) -> bool {
    let origin = Origin::of(call);
    let command = call.input["command"].as_str().unwrap_or_default();
    let is_check = command
        .split_ascii_whitespace()
        .take(3)
        .any(|word| matches!(word, "test" | "pytest" | "status" | "log" | "diff"));
    let ending = &result.text[result.text.floor_char_boundary(result.text.len().saturating_sub(VERDICT_BYTES))..];
    let is_read = origin.file.is_some() && (!command.is_empty() || call.name.eq_ignore_ascii_case("read"));
    (is_read || is_check || origin.search || origin.listing) && !result.is_error && severity(ending) < Severity::Error
}
