//! Lines that repeat but for their values. Rare shapes, rare values, outliers and every distinct error stay.

mod clues;
mod split;

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use self::split::split;
use super::TESTS;
use crate::engine::Job;
use crate::engine::focus::TermSet;
use crate::engine::marker::COUNT;
use crate::engine::sheet::Sheet;
use crate::engine::tally::{MAX_CATEGORIES, Tally};
use crate::engine::words::{Severity, is_logged, severity, starts_with_any};

/// A log's shape is folded from this many lines on.
const MIN_LOGGED: usize = 6;
/// Other text must repeat more, and in a run of this many lines.
const MIN_PLAIN: usize = 12;
/// Up to this many lines are all shown if each may matter: warnings, measurements, and what the task speaks of.
const MAX_READ: usize = 40;
/// How many evenly spaced lines show the course of a measurement.
const SAMPLES: usize = 10;
/// Bounds on memory. Lines of further shapes stay.
const MAX_SHAPES: usize = 1 << 16;
const SHAPE_BYTES: usize = 256;
/// Tallies may take this many bytes even in a short log, which has as many kinds of line as a long one.
const MIN_TALLY_BYTES: usize = 256 << 10;

#[derive(Default)]
struct Shape<'a> {
    lines: Vec<u32>,
    /// One for each value of a line, once the shape is common enough to be folded.
    slots: Vec<Tally<'a>>,
}

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    let mut shapes = survey(sheet);
    let is_log =
        shapes.iter().any(|shape| shape.lines.len() >= MIN_LOGGED && is_logged(sheet.line(shape.lines[0] as usize)));
    if is_log {
        let examples = shapes.iter().map(|shape| sheet.line(shape.lines[0] as usize));
        let mut clues = clues::sharing_ids(sheet, examples);
        clues.extend(clues::around_silences(sheet));
        clues.into_iter().for_each(|at| sheet.keep(at..at + 1));
    }
    shapes.retain(|shape| shape.lines.len() >= MIN_LOGGED);
    let mut is_common = vec![false; sheet.len()];
    shapes.iter().flat_map(|shape| &shape.lines).for_each(|&at| is_common[at as usize] = true);
    let in_run = long_runs(is_common);
    for shape in &mut shapes {
        shape.slots.iter_mut().for_each(Tally::finish);
        let first = sheet.line(shape.lines[0] as usize);
        if !is_logged(first) {
            shape.lines.retain(|&at| in_run[at as usize]);
            if shape.lines.len() < MIN_PLAIN || shape.slots.iter().any(Tally::is_varied) || is_evidence(first) {
                continue;
            }
        }
        match severity(first) {
            Severity::Error => fold_repeats(sheet, shape),
            severity if may_each_matter(job, sheet, shape, severity) => fold_repeats(sheet, shape),
            _ => fold(job, sheet, shape),
        }
    }
}

fn survey<'a>(sheet: &Sheet<'a>) -> Vec<Shape<'a>> {
    let (mut shapes, mut index) = (Vec::<Shape>::new(), HashMap::default());
    let (mut values, mut held) = (Vec::new(), 0);
    let budget = sheet.text().len().max(MIN_TALLY_BYTES);
    for (at, line) in (0..sheet.len()).filter_map(|at| Some((at, sheet.open(at).filter(|line| !line.is_empty())?))) {
        let Some(key) = split(line, &mut values) else { continue };
        if shapes.len() == sheet.affords(SHAPE_BYTES).min(MAX_SHAPES) && !index.contains_key(&key) {
            continue;
        }
        let shape = *index.entry(key).or_insert_with(|| {
            shapes.push(Shape::default());
            shapes.len() - 1
        });
        let Shape { lines, slots } = &mut shapes[shape];
        // A common shape has given up its categories by now, or has found them all.
        if held > budget && (MIN_LOGGED - 1..2 * MAX_CATEGORIES).contains(&lines.len()) {
            continue;
        }
        held -= slots.iter().map(Tally::bytes).sum::<usize>();
        lines.push(at as u32);
        if lines.len() == MIN_LOGGED {
            // Left to itself, a vector would make room for four, which `held` does not count.
            slots.reserve_exact(values.len());
            slots.resize_with(values.len(), Tally::default);
            for &at in lines.iter() {
                split(sheet.line(at as usize), &mut values);
                slots.iter_mut().zip(&values).for_each(|(slot, value)| slot.add(at as usize, value));
            }
        } else {
            slots.iter_mut().zip(&values).for_each(|(slot, value)| slot.add(at, value));
        }
        held += slots.iter().map(Tally::bytes).sum::<usize>();
    }
    shapes
}

