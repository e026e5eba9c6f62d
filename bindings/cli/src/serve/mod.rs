//! `serve`: conversations as JSON lines, for hosts in any language.

mod protocol;

use std::collections::{BTreeSet, HashMap, VecDeque};

use anyhow::{Context, Result, ensure};
use skill_orchestrator::{Builder, Conversation, Loader, Orchestrator, Skill, State, ToolCall, ToolResult, Verdict};

use self::protocol::{Line, Message, Options, Reply, Request, Saved};
use crate::batch;
use crate::print::{Printer, warn};

/// A call that was blocked, or that we answered, may never get a result. Past this many, the oldest are forgotten.
const MAX_OPEN_CALLS: usize = 256;

pub(crate) fn serve(builder: Builder, out: &mut Printer) -> Result<()> {
    let mut server = Server { builder, orchestrators: Vec::new(), sessions: HashMap::new() };
    batch::answer_each(out, |line| server.answer(line)).map(drop)
}

struct Server {
    builder: Builder,
    /// One for each set of options that a conversation has started with, which is seldom more than one.
    orchestrators: Vec<(Options, Orchestrator)>,
    sessions: HashMap<String, Session>,
}

/// One conversation, with what the protocol adds to it.
struct Session {
    chat: Conversation,
    options: Options,
    /// The ids of the calls whose results have not come yet, oldest first.
    open_calls: VecDeque<String>,
}

impl Server {
    fn answer(&mut self, Line { conversation, request }: Line) -> Result<Reply> {
        let saved = match request {
            Request::Start(mut options) => {
                options.skills = options.skills.take().map(|names| self.lasting_names(&names, &options)).transpose()?;
                Saved { conversation: State::default(), options, open_calls: VecDeque::new() }
            }
            Request::Resume(resume) => resume.state,
            request => {
                let is_end = matches!(request, Request::End);
                let session = self.sessions.get_mut(&conversation);
                let reply =
                    session.context("no conversation has begun; send `start` or `resume` first")?.answer(request);
                if is_end {
                    self.sessions.remove(&conversation);
                }
                return reply;
            }
        };
        let chat = self.orchestrator(&saved.options)?.resume(saved.conversation);
        let mut session = Session { chat, options: saved.options, open_calls: saved.open_calls };
        let reply = session.finish(session.declarations());
        self.sessions.insert(conversation, session);
        Ok(reply)
    }

    /// The orchestrator for these options, with the skills and the settings as they are now.
    fn orchestrator(&mut self, options: &Options) -> Result<Orchestrator> {
        let shared = Options { skills: None, ..options.clone() };
        let known = self.orchestrators.iter().find(|(other, _)| *other == shared).map(|(_, known)| known);
        let orchestrator = match known {
            Some(known) if !known.has_changed() => known.clone(),
            _ => {
                let fresh = self.build(&shared)?;
                self.orchestrators.retain(|(other, _)| *other != shared);
                self.orchestrators.push((shared, fresh.clone()));
                fresh
            }
        };
        let Some(names) = options.skills.clone() else { return Ok(orchestrator) };
        Ok(orchestrator.only(move |skill| names.contains(&lasting_name(skill)))?)
    }

    fn lasting_names(&mut self, names: &BTreeSet<String>, options: &Options) -> Result<BTreeSet<String>> {
        let all = self.orchestrator(options)?;
        names.iter().map(|name| Ok(lasting_name(&all.library()[all.find(name)?]))).collect()
    }

    fn build(&self, options: &Options) -> Result<Orchestrator> {
        let builder = options.tool_names.iter().cloned().fold(self.builder.clone(), Builder::tool_names);
        let builder = options.saver.into_iter().fold(builder, Builder::token_saver);
        let orchestrator = options.stub.iter().fold(builder, Builder::stub).build()?;
        orchestrator.diagnostics().for_each(warn);
        Ok(orchestrator)
    }
}

