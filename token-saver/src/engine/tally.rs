//! What is usual in one column of values, and which rows stray from it.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use smallvec::{SmallVec, smallvec};

use super::task::Task;
use super::words::count_while;

/// A column with more values than this is not a set of categories.
pub(crate) const MAX_CATEGORIES: usize = 48;
/// With no more categories than this, each is worth a row.
const FEW_CATEGORIES: usize = 4;
/// How many rows of a rare category are shown.
const MAX_RARE_ROWS: usize = 12;
/// A minor category has at most one part in this many of the average category's rows.
const MINOR_ONE_IN: u32 = 4;
/// A rare one also has at most one part in this many of all rows.
const RARE_ONE_IN: u32 = 12;
/// How many of the highest and of the lowest numbers are remembered.
const EXTREMES: usize = 5;
/// An outlier is this many times the mean of the other numbers.
const OUTLIER_FACTOR: f64 = 4.0;
/// Or it is this many times the least of the highest.
const APART_FACTOR: f64 = 2.0;

/// What the categories of a column are. It moves down this list as they overflow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Grain {
    #[default]
    Values,
    /// Values with their numbers masked.
    Forms,
    /// Only whether a value is blank.
    Presence,
}

struct Category<'a> {
    key: u64,
    example: &'a str,
    count: u32,
    rows: SmallVec<[u32; 4]>,
}

#[derive(Default)]
pub(crate) struct Tally<'a> {
    grain: Grain,
    categories: Vec<Category<'a>>,
    count: u32,
    spaces: u32,
    numbers: u32,
    sum: f64,
    /// The highest numbers with their rows, and the lowest ones negated. Each list falls.
    extremes: [SmallVec<[(f64, u32); EXTREMES + 1]>; 2],
    last: f64,
    /// Whether a number has been lower than the one before.
    falls: bool,
}

impl<'a> Tally<'a> {
    pub(crate) fn add(&mut self, row: usize, value: &'a str) {
        self.count += 1;
        match number(value) {
            Some(number) => self.add_number(row as u32, number),
            None => self.spaces += value.bytes().filter(|&byte| byte == b' ').count() as u32,
        }
        let key = key(self.grain, value);
        match self.categories.iter_mut().find(|category| category.key == key) {
            Some(category) => {
                category.count += 1;
                if category.rows.len() < MAX_RARE_ROWS {
                    category.rows.push(row as u32);
                }
            }
            None => self.categories.push(Category { key, example: value, count: 1, rows: smallvec![row as u32] }),
        }
        while self.categories.len() > MAX_CATEGORIES {
            self.coarsen();
        }
    }

    fn add_number(&mut self, row: u32, number: f64) {
        self.falls |= self.numbers > 0 && number < self.last;
        (self.numbers, self.sum, self.last) = (self.numbers + 1, self.sum + number, number);
        for (list, number) in self.extremes.iter_mut().zip([number, -number]) {
            if list.get(EXTREMES - 1).is_none_or(|&(least, _)| number > least) {
                list.insert(list.partition_point(|&(other, _)| other >= number), (number, row));
                list.truncate(EXTREMES);
            }
        }
    }

    fn coarsen(&mut self) {
        self.grain = if self.grain == Grain::Values { Grain::Forms } else { Grain::Presence };
        for mut old in std::mem::take(&mut self.categories) {
            old.key = key(self.grain, old.example);
            match self.categories.iter_mut().find(|category| category.key == old.key) {
                Some(category) => {
                    category.count += old.count;
                    category.rows.extend(old.rows.into_iter().take(MAX_RARE_ROWS.saturating_sub(category.rows.len())));
                }
                None => self.categories.push(old),
            }
        }
    }

    /// Call after the last value. Categories that hardly repeat are given up.
    pub(crate) fn finish(&mut self) {
        while self.grain != Grain::Presence && self.categories.len() as u32 > (self.count / 3).max(1) {
            self.coarsen();
        }
    }

