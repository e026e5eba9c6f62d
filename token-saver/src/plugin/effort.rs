//! Telling the steps after which a model needs little reasoning.

use skill_core::{ActionKind, ToolCall, ToolResult};

use crate::engine::ends_badly;

/// A command with one of these among its first words only checks something.
const CHECKS: [&str; 5] = ["test", "pytest", "status", "log", "diff"];

/// Whether a call only looked at something or ran tests, and its result ends well.
pub(super) fn is_routine(call: &ToolCall, result: &ToolResult) -> bool {
    let action = call.action();
    let only_looks = matches!(action.kind(), ActionKind::Read | ActionKind::Search | ActionKind::List);
    let is_check = |words: &[String]| words.iter().take(3).any(|word| CHECKS.contains(&word.as_str()));
    (only_looks || action.commands().any(is_check)) && !result.is_error && !ends_badly(&result.text)
}
