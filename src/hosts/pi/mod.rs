//! Pi's skills: its folders, the paths in its settings and the packages of `pi install`, less what the settings exclude.

mod packages;
mod patterns;

use std::path::{Path, PathBuf};

use serde_json::Value;
use skill_core::fs::Root;

use self::packages::Package;
use self::patterns::Patterns;
use super::view::{HostView, SWITCHED_OFF, Sources, items, texts};
use crate::Folders;

/// The user's settings or the project's.
struct Level {
    /// The folder of the settings file, which its relative paths start from.
    folder: PathBuf,
    settings: Value,
    is_project: bool,
}

/// A place that Pi takes skills from.
struct Place {
    root: Root,
    decide: Decide,
}

/// Says whether a file under a place is switched on. With no answer, the next place that has the file decides.
type Decide = Box<dyn Fn(&Path) -> Option<bool>>;

impl Place {
    fn new(folder: PathBuf, level: &Level, decide: impl Fn(&Path) -> Option<bool> + 'static) -> Self {
        Self { root: Root::from(folder).with_from_project(level.is_project), decide: Box::new(decide) }
    }
}

pub(super) fn view(folders: &Folders, project: &[PathBuf]) -> HostView {
    let mut sources = Sources::default();
    let own = [(project.first().map(|folder| folder.join(".pi")), true), (Some(folders.home().into()), false)];
    // Pi too goes on without a settings file that it cannot read.
    let level = |(folder, is_project): (Option<PathBuf>, bool)| {
        folder.map(|folder| Level { settings: sources.read(&folder.join("settings.json")), folder, is_project })
    };
    let levels: Vec<_> = own.into_iter().filter_map(level).collect();

    let (mut places, mut shared_roots) = (Vec::new(), Vec::new());
    for level in &levels {
        let entries = texts(&level.settings["skills"]);
        let (patterns, paths): (Vec<_>, Vec<_>) = entries.partition(|entry| patterns::is_pattern(entry));
        for path in paths {
            let patterns = Patterns::new(&patterns, &level.folder, folders);
            places
                .push(Place::new(folders.resolve(path, &level.folder), level, move |file| Some(patterns.allow(file))));
        }
        let above = if level.is_project { project.to_vec() } else { vec![folders.user_home().into()] };
        let shared: Vec<_> = above.iter().map(|folder| folder.join(".agents")).collect();
        for folder in [&level.folder].into_iter().chain(&shared) {
            let patterns = Patterns::new(&patterns, folder, folders).without_includes();
            places.push(Place::new(folder.join("skills"), level, move |file| Some(patterns.allow(file))));
        }
        shared_roots.extend(shared.iter().map(|folder| folder.join("skills")));
    }

    let listed = levels.iter().flat_map(|level| items(&level.settings["packages"]).iter().map(move |it| (it, level)));
    let packages: Vec<_> = listed.filter_map(|(entry, level)| Package::new(entry, level, folders)).collect();
    let is_connected = packages.iter().any(Package::is_ours);
    places.extend(packages::places(&packages, folders, &mut sources));

    sources.roots = places.iter().map(|place| place.root.clone()).collect();
    let own_roots = sources.roots.clone();
    let mut view = HostView::new(sources, is_connected, move |root, skill| {
        let file = skill.path().unwrap_or(Path::new(""));
        let holders = places.iter().filter(|place| file.starts_with(place.root.path()));
        let is_on = holders.into_iter().find_map(|place| (place.decide)(file));
        if is_on.unwrap_or_else(|| !own_roots.contains(root)) { Ok(skill) } else { Err(SWITCHED_OFF) }
    });
    let paths = view.sources.roots.iter().map(|root| root.path().to_owned());
    view.roots_with_loose_files = paths.filter(|path| !shared_roots.contains(path)).collect();
    view
}
