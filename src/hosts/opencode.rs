//! OpenCode's skills: its own folders, those of other hosts, and the paths in its settings.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use serde_json::{Value, json};
use skill_core::fs::Root;

use super::OUR_NAME;
use super::view::{HostView, Sources, entries, items, project_root, texts};
use crate::Folders;

const SETTINGS_FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub(super) fn view(folders: &Folders, project: &[PathBuf]) -> HostView {
    let is_set = |name: &str| folders.variable(name).is_some_and(|value| value == "1" || value == "true");
    let moved = |name: &str| folders.variable(name).map(|path| folders.resolve(path, folders.working()));
    let global = folders.folder_in("XDG_CONFIG_HOME", ".config").join("opencode");
    let own: Vec<_> =
        [global, folders.user_home().join(".opencode")].into_iter().chain(moved("OPENCODE_CONFIG_DIR")).collect();
    let configured = if is_set("OPENCODE_DISABLE_PROJECT_CONFIG") { &[] } else { project };

    // From weakest to strongest.
    let mut sources = Sources::default();
    let mut read = |folder: &Path| SETTINGS_FILES.map(|file| sources.read_switches(&folder.join(file)));
    let mut settings = Vec::from(read(&own[0]));
    settings.extend(configured.iter().rev().flat_map(|it| [it.clone(), it.join(".opencode")]).flat_map(|it| read(&it)));
    settings.extend(own[1..].iter().flat_map(|folder| read(folder)));
    settings.extend(moved("OPENCODE_CONFIG").map(|file| sources.read_switches(&file)));
    let mut parse = |name: &str| Some(sources.parse_switches(name, folders.variable(name)?.to_str()?));
    settings.extend(parse("OPENCODE_CONFIG_CONTENT"));
    settings.extend(parse("OPENCODE_PERMISSION").map(|permission| json!({ "permission": permission })));

    let mut others = Vec::new();
    if !is_set("OPENCODE_DISABLE_EXTERNAL_SKILLS") {
        let without_claude = is_set("OPENCODE_DISABLE_CLAUDE_CODE") || is_set("OPENCODE_DISABLE_CLAUDE_CODE_SKILLS");
        others.extend([".agents/skills"].into_iter().chain((!without_claude).then_some(".claude/skills")));
    }
    let of_opencode = |folder: PathBuf| ["skills", "skill"].map(|name| folder.join(name));
    let of_others = |folder: &Path| others.iter().map(|name| folder.join(name)).collect::<Vec<_>>();
    let roots = &mut sources.roots;
    roots.extend(configured.iter().flat_map(|folder| of_opencode(folder.join(".opencode"))).map(project_root));
    roots.extend(project.iter().flat_map(|folder| of_others(folder)).map(project_root));
    roots.extend(own.into_iter().flat_map(of_opencode).chain(of_others(folders.user_home())).map(Root::from));
    // A list of paths replaces that of a weaker file.
    let paths = settings.iter().map(|file| &file["skills"]["paths"]).rfind(|paths| paths.is_array());
    for path in paths.into_iter().flat_map(texts).map(|path| folders.resolve(path, folders.working())) {
        let is_from_project = folders.project_folders().iter().any(|folder| path.starts_with(folder));
        roots.push(Root::from(path).with_from_project(is_from_project));
    }

    let is_connected = settings.iter().flat_map(|file| items(&file["plugin"])).any(|it| is_our_plugin(it, folders));
    let permissions: Vec<_> = settings.iter().flat_map(permissions).collect();
    HostView::new(sources, is_connected, move |_, skill| {
        // The user's `/name` still loads a skill that the model is denied.
        let last = permissions.iter().rfind(|(names, _)| names.is_match(skill.name()));
        Ok(if last.is_some_and(|&(_, is_denied)| is_denied) { skill.with_manual(true) } else { skill })
    })
}

/// The rules of one settings `file` for the `skill` tool, in order: which names each is about, and whether it denies them.
fn permissions(file: &Value) -> Vec<(GlobMatcher, bool)> {
    let mut rules = Vec::new();
    rules.extend(file["tools"]["skill"].as_bool().map(|is_on| ("*", !is_on)));
    rules.extend(file["permission"].as_str().map(|action| ("*", action == "deny")));
    for (_, rule) in entries(&file["permission"]).filter(|(tool, _)| matches!(*tool, "*" | "skill")) {
        rules.extend(rule.as_str().map(|action| ("*", action == "deny")));
        rules.extend(entries(rule).map(|(names, action)| (names, action == "deny")));
    }
    rules
        .into_iter()
        .filter_map(|(names, is_denied)| Some((Glob::new(names).ok()?.compile_matcher(), is_denied)))
        .collect()
}

/// Whether an entry of the `plugin` list, which is a path or a list that starts with one, is our plugin's folder.
fn is_our_plugin(entry: &Value, folders: &Folders) -> bool {
    texts(entry).next().is_some_and(|path| {
        let folder = folders.resolve(path.trim_start_matches("file://"), folders.working());
        let manifest = Sources::default().read(&folder.join("package.json"));
        manifest["name"].as_str().is_some_and(|name| name.starts_with(OUR_NAME))
    })
}
