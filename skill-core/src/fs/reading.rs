//! Reading the files that may be skills, or recalling from a cache what they held.

use std::path::Path;
use std::time::SystemTime;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::discover::{self, Found};
use super::{Cache, MIB, not_utf8, read_bytes, read_text};
use crate::skill::CachedSkill;
use crate::text::without_invisibles;
use crate::{Diagnostic, Digest, Skill, parse};

const MAX_SKILL_BYTES: u64 = 2 * MIB;

/// What one file holds, apart from where it is.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reading {
    pub(super) skill: Option<SkillWithDigest>,
    /// The line and the cause of each diagnostic.
    pub(super) notes: Vec<(Option<usize>, String)>,
}

/// A skill, and the digest of its body.
#[derive(Serialize, Deserialize)]
pub(super) struct SkillWithDigest(#[serde(with = "CachedSkill")] pub(super) Skill, pub(super) Digest);

/// What each of `files` holds, or why it cannot be read.
pub(super) fn read_all(files: &[&Found], cache: Option<&Cache>) -> Vec<std::io::Result<Reading>> {
    let Some(shelf) = cache.map(|cache| cache.shelf("skills", 0)) else {
        return files.par_iter().map(|found| read(found)).collect();
    };
    let now = SystemTime::now();
    let key = |found: &Found| {
        let is_settled = found.stamp?.is_settled(now) && found.policy.iter().all(|(_, stamp)| stamp.is_settled(now));
        is_settled.then(|| found.key())
    };
    let keys: Vec<u64> = files.iter().filter_map(|found| key(found)).collect();
    let (old_keys, (ends, json)) =
        shelf.load(&keys, |file| Ok((file.array::<usize>()?, file.array::<u8>()?))).unwrap_or_default();
    let spans = [0].iter().chain(&ends).zip(&ends).map(|(&start, &end)| start..end);
    let old: HashMap<_, _> = old_keys.iter().copied().zip(spans).collect();

    let recall = |found: &Found| serde_json::from_slice(json.get(old.get(&key(found)?)?.clone())?).ok();
    let readings: Vec<_> = files.par_iter().map(|found| recall(found).map_or_else(|| read(found), Ok)).collect();
    if keys != old_keys {
        shelf.save(&keys, |file| {
            let (mut ends, mut json) = (Vec::new(), Vec::new());
            for (_, reading) in files.iter().zip(&readings).filter(|(found, _)| key(found).is_some()) {
                // A failure may pass, so it is saved as nothing, and that file is tried again.
                reading.iter().try_for_each(|reading| serde_json::to_writer(&mut json, reading))?;
                ends.push(json.len());
            }
            file.array(&ends).and_then(|()| file.array(&json))
        });
    }
    readings
}

/// Calls `read` with a skill file's text, and with whether some of its bytes could not be decoded.
fn with_text<T>(path: &Path, read: impl FnOnce(&str, bool) -> T) -> std::io::Result<T> {
    let bytes = read_bytes(path, MAX_SKILL_BYTES)?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    // A NUL deep in a code sample is a typo; near the start it means a binary file, or UTF-16 with no mark.
    if text.bytes().take(64).any(|byte| byte == 0) {
        return Err(std::io::Error::other("not text; save it as UTF-8"));
    }
    Ok(read(&without_invisibles(parse::with_plain_newlines(text)), is_damaged))
}

/// The body of the skill at `path`. The file may have become a link since it was first read, so that is checked again.
pub(super) fn body(path: &Path, is_from_project: bool) -> std::io::Result<String> {
    let target = path.is_symlink().then(|| path.canonicalize()).transpose()?;
    with_text(path, |text, _| {
        target.iter().try_for_each(|target| check_link(target, &parse::skill_file(text, ""), is_from_project))?;
        Ok(parse::body(text).to_owned())
    })?
}

/// Refuses a link unless its `target` is plainly a skill: a `SKILL.md`, or a file with whole frontmatter and a
/// description. Notes and blog posts have those too, so a project's link needs a declared name as well.
fn check_link(target: &Path, parsed: &parse::Parsed<'_>, is_from_project: bool) -> std::io::Result<()> {
    let is_declared = parsed.has_both_fences && parsed.is_described && (parsed.is_named || !is_from_project);
    if is_declared || target.file_name().is_some_and(discover::is_skill_file) {
        return Ok(());
    }
    Err(std::io::Error::other(
        "it links to a file that is no SKILL.md and has no frontmatter with a name and description",
    ))
}

/// Whether Codex's policy file keeps the model from choosing the skill. One that cannot be read is taken to.
fn forbids_the_model(policy: &Path) -> bool {
    read_text(policy).map_or(true, |text| text.is_some_and(|text| parse::forbids_implicit_invocation(&text)))
}

fn read(found: &Found) -> std::io::Result<Reading> {
    let path = &found.path;
    let has_own_folder = path.file_name().is_some_and(discover::is_skill_file);
    let default_name = if has_own_folder { path.parent().and_then(Path::file_name) } else { path.file_stem() };
    with_text(path, |text, is_damaged| {
        let mut parsed = parse::skill_file(text, &default_name.unwrap_or_default().to_string_lossy());
        if found.is_loose && !parsed.is_described {
            return Ok(Reading::default());
        }
        found.target.iter().try_for_each(|target| check_link(target, &parsed, found.is_from_project))?;
        if text.trim().is_empty() {
            return Ok(Reading { skill: None, notes: vec![(None, "skipped: the file is empty".to_owned())] });
        }
        parsed.diagnostics.extend(is_damaged.then(|| not_utf8(text, "some characters were replaced")));
        let notes = parsed.diagnostics.into_iter().map(|Diagnostic { line, cause, .. }| (line, cause)).collect();
        let is_manual = parsed.skill.is_manual() || found.policy.iter().any(|(file, _)| forbids_the_model(file));
        Ok(Reading {
            skill: Some(SkillWithDigest(parsed.skill.with_manual(is_manual), Digest::of(parsed.body))),
            notes,
        })
    })?
}
