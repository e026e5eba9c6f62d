//! Loading skills: the text that gives the model a bundle.

use std::borrow::Borrow;

use skill_core::text::{shorten, without_tags};
use skill_core::{Context, Diagnostic, Error, SkillId};

use crate::bundle::{self, Bundle};

/// A skill that is a table of contents points at dozens of others, and its body already names them all.
const MAX_RELATED: usize = 12;
/// The most names in any other note, which keeps it short when a graph is huge.
const MAX_NAMED: usize = 40;
/// A missing skill's name comes from someone's text, and may be anything.
const MAX_MISSING_NAME_CHARS: usize = 80;

/// The text that gives the model the skills `roots` and all that they require, by the resolver of `cx`.
///
/// Each body comes in a [block](skill_core::Skill::block). After them come notes, one line each, on what the model
/// already has, what did not fit, what is missing, cycles and related skills. A manual-only skill is named only if it
/// is loaded. Every skill that is named is [offered](Context::offer), so that the model may load it.
///
/// A body that the model already has is left out, unless `resend` is set. Set it when the text goes to a script, which
/// has none of what the model has.
///
/// # Errors
///
/// Fails if one of `roots` cannot be read, or if the resolver fails.
pub fn load(roots: &[SkillId], resend: bool, cx: &mut Context) -> Result<String, Error> {
    let has = |skill, body: &str| !resend && cx.has_body(skill, body);
    let bundle = bundle::gather(cx.library(), cx.services().resolver(), roots, bundle::BUDGET_BYTES, &has)?;
    let mut parts: Vec<String> = bundle.skills.iter().map(|(skill, body)| cx.library()[*skill].block(body)).collect();
    parts.extend(notes(&bundle, cx));
    Ok(parts.join("\n\n"))
}

/// The lines that follow the bodies, if there are any.
fn notes(bundle: &Bundle, cx: &mut Context) -> Option<String> {
    let over_budget: Vec<_> = bundle.over_budget.iter().copied().filter(|&skill| cx.is_visible(skill)).collect();
    let is_news = |&skill: &SkillId| cx.is_visible(skill) && !cx.is_loaded(skill);
    let related: Vec<_> = bundle.related.iter().copied().filter(is_news).collect();
    let sent = bundle.skills.iter().map(|(skill, _)| skill);
    let left_out = over_budget.iter().take(MAX_NAMED).chain(related.iter().take(MAX_RELATED));
    sent.clone().chain(&bundle.present).chain(left_out).for_each(|&skill| cx.offer(skill));

    for &skill in &bundle.withheld {
        let handle = cx.library().handle(skill);
        cx.warn(Diagnostic::new(format!("a loaded skill asks for a manual-only one; load it with /skill:{handle}")));
    }

    let library = cx.library();
    let names =
        |skills: &[SkillId], most| list(skills.iter().map(|&skill| library[skill].name()).collect(), ", ", most);
    // A skill with a folder says in its block where its files are.
    let has_files_but_no_folder =
        |&skill: &SkillId| library[skill].folder().is_none() && library.files(skill).is_ok_and(|it| !it.is_empty());
    let with_files: Vec<_> = sent.copied().filter(has_files_but_no_folder).collect();
    let files_label = format!(
        "Paths in these skills are relative to the skill, and are not on disk. To read one, call {} with name and file",
        cx.tool_names().load
    );
    let withheld = if bundle.withheld.is_empty() { "" } else { "ask the user for it" };
    let missing = bundle.missing.iter().filter(|name| library.find(name).is_none_or(|skill| cx.is_visible(skill)));
    let missing = missing.map(|name| without_tags(&shorten(name, MAX_MISSING_NAME_CHARS)).into_owned());
    let cycles = bundle.cycles.iter().map(|cycle| names(cycle, MAX_NAMED));
    let lines = [
        (files_label.as_str(), names(&with_files, MAX_NAMED)),
        ("Already loaded earlier in this conversation, and unchanged", names(&bundle.present, MAX_NAMED)),
        ("Also required, left out for size (load each when you reach it)", names(&over_budget, MAX_NAMED)),
        ("Required, but not installed or not readable", list(missing.collect(), ", ", MAX_NAMED)),
        ("A required skill can be loaded only by the user", withheld.to_owned()),
        ("These require one another", list(cycles.collect(), "; ", MAX_NAMED)),
        ("Related skills, not loaded", names(&related, MAX_RELATED)),
    ];
    let lines = lines.iter().filter(|(_, names)| !names.is_empty()).map(|(label, names)| format!("{label}: {names}."));
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

/// The first `most` of `items`, and a count of the rest.
fn list<T: Borrow<str>>(items: Vec<T>, separator: &str, most: usize) -> String {
    match items.split_at(items.len().min(most)) {
        (shown, []) => shown.join(separator),
        (shown, rest) => format!("{} and {} more", shown.join(separator), rest.len()),
    }
}
