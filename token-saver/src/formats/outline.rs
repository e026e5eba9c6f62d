//! Source, settings and prose, when the task is only a question: the parts that it asks about, whole, in an outline.

use std::ops::Range;

use crate::engine::Job;
use crate::engine::focus::{Focus, TermSet};
use crate::engine::origin::FileKind;
use crate::engine::sheet::Sheet;
use crate::engine::words::{indent, is_comment, is_import, is_listed, starts_with_any};

/// A shorter file is read whole.
const MIN_LINES: usize = 80;
/// A longer part is divided into its members or paragraphs.
const MAX_PART: usize = 40;
/// A function is divided only when it is this long, as a module wrapped in one is.
const MAX_FUNCTION: usize = 200;
const MAX_DEPTH: usize = 6;
/// A part that scores this share of the best score is always shown.
const NEAR_BEST: f32 = 0.7;
/// When the task names nothing, the next best parts are added until one byte in this many is shown.
const SHOWN_ONE_IN: usize = 4;
/// More headings than this are a list of releases or the like, and no help as a table of contents.
const MAX_CONTENTS: usize = 30;

const CONTAINERS: &str = "class impl trait interface module mod namespace object extension record";

/// A function, a section or an entry. Parts do not overlap: one with members is only its head.
struct Part {
    lines: Range<usize>,
    /// The line that names it, after its comments.
    head: usize,
    parent: Option<usize>,
}

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    if !job.task.question || job.task.fault || job.failed || sheet.len() < MIN_LINES {
        return;
    }
    let Some(kind) = job.origin.file.or_else(|| guess_kind(job, sheet)) else { return };
    let Some(focus) = job.focus() else { return };
    let mut parts = Vec::new();
    match kind {
        FileKind::Prose => divide_at(sheet, &mut parts, headings(sheet)),
        FileKind::Config if (0..sheet.len()).any(|at| is_table_header(sheet.line(at))) => {
            let headers = (0..sheet.len()).filter(|&at| is_table_header(sheet.line(at)));
            divide_at(sheet, &mut parts, headers.map(|at| (at, 1)).collect());
        }
        FileKind::Config | FileKind::Source => divide_by_indent(sheet, &mut parts, kind, 0..sheet.len(), None, 0),
        FileKind::Log | FileKind::Data => return,
    }
    let is_overview = kind == FileKind::Source && job.task.overview;
    if let Some(whole) = choose(sheet, focus, &parts, kind, is_overview) {
        cut_others(sheet, focus, &parts, kind, &whole);
    }
}

/// The kind of an output that is not a file's, if it reads like one.
fn guess_kind(job: &Job, sheet: &Sheet) -> Option<FileKind> {
    let share = |test: fn(&str) -> bool| {
        (0..sheet.len()).filter(|&at| sheet.open(at).is_some_and(test)).count() * 100 / sheet.len()
    };
    let is_setting = |line: &str| {
        let key = line.trim_start_matches([' ', '-']).split([':', '=']).next().unwrap_or_default();
        line.is_empty()
            || is_comment(line)
            || is_table_header(line)
            || line.contains([':', '='])
                && !key.trim_ascii().contains([' ', '/'])
                && key.starts_with(char::is_alphabetic)
    };
    if sheet.savers().next().is_some() || job.origin.search {
        None
    } else if job.origin.manual
        || (0..sheet.len().min(MIN_LINES)).filter(|&at| !is_setting(sheet.line(at))).count() < MIN_LINES / 8
            && share(is_setting) >= 80
    {
        Some(FileKind::Config)
    } else {
        (sheet.text().starts_with("# ") && share(|line| line.starts_with("## ")) > 0).then_some(FileKind::Prose)
    }
}

fn is_table_header(line: &str) -> bool {
    line.starts_with('[') && line.ends_with(']')
}

/// The headings of Markdown or reStructuredText, with their levels.
fn headings(sheet: &Sheet) -> Vec<(usize, usize)> {
    let mut in_code = false;
    let level = |at: usize| {
        let (line, next) = (sheet.line(at), sheet.line(at + 1));
        in_code ^= line.trim_ascii_start().starts_with("```");
        let hashes = line.len() - line.trim_start_matches('#').len();
        let underline =
            ['=', '-', '~', '^'].iter().position(|&rule| next.len() >= 3 && next.trim_matches(rule).is_empty());
        let level =
            if line[hashes..].starts_with(' ') && hashes > 0 { Some(hashes) } else { underline.map(|rank| rank + 1) };
        level.filter(|_| !in_code && !line.is_empty()).map(|level| (at, level))
    };
    (0..sheet.len()).filter_map(level).collect()
}

/// Makes a part of each section, and of each paragraph of a long one.
fn divide_at(sheet: &Sheet, parts: &mut Vec<Part>, mut headings: Vec<(usize, usize)>) {
    if headings.first().is_none_or(|&(at, _)| at > 0) {
        headings.insert(0, (0, usize::MAX));
    }
    let mut above: Vec<(usize, usize)> = Vec::new();
    for (index, &(head, level)) in headings.iter().enumerate() {
        let end = headings.get(index + 1).map_or(sheet.len(), |&(at, _)| at);
        above.retain(|&(other, _)| other < level);
        parts.push(Part { lines: head..end, head, parent: above.last().map(|&(_, part)| part) });
        let section = parts.len() - 1;
        above.push((level, section));
        let mut start = head;
        for at in (head + 1..end).filter(|_| end - head > MAX_PART) {
            if at - start >= MAX_PART / 4 && sheet.line(at - 1).is_empty() && indent(sheet.line(at)) == 0 {
                parts.last_mut().into_iter().for_each(|last| last.lines.end = at);
                parts.push(Part { lines: at..end, head: at, parent: Some(section) });
                start = at;
            }
        }
    }
}

