//! The saver as a plugin: what it adds to a compressor is recovery, repeats, feedback and shorter tool lists.

mod effort;
mod feedback;
mod hooks;
mod loadout;
mod repeats;
mod retrieve;
mod stats;
mod store;

use std::fmt;
use std::sync::Arc;

use serde_json::Value;
use skill_core::{Compressor, HookResult, Hooks, Plugin, ToolSpec};

pub use self::effort::EFFORT_FIELDS;
pub use self::hooks::SaverHooks;
pub use self::loadout::{Loadout, SEARCH_TOOL};
pub use self::retrieve::RETRIEVE_TOOL;
pub use self::stats::{Savings, Stats};
use self::store::Limits;
pub use self::store::Original;
use crate::MAX_RESULT_BYTES;

const DEFAULT_LIMITS: Limits = Limits { entries: 256, bytes: MAX_RESULT_BYTES };

const INSTRUCTION: &str = "Be concise, and do not repeat tool output or earlier text. \
    Long tool results are shortened; retrieve what was left out only if you need it.";

/// The token saver. Install it only while it is switched on: it adds two tools and a line of system prompt.
///
/// Its part in a conversation is a [`SaverHooks`].
#[derive(Clone)]
pub struct TokenSaver {
    compressor: Option<Arc<dyn Compressor>>,
    limits: Limits,
}

impl TokenSaver {
    /// A saver with the [`ContentCompressor`](crate::ContentCompressor).
    pub fn new() -> Self {
        Self { compressor: None, limits: DEFAULT_LIMITS }
    }

    /// Uses another compressor. It is never shown a result that must stay exact.
    #[must_use]
    pub fn compressor(self, compressor: impl Compressor + 'static) -> Self {
        Self { compressor: Some(Arc::new(compressor)), ..self }
    }

    /// Bounds each conversation's store of originals. The default is 256 entries and 64 MiB.
    #[must_use]
    pub fn store_limits(self, entries: usize, bytes: usize) -> Self {
        Self { limits: Limits { entries, bytes }, ..self }
    }
}

impl Default for TokenSaver {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for TokenSaver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TokenSaver").field("limits", &self.limits).finish_non_exhaustive()
    }
}

impl Plugin for TokenSaver {
    fn name(&self) -> &str {
        "token-saver"
    }

    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(SaverHooks::start(self.clone(), saved)?))
    }

    fn tools(&self) -> Vec<ToolSpec> {
        vec![retrieve::spec(), loadout::spec()]
    }

    fn system_prompt(&self) -> Option<String> {
        Some(INSTRUCTION.to_owned())
    }
}
