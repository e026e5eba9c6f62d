//! Changing one thing in the user's `skill-cue.json`, and leaving the rest as the user wrote it.

use std::fmt;
use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use skill_core::fs::{parse_settings, read_text, write_atomically};
use skill_core::text::one_line;
use skill_core::{Diagnostic, Error, Library, SkillId};

use super::Settings;
use crate::select_skills;

/// A change to how some skills are cued or gated. It displays as its effect, to follow the skills' names and a colon.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Correction {
    /// Never cue them, and let them gate nothing.
    Mute,
    /// Undo [`Mute`](Self::Mute).
    Unmute,
    /// Find them for prompts like this one.
    Example(String),
    /// Cue them for every prompt that matches this [pattern](crate::Pattern).
    Trigger(String),
    /// Make these calls wait until the model has read them. See [`ReadBeforeUse`](crate::ReadBeforeUse).
    Gate {
        /// The tools that wait.
        tools: Vec<String>,
        /// Globs that narrow the gate to some files.
        paths: Vec<String>,
        /// Commands, such as `git commit`, that narrow the gate.
        commands: Vec<String>,
    },
    /// Remove their examples, triggers and gates.
    Forget,
}

impl Correction {
    /// Reads the settings in `source`, makes this correction for `skills`, and saves the result in `target`, which is
    /// usually the same file. The caller keeps other writers out meanwhile.
    ///
    /// # Errors
    ///
    /// Fails, and saves nothing, if the file cannot be understood or written, or if the correction would add a fault to
    /// it, such as a pattern that is not valid.
    #[doc(hidden)]
    pub fn save(&self, library: &Library, skills: &[SkillId], source: &Path, target: &Path) -> Result<(), Error> {
        let faults = |text: &str| -> Result<_, Error> {
            Ok(Settings::default().merge(&parse_settings(source, text)?.unwrap_or_default()))
        };
        let old = read_text(source)?.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| "{}".to_owned());
        let old_faults = faults(&old)?;
        let new = self.rewrite(&old, library, skills).map_err(|cause| Error::File(cause.in_file(source)))?;
        match faults(&new)?.into_iter().find(|fault| !old_faults.contains(fault)) {
            Some(fault) => Err(Error::File(Diagnostic::new(format!("a fault in the correction: {}", fault.cause)))),
            None => write_atomically(target, new.as_bytes()),
        }
    }

    fn rewrite(&self, text: &str, library: &Library, skills: &[SkillId]) -> Result<String, Diagnostic> {
        let mut file = File(serde_json::from_str(text).map_err(|error| Diagnostic::new(error.to_string()))?);
        let names = || skills.iter().map(|&skill| library[skill].name());
        match self {
            Self::Mute => file.change("mute", |muted: &mut Value| add(muted, names()))?,
            Self::Unmute => file.change("mute", |muted: &mut Value| unmute(muted, library, skills))?,
            Self::Example(prompt) => file.change_entries("examples", library, skills, |it| add(it, [&**prompt]))?,
            Self::Trigger(pattern) => file.change_entries("triggers", library, skills, |it| add(it, [&**pattern]))?,
            Self::Gate { tools, paths, commands } => file.change_entries("gates", library, skills, |gate| {
                if !gate.is_object() {
                    *gate = if gate.is_null() { json!({}) } else { json!({ "tools": gate.take() }) };
                }
                let parts = [("tools", tools), ("paths", paths), ("commands", commands)];
                let mut given = parts.into_iter().filter(|(_, items)| !items.is_empty());
                given.try_for_each(|(part, items)| add(&mut gate[part], items.iter().map(String::as_str)))?;
                // The order of an object's keys would otherwise depend on the features that serde_json is built with.
                gate.sort_all_objects();
                Some(())
            })?,
            Self::Forget => {
                for key in ["examples", "triggers", "gates"] {
                    file.change(key, |entries: &mut Entries| {
                        entries.retain(|name, _| !library.find_typed(name).is_some_and(|it| skills.contains(&it)));
                        Some(())
                    })?;
                }
            }
        }
        Ok(pretty(&file.0) + "\n")
    }
}

/// The keys of the file in their order, each with the exact text of its value.
struct File(IndexMap<String, Box<RawValue>>);

/// A setting's entries by skill. Their order is kept, because the first gate that objects to a call speaks.
type Entries = IndexMap<String, Value>;

