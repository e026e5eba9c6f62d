//! The sentence around a mention.

use std::ops::Range;

use super::mention::Mention;

/// How far a sentence is followed on each side of a mention. It keeps the work linear on a text with no full stop.
const REACH_BYTES: usize = 300;
/// What stands for each mention in a sentence, so that no skill's name is read as a word of it.
pub(super) const PLACEHOLDER: &str = "SKILLNAME";

#[derive(Debug)]
pub(super) struct Sentence {
    /// The sentence before this one in its block, if any.
    pub(super) previous: String,
    pub(super) before: String,
    pub(super) after: String,
}

impl Sentence {
    /// The sentence of `mentions[at]`, which is in the `block` of `text`.
    pub(super) fn around(text: &str, block: &Range<usize>, mentions: &[Mention], at: usize) -> Self {
        let own = &mentions[at].range;
        let start = text.ceil_char_boundary(own.start.saturating_sub(REACH_BYTES)).max(block.start).min(own.start);
        let end = text.floor_char_boundary(own.end + REACH_BYTES).min(block.end).max(own.end);
        let earlier = &mentions[mentions[..at].partition_point(|other| other.range.start < start)..at];
        let left = masked(text, start..own.start, earlier);
        let mut after = masked(text, own.end..end, &mentions[at + 1..]);
        let first_end = ends(&after).next();
        after.truncate(first_end.unwrap_or(after.len()));
        let (previous, current) = ends(&left).fold((0, 0), |(_, last), end| (last, end));
        Self { previous: left[previous..current].to_owned(), before: left[current..].to_owned(), after }
    }
}

/// The `range` of `text`, with a placeholder for each of `mentions` and without the targets of links.
fn masked(text: &str, range: Range<usize>, mentions: &[Mention]) -> String {
    let mut masked = String::with_capacity(range.len());
    let mut at = range.start;
    let inside = mentions.iter().take_while(|mention| mention.range.start < range.end);
    for mention in inside.filter(|mention| mention.form > super::mention::Form::Word) {
        if mention.range.start >= at && mention.range.end <= range.end {
            masked.extend([&text[at..mention.range.start], PLACEHOLDER]);
            at = mention.range.end;
        }
    }
    masked.push_str(&text[at..range.end]);
    masked.replace("](SKILLNAME)", "]")
}

/// Where each sentence of `text` ends.
fn ends(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['.', '!', '?', '。', '！', '？']).filter_map(|(at, mark)| {
        let rest = text[at + mark.len()..].trim_start_matches(['*', '"', ')']);
        let is_abbreviation = ["e.g", "i.e", "vs", "etc", "cf"].iter().any(|short| text[..at].ends_with(short));
        let is_list_number = text[..at].trim_start().bytes().all(|byte| byte.is_ascii_digit());
        let is_end = !mark.is_ascii() || rest.starts_with(char::is_whitespace) && !is_abbreviation && !is_list_number;
        is_end.then_some(text.len() - rest.len())
    })
}
