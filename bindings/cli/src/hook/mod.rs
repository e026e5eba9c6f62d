//! `hook`: one event of Claude Code or Codex in, that host's answer out.
//!
//! The host starts a process for every event, so each event does as little as it can. Only a prompt reads the index,
//! and a tool call reads the skills only if a gate concerns it or it may have loaded one.

mod claude_code;
mod event;
mod store;

use std::collections::BTreeSet;
use std::io::{Read, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use skill_orchestrator::{Builder, Conversation, Host, Library, Message, SkillId, ToolCall, Verdict};

use self::event::{Call, Event, Kind};
use self::store::{Saved, SessionFile};
use crate::args::Options;
use crate::open;
use crate::print::warn;

/// An event holds at most one prompt or one step's results, which hosts keep far smaller than this.
const MAX_EVENT_BYTES: u64 = 64 << 20;
/// Both hosts move a longer answer than 10,000 characters to a file. The rest leaves room for the note on a compaction.
const MAX_CONTEXT_BYTES: usize = 9_000;

/// Answers the event on standard input. It never fails: an exit code of 2 would block the user's prompt, and an error
/// is of no use to the model, so a fault goes to standard error alone.
pub(crate) fn run(options: &Options, host: Host) {
    match std::panic::catch_unwind(|| answer(options, host)) {
        Ok(Ok(Some(answer))) => drop(writeln!(std::io::stdout(), "{answer}")),
        Ok(Err(error)) => warn(format_args!("{error:#}")),
        // A panic has already printed its message.
        Ok(Ok(None)) | Err(_) => {}
    }
}

fn answer(options: &Options, host: Host) -> Result<Option<Value>> {
    let mut json = Vec::new();
    std::io::stdin().take(MAX_EVENT_BYTES + 1).read_to_end(&mut json)?;
    ensure!(json.len() as u64 <= MAX_EVENT_BYTES, "the event is larger than {} MiB", MAX_EVENT_BYTES >> 20);
    let event = Event::parse(&json)?;

    // In Claude Code the event's folder follows the model's `cd`, while the skills stay those of the project.
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|_| host == Host::ClaudeCode).map(PathBuf::from);
    let folders = open::folders(project.or_else(|| event.cwd.clone()))?;
    let home = options.home.clone().unwrap_or_else(|| folders.home().into());
    let builder = open::builder_for(options, &folders, Some(host))?.token_saver(false);
    Hook { host, event: &event, builder, home }.answer()
}

struct Hook<'a> {
    host: Host,
    event: &'a Event,
    builder: Builder,
    home: PathBuf,
}

