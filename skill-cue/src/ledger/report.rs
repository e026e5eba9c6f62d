//! What a ledger says about each skill.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use skill_core::Library;
use skill_core::text::one_line;

/// The rows that fit a screen or two.
const MAX_ROWS: usize = 50;

/// How each skill has been used. It displays as a table of the first 50 rows, or with `{:#}` of all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// Every installed skill, and every other name in the ledger: the most used first, then by name.
    #[doc(hidden)]
    pub skills: Vec<Usage>,
    /// How many lines could not be read.
    #[doc(hidden)]
    pub damaged_lines: usize,
}

/// One row of a [`Report`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Usage {
    /// The skill, or a gate of the host's.
    pub name: String,
    /// How often the model was told to load it.
    pub cues: usize,
    /// How often it was in a shortlist.
    pub shortlists: usize,
    /// How often it came into the context, by whatever way.
    pub loads: usize,
    /// How often its gate blocked an attempt.
    pub blocks: usize,
    /// Whether it has no cues and no loads.
    pub never_fired: bool,
    /// Whether the library has it now.
    pub installed: bool,
}

#[derive(Deserialize)]
struct Line {
    #[serde(rename = "type")]
    kind: String,
    skill: Option<String>,
    #[serde(default)]
    skills: Vec<String>,
}

impl Report {
    /// Counts the JSON Lines of a ledger, for each skill of `library`.
    #[doc(hidden)]
    pub fn from_events(events: &str, library: &Library) -> Self {
        let installed = |name: &str| (name.to_owned(), Usage { installed: true, ..Usage::default() });
        let mut rows: BTreeMap<_, _> = library.iter().map(|(_, skill)| installed(skill.name())).collect();
        let mut damaged_lines = 0;
        for line in events.lines().map(|line| line.trim_start_matches('\u{feff}').trim()).filter(|it| !it.is_empty()) {
            let Ok(Line { kind, skill, skills }) = serde_json::from_str(line) else {
                damaged_lines += 1;
                continue;
            };
            let count: fn(&mut Usage) = match kind.as_str() {
                "inject" => |row| row.cues += 1,
                "shortlist" => |row| row.shortlists += 1,
                "read" => |row| row.loads += 1,
                "block" => |row| row.blocks += 1,
                _ => continue,
            };
            skill.iter().chain(&skills).for_each(|name| count(rows.entry(one_line(name)).or_default()));
        }
        let finish = |(name, row): (String, Usage)| Usage { name, never_fired: row.cues + row.loads == 0, ..row };
        let mut skills: Vec<_> = rows.into_iter().map(finish).collect();
        skills.sort_by_key(|row| Reverse((row.cues + row.loads + row.blocks, row.shortlists)));
        Self { skills, damaged_lines }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = &self.skills[..if f.alternate() { self.skills.len() } else { self.skills.len().min(MAX_ROWS) }];
        // The name comes last, since its width on a terminal is not known.
        writeln!(f, " cues  shortlists  loads  blocks  skill")?;
        for Usage { name, cues, shortlists, loads, blocks, never_fired, installed } in rows {
            let note = match (installed, never_fired) {
                (false, _) => " (not installed)",
                (true, true) => " (never fired)",
                (true, false) => "",
            };
            writeln!(f, "{cues:>5}  {shortlists:>10}  {loads:>5}  {blocks:>6}  {name}{note}")?;
        }
        if rows.len() < self.skills.len() {
            writeln!(f, "… and {} more", self.skills.len() - rows.len())?;
        }
        let installed = self.skills.iter().filter(|row| row.installed);
        write!(
            f,
            "Never fired: {} of {}.",
            installed.clone().filter(|row| row.never_fired).count(),
            installed.count()
        )?;
        if self.damaged_lines > 0 {
            write!(f, " Damaged lines skipped: {}.", self.damaged_lines)?;
        }
        Ok(())
    }
}
