//! Matches of a search, under one heading for each file.

use std::ops::Range;

use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::words::{MAX_PATH, is_comment, is_import, is_listed, is_path, split_digits};

/// Fewer lines of this look are left as they are.
const MIN_MATCHES: usize = 6;

const STATEMENTS: &str = "if elif else for while return raise throw assert except catch yield await } del";

#[derive(Clone, Copy)]
struct Match<'a> {
    path: &'a str,
    /// The line's number with the `:` of a match or the `-` of context, or nothing.
    number: &'a str,
    text: &'a str,
}

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    sheet.scan(|sheet, start, line| {
        let (mut path, mut has_context) = (parse(job, line, "")?.path, false);
        let end = sheet.run_end(start, |line| {
            let found = parse(job, line, path);
            path = found.map_or(path, |found| found.path);
            has_context |= found.is_some_and(|found| found.number.ends_with('-'));
            found.is_some() || line == "--"
        });
        if end - start >= MIN_MATCHES {
            group(job, sheet, start..end, has_context);
        }
        Some(end)
    });
}

fn group(job: &Job, sheet: &mut Sheet, lines: Range<usize>, has_context: bool) {
    let wanted = if has_context { None } else { definitions(job, sheet, lines.clone()) };
    let (mut path, mut heading, mut previous) = ("", "", None);
    for at in lines.clone() {
        let Some(found) = parse(job, sheet.line(at), path) else {
            sheet.absorb(at..at + 1);
            continue;
        };
        path = found.path;
        if wanted.as_ref().is_some_and(|wanted| !wanted[at - lines.start]) {
            sheet.cut(at..at + 1);
            continue;
        }
        if std::mem::replace(&mut heading, path) != path {
            sheet.insert(at, path);
            previous = None;
        }
        // A line of context that follows on from the one above needs no number.
        let number = found.number.trim_end_matches([':', '-']).parse::<u32>().ok().map(u64::from);
        let is_counted = found.number.ends_with('-') && previous.is_some_and(|previous| number == Some(previous + 1));
        previous = number;
        let lead = if found.number.is_empty() || is_counted { " " } else { found.number };
        let text = if has_context { found.text } else { found.text.trim_ascii_start() };
        sheet.regroup(at..at + 1, format_args!("{}{text}", if text.is_empty() { lead.trim_ascii() } else { lead }));
    }
}

/// For a question about where something is defined or what it defaults to: the lines that could say.
fn definitions(job: &Job, sheet: &Sheet, lines: Range<usize>) -> Option<Vec<bool>> {
    let is_asked = job.task.question && job.task.definition && !job.task.fault;
    let focus = job.focus().filter(|focus| is_asked && focus.is_on_topic())?;
    let terms: Vec<_> = lines.clone().map(|at| focus.terms_in(sheet.span(at..at + 1))).collect();
    let distinctive = focus.distinctive(&terms);
    let is_wanted = |(at, terms)| {
        let text = parse(job, sheet.line(at), "").map_or("", |found| found.text.trim_ascii_start());
        terms & distinctive != 0 || text.contains("efault") || may_define(text)
    };
    let wanted: Vec<bool> = lines.zip(terms).map(is_wanted).collect();
    wanted.contains(&true).then_some(wanted)
}

/// Whether a line may declare or set something: all but comments, imports, and statements that only use a name.
fn may_define(line: &str) -> bool {
    let text = line.trim_ascii_start();
    let first = text.split([' ', '(']).next().unwrap_or_default();
    let is_passed_on =
        text.ends_with(',') && text.bytes().all(|byte| byte.is_ascii_lowercase() || b"_.=,".contains(&byte));
    let is_use = is_listed(STATEMENTS, first) || is_passed_on || text.starts_with([':', '`']);
    !is_comment(text) && !is_import(text) && (!is_use || text.contains(|c: char| c.is_ascii_digit()))
}

/// Reads `path:12:text` or `path-12-text`, and from a search tool `path:text`. `known` is the line before's path.
fn parse<'a>(job: &Job, line: &'a str, known: &str) -> Option<Match<'a>> {
    let numbered = |at: usize| {
        let (path, rest) = line.split_at_checked(at)?;
        let separator = rest.bytes().next().filter(|byte| matches!(byte, b':' | b'-'))?;
        let (digits, after) = split_digits(&rest[1..])?;
        let (number, text) = rest[1..].split_at_checked(digits.len() + 1)?;
        (after.as_bytes()[0] == separator).then_some(Match { path, number, text })
    };
    if let Some(found) = numbered(known.len()).filter(|found| found.path == known && !known.is_empty()) {
        return Some(found);
    }
    let word = line.bytes().take(MAX_PATH).position(|byte| byte == b' ').unwrap_or(line.len().min(MAX_PATH));
    let head = &line.as_bytes()[..word];
    let has_extension = |found: &Match| {
        found.path.rsplit_once('.').is_some_and(|(_, end)| end.bytes().all(|byte| byte.is_ascii_alphabetic()))
    };
    let colon = memchr::memchr(b':', head);
    let found =
        colon.and_then(numbered).filter(|found| has_extension(found) || job.origin.search && found.path.contains('/'));
    if !job.origin.search {
        return found.filter(|found| is_path(found.path));
    }
    let context = || memchr::memchr_iter(b'-', &head[..colon.unwrap_or(word)]).filter_map(numbered).find(has_extension);
    let unnumbered =
        || colon.map(|at| Match { path: &line[..at], number: "", text: &line[at + 1..] }).filter(has_extension);
    found.or_else(context).or_else(unnumbered).filter(|found| is_path(found.path))
}
