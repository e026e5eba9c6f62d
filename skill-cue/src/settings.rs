//! `skill-cue.json`.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::{Map, Value};
use skill_core::text::shorten;
use skill_core::{Diagnostic, Library, Query, SkillId};

use crate::Pattern;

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
    /// Skills that are never cued and never gate.
    pub mute: Vec<String>,
    /// Skills, each with a pattern that makes it a strong match.
    pub triggers: Vec<(String, Pattern)>,
    /// Skills, each with the tools that wait until the model has it. The first that objects to a call speaks.
    pub gates: Vec<(String, Vec<String>)>,
    /// Prompts that a skill should be found for, by its name. They are for whoever builds the router.
    pub examples: BTreeMap<String, Vec<String>>,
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
        }
    }
}

impl Settings {
    /// What the file is called, in the host's own folder and in a project's.
    pub const FILE_NAME: &str = "skill-cue.json";

    /// Reads `files` in order over the defaults: the user's, then the project's. A missing file is no fault, and one
    /// that cannot be read is reported and left out.
    #[cfg(feature = "fs")]
    pub fn load(files: impl IntoIterator<Item = impl AsRef<std::path::Path>>) -> (Self, Vec<Diagnostic>) {
        let (mut settings, mut diagnostics) = (Self::default(), Vec::new());
        for file in files {
            match skill_core::fs::read_settings(file.as_ref()) {
                Ok(object) => {
                    let faults = settings.merge(&object.unwrap_or_default());
                    diagnostics.extend(faults.into_iter().map(|fault| fault.in_file(file.as_ref())));
                }
                Err(error) => diagnostics.push(error.into()),
            }
        }
        (settings, diagnostics)
    }

    /// Takes each valid key of a file's object in place of the present value, and reports each invalid one.
    pub fn merge(&mut self, object: &Map<String, Value>) -> Vec<Diagnostic> {
        let mut faults = Faults::default();
        for (key, value) in object.iter().filter(|(_, value)| !value.is_null()) {
            if let Err(expected) = self.set(key, value, &mut faults) {
                faults.add(key, format_args!("must be {expected}; ignored"));
            }
        }
        faults.0
    }

    pub(crate) fn muted(&self, library: &Library) -> HashSet<SkillId> {
        self.mute.iter().filter_map(|name| library.find_typed(name)).collect()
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
            "mute" => self.mute = texts(key, value, faults).ok_or("a list of skills' names")?,
            "triggers" => self.triggers = triggers(by_skill()?, faults),
            "gates" => self.gates = gates(by_skill()?, faults),
            "examples" => self.examples = examples(by_skill()?, faults),
            _ => {
                let known = ["enabled", "verbose", "maxSkills", "threshold", "mute", "triggers", "gates", "examples"];
                let plain = |key: &str| key.replace(['_', '-'], "").trim_end_matches('s').to_lowercase();
                if let Some(meant) =
                    known.into_iter().find(|known| strsim::osa_distance(&plain(known), &plain(&shorten(key, 40))) <= 1)
                {
                    faults.add(key, format_args!("is not a setting; write `{meant}`"));
                }
            }
        }
        Ok(())
    }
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

fn gates(by_skill: &Map<String, Value>, faults: &mut Faults) -> Vec<(String, Vec<String>)> {
    if by_skill.len() > MAX_GATES {
        faults.add("gates", "has more than the limit of 100 skills; the rest are ignored");
    }
    let gate = |(skill, value): (&String, &Value)| {
        let tools = if value.is_object() { &value["tools"] } else { value };
        (skill.clone(), entry(&format!("gates.{skill}.tools"), tools, faults))
    };
    by_skill.iter().take(MAX_GATES).map(gate).filter(|(_, tools)| !tools.is_empty()).collect()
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
