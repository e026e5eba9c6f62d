//! Ordinary lines of a log that matter because of other lines.

use foldhash::HashMap;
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
/// With more lines than this that share a value, values of that kind are not meant to be unique.
const MAX_DOUBLES: usize = 40;
/// What it costs in memory to remember a value.
const VALUE_BYTES: usize = 64;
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

/// Those of `lines`, which have one shape, that share a value of a kind that is otherwise unique.
pub(super) fn doubles(sheet: &Sheet, lines: &[u32], slot: usize) -> Vec<usize> {
    let (mut first_lines, mut values, mut found) = (HashMap::default(), Vec::new(), Vec::new());
    for &at in lines.iter().take(sheet.affords(VALUE_BYTES)) {
        split(sheet.line(at as usize), &mut values);
        if let Some(earlier) = values.get(slot).and_then(|&value| first_lines.insert(value, at)) {
            found.extend([earlier as usize, at as usize]);
        }
        if found.len() > MAX_DOUBLES {
            return Vec::new();
        }
    }
    found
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
