//! Where the values of a JSON text are. Nothing is decoded, so numbers keep their text and repeated keys stay.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::engine::words::count_while;

/// Deeper JSON is left as it is.
const MAX_DEPTH: usize = 64;
/// With shorter values than this on average, the tape would outweigh the text several times.
const MIN_BYTES_PER_VALUE: usize = 5;

struct Entry {
    span: Range<u32>,
    /// The entry after all that this one holds.
    next: u32,
}

/// Keys and values in the order of the text.
pub(super) struct Tape<'a> {
    text: &'a str,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'t, 'a> {
    tape: &'t Tape<'a>,
    index: usize,
}

/// The length of the objects and arrays that `text` starts with, and how many bytes were read to learn that.
pub(super) fn measure(text: &str) -> (usize, usize) {
    let mut length = 0;
    loop {
        let rest = &text[length..];
        if !rest.trim_ascii_start().starts_with(['{', '[']) {
            return (length, length);
        }
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        match stream.next() {
            Some(Ok(_)) if matches!(rest.as_bytes().get(stream.byte_offset()), None | Some(b'\n')) => {
                length += stream.byte_offset()
            }
            Some(Err(error)) => {
                return (
                    length,
                    length + rest.split_inclusive('\n').take(error.line() - 1).map(str::len).sum::<usize>(),
                );
            }
            _ => return (length, length + stream.byte_offset()),
        }
    }
}

impl<'a> Tape<'a> {
    /// The tape of a span that [`measure`] has found to be JSON. Its root is an array of the values in that span.
    pub(super) fn new(text: &'a str, span: Range<usize>) -> Option<Self> {
        let bytes = &text.as_bytes()[..span.end];
        let most = span.len() / MIN_BYTES_PER_VALUE;
        let mut entries = Vec::with_capacity(most + 2);
        entries.push(Entry { span: span.start as u32..span.end as u32, next: 0 });
        let (mut open, mut at) = (Vec::new(), span.start);
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            match byte {
                b' ' => {
                    at += count_while(&bytes[at..], |&byte| byte == b' ');
                    continue;
                }
                b'\t' | b'\r' | b'\n' | b',' | b':' => continue,
                b'}' | b']' => {
                    let next = entries.len() as u32;
                    let entry: &mut Entry = &mut entries[open.pop()?];
                    (entry.span.end, entry.next) = (at as u32, next);
                    continue;
                }
                b'{' | b'[' => open.push(entries.len()),
                b'"' => at = string_end(bytes, at)?,
                _ => at += count_while(&bytes[at..], |byte| !b",]} \t\r\n".contains(byte)),
            }
            entries.push(Entry { span: start as u32..at as u32, next: entries.len() as u32 + 1 });
            if open.len() > MAX_DEPTH || entries.len() > most {
                return None;
            }
        }
        entries[0].next = entries.len() as u32;
        entries.shrink_to_fit();
        Some(Self { text, entries })
    }

    pub(super) fn root(&self) -> Node<'_, 'a> {
        Node { tape: self, index: 0 }
    }
}

fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
        if bytes[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

impl<'t, 'a> Node<'t, 'a> {
    pub(super) fn span(self) -> Range<usize> {
        let span = &self.tape.entries[self.index].span;
        span.start as usize..span.end as usize
    }

    pub(super) fn text(self) -> &'a str {
        &self.tape.text[self.span()]
    }

    pub(super) fn is_object(self) -> bool {
        self.text().starts_with('{')
    }

    pub(super) fn is_array(self) -> bool {
        self.text().starts_with('[')
    }

    /// An array's items, or an object's keys and values in turn.
    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.tape.entries[self.index].next as usize;
        let within = move |index: usize| (index < end).then_some(Node { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(self.tape.entries[child.index].next as usize))
    }

    /// An object's keys with their values.
    pub(super) fn members(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        self.children().step_by(2).map(move |key| (key, Node { index: key.index + 1, ..self }))
    }
}
