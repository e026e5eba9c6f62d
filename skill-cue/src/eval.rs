//! Scoring cues against labelled prompts.

use std::fmt;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use skill_core::text::{one_line, shorten};
use skill_core::{Context, Diagnostic, Library, Memory, Services, SkillId, Tier};

use crate::{Cue, CueHit, Cues};

/// How many misses are displayed.
const MAX_DISPLAYED: usize = 30;

/// A prompt, and the skills that would be right for it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Case {
    /// The prompt.
    pub query: String,
    /// Skills, by name or by folder name, any of which is right. None means that no skill is.
    pub relevant: Vec<String>,
}

impl Case {
    /// A case.
    pub fn new(query: impl Into<String>, relevant: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { query: query.into(), relevant: relevant.into_iter().map(Into::into).collect() }
    }

    /// Reads JSON Lines such as `{"query": "why is CI red?", "relevant": ["fix-ci"]}`. Fails at the first bad line,
    /// since scores on a part of the file would mislead.
    #[doc(hidden)]
    pub fn parse_lines(text: &str) -> Result<Vec<Self>, Diagnostic> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines = text.split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.trim().is_empty());
        let parse = |(line, number)| Self::parse(line).map_err(|cause| Diagnostic::new(cause).at_line(number));
        let cases: Vec<_> = lines.map(parse).collect::<Result<_, _>>()?;
        if cases.is_empty() { Err(Diagnostic::new("there are no labelled prompts")) } else { Ok(cases) }
    }

    /// Reads a file of [such lines](Self::parse_lines).
    #[cfg(feature = "fs")]
    pub fn load(path: &std::path::Path) -> Result<Vec<Self>, skill_core::Error> {
        let text = skill_core::fs::read_text(path)?.ok_or_else(|| skill_core::Error::file(path, "no such file"))?;
        Self::parse_lines(&text).map_err(|fault| skill_core::Error::File(fault.in_file(path)))
    }

    fn parse(line: &str) -> Result<Self, String> {
        let invalid = |error: serde_json::Error| format!("not one JSON object on one line (column {})", error.column());
        let object: serde_json::Map<_, _> = serde_json::from_str(line).map_err(invalid)?;
        let query = object.get("query").and_then(Value::as_str).ok_or("`query` must be the prompt, as a text")?;
        let relevant = match object.get("relevant") {
            Some(Value::String(name)) => Some(vec![name.clone()]),
            names => names.and_then(|names| Vec::deserialize(names).ok()),
        };
        Ok(Self::new(query, relevant.ok_or("`relevant` must be a list of skills' names, empty if no skill fits")?))
    }
}

/// The figures of an [`Evaluation`], in percent to one decimal. Each is absent if no case bears on it. Saved as JSON,
/// they are a baseline.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Scores {
    /// Of the prompts that a skill fits, those whose cue names a right one.
    pub surfaced: Option<f64>,
    /// Of the same prompts, those whose cue starts with a directive to load a right one.
    pub strong_and_right: Option<f64>,
    /// Of the prompts that no skill fits, those that got a directive.
    pub false_strong: Option<f64>,
}

impl Scores {
    /// A line for each figure that is worse than in `baseline`, or that the baseline has and these lack.
    pub fn regressions(&self, baseline: &Self) -> Vec<String> {
        let compare = |((label, now, sign), (_, before, _)): (Figure, Figure)| match (now, before?) {
            (None, before) => Some(format!("{label} was {before}% and is no longer measured")),
            (Some(now), before) => {
                (sign * now < sign * before).then(|| format!("{label} went from {before}% to {now}%"))
            }
        };
        self.figures().into_iter().zip(baseline.figures()).filter_map(compare).collect()
    }

    /// Reads a saved baseline.
    #[cfg(feature = "fs")]
    pub fn load(path: &std::path::Path) -> Result<Self, skill_core::Error> {
        let fail = |cause: String| skill_core::Error::file(path, cause);
        let object = skill_core::fs::read_settings(path)?.ok_or_else(|| fail("no baseline is saved here".into()))?;
        match serde_json::from_value::<Self>(object.into()) {
            Ok(scores) if scores == Self::default() => Err(fail("not a baseline: it has no figures".into())),
            read => read.map_err(|error| fail(format!("not a baseline: {error}"))),
        }
    }

    /// Saves these as a baseline.
    #[cfg(feature = "fs")]
    pub fn save(&self, path: &std::path::Path) -> Result<(), skill_core::Error> {
        skill_core::fs::write_atomically(path, format!("{:#}\n", serde_json::json!(self)).as_bytes())
    }

    fn figures(&self) -> [Figure; 3] {
        [
            ("right skill in view", self.surfaced, 1.0),
            ("strong and right", self.strong_and_right, 1.0),
            ("false strong", self.false_strong, -1.0),
        ]
    }
}

