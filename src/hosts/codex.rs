//! Codex's skills: the project's, the user's, its own and those of its plugins.

use std::path::{Path, PathBuf};

use serde_json::Value;
use skill_core::Skill;
use skill_core::fs::Root;

use super::OUR_NAME;
use super::view::{HostView, SWITCHED_OFF, Sources, entries, items, project_root, texts};
use crate::Folders;

fn home(folders: &Folders) -> PathBuf {
    folders.folder_in("CODEX_HOME", ".codex")
}

pub(super) fn view(folders: &Folders, project: &[PathBuf]) -> HostView {
    let (home, mut sources) = (home(folders), Sources::default());
    let config = sources.read_switches(&home.join("config.toml"));

    let project = project.iter().take(if folders.is_in_repository() { usize::MAX } else { 1 });
    let in_project = project.flat_map(|folder| [".codex/skills", ".agents/skills"].map(|it| folder.join(it)));
    let own = [home.join("skills"), folders.user_home().join(".agents/skills"), "/etc/codex/skills".into()];
    let bundled = (config["skills"]["bundled"]["enabled"] != false).then(|| home.join("skills/.system"));
    sources.roots = in_project.map(project_root).chain(own.into_iter().chain(bundled).map(Root::from)).collect();

    let enabled = entries(&config["plugins"]).filter(|(_, plugin)| plugin["enabled"] != false);
    let mut is_connected = false;
    for (name, marketplace) in enabled.filter_map(|(id, _)| id.split_once('@')) {
        is_connected |= name == OUR_NAME;
        let Some(top) = newest_version(&home.join("plugins/cache").join(marketplace).join(name)) else { continue };
        let manifests = [".codex-plugin", ".claude-plugin"].map(|it| sources.read(&top.join(it).join("plugin.json")));
        let listed = manifests.iter().find(|manifest| !manifest.is_null()).map(|manifest| &manifest["skills"]);
        let mut paths: Vec<_> = listed.into_iter().flat_map(texts).collect();
        paths.extend(paths.is_empty().then_some("skills"));
        sources.roots.extend(paths.into_iter().map(|path| Root::from(top.join(path)).with_pack(name)));
    }

    let switches: Vec<_> = items(&config["skills"]["config"]).iter().map(Switch::new).collect();
    HostView::new(sources, is_connected, move |root, skill| {
        let skill = root.pack().into_iter().fold(skill, Skill::with_qualifier);
        let has_paths = switches.iter().any(|switch| switch.file.is_some());
        let file = skill.path().filter(|_| has_paths).and_then(|path| path.canonicalize().ok());
        let is_about_it = |it: &&Switch| it.name.as_deref() == Some(skill.name()) || file.is_some() && it.file == file;
        if switches.iter().rfind(is_about_it).is_none_or(|switch| switch.is_on) { Ok(skill) } else { Err(SWITCHED_OFF) }
    })
}

/// One `[[skills.config]]` entry. The last one that is about a skill decides.
struct Switch {
    name: Option<String>,
    file: Option<PathBuf>,
    is_on: bool,
}

impl Switch {
    fn new(entry: &Value) -> Self {
        Self {
            name: entry["name"].as_str().map(|name| name.trim().to_owned()),
            file: entry["path"].as_str().and_then(|path| Path::new(path).canonicalize().ok()),
            is_on: entry["enabled"] != false,
        }
    }
}

/// The copy of a plugin that Codex uses, of those in `folder`: the one called `local`, or else the highest version.
fn newest_version(folder: &Path) -> Option<PathBuf> {
    let rank = |copy: &PathBuf| {
        let name = copy.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let numbers: Vec<Option<u64>> = name.split(['.', '-', '+']).take(3).map(|part| part.parse().ok()).collect();
        (name == "local", numbers, name)
    };
    folder.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).max_by_key(rank)
}

/// Whether the nearest of the project's folders that has a trust level is `untrusted`.
pub(super) fn refuses_project(folders: &Folders) -> bool {
    let config = Sources::default().read(&home(folders).join("config.toml"));
    let level = |folder: &PathBuf| {
        let real = folder.canonicalize().unwrap_or_default();
        [folder, &real].into_iter().find_map(|folder| config["projects"][folder.to_str()?]["trust_level"].as_str())
    };
    folders.project_folders().iter().find_map(level) == Some("untrusted")
}
