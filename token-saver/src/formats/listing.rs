//! Lists of paths, as one line for each folder.

use std::fmt::Write;
use std::ops::Range;

use foldhash::HashMap;

use crate::engine::focus::TermSet;
use crate::engine::sheet::Sheet;
use crate::engine::tally::form;
use crate::engine::words::{is_path, split_path};
use crate::engine::{Job, marker, rows};

/// A shorter list keeps its paths whole, ready to copy.
const MIN_PATHS: usize = 40;
/// A folder with no more entries is shown whole, even when the task asks about others.
const SMALL_FOLDER: usize = 12;
/// The same, when the task has words that no path has, so that it may mean a file by other words than its name.
const MODEST_FOLDER: usize = 40;
/// A folder with no more entries keeps their paths whole.
const MAX_UNGROUPED: usize = 2;
/// This many names that differ only in a number are shown by their first and last.
const MIN_SERIES: usize = 30;

/// What a folder costs in memory. Paths with too many of them have nothing to gain.
const FOLDER_BYTES: usize = 200;
const ENTRY_BYTES: usize = 24;

/// A folder, and the lines of its entries.
type Folder<'a> = (&'a str, Vec<u32>);

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    sheet.scan(|sheet, start, first| {
        if first.is_empty() {
            return None;
        }
        let end = sheet.run_end(start, |line| match line {
            "" => job.origin.listing,
            _ => is_entry(job, line) && lead(line) == lead(first),
        });
        if (MIN_PATHS..=sheet.affords(ENTRY_BYTES)).contains(&(end - start)) {
            group(job, sheet, start..end);
        }
        Some(end)
    });
}

/// What stands before the path: indentation, or git's sign for an untracked file.
fn lead(line: &str) -> &str {
    let text = line.trim_ascii_start();
    &line[..line.len() - text.strip_prefix("?? ").unwrap_or(text).len()]
}

fn path(line: &str) -> &str {
    &line[lead(line).len()..]
}

fn is_entry(job: &Job, line: &str) -> bool {
    let path = path(line);
    if job.origin.listing { !path.contains([' ', '\t']) } else { is_path(path) && !path.contains([':', '(']) }
}

fn group(job: &Job, sheet: &mut Sheet, lines: Range<usize>) {
    let mut terms = vec![0; lines.len()];
    let Some(folders) = folders(job, sheet, lines.clone(), &mut terms) else { return };
    let wanted = rows::looked_up(job, &terms).filter(|_| !job.task.overview);
    let is_wanted = |at: u32| wanted.as_ref().is_some_and(|wanted| wanted[at as usize - lines.start]);
    let few_are_wanted = wanted.iter().flatten().filter(|&&is_wanted| is_wanted).count() <= SMALL_FOLDER;
    let may_fold = job.focus().is_some_and(|focus| focus.names() == 0) && !job.task.fault && !job.task.computes;
    let is_literal = job.mentions().names() != 0 || job.mentions().share_found() == 1.0;
    let read_whole = if is_literal { SMALL_FOLDER } else { MODEST_FOLDER };
    let mut out = String::with_capacity(sheet.span(lines.clone()).len());
    for (folder, entries) in &folders {
        let whole = |at: u32| path(sheet.line(at as usize));
        let name = |at: u32| if few_are_wanted && is_wanted(at) { whole(at) } else { split_path(whole(at)).1 };
        out.push_str(lead(sheet.line(lines.start)));
        if (1..=MAX_UNGROUPED).contains(&entries.len()) && (folder.is_empty() || folder.ends_with('/')) {
            let _ = writeln!(out, "{}", entries.iter().map(|&at| whole(at)).collect::<Vec<_>>().join(" "));
            continue;
        }
        let shown = match &wanted {
            Some(_) if entries.len() > read_whole => entries.iter().copied().filter(|&at| is_wanted(at)).collect(),
            _ if may_fold => without_series(entries, name),
            _ => entries.clone(),
        };
        out.extend([if folder.is_empty() { "./" } else { folder }, ":"]);
        shown.iter().for_each(|&at| out.extend([" ", name(at)]));
        if shown.len() < entries.len() {
            out.push(' ');
            let span = entries[0] as usize..entries[entries.len() - 1] as usize + 1;
            marker::push_gap(&mut out, span, &format!("has {} more", entries.len() - shown.len()));
        }
        out.push('\n');
    }
    sheet.regroup(lines, out.trim_ascii_end());
}

/// Sorts the entries by their path, or by the heading that `ls` puts above them, and notes the task's terms in each.
fn folders<'a>(job: &Job, sheet: &Sheet<'a>, lines: Range<usize>, terms: &mut [TermSet]) -> Option<Vec<Folder<'a>>> {
    let (mut folders, mut index, mut heading) = (Vec::<Folder>::new(), HashMap::default(), ("", 0));
    for at in lines.clone().filter(|&at| !sheet.line(at).is_empty()) {
        let (path, own) = (path(sheet.line(at)), job.mentions().terms_in(sheet.span(at..at + 1)));
        let is_heading = path.ends_with(':');
        if is_heading {
            heading = (path[..path.len() - 1].trim_end_matches('/'), own);
        }
        let folder = Some(split_path(path).0).filter(|folder| !is_heading && !folder.is_empty()).unwrap_or(heading.0);
        let folder = *index.entry(folder).or_insert_with(|| {
            folders.push((folder, Vec::new()));
            folders.len() - 1
        });
        if !is_heading {
            folders[folder].1.push(at as u32);
            terms[at - lines.start] = own | heading.1;
        }
        if folders.len() > sheet.affords(FOLDER_BYTES) {
            return None;
        }
    }
    Some(folders)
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
