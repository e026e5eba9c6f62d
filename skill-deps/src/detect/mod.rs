//! Finding the skills that a skill's text names, and how much it needs each.
//!
//! A *mention* is one place where the text names another skill. The work has three steps:
//!
//! 1. [`mention`] finds the mentions, and notes how each name is written.
//! 2. [`features`] reads the sentence around a mention, and the headings and list items above it.
//! 3. [`rules`] holds one ordered table. The first rule that fits those features decides.
//!
//! To teach the detector a new phrase, add it to [`words`]. To change a decision, edit the table.

mod blocks;
mod features;
mod grammar;
mod keys;
mod lexicon;
mod mention;
mod names;
mod rules;
mod sentence;
mod words;

use std::sync::OnceLock;

use foldhash::HashMap;
use serde::Serialize;
use skill_core::{Library, SkillId};

use self::blocks::Blocks;
use self::features::Features;
use self::names::Names;

/// A text that names a skill more often than this is data, and reading each sentence of it would stall a load.
const MAX_MENTIONS_JUDGED: usize = 256;

/// How much one skill needs another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[doc(hidden)]
pub enum Need {
    /// The other skill is optional, conditional, an alternative, or an earlier or later stage. It is only named.
    Related,
    /// Following the skill always takes the other's instructions, so both are loaded.
    Required,
}

/// The skill that a name stands for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Installed(SkillId),
    /// The name of a skill that cannot be had.
    Missing(String),
}

/// What a skill's text says of one other skill.
#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) target: Target,
    pub(crate) need: Need,
    /// The name of the rule that decided.
    pub(crate) rule: &'static str,
}

pub(crate) struct Detector {
    library: Library,
    names: OnceLock<Names>,
}

impl Detector {
    pub(crate) fn new(library: Library) -> Self {
        Self { library, names: OnceLock::new() }
    }

    /// What `skill` points at, each once, in order of mention. A missing skill is here only if it is required.
    pub(crate) fn detect(&self, skill: SkillId, body: &str) -> Vec<Finding> {
        let names = self.names.get_or_init(|| Names::new(self.library.clone()));
        // A description helps to choose a skill, and gives no orders.
        let in_description = read(self.library[skill].description(), names, skill).into_iter().map(|finding| Finding {
            need: Need::Related,
            rule: "in the description",
            ..finding
        });
        let in_keys = keys::declared(&self.library[skill], |name| names.resolve_listed(name, skill));
        let mut findings = strongest_of_each(read(body, names, skill).into_iter().chain(in_description).chain(in_keys));
        findings.retain(|finding| match finding.target {
            Target::Installed(other) => other != skill,
            Target::Missing(_) => finding.need == Need::Required,
        });
        findings
    }
}

/// A finding for each mention in `text` that the rules take for a reference.
fn read(text: &str, names: &Names, from: SkillId) -> Vec<Finding> {
    let text = &mention::with_forward_slashes(text);
    let mentions = mention::find(text, names, from);
    if mentions.is_empty() {
        return Vec::new();
    }
    let blocks = Blocks::new(text);
    let mut counts: HashMap<&Target, usize> = HashMap::default();
    let mut findings = Vec::new();
    for (at, mention) in mentions.iter().enumerate() {
        let count = *counts.entry(&mention.target).and_modify(|count| *count += 1).or_insert(1);
        if count <= MAX_MENTIONS_JUDGED
            && let Some(features) = Features::of(&mentions, at, &blocks)
        {
            let rule = rules::first_for(&features);
            findings.extend(rule.need.map(|need| Finding { target: mention.target.clone(), need, rule: rule.name }));
        }
    }
    findings
}

/// For each target, the first of its findings with the greatest need.
fn strongest_of_each(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut strongest: Vec<Finding> = Vec::new();
    let mut places: HashMap<Target, usize> = HashMap::default();
    for finding in findings {
        let at = *places.entry(finding.target.clone()).or_insert(strongest.len());
        match strongest.get_mut(at) {
            Some(known) if known.need < finding.need => *known = finding,
            Some(_) => {}
            None => strongest.push(finding),
        }
    }
    strongest
}
