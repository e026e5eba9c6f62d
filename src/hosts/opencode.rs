//! OpenCode's skills: its own folders, those of other hosts, and the paths in its settings.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use skill_core::fs::Root;

use super::OUR_NAME;
use super::view::{HostView, Sources, items, project_root, texts};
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
    let text_of = |name| folders.variable(name).and_then(|text| text.to_str());
    let inline = text_of("OPENCODE_CONFIG_CONTENT");
    settings.extend(inline.map(|text| sources.parse_switches("OPENCODE_CONFIG_CONTENT", text)));
    let mut permissions: Vec<_> = sources.texts.iter().flat_map(|text| skill_rules(&InOrder::parse(text))).collect();
    if let Some(text) = text_of("OPENCODE_PERMISSION") {
        sources.parse_switches("OPENCODE_PERMISSION", text);
        let file = InOrder::Object([("permission".to_owned(), InOrder::parse(text))].into());
        permissions.extend(skill_rules(&file));
    }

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
    HostView::new(sources, is_connected, move |_, skill| {
        // The user's `/name` still loads a skill that the model is denied.
        let last = permissions.iter().rfind(|(names, _)| names.is_match(skill.name()));
        Ok(if last.is_some_and(|&(_, is_denied)| is_denied) { skill.with_manual(true) } else { skill })
    })
}

/// JSON whose objects keep the file's order, because OpenCode's last matching rule decides. A [`Value`] sorts its keys
/// unless the host's program happens to enable serde_json's `preserve_order`.
#[derive(Deserialize)]
#[serde(untagged)]
enum InOrder {
    Object(IndexMap<String, InOrder>),
    Other(Value),
}

impl InOrder {
    /// [`Sources`] has already reported a `text` that is not valid.
    fn parse(text: &str) -> Self {
        jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or(Self::Other(Value::Null))
    }

    fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let object = if let Self::Object(object) = self { Some(object) } else { None };
        object.into_iter().flatten().map(|(key, value)| (key.as_str(), value))
    }

    fn get(&self, key: &str) -> Option<&Self> {
        self.entries().find_map(|(other, value)| (other == key).then_some(value))
    }

    /// The value, unless it is an object.
    fn plain(&self) -> &Value {
        if let Self::Other(value) = self { value } else { &Value::Null }
    }
}

/// The rules of one settings `file` for the `skill` tool, in order: which names each is about, and whether it denies them.
fn skill_rules(file: &InOrder) -> Vec<(GlobMatcher, bool)> {
    let mut rules = Vec::new();
    let switch = file.get("tools").and_then(|tools| tools.get("skill")?.plain().as_bool());
    rules.extend(switch.map(|is_on| ("*", !is_on)));
    let permission = file.get("permission");
    let by_tool = permission.into_iter().flat_map(InOrder::entries).filter(|(tool, _)| matches!(*tool, "*" | "skill"));
    rules.extend(permission.and_then(|it| it.plain().as_str()).map(|action| ("*", action == "deny")));
    for (_, rule) in by_tool {
        rules.extend(rule.plain().as_str().map(|action| ("*", action == "deny")));
        rules.extend(rule.entries().map(|(names, action)| (names, action.plain() == "deny")));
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
