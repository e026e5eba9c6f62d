//! Source, settings and prose, when the task is only a question: the parts that it asks about, whole, in an outline.

mod parts;

use foldhash::HashMap;

use self::parts::{Part, divide, is_table_header};
use crate::engine::Job;
use crate::engine::focus::{Focus, TermSet};
use crate::engine::origin::FileKind;
use crate::engine::sheet::Sheet;
use crate::engine::words::{is_import, is_listed};

/// A shorter file is read whole.
const MIN_LINES: usize = 80;
/// A part that scores this share of the best score is always shown.
const NEAR_BEST: f32 = 0.7;
/// The share of the task's words that the best part must hold. Code often says in other words what it does.
const MIN_SHARE: f32 = 0.5;
const MIN_SHARE_IN_CODE: f32 = 0.6;
/// When the task names nothing, the next best parts are added until one byte in this many is shown.
const SHOWN_ONE_IN: usize = 4;
const SHOWN_OF_CODE_ONE_IN: usize = 3;
/// More headings than this are a list of releases or the like, and no help as a table of contents.
const MAX_CONTENTS: usize = 30;

/// A term in no more parts than this points to each of them.
const FEW_PARTS: usize = 3;

/// A name in no more parts of code than this does: its import and its mentions in comments count among them.
const FEW_USES: usize = 8;

const DECLARATIONS: &str = "def fn func function class pub public export async";

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    if !job.task.question || job.gentle || job.failed || sheet.len() < MIN_LINES {
        return;
    }
    let Some(kind) = job.origin.file.or_else(|| guess_kind(job, sheet)) else { return };
    let is_overview = kind == FileKind::Source && job.task.overview;
    // A fault in code or settings may be anywhere, whereas a text that explains one names it.
    if job.task.every && !is_overview || job.task.fault && kind != FileKind::Prose && !job.origin.manual {
        return;
    }
    let focus = job.mentions();
    let Some(parts) = divide(sheet, kind, job.origin.manual) else { return };
    if let Some(mut whole) = choose(sheet, focus, &parts, kind, is_overview) {
        if kind == FileKind::Source && !is_overview {
            parts.iter().zip(&mut whole).for_each(|(part, whole)| *whole |= is_asked_for(job, sheet.line(part.head)));
        }
        cut_others(sheet, focus, &parts, kind, &whole);
    }
}

