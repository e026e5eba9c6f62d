//! Reading from a text which skills it loads or lists.
//!
//! A tag or a path only suggests a skill. The skill counts as loaded when its whole body is found there too. So a
//! summary that quotes a tag, or a read of half a file, loads nothing.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Message;
use crate::text::{without_invisibles, without_tags};
use crate::wire::{Match, announcements, lines_starting};
use crate::{Digest, Library, SkillId};

/// How much of a text is searched for a `name:` line. Frontmatter starts a file, and nearly always starts with the name.
const HEAD_BYTES: usize = 512;

/// How Claude Code and OpenCode name the folder of a skill that they load.
const FOLDER_LINE: &str = "Base directory for this skill: ";

/// Checks texts against skills' bodies, reading each body once.
pub(super) struct Reader<'a> {
    pub(super) library: &'a Library,
    /// `None` for a body that cannot be read.
    bodies: HashMap<SkillId, Option<Body>>,
}

struct Body {
    digest: Digest,
    /// As the skill's file has it.
    written: String,
    /// As a block has it, with the skill's folder filled in.
    sent: String,
}

impl<'a> Reader<'a> {
    pub(super) fn new(library: &'a Library) -> Self {
        Self { library, bodies: HashMap::default() }
    }

    /// The skills whose whole body is in `message`. Each comes with its body's digest if the copy is
    /// [exact](Match::Exact).
    pub(super) fn whole_bodies(&mut self, message: Message<'_>) -> Vec<(SkillId, Option<Digest>)> {
        let library = self.library;
        let mut found = Vec::new();
        for announcement in announcements(message.text) {
            if let Some(skill) = library.find(announcement.name) {
                found.extend(
                    self.check(skill, |body| announcement.find(&body.sent).max(announcement.find(&body.written))),
                );
            }
        }
        for skill in opened_files(library, message) {
            // A body has lost its invisible characters, and a file that a host's tool read has not.
            found.extend(self.check(skill, |body| find_lines(&without_invisibles(message.text.into()), &body.written)));
        }
        found
    }

    /// The size of the body of a `skill` that has been found in a text.
    pub(super) fn body_bytes(&self, skill: SkillId) -> usize {
        self.bodies.get(&skill).and_then(Option::as_ref).map_or(0, |body| body.written.len())
    }

    /// Looks for the body of `skill` with `find`.
    fn check(&mut self, skill: SkillId, find: impl Fn(&Body) -> Option<Match>) -> Option<(SkillId, Option<Digest>)> {
        let read = || {
            let written = self.library.body(skill).ok()?;
            let sent = self.library[skill].with_folder_filled_in(&written).into_owned();
            Some(Body { digest: Digest::of(&written), written, sent })
        };
        let body = self.bodies.entry(skill).or_insert_with(read).as_ref()?;
        Some((skill, (find(body)? == Match::Exact).then_some(body.digest)))
    }
}

/// Whether `message` announces a skill's body or comes from a skill's file, whole or not.
pub(super) fn concerns_a_skill(library: &Library, message: Message<'_>) -> bool {
    announcements(message.text).any(|announcement| library.find(announcement.name).is_some())
        || !opened_files(library, message).is_empty()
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

/// The skills whose file a tool may have opened: its call names the file, or its result names the folder or starts
/// with the frontmatter.
fn opened_files(library: &Library, message: Message<'_>) -> BTreeSet<SkillId> {
    let mut skills = BTreeSet::new();
    if let Some(call) = message.call {
        for path in call.action().paths() {
            let mut parts = path.rsplit(['/', '\\']);
            if let (Some(file), Some(folder)) = (parts.next(), parts.next()) {
                skills.extend(library.in_file(folder, file));
            }
        }
    }
    for (folder, _) in lines_starting(message.text, FOLDER_LINE) {
        skills.extend(library.in_file(folder.trim_end().rsplit(['/', '\\']).next().unwrap_or(folder), "SKILL.md"));
    }
    let head = &message.text[..message.text.floor_char_boundary(HEAD_BYTES)];
    if head.lines().next().is_some_and(|line| line.trim_end().ends_with("---")) {
        let names = head.lines().filter_map(|line| line.split_once("name:"));
        skills.extend(names.filter_map(|(_, name)| library.find(name.trim().trim_matches(['"', '\'']))));
    }
    skills.retain(|&skill| library.contains(skill));
    skills
}

/// Whether `text` shows all the lines of `body`, in order. A line may have a margin before it, as when a tool numbers
/// the lines. The match is exact if there are no other words from the end of the frontmatter to the end of `text`.
fn find_lines(text: &str, body: &str) -> Option<Match> {
    let has_words = |text: &str| text.contains(char::is_alphabetic);
    let mut shown_lines = text.lines().map(str::trim_end);
    let (mut has_other_words, mut has_begun) = (false, false);
    for line in body.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        let margin = loop {
            let shown = shown_lines.next()?;
            match shown.strip_suffix(line) {
                Some(margin) => break margin,
                // What came before this line was frontmatter.
                None if !has_begun && shown.ends_with("---") => has_other_words = false,
                None => has_other_words |= has_words(shown),
            }
        };
        has_other_words |= has_words(margin);
        has_begun = true;
    }
    Some(if has_other_words || shown_lines.any(has_words) { Match::WithMore } else { Match::Exact })
}