impl Session {
    fn answer(&mut self, request: Request) -> Result<Reply> {
        let (chat, mut reply) = (&mut self.chat, Reply::default());
        match request {
            Request::Prompt { text } => {
                let turn = chat.on_prompt(&text);
                (reply.note, reply.attachment, reply.refusal) = (turn.note, turn.attachment, turn.refusal);
            }
            Request::Task { text } => reply.note = chat.on_task(&text).note,
            Request::Listing { names } => {
                reply.hidden = names.into_iter().filter(|name| chat.orchestrator().stands_in_for(name)).collect();
            }
            Request::Command { text } => {
                // The other commands show or change the settings, which all tenants share.
                let is_allowed = self.options.skills.is_none() || text.trim_start().starts_with("/skill:");
                let outcome = is_allowed.then(|| chat.command(&text)).flatten();
                // A command can switch the saver or the profile, and so change what is declared.
                reply = Reply { outcome, ..self.declarations() };
            }
            Request::Loadout { tools, core, active } => {
                if let Some(active) = active {
                    chat.set_active_tools(&active.iter().map(String::as_str).collect::<Vec<_>>());
                }
                let loadout = chat.loadout(&tools, &core.iter().map(String::as_str).collect::<Vec<_>>());
                (reply.hidden, reply.descriptions) = (loadout.hidden, loadout.descriptions);
            }
            Request::Step(request) => {
                reply.retire = chat.before_request(&request);
                reply.low_effort = chat.wants_low_effort().then_some(true);
            }
            Request::Call(call) => {
                self.open_calls.push_back(call.id.clone());
                self.open_calls.drain(..self.open_calls.len().saturating_sub(MAX_OPEN_CALLS));
                let mut call = ToolCall::from(call);
                let verdict = chat.before_tool(&call);
                // The host sends no `result` for our own answer, and so cannot be asked to replace it later.
                call.id = None;
                if let Verdict::Block(reason) = verdict {
                    reply.block = Some(reason);
                } else if let Some(result) = chat.call_tool(&call) {
                    (reply.output, reply.is_error) = (Some(result.text), result.is_error.then_some(true));
                }
            }
            Request::Result { call, output, is_error, has_media, untruncated } => {
                let open = self.open_calls.iter().position(|id| *id == call.id);
                let was_open = open.and_then(|at| self.open_calls.remove(at)).is_some();
                ensure!(was_open, "no call with the id {:?} waits for a result; send its `call` first", call.id);
                let result = ToolResult::ok(output).with_error(is_error).with_media(has_media);
                reply.text = chat.after_tool(&call.into(), &result.with_untruncated(untruncated));
                reply.events = chat.take_events();
                if chat.context().tool_names().loader != Loader::OurTool {
                    reply.note = chat.missing_requirements(&reply.events);
                }
            }
            Request::Context { messages } => reply.note = context_changed(chat, messages),
            Request::Save => {
                let (options, open_calls) = (self.options.clone(), self.open_calls.clone());
                reply.state = Some(Saved { conversation: chat.save(), options, open_calls });
            }
            Request::Start(_) | Request::Resume(_) | Request::End => {}
        }
        Ok(self.finish(reply))
    }

    fn declarations(&self) -> Reply {
        Reply { system: Some(self.chat.system_prompt().into()), tools: self.chat.tools().into(), ..Reply::default() }
    }

    /// Adds to `reply` what has happened, and what has gone wrong, since the last one.
    fn finish(&mut self, mut reply: Reply) -> Reply {
        let diagnostics = self.chat.take_diagnostics().iter().map(ToString::to_string).collect();
        reply.events.extend(self.chat.take_events());
        Reply { diagnostics, ..reply }
    }
}

/// A name for `skill` that cannot pass to another tenant's skill when that one is installed.
fn lasting_name(skill: &Skill) -> String {
    skill.path().map_or_else(|| skill.name().to_owned(), |path| path.to_string_lossy().into_owned())
}

fn context_changed(chat: &mut Conversation, messages: Vec<Message>) -> Option<String> {
    let split = |message| match message {
        Message::Text(text) => (None, text, None),
        Message::Result { call, text, uncut } => (Some(ToolCall::from(call)), text, uncut),
    };
    let messages: Vec<_> = messages.into_iter().map(split).collect();
    let note = chat.context_changed(messages.iter().map(|(call, text, _)| match call {
        Some(call) => skill_orchestrator::Message::result(call, text),
        None => text.into(),
    }));
    for uncut in messages.iter().filter_map(|(_, _, uncut)| uncut.as_ref()) {
        chat.restore_original(uncut);
    }
    note
}
