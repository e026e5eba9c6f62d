//! The lines of an output and what is to become of each.
//!
//! A format never prints a result. It keeps, cuts or regroups the lines that it recognises; all others stay.

use std::fmt::{self, Write};
use std::ops::Range;

use super::marker::{disarm_starts, forged_start, push_gap};

/// A gap costs about as many tokens as this many bytes of text, so less is not worth cutting.
const GAP_WORTH: usize = 40;
/// With shorter lines than this on average, our tables would outweigh the text several times.
const MIN_BYTES_PER_LINE: usize = 5;

/// Bytes to spare in a result, so that adding the footer does not copy it.
const FOOTER_ROOM: usize = 128;
/// A shorter text, in bytes, may use as much memory as one of this length.
const MIN_BUDGET: usize = 32 << 10;

/// The names under which a format's work is shown.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Label {
    /// For statistics and feedback.
    pub strategy: &'static str,
    /// What its gaps hold, if that is not plain from their place.
    pub gap: &'static str,
    /// What the footer says.
    pub note: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Mark {
    /// No format has recognised it.
    Open,
    Kept,
    /// Left out for a gap, by the format with this number.
    Cut(u8),
    /// Left out with no gap: it says nothing, or what it says is shown elsewhere.
    Absorbed,
}

pub(crate) struct Sheet<'a> {
    text: &'a str,
    /// Where each line starts, and where the last one ends.
    starts: Vec<u32>,
    marks: Vec<Mark>,
    /// Regrouped text: the line that it stands before, and its place in `regrouped`.
    inserts: Vec<(u32, Range<u32>)>,
    regrouped: String,
    /// Each format that has run, with the bytes that it saved.
    formats: Vec<(Label, isize)>,
}

impl<'a> Sheet<'a> {
    /// A sheet with every line open, or `None` if the text is nearly all line ends.
    pub(crate) fn new(text: &'a str) -> Option<Self> {
        let ends = || memchr::memchr_iter(b'\n', text.as_bytes());
        let count = ends().count();
        if count * MIN_BYTES_PER_LINE > text.len() {
            return None;
        }
        let mut starts = Vec::with_capacity(count + 2);
        starts.push(0);
        starts.extend(ends().map(|end| end as u32 + 1));
        if !text.ends_with('\n') {
            starts.push(text.len() as u32);
        }
        let marks = vec![Mark::Open; starts.len() - 1];
        Some(Self { text, starts, marks, inserts: Vec::new(), regrouped: String::new(), formats: Vec::new() })
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    pub(crate) fn len(&self) -> usize {
        self.marks.len()
    }

    /// How many things a format may track if each costs it `bytes_each`, so that memory stays in step with the text.
    pub(crate) fn affords(&self, bytes_each: usize) -> usize {
        self.text.len().max(MIN_BUDGET) * 2 / bytes_each
    }

    /// Where `lines` are in the text.
    pub(crate) fn span(&self, lines: Range<usize>) -> Range<usize> {
        self.starts[lines.start] as usize..self.starts[lines.end] as usize
    }

    /// A line without trailing white space. Past the end, lines are empty.
    #[inline(always)]
    pub(crate) fn line(&self, at: usize) -> &'a str {
        if at < self.len() { self.text[self.span(at..at + 1)].trim_ascii_end() } else { "" }
    }

