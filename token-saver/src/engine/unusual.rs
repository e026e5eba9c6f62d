//! Finds the rows of a group that stand out, by a rare value or by the least or the greatest number in a column.

use foldhash::HashMap;

use crate::formats::Unit;
use crate::formats::text::hash;

/// A column with more different values than this holds ids or measurements, and not states.
const MOST_STATES: usize = 24;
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

    /// Every row with a rare value, and the first row with each common one. Where no value is common, none is rare.
    fn telling_rows(self) -> Vec<usize> {
        let rare = self.0.iter().filter(|(_, rows)| rows.len() <= RARE).count();
        if self.are_too_many() || rare == self.0.len() {
            return Vec::new();
        }
        self.0.into_iter().flat_map(|(_, rows)| if rows.len() <= RARE { rows } else { vec![rows[0]] }).collect()
    }
}

#[derive(Default)]
struct Column {
    values: States,
    /// The same for the values' shapes, which finds the one id or date that is written differently.
    shapes: States,
    /// The least and the greatest number, each with its row.
    extremes: Option<[(f64, usize); 2]>,
}

/// Those of `rows`, which are indexes of units, that stand out. A row may be given more than once.
pub(super) fn rows(units: &[Unit], rows: &[usize]) -> impl Iterator<Item = usize> + use<> {
    let mut columns: HashMap<usize, Column> = HashMap::default();
    for &row in rows {
        for &(column, value) in &units[row].values {
            let column = columns.entry(column).or_default();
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
    columns.into_values().flat_map(|Column { values, shapes, extremes }| {
        let extremes = extremes.into_iter().flatten().map(|(_, row)| row);
        extremes.chain(values.telling_rows()).chain(shapes.telling_rows())
    })
}

/// What values share that have the same punctuation, whatever their letters and digits.
fn shape(value: &str) -> u64 {
    let punctuation = value.bytes().filter(u8::is_ascii_punctuation);
    punctuation.fold(u64::from(value.is_empty()), |so_far, byte| so_far.wrapping_mul(131) ^ u64::from(byte))
}

/// The number in a value like `12.5`, `took=31ms` or `"7"`.
fn number(value: &str) -> Option<f64> {
    let value = value.bytes().rposition(|byte| byte == b'=').map_or(value, |equals| &value[equals + 1..]);
    value.trim_start_matches(['"', '(', '$']).trim_end_matches(|last: char| !last.is_ascii_digit()).parse().ok()
}
