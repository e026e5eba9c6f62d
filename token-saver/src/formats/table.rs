//! Tables, delimited or aligned: the header, and the rows that the task or their own values single out.

use std::ops::Range;

use foldhash::HashSet;

use crate::engine::sheet::Sheet;
use crate::engine::tally::Tally;
use crate::engine::words::{is_logged, is_path};
use crate::engine::{Job, rows};

const MIN_ROWS: usize = 20;
const MAX_COLUMNS: usize = 64;
/// How many lines are tried against a layout.
const TRIAL_ROWS: usize = 12;
/// How many lines in a row may break the layout without ending the table.
const MAX_RAGGED: usize = 2;

#[derive(Clone, Copy)]
enum Layout {
    Delimited {
        delimiter: u8,
        columns: usize,
    },
    /// Columns set apart by spaces. The last one may hold spaces itself.
    Aligned {
        columns: usize,
    },
}

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    if job.failed {
        return;
    }
    sheet.scan(|sheet, start, _| {
        let Some(layout) = Layout::detect(sheet, start) else { return Some(start + 2) };
        let mut ragged = 0;
        let end = sheet.run_end(start, |line| {
            ragged = if layout.fits(line) { 0 } else { ragged + 1 };
            !line.is_empty() && ragged <= MAX_RAGGED
        });
        let end = (start..end).rfind(|&at| layout.fits(sheet.line(at))).map_or(start, |last| last + 1);
        if end - start >= MIN_ROWS {
            shorten(job, sheet, start..end, layout);
        }
        Some(end)
    });
}

fn shorten(job: &Job, sheet: &mut Sheet, lines: Range<usize>, layout: Layout) {
    let is_heading = |at: &usize| !sheet.line(*at).contains(|c: char| c.is_ascii_digit());
    let body = lines.start + lines.clone().take(3).take_while(is_heading).count().max(1)..lines.end;
    let spans: Vec<_> = body.clone().map(|at| sheet.span(at..at + 1)).collect();
    let mut odd = Vec::new();
    let mut shown = rows::choose(job, &spans, || survey(sheet, body.clone(), layout, &mut odd));
    if let Some(shown) = &mut shown {
        odd.into_iter().for_each(|row| shown[row] = true);
    }
    for at in lines {
        let line = sheet.line(at);
        if at >= body.start && shown.as_ref().is_some_and(|shown| !shown[at - body.start]) {
            sheet.cut(at..at + 1);
        } else if shown.is_none() && line.contains("   ") {
            sheet.regroup(
                at..at + 1,
                line.split("  ").map(str::trim_ascii).filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("\t"),
            );
        } else {
            sheet.keep(at..at + 1);
        }
    }
}

/// Tallies each column, and adds to `odd` the rows that break the layout or repeat an otherwise unique first cell.
fn survey<'a>(sheet: &Sheet<'a>, body: Range<usize>, layout: Layout, odd: &mut Vec<usize>) -> Vec<Tally<'a>> {
    let mut columns: Vec<Tally> = (0..layout.columns()).map(|_| Tally::default()).collect();
    let (mut keys, mut repeats, mut cells) = (HashSet::default(), Vec::new(), Vec::new());
    for (row, line) in body.clone().map(|at| sheet.line(at)).enumerate() {
        cells.clear();
        layout.split(line, |cell| cells.push(cell));
        if cells.len() != columns.len() {
            odd.push(row);
            continue;
        }
        columns.iter_mut().zip(&cells).for_each(|(column, cell)| column.add(row, cell));
        if repeats.len() <= MIN_ROWS && !keys.insert(cells[0]) {
            repeats.push(row);
        }
    }
    if repeats.len() <= MIN_ROWS && repeats.len() * 20 <= body.len() {
        odd.extend(repeats);
    }
    columns
}

impl Layout {
    /// The layout that the lines from `start` on share.
    fn detect(sheet: &Sheet, start: usize) -> Option<Self> {
        let first = sheet.line(start);
        if first.is_empty() || start + MIN_ROWS > sheet.len() || is_logged(first) && !first.starts_with(['-', 'd']) {
            return None;
        }
        let trial = || (start..start + TRIAL_ROWS).map(|at| sheet.open(at).unwrap_or_default());
        let delimited = [b',', b'\t', b';', b'|']
            .into_iter()
            .filter(|delimiter| first.as_bytes().contains(delimiter))
            .find_map(|delimiter| {
                let layout = Self::Delimited { delimiter, columns: 0 };
                let layout = Self::Delimited { delimiter, columns: layout.count(first) };
                let is_wide =
                    layout.columns() > 2 || delimiter == b'\t' && !first.starts_with('\t') || !first.contains(' ');
                (is_wide
                    && layout.columns() <= MAX_COLUMNS
                    && trial().filter(|line| !layout.fits(line)).nth(1).is_none())
                .then_some(layout)
            });
        delimited.or_else(|| {
            let is_padded =
                |line: &str| line.contains("  ") || line.split_once(' ').is_some_and(|(_, rest)| is_path(rest));
            let shares_a_gap = || {
                let is_gap = |line: &str, at: usize| {
                    line.as_bytes().get(at) == Some(&b' ') && !line.as_bytes()[..at].trim_ascii().is_empty()
                };
                (1..first.len().min(100)).any(|at| trial().filter(|line| !is_gap(line, at)).nth(1).is_none())
            };
            if trial().any(str::is_empty)
                || trial().filter(|line| !is_padded(line)).nth(TRIAL_ROWS / 2).is_some()
                || !shares_a_gap()
            {
                return None;
            }
            let columns = trial().map(|line| line.split_ascii_whitespace().take(MAX_COLUMNS).count()).min()?;
            (columns > 1 && trial().any(|line| line.contains(|c: char| c.is_ascii_digit())))
                .then_some(Self::Aligned { columns })
        })
    }

    fn columns(self) -> usize {
        let (Self::Delimited { columns, .. } | Self::Aligned { columns }) = self;
        columns
    }

    fn count(self, line: &str) -> usize {
        let mut count = 0;
        self.split(line, |_| count += 1);
        count
    }

    fn fits(self, line: &str) -> bool {
        self.count(line) == self.columns()
    }

    fn split<'a>(self, line: &'a str, mut visit: impl FnMut(&'a str)) {
        match self {
            Self::Delimited { delimiter, .. } => {
                let (mut start, mut quoted) = (0, false);
                for (at, byte) in line.bytes().enumerate() {
                    quoted ^= byte == b'"';
                    if byte == delimiter && !quoted {
                        visit(line[start..at].trim_ascii().trim_matches('"'));
                        start = at + 1;
                    }
                }
                visit(line[start..].trim_ascii().trim_matches('"'));
            }
            Self::Aligned { columns } => {
                let mut rest = line.trim_ascii_start();
                for _ in 1..columns {
                    let Some(end) = rest.bytes().position(|byte| byte.is_ascii_whitespace()) else { break };
                    visit(&rest[..end]);
                    rest = rest[end..].trim_ascii_start();
                }
                visit(rest);
            }
        }
    }
}