impl Hook<'_> {
    fn answer(&self) -> Result<Option<Value>> {
        match &self.event.kind {
            Kind::SessionStart { source } => self.session_start(source),
            Kind::UserPromptSubmit { prompt } => self.prompt(prompt),
            Kind::PreToolUse(call) => self.before_tool(call),
            Kind::PostToolUse(call) => Ok(context("PostToolUse", self.after_tools(std::slice::from_ref(call))?)),
            Kind::PostToolBatch { tool_calls } => {
                let notes = self.after_tools(tool_calls)?;
                self.update(|saved| saved.has_stepped = true)?;
                Ok(context("PostToolBatch", notes))
            }
            Kind::PostCompact => self.converse(forget_context).map(|()| None),
            Kind::SkillListing { text } => {
                Ok(Some(json!({ "text": claude_code::trim_listing(&self.builder.clone().build()?, text) })))
            }
            Kind::Other => Ok(None),
        }
    }

    fn session_start(&self, source: &str) -> Result<Option<Value>> {
        let note = match source {
            "compact" => self.converse(|chat, saved| {
                forget_context(chat, saved);
                saved.waiting_note.take()
            })?,
            "startup" | "clear" => {
                store::delete_old(&self.home);
                self.update(|saved| *saved = Saved::default()).map(|()| None)?
            }
            _ => return Ok(None),
        };
        // Codex shows only the first line of an MCP server's instructions, and the pinned skills come after that.
        let pinned = match self.host {
            Host::Codex => self.converse(|chat, _| Some(chat.system_prompt().split_once('\n')?.1.to_owned()))?,
            _ => None,
        };
        Ok(context("SessionStart", [pinned.map(|skills| format!("Skills. {skills}")), note]))
    }

    fn prompt(&self, prompt: &str) -> Result<Option<Value>> {
        if event::is_from_host(prompt) {
            return Ok(None);
        }
        self.converse(|chat, saved| {
            let before = chat.save();
            let (loaded, task) = self.loaded_by_prompt(chat.orchestrator().library(), prompt);
            loaded.into_iter().for_each(|skill| chat.loaded_by_host(skill));
            let turn = match self.event.agent_id {
                Some(_) => chat.on_task(task),
                None => chat.on_prompt_within(task, MAX_CONTEXT_BYTES),
            };
            if let Some(reason) = turn.refusal {
                // The host will load nothing for a prompt that it does not send.
                *chat = chat.orchestrator().resume(before);
                return Some(json!({ "decision": "block", "reason": reason }));
            }
            saved.has_stepped = self.reports_steps();
            context("UserPromptSubmit", [saved.waiting_note.take(), turn.note, turn.attachment])
        })
    }

    /// The skills that the host itself loads for `prompt`, and the part of it that is the user's task.
    fn loaded_by_prompt<'a>(&self, library: &Library, prompt: &'a str) -> (Vec<SkillId>, &'a str) {
        if self.host == Host::ClaudeCode {
            return claude_code::slash_command(library, prompt).map_or((vec![], prompt), |(it, task)| (vec![it], task));
        }
        // Codex loads each `$name`, unless several skills have that name.
        let is_in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ':');
        let names = prompt.split('$').skip(1).filter_map(|rest| rest.split(|c| !is_in_name(c)).next());
        let skills = names.filter_map(|name| library.find(name).filter(|_| library.find_all(name).count() == 1));
        (skills.collect::<BTreeSet<_>>().into_iter().collect(), prompt)
    }

    fn before_tool(&self, call: &Call) -> Result<Option<Value>> {
        let call = call.to_tool_call();
        let decision = |decision: &str, reason: &str| {
            let mut answer = json!({ "hookEventName": "PreToolUse", "permissionDecision": decision });
            answer["permissionDecisionReason"] = reason.into();
            Some(json!({ "hookSpecificOutput": answer }))
        };
        // Claude Code would ask the user before each search. This is the only permission that we ever grant.
        if self.host == Host::ClaudeCode && call.name == self.host.tool_names().search {
            return Ok(decision("allow", "It only searches the installed skills."));
        }
        if !self.builder.may_block(&call) {
            return Ok(None);
        }
        self.converse(|chat, _| match chat.before_tool(&call) {
            Verdict::Block(reason) => decision("deny", &reason),
            _ => None,
        })
    }

    /// Counts the skills that these calls have loaded. Returns notes on what the model should load next.
    fn after_tools(&self, calls: &[Call]) -> Result<Vec<Option<String>>> {
        let load_tool = self.host.tool_names().load;
        let is_skill_file = |path: &str| path.rsplit(['/', '\\']).next() == Some("SKILL.md");
        let is_of_interest = |(call, raw): &(ToolCall, &Call)| match call.name == load_tool {
            // A batch repeats each result as a plain text, in which only a failure is news.
            true => raw.tool_response.is_object() || raw.response_text().contains("Unknown skill"),
            false => call.action().paths().any(is_skill_file),
        };
        let calls: Vec<_> = calls.iter().map(|raw| (raw.to_tool_call(), raw)).filter(is_of_interest).collect();
        if calls.is_empty() {
            return Ok(Vec::new());
        }
        self.converse(|chat, _| {
            let mut notes = Vec::new();
            for (call, raw) in calls {
                match call.input["skill"].as_str().filter(|_| self.host == Host::ClaudeCode && call.name == load_tool) {
                    Some(name) => notes.push(claude_code::after_skill_tool(chat, name, &raw.tool_response)),
                    None => chat.sent_by_host(Message::result(&call, &raw.response_text())),
                }
            }
            let events = chat.take_events();
            notes.push(chat.missing_requirements(&events));
            notes
        })
    }

    /// Codex does not say when a model request begins. A conversation with no steps counts each load at once.
    fn reports_steps(&self) -> bool {
        self.host == Host::ClaudeCode
    }

    /// Changes what is saved, without reading the skills.
    fn update(&self, change: impl FnOnce(&mut Saved)) -> Result<()> {
        let mut file = SessionFile::open(&self.home, self.event)?;
        change(&mut file.saved);
        Ok(file.save()?)
    }

    /// Reads the skills, resumes the conversation, does `work` with it and saves it.
    fn converse<T>(&self, work: impl FnOnce(&mut Conversation, &mut Saved) -> T) -> Result<T> {
        let orchestrator = self.builder.clone().build()?;
        let mut file = SessionFile::open(&self.home, self.event)?;
        let mut chat = orchestrator.resume(std::mem::take(&mut file.saved.conversation));
        // A subagent's first event is a call, which a request has come before.
        let is_first = self.reports_steps() && chat.context().steps() == 0;
        if std::mem::take(&mut file.saved.has_stepped) || is_first {
            chat.step();
        }
        let answer = work(&mut chat, &mut file.saved);
        orchestrator.settings_diagnostics().chain(&chat.take_diagnostics()).for_each(warn);
        file.saved.conversation = chat.save();
        file.save()?;
        Ok(answer)
    }
}

/// Neither host shows a hook what is left after a compaction, so the model is taken to have nothing.
fn forget_context(chat: &mut Conversation, saved: &mut Saved) {
    let note = chat.context_changed([] as [Message<'_>; 0]);
    saved.waiting_note = note.or(saved.waiting_note.take());
}

/// The answer to `event` that adds `texts` to the model's context, if there are any.
fn context(event: &str, texts: impl IntoIterator<Item = Option<String>>) -> Option<Value> {
    let text = texts.into_iter().flatten().reduce(|all, next| all + "\n\n" + &next)?;
    Some(json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } }))
}
