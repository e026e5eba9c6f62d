//! The content-aware compressor: it reads the call and the task, lets each format mark lines, and checks the result.

pub(crate) mod focus;
pub(crate) mod marker;
pub(crate) mod origin;
pub(crate) mod rows;
pub(crate) mod sheet;
pub(crate) mod tally;
mod task;
mod terminal;
pub(crate) mod words;

use std::cell::OnceCell;

use skill_core::{Compressed, Compressor, Output};

use self::focus::Focus;
use self::origin::{FileKind, Origin};
use self::sheet::{Label, Sheet};
use self::task::Task;
use crate::formats;

/// A longer result than this, in bytes, passes through unchanged.
pub const MAX_RESULT_BYTES: usize = 64 << 20;
/// A shorter result has too little to give.
pub(crate) const MIN_RESULT_BYTES: usize = 800;
/// A result is replaced only if that saves one part in this many.
const MIN_SAVING_ONE_IN: usize = 10;
/// What a footer's id adds to it, in bytes, with room to spare.
const ID_ALLOWANCE: usize = 32;

/// The label of a result in which no format found anything, and only escape codes and redrawn lines went.
const TERMINAL: Label = Label { strategy: "terminal", gap: "", note: "terminal codes removed" };

/// The content-aware [`Compressor`]. It drops only what it recognises, and its text ends in a line that says so.
///
/// Alone it offers no id, since nothing keeps the original. [`TokenSaver`](crate::TokenSaver) adds that.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct ContentCompressor {
    gentle: bool,
}

impl ContentCompressor {
    /// The compressor.
    pub fn new() -> Self {
        Self::default()
    }

    /// One that regroups and folds repetition, but keeps stack frames and code excerpts and never chooses by the task.
    pub fn gentle() -> Self {
        Self { gentle: true }
    }
}

impl Compressor for ContentCompressor {
    fn compress(&self, output: &Output<'_>) -> Option<Compressed> {
        let Permit { origin, task } = Permit::of(output)?;
        let text = terminal::resolve(output.text);
        // Marking what was overwritten, or what imitates us, may lengthen a text past all gain.
        let mut sheet = Sheet::new(&text).filter(|_| text.len() <= output.text.len() + output.text.len() / 4)?;
        let job =
            Job { text: &text, origin, task, failed: output.is_error, gentle: self.gentle, focus: OnceCell::new() };
        formats::apply(&job, &mut sheet);

        let label = match sheet.savers().max_by_key(|&(_, saved)| saved) {
            Some((label, saved)) if saved as usize + text.len() > output.text.len() => label,
            _ if text.len() < output.text.len() && job.origin.file.is_none_or(|kind| kind == FileKind::Log) => TERMINAL,
            Some((label, _)) => label,
            None => return None,
        };
        let patch = sheet.savers().map(|(label, _)| label).find(|label| label.strategy == formats::DIFF.strategy);
        let mut text = sheet.render() + &marker::footer(patch.unwrap_or(label).note);
        text.shrink_to(text.len() + ID_ALLOWANCE);
        let limit = output.text.len() - output.text.len() / MIN_SAVING_ONE_IN;
        (text.len() + ID_ALLOWANCE < limit).then(|| Compressed::new(text, label.strategy))
    }
}

/// Leave to shorten an output in some way.
pub(crate) struct Permit<'a> {
    origin: Origin,
    task: Task<'a>,
}

impl<'a> Permit<'a> {
    /// The part of [`of`](Self::of) that costs nothing.
    pub(crate) fn admits(output: &Output<'_>) -> bool {
        !output.call.nested && (MIN_RESULT_BYTES..=MAX_RESULT_BYTES).contains(&output.text.len())
    }

    /// `None` if the output must reach the model exactly as it is.
    pub(crate) fn of(output: &Output<'a>) -> Option<Self> {
        if !Self::admits(output) {
            return None;
        }
        let (mut origin, task) = (Origin::of(output.call), Task::new(output.task));
        let is_log = || output.text.lines().take(8).filter(|line| words::is_logged(line)).count() > 5;
        if matches!(origin.file, Some(FileKind::Prose | FileKind::Data)) && !task.edits && is_log() {
            origin.file = Some(FileKind::Log);
        }
        let may_shorten = match origin.file {
            None | Some(FileKind::Log) => true,
            // Its lines may end in bare carriage returns, which a terminal would draw over each other.
            Some(_) if output.text.contains('\r') && !output.text.contains('\n') => false,
            Some(FileKind::Data) => !task.edits && (task.question || task.fault),
            Some(_) => task.question && !origin.partial,
        };
        (may_shorten && !origin.exact && !task.verbatim && !is_skill_file(output.text)).then_some(Self { origin, task })
    }
}

/// Whether `text` starts with a skill's frontmatter.
fn is_skill_file(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    lines.next().is_some_and(|line| line.trim_end() == "---")
        && lines.take_while(|line| !line.starts_with("---")).any(|line| line.starts_with("description:"))
}

/// What a format knows about the output that it works on.
pub(crate) struct Job<'a> {
    pub text: &'a str,
    pub origin: Origin,
    pub task: Task<'a>,
    pub failed: bool,
    pub gentle: bool,
    focus: OnceCell<Focus>,
}

impl Job<'_> {
    /// Where the task's words are.
    pub(crate) fn mentions(&self) -> &Focus {
        self.focus.get_or_init(|| Focus::new(self.task.text, self.text))
    }

    /// The same, if some items may be chosen over others.
    pub(crate) fn focus(&self) -> Option<&Focus> {
        (!self.gentle && !self.task.every).then(|| self.mentions())
    }
}
