//! The shapes of output that we recognise, one to a file.
//!
//! Each format takes the open lines that are its own, so one output may hold several, as a compound command's does.
//! To add one, write a function like the others and give it a place in [`FORMATS`].

mod commits;
mod decoration;
mod diagnostics;
mod diff;
mod failure;
mod json;
mod listing;
mod log;
mod outline;
mod passing;
mod progress;
mod search;
mod table;
mod trace;
mod tree;

use crate::engine::Job;
use crate::engine::origin::FileKind;
use crate::engine::sheet::{Label, Sheet};

type Format = (Label, fn(&Job, &mut Sheet));

const fn label(strategy: &'static str, gap: &'static str, note: &'static str) -> Label {
    Label { strategy, gap, note }
}

pub(crate) const DIFF: Label = label("diff", "", "diff summary, context trimmed, not a patch");
const TESTS: Label = label("tests", "passing", "folded");
const OUTLINE: Format = (label("outline", "", "excerpts"), outline::apply);
const JSON: Format = (label("json", "", "JSON summary"), json::apply);
const TABLE: Format = (label("table", "rows", "table summary"), table::apply);

/// In order: those with the surest signs come first, and the most general last.
const FORMATS: [Format; 15] = [
    JSON,
    (label("commits", "commits", "shortened"), commits::apply),
    (DIFF, diff::apply),
    (TESTS, passing::apply),
    (label("trace", "source", "folded"), failure::apply),
    (label("diagnostics", "", "grouped, excerpts trimmed"), diagnostics::apply),
    (label("search", "", "grouped"), search::apply),
    (label("trace", "frames", "folded"), trace::apply),
    (label("progress", "progress", "folded"), progress::apply),
    (label("tree", "", "shortened"), tree::apply),
    (label("listing", "", "grouped"), listing::apply),
    OUTLINE,
    TABLE,
    (label("log", "similar", "folded"), log::apply),
    (label("decoration", "", "shortened"), decoration::apply),
];

pub(crate) fn apply(job: &Job, sheet: &mut Sheet) {
    let formats: &[Format] = match job.origin.file {
        None | Some(FileKind::Log) => &FORMATS,
        Some(FileKind::Data) => &[JSON, TABLE],
        Some(_) => &[OUTLINE],
    };
    for (label, apply) in formats {
        sheet.begin(*label);
        apply(job, sheet);
    }
}
