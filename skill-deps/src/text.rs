//! A bundle as the model gets it.

use skill_core::text::{shorten, without_tags};
use skill_core::{Bundle, Context, Diagnostic, SkillId};

/// A skill that is a table of contents points at dozens of others, and its body already names them all.
const MAX_RELATED: usize = 12;
/// Keeps a note to one line's worth when a graph is huge.
const MAX_NAMED: usize = 40;
/// A missing skill's name comes from someone's text, and may be anything.
const MAX_MISSING_NAME_CHARS: usize = 80;

/// The text that gives `bundle` to the model: a [block](skill_core::Skill::block) for each body, then a line each for
/// what it already has, what did not fit, what is missing, cycles and related skills.
///
/// A manual-only skill is named only if it is loaded. Every skill that is named is [offered](Context::offer).
pub fn bundle_text(bundle: &Bundle, cx: &mut Context) -> String {
    let mut parts: Vec<String> = bundle.skills.iter().map(|(skill, body)| cx.library()[*skill].block(body)).collect();
    parts.extend(notes(bundle, cx));
    parts.join("\n\n")
}

/// The lines that follow the bodies, if there are any.
pub(crate) fn notes(bundle: &Bundle, cx: &mut Context) -> Option<String> {
    let over_budget: Vec<_> = bundle.over_budget.iter().copied().filter(|&skill| cx.is_visible(skill)).collect();
    let is_news = |&skill: &SkillId| cx.is_visible(skill) && !cx.is_loaded(skill);
    let related: Vec<_> = bundle.related.iter().copied().filter(is_news).collect();
    let loaded = bundle.skills.iter().map(|(skill, _)| skill).chain(&bundle.present);
    for &skill in loaded.chain(over_budget.iter().take(MAX_NAMED)).chain(related.iter().take(MAX_RELATED)) {
        cx.offer(skill);
    }

    for &skill in &bundle.withheld {
        let handle = cx.library().handle(skill);
        cx.warn(Diagnostic::new(format!("a loaded skill asks for a manual-only one; load it with /skill:{handle}")));
    }

    let library = cx.library();
    let withheld = if bundle.withheld.is_empty() { "" } else { "ask the user for it" };
    let names =
        |skills: &[SkillId], most| list(skills.iter().map(|&skill| library[skill].name()).collect(), ", ", most);
    let missing = bundle.missing.iter().filter(|name| library.find(name).is_none_or(|skill| cx.is_visible(skill)));
    let missing = missing.map(|name| without_tags(&shorten(name, MAX_MISSING_NAME_CHARS)).into_owned());
    let cycles = bundle.cycles.iter().map(|cycle| names(cycle, MAX_NAMED));
    let lines = [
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

fn list<T: std::borrow::Borrow<str>>(items: Vec<T>, separator: &str, most: usize) -> String {
    match items.split_at(items.len().min(most)) {
        (shown, []) => shown.join(separator),
        (shown, rest) => format!("{} and {} more", shown.join(separator), rest.len()),
    }
}
