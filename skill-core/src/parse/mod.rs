//! Reading the text of a `SKILL.md` as its author meant it.
//!
//! Each top-level key of the frontmatter is read alone, so a fault in one never costs another. Frontmatter that is
//! not written as one key to a line, such as JSON, is first rewritten that way.

mod manual;
mod split;
mod value;
mod yaml;

use std::borrow::Cow;

use foldhash::HashSet;

#[cfg(feature = "fs")]
pub(crate) use self::{manual::forbids_implicit_invocation, split::body};
use crate::markdown::{self, Kind};
use crate::name::clean_name;
use crate::text::shorten;
use crate::{Diagnostic, Skill};

/// The longest description that the Agent Skills format allows, and so the longest that is drawn from a body.
const MAX_DRAWN_DESCRIPTION: usize = 1024;

#[cfg_attr(not(feature = "fs"), allow(dead_code))]
pub(crate) struct Parsed<'a> {
    pub(crate) skill: Skill,
    pub(crate) body: &'a str,
    /// Whether the frontmatter has a description.
    pub(crate) is_described: bool,
    /// Whether it has a name.
    pub(crate) is_named: bool,
    /// Whether it opens and closes as it should.
    pub(crate) has_both_fences: bool,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

/// `text` with `\n` for every kind of line end.
pub(crate) fn with_plain_newlines(text: Cow<'_, str>) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text,
    }
}

/// Reads `text`, whose line ends are plain. The skill is called `default_name` unless the frontmatter names it.
pub(crate) fn skill_file<'a>(text: &'a str, default_name: &str) -> Parsed<'a> {
    let file = split::file(text);
    let mut diagnostics = Vec::from_iter(file.fault.map(|fault| Diagnostic::new(fault).at_line(1)));

    let (mut name, mut description, mut when_to_use, mut manual) = (String::new(), String::new(), String::new(), false);
    let mut others = Vec::new();
    let mut seen = HashSet::default();
    let rewritten = yaml::one_key_to_a_line(file.frontmatter);
    for entry in split::entries(rewritten.as_deref().unwrap_or(file.frontmatter), file.first_line) {
        let mut report = |cause: &str| {
            diagnostics.push(Diagnostic::new(format!("`{}` {cause}", shorten(entry.key, 60))).at_line(entry.line));
        };
        let key = plain_key(entry.key);
        if !seen.insert(key.clone()) {
            report(if key == manual::KEY {
                "is repeated; any true counts"
            } else {
                "is repeated; the last one counts"
            });
        }
        match key.as_str() {
            "name" => name = clean_name(&value::prose(value::without_comment(entry.value), &mut report)),
            "description" => description = value::prose(entry.value, &mut report),
            "whentouse" => when_to_use = value::prose(entry.value, &mut report),
            manual::KEY => manual |= value::switch(entry.value, &mut report),
            _ => others.push((entry.key, value::any(entry.value, &mut report))),
        }
    }

    let is_described = !description.trim().is_empty();
    if !is_described {
        description = shorten(&first_paragraph(file.body), MAX_DRAWN_DESCRIPTION).into_owned();
        diagnostics.push(Diagnostic::new("no description; the first paragraph stands in for it").at_line(1));
    }
    let is_named = !name.is_empty();
    let name = if is_named { &name } else { default_name };
    let manual = manual || manual::is_set_anywhere(text);
    let skill = Skill::new(name, &description).with_when_to_use(&when_to_use).with_manual(manual);
    let skill = others.into_iter().fold(skill, |skill, (key, value)| skill.with_key(key, value));
    Parsed { skill, body: file.body, is_described, is_named, has_both_fences: file.fault.is_none(), diagnostics }
}

/// A key without its case and its word separators.
fn plain_key(key: &str) -> String {
    key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// The first paragraph of prose, or failing that the first heading.
fn first_paragraph(body: &str) -> String {
    let lines: Vec<_> = markdown::lines(body).map(|(kind, line)| (kind, line.trim())).collect();
    let is_prose = |&&(kind, line): &&(Option<Kind>, &str)| {
        let is_markup = ["<", "![", "[![", "|"].iter().any(|start| line.starts_with(start));
        matches!(kind, Some(Kind::Paragraph | Kind::Item)) && !is_markup && line.contains(char::is_alphanumeric)
    };
    let paragraph: Vec<_> =
        lines.iter().skip_while(|line| !is_prose(line)).take_while(is_prose).map(|it| it.1).collect();
    let heading = lines.iter().find(|(kind, _)| matches!(kind, Some(Kind::Heading(_))));
    match heading.filter(|_| paragraph.is_empty()) {
        Some((_, heading)) => heading.trim_start_matches('#').to_owned(),
        None => paragraph.join(" "),
    }
}
