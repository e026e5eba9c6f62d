//! The crate through its public API.

mod complete;
mod cues;
mod doctor;
mod eval;
mod gates;
mod host;
mod index;
mod ledger;
mod settings;
mod triggers;
