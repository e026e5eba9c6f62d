//! Finds where the values of a JSON text are. Nothing is decoded, so numbers keep their text and repeated keys stay.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::formats::text::count_while;

/// JSON that is nested deeper than this is left as it is, so that writing it cannot overflow the stack.
const MAX_DEPTH: usize = 64;

/// One key or value.
struct Span {
    bytes: Range<u32>,
    /// The index of the span that follows this one and all that it holds.
    next: u32,
}

/// The keys and values of a text, in order.
pub(super) struct Spans<'a> {
    text: &'a str,
    spans: Vec<Span>,
}

/// A key or a value, through which those inside it can be reached.
#[derive(Clone, Copy)]
pub(super) struct Node<'s, 'a> {
    all: &'s Spans<'a>,
    index: usize,
}

/// The length of the objects and arrays that a text starts with, each ending a line.
///
/// If there are none, the error is how many lines looked like JSON, which need not be tried again.
pub(super) fn measure(text: &str) -> Result<usize, usize> {
    let mut length = 0;
    while text[length..].trim_ascii_start().starts_with(['{', '[']) {
        let mut stream = serde_json::Deserializer::from_str(&text[length..]).into_iter::<IgnoredAny>();
        let (value, end) = (stream.next(), length + stream.byte_offset());
        match value {
            Some(Ok(_)) if matches!(text.as_bytes().get(end), None | Some(b'\n' | b'\r')) => length = end,
            _ if length > 0 => break,
            Some(Err(error)) => return Err(error.line().saturating_sub(1)),
            _ => return Err(text[..end].lines().count()),
        }
    }
    Ok(length)
}

impl<'a> Spans<'a> {
    /// Reads a text that [`measure`] has found to be JSON. The root holds the values at the top, as an array would.
    pub(super) fn new(text: &'a str) -> Option<Self> {
        let bytes = text.as_bytes();
        let mut spans = vec![Span { bytes: 0..u32::try_from(text.len()).ok()?, next: 0 }];
        let (mut unclosed, mut at) = (Vec::new(), 0);
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at += 1;
            match byte {
                b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' => continue,
                b'}' | b']' => {
                    let next = spans.len() as u32;
                    let closed: &mut Span = &mut spans[unclosed.pop()?];
                    (closed.bytes.end, closed.next) = (at as u32, next);
                    continue;
                }
                b'{' | b'[' if unclosed.len() == MAX_DEPTH => return None,
                b'{' | b'[' => unclosed.push(spans.len()),
                b'"' => at = string_end(bytes, at)?,
                _ => at += count_while(&bytes[at..], |byte| !matches!(byte, b',' | b']' | b'}' | ..=b' ')),
            }
            spans.push(Span { bytes: start as u32..at as u32, next: spans.len() as u32 + 1 });
        }
        spans[0].next = spans.len() as u32;
        Some(Self { text, spans })
    }

    pub(super) fn root(&self) -> Node<'_, 'a> {
        Node { all: self, index: 0 }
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

impl<'a> Node<'_, 'a> {
    pub(super) fn bytes(self) -> Range<usize> {
        let bytes = &self.all.spans[self.index].bytes;
        bytes.start as usize..bytes.end as usize
    }

    pub(super) fn text(self) -> &'a str {
        &self.all.text[self.bytes()]
    }

    pub(super) fn is_object(self) -> bool {
        self.all.text.as_bytes()[self.bytes().start] == b'{'
    }

    pub(super) fn is_array(self) -> bool {
        self.all.text.as_bytes()[self.bytes().start] == b'['
    }

    /// An array's items, or an object's keys and values in turn.
    pub(super) fn children(self) -> impl Iterator<Item = Self> + Clone {
        let end = self.all.spans[self.index].next as usize;
        let within = move |index: usize| (index < end).then_some(Node { index, ..self });
        std::iter::successors(within(self.index + 1), move |child| within(self.all.spans[child.index].next as usize))
    }

    /// An object's keys, in their quotes, with their values.
    pub(super) fn members(self) -> impl Iterator<Item = (&'a str, Self)> + Clone {
        self.children().step_by(2).map(move |key| (key.text(), Node { index: key.index + 1, ..self }))
    }
}
