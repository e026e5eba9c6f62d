//! Logs, and any lines that a program prints over and over.
//!
//! Lines that differ only in their time or in a counter are noise, but for the first and the last. Lines that differ
//! in other numbers, such as ids, are rows of one group, which the engine samples only in a large output.

use std::mem::take;

use foldhash::HashMap;

use super::text::{count_while, has_digit, hash, reports_error, split_digits, starts_with_any, time_of_day};
use super::{MARK, Page, Role, Source, Value};

/// Fewer lines than this that are alike make no pattern.
const MIN_ALIKE: usize = 6;

pub(super) fn find(page: &mut Page, source: &Source) {
    if source.is_search {
        return;
    }
    mark_longest_silence(page);
    mark_counting(page);
    if source.is_large {
        mark_rows(page);
    } else {
        mark_repeats(page);
    }
}

/// Keeps the lines on both sides of a pause that is far longer than the rest, since that may be the very fault.
fn mark_longest_silence(page: &mut Page) {
    let times: Vec<(usize, u32)> =
        (0..page.len()).filter_map(|at| Some((at, time_of_day(page.open(at)?)?.1))).collect();
    let pause = |pair: &[(usize, u32)]| u64::from(pair[1].1.saturating_sub(pair[0].1));
    let Some(longest) = times.windows(2).max_by_key(|pair| pause(pair)) else { return };
    let mean = times.windows(2).map(pause).sum::<u64>() / times.len() as u64;
    if pause(longest) > 10 * (mean + 1) {
        longest.iter().for_each(|&(at, _)| page.mark(at..at + 1, Role::Essential));
    }
}

/// Marks runs of lines that count up from 0 or 1, like `attempt 1`, `attempt 2` and so on.
fn mark_counting(page: &mut Page) {
    page.scan(|page, at, first| {
        let second = after_time(page.open(at + 1).filter(|second| second.len() == first.len())?);
        let first = after_time(first);
        let place = first.bytes().zip(second.bytes()).position(|(one, other)| one != other)?;
        let (before, rest) = first.split_at_checked(place)?;
        let (start @ ("0" | "1"), after) = split_digits(rest)? else { return None };
        // A number that is part of a name, or that is called an id, tells one thing from another.
        let label = before.trim_end_matches([' ', '=', ':', '#']);
        if label.len() == before.len() && !before.ends_with(['[', '(']) || label.to_ascii_lowercase().ends_with("id") {
            return None;
        }
        let mut expected = usize::from(start == "1")..;
        let end = page.run_end(at, |line| {
            let number = after_time(line).strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
            number.and_then(|number| number.parse().ok()) == expected.next()
        });
        if end - at >= MIN_ALIKE && !reports_error(first) {
            page.mark(at + 1..end - 1, Role::Noise);
        }
        Some(end)
    });
}

fn after_time(line: &str) -> &str {
    time_of_day(line).map_or(line, |(time, _)| &line[time.end..])
}

/// Marks the lines that say the same at different times, and the runs of one line with no time.
fn mark_repeats(page: &mut Page) {
    let mut groups: HashMap<u64, Vec<usize>> = HashMap::default();
    page.scan(|page, at, line| {
        let Some((time, _)) = time_of_day(line) else {
            let end = page.run_end(at, |other| other == line);
            if end - at >= MIN_ALIKE && line.contains(char::is_alphabetic) {
                groups.insert(hash(at), (at..end).collect());
            }
            return Some(end);
        };
        // A tool that reads files may have put a line number in front.
        let before =
            line[..time.start].split_once(['\t', '→']).filter(|(number, _)| number.trim().parse::<u32>().is_ok());
        let before = before.map_or(&line[..time.start], |(_, rest)| rest);
        groups.entry(hash((before, &line[time.end..]))).or_default().push(at);
        None
    });
    for lines in groups.into_values().filter(|lines| lines.len() >= MIN_ALIKE) {
        add_first(page, lines[0], lines.len());
        lines[1..lines.len() - 1].iter().for_each(|&at| page.mark(at..at + 1, Role::Noise));
    }
}

/// Marks the lines that have the same words but for those with digits, if they are a log's or stand together.
fn mark_rows(page: &mut Page) {
    let mut groups: HashMap<u64, Vec<(usize, Vec<Value>)>> = HashMap::default();
    let mut rows: Vec<_> = (0..page.len()).filter_map(|at| Some(Row::read(at, page.open(at)?))).collect();
    for run in rows.chunk_by_mut(|row, next| row.shape == next.shape && row.at + 1 == next.at) {
        let stand_together = run.len() >= MIN_ALIKE && run[0].shape != 0;
        for row in run.iter_mut().filter(|row| row.is_logged || stand_together) {
            groups.entry(row.shape).or_default().push((row.at, take(&mut row.values)));
        }
    }
    for (shape, rows) in groups.into_iter().filter(|(_, rows)| rows.len() >= MIN_ALIKE) {
        let is_error = page.is(rows[0].0, reports_error);
        add_first(page, rows[0].0, rows.len());
        for (at, values) in rows.into_iter().skip(1) {
            let row = page.add(at..at + 1, Role::Row(shape), page.text(at..at + 1));
            (row.is_error, row.values) = (is_error, values);
        }
    }
}

/// A line, taken apart into the words that stay the same and those that vary.
struct Row<'a> {
    at: usize,
    /// A hash of its words without digits, and of where the others stand. It is 0 for a blank line.
    shape: u64,
    /// Its words with digits, from after its time on.
    values: Vec<Value<'a>>,
    /// Whether it starts as the lines of a log do: with a time or with a level.
    is_logged: bool,
}

impl<'a> Row<'a> {
    fn read(at: usize, line: &'a str) -> Self {
        let (stamp, message) = line.split_at(time_of_day(line).map_or(0, |(time, _)| time.end));
        let (mut shape, mut values) = (0u64, Vec::new());
        for (text, holds_values) in [(stamp, false), (message, true)] {
            for word in text.split_ascii_whitespace() {
                let varies = has_digit(word);
                shape = shape.wrapping_mul(31) ^ if varies { 1 } else { hash(word) };
                if varies && holds_values {
                    values.push((values.len(), word));
                }
            }
        }
        let start = line.trim_start_matches(['[', ' ']);
        let is_logged = !stamp.is_empty()
            || count_while(start.as_bytes(), |byte| byte.is_ascii_digit() || *byte == b'.') >= 8
            || starts_with_any(start, &["INFO", "DEBUG", "TRACE", "WARN", "level="]);
        Self { at, shape, values, is_logged }
    }
}

/// Shows the first of a group of lines, and how many there are.
fn add_first(page: &mut Page, at: usize, count: usize) {
    let text = format!("{} {MARK}{count} like this]\n", page.text(at..at + 1).trim_ascii_end());
    page.add(at..at + 1, Role::Essential, text);
}
