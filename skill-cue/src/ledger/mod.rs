//! A local record of cues, loads and blocks. It holds names, and never a prompt's text.

#[cfg(feature = "fs")]
mod file;
#[cfg(feature = "fs")]
mod plugin;
mod report;

#[cfg(feature = "fs")]
pub use self::file::Ledger;
pub use self::report::{Report, Usage};
