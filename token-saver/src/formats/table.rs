//! Tables, delimited or aligned: the header, and the rows that the task or their own values single out.

use std::ops::Range;

use foldhash::{HashSet, HashSetExt};

use crate::engine::marker::SHARED_CELLS;
use crate::engine::sheet::Sheet;
use crate::engine::tally::Tally;
use crate::engine::words::{indent, is_logged, is_path, split_digits, split_word};
use crate::engine::{Job, rows};

const MIN_ROWS: usize = 20;
const MAX_COLUMNS: usize = 64;
/// What it costs in memory to remember a first cell, and a row.
const KEY_BYTES: usize = 48;
const ROW_BYTES: usize = 16;
/// How far into a line the first column may end.
const MAX_GAP: usize = 100;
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
    /// Columns set apart by spaces, of which every row has one at byte `gap`. The last one may hold spaces itself.
    Aligned {
        columns: usize,
        gap: usize,
    },
}

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    if job.failed {
        return;
    }
    sheet.scan(|sheet, start, _| {
        let layout = Layout::detect(job, sheet, start)?;
        let mut ragged = 0;
        let end = sheet.run_end(start, |line| {
            ragged = if layout.fits(line) { 0 } else { ragged + 1 };
            !line.is_empty() && ragged <= MAX_RAGGED
        });
        let end = (start..end).rfind(|&at| layout.fits(sheet.line(at))).map_or(start, |last| last + 1);
        if (MIN_ROWS..=sheet.affords(ROW_BYTES)).contains(&(end - start)) {
            shorten(job, sheet, start..end, layout);
        }
        Some(end)
    });
}

fn shorten(job: &Job, sheet: &mut Sheet, lines: Range<usize>, layout: Layout) {
    let is_heading = |at: &usize| !sheet.line(*at).contains(|c: char| c.is_ascii_digit());
    let body = lines.start + lines.clone().take(3).take_while(is_heading).count()..lines.end;
    let spans: Vec<_> = body.clone().map(|at| sheet.span(at..at + 1)).collect();
    // The first row may be a header with digits in it.
    let mut odd = vec![0];
    match rows::choose(job, &spans, || survey(sheet, body.clone(), layout, &mut odd)) {
        Some(mut shown) => {
            odd.into_iter().for_each(|row| shown[row] = true);
            for (at, is_shown) in body.zip(shown) {
                if !is_shown && layout.fits(sheet.line(at)) {
                    sheet.cut(at..at + 1);
                }
            }
        }
        None if body.start == lines.start && job.origin.listing => factor_out(sheet, body, layout),
        None => {}
    }
    sheet.keep(lines);
}

/// States once the columns of a long listing that are the same in every row, such as the owner and the day.
fn factor_out(sheet: &mut Sheet, body: Range<usize>, layout: Layout) {
    let columns = survey(sheet, body.clone(), layout, &mut Vec::new());
    let cells = |line, is_constant: bool| {
        let mut cells = Vec::new();
        layout.split(line, |cell| cells.push(cell));
        let wanted = cells.into_iter().zip(&columns).filter(|(_, column)| column.is_constant() == is_constant);
        wanted.map(|(cell, _)| cell).collect::<Vec<_>>().join(" ")
    };
    if columns.iter().any(Tally::is_constant) && columns[0].count() == body.len() {
        sheet.insert_marked(body.start, format_args!("{SHARED_CELLS} {}", cells(sheet.line(body.start), true)));
        body.for_each(|at| sheet.regroup(at..at + 1, cells(sheet.line(at), false)));
    }
}

/// Tallies each column, and adds to `odd` the rows that break the layout or repeat an otherwise unique first cell.
fn survey<'a>(sheet: &Sheet<'a>, body: Range<usize>, layout: Layout, odd: &mut Vec<usize>) -> Vec<Tally<'a>> {
    let mut columns: Vec<Tally> = (0..layout.columns()).map(|_| Tally::default()).collect();
    let mut keys = HashSet::with_capacity(body.len().min(sheet.affords(KEY_BYTES)));
    let (mut repeats, mut cells) = (Vec::new(), Vec::new());
    for (row, line) in body.clone().map(|at| sheet.line(at)).enumerate() {
        cells.clear();
        layout.split(line, |cell| cells.push(cell));
        if cells.len() != columns.len() {
            odd.push(row);
            continue;
        }
        columns.iter_mut().zip(&cells).for_each(|(column, cell)| column.add(row, cell));
        if repeats.len() <= MIN_ROWS && keys.len() < sheet.affords(KEY_BYTES) && !keys.insert(cells[0]) {
            repeats.push(row);
        }
    }
    if repeats.len() <= MIN_ROWS && repeats.len() * 20 <= body.len() {
        odd.extend(repeats);
    }
    columns
}

