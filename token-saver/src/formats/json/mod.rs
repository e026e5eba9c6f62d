//! JSON. White space goes, and objects with the same keys become rows under one list of those keys.
//!
//! Two things that web APIs pad their answers with go too: links that follow from an object's own `url`, and the bulk
//! of the diff that comes with each review comment.

mod spans;

use std::fmt::Write;

use foldhash::HashMap;

use self::spans::{Node, Spans, measure};
use super::text::{hash, reports_error};
use super::{MARK, Page, Role, Source, Value};

/// A shorter JSON text than this, in bytes, is left as it is.
const MIN_BYTES: usize = 400;
/// An array or an object with fewer members than this is not a list of like things.
const MIN_ITEMS: usize = 4;
/// A list is sampled only if it is at least this many bytes long, so that short lists in a large text stay whole.
const MIN_SAMPLED_BYTES: usize = 4096;
/// How many bytes are kept of the diff under a review comment. The comment is about its last lines.
const DIFF_TAIL: usize = 400;

pub(super) fn find(page: &mut Page, source: &Source) {
    if source.is_search || source.may_be_json_file && !source.is_large {
        return;
    }
    page.scan(|page, at, line| {
        if !line.starts_with(['{', '[']) {
            return None;
        }
        let rest = page.text(at..page.len());
        let length = match measure(rest) {
            Ok(length) => length,
            Err(lines) => return Some(at + lines),
        };
        let end = page.line_at(at, length.saturating_sub(1)) + 1;
        let is_whole = |page: &Page| {
            (at..end).all(|at| page.open(at).is_some()) && page.text(at..end).trim_ascii_end().len() == length
        };
        if length >= MIN_BYTES
            && is_whole(page)
            && let Some(spans) = Spans::new(&rest[..length])
        {
            Writer::new(page, at, source).document(spans.root());
            page.close(at..end);
        }
        Some(end)
    });
}

/// Writes a JSON text as units: one for each item of a list, and one for the text between lists.
struct Writer<'p, 'a> {
    page: &'p mut Page<'a>,
    /// The line that the JSON starts on.
    first_line: usize,
    is_large: bool,
    /// The text of the unit that is being written, and the byte of the original that it starts at.
    text: String,
    start: usize,
    /// The values of the item that is being written, and a column's number for each key seen so far.
    values: Vec<Value<'a>>,
    columns: HashMap<&'a str, usize>,
    /// Whether an item is being written. A list inside an item is not split further.
    is_in_item: bool,
}

impl<'p, 'a> Writer<'p, 'a> {
    fn new(page: &'p mut Page<'a>, first_line: usize, source: &Source) -> Self {
        let (text, values, columns) = Default::default();
        Self { page, first_line, is_large: source.is_large, text, start: 0, values, columns, is_in_item: false }
    }

    fn document(&mut self, root: Node<'_, 'a>) {
        if root.children().count() >= MIN_ITEMS {
            self.list(root, root.children().map(|item| ("", item)), "");
        } else {
            for value in root.children() {
                self.value("", value);
                self.text.push('\n');
            }
        }
        self.end_unit(root.bytes().end, Role::Essential);
    }

    fn value(&mut self, key: &'a str, node: Node<'_, 'a>) {
        let may_split = !self.is_in_item && node.text().len() >= MIN_BYTES;
        if node.is_array() && may_split && node.children().count() >= MIN_ITEMS {
            self.text.push_str("[\n");
            self.list(node, node.children().map(|item| ("", item)), ",");
            self.text.push(']');
        } else if node.is_array() {
            self.text.push('[');
            for (count, item) in node.children().enumerate() {
                self.text.push_str(if count > 0 { "," } else { "" });
                self.value(key, item);
            }
            self.text.push(']');
        } else if node.is_object() && may_split && is_map(node) {
            self.text.push_str("{\n");
            self.list(node, node.members(), ",");
            self.text.push('}');
        } else if node.is_object() {
            self.object(node);
        } else {
            self.scalar(key, node.text());
        }
    }

