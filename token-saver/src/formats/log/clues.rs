//! Ordinary lines of a log that matter because of other lines.

use memchr::memmem;

use super::split::split;
use crate::engine::sheet::Sheet;
use crate::engine::words::{Severity, severity, time_of_day};

/// How many values of errors are looked for.
const MAX_IDS: usize = 8;
/// A shorter value, in bytes, turns up by chance.
const MIN_ID: usize = 5;
/// A value in more lines than this is not the id of one request or job.
const MAX_SHARERS: usize = 8;
/// A silence is at least this many seconds, and this many times the usual pause.
const MIN_SILENCE: u32 = 30;
const SILENCE_FACTOR: u32 = 20;
const MAX_SILENCES: usize = 3;

/// The lines that share an id with one of `examples` that is an error.
pub(super) fn sharing_ids<'a>(sheet: &Sheet, examples: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let ids = examples.filter(|line| severity(line) == Severity::Error).flat_map(|line| {
        let mut values = Vec::new();
        split(line, &mut values);
        values.into_iter().filter(|value| value.len() >= MIN_ID && value.contains(|c: char| c.is_ascii_digit()))
    });
    let sharers = |id: &str| {
        let places = memmem::find_iter(sheet.text().as_bytes(), id).take(MAX_SHARERS + 1);
        places.map(|place| sheet.line_at(place)).collect::<Vec<_>>()
    };
    ids.take(MAX_IDS).map(sharers).filter(|lines| lines.len() <= MAX_SHARERS).flatten().collect()
}

/// The lines before and after the longest times in which nothing was logged.
pub(super) fn around_silences(sheet: &Sheet) -> Vec<usize> {
    let (mut previous, mut pauses, mut total) = (None, 0u64, 0u64);
    let mut longest: Vec<(u32, [usize; 2])> = Vec::new();
    for (at, time) in (0..sheet.len()).filter_map(|at| Some((at, time_of_day(sheet.line(at))?))) {
        let Some((before, earlier)) = previous.replace((at, time)) else { continue };
        let pause = time.saturating_sub(earlier);
        (pauses, total) = (pauses + 1, total + u64::from(pause));
        if pause >= MIN_SILENCE {
            longest.insert(longest.partition_point(|&(other, _)| other >= pause), (pause, [before, at]));
            longest.truncate(MAX_SILENCES);
        }
    }
    longest.retain(|&(pause, _)| u64::from(pause) * pauses >= total * u64::from(SILENCE_FACTOR));
    longest.into_iter().flat_map(|(_, lines)| lines).collect()
}
