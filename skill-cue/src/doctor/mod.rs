//! Why a skill would not be found, and what to change.

mod neighbours;
mod retrieval;
mod wording;

use std::fmt;

use rayon::prelude::*;
use serde::Serialize;
use skill_core::text::{one_line, shorten};
use skill_core::{Diagnostic, Gate, Library, Services, SkillId, Visibility};

use self::neighbours::Neighbour;
use crate::{Report, Settings, select_skills};

/// The share of their words that two descriptions have in common when they are as good as the same.
const OVERLAP: f32 = 0.85;
/// After this many directives with no load, the cue is wrong or the description does not convince.
const IGNORED_CUES: usize = 5;
/// How many findings of each kind are displayed.
const MAX_DISPLAYED: usize = 10;

/// A kind of [`Finding`]. The ones that do most harm order first. It serialises as its [name](Self::name).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[doc(hidden)]
pub enum Code {
    /// Something was repaired or skipped when the skills or the settings were read.
    Diagnostic,
    /// A skill on disk is not listed: it is ignored, shadowed, under another skill, or was not loaded by the host.
    NotListed,
    /// The settings name a skill that is not installed.
    UnknownSkill,
    /// The settings have a trigger or a gate for a skill that the model cannot load.
    ManualOnly,
    /// It asks for a skill that is not installed, or is manual-only.
    UnmetRequirement,
    /// The skill's own description, as a prompt, does not bring it up.
    NotRetrieved,
    /// Two descriptions have nearly the same words.
    OverlappingDescription,
    /// It was cued five times or more, and never loaded.
    NeverRead,
    /// The router scores another skill about as high on this one's description.
    ConfusedPair,
    /// The description has under 40 characters.
    DescriptionTooShort,
    /// The name and the description have no word in common.
    NameDescriptionDisjoint,
    /// Nothing says when to use it.
    NoTriggerClause,
}

impl Code {
    /// Its name, such as `never-read`.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What to change.
    pub fn advice(self) -> &'static str {
        self.words().1
    }

    /// Whether it is advice to a skill's author, and not a fault. Most published skills get some such advice, and
    /// someone who has only installed them can do little with it.
    fn is_about_wording(self) -> bool {
        use Code::{ConfusedPair, DescriptionTooShort, NameDescriptionDisjoint, NoTriggerClause};
        matches!(self, ConfusedPair | DescriptionTooShort | NameDescriptionDisjoint | NoTriggerClause)
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Diagnostic => ("diagnostic", "Mend the file as the message says."),
            Self::NotListed => ("not-listed", "If the model should find it, remove the cause."),
            Self::UnknownSkill => ("unknown-skill", "Correct the name in skill-cue.json, or remove the entry."),
            Self::ManualOnly => ("manual-only", "Make the skill searchable, or remove the entry from skill-cue.json."),
            Self::UnmetRequirement => ("unmet-requirement", "Install it, or put it on the autoload or ignore list."),
            Self::NotRetrieved => ("not-retrieved", "Name the tools, files and tasks that only this skill is for."),
            Self::OverlappingDescription => ("overlapping-description", "Remove or mute one, or say how they differ."),
            Self::ConfusedPair => ("confused-pair", "Say in each description what the other skill does not cover."),
            Self::NeverRead => ("never-read", "Narrow its description or its triggers, or mute it."),
            Self::DescriptionTooShort => {
                ("description-too-short", "Say what it does and when, in 40 characters or more.")
            }
            Self::NameDescriptionDisjoint => ("name-description-disjoint", "Use the name's words in the description."),
            Self::NoTriggerClause => ("no-trigger-clause", "Add \"Use when …\", in the words that a user would type."),
        }
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// One thing to change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its kind.
    #[doc(hidden)]
    pub code: Code,
    /// The skill concerned, if it is known.
    pub skill: Option<String>,
    /// What was seen.
    pub detail: String,
    /// What to change.
    pub advice: &'static str,
}

impl Finding {
    fn new(code: Code, skill: Option<&str>, detail: impl Into<String>) -> Self {
        Self { code, skill: skill.map(str::to_owned), detail: detail.into(), advice: code.advice() }
    }
}

