//! What must load together: the dependencies between skills, and `[[skill:name]]` references in prompts.
//!
//! Skills name one another in prose, and most of those mentions are not requirements. [`Dependencies`] reads the
//! sentence around each one and sorts it into *required*, which loads, and *related*, which is only named. It reads a
//! body when that skill is asked for, in one pass whatever the size of the catalog, and keeps nothing of it.
//!
//! A [`Bundle`] is some skills with all that they require, in the order to load them. [`load`] gathers one with any
//! [resolver](skill_core::Resolver) and writes it out for the model. The [`References`] plugin does that for the skills
//! that a user names in a prompt.
//!
//! ```
//! use skill_core::{Library, MemoryCatalog, Skill};
//! use skill_deps::Dependencies;
//!
//! let library = Library::new(MemoryCatalog::from_iter([
//!     (Skill::new("release", ""), "First load the changelog skill. If the deploy fails, use the rollback skill."),
//!     (Skill::new("changelog", ""), "List what changed."),
//!     (Skill::new("rollback", ""), "Put the last build back."),
//! ]))?;
//! let release = library.find("release").unwrap();
//! let bundle = Dependencies::new(library.clone()).resolve(&[release], &|_, _| false)?;
//!
//! let loaded: Vec<_> = bundle.skills.iter().map(|(skill, _)| library[*skill].name()).collect();
//! assert_eq!(loaded, ["changelog", "release"]);
//! assert_eq!(library[bundle.related[0]].name(), "rollback");
//! # Ok::<(), skill_core::Error>(())
//! ```

mod bundle;
mod dependencies;
mod detect;
mod loading;
mod references;

pub use bundle::Bundle;
pub use dependencies::{Dependencies, Link};
pub use detect::Need;
pub use loading::load;
pub use references::{ReferenceHooks, References};
