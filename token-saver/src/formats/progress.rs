//! Steps that went well: downloads, compilations, echoed commands and meters.

use crate::engine::Job;
use crate::engine::sheet::Sheet;
use crate::engine::words::{Severity, contains_any, severity, split_digits, split_word, starts_with_any};

/// A few lines of this look may be anything; more are a build or an install.
const MIN_STEPS: usize = 6;
/// What a step costs in memory.
const STEP_BYTES: usize = 32;

/// First words that announce a step.
#[rustfmt::skip]
const VERBS: [&str; 22] = [
    "Compiling", "Checking", "Downloading", "Downloaded", "Collecting", "Fetching", "Fresh", "Unpacking", "Selecting",
    "Preparing", "Building", "Built", "Linking", "Resolving", "Installing", "Extracting", "Obtaining", "Documenting",
    "Generating", "Scanning", "Pulling", "Progress",
];
const OPENINGS: [&str; 16] = [
    "Using cached ",
    "Requirement already satisfied",
    "Setting up ",
    "Processing triggers ",
    "Get:",
    "Hit:",
    "(Reading database",
    "Running `",
    "go: downloading ",
    "npm http cache ",
    "npm http fetch GET 200 ",
    "npm http fetch GET 304 ",
    "npm timing ",
    "npm silly ",
    "-- Detecting ",
    "-- Check for working ",
];
/// Programs whose command lines a build echoes.
const COMPILERS: [&str; 9] = ["cc", "gcc", "g++", "c++", "clang", "clang++", "CC", "CXX", "libtool:"];

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    let steps = (0..sheet.len()).filter(|&at| sheet.open(at).is_some_and(is_step));
    let steps: Vec<usize> = steps.take(sheet.affords(STEP_BYTES)).collect();
    if steps.len() < MIN_STEPS {
        return;
    }
    let focus = job.mentions();
    let terms: Vec<_> = steps.iter().map(|&at| focus.terms_in(sheet.span(at..at + 1))).collect();
    let wanted = focus.distinctive(&terms);
    for (at, terms) in steps.into_iter().zip(terms) {
        let is_named = terms & wanted != 0 && sheet.line(at).len() < 200;
        let precedes_error =
            || sheet.open(at + 1).is_some_and(|next| !is_step(next) && severity(next) == Severity::Error);
        if is_named || precedes_error() {
            sheet.keep(at..at + 1);
        } else {
            sheet.cut(at..at + 1);
        }
    }
}

fn is_step(line: &str) -> bool {
    let text = without_counter(line.strip_prefix("[INFO] ").unwrap_or(line).trim_ascii_start());
    let Some((first, rest)) = split_word(text) else { return false };
    let is_meter =
        || !line.is_ascii() && contains_any(line, &["B/s", " eta ", "0:00:0"]) && contains_any(line, &["━━", "██"]);
    let is_bare_meter = || line.ends_with("/s]") && line.contains("%|");
    let is_step = VERBS.contains(&first) && is_terse(rest)
        || starts_with_any(text, &OPENINGS)
        || COMPILERS.contains(&first) && (rest.contains("-c ") || first.starts_with('C'))
        || first.ends_with("]:") && first.contains("make[") && rest.contains("ing directory")
        || is_meter()
        || is_bare_meter();
    // An echoed command's flags may hold any word.
    is_step && (text.starts_with("Running `") || severity(text) == Severity::Calm)
}

/// Whether what follows a verb names a thing and says nothing of how the step went.
fn is_terse(rest: &str) -> bool {
    const MAX_WORDS: usize = 8;
    let (mut spaces, mut has_remark) = (0, false);
    for (at, _) in rest.bytes().enumerate().filter(|&(_, byte)| byte == b' ') {
        spaces += 1;
        has_remark |= ["...", " -", ":"].iter().any(|lead| rest.as_bytes()[..at].ends_with(lead.as_bytes()));
    }
    rest.ends_with("done")
        || rest.ends_with("'done'")
        || rest.starts_with("collected packages: ")
        || rest.starts_with("from ")
        || !has_remark && spaces < MAX_WORDS
}

/// `text` without a leading `[ 12%]` or `[3/40]`.
fn without_counter(text: &str) -> &str {
    let counted = text.strip_prefix('[').and_then(|text| split_digits(text.trim_ascii_start()));
    match counted.filter(|(_, rest)| rest.starts_with(['%', '/'])).and_then(|(_, rest)| rest.split_once("] ")) {
        Some((_, rest)) => rest,
        None => text,
    }
}
