//! The sentence around a mention.

use std::ops::Range;

use super::lexicon::plain;
use super::mention::{Form, Mention};

/// How far a sentence is followed on each side of a mention. It keeps the work linear on a text with no full stop.
const REACH_BYTES: usize = 300;
/// What stands for another mention, so that no skill's name is read as a word of the sentence.
const PLACEHOLDER: &str = " SKILLNAME ";

#[derive(Debug)]
pub(super) struct Sentence {
    /// The text of its block before it.
    pub(super) earlier: String,
    /// Its words before the mention, less the remarks in brackets that are over by then.
    pub(super) before: String,
    /// Its words after the mention.
    pub(super) after: String,
    /// The text of its block after it.
    pub(super) later: String,
}

impl Sentence {
    /// The sentence of `mentions[at]`, which is in the `block` of `text`. A semicolon ends one too.
    pub(super) fn around(text: &str, block: &Range<usize>, mentions: &[Mention], at: usize) -> Self {
        let own = &mentions[at].range;
        let start = text.ceil_char_boundary(own.start.saturating_sub(REACH_BYTES)).max(block.start).min(own.start);
        let end = text.floor_char_boundary(own.end + REACH_BYTES).min(block.end).max(own.end);
        let nearby = &mentions[mentions[..at].partition_point(|other| other.range.start < start)..at];
        let mut earlier = masked(text, start..own.start, nearby);
        let before = earlier.split_off(ends(&earlier).last().unwrap_or(0));
        let mut after = masked(text, own.end..end, &mentions[at + 1..]);
        let first_end = ends(&after).next();
        let later = after.split_off(first_end.unwrap_or(after.len()));
        Self { earlier, before: without_remarks(&before), after, later }
    }

    /// Whether the mention is inside quotation marks that hold more than its name.
    pub(super) fn is_quoted(&self) -> bool {
        let left = self.earlier.chars().chain(self.before.trim_end_matches('"').chars());
        left.filter(|c| matches!(c, '"' | '“' | '”')).count() % 2 == 1
    }

    /// Whether the sentence is a question, or follows one.
    pub(super) fn is_question_or_answer(&self) -> bool {
        self.after.ends_with(['?', '？']) || self.earlier.trim_end_matches('*').ends_with('?')
    }

    /// Whether the sentence is held up as a sample, as after "Good:" or "A bad prompt:".
    pub(super) fn is_sample(&self) -> bool {
        let label = match self.before.split_once(':') {
            Some((label, _)) => label,
            None => self.before.split(' ').find(|word| word.contains(char::is_alphabetic)).unwrap_or_default(),
        };
        plain(label).split(' ').any(|word| word == "good" || word == "bad")
    }

    /// Whether the mention is inside an HTML comment that opened earlier in its block.
    pub(super) fn is_commented_out(&self) -> bool {
        let left = [self.earlier.as_str(), &self.before].concat();
        left.rfind("<!--") > left.rfind("-->") && (self.after.contains("-->") || self.later.contains("-->"))
    }

    /// Whether the mention is the first thing in its block.
    pub(super) fn is_headed_by_mention(&self) -> bool {
        self.earlier.is_empty() && !self.before.contains(char::is_alphabetic)
    }
}

/// The `range` of `text`, with a placeholder for each of `mentions`.
fn masked(text: &str, range: Range<usize>, mentions: &[Mention]) -> String {
    let mut masked = String::with_capacity(range.len());
    let mut at = range.start;
    let inside = mentions.iter().take_while(|mention| mention.range.start < range.end);
    for mention in inside.filter(|mention| mention.form > Form::Word) {
        if mention.range.start >= at && mention.range.end <= range.end {
            masked.extend([&text[at..mention.range.start], PLACEHOLDER]);
            at = mention.range.end;
        }
    }
    masked.push_str(&text[at..range.end]);
    masked
}

/// `text` less each closed pair of round brackets, unless that makes the step optional.
fn without_remarks(text: &str) -> String {
    let remark_end = |piece: &str| {
        let (remark, _) = piece.split_once([')', '）'])?;
        let is_hedge = ["if ", "when ", "only ", "optional"].iter().any(|word| remark.to_lowercase().starts_with(word));
        (!is_hedge).then_some(remark.len())
    };
    let mut pieces = text.split(['(', '（']);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |kept, piece| kept + "(" + &piece[remark_end(piece).unwrap_or(0)..])
}

/// Where each sentence of `text` ends.
fn ends(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices(['.', '!', '?', ';', '。', '！', '？', '；']).filter_map(|(at, mark)| {
        let rest = text[at + mark.len()..].trim_start_matches(['*', '"', ')']);
        let is_abbreviation = ["e.g", "i.e", "vs", "etc", "cf"].iter().any(|short| text[..at].ends_with(short));
        let is_list_number = at > 0 && text[..at].trim_start_matches([' ', '#']).parse::<u8>().is_ok();
        let is_end = !mark.is_ascii() || rest.starts_with(char::is_whitespace) && !is_abbreviation && !is_list_number;
        is_end.then_some(text.len() - rest.len())
    })
}
