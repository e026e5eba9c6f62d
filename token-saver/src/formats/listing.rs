//! Lists of paths. A folder is written once, with the names in it on the line below.

use super::text::{hash, indent, is_path, split_path};
use super::{Page, Role, Source};

/// With fewer names in a row than this, their folder is cheaper to repeat than to put in a heading.
const MIN_NAMES: usize = 4;

pub(super) fn find(page: &mut Page, _: &Source) {
    page.scan(|page, at, line| {
        let (folder, _) = split_listed(line)?;
        let end = page.run_end(at, |line| split_listed(line).is_some_and(|(other, _)| other == folder));
        if end - at >= MIN_NAMES {
            page.add(at..at, Role::Essential, format!("{folder}:\n"));
            for at in at..end {
                let name = &page.open(at)?[folder.len()..];
                page.add(
                    at..at + 1,
                    Role::Entry(hash(folder)),
                    [" ", name, if at + 1 == end { "\n" } else { "" }].concat(),
                );
            }
        }
        Some(end)
    });
}

/// The folder, with any indentation, and the name of a line that is only a path.
fn split_listed(line: &str) -> Option<(&str, &str)> {
    let (folder, name) = is_path(line.trim_ascii_start()).then(|| split_path(line))?;
    (folder.len() > indent(line) && !name.contains([':', '('])).then_some((folder, name))
}
