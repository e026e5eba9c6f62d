//! What the plugin asks of the engine.

use skill_core::{Compressed, Compressor, Output};

use crate::ContentCompressor;
use crate::engine::Permit;
pub(super) use crate::engine::marker;
use crate::engine::words::{Severity, severity};

/// The lines that the model already has.
#[derive(Debug, Clone, Default)]
pub(crate) struct SeenLines;

impl SeenLines {
    pub(super) fn add(&mut self, _shown: &str) {}
}

impl ContentCompressor {
    pub(super) fn shorten(&self, output: &Output<'_>, _: &SeenLines) -> Option<Compressed> {
        self.compress(output)
    }
}

pub(super) fn may_shorten(output: &Output<'_>) -> bool {
    Permit::of(output).is_some()
}

pub(super) fn ends_badly(text: &str) -> bool {
    severity(&text[text.floor_char_boundary(text.len().saturating_sub(2000))..]) >= Severity::Error
}

pub(super) fn outline(_: &Output<'_>) -> Option<String> {
    None
}
