//! Finding the skills that a skill's text names, and how much it needs each.
//!
//! One pass finds the [mentions](mention). Only if there are any is the text cut into [blocks], and each mention
//! [judged](judge) by the [words] of its sentence and of the headings and list items above it.

mod blocks;
mod grammar;
mod judge;
mod keys;
mod lexicon;
mod mention;
mod names;
mod sentence;
mod words;

use std::sync::OnceLock;

use foldhash::HashMap;
use serde::Serialize;
use skill_core::{Library, SkillId};

use self::blocks::Blocks;
use self::names::Names;

/// A text that names a skill more often than this is data, and reading each sentence of it would stall a load.
const MAX_MENTIONS_JUDGED: usize = 256;

/// How much one skill needs another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Need {
    /// It is optional, conditional, an alternative, or an earlier or later stage.
    Related,
    /// Following the one always takes the other's instructions.
    Required,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Installed(SkillId),
    Missing(String),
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
    pub(crate) fn detect(&self, skill: SkillId, body: &str) -> Vec<(Target, Need)> {
        let names = self.names.get_or_init(|| Names::new(self.library.clone()));
        let mut findings = Findings::default();
        for (text, most) in [(body, Need::Required), (self.library[skill].description(), Need::Related)] {
            let mentions = mention::find(text, names, skill);
            if mentions.is_empty() {
                continue;
            }
            let blocks = Blocks::new(text);
            let mut counts: HashMap<&Target, usize> = HashMap::default();
            for (at, mention) in mentions.iter().enumerate() {
                let count = *counts.entry(&mention.target).and_modify(|count| *count += 1).or_insert(1);
                if count <= MAX_MENTIONS_JUDGED
                    && !findings.is_required(&mention.target)
                    && let Some(need) = judge::judge(&mentions, at, &blocks)
                {
                    findings.add(mention.target.clone(), need.min(most));
                }
            }
        }
        for (target, need) in keys::declared(&self.library[skill], |name| names.find(name, None, skill)) {
            findings.add(target, need);
        }
        findings.list.retain(|(target, need)| match target {
            Target::Installed(other) => *other != skill,
            Target::Missing(_) => *need == Need::Required,
        });
        findings.list
    }
}

/// The greatest need of each target.
#[derive(Default)]
struct Findings {
    list: Vec<(Target, Need)>,
    places: HashMap<Target, usize>,
}

impl Findings {
    fn is_required(&self, target: &Target) -> bool {
        self.places.get(target).is_some_and(|&at| self.list[at].1 == Need::Required)
    }

    fn add(&mut self, target: Target, need: Need) {
        let at = *self.places.entry(target.clone()).or_insert(self.list.len());
        match self.list.get_mut(at) {
            Some((_, known)) => *known = need.max(*known),
            None => self.list.push((target, need)),
        }
    }
}
