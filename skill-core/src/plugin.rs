//! Hooks on a conversation.

use std::any::Any;

use serde_json::Value;

use crate::{Context, Message, SkillId, ToolCall, ToolResult, ToolSpec, Verdict};

/// What a hook returns. An error, like a panic, becomes a diagnostic and leaves the event as the host had it.
pub type HookResult<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A hook's answer to a prompt.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reaction {
    /// Nothing to add.
    Pass,
    /// A remark to the model, which a host may send as a message of its own after the prompt.
    Note(String),
    /// Text that the user asked for, which goes at the very end of the user's message.
    Attach(String),
    /// The prompt must not be sent. This is the reason, for the user.
    Refuse(String),
}

/// Something that takes part in every conversation. One plugin is shared by all of them.
///
/// Its tools and its system prompt must not change while it lives: a provider's prompt cache rests on that.
pub trait Plugin: Send + Sync {
    /// A name that is its own. Its saved state is kept under it.
    fn name(&self) -> &str;

    /// The hooks for one conversation: a new one, or one whose hooks [saved](Hooks::save) this value.
    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>>;

    /// The tools that its hooks [answer](Hooks::call_tool).
    fn tools(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    /// Text for the system prompt.
    fn system_prompt(&self) -> Option<String> {
        None
    }
}

forward!(Plugin {
    fn name(&self) -> &str;
    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>>;
    fn tools(&self) -> Vec<ToolSpec>;
    fn system_prompt(&self) -> Option<String>;
});

/// One plugin's part in one conversation. Every hook does nothing unless you write it.
///
/// Plugins run in order. Each text that a hook gives to the model is [observed](Context::observe) before the next
/// plugin runs, so a hook never has to record what it loaded or listed.
#[allow(unused_variables)]
pub trait Hooks: Any + Send + Sync {
    /// The user wrote `prompt`. The first refusal ends the event.
    fn on_prompt(&mut self, prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        Ok(Reaction::Pass)
    }

    /// `call` is about to run. The first block ends the event.
    fn before_tool(&mut self, call: &ToolCall, cx: &mut Context) -> HookResult<Verdict> {
        Ok(Verdict::Allow)
    }

    /// Answers a call of one of this plugin's [tools](Plugin::tools).
    fn call_tool(&mut self, call: &ToolCall, cx: &mut Context) -> HookResult<ToolResult> {
        Err(format!("{} is declared and not implemented", call.name).into())
    }

    /// A tool has run. Returns other text for its result, which is what later plugins then see.
    fn after_tool(&mut self, call: &ToolCall, result: &ToolResult, cx: &mut Context) -> HookResult<Option<String>> {
        Ok(None)
    }

    /// The whole body of `skill` has come into the context, by whatever way.
    fn skill_loaded(&mut self, skill: SkillId, cx: &mut Context) -> HookResult<()> {
        Ok(())
    }

    /// The model now has only `messages`, and `cx` already says so.
    fn context_changed(&mut self, messages: &[Message<'_>], cx: &mut Context) -> HookResult<()> {
        Ok(())
    }

    /// What [`Plugin::start`] needs to carry on from here, if anything.
    fn save(&self) -> Option<Value> {
        None
    }
}