    /// The line that holds a byte of the text.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// The line, unless a format has dealt with it.
    #[inline(always)]
    pub(crate) fn open(&self, at: usize) -> Option<&'a str> {
        (self.marks.get(at) == Some(&Mark::Open)).then(|| self.line(at))
    }

    /// The first line from `start` on that is not open or does not pass `test`.
    pub(crate) fn run_end(&self, start: usize, mut test: impl FnMut(&'a str) -> bool) -> usize {
        (start..self.len()).find(|&at| !self.open(at).is_some_and(&mut test)).unwrap_or(self.len().max(start))
    }

    /// Calls `visit` at each open line. It returns the line to go on from, if it has looked further.
    pub(crate) fn scan(&mut self, mut visit: impl FnMut(&mut Self, usize, &'a str) -> Option<usize>) {
        let mut at = 0;
        while at < self.len() {
            at = self.open(at).and_then(|line| visit(self, at, line)).unwrap_or(0).max(at + 1);
        }
    }

    /// Credits what follows to a format.
    pub(crate) fn begin(&mut self, label: Label) {
        self.formats.push((label, 0));
    }

    /// Shields the open ones among `lines` from later formats.
    pub(crate) fn keep(&mut self, lines: Range<usize>) {
        self.marks[lines].iter_mut().filter(|mark| **mark == Mark::Open).for_each(|mark| *mark = Mark::Kept);
    }

    /// Leaves `lines` out, for a gap that names them.
    pub(crate) fn cut(&mut self, lines: Range<usize>) {
        self.remove(lines, Mark::Cut(self.formats.len() as u8 - 1));
    }

    /// Leaves out `lines` that say nothing, or nothing that is not shown elsewhere.
    pub(crate) fn absorb(&mut self, lines: Range<usize>) {
        self.remove(lines, Mark::Absorbed);
    }

    fn remove(&mut self, lines: Range<usize>, mark: Mark) {
        self.credit(self.span(lines.clone()).len() as isize);
        self.marks[lines].fill(mark);
    }

    /// Shows `text`, which is pieces of the original and counts of them, on a line of its own before line `at`.
    pub(crate) fn insert(&mut self, at: usize, text: impl fmt::Display) {
        self.add(at, text, disarm_starts);
    }

    /// The same for `text` whose lines may start with a mark of ours, and never with the tool's free text.
    pub(crate) fn insert_marked(&mut self, at: usize, text: impl fmt::Display) {
        self.add(at, text, |_| None);
    }

    fn add(&mut self, at: usize, text: impl fmt::Display, disarm: fn(&str) -> Option<String>) {
        let start = self.regrouped.len();
        // Growing by doubling would hold several times the text.
        self.regrouped.reserve_exact((self.text.len() + FOOTER_ROOM).saturating_sub(start));
        let _ = writeln!(self.regrouped, "{text}");
        if let Some(disarmed) = disarm(&self.regrouped[start..]) {
            self.regrouped.replace_range(start.., &disarmed);
        }
        self.inserts.push((at as u32, start as u32..self.regrouped.len() as u32));
        self.credit(start as isize - self.regrouped.len() as isize);
    }

    /// Shows `text` in place of `lines`.
    pub(crate) fn regroup(&mut self, lines: Range<usize>, text: impl fmt::Display) {
        self.insert(lines.start, text);
        self.absorb(lines);
    }

    fn credit(&mut self, bytes: isize) {
        if let Some((_, saved)) = self.formats.last_mut() {
            *saved += bytes;
        }
    }

    /// The formats that saved something, in the order that they ran, with the bytes saved.
    pub(crate) fn savers(&self) -> impl Iterator<Item = (Label, isize)> {
        self.formats.iter().copied().filter(|&(_, saved)| saved > 0)
    }

    /// The result. The last line is never cut, as it is where tools sum up and hosts say what they cut.
    pub(crate) fn render(mut self) -> String {
        let last = (0..self.len()).rfind(|&at| !self.line(at).is_empty());
        if let Some(mark @ Mark::Cut(_)) = last.map(|last| &mut self.marks[last]) {
            *mark = Mark::Kept;
        }
        self.inserts.sort_by_key(|(at, _)| *at);
        let (mut out, mut done) = (String::with_capacity(self.text.len() + FOOTER_ROOM), 0);
        for (at, text) in &self.inserts {
            self.push_lines(&mut out, done..*at as usize);
            out.push_str(&self.regrouped[text.start as usize..text.end as usize]);
            done = *at as usize;
        }
        self.push_lines(&mut out, done..last.map_or(0, |last| last + 1));
        out
    }

    fn push_lines(&self, out: &mut String, lines: Range<usize>) {
        let is_hidden = |at: usize| matches!(self.marks[at], Mark::Cut(_) | Mark::Absorbed) || self.line(at).is_empty();
        let mut at = lines.start;
        while at < lines.end {
            let end = (at..lines.end).find(|&at| !is_hidden(at)).unwrap_or(lines.end);
            if end > at {
                self.push_hidden(out, at..end);
            } else {
                self.push_line(out, at);
            }
            at = end.max(at + 1);
        }
    }

    /// Writes what stands for a run of removed and blank lines.
    fn push_hidden(&self, out: &mut String, lines: Range<usize>) {
        let cut = || lines.clone().filter(|&at| matches!(self.marks[at], Mark::Cut(_)));
        let (Some(first), Some(last)) = (cut().next(), cut().next_back()) else {
            if lines.clone().all(|at| self.marks[at] != Mark::Absorbed) {
                lines.for_each(|at| self.push_line(out, at));
            }
            return;
        };
        if cut().take(GAP_WORTH).map(|at| self.span(at..at + 1).len()).sum::<usize>() < GAP_WORTH {
            return cut().for_each(|at| self.push_line(out, at));
        }
        let what = match self.marks[first] {
            Mark::Cut(format) if cut().all(|at| self.marks[at] == self.marks[first]) => {
                self.formats[format as usize].0.gap
            }
            _ => "",
        };
        push_gap(out, first..last + 1, what);
        out.push('\n');
    }

    fn push_line(&self, out: &mut String, at: usize) {
        let line = self.text[self.span(at..at + 1)].trim_end_matches('\n');
        match forged_start(line) {
            None => out.extend([line, "\n"]),
            Some(start) => out.extend([&line[..start], "\\", &line[start..], "\n"]),
        }
    }
}
