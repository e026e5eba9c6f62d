//! Lists of paths, as one line for each folder.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use crate::engine::sheet::Sheet;
use crate::engine::tally::form;
use crate::engine::words::{is_path, split_path};
use crate::engine::{Job, marker, rows};

/// A shorter list keeps its paths whole, ready to copy.
const MIN_PATHS: usize = 40;
/// A folder with no more entries is shown whole, even when the task asks about others.
const SMALL_FOLDER: usize = 12;
/// This many names that differ only in a number are shown by their first and last.
const MIN_SERIES: usize = 30;

/// What a folder costs in memory. Paths with too many of them have nothing to gain.
const FOLDER_BYTES: usize = 200;

/// A folder, and the lines of its entries.
type Folder<'a> = (&'a str, Vec<u32>);

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    sheet.scan(|sheet, start, first| {
        let mut previous = "";
        let end = sheet.run_end(start, |line| {
            let fits = match line {
                "" => job.origin.listing && !previous.is_empty(),
                _ => is_entry(job, line) && lead(line) == lead(first),
            };
            previous = line;
            fits
        });
        if end - start >= MIN_PATHS && !first.is_empty() {
            group(job, sheet, start..end);
        }
        Some(end)
    });
}

/// What stands before the path: indentation, or git's sign for an untracked file.
fn lead(line: &str) -> &str {
    &line[..line.len() - line.trim_ascii_start().trim_start_matches("?? ").len()]
}

fn path(line: &str) -> &str {
    &line[lead(line).len()..]
}

fn is_entry(job: &Job, line: &str) -> bool {
    let path = path(line);
    if job.origin.listing { !path.contains([' ', '\t']) } else { is_path(path) && !path.contains([':', '(']) }
}

fn group(job: &Job, sheet: &mut Sheet, lines: Range<usize>) {
    let focus = job.mentions();
    let (mut folders, mut index) = (Vec::<Folder>::new(), HashMap::default());
    let (mut heading, mut terms) = (None, vec![0; lines.len()]);
    for at in lines.clone().filter(|&at| !sheet.line(at).is_empty()) {
        let (path, own) = (path(sheet.line(at)), focus.terms_in(sheet.span(at..at + 1)));
        let is_heading = path.ends_with(':');
        if is_heading {
            heading = Some((&path[..path.len() - 1], own));
        }
        if folders.len() > sheet.affords(FOLDER_BYTES) {
            return;
        }
        let (folder, inherited) = heading.unwrap_or((split_path(path).0, 0));
        let folder = *index.entry(folder).or_insert_with(|| {
            folders.push((folder, Vec::new()));
            folders.len() - 1
        });
        if !is_heading {
            folders[folder].1.push(at as u32);
            terms[at - lines.start] = own | inherited;
        }
    }
    let wanted = rows::looked_up(job, &terms).filter(|_| !job.task.overview);
    let may_fold = job.focus().is_some() && !job.task.fault && !job.task.computes && focus.names() == 0;
    let mut out = String::new();
    for (folder, entries) in &folders {
        let name = |at: u32| {
            path(sheet.line(at as usize))
                .strip_prefix(folder)
                .filter(|_| heading.is_none())
                .unwrap_or(path(sheet.line(at as usize)))
        };
        let shown: Vec<u32> = match &wanted {
            Some(wanted) if entries.len() > SMALL_FOLDER => {
                entries.iter().copied().filter(|&at| wanted[at as usize - lines.start]).collect()
            }
            _ if may_fold => without_series(entries, name),
            _ => entries.clone(),
        };
        let separator = if shown.len() == 1 && entries.len() == 1 && heading.is_none() { "" } else { ":" };
        let _ = write!(
            out,
            "{}{}{separator}",
            lead(sheet.line(lines.start)),
            if folder.is_empty() && separator == ":" { "./" } else { folder }
        );
        for &at in &shown {
            out.extend([if separator.is_empty() { "" } else { " " }, name(at)]);
        }
        if shown.len() < entries.len() {
            out.push(' ');
            let span = entries[0] as usize..entries[entries.len() - 1] as usize + 1;
            marker::push_gap(&mut out, span, &format!("has {} more", entries.len() - shown.len()));
        }
        out.push('\n');
    }
    sheet.regroup(lines, out.trim_ascii_end());
}

/// `entries` without the inner members of each numbered series.
fn without_series<'a>(entries: &[u32], name: impl Fn(u32) -> &'a str) -> Vec<u32> {
    let forms: Vec<(u64, u32)> = entries.iter().map(|&at| (form(name(at)), at)).collect();
    let mut shown = Vec::new();
    for series in forms.chunk_by(|a, b| a.0 == b.0) {
        match series {
            [first, .., last] if series.len() >= MIN_SERIES => shown.extend([first.1, last.1]),
            _ => shown.extend(series.iter().map(|&(_, at)| at)),
        }
    }
    shown
}