    /// The memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.categories.capacity() * size_of::<Category>()
    }

    pub(crate) fn count(&self) -> usize {
        self.count as usize
    }

    /// Whether the values are names or free text, with no pattern that a sample would show.
    pub(crate) fn is_varied(&self) -> bool {
        self.grain == Grain::Presence
    }

    /// Whether the values are sentences, any of which may say something that no tally would notice.
    pub(crate) fn is_free_text(&self) -> bool {
        self.is_varied() && self.spaces > self.count * 2
    }

    /// The first rows of each category.
    pub(crate) fn first_rows(&self) -> impl Iterator<Item = usize> {
        self.categories.iter().flat_map(|category| category.rows.iter().map(|&row| row as usize))
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.grain == Grain::Values && self.categories.len() == 1
    }

    /// Whether the values are amounts, and not a counter.
    pub(crate) fn is_measure(&self) -> bool {
        self.falls && self.numbers * 2 > self.count
    }

    /// The rows with a rare value or form of value, the first of a less common one, and numbers far from the rest.
    pub(crate) fn strays(&self) -> impl Iterator<Item = usize> {
        let average = self.count / self.categories.len().max(1) as u32;
        let rare = self.categories.iter().flat_map(move |category| {
            let is_minor = category.count * MINOR_ONE_IN <= average.max(MINOR_ONE_IN) && category.count < self.count;
            let is_rare = is_minor && category.count * RARE_ONE_IN <= self.count;
            let is_one_of_few = self.categories.len() <= FEW_CATEGORIES && category.count * 3 <= self.count;
            category.rows.iter().copied().take(if is_rare {
                MAX_RARE_ROWS
            } else {
                usize::from(is_minor || is_one_of_few)
            })
        });
        rare.chain(self.outliers()).map(|row| row as usize)
    }

    fn outliers(&self) -> impl Iterator<Item = u32> {
        let [highest, lowest] = &self.extremes;
        // With fewer numbers than these lists hold, there are no others to compare with.
        let last = |list: &[(f64, u32)]| list.get(EXTREMES - 1).map_or(f64::NAN, |&(number, _)| number);
        let others = (self.sum - highest.iter().map(|(number, _)| number).sum::<f64>())
            / (f64::from(self.numbers) - EXTREMES as f64);
        let ceiling = (others.abs() * OUTLIER_FACTOR).min(last(highest).abs() * APART_FACTOR);
        let floor = -last(lowest) / (OUTLIER_FACTOR * APART_FACTOR);
        let high = highest.iter().filter(move |&&(number, _)| self.numbers as usize > EXTREMES && number > ceiling);
        let low = lowest.iter().filter(move |&&(number, _)| self.falls && -number < floor);
        high.chain(low).map(|&(_, row)| row)
    }

    /// The rows with the highest and the lowest numbers, as many as are of use to a task.
    pub(crate) fn extremes(&self, task: &Task) -> impl Iterator<Item = usize> {
        let counts = match (self.is_measure(), task.extreme) {
            (false, _) => [0, 0],
            (true, false) => [1, 1],
            (true, true) => [EXTREMES, if task.only_highest { 0 } else { EXTREMES }],
        };
        self.extremes.iter().zip(counts).flat_map(|(list, count)| list.iter().take(count).map(|&(_, row)| row as usize))
    }
}

fn key(grain: Grain, value: &str) -> u64 {
    match grain {
        Grain::Values => FixedState::default().hash_one(value),
        Grain::Forms => form(value),
        Grain::Presence => u64::from(matches!(value, "" | "null" | "NULL" | "N/A")),
    }
}

/// A hash of `value` in which all words with a digit are alike.
pub(crate) fn form(value: &str) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    let mut rest = value.as_bytes();
    while !rest.is_empty() {
        let (word, after) = rest.split_at(count_while(rest, u8::is_ascii_alphanumeric).max(1));
        match word {
            _ if word.iter().any(u8::is_ascii_digit) => hasher.write_u8(b'0'),
            [byte] => hasher.write_u8(*byte),
            _ => hasher.write(word),
        }
        rest = after;
    }
    hasher.finish()
}

/// The amount in `12`, `-3.5`, `31,5`, `1,200`, `$4`, `99%`, `1.2G`, `40ms` or a date, for comparing only.
fn number(value: &str) -> Option<f64> {
    if let [b'1' | b'2', _, _, _, b'-', _, _, b'-', _, _, ..] = value.as_bytes() {
        return Some(
            value
                .bytes()
                .take(10)
                .filter(u8::is_ascii_digit)
                .fold(0.0, |day, digit| day * 10.0 + f64::from(digit - b'0')),
        );
    }
    let (sign, bytes) = match value.as_bytes() {
        [b'-', rest @ ..] => (-1.0, rest),
        [b'$' | b'+', rest @ ..] | rest => (1.0, rest),
    };
    bytes.first().filter(|byte| byte.is_ascii_digit())?;
    let (mut digits, mut divisor, mut in_fraction, mut unit) = (0.0, 1.0, false, &[][..]);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'0'..=b'9' => {
                digits = digits * 10.0 + f64::from(byte - b'0');
                divisor *= if in_fraction { 10.0 } else { 1.0 };
            }
            // Thousands may be set apart by a comma, an apostrophe or any kind of space.
            b',' | b'\'' | b' ' if count_while(&bytes[at + 1..], u8::is_ascii_digit) == 3 => {}
            0x80.. if value.contains(['\u{a0}', '\u{202f}']) => {}
            b'.' | b',' if !in_fraction => in_fraction = true,
            _ => {
                unit = &bytes[at..];
                break;
            }
        }
    }
    let scale = match unit {
        b"" | b"%" | b"ms" | b"B" => 1.0,
        b"s" | b"k" | b"K" | b"kB" | b"KB" | b"Ki" | b"KiB" => 1e3,
        b"M" | b"MB" | b"Mi" | b"MiB" => 1e6,
        b"G" | b"GB" | b"Gi" | b"GiB" => 1e9,
        [b'e' | b'E', ..] => return value.parse().ok().filter(|number: &f64| number.is_finite()),
        _ => return None,
    };
    Some(sign * digits / divisor * scale).filter(|number| number.is_finite())
}
