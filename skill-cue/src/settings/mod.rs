//! `skill-cue.json`: the settings of cues and gates.

#[cfg(feature = "fs")]
mod edit;
#[cfg(feature = "fs")]
mod file;

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::{Map, Value};
use skill_core::text::{loose_json_words, shorten};
use skill_core::{Diagnostic, Gate, Library, Query, SkillId, name_key};

#[cfg(feature = "fs")]
pub use self::edit::Correction;
use crate::{Pattern, ReadBeforeUse, select_skills};

const KEYS: [&str; 8] = ["enabled", "verbose", "maxSkills", "threshold", "mute", "triggers", "gates", "examples"];
/// The keys whose entries a project may add to. It may set no other.
const PROJECT_KEYS: [&str; 4] = ["mute", "triggers", "gates", "examples"];
const MAX_STRONG_SKILLS: f64 = 10.0;
/// With the limit on a pattern's length, this bounds the time to check a file's triggers.
const MAX_PATTERNS: usize = 256;
/// Each gate may block twice, so this bounds how long a project's file can hold a tool up.
const MAX_GATES: usize = 100;
/// Examples are indexed at start-up.
const MAX_EXAMPLE_BYTES: usize = 1 << 20;
/// A file with more faults than this is best mended a few at a time.
const MAX_DIAGNOSTICS: usize = 20;

/// How cues and gates behave. Start from the default and set fields, or [merge](Self::merge) files into it.
///
/// Skills are named as people type them: case and word separators may differ. No text from here reaches the model.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Whether cues, and the [`gates`](Self::gates), are on when a conversation starts.
    pub enabled: bool,
    /// Whether the host should show each cue to the user as well.
    pub verbose: bool,
    /// The most skills that one cue tells the model to load.
    pub max_skills: usize,
    /// How hard a cue is to earn, between 0 and 1. See [`Query::threshold`].
    pub threshold: f32,
    /// Skills that are never cued and never gate. An entry may also be a [glob or a pack](select_skills).
    pub mute: Vec<String>,
    /// Skills, each with a pattern that makes it a strong match.
    pub triggers: Vec<(String, Pattern)>,
    /// The calls that wait until the model has read a skill. The first gate that objects to a call speaks.
    pub gates: Vec<ReadBeforeUse>,
    /// Prompts that a skill should be found for, by its name. They are for whoever builds the router.
    pub examples: BTreeMap<String, Vec<String>>,
    /// The skills that a project mutes. Unlike [`mute`](Self::mute), this leaves the user's triggers and gates in force.
    project_mute: Vec<String>,
    /// How many of the gates, at the end, are a project's.
    pub(crate) project_gates: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: true,
            verbose: false,
            max_skills: 3,
            threshold: Query::DEFAULT_THRESHOLD,
            mute: Vec::new(),
            triggers: Vec::new(),
            gates: Vec::new(),
            examples: BTreeMap::new(),
            project_mute: Vec::new(),
            project_gates: 0,
        }
    }
}

impl Settings {
    /// What the file is called, in the host's own folder and in a project's.
    pub const FILE_NAME: &str = "skill-cue.json";

    /// Takes each valid key of a file's object in place of the present value, and reports each invalid one. Mutes are
    /// only ever added, and count even when their key or their list is misspelt.
    pub fn merge(&mut self, object: &Map<String, Value>) -> Vec<Diagnostic> {
        let mut faults = Faults::default();
        for (key, value) in object.iter().filter(|(_, value)| !value.is_null()) {
            if let Err(expected) = self.set(key, value, &mut faults) {
                faults.add(key, format_args!("must be {expected}; ignored"));
            }
        }
        faults.0
    }

