//! Smaller tool results and tool lists, with nothing lost.
//!
//! [`ContentCompressor`] shortens a result as it arrives, and does only what is safe whatever the task. A file's text
//! and a diff's hunks stay exactly as they are. In other results it regroups lines without loss and folds the noise that
//! it recognises, such as tests that passed. Unknown text stays, and each gap names the lines that it stands for. It
//! works alone, in time and memory proportional to the text.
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
pub use skill_core::{Compressed, Compressor, Output, Strategy, ToolCall, ToolResult, ToolSpec};
