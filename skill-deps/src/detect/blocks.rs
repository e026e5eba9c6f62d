//! A Markdown text as paragraphs, list items and rows, each with what it stands under.

use std::cell::OnceCell;
use std::ops::Range;

use super::lexicon::Signals;
use super::words::{Setting, is_universal};
use crate::fence::Fences;

/// Further up than this, a heading says little about a sentence.
const MAX_ANCESTORS: usize = 6;
/// A heading or the end of a list's introduction is no longer.
const MAX_LABEL_BYTES: usize = 240;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Heading { level: usize, is_numbered: bool },
    Paragraph,
    Item { indent: usize, is_numbered: bool },
    Row,
    Code,
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) range: Range<usize>,
    pub(super) kind: Kind,
    /// The list item that holds it, the paragraph that introduces its list, or its heading.
    parent: Option<usize>,
    label: OnceCell<Signals<Setting>>,
}

impl Block {
    pub(super) fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading { .. })
    }

    pub(super) fn is_numbered(&self) -> bool {
        matches!(self.kind, Kind::Item { is_numbered: true, .. } | Kind::Heading { is_numbered: true, .. })
    }
}

pub(super) struct Blocks<'a> {
    pub(super) text: &'a str,
    blocks: Vec<Block>,
}

impl<'a> Blocks<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let mut this = Self { text, blocks: Vec::new() };
        // Skills indent fences inside list items.
        let mut fences = Fences::new(usize::MAX);
        let mut open: Vec<usize> = Vec::new();
        let (mut end, mut after_blank) = (0, true);
        for line in text.split_inclusive('\n') {
            let start = end;
            end += line.len();
            let unquoted = line.trim_start_matches([' ', '\t', '>']);
            let kind = if fences.is_code(unquoted) { Some(Kind::Code) } else { kind_of(line, unquoted) };
            let is_joined = !std::mem::replace(&mut after_blank, kind.is_none());
            let Some(kind) = kind else { continue };
            match this.blocks.last_mut() {
                Some(last) if is_joined && continues(last.kind, kind, unquoted) => last.range.end = end,
                _ => this.push(start..end, kind, line.starts_with([' ', '\t']), &mut open),
            }
        }
        this
    }

    /// Adds a block. `open` holds the blocks that later ones may stand under, outermost first.
    fn push(&mut self, range: Range<usize>, kind: Kind, is_indented: bool, open: &mut Vec<usize>) {
        while open.pop_if(|&mut outer| !self.holds(&self.blocks[outer], kind, is_indented)).is_some() {}
        self.blocks.push(Block { range, kind, parent: open.last().copied(), label: OnceCell::new() });
        open.push(self.blocks.len() - 1);
    }

    fn holds(&self, outer: &Block, inner: Kind, is_indented: bool) -> bool {
        match (outer.kind, inner) {
            (Kind::Heading { level: outer, .. }, Kind::Heading { level, .. }) => outer < level,
            (Kind::Heading { .. }, _) => true,
            (Kind::Item { indent: outer, .. }, Kind::Item { indent, .. }) => outer < indent,
            (Kind::Item { .. }, Kind::Paragraph | Kind::Code | Kind::Row) => is_indented,
            (Kind::Paragraph, Kind::Item { .. } | Kind::Code | Kind::Row) => {
                self.ending(outer).ends_with([':', '：', '*', '?'])
            }
            _ => false,
        }
    }

    fn opening(&self, block: &Block) -> &str {
        let text = &self.text[block.range.clone()];
        &text[..text.floor_char_boundary(MAX_LABEL_BYTES)]
    }

    fn ending(&self, block: &Block) -> &str {
        let text = &self.text[block.range.clone()];
        text[text.ceil_char_boundary(text.len().saturating_sub(MAX_LABEL_BYTES))..].trim_end()
    }

    /// The block that holds the byte at `at`, which must not be white space.
    pub(super) fn at(&self, at: usize) -> Option<&Block> {
        self.blocks.get(self.blocks.partition_point(|block| block.range.end <= at))
    }

    /// What `block` stands under, nearest first. A document's title is left out: it is the skill's topic.
    pub(super) fn ancestors(&self, block: &Block) -> impl Iterator<Item = &Block> {
        let parent = |block: &Block| block.parent.map(|at| &self.blocks[at]);
        let all = std::iter::successors(parent(block), move |block| parent(block));
        all.filter(|block| !matches!(block.kind, Kind::Heading { level: 1, .. }) || block.range.start > 0)
            .take(MAX_ANCESTORS)
    }

    /// Whether `block` opens as "For a PDF:" does.
    pub(super) fn opens_a_case(&self, block: &Block) -> bool {
        let rest = self.opening(block).trim_start_matches(['#', '*', '-', ' ']).strip_prefix("For ");
        rest.is_some_and(|rest| !is_universal(rest))
    }

    /// What `block` says of the blocks under it.
    pub(super) fn label(&self, block: &Block) -> Signals<Setting> {
        *block.label.get_or_init(|| {
            let text = self.ending(block);
            let last_sentence = text.rsplit_once(". ").filter(|_| block.kind == Kind::Paragraph);
            Setting::find(last_sentence.map_or(text, |(_, last)| last))
        })
    }
}

/// The kind of block that `line` would start, or `None` if it is blank.
fn kind_of(line: &str, unquoted: &str) -> Option<Kind> {
    let indent = line.len() - unquoted.len();
    let after_hashes = unquoted.trim_start_matches('#');
    Some(match unquoted.as_bytes() {
        _ if unquoted.trim().is_empty() => return None,
        [b'#', ..] if after_hashes.starts_with(' ') => Kind::Heading {
            level: unquoted.len() - after_hashes.len(),
            is_numbered: starts_with_number(after_hashes.trim_start()),
        },
        [b'|', ..] => Kind::Row,
        [b'-' | b'*' | b'+', b' ', ..] => Kind::Item { indent, is_numbered: false },
        _ if starts_with_number(unquoted) => Kind::Item { indent, is_numbered: true },
        _ => Kind::Paragraph,
    })
}

fn starts_with_number(text: &str) -> bool {
    let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
    after_digits.len() < text.len() && [". ", ") ", "、"].iter().any(|mark| after_digits.starts_with(mark))
}

/// Whether a line of kind `next` carries on the block just above it. One that opens with a bold label does not.
fn continues(last: Kind, next: Kind, line: &str) -> bool {
    let is_labelled = || line.starts_with("**") && (line.contains(":**") || line.contains("**:"));
    match (last, next) {
        (Kind::Code, Kind::Code) => true,
        (Kind::Paragraph | Kind::Item { .. }, Kind::Paragraph) => !is_labelled(),
        _ => false,
    }
}
