//! Finds the Agent Skill that fits a prompt: search, cues and gates.

mod index;

pub use index::{Embedder, Explanation, Index, IndexBuilder, TermMatch};