/// Clears the flags that are not in a long run of set ones.
fn long_runs(mut flags: Vec<bool>) -> Vec<bool> {
    flags.chunk_by_mut(|a, b| a == b).filter(|run| run.len() < MIN_PLAIN).for_each(|run| run.fill(false));
    flags
}

/// Whether a line is code, data or part of a comparison, where the numbers are the point.
fn is_evidence(line: &str) -> bool {
    starts_with_any(line.trim_ascii_start(), &["+", "-", "<", ">", "E ", "|", "//"])
        || line.starts_with('\t')
        || line.ends_with([',', ';', '{', '\\'])
        || line.chars().filter(|c| c.is_alphabetic()).nth(2).is_none()
}

fn is_measurement(shape: &Shape, line: &str) -> bool {
    !is_logged(line) && shape.slots.iter().any(Tally::is_measure) || line.contains("loss")
}

fn may_each_matter(job: &Job, sheet: &Sheet, shape: &Shape, severity: Severity) -> bool {
    let first = shape.lines[0] as usize;
    let is_mentioned = || job.mentions().words_in(sheet.span(first..first + 1)) != 0;
    let is_few = shape.lines.len() <= if job.gentle { 4 * MAX_READ } else { MAX_READ };
    // Beside failed tests, a run of like warnings is what the code under test logged.
    let is_aside = job.failed
        && shape.lines.len() >= MIN_PLAIN
        && sheet.savers().any(|(label, _)| label.strategy == TESTS.strategy);
    is_few && (job.gentle || severity > Severity::Calm && !is_aside || is_measurement(shape, sheet.line(first)))
        || (is_few && job.task.question && is_logged(sheet.line(first)) || job.task.every && !job.failed)
            && is_mentioned()
}

/// Cuts only the lines that repeat an earlier one in all but their time.
fn fold_repeats(sheet: &mut Sheet, shape: &Shape) {
    let (mut seen, mut values) = (HashSet::default(), Vec::new());
    for &at in &shape.lines[..shape.lines.len() - 1] {
        let at = at as usize;
        split(sheet.line(at), &mut values);
        if !seen.insert(FixedState::default().hash_one(&values)) {
            sheet.cut(at..at + 1);
        }
    }
    if seen.len() + 1 < shape.lines.len() {
        show_count(sheet, shape);
    }
}

fn fold(job: &Job, sheet: &mut Sheet, shape: &Shape) {
    let (first, count) = (shape.lines[0] as usize, shape.lines.len());
    let is_measurement = is_measurement(shape, sheet.line(first));
    let mut shown: HashSet<usize> = shape.slots.iter().flat_map(Tally::strays).collect();
    if is_measurement || job.task.extreme {
        shown.extend(shape.slots.iter().flat_map(|slot| slot.extremes(&job.task)));
    }
    if is_measurement {
        shown.extend(shape.lines.iter().step_by(count.div_ceil(SAMPLES)).map(|&at| at as usize));
    }
    if job.task.doubles {
        let ids = shape.slots.iter().enumerate().filter(|(_, slot)| !slot.is_constant());
        shown.extend(ids.flat_map(|(slot, _)| clues::doubles(sheet, &shape.lines, slot)));
    }
    // The last of many lines shows where a value has drifted to.
    if is_measurement || count > MAX_READ || !is_logged(sheet.line(first)) {
        shown.insert(shape.lines[count - 1] as usize);
    }
    let focus = job.mentions();
    let terms: Vec<TermSet> =
        shape.lines.iter().map(|&at| focus.terms_in(sheet.span(at as usize..at as usize + 1))).collect();
    let wanted = focus.rare(&terms, MAX_READ);
    for (&at, terms) in shape.lines.iter().zip(terms).skip(1) {
        if terms & wanted == 0 && sheet.open(at as usize).is_some() && !shown.contains(&(at as usize)) {
            sheet.cut(at as usize..at as usize + 1);
        }
    }
    show_count(sheet, shape);
}

fn show_count(sheet: &mut Sheet, shape: &Shape) {
    let first = shape.lines[0] as usize;
    sheet.regroup(first..first + 1, format_args!("{} {COUNT}{} like this]", sheet.line(first), shape.lines.len()));
}
