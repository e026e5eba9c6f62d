//! Runs of lines that the model already has, from an earlier result or from further up in this one.

use foldhash::HashSet;

use super::select::Cuts;
use crate::formats::text::{hash, reports_error};
use crate::formats::{Kind, Role, Unit};

/// This many lines in a row are not the same by chance.
const RUN_LINES: usize = 6;
/// A shorter repeat than this, in bytes, is easier to read again than to look up.
const MIN_RUN_BYTES: usize = 200;

/// The runs of lines that the model has in its context.
///
/// A gap for such a run names lines of its own result, whose original is stored like any other. So the gap stays true,
/// and its lines can still be retrieved, after the earlier result has been retired.
#[derive(Debug, Clone, Default)]
pub(crate) struct SeenLines(HashSet<u64>);

impl SeenLines {
    /// Notes a text as the model got it.
    pub(crate) fn add(&mut self, shown: &str) {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', shown.as_bytes()).chain((!shown.ends_with('\n')).then_some(shown.len()));
        let lines: Vec<u64> = ends.map(|end| line_hash(&shown[std::mem::replace(&mut start, end + 1)..end])).collect();
        self.0.extend(lines.windows(RUN_LINES).map(run_hash));
    }
}

fn line_hash(line: &str) -> u64 {
    hash(line.strip_suffix('\n').unwrap_or(line))
}

fn run_hash(lines: &[u64]) -> u64 {
    lines.iter().fold(0, |so_far, line| so_far.rotate_left(9) ^ line)
}

/// Cuts the inside of each run that the model has. Its first and last lines stay, so that the model can tell which run it is.
pub(super) fn cut_known(units: &[Unit], cuts: &mut Cuts, seen: &SeenLines) {
    // Only a unit that is shown as one whole line can be part of a run. Any other ends the run.
    let is_line = |at: usize| {
        let Unit { text, role, .. } = &units[at];
        cuts[at].is_none() && *role != Role::Verbatim && memchr::memchr(b'\n', text.as_bytes()) == Some(text.len() - 1)
    };
    let visible = (0..units.len()).filter(|&at| !units[at].text.is_empty());
    let lines: Vec<(usize, Option<u64>)> =
        visible.map(|at| (at, is_line(at).then(|| line_hash(&units[at].text)))).collect();

    let mut above = HashSet::default();
    let mut known = |window: &[(usize, Option<u64>)]| {
        let mut hashes = [0; RUN_LINES];
        for (hash, (_, line)) in hashes.iter_mut().zip(window) {
            *hash = (*line)?;
        }
        let run = run_hash(&hashes);
        if seen.0.contains(&run) { Some(Kind::Earlier) } else { (!above.insert(run)).then_some(Kind::Above) }
    };
    let windows: Vec<Option<Kind>> = lines.windows(RUN_LINES).map(&mut known).collect();

    let mut start = 0;
    for same in windows.chunk_by(PartialEq::eq) {
        let inside = lines[start + 1..start + same.len() + RUN_LINES - 2].iter().map(|&(at, _)| at);
        start += same.len();
        // Matches that look the same further up are in another file.
        let is_other_file = same[0] == Some(Kind::Above) && inside.clone().any(|at| units[at].kind == Kind::Search);
        if same[0].is_some()
            && !is_other_file
            && inside.clone().map(|at| units[at].text.len()).sum::<usize>() >= MIN_RUN_BYTES
        {
            // That an error has come again is news.
            let is_news =
                |unit: &Unit| unit.role == Role::Essential || unit.kind != Kind::Search && reports_error(&unit.text);
            inside.filter(|&at| !is_news(&units[at])).for_each(|at| cuts[at] = same[0]);
        }
    }
}
