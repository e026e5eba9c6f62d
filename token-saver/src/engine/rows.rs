//! Which rows of a table, a JSON array or a tree to show.

use std::ops::Range;

use super::Job;
use super::focus::TermSet;
use super::tally::Tally;
use super::words::{Severity, severity};

/// Fewer rows than this are read in full when the task names none.
const MIN_SAMPLED: usize = 40;
/// Rows that may each be of interest are sampled only when there are more than anyone would read.
const MIN_SAMPLED_VARIED: usize = 200;
/// Longer rows than this, in bytes, are documents: a few of them already make a long output.
const LONG_ROW: usize = 1000;

/// A word in no more units than this is as good as a name.
const FEW: usize = 3;

/// The units that the task points to, if it is a question about something that they hold.
pub(crate) fn looked_up(job: &Job, units: &[TermSet]) -> Option<Vec<bool>> {
    let focus = job.focus()?;
    let distinctive = focus.distinctive(units);
    let names = distinctive & focus.names();
    let is_sure = job.task.question
        && !job.task.fault
        && !job.task.extreme
        && (names != 0 || !job.task.computes)
        && focus.is_on_topic();
    let wanted = if names != 0 { names | focus.rare(units, FEW) } else { distinctive };
    (is_sure && wanted != 0).then(|| units.iter().map(|unit| unit & wanted != 0).collect())
}

/// Which of `rows` (spans of the text) to show, or `None` for all. `survey` tallies their columns if need be.
pub(crate) fn choose<'a>(
    job: &Job,
    rows: &[Range<usize>],
    survey: impl FnOnce() -> Vec<Tally<'a>>,
) -> Option<Vec<bool>> {
    let focus = job.focus()?;
    let terms: Vec<TermSet> = rows.iter().map(|row| focus.terms_in(row.clone())).collect();
    if let Some(shown) = looked_up(job, &terms) {
        return Some(shown);
    }
    let mut columns = survey();
    columns.iter_mut().for_each(Tally::finish);
    let severities: Vec<Severity> = rows.iter().map(|row| severity(&job.text[row.clone()])).collect();
    let worst = severities.iter().copied().max()?;
    let few_alarms = severities.iter().filter(|&&severity| severity > Severity::Calm).count() * 4 <= rows.len();
    let is_report =
        worst == Severity::Error && job.failed && rows.iter().map(Range::len).sum::<usize>() > rows.len() * LONG_ROW;
    if !is_report && !may_sample(job, rows.len(), &columns) {
        return None;
    }

    let selective = if is_report { 0 } else { focus.selective(&terms) };
    let is_alarm = |severity| severity > Severity::Calm && (few_alarms || severity == worst);
    let mut shown: Vec<bool> =
        terms.iter().zip(severities).map(|(terms, severity)| terms & selective != 0 || is_alarm(severity)).collect();
    shown[rows.len() - 1] = true;
    if !is_report {
        shown[0] = true;
        for column in &columns {
            let is_rare_field = column.count() * 10 <= rows.len();
            let strays =
                column.strays().chain(column.extremes(&job.task)).chain(column.first_rows().filter(|_| is_rare_field));
            strays.for_each(|row| shown[row] = true);
        }
    }
    Some(shown)
}

/// Whether the usual rows can stand for each other.
fn may_sample(job: &Job, rows: usize, columns: &[Tally]) -> bool {
    let (task, has_measure) = (&job.task, columns.iter().any(Tally::is_measure));
    if task.computes || task.extreme {
        return !task.computes && has_measure;
    }
    let has_names = columns.iter().any(|column| column.is_varied() && column.count() * 2 > rows);
    // Any row may be the one that a question means by other words.
    let is_each_of_interest = (has_names || task.question) && !task.fault;
    rows >= if is_each_of_interest { MIN_SAMPLED_VARIED } else { MIN_SAMPLED }
        && (has_measure || !has_names)
        && !columns.iter().any(Tally::is_free_text)
}
