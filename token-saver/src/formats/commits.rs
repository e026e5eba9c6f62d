//! Git's log. Each commit's heading becomes one line, with a short hash and an author's address only the first time.

use foldhash::HashSet;

use super::{Page, Role, Source};

/// With fewer commits than this, the log was probably asked for to get one commit's whole hash.
const MIN_COMMITS: usize = 4;
/// Git takes the start of a hash for the whole, and this much is unique in all but the largest projects.
const SHORT_HASH: usize = 10;

pub(super) fn find(page: &mut Page, _: &Source) {
    let commits: Vec<_> = (0..page.len()).filter_map(|at| Some((at, hash_and_names(page.open(at)?)?))).collect();
    if commits.len() < MIN_COMMITS {
        return;
    }
    let mut authors = HashSet::default();
    for (at, (hash, names)) in commits {
        let merge = page.open(at + 1).filter(|line| line.starts_with("Merge: "));
        let start = at + 1 + usize::from(merge.is_some());
        let field = |at, name| page.open(at)?.strip_prefix(name).map(str::trim_ascii_start);
        let (Some(author), Some(date)) = (field(start, "Author:"), field(start + 1, "Date:")) else { continue };
        let author = if authors.insert(author) { author } else { author.split(" <").next().unwrap_or(author) };
        let merge = merge.map(|line| format!(" {line}")).unwrap_or_default();
        page.add(at..start + 2, Role::Essential, format!("{}{names} {author}, {date}{merge}\n", &hash[..SHORT_HASH]));

        for at in start + 2..page.run_end(start + 2, |line| line.is_empty() || line.starts_with("    ")) {
            let line = page.text(at..at + 1);
            page.add(at..at + 1, Role::Content, if line.trim_ascii().is_empty() { "" } else { &line[3..] });
        }
    }
}

/// The hash of a line like `commit 1a2b… (HEAD -> main)`, and what follows it.
fn hash_and_names(line: &str) -> Option<(&str, &str)> {
    let (hash, names) = line.strip_prefix("commit ")?.split_at_checked(40)?;
    (hash.bytes().all(|byte| byte.is_ascii_hexdigit()) && (names.is_empty() || names.starts_with(' ')))
        .then_some((hash, names))
}
