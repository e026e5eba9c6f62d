//! The saver as a plugin.
//!
//! The engine shortens one text at a time. This module adds what needs a conversation: keeping originals so that the
//! model can get them back, retiring old results, shorter tool lists, and an account of what all that saves.

mod arrival;
mod cost;
mod effort;
mod feedback;
mod history;
mod hooks;
mod loadout;
mod retire;
mod retrieve;
mod state;
mod stats;
mod store;
mod summary;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use skill_core::{Compressor, HookResult, Hooks, Plugin, ToolNames, ToolSpec};

pub use self::hooks::SaverHooks;
pub use self::loadout::Loadout;
pub use self::stats::{Savings, Stats};
pub use self::store::Original;

const INSTRUCTION: &str = "Be concise, and do not repeat tool output or earlier text. Long tool results are \
    shortened and old ones retired to a summary; retrieve the rest only if you need its exact text, as for an edit.";

/// The token saver. Install it only while it is switched on, because it adds two tools and a line of system prompt.
///
/// Its part in one conversation is a [`SaverHooks`].
#[derive(Clone, Default)]
pub struct TokenSaver {
    compressor: Option<Arc<dyn Compressor>>,
    names: ToolNames,
    /// Worked out once, and shared with every conversation.
    fixed_bytes: Arc<OnceLock<usize>>,
}

impl TokenSaver {
    /// A saver that shortens results with the [`ContentCompressor`](crate::ContentCompressor).
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses another compressor. It is never shown a result that must stay exact.
    #[must_use]
    pub fn compressor(self, compressor: impl Compressor + 'static) -> Self {
        Self { compressor: Some(Arc::new(compressor)), ..self }
    }

    /// Sets what the host calls our tools.
    #[must_use]
    pub fn tool_names(self, names: ToolNames) -> Self {
        Self { names, fixed_bytes: Arc::default(), ..self }
    }

    /// Whether `tool` is one of the saver's or one of the two skill tools. These are never hidden or shortened.
    fn is_ours(&self, tool: &str) -> bool {
        let ToolNames { search, load, retrieve, tool_search, .. } = &self.names;
        [search, load, retrieve, tool_search].into_iter().any(|name| name == tool)
    }

    /// The bytes that the saver's own tools and instruction add to every request.
    fn fixed_bytes(&self) -> usize {
        *self
            .fixed_bytes
            .get_or_init(|| INSTRUCTION.len() + self.tools().iter().map(loadout::declared_bytes).sum::<usize>())
    }
}

impl fmt::Debug for TokenSaver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TokenSaver").field("names", &self.names).finish_non_exhaustive()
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
        vec![retrieve::spec(&self.names.retrieve), loadout::spec(&self.names.tool_search)]
    }

    fn system_prompt(&self) -> Option<String> {
        Some(INSTRUCTION.to_owned())
    }
}
