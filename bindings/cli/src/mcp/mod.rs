//! `mcp`: the two skill tools for hosts that cannot link Rust.

mod stdio;

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use skill_orchestrator::text::shorten;
use skill_orchestrator::{Conversation, Message, Orchestrator, ToolCall, ToolResult};

use crate::print::warn;

/// Up to this many skills, a look for changed files takes a few milliseconds, and is made before every call.
const FEW_SKILLS: usize = 500;
/// With more, a look waits this many times its own length, so that looking takes a small share of a busy server's time.
const REST_FACTOR: u32 = 10;

/// Claude Code shows no more of a server's instructions than this.
const MAX_INSTRUCTION_CHARS: usize = 2048;

pub(crate) fn serve(orchestrator: Orchestrator) -> Result<()> {
    let server = Server(Mutex::new(Session { chat: orchestrator.conversation(), next_look: Instant::now() }));
    std::thread::spawn(move || orchestrator.warm());
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        match server.serve(stdio::Stdio::new()).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    })
}

struct Server(Mutex<Session>);

struct Session {
    chat: Conversation,
    next_look: Instant,
}

impl Session {
    fn call(&mut self, call: &ToolCall) -> Option<ToolResult> {
        self.take_up_changes();
        // MCP does not say what the model still has, so it is taken to have nothing.
        self.chat.context_changed([] as [Message<'_>; 0]);
        let result = self.chat.call_tool(call);
        self.chat.take_diagnostics().iter().for_each(warn);
        result
    }

    fn take_up_changes(&mut self) {
        let start = Instant::now();
        if start < self.next_look {
            return;
        }
        let has_changed = self.chat.orchestrator().has_changed();
        if self.chat.orchestrator().library().len() > FEW_SKILLS {
            self.next_look = start + start.elapsed() * REST_FACTOR;
        }
        match has_changed.then(|| self.chat.orchestrator().reload()) {
            Some(Ok(orchestrator)) => self.chat.move_to(&orchestrator),
            Some(Err(error)) => warn(format_args!("going on with the skills as they were: {error}")),
            None => {}
        }
    }
}

impl Server {
    fn session(&self) -> std::sync::MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("skillctl", env!("CARGO_PKG_VERSION")))
            .with_instructions(instructions(self.session().chat.system_prompt()))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let session = self.session();
        let tools = session.chat.tools().iter().map(|spec| {
            let schema = spec.parameters.as_object().cloned().unwrap_or_default();
            let annotations = ToolAnnotations::new().read_only(true).open_world(false);
            Tool::new(name_in_server(&spec.name).to_owned(), spec.description.clone(), schema)
                .with_annotations(annotations)
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let unknown = || ErrorData::invalid_params(format!("no tool is named {:?}", request.name), None);
        let mut session = self.session();
        let tool =
            session.chat.tools().iter().find(|tool| name_in_server(&tool.name) == request.name).ok_or_else(unknown)?;
        let call = ToolCall::new(&tool.name, request.arguments.clone().unwrap_or_default().into());
        let result = session.call(&call).ok_or_else(unknown)?;
        let content = vec![ContentBlock::text(result.text)];
        Ok(if result.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }.into())
    }
}

/// A host shows its model a tool as `mcp__SERVER__TOOL`, and our texts use that name. The server declares only `TOOL`.
fn name_in_server(name: &str) -> &str {
    name.rsplit("__").next().unwrap_or(name)
}

/// The system `prompt`, which is the stub and then a line for each pinned skill, cut to what a host shows.
///
/// The skills share the room equally. When even their names do not fit, the last are left out, and search still finds them.
fn instructions(prompt: &str) -> String {
    let Some((stub, pinned)) = prompt.split_once('\n').filter(|_| prompt.chars().count() > MAX_INSTRUCTION_CHARS)
    else {
        return prompt.to_owned();
    };
    let (mut text, mut room) = (stub.to_owned(), MAX_INSTRUCTION_CHARS.saturating_sub(stub.chars().count()));
    let share = (room / pinned.lines().count().max(1)).saturating_sub(1);
    for line in pinned.lines() {
        let name = line.split_once(": ").map_or(line, |(name, _)| name);
        let line =
            Some(shorten(line, share)).filter(|short| short.starts_with(&format!("{name}: "))).unwrap_or(name.into());
        let Some(left) = room.checked_sub(line.chars().count() + 1) else { break };
        room = left;
        text.extend(["\n", &line]);
    }
    text
}
