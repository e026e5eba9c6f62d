//! Unified diffs. Every changed line stays, with the line before it; other context and lock files' hashes go.

use std::ops::Range;

use crate::engine::sheet::Sheet;
use crate::engine::words::{split_path, starts_with_any};
use crate::engine::{Job, marker};

/// Fields of a lock file's entry that follow from its name and version.
const DERIVED_FIELDS: [&str; 7] =
    ["checksum = ", "\"integrity\": ", "integrity ", "resolution: {integrity", "{file = ", "{ url = ", "sdist = "];

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    let (mut is_lock_file, mut is_of_files) = (false, false);
    sheet.scan(|sheet, at, line| {
        // In a failed assertion's diff, which names no file, the context is what says where a value belongs.
        is_of_files |= starts_with_any(line, &["diff --git ", "+++ "]);
        if line.starts_with("diff --git ") {
            is_lock_file = split_path(line).1.contains("lock");
            return Some(shorten_header(sheet, at));
        }
        let lines = hunk(sheet, at)?;
        if !job.gentle && is_of_files {
            trim_context(sheet, lines.clone());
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

fn trim_context(sheet: &mut Sheet, hunk: Range<usize>) {
    let is_context = |line: &str| !line.starts_with(['+', '-', '\\']);
    // A word diff marks its changes inside lines that look like context.
    let Some(first) = hunk.clone().skip(1).find(|&at| !is_context(sheet.line(at))) else { return };
    let shown_from = (first - usize::from(!sheet.line(first - 1).is_empty())).max(hunk.start + 1);
    // The old side's range would no longer add up. The new side's says where in the file the change is.
    let header = sheet.line(hunk.start);
    let mut heading = format!("@@{}", &header[header.find(" +").unwrap_or(2)..]);
    if shown_from > hunk.start + 1 {
        heading.push(' ');
        marker::push_gap(&mut heading, hunk.start + 1..shown_from, "");
    }
    sheet.regroup(hunk.start..shown_from, heading);
    let mut at = first;
    while at < hunk.end {
        match (at..hunk.end).find(|&at| !is_context(sheet.line(at))) {
            Some(change) => {
                sheet.cut(at..(change - 1).max(at));
                at = change + 1;
            }
            None => return sheet.absorb(at..hunk.end),
        }
    }
}

/// In an entry that is wholly new or wholly gone, keeps the name and the version. A hash that changes alone stays.
fn trim_lock_file(sheet: &mut Sheet, lines: Range<usize>) {
    let (mut version, mut in_list) = (None, false);
    let mut dropped = 0;
    for at in lines.clone() {
        let Some((sign @ ("+" | "-"), text)) = sheet.line(at).split_at_checked(1) else {
            (version, in_list) = (None, false);
            continue;
        };
        let text = text.trim_ascii_start();
        let is_usual_source =
            text.starts_with("source = \"registry+") || text.starts_with("\"resolved\": \"https://registry.");
        in_list = version == Some(sign) && (in_list || text == "dependencies = [");
        if in_list {
            sheet.absorb(at..at + 1);
            (in_list, dropped) = (text != "]", dropped + 1);
        } else if starts_with_any(text, &["version", "\"version\""]) {
            version = Some(sign);
        } else if text.is_empty()
            || version == Some(sign) && (is_usual_source || starts_with_any(text, &DERIVED_FIELDS))
        {
            sheet.absorb(at..at + 1);
            dropped += usize::from(!text.is_empty());
        }
    }
    if dropped > 0 {
        let mut gap = String::new();
        marker::push_gap(&mut gap, lines.clone(), &format!("has {dropped} more changed"));
        sheet.insert(lines.end, gap);
    }
}
