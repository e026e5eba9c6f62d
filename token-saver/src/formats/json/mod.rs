//! JSON and JSON Lines, without white space. Long arrays are treated as tables, and a question prunes large objects.

mod tape;

use std::fmt::Write;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use self::tape::{Node, Tape};
use crate::engine::focus::Focus;
use crate::engine::sheet::Sheet;
use crate::engine::tally::Tally;
use crate::engine::words::{Severity, severity};
use crate::engine::{Job, marker, rows};

/// A smaller value, in bytes, is never shortened.
const SMALL: usize = 600;
/// A smaller value is shown whole when the task asks for it, and is not pruned.
const MEDIUM: usize = 4000;
/// A smaller member stays when the task asks about its neighbours.
const TINY: usize = 120;
/// An array with fewer items is not a table.
const MIN_ROWS: usize = 6;
/// An object with more members is a map of like things, and not a record.
const MAX_FIELDS: usize = 40;
const MAX_COLUMNS: usize = 256;
/// What an item costs in memory. An array with more than the text affords is shown whole.
const ROW_BYTES: usize = 48;

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    sheet.scan(|sheet, at, line| {
        if !line.starts_with(['{', '[']) {
            return None;
        }
        let start = sheet.span(at..at).start;
        let (length, read) = tape::measure(&sheet.text()[start..]);
        if let Some(tape) = (length >= SMALL).then(|| Tape::new(sheet.text(), start..start + length)).flatten() {
            let mut printer = Printer { job, sheet, out: String::new(), is_quoting: false };
            printer.is_quoting = printer.question().is_some();
            printer.stream(tape.root());
            let (out, lines) = (printer.out, at..sheet.line_at(start + length - 1) + 1);
            drop(tape);
            if out.len() < length {
                sheet.insert_marked(at, out);
                sheet.absorb(lines.clone())
            } else {
                sheet.keep(lines.clone())
            }
            return Some(lines.end);
        }
        Some(sheet.line_at(start + read))
    });
}

struct Printer<'p, 'a> {
    job: &'p Job<'p>,
    sheet: &'p Sheet<'a>,
    out: String,
    /// Whether a key keeps the space after its colon, so that the few members chosen can be searched for as shown.
    is_quoting: bool,
}

