//! Hooks on a conversation.

use std::any::Any;

use serde_json::Value;

use crate::{Context, Event, Message, Replacement, Request, ToolCall, ToolResult, ToolSpec, Verdict};

/// What a hook returns. An error counts like a panic; [`Plugin::is_advisory`] says what follows from either.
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

/// Something that takes part in every conversation.
///
/// A plugin has two halves. The `Plugin` is shared by all conversations and never changes, so its tools and its
/// system prompt stay the same, which a provider's prompt cache depends on. Its [`Hooks`] belong to one conversation
/// and may keep state.
///
/// # Example
///
/// A plugin that hides a password in every tool result:
///
/// ```
/// use skill_core::{Context, HookResult, Hooks, Plugin, ToolCall, ToolResult};
///
/// #[derive(Clone)]
/// struct Redactor(String);
///
/// impl Plugin for Redactor {
///     fn name(&self) -> &str {
///         "redactor"
///     }
///
///     fn start(&self, _saved: Option<&serde_json::Value>) -> HookResult<Box<dyn Hooks>> {
///         Ok(Box::new(self.clone()))
///     }
/// }
///
/// impl Hooks for Redactor {
///     fn after_tool(&mut self, _: &ToolCall, result: &ToolResult, _: &mut Context) -> HookResult<Option<String>> {
///         Ok(result.text.contains(&self.0).then(|| result.text.replace(&self.0, "[hidden]")))
///     }
/// }
/// ```
pub trait Plugin: Send + Sync {
    /// A name that no other plugin has. Its saved state is kept under it.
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

    /// Whether the conversation may go on as if this plugin were not there when it fails.
    ///
    /// By default it may not, because a host's plugin may be a policy or a redactor. A failure then refuses the prompt,
    /// blocks the call or withholds the result, and a plugin that cannot start does so for all of them until it can.
    fn is_advisory(&self) -> bool {
        false
    }
}

forward!(Plugin {
    fn name(&self) -> &str;
    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>>;
    fn tools(&self) -> Vec<ToolSpec>;
    fn system_prompt(&self) -> Option<String>;
    fn is_advisory(&self) -> bool;
});

/// One plugin's part in one conversation. Every hook does nothing unless you write it.
///
/// Plugins run in order. The [`Context`] scans each text that a hook gives to the model before the next plugin runs,
/// so a hook never has to record which skills it loaded or listed.
#[allow(unused_variables)]
pub trait Hooks: Any + Send + Sync {
    /// The user wrote `prompt`. After a refusal, later plugins are not asked.
    fn on_prompt(&mut self, prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        Ok(Reaction::Pass)
    }

    /// A model request is about to be sent. Returns earlier results to replace, which count only if `request` allows it.
    fn before_request(&mut self, request: &Request, cx: &mut Context) -> HookResult<Vec<Replacement>> {
        Ok(Vec::new())
    }

    /// `call` is about to run. After a block, later plugins are not asked.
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

    /// Filters a result's [untruncated](ToolResult::untruncated) output, which is the text of `whole`, before the token
    /// saver may use it. It follows [`after_tool`](Self::after_tool) for the same call.
    ///
    /// By default it runs `after_tool` again, so what a plugin hides in the short text is hidden in the long one too.
    /// Write it yourself if your `after_tool` must not see a call twice, because it counts or logs.
    fn filter_untruncated(
        &mut self,
        call: &ToolCall,
        whole: &ToolResult,
        cx: &mut Context,
    ) -> HookResult<Option<String>> {
        self.after_tool(call, whole, cx)
    }

    /// These things have just happened, in this order.
    fn on_events(&mut self, events: &[Event], cx: &mut Context) -> HookResult<()> {
        Ok(())
    }

    /// The model now has only `messages`, and `cx` already says so.
    fn context_changed(&mut self, messages: &[Message<'_>], cx: &mut Context) -> HookResult<()> {
        Ok(())
    }

    /// What [`Plugin::start`] needs to carry on from here, if anything. Keep it small: a host may store it often.
    fn save(&self) -> Option<Value> {
        None
    }

    /// The rest of the state: what a host's transcript holds too, such as tool results. A host that has a transcript
    /// leaves this out, and calls [`context_changed`](Self::context_changed) after a resume.
    fn save_context(&self) -> Option<Value> {
        None
    }

    /// Takes back what [`save_context`](Self::save_context) gave, right after [`Plugin::start`].
    fn restore_context(&mut self, saved: &Value) -> HookResult<()> {
        Ok(())
    }
}
