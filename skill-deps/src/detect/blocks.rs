//! A text's blocks, each with what it stands under.
//!
//! "Load the charts skill" means one thing under the heading "Steps" and another under "Examples". So each block knows
//! its *parent*: the list item that holds it, the paragraph that introduces its list, or else its heading.

use std::cell::OnceCell;
use std::ops::Range;

use skill_core::markdown::{self, Kind};

use super::lexicon::{Signals, plain};
use super::words::{Setting, is_universal};

/// Further up than this, a heading says little about a sentence.
const MAX_ANCESTORS: usize = 6;
/// How much of a heading, or of the end of a list's introduction, is read.
const MAX_LABEL_BYTES: usize = 240;

#[derive(Debug)]
pub(super) struct Block {
    pub(super) range: Range<usize>,
    pub(super) kind: Kind,
    /// Whether it is a list item or a heading that starts with a number.
    pub(super) is_numbered: bool,
    /// How many lists it is inside.
    depth: usize,
    parent: Option<usize>,
    label: OnceCell<Signals<Setting>>,
}

impl Block {
    pub(super) fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }
}

pub(super) struct Blocks<'a> {
    pub(super) text: &'a str,
    blocks: Vec<Block>,
    /// The blocks that the next one may stand under, outermost first.
    open: Vec<usize>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut this = Self { text, blocks: Vec::new(), open: Vec::new() };
        for markdown::Block { mut kind, mut range, mut depth, .. } in markdown::blocks(text) {
            if kind == Kind::Paragraph && text[range.clone()].starts_with('|') {
                // A table with no line under its head is a paragraph to Markdown.
                kind = Kind::Row;
            }
            if matches!(kind, Kind::Paragraph | Kind::Item | Kind::Row) {
                // Authors often start a new point with no blank line, where Markdown sees one long paragraph.
                let own_depth = depth;
                for start in line_starts(text, range.clone()) {
                    let line = text[start..range.end].lines().next().unwrap_or_default();
                    let Some(next) = new_point(line.trim_start_matches([' ', '\t', '>'])) else { continue };
                    this.push(kind, range.start..start, depth);
                    let outer_depth = if line.starts_with([' ', '\t']) { own_depth } else { 0 };
                    (kind, range.start, depth) = (next, start, outer_depth + usize::from(next == Kind::Item));
                }
            }
            this.push(kind, range, depth);
        }
        this
    }

    fn push(&mut self, kind: Kind, range: Range<usize>, depth: usize) {
        while self.open.last().is_some_and(|&outer| !self.holds(&self.blocks[outer], kind, depth)) {
            self.open.pop();
        }
        let is_numbered = matches!(kind, Kind::Item | Kind::Heading(_))
            && starts_with_number(self.text[range.clone()].trim_start_matches(['#', '>', ' ', '\t']));
        let parent = self.open.last().copied();
        self.open.push(self.blocks.len());
        self.blocks.push(Block { range, kind, is_numbered, depth, parent, label: OnceCell::new() });
    }

    /// Whether a block of kind `inner`, inside `depth` lists, stands under `outer`.
    fn holds(&self, outer: &Block, inner: Kind, depth: usize) -> bool {
        // An item counts its own list, so its siblings are one level further out than their depth says.
        let is_inside = depth >= outer.depth + usize::from(inner == Kind::Item);
        match (outer.kind, inner) {
            (Kind::Heading(outer), Kind::Heading(inner)) => outer < inner,
            (Kind::Heading(_), _) => true,
            (_, Kind::Heading(_)) | (Kind::Paragraph, Kind::Paragraph) => false,
            (Kind::Item, _) => is_inside,
            (Kind::Paragraph, _) => is_inside && self.ending(outer).ends_with([':', '：', '*', '?']),
            _ => false,
        }
    }

    fn ending(&self, block: &Block) -> &str {
        let text = &self.text[block.range.clone()];
        text[text.ceil_char_boundary(text.len().saturating_sub(MAX_LABEL_BYTES))..].trim_end()
    }

    /// The block that holds the byte at `at`. There is none in a link's definition, for one.
    pub(super) fn at(&self, at: usize) -> Option<&Block> {
        let block = self.blocks.get(self.blocks.partition_point(|block| block.range.end <= at));
        block.filter(|block| block.range.start <= at)
    }

    /// What `block` stands under, nearest first. The document's title is left out, as it only names the topic.
    pub(super) fn ancestors(&self, block: &Block) -> impl Iterator<Item = &Block> {
        let parent = |block: &Block| block.parent.map(|at| &self.blocks[at]);
        let all = std::iter::successors(parent(block), move |block| parent(block));
        all.filter(|block| !self.is_title(block)).take(MAX_ANCESTORS)
    }

    /// A text that opens with the heading "Example" has no title.
    fn is_title(&self, block: &Block) -> bool {
        let is_example = || plain(self.ending(block)).trim().trim_end_matches('s') == "example";
        block.kind == Kind::Heading(1) && block.range.start == 0 && !is_example()
    }

    /// Whether `block` opens as "For a PDF:" does.
    pub(super) fn opens_a_case(&self, block: &Block) -> bool {
        let rest = self.text[block.range.clone()].trim_start_matches(['#', '*', '-', ' ']).strip_prefix("For ");
        rest.is_some_and(|rest| !is_universal(rest))
    }

    /// What `block` says of the blocks under it. In a paragraph, only the last sentence introduces them.
    pub(super) fn label(&self, block: &Block) -> Signals<Setting> {
        *block.label.get_or_init(|| {
            let text = self.ending(block);
            let last_sentence = text.rsplit_once(". ").filter(|_| block.kind == Kind::Paragraph);
            Setting::find(last_sentence.map_or(text, |(_, last)| last))
        })
    }
}

/// Where each line of `range` starts, but for the first.
fn line_starts(text: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    let start = range.start;
    text[range].match_indices('\n').map(move |(at, _)| start + at + 1)
}

/// The kind of block that its author meant `line` to start: it has a number, a bar or a bold label at its head.
fn new_point(line: &str) -> Option<Kind> {
    if starts_with_number(line) {
        Some(Kind::Item)
    } else if line.starts_with('|') {
        Some(Kind::Row)
    } else {
        (line.starts_with("**") && (line.contains(":**") || line.contains("**:"))).then_some(Kind::Paragraph)
    }
}

fn starts_with_number(text: &str) -> bool {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    after_digits.len() < text.len() && [". ", ") ", "、"].iter().any(|mark| after_digits.starts_with(mark))
}
