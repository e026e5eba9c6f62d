//! Writes the chosen units, with a gap for each stretch that was left out.

use std::collections::BTreeMap;
use std::fmt::Write;

use skill_core::{Compressed, Strategy};

use super::marker;
use super::select::Cuts;
use crate::formats::{Kind, MARK, Unit};

/// A gap costs about as many tokens as this many bytes of text, so less than that is shown anyway.
const GAP_BYTES: usize = 40;

/// The strategy that a kind's savings count under, and what its gaps say that they hold.
fn names(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Plain | Kind::Drawing => ("terminal", ""),
        Kind::Commits => ("commits", ""),
        Kind::Diagnostics => ("diagnostics", " excerpt"),
        Kind::Diff => ("diff", " details"),
        Kind::Json => ("json", " items"),
        Kind::Listing => ("listing", " names"),
        Kind::Log => ("log", " similar"),
        Kind::Passing => ("tests", " passing"),
        Kind::Progress => ("progress", " progress"),
        Kind::Earlier => ("repeat", " as in an earlier result"),
        Kind::Above => ("repeat", " as above"),
        Kind::Search => ("search", " matches"),
        Kind::Table => ("table", " rows"),
        Kind::Trace => ("trace", " frames"),
    }
}

/// The text for the model, ending in a footer.
pub(super) fn render(units: &[Unit], cuts: &Cuts) -> Compressed {
    let (mut text, mut has_gaps) = (String::new(), false);
    let is_blank = |at: usize| units[at].text.trim_ascii().is_empty();
    let mut at = 0;
    while at < units.len() {
        let Some(kind) = cuts[at] else {
            text += &units[at].text;
            at += 1;
            continue;
        };
        // Blank lines between units that were cut go into the same gap.
        let reach = (at..units.len()).find(|&at| cuts[at] != Some(kind) && !is_blank(at)).unwrap_or(units.len());
        let end = (at..reach).rfind(|&at| cuts[at] == Some(kind)).unwrap_or(at) + 1;
        let left_out = &units[at..end];
        if left_out.iter().map(|unit| unit.text.len()).sum::<usize>() < GAP_BYTES {
            text.extend(left_out.iter().map(|unit| &*unit.text));
        } else {
            push_gap(&mut text, left_out, kind);
            has_gaps = true;
        }
        at = end;
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    text += &marker::footer(if has_gaps { "folded" } else { "regrouped" });
    Compressed::new(text, Strategy::named(names(main_kind(units, cuts)).0))
}

/// Writes a gap that names the lines of the original, counted from 1 as `token_retrieve` takes them.
fn push_gap(text: &mut String, left_out: &[Unit], kind: Kind) {
    let (Some(first), Some(last)) = (left_out.first(), left_out.last()) else { return };
    let _ = write!(text, "{MARK}{}", first.lines.start + 1);
    if last.lines.end > first.lines.start + 1 {
        let _ = write!(text, "-{}", last.lines.end);
    }
    // The lines do not say how many items of JSON they hold.
    if kind == Kind::Json {
        let _ = write!(text, " has {} more", left_out.len());
    }
    text.extend([names(kind).1, "]", if last.text.ends_with('\n') { "\n" } else { "" }]);
}

/// The kind that accounts for the most lines that were cut or regrouped.
fn main_kind(units: &[Unit], cuts: &Cuts) -> Kind {
    let mut lines: BTreeMap<Kind, usize> = BTreeMap::new();
    for (unit, cut) in units.iter().zip(cuts) {
        let kind = cut.unwrap_or(unit.kind);
        if cut.is_some() || !matches!(kind, Kind::Plain | Kind::Diff) {
            *lines.entry(kind).or_default() += unit.lines.len();
        }
    }
    lines.into_iter().max_by_key(|&(_, lines)| lines).map_or(Kind::Plain, |(kind, _)| kind)
}