fn unquoted(cell: &str) -> &str {
    if cell.starts_with('"') || cell.ends_with('"') { cell.trim_matches('"') } else { cell }
}

impl Layout {
    /// The layout that the lines from `start` on share.
    fn detect(job: &Job, sheet: &Sheet, start: usize) -> Option<Self> {
        let first = sheet.line(start);
        let is_long_listing = first.starts_with("-r") || first.starts_with("dr");
        if start + MIN_ROWS > sheet.len()
            || first.starts_with('\t')
            || first.ends_with(['{', '}', ':'])
            || first.ends_with([';', ',']) && job.origin.file.is_none()
            || is_logged(first) && !is_long_listing
        {
            return None;
        }
        let mut trial = [""; TRIAL_ROWS];
        for (line, at) in trial.iter_mut().zip(start..) {
            *line = sheet.open(at).filter(|line| !line.is_empty())?;
        }
        Self::delimited(&trial).or_else(|| Self::aligned(&trial))
    }

    fn delimited(trial: &[&str]) -> Option<Self> {
        let first = trial[0];
        [b',', b'\t', b';', b'|'].into_iter().filter(|delimiter| first.as_bytes().contains(delimiter)).find_map(
            |delimiter| {
                let columns = Self::Delimited { delimiter, columns: 0 }.count(first);
                let layout = Self::Delimited { delimiter, columns };
                let is_wide = columns > 2 || columns == 2 && (delimiter == b'\t' || !first.contains(' '));
                let is_code = first.starts_with(' ') && delimiter == b',';
                (is_wide && !is_code && columns <= MAX_COLUMNS && layout.suits(trial)).then_some(layout)
            },
        )
    }

    fn aligned(trial: &[&str]) -> Option<Self> {
        let is_padded = |line: &&&str| {
            let text = line.trim_ascii_start();
            text.contains("  ")
                || split_word(text).is_some_and(|(size, rest)| split_digits(size).is_some() && is_path(rest))
        };
        if !trial.iter().take(3).any(|line| is_padded(&line)) || trial.iter().filter(is_padded).count() < TRIAL_ROWS / 2
        {
            return None;
        }
        let columns = trial.iter().map(|line| line.split_ascii_whitespace().take(MAX_COLUMNS).count()).min()?;
        let gaps = (1..trial[0].len().min(MAX_GAP)).map(|gap| Self::Aligned { columns, gap });
        let has_numbers = trial.iter().any(|line| line.contains(|c: char| c.is_ascii_digit()));
        gaps.filter(|_| columns > 1 && has_numbers).find(|layout| layout.fits(trial[0]) && layout.suits(trial))
    }

    /// Whether all of `lines` but one fit.
    fn suits(self, lines: &[&str]) -> bool {
        lines.iter().filter(|line| !self.fits(line)).nth(1).is_none()
    }

    fn columns(self) -> usize {
        let (Self::Delimited { columns, .. } | Self::Aligned { columns, .. }) = self;
        columns
    }

    fn count(self, line: &str) -> usize {
        let mut count = 0;
        self.split_raw(line, |_| count += 1);
        count
    }

    fn fits(self, line: &str) -> bool {
        match self {
            Self::Delimited { columns, .. } => self.count(line) == columns,
            Self::Aligned { gap, .. } => line.as_bytes().get(gap) == Some(&b' ') && indent(line) < gap,
        }
    }

    fn split<'a>(self, line: &'a str, mut visit: impl FnMut(&'a str)) {
        match self {
            Self::Delimited { .. } => self.split_raw(line, |cell| visit(unquoted(cell.trim_ascii()))),
            Self::Aligned { .. } => self.split_raw(line, visit),
        }
    }

    fn split_raw<'a>(self, line: &'a str, mut visit: impl FnMut(&'a str)) {
        match self {
            Self::Delimited { delimiter, .. } => {
                let (mut start, mut quoted) = (0, false);
                for (at, byte) in line.bytes().enumerate() {
                    quoted ^= byte == b'"';
                    if byte == delimiter && !quoted {
                        visit(&line[start..at]);
                        start = at + 1;
                    }
                }
                visit(&line[start..]);
            }
            Self::Aligned { columns, .. } => {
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
