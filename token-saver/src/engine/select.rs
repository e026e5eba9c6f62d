//! The one place that decides which units the model gets.
//!
//! It first chooses with no knowledge of the task. The prompt comes last and can only bring units back, so whatever is
//! shown with no prompt is shown with every prompt.

use foldhash::HashMap;

use super::policy::LARGE_RESULT_BYTES;
use super::{SeenLines, mentions, runs, unusual};
use crate::formats::{Kind, Role, Unit};

/// A group with fewer members than this is shown whole.
const MIN_SAMPLED: usize = 8;
/// How many of a group's first rows show what the rest are like.
const FIRST_ROWS: usize = 3;
/// How many of a group's errors are shown. More than this are the group's usual state.
const MOST_ERRORS: usize = 20;

/// For each unit, the kind of gap that stands for it, or `None` if it is shown.
pub(super) type Cuts = Vec<Option<Kind>>;

pub(super) fn select(units: &[Unit], is_large: bool, prompt: &str, seen: &SeenLines) -> Cuts {
    let mut cuts: Cuts = units.iter().map(|unit| (unit.role == Role::Noise).then_some(unit.kind)).collect();
    if is_large {
        sample_rows(units, &mut cuts);
        sample_entries(units, &mut cuts);
    }
    runs::cut_known(units, &mut cuts, seen);
    // The last line is where tools sum up, and where hosts say what they have cut.
    if let Some(last) = units.iter().rposition(|unit| !unit.text.trim_ascii().is_empty()) {
        cuts[last] = None;
    }
    mentions::bring_back(units, &mut cuts, prompt);
    cuts
}

/// The indexes of the units in each group.
fn groups(units: &[Unit], group_of: fn(Role) -> Option<u64>) -> Vec<Vec<usize>> {
    let mut groups: HashMap<u64, Vec<usize>> = HashMap::default();
    for (at, unit) in units.iter().enumerate() {
        if let Some(group) = group_of(unit.role) {
            groups.entry(group).or_default().push(at);
        }
    }
    groups.into_values().collect()
}

/// Of rows that differ only in their values, keeps the first few, the last, the errors and the unusual ones.
fn sample_rows(units: &[Unit], cuts: &mut Cuts) {
    let groups = groups(units, |role| if let Role::Row(group) = role { Some(group) } else { None });
    for rows in groups.iter().filter(|rows| rows.len() >= MIN_SAMPLED) {
        rows[FIRST_ROWS..rows.len() - 1].iter().for_each(|&at| cuts[at] = Some(units[at].kind));
        let errors = rows.iter().copied().filter(|&at| units[at].is_error).take(MOST_ERRORS);
        errors.chain(unusual::rows(units, rows)).for_each(|at| cuts[at] = None);
    }
}

/// Of entries that each say something of their own, keeps as many from the start of every group as fit.
fn sample_entries(units: &[Unit], cuts: &mut Cuts) {
    let groups = groups(units, |role| if let Role::Entry(group) = role { Some(group) } else { None });
    // The bytes of all the groups' first entries, then of their second ones, and so on.
    let mut sizes = vec![0; groups.iter().map(Vec::len).max().unwrap_or(0)];
    for entries in &groups {
        entries.iter().zip(&mut sizes).for_each(|(&at, size)| *size += units[at].text.len());
    }
    let mut total = 0;
    let fitting = sizes.iter().take_while(|&size| {
        total += size;
        total <= LARGE_RESULT_BYTES
    });
    let kept = fitting.count().max(FIRST_ROWS);
    for entries in groups.iter().filter(|entries| entries.len() >= MIN_SAMPLED) {
        entries.iter().skip(kept).filter(|&&at| !units[at].is_error).for_each(|&at| cuts[at] = Some(units[at].kind));
    }
}
