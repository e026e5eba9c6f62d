//! How a skill's body is written for the model, and how it is recognised again in the texts that the model has.
//!
//! There is one format, the *block*, however the skill was asked for:
//!
//! ```text
//! <skill name="charts" folder="/home/ann/skills/charts">
//! Paths in this skill are relative to its folder.
//!
//! Run scripts/plot.py on the figures.
//! </skill>
//! ```
//!
//! The reader accepts more than the writer writes. Hosts write blocks of their own with other attributes, and saved
//! conversations hold bodies under a `--- Skill NAME (references relative to DIR) ---` line.

use std::borrow::Cow;

use memchr::memmem;

use crate::text::path_in_prompt;
use crate::{Digest, Skill};

const OPENER: &str = "<skill";
const CLOSER: &str = "</skill";
const PATHS_LINE: &str = "Paths in this skill are relative to its folder.";
/// What any host's line about paths has in it.
const PATHS_WORDS: &str = " are relative to ";
/// What authors write where they mean the skill's own folder.
const FOLDER_VARIABLES: [&str; 2] = ["{baseDir}", "${CLAUDE_SKILL_DIR}"];

const SECTION_OPENER: &str = "--- Skill ";
const SECTION_NAME_END: &str = " (references relative to ";
/// A section runs to the next one, to the notes, or to the comment that closes them all.
const SECTION_ENDS: [&str; 3] = [SECTION_OPENER, "--- Notes ---", "<!-- /"];

impl Skill {
    /// The `<skill>` block that gives `body` to the model. A [`Context`](crate::Context) that sees it counts the skill
    /// as loaded.
    ///
    /// The block names the skill's folder and says that paths are relative to it. The body is unchanged, except that
    /// `{baseDir}` and `${CLAUDE_SKILL_DIR}` become that folder, or `.` if there is none.
    pub fn block(&self, body: &str) -> String {
        let body = self.with_folder_filled_in(body);
        // A body must not be able to close its own block, so then the tag gets a suffix that the body cannot know.
        let suffix = if body.contains(CLOSER) { format!("-{}", Digest::of(&body)) } else { String::new() };
        let name = self.name();
        match self.folder_in_prompt().map(|folder| folder.replace('"', "&quot;")) {
            Some(folder) => {
                format!(
                    "{OPENER}{suffix} name=\"{name}\" folder=\"{folder}\">\n{PATHS_LINE}\n\n{body}\n{CLOSER}{suffix}>"
                )
            }
            None => format!("{OPENER}{suffix} name=\"{name}\">\n{body}\n{CLOSER}{suffix}>"),
        }
    }

    fn folder_in_prompt(&self) -> Option<String> {
        self.folder().map(|folder| path_in_prompt(&folder.to_string_lossy()))
    }

    /// `body` as its block has it.
    pub(crate) fn with_folder_filled_in<'a>(&self, body: &'a str) -> Cow<'a, str> {
        if !FOLDER_VARIABLES.iter().any(|variable| body.contains(variable)) {
            return body.into();
        }
        let folder = self.folder_in_prompt().unwrap_or_else(|| ".".to_owned());
        let [first, second] = FOLDER_VARIABLES;
        body.split(first).map(|piece| piece.replace(second, &folder)).collect::<Vec<_>>().join(&folder).into()
    }
}

/// The names of the skills whose [blocks](Skill::block) are in `text`, in order. A block inside a body is not counted.
pub fn block_names(text: &str) -> Vec<&str> {
    block_sizes(text).into_iter().map(|(name, _)| name).collect()
}

/// Like [`block_names`], with the bytes that each block holds between its tags.
pub fn block_sizes(mut text: &str) -> Vec<(&str, usize)> {
    let mut blocks = Vec::new();
    while let Some((line, below)) = lines_starting(text, OPENER).next() {
        let suffix = line.split(' ').next().unwrap_or_default();
        let Some((inside, rest)) = below.split_once(&format!("\n{CLOSER}{suffix}>")) else { break };
        blocks.extend(name_in_tag(line).map(|name| (name, inside.len())));
        text = rest;
    }
    blocks
}

/// How a text holds a skill's body.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Match {
    /// It has the whole body and more, so it may be a copy of an earlier, longer version of the skill.
    WithMore,
    /// Its copy plainly starts and ends where the body does.
    Exact,
}

/// A line that announces a skill's body. Whether the body really follows is still to be checked.
pub(crate) struct Announcement<'a> {
    pub(crate) name: &'a str,
    /// All the text below that line.
    below: &'a str,
    /// What may come right after the body.
    ends: &'static [&'static str],
}

impl Announcement<'_> {
    /// Whether the whole of `body` follows.
    pub(crate) fn find(&self, body: &str) -> Option<Match> {
        let after_paths_line = self.below.split_once('\n').filter(|(line, _)| line.contains(PATHS_WORDS));
        let starts = [Some(self.below), after_paths_line.map(|(_, rest)| rest)].into_iter().flatten();
        let rests = starts.filter_map(|start| start.trim_start().strip_prefix(body.trim()));
        let is_end = |rest: &str| self.ends.iter().any(|end| rest.trim_start().starts_with(end));
        rests.map(|rest| if is_end(rest) { Match::Exact } else { Match::WithMore }).max()
    }
}

/// The lines of `text` that announce a skill's body.
pub(crate) fn announcements(text: &str) -> impl Iterator<Item = Announcement<'_>> {
    let blocks = lines_starting(text, OPENER)
        .filter_map(|(line, below)| Some(Announcement { name: name_in_tag(line)?, below, ends: &[CLOSER] }));
    let sections = lines_starting(text, SECTION_OPENER).filter_map(|(line, below)| {
        Some(Announcement { name: line.split_once(SECTION_NAME_END)?.0, below, ends: &SECTION_ENDS })
    });
    blocks.chain(sections)
}

fn name_in_tag(line: &str) -> Option<&str> {
    Some(line.split_once(" name=\"")?.1.split_once('"')?.0)
}

/// Each line of `text` that starts with `prefix`: the rest of that line, and all the text below it.
pub(crate) fn lines_starting<'a>(text: &'a str, prefix: &'static str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let starts_a_line = |&at: &usize| at == 0 || text.as_bytes()[at - 1] == b'\n';
    memmem::find_iter(text.as_bytes(), prefix).filter(starts_a_line).map(move |at| {
        let rest = &text[at + prefix.len()..];
        rest.split_once('\n').unwrap_or((rest, ""))
    })
}
