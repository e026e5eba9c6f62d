//! Diffs. A hunk stays exactly as it is, because an edit may quote it and white space may be the very change.
//!
//! The one exception is a lock file, where the lines that follow from a package's version are noise.

use std::ops::Range;

use super::text::{indent, split_digits, split_path, starts_with_any};
use super::{Page, Role, Source};

pub(super) fn find(page: &mut Page, _: &Source) {
    let mut is_lock_file = false;
    page.scan(|page, at, line| {
        if let Some(path) = line.strip_prefix("+++ ") {
            is_lock_file = is_lock_file_name(split_path(path.split('\t').next().unwrap_or(path)).1);
        }
        if starts_with_any(line, &["diff --", "+++ "]) {
            page.mark(at..at + 1, Role::Verbatim);
        }
        if !starts_with_any(line, &["@@ -", "@@@ -"]) {
            return None;
        }
        // A word diff, a merge's diff or one that the host cut short does not add up. It runs to the next heading.
        let end = counted_end(page, at, line)
            .unwrap_or_else(|| page.run_end(at + 1, |line| !starts_with_any(line, &["@@ -", "diff --", "commit "])));
        if is_lock_file {
            mark_lock_details(page, at + 1..end);
        }
        for at in at..end {
            if page.open(at).is_some() {
                page.mark(at..at + 1, Role::Verbatim);
            }
        }
        Some(end)
    });
}

/// The end of the hunk whose heading is line `at`, if its lines match the counts in that heading.
fn counted_end(page: &Page, at: usize, heading: &str) -> Option<usize> {
    let count = |range: &str| match split_digits(range.get(1..)?)?.1.strip_prefix(',') {
        Some(count) => count.parse::<usize>().ok(),
        None => Some(1),
    };
    let mut ranges = heading.split(' ').skip(1);
    let (mut old, mut new) = (count(ranges.next()?)?, count(ranges.next()?)?);
    let mut end = at + 1;
    while old > 0 || new > 0 {
        match page.open(end)?.bytes().next() {
            None | Some(b' ') => (old, new) = (old.checked_sub(1)?, new.checked_sub(1)?),
            Some(b'-') => old = old.checked_sub(1)?,
            Some(b'+') => new = new.checked_sub(1)?,
            Some(b'\\') => {}
            Some(_) => return None,
        }
        end += 1;
    }
    Some(end)
}

fn is_lock_file_name(name: &str) -> bool {
    name.ends_with(".lock") || matches!(name, "package-lock.json" | "npm-shrinkwrap.json")
}

/// Marks what is added or removed together with a package's version, such as its checksum and its dependencies.
fn mark_lock_details(page: &mut Page, hunk: Range<usize>) {
    // The sign and the indentation of the version that the lines at hand follow.
    let mut version = None;
    for at in hunk {
        let (sign, text) = page.open(at).and_then(|line| line.split_at_checked(1)).unwrap_or_default();
        let key = text.trim_start_matches([' ', '"']).split([' ', '"', ':']).next().unwrap_or_default();
        let depth = indent(text);
        version = version.filter(|&(of, least)| of == sign && depth >= least && key != "name");
        if key == "version" && matches!(sign, "+" | "-") {
            version = Some((sign, depth));
        } else if version.is_some() {
            page.mark(at..at + 1, Role::Noise);
        }
    }
}
