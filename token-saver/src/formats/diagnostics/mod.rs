//! The findings of compilers and linters. Each distinct one is shown once, with every place where it occurs.

mod finding;

use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use self::finding::Finding;
use super::text::{hash, split_digits};
use super::{MARK, Page, Role, Source};

pub(super) fn find(page: &mut Page, source: &Source) {
    // Each group holds the findings that say the same.
    let (mut groups, mut index) = (Vec::<Vec<Finding>>::new(), HashMap::default());
    let mut heading = "";
    page.scan(|page, at, line| {
        if !line.starts_with(' ') {
            heading = line;
        }
        let finding = Finding::read(page, source, at, heading)?;
        let (group, end) = (*index.entry(identity(page, &finding)).or_insert(groups.len()), finding.lines.end);
        match groups.get_mut(group) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
        Some(end)
    });

    let mut families = HashSet::default();
    for group in &groups {
        let first = &group[0];
        page.mark(first.lines.start..first.body, Role::Essential);
        // One excerpt shows what a warning is about. Another that differs only in the name it quotes adds nothing.
        if families.insert(family(first.message)) || first.is_error() {
            mark_body(page, first);
        } else {
            page.mark(first.body..first.lines.end, Role::Noise);
        }
        add_other_places(page, group);
    }
    absorb_emptied_headings(page, &groups);
}

/// What two findings share if they say the same: the message and, for an error, the labels and notes under it.
fn identity(page: &Page, finding: &Finding) -> u64 {
    let is_remark = |line: &&str| finding.is_error() && split_digits(line.trim_ascii_start()).is_none();
    let remarks = (finding.body..finding.lines.end).filter_map(|at| page.open(at)).filter(is_remark);
    let words = remarks.map(without_pointers).chain([finding.message]).flat_map(str::split_ascii_whitespace);
    words.fold(0, |so_far, word| hash((so_far, word)))
}

/// What two messages share if they differ only in the names that they quote.
fn family(message: &str) -> u64 {
    message.split(['`', '\'', '"', '‘', '’']).step_by(2).fold(0, |so_far, piece| hash((so_far, piece)))
}

fn without_pointers(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '|', '^', '~', '-', '+', '_', '/'])
}

/// Keeps a finding's excerpt and notes, but for empty gutters and the link to the rule's page.
fn mark_body(page: &mut Page, finding: &Finding) {
    for at in finding.body..finding.lines.end {
        if page.is(at, |line| line.trim_ascii_start() == "|" || line.contains("= help: for further information visit"))
        {
            page.absorb(at..at + 1);
        } else {
            page.mark(at..at + 1, Role::Content);
        }
    }
}

/// Replaces all of a group but the first finding by a list of their places.
fn add_other_places(page: &mut Page, group: &[Finding]) {
    let (mut places, mut last_path) = (String::new(), "");
    for finding in &group[1..] {
        let path = if std::mem::replace(&mut last_path, finding.path) == finding.path { "" } else { finding.path };
        let _ = write!(places, " {path}:{}", finding.number);
        page.absorb(finding.lines.clone());
    }
    if !places.is_empty() {
        let end = group[0].lines.end - usize::from(page.text(group[0].lines.clone()).ends_with("\n\n"));
        page.add(end..end, Role::Essential, format!("{MARK}also{places}]\n"));
    }
}

/// Leaves out the heading of a file whose findings are all listed elsewhere, with the blank line after them.
fn absorb_emptied_headings(page: &mut Page, groups: &[Vec<Finding>]) {
    let shown: HashSet<&str> = groups.iter().map(|group| group[0].path).collect();
    let listed = groups.iter().flatten().filter(|finding| finding.is_under_heading && !shown.contains(finding.path));
    for Finding { lines, path, .. } in listed {
        if page.is(lines.start.wrapping_sub(1), |above| above == *path) {
            page.absorb(lines.start - 1..lines.start);
        }
        if page.is(lines.end, str::is_empty) {
            page.absorb(lines.end..lines.end + 1);
        }
    }
}
