//! Reading from a text which skills it loads or lists.
//!
//! A heading or a path only suggests a skill. It counts as loaded when its whole body is found there too, so a
//! summary that quotes a heading, or a read of half a file, loads nothing.

use std::collections::BTreeSet;

use foldhash::HashMap;
use memchr::memmem;
use serde_json::Value;

use super::Message;
use crate::text::without_tags;
use crate::{Digest, Library, SkillId};

/// Checks texts against skills' bodies, reading each body once.
pub(super) struct Reader<'a> {
    pub(super) library: &'a Library,
    bodies: HashMap<SkillId, Option<(Digest, String)>>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        Self { library, bodies: HashMap::default() }
    }

    /// The skills whose whole body is in `message`. One has its body's digest if the copy plainly starts and ends
    /// where that body does. Otherwise it may be a copy of an earlier, longer version.
    pub(super) fn whole_bodies(&mut self, message: Message<'_>) -> Vec<(SkillId, Option<Digest>)> {
        let mut found = Vec::new();
        for (skill, below) in headings(self.library, message.text) {
            found.extend(self.check(skill, |body| below.strip_prefix(body.trim()).map(ends_a_body)));
        }
        for skill in opened_files(self.library, message) {
            found.extend(self.check(skill, |body| lines_within(message.text, body)));
        }
        found
    }

    /// `find` says whether a body is there, and if so whether it is there exactly.
    fn check(&mut self, skill: SkillId, find: impl Fn(&str) -> Option<bool>) -> Option<(SkillId, Option<Digest>)> {
        let read = || self.library.body(skill).ok().map(|body| (Digest::of(&body), body));
        let (digest, body) = self.bodies.entry(skill).or_insert_with(read).as_ref()?;
        Some((skill, find(body)?.then_some(*digest)))
    }
}

/// Whether `rest` starts with what closes a block or a part of a frame.
fn ends_a_body(rest: &str) -> bool {
    let rest = rest.trim_start();
    ["</skill", "--- Skill ", "--- Notes ---", "<!-- /pi-skill"].iter().any(|end| rest.starts_with(end))
}

pub(super) fn concerns_a_skill(library: &Library, message: Message<'_>) -> bool {
    headings(library, message.text).next().is_some() || !opened_files(library, message).is_empty()
}

/// The skills whose [listing](crate::Skill::listing) is a line of `text`.
pub(super) fn listings<'a>(library: &'a Library, text: &'a str) -> impl Iterator<Item = SkillId> + 'a {
    lines_starting(text, "- ").filter_map(|(line, _)| {
        let (name, shown) = line.split_once(": ")?;
        let skill = library.find(name)?;
        let shown = shown.trim_end_matches('…');
        (!shown.is_empty() && without_tags(library[skill].description()).starts_with(shown)).then_some(skill)
    })
}

/// Each line of `text` that starts with `prefix`, less that prefix, and all the text below it.
fn lines_starting<'a>(text: &'a str, prefix: &'static str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let starts_a_line = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    memmem::find_iter(text.as_bytes(), prefix).filter(starts_a_line).map(move |at| {
        let rest = &text[at + prefix.len()..];
        rest.split_once('\n').unwrap_or((rest, ""))
    })
}

/// The skills that a line of `text` announces, each with the text where its body would start. Such a line opens a
/// `<skill name="…">` block, ours or a host's, or a part of an inline reference's frame.
fn headings<'a>(library: &'a Library, text: &'a str) -> impl Iterator<Item = (SkillId, &'a str)> {
    let blocks = lines_starting(text, "<skill").filter_map(|(line, below)| {
        // Pi's own block has this line between the tag and the body.
        let after_preface = below.strip_prefix("References are relative to ").and_then(|rest| rest.split_once('\n'));
        Some((line.split_once(" name=\"")?.1.split_once('"')?.0, after_preface.map_or(below, |(_, body)| body)))
    });
    let frames = lines_starting(text, "--- Skill ")
        .filter_map(|(line, below)| Some((line.split_once(" (references relative to ")?.0, below)));
    blocks.chain(frames).filter_map(|(name, below)| Some((library.find(name)?, below.trim_start())))
}

/// The skills whose file a tool may have opened: its call names the file, or its result starts with the frontmatter.
fn opened_files(library: &Library, message: Message<'_>) -> BTreeSet<SkillId> {
    /// Frontmatter starts a file, and nearly always starts with the name.
    const HEAD_BYTES: usize = 512;
    let arguments = message.call.and_then(|call| call.input.as_object()).into_iter().flat_map(|input| input.values());
    let mut skills = BTreeSet::new();
    for (folder, file) in arguments.filter_map(Value::as_str).flat_map(markdown_paths) {
        // In a command line, only the last word before the slash is the folder.
        let last_word = folder.rsplit([' ', '"', '\'']).next().unwrap_or(folder);
        skills.extend(library.in_file(folder, file).iter().chain(library.in_file(last_word, file)));
    }
    let head = &message.text[..message.text.floor_char_boundary(HEAD_BYTES)];
    if head.lines().next().is_some_and(|line| line.trim_end().ends_with("---")) {
        let names = head.lines().filter_map(|line| line.split_once("name:"));
        skills.extend(names.filter_map(|(_, name)| library.find(name.trim().trim_matches(['"', '\'']))));
    }
    skills
}

/// The last folder and the file name of each path to a Markdown file in a tool's argument.
fn markdown_paths(argument: &str) -> impl Iterator<Item = (&str, &str)> {
    let pieces = argument.split(['/', '\\']);
    pieces.clone().zip(pieces.skip(1)).filter_map(|(folder, rest)| {
        let extension = rest.as_bytes().windows(3).position(|bytes| bytes.eq_ignore_ascii_case(b".md"))?;
        Some((folder, &rest[..extension + 3]))
    })
}

/// `None` unless the lines of `body` all end lines of `text`, in order, for a tool may have numbered them. Otherwise,
/// whether `text` has no other words from its frontmatter to its end.
fn lines_within(text: &str, body: &str) -> Option<bool> {
    let has_words = |text: &str| text.contains(char::is_alphabetic);
    let mut shown = text.lines().map(str::trim_end);
    let (mut is_exact, mut has_begun) = (true, false);
    for line in body.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        let margin = shown.find_map(|at| {
            let margin = at.strip_suffix(line);
            if margin.is_none() {
                is_exact = !has_begun && at.ends_with("---") || is_exact && !has_words(at);
            }
            margin
        })?;
        (is_exact, has_begun) = (is_exact && !has_words(margin), true);
    }
    Some(is_exact && !shown.any(has_words))
}
