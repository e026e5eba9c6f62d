//! Shortens a result as it arrives, doing only what is safe whatever the task.
//!
//! [`policy`] says whether a result may be touched at all. [`terminal`] takes out colours and meters, and the
//! [formats](crate::formats) divide what is left into units. [`select`] chooses among those, and [`render`] writes them.

pub(crate) mod marker;
mod mentions;
mod outline;
mod policy;
mod render;
mod runs;
mod select;
mod terminal;
mod unusual;

use skill_core::{Compressed, Compressor, Output};

pub(crate) use self::outline::outline;
pub use self::policy::MAX_RESULT_BYTES;
pub(crate) use self::runs::SeenLines;
use crate::formats::text::reports_error;
use crate::formats::{self, Role, Unit};

/// A result is replaced only if that saves this many bytes and a twentieth of it. Less is not worth the doubt.
const MIN_SAVED_BYTES: usize = 160;

/// The saver's own [`Compressor`]. It leaves out only what it recognises, and its text ends in a line that says so.
///
/// Used alone it offers no id, since nothing keeps the original. [`TokenSaver`](crate::TokenSaver) adds that.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ContentCompressor;

impl ContentCompressor {
    /// The compressor.
    pub fn new() -> Self {
        Self
    }
}

impl Compressor for ContentCompressor {
    fn compress(&self, output: &Output<'_>) -> Option<Compressed> {
        shorten(output, &SeenLines::default())
    }
}

/// A shorter form of a result, which ends in a footer, if there is one that is safe and worth having.
pub(crate) fn shorten(output: &Output<'_>, seen: &SeenLines) -> Option<Compressed> {
    let action = policy::has_useful_size(output).then(|| output.call.action())?;
    if !policy::allows(output, &action) {
        return None;
    }
    let source = policy::source(output, &action);
    let text = marker::disarm_in(terminal::strip_escapes(output.text));
    // A carriage return in a line that a search found belongs to the file.
    let text = if source.is_search { text } else { terminal::drop_redrawn(text) };

    let mut units = formats::recognise(&text, &source);
    if text != output.text {
        restore_verbatim(&mut units, output.text)?;
    }
    let cuts = select::select(&units, source.is_large, output.task, seen);
    let shorter = render::render(&units, &cuts);
    (shorter.text.len() + MIN_SAVED_BYTES.max(output.text.len() / 20) <= output.text.len()).then_some(shorter)
}

/// Whether a result's ending, where tools give their verdict, reports an error.
pub(crate) fn ends_badly(text: &str) -> bool {
    reports_error(&text[text.floor_char_boundary(text.len().saturating_sub(2000))..])
}

/// Gives verbatim units their colours and carriage returns back. Fails if one would then pass for a mark of ours.
fn restore_verbatim<'a>(units: &mut [Unit<'a>], original: &'a str) -> Option<()> {
    let mut lines = original.split_inclusive('\n').enumerate();
    for unit in units.iter_mut().filter(|unit| unit.role == Role::Verbatim) {
        let (_, line) = lines.find(|&(at, _)| at == unit.lines.start)?;
        unit.text = Some(marker::disarm_in(line.into())).filter(|disarmed| disarmed == line)?;
    }
    Some(())
}

/// What a host's own compressor makes of a result, ending in exactly one footer.
///
/// Look-alikes of our marks are disarmed in what the compressor is given, and not in what it returns. So if it hands
/// the result on to [`ContentCompressor`], the real marks come through.
pub(crate) fn shorten_with(compressor: &impl Compressor, output: &Output<'_>) -> Option<Compressed> {
    if !policy::may_offer(output) {
        return None;
    }
    let disarmed = marker::disarm_in(output.text.into());
    let mut given = *output;
    given.text = &disarmed;
    let mut shorter = compressor.compress(&given)?;
    shorter.text.truncate(shorter.text.trim_end().len());
    if !marker::has_footer(&shorter.text) {
        shorter.text.extend(["\n", &marker::footer("shortened")]);
    }
    Some(shorter)
}
