//! Stack traces. The frames of libraries are noise, and so are further rounds of a recursion.

use std::ops::Range;

use super::text::{contains_any, indent, split_digits, starts_with_any};
use super::{Page, Role, Source};

/// The places where package managers and runtimes keep their code.
#[rustfmt::skip]
const LIBRARY_PLACES: &[&str] = &[
    "/site-packages/", "/dist-packages/", "/lib/python3", "<frozen ", "node_modules/", "(node:", "at node:",
    "at async node:", "/rustc/", "/.cargo/registry/", "/gems/", "/lib/ruby/", "/usr/local/go/src/", "/pkg/mod/",
    "/usr/include/", "/libsanitizer/", " __libc_start",
];
/// The packages of languages' own libraries. A vendor's name is not enough, as the project may be that vendor's.
#[rustfmt::skip]
const RUNTIME_PACKAGES: &[&str] = &[
    "java.", "jdk.", "sun.reflect.", "kotlin.", "scala.", "org.junit.", "std::", "core::ops::", "core::panicking::",
    "__rust", "new Promise (<anonymous>)",
];
/// How many different frames a recursion may go round.
const LONGEST_CYCLE: usize = 3;

struct Frame {
    lines: Range<usize>,
    /// Whether the trace ends with the frame that raised the error, as Python's do. Others start with it.
    raises_last: bool,
}

pub(super) fn find(page: &mut Page, source: &Source) {
    if source.is_search {
        return;
    }
    page.scan(|page, at, line| {
        if line.starts_with(">   ") {
            return mark_library_source(page, at);
        }
        let frames: Vec<Frame> = std::iter::successors(frame(page, at), |last| frame(page, last.lines.end)).collect();
        let end = frames.last()?.lines.end;
        mark_frames(page, &frames);
        Some(end)
    });
}

fn mark_frames(page: &mut Page, frames: &[Frame]) {
    let raiser = if frames[0].raises_last { frames.len() - 1 } else { 0 };
    let texts: Vec<&str> = frames.iter().map(|frame| page.text(frame.lines.clone())).collect();
    for (index, Frame { lines, .. }) in frames.iter().enumerate() {
        let recurs =
            |cycle| index >= 2 * cycle && [cycle, 2 * cycle].iter().all(|back| texts[index - back] == texts[index]);
        if index != raiser && (is_library(texts[index]) || (1..=LONGEST_CYCLE).any(recurs)) {
            page.add(lines.clone(), Role::Noise, texts[index]);
        } else {
            page.mark(lines.clone(), Role::Content);
        }
    }
}

fn is_library(frame: &str) -> bool {
    // A Python frame goes on with a line of source, which may mention any path.
    let frame =
        if frame.trim_ascii_start().starts_with("File ") { frame.lines().next().unwrap_or(frame) } else { frame };
    let name = frame.trim_ascii_start();
    let name = name.strip_prefix("at ").unwrap_or(name);
    let name = split_digits(name).map_or(name, |(_, rest)| rest.trim_start_matches([':', ' ', '<']));
    // .NET gives a line number only for code that was built here.
    let is_dotnet = starts_with_any(name, &["System.", "Microsoft."]) && !name.contains(":line ");
    is_dotnet || starts_with_any(name, RUNTIME_PACKAGES) || is_library_path(frame)
}

fn is_library_path(text: &str) -> bool {
    if text.contains('\\') {
        contains_any(&text.replace('\\', "/"), LIBRARY_PLACES)
    } else {
        contains_any(text, LIBRARY_PLACES)
    }
}

/// The frame that starts at line `at`, if one does.
fn frame(page: &Page, at: usize) -> Option<Frame> {
    let line = page.open(at)?;
    let (depth, text) = (indent(line), line.trim_ascii_start());
    // What a frame has under it is indented further: a few lines of source, or the frame's place.
    let with_details = |most: usize| {
        at..(at + 1..=at + most).find(|&at| !page.is(at, |line| indent(line) > depth)).unwrap_or(at + most + 1)
    };

    if text.starts_with("File \"") && text.contains("\", line ") || depth == 0 && is_short_python_frame(text) {
        return Some(Frame { lines: with_details(6), raises_last: true });
    }
    let is_rust =
        depth > 0 && split_digits(text).is_some_and(|(_, rest)| rest.starts_with(": ") && rest.contains("::"));
    let is_go =
        depth == 0 && page.is(at + 1, |next| next.starts_with('\t') && next.contains(".go:") && text.ends_with(')'));
    // JavaScript, Java, C# and Ruby print a frame on one line, as debuggers and sanitisers do.
    let is_call = depth > 0 && starts_with_any(text, &["at ", "from ", "❯ "]) && text.contains([':', '(']);
    let is_native = text
        .strip_prefix('#')
        .and_then(split_digits)
        .is_some_and(|(_, rest)| rest.trim_ascii_start().starts_with("0x"));
    let lines = if is_rust || is_go { with_details(1) } else { at..at + 1 };
    (is_rust || is_go || is_call || is_native).then_some(Frame { lines, raises_last: false })
}

/// Whether a line is like `shop/cart.py:12: in total`.
fn is_short_python_frame(text: &str) -> bool {
    let name = text.bytes().rposition(|byte| byte == b' ').unwrap_or(0);
    text[..name].strip_suffix(": in").is_some_and(|place| place.ends_with(|last: char| last.is_ascii_digit()))
}

/// Pytest prints a whole function above the line that raised, which is line `at`. A library's function is noise.
fn mark_library_source(page: &mut Page, at: usize) -> Option<usize> {
    let is_source = |line: &str| line.is_empty() || line.starts_with("    ");
    let end = page.run_end(at + 1, |line| is_source(line) || line == "E" || line.starts_with("E "));
    if page.is(end, |place| place.contains(".py:") && is_library_path(place)) {
        let start = (0..at).rfind(|&above| !page.is(above, is_source)).map_or(0, |other| other + 1);
        page.mark(start..at, Role::Noise);
    }
    Some(end)
}