    /// Adds the mutes, triggers, gates and examples in the object of a project's file, and reports all else in it.
    ///
    /// A project may be a stranger's clone. So it can remove nothing that the user chose, and its triggers may not use
    /// lookaround or backreferences, which can be slow.
    #[doc(hidden)]
    pub fn add_project(&mut self, object: &Map<String, Value>) -> Vec<Diagnostic> {
        let mut project = Self::default();
        let mut faults = Faults(project.merge(object));
        for key in KEYS.iter().filter(|key| !PROJECT_KEYS.contains(key) && object.contains_key(**key)) {
            faults.add(key, "is ignored in a project's file, which can only add; set it in your own");
        }
        let muted: HashSet<_> = project.mute.iter().map(|name| name_key(name)).collect();
        for (skill, pattern) in project.triggers.into_iter().filter(|(skill, _)| !muted.contains(&name_key(skill))) {
            match pattern.backtracks() {
                true => faults.add(&format!("triggers.{skill}"), "drops a pattern with lookaround or a backreference"),
                false => self.triggers.push((skill, pattern)),
            }
        }
        project.gates.retain(|gate| !muted.contains(&name_key(gate.name())));
        self.project_gates += project.gates.len();
        self.gates.extend(project.gates);
        for (skill, prompts) in project.examples {
            self.examples.entry(skill).or_default().extend(prompts);
        }
        self.project_mute.extend(project.mute);
        faults.0
    }

    /// The names that the user or a project has muted.
    pub(crate) fn all_mutes(&self) -> impl Iterator<Item = &String> {
        self.mute.iter().chain(&self.project_mute)
    }

    /// The skills that ranking must not cue. A name mutes every skill that answers to it, so that installing another of
    /// the same name cannot take the mute away.
    pub(crate) fn muted(&self, library: &Library) -> HashSet<SkillId> {
        self.all_mutes().flat_map(|name| select_skills(library, name)).collect()
    }

    /// The skills whose triggers and gates are off too.
    pub(crate) fn muted_by_user(&self, library: &Library) -> HashSet<SkillId> {
        self.mute.iter().flat_map(|name| select_skills(library, name)).collect()
    }

    fn set(&mut self, key: &str, value: &Value, faults: &mut Faults) -> Result<(), &'static str> {
        let by_skill = || value.as_object().ok_or("an object with skills' names as its keys");
        match key {
            "enabled" => self.enabled = value.as_bool().ok_or("true or false")?,
            "verbose" => self.verbose = value.as_bool().ok_or("true or false")?,
            "maxSkills" => {
                let count = value.as_f64().map(f64::floor).filter(|count| (1.0..=MAX_STRONG_SKILLS).contains(count));
                self.max_skills = count.ok_or("a number from 1 to 10")? as usize;
            }
            "threshold" => {
                let threshold = value.as_f64().map(|number| number as f32).filter(|&at| at > 0.0 && at < 1.0);
                self.threshold = threshold.ok_or("a number above 0 and below 1")?;
            }
            "mute" => {
                let names = value.as_array().and_then(|_| texts(key, value, faults));
                if names.is_none() && !value.is_string() {
                    faults.add(key, "must be a list of skills' names; every name in it is muted");
                }
                self.mute.extend(names.unwrap_or_else(|| names_in(value)));
            }
            "triggers" => self.triggers = triggers(by_skill()?, faults),
            "gates" => self.gates = gates(by_skill()?, faults),
            "examples" => self.examples = examples(by_skill()?, faults),
            _ => {
                if let Some(meant) = meant_key(key) {
                    faults.add(key, format_args!("is not a setting; write `{meant}`"));
                    self.mute.extend(if meant == "mute" { names_in(value) } else { Vec::new() });
                }
            }
        }
        Ok(())
    }
}

/// The setting that `key` is, or is one slip away from.
pub(super) fn meant_key(key: &str) -> Option<&'static str> {
    let plain = |key: &str| key.replace(['_', '-'], "").trim_end_matches('s').to_lowercase();
    KEYS.into_iter().find(|known| strsim::osa_distance(&plain(known), &plain(&shorten(key, 40))) <= 1)
}

/// Every word of a `value` that should have been a list of names.
fn names_in(value: &Value) -> Vec<String> {
    loose_json_words(&value.to_string()).map(str::to_owned).collect()
}

#[derive(Default)]
struct Faults(Vec<Diagnostic>);

impl Faults {
    fn add(&mut self, key: &str, cause: impl std::fmt::Display) {
        match self.0.len() {
            ..MAX_DIAGNOSTICS => self.0.push(Diagnostic::new(format!("`{}` {cause}", shorten(key, 100)))),
            MAX_DIAGNOSTICS => self.0.push(Diagnostic::new("more faults follow; mend these first")),
            _ => {}
        }
    }
}

