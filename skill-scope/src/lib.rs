//! How a user organises skills: groups, profiles and pins, and the files that hold them.
//!
//! A [`Store`] [loads](Store::load) an immutable snapshot, [`Settings`], which is a [`Scope`](skill_core::Scope).
//! Every change is an [`Edit`]. The store [applies](Store::apply) it to what is stored at that moment, under a lock,
//! and never writes a snapshot back, so processes that share a folder keep one another's changes.
//!
//! The `fs` feature adds `Store::in_folder`. Its files are those of `pi-skill-orchestrator` and `pi-skill-gate`, so a
//! user can move between those and this crate. Keys that this crate does not know survive a save, and a file that it
//! cannot understand is reported and left alone.
//!
//! ```
//! use skill_core::Scope;
//! use skill_scope::{Edit, Store};
//!
//! let store = Store::in_memory();
//! let profile = store.load().active().id.clone();
//! let (name, description) = ("Deep Research".to_owned(), String::new());
//! store.apply(&Edit::CreateGroup { profile: profile.clone(), name, description, alias: true })?;
//! let skills = vec!["arxiv".to_owned()];
//! let settings = store.apply(&Edit::AddMembers { profile, group: "deep_research".into(), skills })?;
//!
//! let group = settings.active().find_group("Deep_Research").unwrap();
//! assert_eq!(settings.preferred(Some(&group.id)).unwrap(), ["arxiv"]);
//! # Ok::<(), skill_scope::Error>(())
//! ```

mod document;
mod edit;
mod error;
mod group;
mod names;
mod pins;
mod profile;
mod settings;
mod store;
mod usage;

pub use edit::Edit;
pub use error::Error;
pub use group::Group;
pub use names::check_group_name;
pub use pins::{Level, Pins};
pub use profile::{Profile, SkillLists};
pub use settings::Settings;
pub use store::{Paths, Store};
