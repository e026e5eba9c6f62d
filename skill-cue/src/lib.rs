//! Finds the Agent Skill that fits a prompt: search, cues and gates.

mod complete;
mod cue;
mod doctor;
mod eval;
mod gates;
mod index;
mod ledger;
mod pattern;
mod settings;

pub use complete::{Completer, Completion, Fit};
pub use cue::{Cue, CueHit, CueHooks, Cues};
pub use doctor::{Checkup, Code, Finding};
pub use eval::{Case, Evaluation, Miss, Scores};
pub use gates::{GateHooks, Gates, ReadBeforeUse};
pub use index::{Embedder, Explanation, Index, IndexBuilder, TermMatch};
#[cfg(feature = "fs")]
pub use ledger::Ledger;
pub use ledger::{Report, Usage};
pub use pattern::{Pattern, PatternError};
pub use settings::Settings;