impl File {
    /// Changes the value of `key`. `change` returns `None` if the value has a shape that it does not know.
    fn change<T>(&mut self, key: &str, change: impl FnOnce(&mut T) -> Option<()>) -> Result<(), Diagnostic>
    where
        T: Clone + Default + PartialEq + Serialize + DeserializeOwned,
    {
        let rewrite = move || {
            let old: Option<T> = self.0.get(key).map_or(Some(None), |text| serde_json::from_str(text.get()).ok())?;
            let (mut new, old) = (old.clone().unwrap_or_default(), old.unwrap_or_default());
            change(&mut new)?;
            if new != old {
                self.0.insert(key.to_owned(), RawValue::from_string(pretty(&new).replace('\n', "\n  ")).ok()?);
            }
            Some(())
        };
        rewrite()
            .ok_or_else(|| Diagnostic::new(format!("`{key}` does not have the usual shape; mend it by hand first")))
    }

    /// Changes each skill's entry under `key`. The user may have spelt the name in another way.
    fn change_entries(
        &mut self,
        key: &str,
        library: &Library,
        skills: &[SkillId],
        change: impl Fn(&mut Value) -> Option<()>,
    ) -> Result<(), Diagnostic> {
        self.change(key, |entries: &mut Entries| {
            let written: foldhash::HashMap<_, _> =
                entries.keys().filter_map(|name| Some((library.find_typed(name)?, name.clone()))).collect();
            let name = |skill: &SkillId| written.get(skill).map_or(library[*skill].name(), String::as_str).to_owned();
            skills.iter().try_for_each(|skill| change(entries.entry(name(skill)).or_default()))
        })
    }
}

fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default()
}

/// The items of `list`, which may also be a lone text or absent.
fn items(list: &mut Value) -> Option<&mut Vec<Value>> {
    match list {
        Value::Null => *list = json!([]),
        Value::String(_) => *list = json!([list.take()]),
        _ => {}
    }
    list.as_array_mut()
}

/// Adds to `list` those `texts` that it lacks.
fn add<'a>(list: &mut Value, texts: impl IntoIterator<Item = &'a str>) -> Option<()> {
    let items = items(list)?;
    let mut known: foldhash::HashSet<_> = items.iter().filter_map(Value::as_str).map(str::to_owned).collect();
    items.extend(texts.into_iter().filter(|&text| known.insert(text.to_owned())).map(Value::from));
    Some(())
}

/// An entry that mutes other skills as well, such as a glob, gives way to the names of those others.
fn unmute(muted: &mut Value, library: &Library, skills: &[SkillId]) -> Option<()> {
    let skills: foldhash::HashSet<_> = skills.iter().copied().collect();
    let items = items(muted)?;
    for entry in std::mem::take(items) {
        let selected = entry.as_str().map(|pattern| select_skills(library, pattern)).unwrap_or_default();
        let (freed, others): (Vec<_>, Vec<_>) = selected.into_iter().partition(|skill| skills.contains(skill));
        // The name of one of the others may also mean a skill that is being freed.
        // A shadowed skill is no other skill to the user, but the copy that another host lists.
        let others =
            others.into_iter().filter(|skill| skill.index() < library.len()).map(|skill| library[skill].name());
        let others = others.filter(|name| !library.find_all(name).any(|skill| skills.contains(&skill)));
        if freed.is_empty() { items.push(entry) } else { items.extend(others.map(Value::from)) }
    }
    Some(())
}

impl fmt::Display for Correction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mute => f.write_str("muted, so never cued. A search still finds it."),
            Self::Unmute => f.write_str("no longer muted."),
            Self::Example(prompt) => write!(f, "now found for prompts like \"{}\".", one_line(prompt)),
            Self::Trigger(pattern) => write!(f, "now cued when a prompt matches /{}/.", one_line(pattern)),
            Self::Gate { tools, paths, commands } => {
                let phrase =
                    |kind, items: &[String]| (!items.is_empty()).then(|| format!("{kind} {}", items.join(", ")));
                let narrowed: Vec<_> =
                    phrase("work on", paths).into_iter().chain(phrase("running", commands)).collect();
                let narrowed = (!narrowed.is_empty()).then(|| narrowed.join(" or "));
                let calls: Vec<_> = phrase("calls of", tools).into_iter().chain(narrowed).collect();
                write!(f, "must now be read before {}.", one_line(&calls.join(", but only for ")))
            }
            Self::Forget => f.write_str("its examples, triggers and gates are removed."),
        }
    }
}
