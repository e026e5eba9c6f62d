//! Claude Code's skills: the user's, the project's and those of its plugins.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use skill_core::Skill;
use skill_core::fs::Root;

use super::OUR_NAME;
use super::view::{HostView, SWITCHED_OFF, Sources, entries, items, project_root, texts};
use crate::Folders;

/// Where an organisation puts the settings that it imposes.
const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub(super) fn view(folders: &Folders, project: &[PathBuf]) -> HostView {
    let home = folders.folder_in("CLAUDE_CONFIG_DIR", ".claude");
    let mut sources = Sources::default();

    // From weakest to strongest. The shared file counts only in the working folder, and the local one at the
    // repository's root too.
    let shared = project.first().map(|folder| folder.join(".claude/settings.json"));
    let local = [project.last(), project.first()].into_iter().flatten();
    let local = local.map(|folder| folder.join(".claude/settings.local.json"));
    let managed = Path::new(MANAGED_FOLDER).join("managed-settings.json");
    let files = [home.join("settings.json")].into_iter().chain(shared).chain(local).chain([managed]);
    let settings: Vec<_> = files.map(|file| sources.read_switches(&file)).collect();
    let merged = |key: &str| -> Map<String, Value> {
        settings.iter().flat_map(|file| entries(&file[key])).map(|(key, value)| (key.into(), value.clone())).collect()
    };

    // Unlike the other hosts, Claude Code prefers the user's skill to the project's.
    let own = [Path::new(MANAGED_FOLDER).join(".claude/skills"), home.join("skills")].map(Root::from);
    let in_project = project.iter().map(|folder| project_root(folder.join(".claude/skills")));
    let mut roots: Vec<_> = own.into_iter().chain(in_project).collect();
    let plugins: Vec<_> = merged("enabledPlugins").into_iter().filter(|(_, on)| *on != false).map(|it| it.0).collect();
    roots.extend(plugin_roots(&home.join("plugins"), &plugins, project, &mut sources));
    sources.roots = roots.into_iter().map(|root| root.with_max_depth(1)).collect();

    let denials = settings.iter().flat_map(|file| texts(&file["permissions"]["deny"])).filter_map(denied_names);
    let mut rules = Rules { overrides: merged("skillOverrides"), denials: denials.collect(), ..Rules::default() };
    let is_connected = plugins.iter().any(|id| id.split('@').next() == Some(OUR_NAME));
    HostView::new(sources, is_connected, move |root, skill| rules.apply(root, skill))
}

/// The folders of skills of the `enabled` plugins, whose ids are `name@marketplace`. Each has its plugin as its pack.
fn plugin_roots(folder: &Path, enabled: &[String], project: &[PathBuf], sources: &mut Sources) -> Vec<Root> {
    let installed = sources.read(&folder.join("installed_plugins.json"));
    let marketplaces = sources.read(&folder.join("known_marketplaces.json"));
    let mut roots = Vec::new();
    for id in enabled {
        let (name, marketplace) = id.split_once('@').unwrap_or((id, ""));
        let is_for_here =
            |copy: &&Value| copy["projectPath"].as_str().is_none_or(|path| project.iter().any(|it| it == path));
        let Some(copy) = items(&installed["plugins"][id]).iter().find(is_for_here) else { continue };
        let Some(top) = plugin_folder(copy, &marketplaces[marketplace]) else { continue };
        let manifest = sources.read(&top.join(".claude-plugin/plugin.json"));
        let listed_by_marketplace = &copy["entryDeclarations"]["skills"];
        // Plugins that share one folder each list their own skills, so that folder's `skills` is not theirs alone.
        let usual = listed_by_marketplace.is_null().then_some("skills");
        for path in usual.into_iter().chain(texts(&manifest["skills"])).chain(texts(listed_by_marketplace)) {
            let root = Root::from(top.join(path)).with_pack(manifest["name"].as_str().unwrap_or(name));
            roots.push(root.with_from_project(copy["projectPath"].is_string()));
        }
    }
    roots
}

/// Where an installed `copy` of a plugin runs from. That of a marketplace in a local folder runs from that folder.
fn plugin_folder(copy: &Value, marketplace: &Value) -> Option<PathBuf> {
    let local = marketplace["installLocation"].as_str().filter(|_| marketplace["source"]["source"] == "directory");
    match local.zip(copy["entryDeclarations"]["relativeSource"].as_str()) {
        Some((marketplace, plugin)) => Some(Path::new(marketplace).join(plugin)),
        None => copy["installPath"].as_str().map(PathBuf::from),
    }
}

/// The skills that a permission `rule` is about: one name, or with a `*` at its end, all the names that start so.
fn denied_names(rule: &str) -> Option<String> {
    let names = if rule == "Skill" { "*" } else { rule.strip_prefix("Skill(")?.strip_suffix(')')? };
    Some(names.trim_start_matches('/').replace(" *", "*").replace(":*", "*"))
}

#[derive(Default)]
struct Rules {
    overrides: Map<String, Value>,
    denials: Vec<String>,
    /// The names by which Claude Code knows the skills so far.
    folder_names: HashSet<String>,
    /// Those, and the names that we know them by.
    taken: HashSet<String>,
}

impl Rules {
    /// Claude Code names a skill after its folder, and accepts the name in its frontmatter as an alias. We keep the
    /// latter, which the user's settings and other skills go by, unless it would make Claude Code load another skill.
    fn apply(&mut self, root: &Root, mut skill: Skill) -> Result<Skill, &'static str> {
        let Some(folder) = skill.folder().map(Path::to_owned) else { return Ok(skill) };
        let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
        let qualified = |name: &str| root.pack().map_or_else(|| name.to_owned(), |plugin| format!("{plugin}:{name}"));
        let (name, alias) = (qualified(&folder_name), qualified(skill.name()));
        if !self.folder_names.insert(name.clone()) {
            return Err("an earlier skill has a folder of that name, and Claude Code loads only that one");
        }
        let is_alias_in_use =
            name != alias && (self.taken.contains(&alias) || folder.with_file_name(skill.name()).exists());
        if is_alias_in_use {
            skill = skill.with_name(&folder_name);
        }
        self.taken.extend([name.clone(), alias.clone()]);

        let setting = self.overrides.get(&name).and_then(Value::as_str);
        if setting == Some("off") {
            return Err(SWITCHED_OFF);
        }
        let is_denied = |name: &String| {
            self.denials.iter().any(|it| it.strip_suffix('*').map_or(it == name, |start| name.starts_with(start)))
        };
        let is_manual =
            skill.is_manual() || setting == Some("user-invocable-only") || is_denied(&name) || is_denied(&alias);
        Ok(root.pack().into_iter().fold(skill.with_manual(is_manual), Skill::with_qualifier))
    }
}
