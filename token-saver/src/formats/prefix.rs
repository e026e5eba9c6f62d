//! Labels that stand before many lines in a row, such as a date or a task's name. Each is written once.

use super::text::split_first_word;
use super::{MARK, Page, Role, Source};

/// The note that states a label costs about as much as this many bytes, so the label's repeats must be more.
const MIN_SAVING: usize = 120;

pub(super) fn find(page: &mut Page, source: &Source) {
    if source.is_search {
        return;
    }
    page.scan(|page, at, line| {
        let saving = |&(length, end): &(usize, usize)| (end - at - 1) * length;
        // Looking only a little way ahead finds the label of this stretch, and keeps the time linear.
        let reach = |length| {
            (at..at + 16).find(|&at| !page.is(at, |other| other.starts_with(&line[..length]))).unwrap_or(at + 16)
        };
        let best = label_ends(line).map(|length| (length, reach(length))).max_by_key(saving);
        let label = &line[..best.filter(|best| saving(best) >= MIN_SAVING)?.0];
        let end = page.run_end(at, |other| other.starts_with(label));
        page.add(
            at..at,
            Role::Essential,
            format!("{MARK}the next {} lines start with: {}]\n", end - at, label.trim_ascii_end()),
        );
        for at in at..end {
            page.add(at..at + 1, Role::Content, &page.text(at..at + 1)[label.len()..]);
        }
        Some(end)
    });
}

/// Where each of the labels at a line's start ends, with the space after it.
///
/// A label is a date, a time, a word in brackets, or a field that ends in a colon or a tab. Ordinary words are not, so
/// that a message is never split.
fn label_ends(line: &str) -> impl Iterator<Item = usize> {
    let is_label = |word: &&str| {
        let is_stamp =
            word.starts_with(|first: char| first.is_ascii_digit()) && word.matches(['-', ':', '/']).count() >= 2;
        word.len() > 2
            && (word.ends_with('\t') || word.ends_with(' ') && (is_stamp || is_task_label(word.trim_ascii_end())))
    };
    line.split_inclusive([' ', '\t']).take(4).take_while(is_label).scan(0, |end, word| {
        *end += word.len();
        Some(*end)
    })
}

/// A line without the name that a runner of several tasks puts before it, like `web:test:` or `[lint:go]`.
pub(super) fn without_task_label(line: &str) -> &str {
    split_first_word(line).filter(|(label, _)| is_task_label(label)).map_or(line, |(_, rest)| rest)
}

fn is_task_label(word: &str) -> bool {
    let name = word.strip_suffix(':').or_else(|| word.strip_prefix('[')?.strip_suffix(']'));
    name.is_some_and(|name| name.contains(':') && name.ends_with(char::is_alphabetic))
}