/// Makes a part of each line at the outer indentation of `lines`, with the comments above it and all that is under it.
fn divide_by_indent(
    sheet: &Sheet,
    parts: &mut Vec<Part>,
    kind: FileKind,
    lines: Range<usize>,
    parent: Option<usize>,
    depth: usize,
) {
    let is_preface = |line: &str| {
        is_comment(line) && !line.trim_ascii_start().starts_with('"')
            || starts_with_any(line.trim_ascii_start(), &["@", "#["])
    };
    let outer = lines.clone().map(|at| sheet.line(at)).find(|line| !line.is_empty()).map_or(0, indent);
    let is_head = |line: &str| {
        let text = line.trim_ascii_start();
        !text.is_empty()
            && indent(line) <= outer
            && !is_preface(line)
            && !text.starts_with(['}', ')', ']', '{'])
            && !is_listed("end where fi done esac", text)
    };
    let heads: Vec<usize> = lines.clone().filter(|&at| is_head(sheet.line(at))).collect();
    let start_of = |head: usize| {
        let is_above =
            |at: usize| sheet.line(at).is_empty() || is_preface(sheet.line(at)) && indent(sheet.line(at)) <= outer + 1;
        (lines.start..head).rfind(|&at| !is_above(at)).map_or(lines.start, |at| at + 1)
    };
    let mut start = lines.start;
    for (index, &head) in heads.iter().enumerate() {
        let end = heads.get(index + 1).map_or(lines.end, |&next| start_of(next));
        let is_container =
            kind != FileKind::Source || sheet.line(head).split([' ', '<']).any(|word| is_listed(CONTAINERS, word));
        let is_divided = depth < MAX_DEPTH && end - head > if is_container { MAX_PART } else { MAX_FUNCTION };
        let members = head + 1 + usize::from(sheet.line(head + 1).trim_ascii_start() == "{");
        parts.push(Part { lines: start..if is_divided { members } else { end }, head, parent });
        if is_divided {
            divide_by_indent(sheet, parts, kind, members..end, Some(parts.len() - 1), depth + 1);
        }
        start = end;
    }
}

/// Which parts to show whole, or `None` if the task does not tell.
fn choose(sheet: &Sheet, focus: &Focus, parts: &[Part], kind: FileKind, is_overview: bool) -> Option<Vec<bool>> {
    let own: Vec<TermSet> = parts.iter().map(|part| focus.terms_in(sheet.span(part.lines.clone()))).collect();
    let mut titles: Vec<TermSet> = Vec::with_capacity(parts.len());
    for part in parts {
        titles.push(
            focus.terms_in(sheet.span(part.head..part.head + 1)) | part.parent.map_or(0, |parent| titles[parent]),
        );
    }
    let distinctive = focus.distinctive(&own);
    let names = focus.names() & distinctive;
    if is_overview {
        return Some(titles.iter().map(|title| title & names != 0).collect());
    }
    if distinctive == 0 || !focus.is_on_topic() {
        return None;
    }
    let score = focus.scorer(&own);
    let mut ranked: Vec<(f32, usize)> =
        (0..parts.len()).map(|part| (score(own[part] | titles[part]) + score(titles[part]), part)).collect();
    ranked.retain(|&(score, _)| score > 0.0);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let is_named = |part: usize| titles[part] & names != 0 || kind != FileKind::Source && own[part] & names != 0;
    let mut whole: Vec<bool> = (0..parts.len()).map(is_named).collect();
    let mut room =
        if whole.contains(&true) || kind == FileKind::Config { 0 } else { sheet.text().len() / SHOWN_ONE_IN };
    let rare = if kind == FileKind::Config && names == 0 { focus.rare(&own, 3) } else { 0 };
    for &(score, part) in &ranked {
        if score >= ranked[0].0 * NEAR_BEST || room > 0 || (own[part] | titles[part]) & rare != 0 {
            whole[part] = true;
            room = room.saturating_sub(sheet.span(parts[part].lines.clone()).len());
        }
    }
    Some(whole)
}

fn cut_others(sheet: &mut Sheet, focus: &Focus, parts: &[Part], kind: FileKind, whole: &[bool]) {
    let is_listed = |sheet: &Sheet, part: &Part| match kind {
        FileKind::Source => {
            !is_import(sheet.line(part.head)) && sheet.line(part.head).contains(['(', '{', '=', ':'])
                || part.lines.len() > 2
        }
        FileKind::Prose => parts.len() <= MAX_CONTENTS && sheet.line(part.head).starts_with('#'),
        _ => false,
    };
    let mut leads_on = whole.to_vec();
    for (index, part) in parts.iter().enumerate().rev() {
        if let Some(parent) = part.parent {
            leads_on[parent] |= leads_on[index];
        }
    }
    for (index, part) in parts.iter().enumerate().filter(|&(index, _)| !whole[index]) {
        let shows_head = leads_on[index] || is_listed(sheet, part);
        let names = if kind == FileKind::Source { focus.names() } else { 0 };
        for at in part.lines.clone() {
            if !(at == part.head && shows_head || names != 0 && focus.terms_in(sheet.span(at..at + 1)) & names != 0) {
                sheet.cut(at..at + 1);
            }
        }
    }
    sheet.keep(0..sheet.len());
}
