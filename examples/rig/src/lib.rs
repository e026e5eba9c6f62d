//! All the glue between a [`Conversation`] and an agent of the `rig` framework. `tests/agent.rs` puts it to use.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rig::agent::{
    AgentBuilder, AgentHook, CompletionCallAction, CompletionCallEvent, DispatchAction, DispatchEvent, HookContext,
    OutcomeAction, OutcomeEvent, RequestPatch, RunStart, RunStartAction, WithBuilderTools,
};
use rig::message::{Message, UserContent};
use rig::tool::{DynamicTool, ToolExecutionError, ToolOutput};
use skill_orchestrator::{Conversation, ToolCall, ToolResult, ToolSpec, Verdict};

/// One conversation, shared by rig's hooks and tools, which may run on several threads.
#[derive(Clone)]
pub struct Skills {
    chat: Arc<Mutex<Conversation>>,
    /// The agent's own tools, and the names of those that the token saver must never hide.
    tools: Vec<DynamicTool>,
    core: Vec<String>,
}

impl Skills {
    /// Wraps a conversation. Use one agent for it, and pass that agent its history as usual.
    pub fn new(chat: Conversation) -> Self {
        Self { chat: Arc::new(Mutex::new(chat)), tools: Vec::new(), core: Vec::new() }
    }

    /// Lets the token saver hide those of `tools` that are not named in `core`, until the model searches for one.
    ///
    /// Give all of the agent's tools here and none to its builder, because rig declares only those that we then name.
    #[must_use]
    pub fn with_tools(self, tools: Vec<DynamicTool>, core: &[&str]) -> Self {
        Self { tools, core: core.iter().map(|&name| name.to_owned()).collect(), ..self }
    }

    /// The conversation, to save it or to tell it that you have cut the history.
    pub fn chat(&self) -> MutexGuard<'_, Conversation> {
        self.chat.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives `agent` the system prompt, the tools and the hooks.
    pub fn install(&self, agent: AgentBuilder) -> AgentBuilder<WithBuilderTools> {
        let chat = self.chat();
        let tools = chat.tools().iter().filter_map(|spec| self.tool(spec)).chain(self.tools.clone()).collect();
        agent.append_preamble(chat.system_prompt()).add_hook(self.clone()).dynamic_tools(tools)
    }

    /// The names of the tools to declare in the next request, unless that is all of them.
    fn declared(&self) -> Option<Vec<String>> {
        let definitions = self.tools.iter().map(DynamicTool::definition);
        let specs: Vec<_> =
            definitions.map(|it| ToolSpec::new(it.name.as_str(), it.description, it.parameters)).collect();
        let mut chat = self.chat();
        let hidden = chat.loadout(&specs, &self.core.iter().map(String::as_str).collect::<Vec<_>>()).hidden;
        let names = chat.tools().iter().chain(&specs).map(|spec| spec.name.clone());
        (!hidden.is_empty()).then(|| names.filter(|name| !hidden.contains(name)).collect())
    }

    fn tool(&self, spec: &ToolSpec) -> Option<DynamicTool> {
        let (skills, name) = (self.clone(), spec.name.clone());
        Some(DynamicTool::new(
            spec.name.as_str().try_into().ok()?,
            &spec.description,
            spec.parameters.clone(),
            move |input| {
                let result = skills.chat().call_tool(&ToolCall::new(&name, input)).unwrap_or_default();
                Box::pin(std::future::ready(match result.is_error {
                    true => Err(ToolExecutionError::invalid_args(&result.text).with_model_feedback(result.text)),
                    false => Ok(ToolOutput::text(result.text)),
                }))
            },
        ))
    }
}

impl AgentHook for Skills {
    async fn on_run_start(&self, _: &HookContext, event: RunStart<'_>) -> RunStartAction {
        let (Message::User { content }, Some(prompt)) = (event.prompt, event.prompt.rag_text()) else {
            return RunStartAction::Continue;
        };
        let turn = self.chat().on_prompt(&prompt);
        if let Some(reason) = turn.refusal {
            return RunStartAction::Stop(reason);
        }
        let additions = [turn.note, turn.attachment].into_iter().flatten().map(UserContent::text);
        RunStartAction::Rewrite(Message::User { content: content.iter().cloned().chain(additions).collect() })
    }

    async fn on_completion_call(&self, _: &HookContext, _: CompletionCallEvent<'_>) -> CompletionCallAction {
        self.chat().step();
        let declare = |names| CompletionCallAction::patch(RequestPatch::default().active_tools(names));
        self.declared().map_or(CompletionCallAction::Continue, declare)
    }

    async fn on_dispatch(&self, _: &HookContext, event: DispatchEvent<'_>) -> DispatchAction {
        match call(event.tool_name(), event.tool_args()).map(|call| self.chat().before_tool(&call)) {
            Some(Verdict::Block(reason)) => DispatchAction::skip(reason),
            _ => DispatchAction::Proceed,
        }
    }

    async fn on_outcome(&self, _: &HookContext, event: OutcomeEvent<'_>) -> OutcomeAction {
        let smaller =
            call(event.tool_name(), event.tool_args()).zip(event.tool_result()).and_then(|(call, outcome)| {
                let mut result = ToolResult::ok(outcome.output().as_text()?);
                result.is_error = !outcome.is_success();
                self.chat().after_tool(&call, &result)
            });
        smaller.map_or(OutcomeAction::Proceed, |text| OutcomeAction::rewrite_tool_result(&event, text))
    }
}

fn call(name: Option<&str>, arguments: Option<&str>) -> Option<ToolCall> {
    Some(ToolCall::new(name?, serde_json::from_str(arguments?).ok()?))
}
