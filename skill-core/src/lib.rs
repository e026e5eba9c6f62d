//! What the `skill-orchestrator` crates share: a [`Skill`], seven traits, and the [`Context`] that hooks work in.
//!
//! | Trait | Answers |
//! |---|---|
//! | [`Catalog`] | Which skills exist, and what is this one's body? |
//! | [`Scope`] | Which skills are searched first, and which may the model see? |
//! | [`Router`] | Which skills fit this text? |
//! | [`Resolver`] | Which other skills does this one need? |
//! | [`Gate`] | May this tool call go ahead? |
//! | [`Compressor`] | Is there a smaller form of this result? |
//! | [`Plugin`] | What happens on a prompt, around a tool call, and when the context changes? |
//!
//! All are object-safe, synchronous and `Send + Sync`, and are implemented for `&T`, `Box<T>` and `Arc<T>`. A
//! [`Library`] puts a catalog's skills in name order and numbers them; the other traits speak in those [`SkillId`]s.
//! Only descriptions and frontmatter stay in memory: a body is read each time it is needed.
//!
//! The `fs` feature adds `FolderCatalog` and the `fs` module. Without it, nothing here touches a disk.
//!
//! ```
//! use skill_core::{Library, MemoryCatalog};
//!
//! let mut catalog = MemoryCatalog::new();
//! catalog.add_file("notes", "---\ndescription: Use when: notes are messy\n---\nGroup them by topic.");
//!
//! let library = Library::new(catalog)?;
//! let notes = library.find("notes").unwrap();
//! assert_eq!(library[notes].description(), "Use when: notes are messy");
//! assert_eq!(library.body(notes)?, "Group them by topic.");
//! # Ok::<(), skill_core::Error>(())
//! ```

#![cfg_attr(docsrs, feature(doc_cfg))]

#[macro_use]
mod forward;

mod action;
mod catalog;
mod compressor;
mod context;
mod digest;
mod error;
mod event;
#[cfg(feature = "fs")]
pub mod fs;
mod gate;
mod library;
#[doc(hidden)]
pub mod markdown;
mod name;
mod parse;
mod plugin;
mod reference;
mod request;
mod resolver;
mod router;
mod scope;
mod skill;
mod skill_files;
pub mod terms;
pub mod text;
mod tool;
mod wire;

pub use action::{Action, ActionKind};
pub use catalog::{Catalog, MemoryCatalog};
pub use compressor::{Compressed, Compressor, Output, Strategy};
pub use context::{Checkpoint, Context, Memory, Message, Services, Tracker};
pub use digest::Digest;
pub use error::{Diagnostic, Error};
pub use event::{CueReason, Event};
#[cfg(feature = "fs")]
pub use fs::folder::FolderCatalog;
pub use gate::{Gate, Verdict, gate_fn};
pub use library::{Library, SkillId};
pub use name::name_key;
pub use plugin::{HookResult, Hooks, Plugin, Reaction};
pub use reference::{Reference, find_references};
pub use request::{Prices, Replacement, Request};
pub use resolver::{Edges, NoDependencies, Resolver};
pub use router::{Hit, Query, Router, Tier};
pub use scope::{Everything, Scope, Visibility};
pub use skill::Skill;
pub use skill_files::FileRefusal;
pub use terms::{for_each_term, terms};
pub use tool::{Loader, ToolCall, ToolNames, ToolResult, ToolSpec};
pub use wire::block_names;
#[doc(hidden)]
pub use wire::block_sizes;
