//! Puts the right Agent Skill in front of the model, with its dependencies, and cuts tool results to what the task needs.
//!
//! A host builds one [`Orchestrator`], starts a [`Conversation`] for each dialogue, and hands it its events. In place of
//! every skill's description, the model gets a short stub and two tools, and after a prompt that a skill fits, a cue.
//!
//! ```
//! use serde_json::json;
//! use skill_orchestrator::{Orchestrator, ToolCall, Verdict};
//!
//! let orchestrator = Orchestrator::builder().skills_dir("examples/skills").build()?;
//! let mut chat = orchestrator.conversation();
//! let (tools, stub) = (chat.tools(), chat.system_prompt());
//!
//! let message = chat.on_prompt("why is CI red?").message("why is CI red?")?;
//! assert!(message.contains("ci-triage"));
//!
//! chat.step(); // before each model request
//! let call = ToolCall::new("skill", json!({ "name": "ci-triage" }));
//! assert_eq!(chat.before_tool(&call), Verdict::Allow);
//! let result = chat.call_tool(&call).expect("the tool is ours");
//! assert!(result.text.contains("# CI triage") && result.text.contains("# Root cause"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Five rules hold everywhere:
//!
//! 1. **Append only, unless the host allows otherwise.** Nothing already sent to the model changes, so a provider's
//!    prompt cache stays warm. The one exception is [retiring old results](Conversation::before_request).
//! 2. **Never claim what the model no longer has.** "Already loaded" rests on what the host
//!    [says is in context](Conversation::context_changed).
//! 3. **Drop only what is recognised, and keep it retrievable.** A skill's text is never shortened.
//! 4. **Our plugins fail open; a host's fail closed.** If yours fails, the call is blocked or the result withheld, unless it
//!    is [advisory](Plugin::is_advisory).
//! 5. **Same input, same bytes.** No result depends on hash order, thread timing or directory order.
//!
//! The library reads no environment variable, opens no socket, starts no process, and writes only under the
//! [home](Builder::home) that the host names. Its calls are synchronous.
//!
//! The default `embedding` feature compiles in the table that lets a prompt match a skill with no word in common.

mod builder;
mod commands;
mod conversation;
mod cue_file;
mod error;
mod folders;
mod groups;
mod host_loading;
mod hosts;
mod lazy_index;
// Our own bindings draw this. It changes with their screens, so it is no part of the stable API.
#[doc(hidden)]
pub mod manager;
mod orchestrator;
mod outbox;
mod parts;
mod pipeline;
mod project;
mod saving;
mod skill_tools;
mod state;
mod usage;
mod user;

pub use builder::Builder;
pub use commands::{Command, Completion, Completions, Outcome, View};
pub use conversation::{Conversation, Turn};
pub use error::Error;
pub use folders::Folders;
pub use hosts::Host;
pub use orchestrator::Orchestrator;
pub use outbox::Outbox;
pub use skill_core::fs::Root;
pub use skill_core::{
    Action, ActionKind, Catalog, Compressed, Compressor, Context, CueReason, Diagnostic, Edges, Error as CatalogError,
    Event, Everything, FileRefusal, FolderCatalog, Gate, Hit, HookResult, Hooks, Library, Loader, Memory,
    MemoryCatalog, Message, NoDependencies, Output, Plugin, Prices, Query, Reaction, Replacement, Request, Resolver,
    Router, Scope, Services, Skill, SkillId, Tier, ToolCall, ToolNames, ToolResult, ToolSpec, Verdict, Visibility,
    block_names, find_references, gate_fn, terms, text,
};
pub use skill_cue as cue;
pub use skill_deps::{self as deps, Bundle};
pub use skill_scope as scope;
pub use state::State;
pub use token_saver as saver;

/// Runs the manual's Rust samples as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/embedding.md")]
#[doc = include_str!("../docs/retiring.md")]
struct Manual;
