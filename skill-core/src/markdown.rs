//! The structure of a Markdown text: which parts are headings, prose and code.
//!
//! A *block* is one heading, paragraph, list item, table row, piece of code or comment. Blocks follow CommonMark, with
//! one exception. Skills often wrap their Markdown in tags such as `<example>`, and CommonMark would stop reading
//! Markdown at such a tag. Here a tag is ordinary text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

/// What a [`Block`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A heading, with its level from 1 to 6.
    Heading(usize),
    /// A paragraph.
    Paragraph,
    /// The marker and the first paragraph of a list item. The rest of the item follows as blocks of its own.
    Item,
    /// One row of a table.
    Row,
    /// Code between fences, with the fences.
    FencedCode,
    /// Code that is set off by its indentation alone.
    IndentedCode,
    /// An HTML comment that starts its line.
    Comment,
}

impl Kind {
    /// Whether it is code of either kind.
    pub fn is_code(self) -> bool {
        matches!(self, Self::FencedCode | Self::IndentedCode)
    }
}

/// One part of a text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// What it is.
    pub kind: Kind,
    /// Its bytes in the text, with its marker, such as `##` or `1.`.
    pub range: Range<usize>,
    /// How many lists it is inside.
    pub depth: usize,
}

/// The blocks of `text`, in order. They do not overlap.
pub fn blocks(text: &str) -> Vec<Block> {
    let text = with_tags_as_text(text);
    let mut blocks: Vec<Block> = Vec::new();
    let mut depth = 0;
    // The items of a list with no blank lines hold bare text, not paragraphs. So prose is gathered piece by piece, and
    // this says whether the next piece belongs to the last block.
    let mut is_gathering = false;
    for (event, range) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
        let last_end = blocks.last().map_or(0, |last| last.range.end);
        let kind = match event {
            Event::Start(Tag::Heading { level, .. }) => Kind::Heading(level as usize),
            Event::Start(Tag::Item) => Kind::Item,
            Event::Start(Tag::TableHead | Tag::TableRow) => Kind::Row,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Kind::FencedCode,
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => Kind::IndentedCode,
            Event::Start(Tag::HtmlBlock) => Kind::Comment,
            Event::Start(Tag::List(_)) => {
                depth += 1;
                continue;
            }
            Event::End(TagEnd::List(_)) => {
                depth -= 1;
                continue;
            }
            Event::End(TagEnd::Paragraph | TagEnd::Item) | Event::Rule => {
                is_gathering = false;
                continue;
            }
            Event::Start(Tag::Paragraph | Tag::BlockQuote(_) | Tag::Table(_) | Tag::TableCell) | Event::End(_) => {
                continue;
            }
            _ if range.end <= last_end => continue,
            _ => match blocks.last_mut().filter(|_| is_gathering) {
                Some(last) => {
                    last.range.end = range.end;
                    continue;
                }
                None => Kind::Paragraph,
            },
        };
        is_gathering = matches!(kind, Kind::Item | Kind::Paragraph);
        let start = range.start.max(last_end);
        // An item's range covers all that is nested in it, so it starts empty and grows with its own text.
        let end = if kind == Kind::Item { start } else { range.end.max(start) };
        blocks.push(Block { kind, range: start..end, depth });
    }
    blocks
}

/// Each line of `text`, as [`str::lines`] gives them, with the kind of block that it is part of. A line between blocks,
/// such as a blank one, has none. An underlined heading has two lines.
pub fn lines(text: &str) -> impl Iterator<Item = (Option<Kind>, &str)> {
    let mut blocks = blocks(text).into_iter().filter(|block| !block.range.is_empty()).peekable();
    let mut end = 0;
    text.split_inclusive('\n').zip(text.lines()).map(move |(with_newline, line)| {
        let start = end;
        end += with_newline.len();
        while blocks.next_if(|block| block.range.end <= start).is_some() {}
        (blocks.peek().filter(|block| block.range.start < end).map(|block| block.kind), line)
    })
}

/// Where `text` has code that its author marked with backticks or tildes: fenced blocks and code spans, in order.
pub(crate) fn marked_code(text: &str) -> Vec<Range<usize>> {
    let text = with_tags_as_text(text);
    let mut ranges = Vec::new();
    for (event, range) in Parser::new(&text).into_offset_iter() {
        match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => ranges.push(range),
            // People indent what they type without meaning code, so only the backticks in such lines count.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                let mut end = range.start;
                for line in text[range].split_inclusive('\n') {
                    end += line.len();
                    let words = line.trim_start();
                    let start = end - words.len();
                    let spans = Parser::new(words).into_offset_iter().filter(|(it, _)| matches!(it, Event::Code(_)));
                    ranges.extend(spans.map(|(_, span)| start + span.start..start + span.end));
                }
            }
            _ => {}
        }
    }
    ranges
}

/// `text` with a letter in place of each `<` that does not open a comment. Every byte keeps its place.
fn with_tags_as_text(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        plain.extend([if piece.starts_with("!--") { "<" } else { "x" }, piece]);
    }
    plain
}