/// The texts of a list, or a lone text.
fn texts(key: &str, value: &Value, faults: &mut Faults) -> Option<Vec<String>> {
    let items = if value.is_string() { std::slice::from_ref(value) } else { value.as_array()? };
    let texts = items.iter().filter_map(Value::as_str).filter(|text| !text.trim().is_empty());
    let texts: Vec<_> = texts.map(str::to_owned).collect();
    if texts.len() < items.len() {
        faults.add(key, "has an item that is empty or not a text; that item is ignored");
    }
    Some(texts)
}

/// Like [`texts`], for one skill's entry, which is empty if it is invalid.
fn entry(key: &str, value: &Value, faults: &mut Faults) -> Vec<String> {
    texts(key, value, faults).unwrap_or_else(|| {
        faults.add(key, "must be a list of texts; ignored");
        Vec::new()
    })
}

fn triggers(by_skill: &Map<String, Value>, faults: &mut Faults) -> Vec<(String, Pattern)> {
    let (mut triggers, mut tried) = (Vec::new(), 0);
    for (skill, value) in by_skill {
        let key = format!("triggers.{}", shorten(skill, 100));
        for source in entry(&key, value, faults) {
            tried += 1;
            if tried > MAX_PATTERNS {
                faults.add("triggers", "has more than the limit of 256 patterns; the rest are ignored");
                return triggers;
            }
            match source.parse() {
                _ if source.contains('\u{8}') => {
                    faults.add(&key, r"drops a pattern with a backspace: in JSON, write \\b")
                }
                _ if source.starts_with('/')
                    && ["/i", "/g", "/gi", "/ig"].iter().any(|flags| source.ends_with(flags)) =>
                {
                    faults.add(
                        &key,
                        r"drops a pattern written as /…/i: leave out the slashes, or start with \/ to match one",
                    )
                }
                Ok(pattern) => triggers.push((shorten(skill, 400).into_owned(), pattern)),
                Err(error) => faults.add(&key, format_args!("drops /{}/: {error}", shorten(&source, 60))),
            }
        }
    }
    triggers
}

fn gates(by_skill: &Map<String, Value>, faults: &mut Faults) -> Vec<ReadBeforeUse> {
    if by_skill.len() > MAX_GATES {
        faults.add("gates", "has more than the limit of 100 skills; the rest are ignored");
    }
    by_skill.iter().take(MAX_GATES).filter_map(|(skill, value)| gate(skill, value, faults)).collect()
}

/// One skill's gate: an object with `tools`, `paths` and `commands`, or only the list of tools.
fn gate(skill: &str, value: &Value, faults: &mut Faults) -> Option<ReadBeforeUse> {
    let [tools, paths, commands] = ["tools", "paths", "commands"].map(|part| {
        let list = if value.is_object() { value.get(part) } else { (part == "tools").then_some(value) };
        list.map(|list| entry(&format!("gates.{skill}.{part}"), list, faults)).unwrap_or_default()
    });
    for error in paths.iter().filter_map(|glob| crate::gates::matcher(glob).err()) {
        faults.add(&format!("gates.{skill}.paths"), format_args!("has a glob that is not valid: {}", error.kind()));
    }
    if tools.is_empty() && paths.is_empty() && commands.is_empty() {
        faults.add(&format!("gates.{skill}"), "names no `tools`, `paths` or `commands`; ignored");
        return None;
    }
    Some(ReadBeforeUse::new(skill, tools).paths(paths).commands(commands))
}

fn examples(by_skill: &Map<String, Value>, faults: &mut Faults) -> BTreeMap<String, Vec<String>> {
    let (mut examples, mut bytes) = (BTreeMap::new(), 0);
    for (skill, value) in by_skill {
        let prompts = entry(&format!("examples.{skill}"), value, faults);
        bytes += skill.len() + prompts.iter().map(String::len).sum::<usize>();
        if bytes > MAX_EXAMPLE_BYTES {
            faults.add("examples", "has more than the limit of 1 MiB of text; the rest is ignored");
            break;
        }
        examples.insert(skill.clone(), prompts);
    }
    examples
}
