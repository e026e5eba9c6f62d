//! A local record of cues, loads and blocks. It holds names, and never a prompt's text.

#[cfg(feature = "fs")]
mod file;
mod report;

use serde::Serialize;
use skill_core::Context;

#[cfg(feature = "fs")]
pub use self::file::Ledger;
pub use self::report::{Report, Usage};

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(crate) enum Event<'a> {
    Inject { skill: &'a str, score: f32, reason: &'static str },
    Shortlist { skills: Vec<&'a str> },
    Read { skill: &'a str },
    Block { skill: &'a str, tool: &'a str },
}

/// A plugin's ledger, if it has one.
#[derive(Clone, Default)]
pub(crate) struct Recorder(#[cfg(feature = "fs")] Option<Ledger>);

impl Recorder {
    #[cfg_attr(not(feature = "fs"), allow(unused_variables))]
    pub(crate) fn record<'a>(&self, events: impl IntoIterator<Item = Event<'a>>, cx: &mut Context) {
        #[cfg(feature = "fs")]
        if let Some(failure) = self.0.as_ref().and_then(|ledger| ledger.append(events)) {
            cx.warn(failure);
        }
    }
}

#[cfg(feature = "fs")]
impl From<Ledger> for Recorder {
    fn from(ledger: Ledger) -> Self {
        Self(Some(ledger))
    }
}