    fn object(&mut self, node: Node<'_, 'a>) {
        let own_url =
            node.members().find(|(key, _)| *key == "\"url\"").map(|(_, url)| url.text().trim_end_matches('"'));
        let is_link = |&(key, value): &(&str, Node)| {
            key == "\"_links\"" || key.ends_with("_url\"") && own_url.is_some_and(|url| value.text().starts_with(url))
        };
        let links = if own_url.is_some() { node.members().filter(is_link).count() } else { 0 };
        self.text.push('{');
        for (count, (key, value)) in node.members().filter(|member| links == 0 || !is_link(member)).enumerate() {
            self.text.extend([if count > 0 { "," } else { "" }, key, ":"]);
            self.value(key, value);
        }
        if links > 0 {
            let _ = write!(self.text, ",{MARK}{links} links]");
        }
        self.text.push('}');
    }

    fn scalar(&mut self, key: &'a str, text: &'a str) {
        if key == "\"diff_hunk\"" && text.len() > 2 * DIFF_TAIL {
            let tail = text.ceil_char_boundary(text.len() - DIFF_TAIL);
            let tail = text[tail..].find("\\n").map_or(tail, |line_end| tail + line_end);
            let _ = write!(self.text, "\"{MARK}{} bytes]{}", tail - 1, &text[tail..]);
        } else {
            self.text.push_str(text);
        }
        if self.is_in_item && self.is_large {
            let next = self.columns.len();
            self.values.push((*self.columns.entry(key).or_insert(next), text));
        }
    }

    /// Writes the items of a list, each on its own line. An item has a key if the list is an object.
    fn list<'s>(
        &mut self,
        list: Node<'s, 'a>,
        items: impl Iterator<Item = (&'a str, Node<'s, 'a>)> + Clone,
        separator: &str,
    ) {
        let keys_of = |item: Node<'s, 'a>| item.members().map(|(key, _)| key);
        let has_keys_of = |item: Node<'s, 'a>, other| item.is_object() && keys_of(item).eq(keys_of(other));
        // The first item gives the list of keys, if most have the same and no item is an array, which a row looks like.
        let model = items.clone().next().map(|(_, first)| first).filter(|&first| {
            let alike = items.clone().filter(|&(_, item)| has_keys_of(item, first)).count();
            first.is_object() && 2 * alike > items.clone().count() && items.clone().all(|(_, item)| !item.is_array())
        });
        if let Some(model) = model {
            let _ = writeln!(
                self.text,
                "{MARK}each [row] is an object of {}]",
                keys_of(model).collect::<Vec<_>>().join(",")
            );
        }
        self.end_unit(list.bytes().start + 1, Role::Essential);

        let group = hash((self.first_line, list.bytes().start));
        let mut items = items.peekable();
        self.is_in_item = true;
        while let Some((key, item)) = items.next() {
            self.text.extend([key, if key.is_empty() { "" } else { ":" }]);
            if model.is_some_and(|model| has_keys_of(item, model)) {
                for (count, (key, value)) in item.members().enumerate() {
                    self.text.push(if count > 0 { ',' } else { '[' });
                    self.value(key, value);
                }
                self.text.push_str(if item.children().next().is_some() { "]" } else { "[]" });
            } else {
                self.value("", item);
            }
            self.text.extend([if items.peek().is_some() { separator } else { "" }, "\n"]);
            let is_sentence = |(_, value): &Value| value.len() > 60 && value.matches(' ').count() > 8;
            let role = if list.text().len() < MIN_SAMPLED_BYTES {
                Role::Content
            } else if self.values.iter().any(is_sentence) {
                Role::Entry(group)
            } else {
                Role::Row(group)
            };
            self.start = item.bytes().start;
            self.end_unit(item.bytes().end, role);
        }
        self.is_in_item = false;
        self.start = list.bytes().end - 1;
    }

    /// Makes a unit of what has been written. It stands for the original from `self.start` to the byte `end`.
    fn end_unit(&mut self, end: usize, role: Role) {
        let line_at = |offset| self.page.line_at(self.first_line, offset);
        let lines = line_at(self.start)..line_at(end - 1) + 1;
        let unit = self.page.add(lines, role, self.text.clone());
        unit.is_error =
            self.values.iter().any(|(_, value)| value.starts_with('"') && value.len() < 60 && reports_error(value));
        unit.values = self.values.clone();
        self.text.clear();
        self.values.clear();
    }
}

/// Whether an object is used as a list, with names for keys and objects for values.
fn is_map(object: Node) -> bool {
    object.members().all(|(_, value)| value.is_object()) && object.members().count() >= 4 * MIN_ITEMS
}
