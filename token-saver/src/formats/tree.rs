//! Trees drawn with lines: the branches that the task asks about, or else the whole tree drawn with spaces.

use crate::engine::focus::TermSet;
use crate::engine::sheet::Sheet;
use crate::engine::words::{Severity, contains_any, severity};
use crate::engine::{Job, rows};

const MIN_NODES: usize = 20;
/// What a node costs in memory.
const NODE_BYTES: usize = 40;
const BRANCHES: [&str; 8] = ["├─", "└─", "|-- ", "`-- ", "+- ", "\\- ", "+--- ", "\\--- "];

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    sheet.scan(|sheet, start, _| {
        let lines = start..sheet.run_end(start, |line| node(line).is_some());
        if !(MIN_NODES..=sheet.affords(NODE_BYTES)).contains(&lines.len()) {
            return Some(lines.end);
        }
        let nodes: Vec<(usize, &str)> = lines.clone().map(|at| node(sheet.line(at)).unwrap_or_default()).collect();
        let terms: Vec<_> = lines.clone().map(|at| job.mentions().terms_in(sheet.span(at..at + 1))).collect();
        let shown =
            rows::looked_up(job, &terms).or_else(|| named(job, &terms)).map(|found| with_relatives(&nodes, found));
        let step = nodes.iter().map(|&(depth, _)| depth).min().unwrap_or(1);
        for (index, (at, (depth, text))) in lines.clone().zip(nodes).enumerate() {
            match &shown {
                Some(shown) if !shown[index] => sheet.cut(at..at + 1),
                _ => sheet.regroup(at..at + 1, format_args!("{:1$}{text}", "", ((depth - step) / 2 + 1).min(200))),
            }
        }
        Some(lines.end)
    });
}

/// The nodes that a question names. The way down to a package is also the answer to why it is there.
fn named(job: &Job, terms: &[TermSet]) -> Option<Vec<bool>> {
    let focus = job.focus().filter(|_| job.task.question && !job.task.extreme && !job.failed)?;
    let names = focus.names() & focus.distinctive(terms);
    (names != 0).then(|| terms.iter().map(|terms| terms & names != 0).collect())
}

/// The width of a line's drawing, and its text.
fn node(line: &str) -> Option<(usize, &str)> {
    let text = line.trim_start_matches(['│', '├', '└', '─', '┬', ' ', '\u{a0}', '|', '`', '+', '\\']);
    let text = text.strip_prefix("-- ").or(text.strip_prefix("- ")).or(text.strip_prefix("--- ")).unwrap_or(text);
    let drawing = &line[..line.len() - text.len()];
    let has_branch = !text.is_empty() && contains_any(drawing.trim_ascii_start(), &BRANCHES);
    // A heading such as `[dev-dependencies]` has no branch, and stands between a node and its children.
    let is_heading = text.starts_with('[') && text.ends_with("dependencies]");
    (has_branch || is_heading).then(|| (drawing.chars().count() + if has_branch { 0 } else { 2 }, text))
}

/// Adds to the nodes that were found all that is below them, those that report trouble, and the way down to each.
fn with_relatives(nodes: &[(usize, &str)], mut shown: Vec<bool>) -> Vec<bool> {
    let mut found_at = usize::MAX;
    for (&(depth, text), shown) in nodes.iter().zip(&mut shown) {
        if depth <= found_at {
            found_at = if *shown { depth } else { usize::MAX };
        }
        *shown |= depth > found_at || severity(text) > Severity::Calm && !text.contains("OPTIONAL");
    }
    let mut needed_above = 0;
    for (&(depth, _), shown) in nodes.iter().zip(&mut shown).rev() {
        *shown |= depth < needed_above;
        if *shown {
            needed_above = depth;
        }
    }
    shown
}
