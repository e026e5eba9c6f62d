//! Whether a tool call may go ahead.

use crate::{Context, ToolCall};

/// The answer to a tool call that is about to run.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub enum Verdict {
    /// Run it.
    Allow,
    /// Do not run it, and give the model this reason as the tool's result.
    Block(String),
}

/// One rule about tool calls.
///
/// A gate holds no state. The plugin that runs the gates asks them in order and counts each one's blocks. It lets the
/// third attempt through, so that a model that cannot satisfy a gate is not stuck for ever. That makes a gate guidance:
/// for a rule that must hold, block in a [plugin's hook](crate::Hooks::before_tool). A gate that panics blocks the call.
///
/// # Example
///
/// ```
/// use skill_core::{Context, Gate, ToolCall, Verdict};
///
/// struct PlanFirst;
///
/// impl Gate for PlanFirst {
///     fn name(&self) -> &str {
///         "plan-first"
///     }
///
///     fn check(&self, call: &ToolCall, cx: &Context) -> Verdict {
///         match call.name == "deploy" && cx.steps() < 2 {
///             true => Verdict::Block("Say what you plan to deploy first.".into()),
///             false => Verdict::Allow,
///         }
///     }
/// }
/// ```
pub trait Gate: Send + Sync {
    /// What its blocks are counted under: for a gate that waits for a skill, that skill's name.
    fn name(&self) -> &str;

    /// Judges `call`.
    fn check(&self, call: &ToolCall, cx: &Context) -> Verdict;
}

forward!(Gate {
    fn name(&self) -> &str;
    fn check(&self, call: &ToolCall, cx: &Context) -> Verdict;
});

/// A [`Gate`] made of a closure.
pub fn gate_fn(name: &str, check: impl Fn(&ToolCall, &Context) -> Verdict + Send + Sync) -> impl Gate {
    struct Closure<F>(String, F);

    impl<F: Fn(&ToolCall, &Context) -> Verdict + Send + Sync> Gate for Closure<F> {
        fn name(&self) -> &str {
            &self.0
        }

        fn check(&self, call: &ToolCall, cx: &Context) -> Verdict {
            self.1(call, cx)
        }
    }

    Closure(name.to_owned(), check)
}
