//! Reading the text of a `SKILL.md` as its author meant it.
//!
//! Each top-level key of the frontmatter is read alone, so a fault in one never costs another.

mod split;
mod value;
mod yaml;

use std::borrow::Cow;

use foldhash::HashSet;

#[cfg(feature = "fs")]
pub(crate) use self::split::body;
use crate::name::clean_name;
use crate::text::shorten;
use crate::{Diagnostic, Skill};

/// The longest description that the Agent Skills format allows, and so the longest that is drawn from a body.
const MAX_DRAWN_DESCRIPTION: usize = 1024;

pub(crate) struct Parsed<'a> {
    pub(crate) skill: Skill,
    pub(crate) body: &'a str,
    /// Whether the frontmatter has a description.
    #[cfg_attr(not(feature = "fs"), allow(dead_code))]
    pub(crate) is_described: bool,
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
    for entry in split::entries(&file) {
        let mut report = |cause: &str| {
            diagnostics.push(Diagnostic::new(format!("`{}` {cause}", shorten(entry.key, 60))).at_line(entry.line));
        };
        let key = entry.key.to_lowercase().replace(['-', '_'], "");
        if !seen.insert(key.clone()) {
            report("is repeated; the last one counts");
        }
        match key.as_str() {
            "name" => name = clean_name(&value::prose(value::without_comment(entry.value), &mut report)),
            "description" => description = value::prose(entry.value, &mut report),
            "whentouse" => when_to_use = value::prose(entry.value, &mut report),
            "disablemodelinvocation" => manual = value::switch(entry.value, &mut report),
            _ => others.push((entry.key, value::any(entry.value, &mut report))),
        }
    }

    let is_described = !description.trim().is_empty();
    if !is_described {
        description = shorten(&first_paragraph(file.body), MAX_DRAWN_DESCRIPTION).into_owned();
        diagnostics.push(Diagnostic::new("no description; the first paragraph stands in for it").at_line(1));
    }
    let name = if name.is_empty() { default_name } else { &name };
    let skill = Skill::new(name, &description).with_when_to_use(&when_to_use).with_manual(manual);
    let skill = others.into_iter().fold(skill, |skill, (key, value)| skill.with_key(key, value));
    Parsed { skill, body: file.body, is_described, diagnostics }
}

/// The first paragraph of prose, or failing that the first heading.
fn first_paragraph(body: &str) -> String {
    let mut in_code = false;
    let is_prose = |line: &str| {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        in_code ^= is_fence;
        let is_markup = ["#", "<", "![", "[![", "|"].iter().any(|start| line.starts_with(start));
        !(in_code || is_fence || is_markup) && line.contains(char::is_alphanumeric)
    };
    let lines = body.lines().map(str::trim);
    let marked = lines.clone().zip(lines.clone().map(is_prose));
    let paragraph: Vec<_> = marked.skip_while(|line| !line.1).take_while(|line| line.1).map(|line| line.0).collect();
    match paragraph.is_empty() {
        true => lines.filter_map(|line| line.strip_prefix('#')).next().unwrap_or("").trim_start_matches('#').to_owned(),
        false => paragraph.join(" "),
    }
}
