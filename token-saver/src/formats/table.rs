//! Tables. Padding is taken out, and a column that is the same in every row is written once.

use std::ops::Range;

use super::text::{hash, reports_error, time_of_day};
use super::{MARK, Page, Role, Source};

/// Fewer rows or columns than this can line up by chance, as in source code.
const MIN_ROWS: usize = 8;
const MIN_COLUMNS: usize = 4;

pub(super) fn find(page: &mut Page, source: &Source) {
    if source.is_search {
        return;
    }
    page.scan(|page, at, line| {
        if let Some((end, starts)) = aligned(page, at, line) {
            regroup(page, at..end, &starts);
            return Some(end);
        }
        // Rows with separators have no padding to take out, so they matter only where they may be sampled.
        if !source.is_large || time_of_day(line).is_some() {
            return None;
        }
        let separator = [b'\t', b',', b'|'].into_iter().find(|&byte| count(line, byte) >= 2)?;
        let is_row = |row: &str| count(row, separator) == count(line, separator);
        let end = page.run_end(at, is_row);
        if end - at < MIN_ROWS {
            return Some(end);
        }
        for row in at..end {
            let cells = page.open(row)?.split(char::from(separator)).map(str::trim_ascii).collect();
            add_row(page, at, row, page.text(row..row + 1).to_owned(), cells);
        }
        Some(end)
    });
}

fn count(line: &str, separator: u8) -> usize {
    memchr::memchr_iter(separator, line.as_bytes()).count()
}

/// The end of the padded table that starts at line `at`, and the places where its columns start.
fn aligned(page: &Page, at: usize, first: &str) -> Option<(usize, Vec<usize>)> {
    if !first.trim_ascii_start().contains("  ") || time_of_day(first).is_some_and(|(time, _)| time.start < 16) {
        return None;
    }
    // Bit N says whether any row has text at position N. Where none has, one column ends and the next begins.
    let filled_in =
        |row: &str| row.bytes().take(128).enumerate().fold(0, |bits, (at, byte)| bits | u128::from(byte != b' ') << at);
    let column_starts = |filled: u128, width: usize| filled & !(filled << 1) & u128::MAX >> (128 - width);
    let (mut filled, mut width) = (0, 128);
    let end = page.run_end(at, |row| {
        let with_row = (filled | filled_in(row), width.min(row.len()));
        let fits = !row.is_empty()
            && row.is_ascii()
            && column_starts(with_row.0, with_row.1).count_ones() as usize >= MIN_COLUMNS;
        if fits {
            (filled, width) = with_row;
        }
        fits
    });
    (end - at >= MIN_ROWS).then(|| (end, (0..width).filter(|at| column_starts(filled, width) >> at & 1 == 1).collect()))
}

fn regroup(page: &mut Page, lines: Range<usize>, starts: &[usize]) {
    let last = starts.len() - 1;
    // The first and the last cell keep their indentation, with which tools draw trees.
    let cells = |at| {
        let row = page.open(at).unwrap_or_default();
        let cell = |column| match column {
            0 => row[..starts[1]].trim_ascii_end(),
            _ if column == last => &row[starts[last]..],
            _ => row[starts[column]..starts[column + 1]].trim_ascii(),
        };
        (0..=last).map(cell).collect::<Vec<_>>()
    };
    let rows: Vec<_> = lines.clone().map(cells).collect();
    let has_header = !rows[0].iter().any(|cell| cell.starts_with(|first: char| first.is_ascii_digit()));
    let body = &rows[usize::from(has_header)..];
    let is_shared = |&column: &usize| column < last && body.iter().all(|row| row[column] == body[0][column]);
    let (shared, varying): (Vec<usize>, Vec<usize>) = (0..=last).partition(is_shared);

    if !shared.is_empty() {
        let label = |column: usize| if has_header { format!("{}=", rows[0][column]) } else { String::new() };
        let cells: Vec<_> = shared.iter().map(|&column| label(column) + body[0][column]).collect();
        let note = format!("{MARK}each of the next {} rows also has: {}]\n", body.len(), cells.join(" "));
        page.add(lines.start..lines.start, Role::Essential, note);
    }
    let is_one_word = |cell: &str| !cell.is_empty() && !cell.contains(' ');
    let are_words = rows.iter().all(|row| row[1..last].iter().all(|cell| is_one_word(cell)));
    for (at, row) in lines.clone().zip(rows) {
        let text =
            varying.iter().map(|&column| row[column]).collect::<Vec<_>>().join(if are_words { " " } else { "\t" });
        add_row(page, lines.start, at, text + "\n", row);
    }
}

/// Adds line `at` as a row of the table that starts at line `first`, which may be a header and so always stays.
fn add_row<'a>(page: &mut Page<'a>, first: usize, at: usize, text: String, cells: Vec<&'a str>) {
    let row = page.add(at..at + 1, if at == first { Role::Essential } else { Role::Row(hash(first)) }, text);
    row.is_error = reports_error(&row.text);
    row.values = cells.into_iter().enumerate().collect();
}
