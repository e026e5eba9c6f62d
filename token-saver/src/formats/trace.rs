//! Stack traces. The project's own frames stay, and so does the one that raised; libraries' frames and repeats go.

use std::ops::Range;

use foldhash::HashSet;

use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::tally::form;
use crate::engine::words::{contains_any, indent, split_digits, starts_with_any};

/// Parts of a path that show code not to be the project's.
const LIBRARY_PATHS: [&str; 17] = [
    "site-packages",
    "dist-packages",
    "node_modules",
    "node:",
    "/lib/python",
    "<frozen ",
    "/rustc/",
    "/.cargo/",
    "/gems/",
    "/lib/ruby/",
    "/vendor/",
    "/go/src/",
    "/pkg/mod/",
    "/usr/lib",
    "/c++/",
    "/libsanitizer/",
    " __libc_start",
];
/// Starts of a function's name that show the same.
const LIBRARY_NAMES: [&str; 16] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "kotlin.",
    "scala.",
    "org.junit.",
    "org.apache.",
    "org.gradle.",
    "org.springframework.",
    "System.",
    "Microsoft.",
    "std::",
    "core::",
    "__rust",
    "new Promise (<anonymous>)",
];
/// How many frames a recursion may go round.
const MAX_CYCLE: usize = 3;
/// What a frame costs in memory. A longer trace than the text affords is folded in pieces.
const FRAME_BYTES: usize = 100;

struct Frame {
    lines: Range<usize>,
    /// The innermost frame comes last in this style.
    innermost_last: bool,
}

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    let mut seen = HashSet::default();
    sheet.scan(|sheet, at, _| {
        let frames = std::iter::successors(frame(sheet, at), |last| frame(sheet, last.lines.end));
        let frames: Vec<Frame> = frames.take(sheet.affords(FRAME_BYTES)).collect();
        let lines = at..frames.last()?.lines.end;
        if frames.len() > 1 && !seen.insert(&sheet.text()[sheet.span(lines.clone())]) {
            sheet.cut(lines.clone());
        } else {
            fold(job, sheet, &frames);
        }
        sheet.keep(lines.clone());
        Some(lines.end)
    });
}

fn fold(job: &Job, sheet: &mut Sheet, frames: &[Frame]) {
    let is_foreign: Vec<bool> = frames.iter().map(|frame| !job.gentle && is_library(job, sheet, frame)).collect();
    // Where a library raised is shown, unless that is a bare line from the runtime and there are others to show.
    let is_package = || contains_any(sheet.line(frames[0].lines.start), &["node_modules", "/gems/"]);
    let innermost = if frames[0].innermost_last {
        Some(frames.len() - 1)
    } else {
        (is_package() || is_foreign.iter().all(|&is| is)).then_some(0)
    };
    let forms: Vec<_> = frames.iter().map(|frame| call_site(sheet.line(frame.lines.start))).collect();
    for (index, Frame { lines, .. }) in frames.iter().enumerate() {
        let repeats = |cycle| {
            index >= 2 * cycle && forms[index - cycle] == forms[index] && forms[index - 2 * cycle] == forms[index]
        };
        if Some(index) != innermost && (is_foreign[index] || (1..=MAX_CYCLE).any(repeats)) {
            sheet.cut(lines.clone());
        } else if lines.len() > 2 && sheet.line(lines.end - 1).bytes().all(|byte| b" ~^".contains(&byte)) {
            sheet.absorb(lines.end - 1..lines.end);
        }
    }
}

/// What the frames of one recursion share: the place, whatever the depth and the arguments.
fn call_site(line: &str) -> (u64, &str) {
    (form(line.trim_ascii_start()), if line.starts_with('#') { line.rsplit(' ').next().unwrap_or(line) } else { line })
}

fn is_library(job: &Job, sheet: &Sheet, Frame { lines, innermost_last }: &Frame) -> bool {
    let text = if *innermost_last { sheet.line(lines.start) } else { &sheet.text()[sheet.span(lines.clone())] };
    let name = text.trim_ascii_start();
    let name = name.strip_prefix("at ").unwrap_or(name);
    let name = split_digits(name).map_or(name, |(_, rest)| rest.trim_start_matches([':', ' ', '<']));
    let is_named = || job.mentions().terms_in(sheet.span(lines.clone())) & job.mentions().names() != 0;
    (is_library_path(text) || starts_with_any(name, &LIBRARY_NAMES)) && !is_named()
}

pub(super) fn is_library_path(text: &str) -> bool {
    contains_any(text, &LIBRARY_PATHS)
}

/// The frame that starts at line `at`.
fn frame(sheet: &Sheet, at: usize) -> Option<Frame> {
    let line = sheet.open(at)?;
    let (depth, text) = (indent(line), line.trim_ascii_start());
    let with_source = |most: usize| {
        let is_source = |at: &usize| sheet.open(*at).is_some_and(|line| indent(line) > depth);
        at..(at + 1..at + 1 + most).find(|at| !is_source(at)).unwrap_or(at + 1 + most)
    };
    let outward = |lines| Some(Frame { lines, innermost_last: false });
    if text.starts_with("File \"") && text.contains("\", line ") || depth == 0 && is_short_python_frame(text) {
        return Some(Frame { lines: with_source(6), innermost_last: true });
    }
    if depth == 0
        && text.starts_with('/')
        && text.contains("/c++/")
        && contains_any(text, &[":   required from ", ": note: "])
    {
        return outward(with_source(2));
    }
    let next = sheet.open(at + 1).unwrap_or_default();
    let is_numbered = || split_digits(text).is_some_and(|(_, rest)| rest.starts_with(": ") && rest.contains("::"));
    if depth > 0 && is_numbered() {
        return outward(with_source(1));
    }
    if depth == 0 && next.starts_with("\t/") && next.contains(".go:") {
        return outward(at..at + 2);
    }
    if depth > 0 && is_call(text) || is_native_frame(text) { outward(at..at + 1) } else { None }
}

/// Whether an indented line is a frame as JavaScript, Java, C# or Ruby print one.
fn is_call(text: &str) -> bool {
    starts_with_any(text, &["at ", "from ", "❯ "]) && text.contains([':', '('])
        || text.ends_with(')') && text.contains("(node:")
        || text.ends_with('\'') && text.contains(":in ")
}

/// Whether a line is a numbered frame, as debuggers and sanitisers print one.
fn is_native_frame(text: &str) -> bool {
    let Some((_, rest)) = text.strip_prefix('#').and_then(split_digits) else { return false };
    rest.starts_with(" 0x")
        || rest.starts_with(' ') && rest.contains('(') && contains_any(rest, &[" at ", " in ", "): "])
}

/// Whether a line is like `shop/cart.py:12: in total`.
fn is_short_python_frame(text: &str) -> bool {
    let Some(space) = text.bytes().rposition(|byte| byte == b' ') else { return false };
    text[..space].strip_suffix(": in").is_some_and(|place| place.ends_with(|c: char| c.is_ascii_digit()))
}
