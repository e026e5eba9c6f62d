//! Smaller tool results and tool lists, with nothing lost.
//!
//! [`ContentCompressor`] drops only what it recognises: tests that passed, progress, libraries' stack frames, repeated
//! diagnostics, the usual lines of a log, the rows and sections that a question is not about. Unknown text stays, and
//! each gap names its lines. It works alone, in time and memory proportional to the text.
//!
//! [`TokenSaver`] is the plugin around it. It keeps each original for the `token_retrieve` tool, answers a repeated
//! result with a reference, eases off where the model keeps retrieving, and hides rarely used tools behind
//! `token_tool_search`. Hosts reach its state through [`SaverHooks`].
//!
//! ```
//! use token_saver::{Compressor, ContentCompressor, Output, ToolCall};
//!
//! let mut run: String = (1..=200).map(|n| format!("test cart::case_{n} ... ok\n")).collect();
//! run += "test cart::rounding ... FAILED\n";
//!
//! let call = ToolCall::new("bash", serde_json::json!({"command": "cargo test"}));
//! let smaller = ContentCompressor::new().compress(&Output::new(&call, &run)).unwrap();
//! assert_eq!(smaller.text, "[…1-200 passing]\ntest cart::rounding ... FAILED\n[token-saver: folded]");
//! ```

mod engine;
mod formats;
mod plugin;

pub use engine::{ContentCompressor, MAX_RESULT_BYTES};
pub use plugin::{Loadout, Original, SaverHooks, Savings, Stats, TokenSaver};
pub use skill_core::{Compressed, Compressor, Output, ToolCall, ToolResult, ToolSpec};