/// What the doctor found. It displays the first ten findings of each kind, or with `{:#}` all of them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Checkup {
    /// How many skills were examined: all but the manual-only ones, which are never routed.
    pub skills: usize,
    /// How many of them were put to the router. In a large catalog, only those most like another skill are.
    #[doc(hidden)]
    pub searched: usize,
    /// The findings, by kind and then by skill.
    pub findings: Vec<Finding>,
    /// How many more there are that [`faults_only`](Self::faults_only) has left out.
    #[doc(hidden)]
    pub advice_left_out: usize,
}

impl Checkup {
    /// Examines the skills, in time nearly linear in their number. `report` shows which cues go unheeded, and
    /// `diagnostics` are those from reading the settings; the library's own are always included.
    pub fn new(services: &Services, settings: &Settings, report: Option<&Report>, diagnostics: &[Diagnostic]) -> Self {
        Self::examine(services, settings, report, diagnostics, |_| true)
    }

    /// Like [`new`](Self::new), for the one skill that is called `name` or lies in a folder of that name. It also finds
    /// why such a skill is not in the library at all.
    #[doc(hidden)]
    pub fn of_skill(
        name: &str,
        services: &Services,
        settings: &Settings,
        report: Option<&Report>,
        diagnostics: &[Diagnostic],
    ) -> Self {
        let library = services.library();
        let skill = library.find_typed(name);
        let mut checkup = Self::examine(services, settings, report, diagnostics, |other| Some(other) == skill);
        let name = skill.map_or(name, |skill| library[skill].name());
        let file = skill.and_then(|skill| library[skill].path()).map(|path| path.display().to_string());
        checkup.findings.retain(|Finding { skill: about, detail, code, .. }| match about {
            // A pair of skills is reported once, so this one may be the second.
            Some(about) => {
                let is_second = *code == Code::OverlappingDescription && detail.ends_with(&format!(" {name}"));
                about == name || is_second || skill.is_some() && library.find_typed(about) == skill
            }
            None => {
                let mut parts = detail.split(['/', '\\', '`', '.', '"']);
                file.as_ref().is_some_and(|file| detail.contains(file)) || parts.any(|part| part == name)
            }
        });
        checkup
    }

    /// Leaves out the advice on how descriptions are worded.
    #[must_use]
    #[doc(hidden)]
    pub fn faults_only(mut self) -> Self {
        self.advice_left_out += self.findings.extract_if(.., |finding| finding.code.is_about_wording()).count();
        self
    }

    fn examine(
        services: &Services,
        settings: &Settings,
        report: Option<&Report>,
        diagnostics: &[Diagnostic],
        is_chosen: impl Fn(SkillId) -> bool,
    ) -> Self {
        let library = services.library();
        let visible: Vec<_> = library.iter().map(|(id, _)| id).filter(|&id| is_visible(services, id)).collect();
        let neighbours = neighbours::nearest(library, &visible);
        let with_neighbours = visible.iter().copied().zip(neighbours.iter().copied());
        let chosen: Vec<_> = with_neighbours.filter(|&(skill, _)| is_chosen(skill)).collect();
        let (mut findings, searched) = retrieval::check(services, settings, chosen.clone());

        // All tenants share the settings, so in a tenant's view any fault in them could name a skill that it hides.
        let is_whole = library.all_ids().all(|id| library.contains(id));
        let diagnostics = library.diagnostics().iter().chain(diagnostics.iter().filter(|_| is_whole));
        let diagnostics: std::collections::BTreeSet<_> = diagnostics.collect();
        findings.extend(diagnostics.into_iter().map(|it| Finding::new(Code::Diagnostic, None, it.to_string())));
        findings.extend(library.passed_over().iter().map(|it| Finding::new(Code::NotListed, None, it.to_string())));
        findings.extend(check_settings(services, settings).filter(|it| is_whole || it.code != Code::UnknownSkill));
        findings.par_extend(chosen.par_iter().filter_map(|&(skill, _)| unmet(services, skill)));
        findings.extend(overlaps(library, &visible, &neighbours));
        findings.extend(report.into_iter().flat_map(unheeded));
        findings.extend(chosen.iter().flat_map(|&(skill, _)| wording::check(&library[skill])));
        findings.sort_by(|a, b| (a.code, &a.skill).cmp(&(b.code, &b.skill)));
        findings.dedup();
        Self { skills: chosen.len(), searched, findings, advice_left_out: 0 }
    }
}