impl<'p> Printer<'p, '_> {
    fn stream(&mut self, root: Node) {
        match (root.children().next(), root.children().nth(1)) {
            (Some(only), None) => self.value(only),
            _ => self.items(root, "\n"),
        }
    }

    /// The task's terms, if it is a question that they can answer.
    fn question(&self) -> Option<&'p Focus> {
        let task = &self.job.task;
        self.job.focus().filter(|focus| task.question && !task.fault && !task.extreme && focus.is_on_topic())
    }

    fn value(&mut self, node: Node) {
        if node.span().len() < SMALL || !node.is_object() && !node.is_array() {
            self.whole(node);
        } else if node.is_object() {
            self.object(node);
        } else {
            self.out.push('[');
            self.items(node, if node.children().next().is_some_and(Node::is_object) { ",\n" } else { "," });
            self.out.push(']');
        }
    }

    fn whole(&mut self, node: Node) {
        let (open, close, separators) = match node.text().as_bytes()[0] {
            b'{' => ('{', '}', [',', ':']),
            b'[' => ('[', ']', [',', ',']),
            _ => return self.out.push_str(node.text()),
        };
        self.out.push(open);
        for (index, child) in node.children().enumerate() {
            self.out.extend((index > 0).then_some(separators[index % 2]));
            if index % 2 == 1 && open == '{' {
                self.space_before(child);
            }
            self.whole(child);
        }
        self.out.push(close);
    }

    fn space_before(&mut self, value: Node) {
        if self.is_quoting && self.job.text[..value.span().start].ends_with(' ') {
            self.out.push(' ');
        }
    }

    fn object(&mut self, node: Node) {
        let span = |(key, value): (Node, Node)| key.span().start..value.span().end;
        let focus = self.question().filter(|focus| focus.words_in(node.span()) != 0 && node.span().len() >= MEDIUM);
        let terms: Vec<_> =
            focus.iter().flat_map(|focus| node.members().map(|member| focus.terms_in(span(member)))).collect();
        let found = if terms.len() > MAX_FIELDS { rows::looked_up(self.job, &terms) } else { None };
        let members = node
            .members()
            .enumerate()
            .map(|(index, member)| (found.as_ref().is_none_or(|found| found[index]), span(member), (index, member)));
        self.out.push('{');
        self.sequence(members, ",", "keys", |printer, (index, (key, value))| {
            printer.out.extend([key.text(), ":"]);
            printer.space_before(value);
            let (size, is_container) = (value.span().len(), value.is_object() || value.is_array());
            let is_asked_for = focus.is_some_and(|focus| focus.terms_in(key.span()) != 0);
            if is_asked_for && size < MEDIUM {
                printer.whole(value);
            } else if terms.get(index) == Some(&0)
                && is_container
                && size > TINY
                && severity(&printer.job.text[span((key, value))]) == Severity::Calm
            {
                printer.gap(value.span(), "");
            } else {
                printer.value(value);
            }
        });
        self.out.push('}');
    }

    fn items(&mut self, array: Node, separator: &str) {
        let is_table = (MIN_ROWS..=self.sheet.affords(ROW_BYTES)).contains(&array.children().count());
        let spans: Vec<_> = array.children().take_while(|_| is_table).map(Node::span).collect();
        let shown = is_table.then(|| rows::choose(self.job, &spans, || survey(array))).flatten();
        if shown.is_none() && is_table && self.table(array) {
            return;
        }
        let items = array
            .children()
            .enumerate()
            .map(|(row, item)| (shown.as_ref().is_none_or(|shown| shown[row]), item.span(), item));
        let is_chosen = shown.is_some();
        self.is_quoting |= is_chosen;
        self.sequence(items, separator, "items", |printer, item| {
            if is_chosen && item.span().len() < MEDIUM { printer.whole(item) } else { printer.value(item) }
        });
    }

    /// Prints small objects that all have the same keys as a row of keys and rows of values.
    fn table(&mut self, array: Node) -> bool {
        let keys = |item| Node::members(item).map(|(key, _)| key.text());
        let Some(first) = array.children().next() else { return false };
        if !array.children().all(|item| item.is_object() && item.span().len() < SMALL && keys(item).eq(keys(first))) {
            return false;
        }
        let _ = write!(self.out, "{}{}", marker::KEYS, keys(first).collect::<Vec<_>>().join(","));
        for item in array.children() {
            for (column, (_, value)) in item.members().enumerate() {
                self.out.push(if column == 0 { '\n' } else { ',' });
                self.whole(value);
            }
        }
        true
    }

    /// Prints the items that are shown, and a gap for each run of the others.
    fn sequence<T>(
        &mut self,
        items: impl Iterator<Item = (bool, Range<usize>, T)>,
        separator: &str,
        noun: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        let mut items = items.peekable();
        while let Some((is_shown, mut span, item)) = items.next() {
            if is_shown {
                print(self, item);
            } else {
                let mut count = 1;
                while let Some((_, next, _)) = items.next_if(|(is_shown, ..)| !is_shown) {
                    (span.end, count) = (next.end, count + 1);
                }
                self.gap(span, &format!("has {count} {noun}"));
            }
            self.out.push_str(if items.peek().is_some() { separator } else { "" });
        }
    }

    fn gap(&mut self, span: Range<usize>, what: &str) {
        marker::push_gap(&mut self.out, self.sheet.line_at(span.start)..self.sheet.line_at(span.end - 1) + 1, what);
    }
}

/// Tallies the items of an array, with a column for each path to a plain value.
fn survey<'a>(array: Node<'_, 'a>) -> Vec<Tally<'a>> {
    fn visit<'a>(node: Node<'_, 'a>, path: u64, add: &mut impl FnMut(u64, &'a str)) {
        if node.is_object() {
            node.members().for_each(|(key, value)| visit(value, FixedState::with_seed(path).hash_one(key.text()), add));
        } else if node.is_array() {
            node.children().for_each(|item| visit(item, path, add));
        } else {
            add(path, node.text().trim_matches('"'));
        }
    }
    let (mut columns, mut index) = (Vec::<(Tally, usize)>::new(), HashMap::default());
    for (row, item) in array.children().enumerate() {
        visit(item, 0, &mut |path, value| {
            let next = columns.len().min(MAX_COLUMNS);
            let column = index.get(&path).copied().unwrap_or(next);
            if column == columns.len() {
                index.insert(path, column);
                columns.push((Tally::default(), row));
            }
            let (tally, next_row) = &mut columns[column];
            // A field that a row or two lack counts as blank there.
            if row <= *next_row + 2 {
                (*next_row..row).for_each(|row| tally.add(row, ""));
            }
            tally.add(row, value);
            *next_row = row + 1;
        });
    }
    columns.into_iter().map(|(tally, _)| tally).collect()
}
