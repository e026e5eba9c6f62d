//! How a user organises skills: groups, profiles and pins, and the files that hold them.
//!
//! A *group* is a named set of skills, which is searched first while it is active. A *profile* is a saved set of
//! groups and a few settings. A *pin* puts a skill in the system prompt.
//!
//! A [`Store`] [loads](Store::load) all of that as [`Settings`], which never change and serve as a
//! [`Scope`](skill_core::Scope). To change something, give the store an [`Edit`]. It takes a lock, reads the files
//! again and applies the edit to what it finds, so processes that share a folder keep one another's changes.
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

#![cfg_attr(docsrs, feature(doc_cfg))]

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

pub use edit::{Edit, GroupUpdate, ProfileUpdate};
pub use error::Error;
pub use group::Group;
pub use names::check_group_name;
pub use pins::{Level, Pins};
pub use profile::Profile;
pub use settings::Settings;
pub use store::{Paths, Store};
