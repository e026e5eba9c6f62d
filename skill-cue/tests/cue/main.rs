//! The crate through its public API.

mod complete;
mod cues;
mod doctor;
mod eval;
mod gates;
mod host;
mod index;
mod ledger;
#[cfg(feature = "embedding")]
mod prompts;
mod reminders;
mod settings;
mod suggest;
mod triggers;