/// Whether a word of the task, such as the last of `Progress.advance`, is the very name that `head` declares.
fn is_asked_for(job: &Job, head: &str) -> bool {
    calls(head).next().is_some_and(|name| job.task.text.split(|c| !is_in_name(c)).any(|word| word == name))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The kind of an output that is not a file's, if it reads like one.
fn guess_kind(job: &Job, sheet: &Sheet) -> Option<FileKind> {
    let lines = || (0..sheet.len()).map(|at| sheet.line(at)).filter(|line| !line.is_empty());
    let is_setting = |line: &&str| {
        let key = line.trim_start_matches([' ', '-']).split([':', '=']).next().unwrap_or_default().trim_ascii();
        let is_pair = line.contains([':', '=']) && !line.ends_with([';', ',']);
        is_table_header(line) || is_pair && key.starts_with(char::is_alphabetic) && !key.contains([' ', '/', '('])
    };
    let is_settings = || {
        let trial = || lines().filter(|line| !line.trim_ascii_start().starts_with('#')).take(MIN_LINES);
        trial().filter(is_setting).count() * 4 >= trial().count().max(MIN_LINES / 2) * 3
    };
    if sheet.savers().next().is_some() || job.origin.search {
        None
    } else if job.origin.manual || is_settings() {
        Some(FileKind::Config)
    } else {
        let is_markdown = sheet.text().starts_with("# ") && !sheet.line(1).starts_with("# ");
        (is_markdown && lines().any(|line| line.starts_with("## "))).then_some(FileKind::Prose)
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
    // A word in the head that all parts are under, as a project's name or `jobs` is, points to none of them.
    let in_scope: Vec<TermSet> = own.iter().zip(&titles).map(|(own, title)| own | title).collect();
    let selective = focus.selective(&in_scope);
    let distinctive = focus.distinctive(&own) & selective;
    let names = focus.names() & distinctive;
    let rare = focus.rare(&own, FEW_PARTS) & selective;
    if is_overview {
        return Some(titles.iter().zip(own).map(|(title, own)| title & names | own & rare != 0).collect());
    }
    if distinctive == 0 || !focus.is_on_topic() {
        return None;
    }
    let score = focus.scorer(&in_scope);
    let mut ranked: Vec<(f32, usize)> =
        (0..parts.len()).map(|part| (score(own[part] | titles[part]) + score(titles[part]), part)).collect();
    ranked.retain(|&(score, _)| score > 0.0);
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

    let best = ranked.first()?.1;
    let needed = if kind == FileKind::Source { MIN_SHARE_IN_CODE } else { MIN_SHARE };
    if names == 0 && focus.share_of_words(own[best] | titles[best]) < needed {
        return None;
    }

    let in_body = if kind == FileKind::Source { focus.rare(&own, FEW_USES) } else { names };
    let is_named = |part: usize| (titles[part] | own[part] & in_body) & names != 0;
    let mut whole: Vec<bool> = (0..parts.len()).map(is_named).collect();
    let mut room = match kind {
        _ if whole.contains(&true) => 0,
        FileKind::Source => sheet.text().len() / SHOWN_OF_CODE_ONE_IN,
        FileKind::Prose => sheet.text().len() / SHOWN_ONE_IN,
        _ => 0,
    };
    if kind == FileKind::Source && room > 0 {
        let function = ranked.iter().map(|&(_, part)| part).find(|&part| {
            sheet.line(parts[part].head).ends_with([':', '{', '('])
                && calls(sheet.line(parts[part].head)).next().is_some()
        });
        for part in with_callees(sheet, parts, function.unwrap_or(best)) {
            whole[part] = true;
            room = room.saturating_sub(sheet.span(parts[part].lines.clone()).len() / 2);
        }
    }

    let rare = if kind == FileKind::Config && names == 0 { rare } else { 0 };
    for &(score, part) in &ranked {
        if score >= ranked[0].0 * NEAR_BEST || room > 0 || in_scope[part] & rare != 0 {
            whole[part] = true;
            room = room.saturating_sub(sheet.span(parts[part].lines.clone()).len());
        }
    }
    Some(whole)
}

/// A function, those of the file that it calls, and those that they call.
fn with_callees(sheet: &Sheet, parts: &[Part], function: usize) -> Vec<usize> {
    let mut named = HashMap::default();
    for (index, part) in parts.iter().enumerate() {
        named.extend(calls(sheet.line(part.head)).next().map(|name| (name, index)));
    }
    let mut found = vec![function];
    for _ in 0..2 {
        let bodies = found.iter().map(|&part| &sheet.text()[sheet.span(parts[part].head..parts[part].lines.end)]);
        let callees: Vec<usize> = bodies.flat_map(calls).filter_map(|name| named.remove(name)).collect();
        found.extend(callees);
    }
    found
}

/// The names that stand before an opening bracket.
fn calls(code: &str) -> impl Iterator<Item = &str> {
    let pieces = code.split_inclusive('(').filter_map(|piece| piece.strip_suffix('('));
    pieces
        .filter_map(|piece| piece.rsplit(|c| !is_in_name(c)).next())
        .filter(|name| name.len() > 3 && *name != "function")
}

fn cut_others(sheet: &mut Sheet, focus: &Focus, parts: &[Part], kind: FileKind, whole: &[bool]) {
    let is_in_outline = |sheet: &Sheet, part: &Part| match kind {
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
        let shows_head = leads_on[index] || is_in_outline(sheet, part);
        let names = if kind == FileKind::Source { focus.names() } else { 0 };
        for at in part.lines.clone() {
            let first_word = sheet.line(at).split_ascii_whitespace().next().unwrap_or_default();
            let declares =
                kind == FileKind::Source && is_listed(DECLARATIONS, first_word) && sheet.line(at).contains('(');
            if !(at == part.head && shows_head
                || declares
                || names != 0 && focus.terms_in(sheet.span(at..at + 1)) & names != 0)
            {
                sheet.cut(at..at + 1);
            }
        }
    }
    sheet.keep(0..sheet.len());
}
