//! Finds the rows of a group that stand out, by a rare value or by the least or the greatest number in a column.

use crate::formats::Unit;
use crate::formats::text::hash;

/// A column with more different values than this holds ids or measurements, and not states.
const MOST_STATES: usize = 24;
/// Columns past this many are not looked at, which bounds the work on JSON whose keys are all different.
const MOST_COLUMNS: usize = 256;
/// A value that no more rows have than this is rare.
const RARE: usize = 5;

/// The rows that have each value, for as long as there are few values. Only the first rows of a value are noted.
#[derive(Default)]
struct States(Vec<(u64, Vec<usize>)>);

impl States {
    fn are_too_many(&self) -> bool {
        self.0.len() > MOST_STATES
    }

    fn add(&mut self, value: u64, row: usize) {
        match self.0.iter_mut().find(|(known, _)| *known == value) {
            Some((_, rows)) if rows.len() <= RARE => rows.push(row),
            Some(_) => {}
            None => self.0.push((value, vec![row])),
        }
    }

    /// Every row with a rare value, and the first row with each common one.
    ///
    /// If rare values fill more than a fifth of a group of `count` rows, they are nothing unusual there.
    fn telling_rows(self, count: usize) -> Vec<usize> {
        let rare: usize = self.0.iter().map(|(_, rows)| rows.len()).filter(|&rows| rows <= RARE).sum();
        if self.are_too_many() || 5 * rare > count {
            return Vec::new();
        }
        self.0.into_iter().flat_map(|(_, rows)| if rows.len() <= RARE { rows } else { vec![rows[0]] }).collect()
    }
}

#[derive(Default)]
struct Column<'a> {
    /// The latest value, and how many rows in a row have had it.
    streak: (&'a str, usize),
    values: States,
    /// The same for the values' shapes, which finds the one id or date that is written differently.
    shapes: States,
    /// The least and the greatest number, each with its row.
    extremes: Option<[(f64, usize); 2]>,
}

/// Those of `rows`, which are indexes of units, that stand out. A row may be given more than once.
pub(super) fn rows(units: &[Unit], rows: &[usize]) -> impl Iterator<Item = usize> {
    let mut columns: Vec<Column> = Vec::new();
    for &row in rows {
        for &(column, value) in units[row].values.iter().filter(|(column, _)| *column < MOST_COLUMNS) {
            columns.resize_with(columns.len().max(column + 1), Column::default);
            let column = &mut columns[column];
            column.streak = (value, if column.streak.0 == value { column.streak.1 + 1 } else { 0 });
            // More of a value that is known to be common tells nothing new.
            if column.streak.1 > RARE {
                continue;
            }
            if !column.values.are_too_many() {
                column.values.add(hash(value), row);
            }
            if !column.shapes.are_too_many() {
                column.shapes.add(shape(value), row);
            }
            if let Some(number) = number(value) {
                let [least, greatest] = column.extremes.get_or_insert([(number, row); 2]);
                if number < least.0 {
                    *least = (number, row);
                } else if number > greatest.0 {
                    *greatest = (number, row);
                }
            }
        }
    }
    let count = rows.len();
    columns.into_iter().flat_map(move |Column { values, shapes, extremes, .. }| {
        let extremes = extremes.into_iter().flatten().map(|(_, row)| row);
        extremes.chain(values.telling_rows(count)).chain(shapes.telling_rows(count))
    })
}

/// What values share that have the same punctuation, whatever their letters and digits.
fn shape(value: &str) -> u64 {
    let punctuation = value.bytes().filter(u8::is_ascii_punctuation);
    punctuation.fold(u64::from(value.is_empty()), |so_far, byte| so_far.wrapping_mul(131) ^ u64::from(byte))
}

/// The number in a value like `12.5`, `took=31ms` or `"7"`.
fn number(value: &str) -> Option<f64> {
    let bytes = value.as_bytes();
    let end = bytes.iter().rposition(u8::is_ascii_digit)? + 1;
    let before = bytes[..end].iter().rposition(|byte| !matches!(byte, b'0'..=b'9' | b'.' | b'-'));
    let is_free = before.is_none_or(|at| matches!(bytes[at], b'=' | b'"' | b'(' | b'$'));
    is_free.then(|| value[before.map_or(0, |at| at + 1)..end].parse().ok())?
}
