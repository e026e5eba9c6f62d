//! Finds the Agent Skill that fits a prompt: search, cues and gates.
//!
//! An [`Index`] ranks a library's skills. The [`Cues`] plugin turns that ranking into a few lines after a prompt, or
//! into silence, and the [`Gates`] plugin holds tools back until the model has read a skill. Both follow [`Settings`]
//! and work with any [`Router`](skill_core::Router). A [`Report`], a [`Checkup`] and an [`Evaluation`] show the user
//! how well that goes, and a [`Completer`] ranks names as they are typed.
//!
//! The `fs` feature adds all that touches a disk: reading settings, looking at the working folder, the `Ledger`, and
//! the index's cache.
//!
//! ```
//! use skill_core::{Library, MemoryCatalog, Query, Router};
//!
//! let mut catalog = MemoryCatalog::new();
//! catalog.add_file("changelog", "---\ndescription: Writes release notes from commits.\n---\n");
//! catalog.add_file("sql-tuning", "---\ndescription: Speeds up slow SQL queries.\n---\n");
//! let library = Library::new(catalog)?;
//!
//! let hits = skill_cue::Index::new(&library).search(&Query::new("draft the release notes"))?;
//! assert_eq!(library[hits[0].skill].name(), "changelog");
//! # Ok::<(), skill_core::Error>(())
//! ```

#![cfg_attr(docsrs, feature(doc_cfg))]

mod complete;
mod cue;
mod doctor;
mod eval;
mod gates;
mod index;
mod ledger;
mod pattern;
mod select;
mod settings;
mod suggest;

pub use complete::{Completer, Fit, NameMatch};
pub use cue::{Cue, CueHit, CueHooks, Cues};
pub use doctor::{Checkup, Code, Finding};
pub use eval::{Case, Evaluation, Miss, Scores};
pub use gates::{GateHooks, Gates, ReadBeforeUse};
#[cfg(feature = "fitting")]
#[doc(hidden)]
pub use index::fitting;
pub use index::{Embedder, Explanation, Index, IndexBuilder, TermMatch};
#[cfg(feature = "fs")]
pub use ledger::Ledger;
pub use ledger::{Report, Usage};
pub use pattern::{Pattern, PatternError};
pub use select::select_skills;
#[cfg(feature = "fs")]
pub use settings::Correction;
pub use settings::Settings;
pub use suggest::{SuggestedGroup, suggest_groups};
