//! Box-drawing characters, which cost several tokens each. A tree becomes indentation, and a long rule a short one.

use super::{Page, Role, Source};

/// A tree with fewer branches than this is not worth changing.
const MIN_BRANCHES: usize = 8;
/// How many characters of a rule are kept.
const SHORT_RULE: usize = 3;

pub(super) fn find(page: &mut Page, source: &Source) {
    if source.is_search {
        return;
    }
    page.scan(|page, at, line| {
        if line.is_ascii() {
            return None;
        }
        let end = page.run_end(at, |line| split_branch(line).is_some());
        if end - at >= MIN_BRANCHES {
            for at in at..end {
                let (drawing, name) = split_branch(page.text(at..at + 1))?;
                page.add(at..at + 1, Role::Content, " ".repeat(drawing.chars().count() / 2) + name);
            }
        } else if line.starts_with(is_rule)
            || line.ends_with(is_rule) && line.starts_with(char::is_lowercase) && !line.contains(": ")
        {
            page.add(at..at + 1, Role::Content, with_short_rules(page.text(at..at + 1)));
        }
        Some(end)
    });
}

/// The drawing and the name of a line like `│   ├── name`.
fn split_branch(line: &str) -> Option<(&str, &str)> {
    let name = line.trim_start_matches([' ', '\u{a0}', '│', '├', '└', '─', '┬']);
    let drawing = &line[..line.len() - name.len()];
    (drawing.ends_with("─ ") || drawing.ends_with("┬ ")).then_some((drawing, name))
}

fn is_rule(letter: char) -> bool {
    matches!(letter, '⎯' | '─' | '━' | '═')
}

fn with_short_rules(line: &str) -> String {
    let mut length = 0;
    let is_kept = |&letter: &char| {
        length = if is_rule(letter) { length + 1 } else { 0 };
        length <= SHORT_RULE
    };
    line.chars().filter(is_kept).collect()
}
