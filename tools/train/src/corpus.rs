//! The sentences to train on, less everything that must be kept out.

use std::path::PathBuf;

use anyhow::Result;
use foldhash::HashSet;
use skill_core::terms::{fold, words};
use skill_core::{FolderCatalog, Library};

use crate::sections::{self, Section};

/// Shorter sentences say too little, and longer ones are unlike prompts.
const SENTENCE_WORDS: std::ops::RangeInclusive<usize> = 3..=45;
/// A line with a smaller percentage of letters and spaces is code, or not English.
const PROSE_PERCENT: usize = 88;
/// Parts of the names of licences that ask for derived works to be shared on the same terms.
const SHARE_ALIKE_LICENCES: [&str; 8] =
    ["gpl", "general public", "cecill", "eupl", "mpl-", "-sa", "share-alike", "sharealike"];

/// One skill's sentences.
pub struct Source {
    pub name: String,
    pub description: Vec<String>,
    pub body: Vec<String>,
}

/// Names and sentences that training may not see.
#[derive(Default)]
pub struct KeepOut(HashSet<String>);

impl KeepOut {
    /// Keeps out each line of `text`, and each sentence in it.
    pub fn add_text(&mut self, text: &str) {
        for line in text.lines() {
            self.0.insert(key(line));
            self.0.extend(sentences(line).iter().map(|sentence| key(sentence)));
        }
    }

    /// Keeps out the skills under `folders`, and with them any copy under the same name or any borrowed sentence.
    pub fn add_skills(&mut self, folders: &[PathBuf]) -> Result<()> {
        let library = Library::new(FolderCatalog::open(folders)?)?;
        for (id, skill) in library.iter() {
            self.add_text(&[skill.declared_name(), skill.description(), &library.body(id)?].join("\n"));
        }
        Ok(())
    }

    pub fn allows(&self, text: &str) -> bool {
        !self.0.contains(&key(text))
    }
}

/// A text without its case and punctuation.
fn key(text: &str) -> String {
    words(text).map(fold).collect::<Vec<_>>().join(" ")
}

/// The skills under `folders` that have an English description, in name order.
pub fn sources(folders: &[PathBuf], keep_out: &KeepOut) -> Result<Vec<Source>> {
    let library = Library::new(FolderCatalog::open(folders)?)?;
    let allowed = |line: &str| sentences(line).into_iter().filter(|sentence| keep_out.allows(sentence));
    let mut sources = Vec::new();
    for (id, skill) in library.iter().filter(|(_, skill)| keep_out.allows(skill.declared_name())) {
        let description: Vec<String> = allowed(skill.description())
            .map(|sentence| sections::split_refusals(&sentence).0.trim().to_owned())
            .collect();
        let body = library.body(id)?;
        if is_share_alike(&skill.texts("license").join(" "), &body) {
            eprintln!("left out for its licence: {}", skill.name());
            continue;
        }
        let prose = sections::lines(&body).filter(|(section, _)| matches!(section, Section::Purpose | Section::Prose));
        let body = prose.flat_map(|(_, line)| allowed(line)).collect();
        if !description.is_empty() {
            sources.push(Source { name: skill.declared_name().replace('-', " "), description, body });
        }
    }
    Ok(sources)
}

/// Whether a skill declares terms that would bind whatever is made from it, which the table's licence cannot honour.
///
/// A body often names the GPL when it describes some tool, so there only a Creative Commons mark counts.
fn is_share_alike(license: &str, body: &str) -> bool {
    let license = license.to_ascii_lowercase();
    SHARE_ALIKE_LICENCES.iter().any(|name| license.contains(name)) || body.contains("BY-SA")
}

/// The sentences of one line of Markdown. A table's row has none.
fn sentences(line: &str) -> Vec<String> {
    let plain = if line.starts_with('|') { String::new() } else { line.replace(['*', '`', '#'], "") };
    let pieces = plain.trim_start_matches(|c: char| !c.is_alphabetic()).split_inclusive(". ");
    pieces.map(str::trim).filter(|text| is_sentence(text)).map(String::from).collect()
}

fn is_sentence(text: &str) -> bool {
    let plain = text.bytes().filter(|byte| byte.is_ascii_alphabetic() || *byte == b' ').count();
    SENTENCE_WORDS.contains(&text.split_whitespace().count())
        && plain * 100 >= text.len() * PROSE_PERCENT
        && !text.contains("://")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kept_out_sentence_stays_out_in_any_case_or_markup() {
        let mut keep_out = KeepOut::default();
        keep_out.add_text("- **Rotate** the signing keys. Then tell the team.");
        assert!(!keep_out.allows("rotate the Signing keys"));
        assert!(!keep_out.allows("Then tell the team!"));
        assert!(keep_out.allows("Rotate the log files."));
    }

    #[test]
    fn share_alike_terms_are_recognised_in_the_licence_and_in_the_body() {
        assert!(is_share_alike("AGPL-3.0", "") && is_share_alike("CC-BY-SA-4.0", ""));
        assert!(is_share_alike("MIT", "Based on a cheat sheet (CC BY-SA 4.0)."));
        assert!(!is_share_alike("Apache-2.0", "Checks that no dependency is under the GPL."));
    }

    #[test]
    fn a_kept_out_skill_is_no_source() -> Result<()> {
        let examples = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../examples/skills");
        let mut keep_out = KeepOut::default();
        let has_it = |keep_out: &KeepOut| -> Result<bool> {
            Ok(sources(std::slice::from_ref(&examples), keep_out)?.iter().any(|source| source.name == "sql tuning"))
        };
        assert!(has_it(&keep_out)?);
        keep_out.add_skills(&[examples.join("sql-tuning")])?;
        assert!(!has_it(&keep_out)?);
        Ok(())
    }
}
