//! Which results may be shortened at all. This depends on the call and the text, and never on the prompt.

use skill_core::{Action, ActionKind, Output};

use crate::formats::Source;
use crate::formats::text::split_path;

/// A longer result than this, in bytes, passes through unchanged.
pub const MAX_RESULT_BYTES: usize = 64 << 20;
/// So does one with more lines than this, as each line costs memory however short it is.
const MAX_LINES: usize = 1_000_000;
/// A shorter result than this has too little to give.
const MIN_RESULT_BYTES: usize = 800;
/// Past this many bytes, hosts start to cut results blindly, so a chosen sample is the better loss.
pub(super) const LARGE_RESULT_BYTES: usize = 16 << 10;

pub(super) fn has_useful_size(output: &Output<'_>) -> bool {
    (MIN_RESULT_BYTES..=MAX_RESULT_BYTES).contains(&output.text.len())
}

/// Whether a host's own compressor may see a result. Unlike us, it may know what the host's other tools return.
pub(super) fn may_offer(output: &Output<'_>) -> bool {
    has_useful_size(output) && is_changeable(output, &output.call.action())
}

/// Whether we may shorten the result of a call that does this. An unknown tool may have returned a file.
pub(super) fn allows(output: &Output<'_>, action: &Action) -> bool {
    (action.kind() != ActionKind::Unknown || output.text.len() > LARGE_RESULT_BYTES) && is_changeable(output, action)
}

fn is_changeable(output: &Output<'_>, action: &Action) -> bool {
    let bytes = output.text.as_bytes();
    // An editing tool answers with the lines around its change.
    let shows_a_file = action.kind() == ActionKind::Edit || action.does(ActionKind::Read) && !reads_only_logs(action);
    !shows_a_file
        && !is_exact(output, action)
        && !action.commands().any(asks_for_exact_form)
        && memchr::memchr(0, bytes).is_none()
        && (bytes.len() <= MAX_LINES || memchr::memchr_iter(b'\n', bytes).count() <= MAX_LINES)
}

/// What the formats need to know about the call.
pub(super) fn source<'a>(output: &Output<'a>, action: &'a Action) -> Source<'a> {
    let arguments = || action.commands().flat_map(|words| &words[1..]).map(String::as_str);
    let is_search = action.does(ActionKind::Search);
    let patterns = output.call.input["pattern"].as_str().into_iter().chain(arguments()).filter(|_| is_search);
    let words = patterns.flat_map(|pattern| pattern.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    Source {
        is_search,
        sought: words.filter(|word| word.len() >= 3).take(32).collect(),
        may_be_json_file: arguments().any(|word| word.ends_with(".json")),
        is_large: output.text.len() > LARGE_RESULT_BYTES,
    }
}

fn is_exact(output: &Output<'_>, action: &Action) -> bool {
    output.call.nested
        || action.does(ActionKind::Exact)
        || action.paths_of(ActionKind::Read).any(|path| split_path(path).1.eq_ignore_ascii_case("SKILL.md"))
        || has_skill_frontmatter(output.text)
}

fn has_skill_frontmatter(text: &str) -> bool {
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    lines.next().is_some_and(|line| line.trim_end() == "---")
        && lines.take_while(|line| !line.starts_with("---")).any(|line| line.starts_with("description:"))
}

/// Whether every file that a call reads is a log. A log is a program's output, and no one edits it.
fn reads_only_logs(action: &Action) -> bool {
    let is_log = |path: &str| {
        // A rotated log has a number after its extension.
        let extension = path.rsplit('.').find(|part| part.parse::<u32>().is_err());
        matches!(extension, Some("log" | "out" | "err")) || path.starts_with("/var/log/")
    };
    let mut paths = action.paths_of(ActionKind::Read).peekable();
    paths.peek().is_some() && paths.all(is_log)
}

/// Whether a command compares files, or was asked for a form that programs read.
fn asks_for_exact_form(words: &[String]) -> bool {
    let parts: Vec<&str> = words.iter().flat_map(|word| word.split('=')).collect();
    let is_exact_option = |part: &&str| {
        matches!(*part, "--json" | "--jsonl" | "--ndjson" | "--xml" | "--csv" | "-ojson" | "-oyaml" | "--porcelain")
            || matches!(*part, "format-patch" | "--color-words" | "--word-diff")
    };
    let names_exact_format = |pair: &[&str]| {
        matches!(pair[0], "--format" | "--output" | "--output-format" | "--reporter" | "--formatter" | "-o" | "-f")
            && matches!(pair[1], "json" | "jsonl" | "ndjson" | "yaml" | "xml" | "csv" | "tsv" | "sarif" | "junit")
    };
    matches!(parts[0], "diff" | "wdiff" | "dwdiff")
        || parts.iter().any(is_exact_option)
        || parts.windows(2).any(names_exact_format)
}
