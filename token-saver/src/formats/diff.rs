//! Unified diffs. Every changed line stays, with the line before it; other context and lock files' hashes go.

use std::ops::Range;

use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::words::{split_path, starts_with_any};

/// Fields of a lock file's entry that follow from its name and version.
const DERIVED_FIELDS: [&str; 7] =
    ["checksum = ", "\"integrity\": ", "integrity ", "resolution: {integrity", "{file = ", "{ url = ", "sdist = "];

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    let mut is_lock_file = false;
    sheet.scan(|sheet, at, line| {
        if line.starts_with("diff --git ") {
            is_lock_file = split_path(line).1.contains("lock");
            return Some(shorten_header(sheet, at));
        }
        let lines = hunk(sheet, at)?;
        if !job.gentle {
            trim_context(sheet, at + 1..lines.end);
            if is_lock_file {
                trim_lock_file(sheet, at + 1..lines.end);
            }
        }
        sheet.keep(lines.clone());
        Some(lines.end)
    });
}

/// Lets the `+++` line stand for a header that says only which file changed. Returns the header's end.
fn shorten_header(sheet: &mut Sheet, at: usize) -> usize {
    let (old, new) = (sheet.line(at + 2).strip_prefix("--- a/"), sheet.line(at + 3).strip_prefix("+++ b/"));
    if sheet.line(at + 1).starts_with("index ") && old.is_some() && old == new {
        sheet.absorb(at..at + 3);
        sheet.keep(at + 3..at + 4);
        return at + 4;
    }
    at + 1
}

/// The lines of the hunk that starts at `at`, as far as its header counts and its lines bear that out.
fn hunk(sheet: &Sheet, at: usize) -> Option<Range<usize>> {
    let (old, rest) = sheet.line(at).strip_prefix("@@ -")?.split_once(" +")?;
    let count = |range: &str| range.split_once(',').map_or(Some(1), |(_, count)| count.parse::<usize>().ok());
    let (mut old, mut new) = (count(old)?, count(rest.split_once(" @@")?.0)?);
    let end = sheet.run_end(at + 1, |line| {
        let (from_old, from_new) = match line.bytes().next() {
            Some(b'-') => (1, 0),
            Some(b'+') => (0, 1),
            Some(b' ') | None => (1, 1),
            other => return other == Some(b'\\'),
        };
        let fits = old >= from_old && new >= from_new;
        (old, new) = (old.saturating_sub(from_old), new.saturating_sub(from_new));
        fits
    });
    Some(at..end)
}

fn trim_context(sheet: &mut Sheet, lines: Range<usize>) {
    let is_context = |line: &str| !line.starts_with(['+', '-', '\\']);
    // A word diff marks its changes inside lines that look like context.
    if lines.clone().all(|at| is_context(sheet.line(at))) {
        return;
    }
    let mut at = lines.start;
    while at < lines.end {
        let end = (at..lines.end).find(|&at| !is_context(sheet.line(at))).unwrap_or(lines.end);
        match (at == lines.start, end == lines.end) {
            _ if end == at => {}
            (_, true) => sheet.absorb(at..end),
            (true, _) => sheet.absorb(at..end - 1),
            _ => sheet.cut(at..end - 1),
        }
        at = end + 1;
    }
}

/// In an entry that is wholly new or wholly gone, keeps the name and the version. A hash that changes alone stays.
fn trim_lock_file(sheet: &mut Sheet, lines: Range<usize>) {
    let mut version = None;
    for at in lines {
        let Some((sign @ ("+" | "-"), text)) = sheet.line(at).split_at_checked(1) else {
            version = None;
            continue;
        };
        let text = text.trim_ascii_start();
        let is_usual_source =
            text.starts_with("source = \"registry+") || text.starts_with("\"resolved\": \"https://registry.");
        if starts_with_any(text, &["version", "\"version\""]) {
            version = Some(sign);
        } else if text.is_empty()
            || version == Some(sign) && (is_usual_source || starts_with_any(text, &DERIVED_FIELDS))
        {
            sheet.absorb(at..at + 1);
        }
    }
}
