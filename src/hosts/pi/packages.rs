//! The packages that `pi install` has added to Pi's settings, and where their skills are.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::patterns::{Patterns, is_override};
use super::{Level, Place};
use crate::Folders;
use crate::hosts::OUR_NAME;
use crate::hosts::view::{Sources, glob, texts};

/// One entry of the `packages` list: a source, or an object with a source and the user's choices.
pub(super) struct Package<'a> {
    entry: &'a Value,
    level: &'a Level,
    /// Where it is installed, relative to its level's folder unless it is local. Two entries with one id are one package.
    id: PathBuf,
}

impl<'a> Package<'a> {
    pub(super) fn new(entry: &'a Value, level: &'a Level, folders: &Folders) -> Option<Self> {
        let source = entry.as_str().or(entry["source"].as_str())?.trim();
        let id = if let Some(spec) = source.strip_prefix("npm:").map(str::trim) {
            let name = spec.rsplit_once('@').map(|(name, _version)| name).filter(|name| !name.is_empty());
            Path::new("npm/node_modules").join(name.unwrap_or(spec))
        } else if ["git:", "http:", "https:", "ssh:"].iter().any(|start| source.starts_with(start)) {
            Path::new("git").join(repository(source)?)
        } else {
            folders.resolve(source, &level.folder)
        };
        Some(Self { entry, level, id })
    }

    fn folder(&self) -> PathBuf {
        self.level.folder.join(&self.id)
    }

    pub(super) fn is_ours(&self) -> bool {
        Sources::default().read(&self.folder().join("package.json"))["name"] == OUR_NAME
    }

    /// Whether the entry switches on only the skills that it names, and leaves the others to the user's entry.
    fn only_adjusts(&self) -> bool {
        self.entry["autoload"] == false
    }
}

/// `host/owner/name` for any of the ways to write a git source, with or without a version.
fn repository(source: &str) -> Option<PathBuf> {
    let address = source.split_once("://").map_or_else(|| source.trim_start_matches("git:").trim(), |(_, rest)| rest);
    let (host, mut path) = address.split_once([':', '/'])?;
    let host = host.rsplit('@').next()?;
    if let Some((_port, rest)) =
        path.split_once('/').filter(|(port, _)| source.contains("://") && port.parse::<u16>().is_ok())
    {
        path = rest;
    }
    let path = path.split(['@', '#']).next()?.trim_end_matches('/').trim_end_matches(".git");
    Some(match host {
        "github" | "gitlab" => Path::new(&format!("{host}.com")).join(path),
        _ if !path.contains('/') => Path::new("github.com").join(host).join(path),
        _ => Path::new(host).join(path),
    })
}

/// The places of the skills in `packages`, which has the project's entries before the user's.
pub(super) fn places(packages: &[Package<'_>], folders: &Folders, sources: &mut Sources) -> Vec<Place> {
    let mut places = Vec::new();
    for (at, package) in packages.iter().enumerate() {
        let is_twin = |other: &&Package<'_>| other.id == package.id;
        if packages[..at].iter().filter(is_twin).any(|earlier| !earlier.only_adjusts()) {
            continue;
        }
        let installed = packages[at + 1..].iter().find(is_twin).filter(|_| package.only_adjusts()).unwrap_or(package);
        let top = installed.folder();
        let manifest = sources.read(&top.join("package.json"))["pi"].take();
        let is_listed = !manifest["skills"].is_null()
            || package.entry.is_string()
                && ["extensions", "prompts", "themes"].iter().any(|it| !manifest[it].is_null());
        let entries: Vec<_> = if is_listed { texts(&manifest["skills"]).collect() } else { vec!["skills"] };
        let (overrides, paths): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| is_override(entry));
        let chosen: Vec<_> = texts(&package.entry["skills"]).collect();
        let (is_none_chosen, only_adjusts) =
            (chosen.is_empty() && package.entry["skills"].is_array(), package.only_adjusts());

        for path in paths.into_iter().map(|path| path.trim_start_matches("./").trim_end_matches('/')) {
            // A glob is searched from the folder before its first wildcard.
            let fixed: PathBuf = path.split('/').take_while(|step| !step.contains(['*', '?'])).collect();
            let wanted = glob(path).filter(|_| path.contains(['*', '?']));
            let (by_author, by_user) =
                (Patterns::new(&overrides, &top, folders), Patterns::new(&chosen, &top, folders));
            let base = top.clone();
            places.push(Place::new(folders.resolve(fixed, &top), installed.level, move |file| {
                let mut above = file.ancestors().filter_map(|path| path.strip_prefix(&base).ok());
                if !wanted.as_ref().is_none_or(|glob| above.any(|path| glob.is_match(path))) || !by_author.allow(file) {
                    return None;
                }
                if only_adjusts { by_user.last_word(file) } else { Some(!is_none_chosen && by_user.allow(file)) }
            }));
        }
    }
    places
}
