//! `git log`: the commits that the task asks about, or else all of them with their headers on one line.

use std::ops::Range;

use foldhash::HashSet;

use crate::engine::sheet::Sheet;
use crate::engine::words::{count_while, starts_with_any};
use crate::engine::{Job, rows};

/// With fewer, each was asked for.
const MIN_COMMITS: usize = 5;
/// Enough of a hash to name a commit in a large repository.
const SHORT_HASH: usize = 10;

pub(super) fn apply(job: &Job, sheet: &mut Sheet) {
    let starts =
        |test: fn(&str) -> bool| (0..sheet.len()).filter(|&at| sheet.open(at).is_some_and(test)).collect::<Vec<_>>();
    let mut commits: Vec<Range<usize>> =
        starts(|line| hash(line).is_some()).into_iter().map(|at| at..sheet.run_end(at + 1, is_in_commit)).collect();
    if commits.is_empty() && is_one_line(sheet.line(0)) {
        commits.extend(starts(is_one_line).into_iter().map(|at| at..at + 1));
    }
    if commits.len() < MIN_COMMITS {
        return;
    }
    let focus = job.mentions();
    let terms: Vec<_> = commits.iter().map(|lines| focus.terms_in(sheet.span(lines.clone()))).collect();
    let (shown, mut authors) = (rows::looked_up(job, &terms), HashSet::default());
    for (index, lines) in commits.into_iter().enumerate() {
        match &shown {
            Some(shown) if shown[index] => {}
            Some(_) => sheet.cut(lines),
            None => join_header(sheet, lines, &mut authors),
        }
    }
}

/// Whether a line is a short hash and a subject.
fn is_one_line(line: &str) -> bool {
    let digits = count_while(line.as_bytes(), u8::is_ascii_hexdigit);
    (7..=12).contains(&digits) && matches!(line.as_bytes()[digits..], [b' ', b'!'..=u8::MAX, ..])
}

/// A commit line's hash, and the branches and tags after it.
fn hash(line: &str) -> Option<(&str, &str)> {
    let (hash, rest) = line.strip_prefix("commit ")?.split_at_checked(40)?;
    (hash.bytes().all(|byte| byte.is_ascii_hexdigit()) && (rest.is_empty() || rest.starts_with(' ')))
        .then_some((hash, rest))
}

fn is_in_commit(line: &str) -> bool {
    const OPENINGS: [&str; 16] = [
        " ",
        "+",
        "-",
        "@@",
        "\\",
        "Author",
        "Date:",
        "Merge:",
        "Commit",
        "diff ",
        "index ",
        "new ",
        "deleted ",
        "rename ",
        "similarity ",
        "Binary ",
    ];
    line.is_empty() || starts_with_any(line, &OPENINGS)
}

/// Puts a commit's hash, author and date on one line. An author's address is given once.
fn join_header<'a>(sheet: &mut Sheet<'a>, lines: Range<usize>, authors: &mut HashSet<&'a str>) {
    let at = lines.start;
    let field = |offset: usize, name| sheet.line(at + offset).strip_prefix(name).map(str::trim_ascii);
    let (Some((hash, names)), Some(author), Some(date)) =
        (hash(sheet.line(at)), field(1, "Author:"), field(2, "Date:"))
    else {
        return;
    };
    let author = if authors.insert(author) { author } else { author.split(" <").next().unwrap_or(author) };
    sheet.regroup(at..at + 3, format_args!("{}{names} {author} {date}", &hash[..SHORT_HASH]));
    for at in (at + 3..lines.end).take_while(|&at| !sheet.line(at).starts_with("diff ")).collect::<Vec<_>>() {
        if sheet.line(at).is_empty() { sheet.absorb(at..at + 1) } else { sheet.keep(at..at + 1) }
    }
}
