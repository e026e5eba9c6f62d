//! The lines of an output, and the units that formats have made of them so far.

use std::borrow::Cow;
use std::ops::Range;

use super::Kind;

/// The part that a unit plays in its output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It is shown, unless the model already has it.
    Content,
    /// It is always shown, because it is an error or because the lines around it make no sense without it.
    Essential,
    /// It is always shown, and byte for byte as the tool printed it.
    Verbatim,
    /// It says nothing that a task could turn on, like a test that passed.
    Noise,
    /// It is one of a group, with this number, whose members differ only in their values, like the rows of a table.
    Row(u64),
    /// It is one of a group, with this number, whose members each say something of their own, like a file's matches.
    Entry(u64),
}

/// A value in a [`Role::Row`], with the number of its column.
pub(crate) type Value<'a> = (usize, &'a str);

/// A piece of an output that is shown or left out as a whole.
#[derive(Debug)]
pub(crate) struct Unit<'a> {
    /// The lines of the original that it stands for, counted from 0. Several units may share a line.
    pub lines: Range<usize>,
    /// What is shown for it. If this does not end a line, the next unit continues that line.
    pub text: Cow<'a, str>,
    pub kind: Kind,
    pub role: Role,
    /// Whether a row or an entry reports an error.
    pub is_error: bool,
    pub values: Vec<Value<'a>>,
}

/// An output's lines. A line is *open* until a format has made it part of a unit.
pub(super) struct Page<'a> {
    text: &'a str,
    /// Where each line starts, and then where the last one ends.
    starts: Vec<usize>,
    /// Each line without the white space at its end, or `None` once it is no longer open.
    open: Vec<Option<&'a str>>,
    units: Vec<Unit<'a>>,
    /// The format that is at work.
    pub kind: Kind,
}

impl<'a> Page<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
        if !text.ends_with('\n') {
            starts.push(text.len());
        }
        let open: Vec<_> = starts.windows(2).map(|pair| Some(text[pair[0]..pair[1]].trim_ascii_end())).collect();
        Self { text, starts, units: Vec::with_capacity(open.len()), open, kind: Kind::Plain }
    }

    pub(super) fn len(&self) -> usize {
        self.open.len()
    }

    /// Some lines exactly as they are, with their line ends.
    pub(super) fn text(&self, lines: Range<usize>) -> &'a str {
        &self.text[self.starts[lines.start]..self.starts[lines.end]]
    }

    /// The line that holds a byte of the text that starts at line `first`.
    pub(super) fn line_at(&self, first: usize, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= self.starts[first] + offset) - 1
    }

    /// A line without the white space at its end, if it exists and is open.
    pub(super) fn open(&self, at: usize) -> Option<&'a str> {
        self.open.get(at).copied().flatten()
    }

    /// Whether a line exists, is open and passes a test.
    pub(super) fn is(&self, at: usize, test: impl FnOnce(&'a str) -> bool) -> bool {
        self.open(at).is_some_and(test)
    }

    /// The first line from `start` on that is not open or fails the test.
    pub(super) fn run_end(&self, start: usize, mut test: impl FnMut(&'a str) -> bool) -> usize {
        (start..self.len()).find(|&at| !self.is(at, &mut test)).unwrap_or(self.len())
    }

    /// Calls `visit` with each open line and its number. If `visit` has looked further, it says where to go on.
    pub(super) fn scan(&mut self, mut visit: impl FnMut(&mut Self, usize, &'a str) -> Option<usize>) {
        let mut at = 0;
        while at < self.len() {
            at = self.open(at).and_then(|line| visit(self, at, line)).unwrap_or(0).max(at + 1);
        }
    }

    /// Makes each of these lines a unit, as it is.
    pub(super) fn mark(&mut self, lines: Range<usize>, role: Role) {
        for at in lines {
            self.add(at..at + 1, role, self.text(at..at + 1));
        }
    }

    /// Makes these lines one unit, which is shown as `text`. An empty range adds a heading or a note before its line.
    pub(super) fn add(&mut self, lines: Range<usize>, role: Role, text: impl Into<Cow<'a, str>>) -> &mut Unit<'a> {
        self.close(lines.clone());
        self.units.push_mut(Unit {
            lines,
            text: text.into(),
            kind: self.kind,
            role,
            is_error: false,
            values: Vec::new(),
        })
    }

    /// Keeps later formats away from these lines.
    pub(super) fn close(&mut self, lines: Range<usize>) {
        self.open[lines].fill(None);
    }

    /// Leaves out lines that are only drawing, or whose content another unit shows.
    pub(super) fn absorb(&mut self, lines: Range<usize>) {
        self.add(lines, Role::Content, "");
    }

    pub(super) fn into_units(mut self) -> Vec<Unit<'a>> {
        self.kind = Kind::Plain;
        self.scan(|page, at, _| {
            page.mark(at..at + 1, Role::Content);
            None
        });
        self.units.sort_by_key(|unit| (unit.lines.start, !unit.lines.is_empty()));
        self.units
    }
}
