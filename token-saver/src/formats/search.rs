//! A search's matches. A file's path is written once, above its matches, which keep their indentation and line ends.

use std::borrow::Cow;
use std::fmt::Write;

use super::text::{count_while, drive_length, hash, is_path, split_digits};
use super::{MARK, Page, Role, Source};

/// A longer line than this, in bytes, is minified code or data, and no one reads it whole.
const LONG_LINE: usize = 1000;
/// How many bytes of such a line are shown at its start, and on each side of a word that was sought.
const EXCERPT: usize = 120;

pub(super) fn find(page: &mut Page, source: &Source) {
    page.scan(|page, at, line| {
        let Some((path, _)) = split_match(line).filter(|(_, number)| source.is_search || number.is_some()) else {
            if source.is_search && line.len() > LONG_LINE {
                page.add(at..at + 1, Role::Content, excerpts(page.text(at..at + 1), source));
            }
            return None;
        };
        let is_of_file = |line| split_at_path(line, path).is_some();
        // Lines of context come before the first match, and `--` stands between the pieces of one file.
        let start = (0..at).rfind(|&above| !page.is(above, is_of_file)).map_or(0, |other| other + 1);
        let end = page.run_end(at, |line| is_of_file(line) || line == "--");
        let has_heading = end - start > 1;
        if !has_heading && !source.is_search {
            return None;
        }
        if has_heading {
            let spellings = (start..end).filter_map(|at| Some(split_at_path(page.open(at)?, path)?.0));
            let fullest = spellings.max_by_key(|spelling| spelling.len()).unwrap_or(path);
            page.add(start..start, Role::Essential, format!("{fullest}\n"));
        }
        let file = Role::Entry(hash(path));
        for at in start..end {
            let line = page.text(at..at + 1);
            let text = match split_at_path(line, path).filter(|_| has_heading) {
                Some((_, rest)) if is_numbered(&rest[1..]) => &rest[1..],
                Some((_, rest)) => rest,
                None => line,
            };
            page.add(at..at + 1, file, excerpts(text, source));
        }
        Some(end)
    });
}

/// The path of a line like `src/a.rs:12:text` or `src/a.rs:text`, and its line number if it has one.
pub(crate) fn split_match(line: &str) -> Option<(&str, Option<&str>)> {
    let drive = drive_length(line);
    let (path, rest) =
        line.split_at(drive + count_while(&line.as_bytes()[drive..], |byte| !matches!(byte, b':' | b' ')));
    let rest = rest.strip_prefix(':').filter(|rest| !rest.starts_with("//") || path.contains('.'))?;
    let number = split_digits(rest).filter(|(_, rest)| rest.starts_with(':')).map(|(number, _)| number);
    // In a line of context, like `src/a.rs-12-else:`, the colon belongs to the text.
    let is_context = || path.match_indices('-').any(|(at, _)| is_numbered(&path[at + 1..]));
    (is_path(path) && (number.is_some() || !is_context())).then_some((path, number))
}

/// Splits a match or a line of context from the file at `path` into its spelling of that path and the rest.
///
/// Some hosts make the path of a match relative, and leave that of its context absolute.
fn split_at_path<'a>(line: &'a str, path: &str) -> Option<(&'a str, &'a str)> {
    let is_absolute = line.starts_with('/') && !path.starts_with('/');
    let start =
        if is_absolute { line.find(path).filter(|&at| line[..at].ends_with('/') && is_path(&line[..at]))? } else { 0 };
    let rest = line[start..].strip_prefix(path)?;
    let is_context = || rest.strip_prefix('-').and_then(split_digits).is_some_and(|(_, rest)| rest.starts_with('-'));
    (rest.starts_with(':') && !is_absolute || is_context()).then(|| line.split_at(start + path.len()))
}

fn is_numbered(text: &str) -> bool {
    split_digits(text).is_some_and(|(_, rest)| rest.starts_with([':', '-']))
}

/// A line as it is or, if it is very long, its start and what is around the first of each word that was sought.
fn excerpts<'a>(line: &'a str, source: &Source) -> Cow<'a, str> {
    if line.len() <= LONG_LINE || !source.is_search {
        return line.into();
    }
    let lower = line.to_ascii_lowercase();
    let found =
        source.sought.iter().filter_map(|word| lower.find(&word.to_ascii_lowercase()).map(|at| at..at + word.len()));
    let end = line.trim_end_matches(['\r', '\n']).len();
    let mut windows: Vec<_> = found.map(|word| word.start.saturating_sub(EXCERPT)..word.end + EXCERPT).collect();
    windows.extend([0..EXCERPT, end..line.len()]);
    windows.sort_by_key(|window| window.start);

    let (mut text, mut done) = (String::new(), 0);
    for window in windows {
        let (start, end) =
            (line.floor_char_boundary(window.start).max(done), line.ceil_char_boundary(window.end).max(done));
        if start > done {
            let _ = write!(text, "{MARK}{} bytes]", start - done);
        }
        text += &line[start..end];
        done = end;
    }
    text.into()
}