/// A label, a value, and 1 if more is better or -1 if less is.
type Figure = (&'static str, Option<f64>, f64);

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = self.figures().into_iter().filter_map(|(label, value, _)| Some(format!("{label} {}%", value?)));
        f.write_str(&figures.collect::<Vec<_>>().join(", "))
    }
}

/// A case whose cue named no right skill, or gave a directive where no skill fits.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Miss {
    /// The case.
    #[serde(flatten)]
    pub case: Case,
    /// The skills that the cue named; where no skill fits, only those of the directive.
    pub shown: Vec<String>,
}

/// How cues fare on labelled prompts. It displays the first 30 misses, or with `{:#}` all, and then the scores.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// How many cases there were.
    pub cases: usize,
    /// The figures.
    pub scores: Scores,
    /// The misses, in the cases' order.
    #[doc(hidden)]
    pub misses: Vec<Miss>,
    /// The labels that name no installed skill, in order.
    #[doc(hidden)]
    pub unknown_skills: Vec<String>,
}

impl Evaluation {
    /// Gives each case to `cues` as the first prompt of a conversation. Nothing is recorded in the ledger.
    pub fn new(services: &Services, cues: &Cues, cases: &[Case]) -> Self {
        let labels = Labels::new(services.library());
        let (mut surfaced, mut strong_and_right, mut false_strong) = (Vec::new(), Vec::new(), Vec::new());
        let mut misses = Vec::new();
        for case in cases {
            let Cue { mut hits, .. } = cues.cue(&case.query, &mut Context::new(services.clone(), Memory::default()));
            let is_right =
                |hit: &CueHit| case.relevant.iter().any(|label| labels.find(label).any(|it| it == hit.skill));
            let is_miss = if case.relevant.is_empty() {
                hits.retain(|hit| hit.tier == Tier::Strong);
                false_strong.push(!hits.is_empty());
                !hits.is_empty()
            } else {
                let is_surfaced = hits.iter().any(is_right);
                surfaced.push(is_surfaced);
                strong_and_right.push(hits.first().is_some_and(|hit| hit.tier == Tier::Strong && is_right(hit)));
                !is_surfaced
            };
            if is_miss {
                misses.push(Miss { case: case.clone(), shown: hits.into_iter().map(|hit| hit.name).collect() });
            }
        }
        let unknown = cases.iter().flat_map(|case| &case.relevant).filter(|label| labels.find(label).next().is_none());
        let unknown_skills = unknown.cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect();
        let [surfaced, strong_and_right, false_strong] = [surfaced, strong_and_right, false_strong].map(percent);
        Self { cases: cases.len(), scores: Scores { surfaced, strong_and_right, false_strong }, misses, unknown_skills }
    }
}

fn percent(outcomes: Vec<bool>) -> Option<f64> {
    let count = outcomes.iter().filter(|&&outcome| outcome).count();
    (!outcomes.is_empty()).then(|| (1000.0 * count as f64 / outcomes.len() as f64).round() / 10.0)
}

/// The skills that a label stands for: those in a folder of that name, and the one with that name.
struct Labels<'a> {
    library: &'a Library,
    by_folder: HashMap<&'a str, Vec<SkillId>>,
}

impl<'a> Labels<'a> {
    fn new(library: &'a Library) -> Self {
        let mut by_folder: HashMap<_, Vec<_>> = HashMap::default();
        for (folder, id) in library.iter().filter_map(|(id, skill)| Some((skill.folder()?.file_name()?.to_str()?, id)))
        {
            by_folder.entry(folder).or_default().push(id);
        }
        Self { library, by_folder }
    }

    fn find(&self, label: &str) -> impl Iterator<Item = SkillId> {
        self.by_folder.get(label).into_iter().flatten().copied().chain(self.library.find_typed(label))
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = if f.alternate() { usize::MAX } else { MAX_DISPLAYED };
        let list = |names: &[String]| match names {
            [] => "no skill".to_owned(),
            names => one_line(&shorten(&names.join(", "), 400)),
        };
        for Miss { case, shown } in self.misses.iter().take(limit) {
            writeln!(f, "miss: {}", one_line(&shorten(&case.query, 100)))?;
            writeln!(f, "  wanted {}\n  got    {}", list(&case.relevant), list(shown))?;
        }
        if self.misses.len() > limit {
            writeln!(f, "… and {} more", self.misses.len() - limit)?;
        }
        if !self.unknown_skills.is_empty() {
            writeln!(f, "Not installed: {}", list(&self.unknown_skills))?;
        }
        write!(f, "Prompts: {}. Misses: {}. Scores: {}.", self.cases, self.misses.len(), self.scores)
    }
}
