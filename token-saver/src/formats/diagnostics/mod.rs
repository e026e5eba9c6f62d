//! Compilers' and linters' findings: each distinct one once, with every place where it occurs.

mod finding;

use std::fmt::Write;
use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};

use self::finding::{Finding, Style, is_error, is_pointer};
use crate::engine::Job;
use crate::engine::marker::PLACES;
use crate::engine::sheet::Sheet;
use crate::engine::words::{split_digits, split_path, starts_with_any};

/// What a group and a further place cost in memory. Findings that the text does not afford stay as they are.
const GROUP_BYTES: usize = 400;
const PLACE_BYTES: usize = 64;

/// The findings that say the same.
struct Group<'a> {
    first: Finding<'a>,
    others: Vec<(&'a str, &'a str)>,
}

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    if job.origin.search && !job.failed && !sheet.text().contains("error") {
        return;
    }
    let (mut groups, mut index) = (Vec::<Group>::new(), HashMap::default());
    let (mut heading, mut places) = (None, 0);
    sheet.scan(|sheet, at, line| {
        if groups.len() * GROUP_BYTES + places * PLACE_BYTES > sheet.affords(1) {
            return Some(sheet.len());
        }
        if !line.starts_with(' ') {
            heading = Some(at);
        }
        let found = Finding::read(job, sheet, at, heading)?;
        let end = found.lines.end;
        if let (Style::Headed, Some(heading)) = (found.style, heading) {
            sheet.absorb(heading..heading + usize::from(sheet.open(heading).is_some()));
        }
        let group = *index.entry(identity(sheet, &found)).or_insert(groups.len());
        match groups.get_mut(group) {
            Some(group) => {
                places += 1;
                group.others.push((found.path, found.number));
                sheet.absorb(with_preamble(sheet, &found));
            }
            None => groups.push(Group { first: found, others: Vec::new() }),
        }
        Some(end)
    });

    let has_errors = groups.iter().any(|group| is_error(group.first.message));
    let (mut families, mut paths) = (HashSet::default(), HashMap::default());
    for group in &groups {
        let Finding { message, lines, body, .. } = &group.first;
        if job.gentle
            || is_error(message)
            || group.first.style == Style::Pointed
            || !has_errors && families.insert(family(message))
        {
            trim_body(job, sheet, &group.first);
        } else {
            sheet.absorb(with_preamble(sheet, &group.first).start..lines.start);
            sheet.absorb(*body..lines.end);
        }
        show(sheet, group, &mut paths);
    }
}

/// Writes the places of a group under its first finding. A path that has been shown goes by its name if that is clear.
fn show<'a>(sheet: &mut Sheet, Group { first, others }: &Group<'a>, paths: &mut HashMap<&'a str, &'a str>) {
    let most_paths = sheet.affords(GROUP_BYTES);
    let mut short = |path: &'a str| {
        let name = split_path(path).1;
        match paths.get(name) {
            Some(&known) if known == path => name,
            Some(_) => {
                paths.insert(name, "");
                path
            }
            None if paths.len() >= most_paths => path,
            None => paths.entry(name).or_insert(path),
        }
    };
    let path = short(first.path);
    if first.style == Style::Headed {
        let message = first.message.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
        sheet.regroup(first.lines.start..first.body, format_args!("{path}:{} {message}", first.number));
    }
    sheet.keep(first.lines.clone());
    let (mut places, mut last) = (String::new(), "");
    for &(path, number) in others {
        let file = if std::mem::replace(&mut last, path) == path { "" } else { short(path) };
        let separator = if first.style == Style::Pointed { " line " } else { ":" };
        let _ = write!(places, " {file}{separator}{number}");
    }
    if !places.is_empty() {
        sheet.insert_marked(first.lines.end, format_args!(" {PLACES}{}", places.trim_ascii_start()));
    }
}

/// What two findings share if they say the same: the message and, for an error, its labels and notes.
fn identity(sheet: &Sheet, found: &Finding) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    found.message.split_ascii_whitespace().for_each(|word| hasher.write(word.as_bytes()));
    if is_error(found.message) || found.style == Style::Pointed {
        for at in found.body..found.lines.end {
            if let Part::Remark(text) = part(sheet, at, found) {
                hasher.write(text.as_bytes());
            }
        }
    }
    hasher.finish()
}

/// What messages share that differ only in the names that they quote.
fn family(message: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    message.split(['`', '\'', '"', '‘', '’']).step_by(2).for_each(|piece| hasher.write(piece.as_bytes()));
    hasher.finish()
}

/// A finding's lines, and the line before if that only names the function that it is in.
fn with_preamble(sheet: &Sheet, found: &Finding) -> Range<usize> {
    let before = sheet.open(found.lines.start.wrapping_sub(1)).and_then(|line| line.strip_prefix(found.path));
    let is_preamble = before.is_some_and(|rest| rest.starts_with(": In ") && rest.contains("function"));
    found.lines.start - usize::from(is_preamble)..found.lines.end
}

enum Part<'a> {
    /// A line of the code, with its number if it has one.
    Source(&'a str),
    /// A label, a note or a hint.
    Remark(&'a str),
    /// A gutter or a pointer with no words.
    Blank,
}

fn part<'a>(sheet: &Sheet<'a>, at: usize, found: &Finding<'a>) -> Part<'a> {
    let text = sheet.line(at).trim_ascii_start();
    let words = without_pointers(text);
    let precedes_pointer = || found.style != Style::Arrow && at + 1 < found.lines.end && is_pointer(sheet.line(at + 1));
    match split_digits(text) {
        Some((number, rest)) if rest.starts_with(' ') || rest.is_empty() => Part::Source(number),
        _ if words.is_empty() => Part::Blank,
        _ if !is_pointer(text) && precedes_pointer() => Part::Source(found.number),
        _ if found.style == Style::Pointed && !is_pointer(text) => Part::Source(""),
        _ if found.style == Style::Arrow && starts_with_any(text, &["- ", "+ "]) => Part::Source(""),
        _ => Part::Remark(words),
    }
}

fn without_pointers(text: &str) -> &str {
    text.trim_start_matches([' ', '\t', '|', '^', '~', '-', '+', '_', '/', '.'])
}

/// Keeps the remarks of a finding, and the lines of code that they or the finding are about.
fn trim_body(job: &Job, sheet: &mut Sheet, found: &Finding) {
    let is_error = is_error(found.message);
    let mut has_shown_source = false;
    for at in (found.body..found.lines.end).filter(|_| !job.gentle) {
        let line = sheet.line(at);
        match part(sheet, at, found) {
            Part::Source(number) => {
                let next = sheet.line(at + 1).trim_ascii_start();
                let is_pointed_at = next
                    .strip_prefix('|')
                    .is_some_and(|rest| rest.trim_ascii_start().starts_with(['^', '-', '+', '~']));
                let is_primary = number == found.number && !std::mem::replace(&mut has_shown_source, true);
                if !(is_primary || is_error && (is_pointed_at || found.style == Style::Inline)) {
                    sheet.absorb(at..at + 1);
                }
            }
            Part::Remark(words) if words.contains("for further information visit") => sheet.absorb(at..at + 1),
            Part::Remark(words) if words.starts_with("= note: `#[") => {
                sheet.regroup(at..at + 1, format_args!(" {}", words.split('`').nth(1).unwrap_or(words)));
            }
            Part::Remark(words) if line.trim_ascii_start().starts_with('|') => {
                sheet.regroup(at..at + 1, format_args!(" ^ {words}"))
            }
            Part::Remark(_) => {}
            Part::Blank => sheet.absorb(at..at + 1),
        }
    }
}
