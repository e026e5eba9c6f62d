//! Which rows of a table, a JSON array or a tree to show.

use std::ops::Range;

use super::Job;
use super::focus::TermSet;
use super::tally::{EXTREMES, Tally};
use super::words::{Severity, severity};

/// Fewer rows than this are read in full when the task names none.
const MIN_SAMPLED: usize = 40;
/// Rows with names or free text are sampled only when there are more than anyone would read.
const MIN_SAMPLED_VARIED: usize = 200;
/// Longer rows than this, in bytes, are documents: a few of them already make a long output.
const LONG_ROW: usize = 1000;

/// The units that the task points to, if it is a question about something that they hold.
pub(crate) fn looked_up(job: &Job, units: &[TermSet]) -> Option<Vec<bool>> {
    let focus = job.focus()?;
    let distinctive = focus.distinctive(units);
    let names = distinctive & focus.names();
    let is_sure = job.task.question && !job.task.fault && !job.task.extreme && focus.is_on_topic();
    let wanted = if names != 0 { names } else { distinctive };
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

    let distinctive = focus.distinctive(&terms);
    let is_alarm = |severity| severity > Severity::Calm && (few_alarms || severity == worst);
    let mut shown: Vec<bool> =
        terms.iter().zip(severities).map(|(terms, severity)| terms & distinctive != 0 || is_alarm(severity)).collect();
    shown[rows.len() - 1] = true;
    if !is_report {
        shown[0] = true;
        for column in &columns {
            let each = if job.task.extreme { EXTREMES } else { usize::from(column.is_measure()) };
            let is_rare_field = column.count() * 10 <= rows.len();
            let strays =
                column.strays().chain(column.extremes(each)).chain(column.first_rows().filter(|_| is_rare_field));
            strays.for_each(|row| shown[row] = true);
        }
    }
    Some(shown)
}

/// Whether the usual rows can stand for each other.
fn may_sample(job: &Job, rows: usize, columns: &[Tally]) -> bool {
    let has_measure = columns.iter().any(Tally::is_measure);
    if job.task.extreme {
        return has_measure || rows >= MIN_SAMPLED && columns.iter().any(|column| column.extremes(1).next().is_some());
    }
    let is_varied = columns.iter().any(|column| column.is_varied() && column.count() * 2 > rows);
    let has_text = columns.iter().any(Tally::is_free_text);
    rows >= MIN_SAMPLED && !has_text && (!is_varied || has_measure && (job.task.fault || rows >= MIN_SAMPLED_VARIED))
}