fn is_visible(services: &Services, skill: SkillId) -> bool {
    services.visibility(skill) != Visibility::Manual
}

fn check_settings(services: &Services, settings: &Settings) -> impl Iterator<Item = Finding> {
    let named = (settings.all_mutes().map(|name| ("mute", name.as_str())))
        .chain(settings.triggers.iter().map(|(name, _)| ("triggers", name.as_str())))
        .chain(settings.gates.iter().map(|gate| ("gates", gate.name())))
        .chain(settings.examples.keys().map(|name| ("examples", name.as_str())));
    let check = |(key, name): (&str, &str)| {
        let library = services.library();
        let selected =
            || if key == "mute" { select_skills(library, name).pop() } else { library.find_all(name).next() };
        let code = match library.find_typed(name).or_else(selected) {
            None => Code::UnknownSkill,
            Some(skill) if matches!(key, "triggers" | "gates") && !is_visible(services, skill) => Code::ManualOnly,
            Some(_) => return None,
        };
        Some(Finding::new(code, Some(&one_line(&shorten(name, 100))), format!("named under `{key}`")))
    };
    named.filter_map(check)
}

fn unmet(services: &Services, skill: SkillId) -> Option<Finding> {
    let (edges, library) = (services.resolver().edges(skill).ok()?, services.library());
    let missing = edges.missing.iter().map(|name| format!("{name} (not installed)"));
    let withheld = edges.withheld.iter().map(|&other| format!("{} (manual-only)", library[other].name()));
    let names = missing.chain(withheld).collect::<Vec<_>>().join(", ");
    (!names.is_empty())
        .then(|| Finding::new(Code::UnmetRequirement, Some(library[skill].name()), format!("needs {names}")))
}

/// One finding for each skill that is too like another, except that a pair is reported once.
fn overlaps(library: &Library, skills: &[SkillId], neighbours: &[Option<Neighbour>]) -> Vec<Finding> {
    let check = |(&skill, neighbour): (&SkillId, &Option<Neighbour>)| {
        let Neighbour { skill: other, overlap } = neighbour.filter(|near| near.overlap >= OVERLAP)?;
        let is_mutual = neighbours[skills.binary_search(&other).ok()?].is_some_and(|back| back.skill == skill);
        let detail = format!("shares {:.0}% of its words with {}", overlap * 100.0, library[other].name());
        (skill < other || !is_mutual)
            .then(|| Finding::new(Code::OverlappingDescription, Some(library[skill].name()), detail))
    };
    skills.iter().zip(neighbours).filter_map(check).collect()
}

fn unheeded(report: &Report) -> impl Iterator<Item = Finding> {
    let rows = report.skills.iter().filter(|row| row.installed && row.cues >= IGNORED_CUES && row.loads == 0);
    rows.map(|row| Finding::new(Code::NeverRead, Some(&row.name), format!("cued {} times, never loaded", row.cues)))
}

impl fmt::Display for Checkup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = if f.alternate() { usize::MAX } else { MAX_DISPLAYED };
        for kind in self.findings.chunk_by(|a, b| a.code == b.code) {
            writeln!(f, "{} ({}): {}", kind[0].code.name(), kind.len(), kind[0].advice)?;
            for Finding { skill, detail, .. } in kind.iter().take(limit) {
                match skill {
                    Some(skill) => writeln!(f, "  {skill}: {detail}")?,
                    None => writeln!(f, "  {detail}")?,
                }
            }
            if kind.len() > limit {
                writeln!(f, "  … and {} more", kind.len() - limit)?;
            }
            writeln!(f)?;
        }
        write!(f, "Skills examined: {}. Findings: {}.", self.skills, self.findings.len())?;
        if self.advice_left_out > 0 {
            write!(f, " Add --all for advice on wording ({}).", self.advice_left_out)?;
        }
        if self.searched < self.skills {
            write!(f, " Retrieval was tested for the {} that are likeliest to fail it.", self.searched)?;
        }
        Ok(())
    }
}
