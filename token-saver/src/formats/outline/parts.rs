//! Dividing a text into functions, sections or entries, by its headings or its indentation.

use std::ops::Range;

use crate::engine::origin::FileKind;
use crate::engine::sheet::Sheet;
use crate::engine::words::{indent, is_comment, is_listed, starts_with_any};

/// A longer entry of settings is divided into its members.
const MAX_ENTRY: usize = 100;
/// A longer class is.
const MAX_CLASS: usize = 8;
/// A longer section is divided into paragraphs.
const MAX_PART: usize = 40;
/// A function is divided only when it is this long, as a module wrapped in one is.
const MAX_FUNCTION: usize = 200;
const MAX_DEPTH: usize = 6;
/// What a line that may start a part costs in memory, on average.
const LINE_BYTES: usize = 28;
const CONTAINERS: &str = "class impl trait interface module mod namespace object extension record";

/// A function, a section or an entry. Parts do not overlap: one with members is only its head.
pub(super) struct Part {
    pub lines: Range<usize>,
    /// The line that names it, after its comments.
    pub head: usize,
    pub parent: Option<usize>,
}

/// The parts of a text, unless it is a crowd of tiny ones.
pub(super) fn divide(sheet: &Sheet, kind: FileKind, is_manual: bool) -> Option<Vec<Part>> {
    let outer = (0..sheet.len()).map(|at| sheet.line(at)).filter(|line| match kind {
        FileKind::Prose => line.starts_with('#'),
        _ => !line.is_empty(),
    });
    if outer.count() > sheet.affords(LINE_BYTES) {
        return None;
    }
    let mut parts = Vec::new();
    let headers = || (0..sheet.len()).filter(|&at| is_table_header(sheet.line(at)));
    match kind {
        FileKind::Prose => divide_at(sheet, &mut parts, headings(sheet)),
        FileKind::Config if !is_manual && headers().any(|at| at > 0) => {
            divide_at(sheet, &mut parts, headers().map(|at| (at, 1)).collect())
        }
        FileKind::Config | FileKind::Source => divide_by_indent(sheet, &mut parts, kind, 0..sheet.len(), None, 0),
        FileKind::Log | FileKind::Data => {}
    }
    Some(parts)
}

/// Whether a line starts a section of an INI or TOML file, or a document of a YAML file.
pub(super) fn is_table_header(line: &str) -> bool {
    line.starts_with('[') && line.ends_with(']') || line == "---"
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
        let is_class = || sheet.line(head).split([' ', '<', '.']).any(|word| is_listed(CONTAINERS, word));
        let most = if kind != FileKind::Source {
            MAX_ENTRY
        } else if is_class() {
            MAX_CLASS
        } else {
            MAX_FUNCTION
        };
        let is_divided = depth < MAX_DEPTH && end - head > most;
        let members = head + 1 + usize::from(sheet.line(head + 1).trim_ascii_start() == "{");
        parts.push(Part { lines: start..if is_divided { members } else { end }, head, parent });
        if is_divided {
            divide_by_indent(sheet, parts, kind, members..end, Some(parts.len() - 1), depth + 1);
        }
        start = end;
    }
}
