//! Working out which package, plugin or repository a skill came with.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::discover::{Found, SKILL_FILE};
use super::read_settings;
use super::root::{Root, SKILLS_FOLDER, skills_folder_of};
use crate::Digest;

/// The files that mark the top of a plugin. Each has the `name` by which skills refer to it.
const PLUGIN_MANIFESTS: [&str; 3] =
    [".claude-plugin/plugin.json", ".codex-plugin/plugin.json", "gemini-extension.json"];

#[derive(Clone, Default)]
pub(super) struct Pack {
    pub(super) name: String,
    /// Unless the host or a plugin's manifest gave the name, skills may know the pack by another. This is then the
    /// digest of the path of its package or repository, or else of its root.
    pub(super) guessed_in: Option<Digest>,
}

impl Pack {
    fn guessed(name: String, folder: &Path) -> Self {
        Self { name, guessed_in: Some(Digest::of(&folder.to_string_lossy())) }
    }
}

/// Finds packs, and remembers them by folder because most skills share theirs with many others.
#[derive(Default)]
pub(super) struct Packs {
    by_holder: HashMap<PathBuf, Option<Pack>>,
    by_top: HashMap<PathBuf, Option<Pack>>,
}

impl Packs {
    /// The pack of the skill in `file`, which was found under `root`.
    pub(super) fn of(&mut self, found: &Found, root: &Root) -> Option<Pack> {
        let file = &found.path;
        if let Some(pack) = &root.pack {
            return Some(Pack { name: pack.clone(), guessed_in: None });
        }
        // People link single skills from the repositories that they have cloned into one folder.
        if let Some(pack) = found.linked_folder.as_ref().and_then(|folder| self.around(folder)) {
            return Some(pack);
        }
        let top = if root.path != *file && file.starts_with(&root.path) { &root.path } else { skills_folder_of(file)? };
        let holder = file.ancestors().nth(2).filter(|holder| holder.starts_with(top)).unwrap_or(top);
        self.by_holder.entry(holder.to_owned()).or_insert_with(|| pack(holder, top, root.is_from_project)).clone()
    }

    /// The package or repository that a skill's `folder` is in, if its top is close above.
    fn around(&mut self, folder: &Path) -> Option<Pack> {
        let holder = skills_folder_of(&folder.join(SKILL_FILE))?.to_owned();
        let owner = holder.parent().filter(|_| holder.ends_with(SKILLS_FOLDER)).unwrap_or(&holder);
        self.by_top.entry(owner.to_owned()).or_insert_with(|| marked_pack(owner)).clone()
    }
}

/// The pack of the skills in `holder`, which is `top` or a folder under it.
fn pack(holder: &Path, top: &Path, is_from_project: bool) -> Option<Pack> {
    let owner = top.parent().filter(|_| top.ends_with(SKILLS_FOLDER)).unwrap_or(top);
    let owner_name = name_of(owner)?;
    // A host's own folder, such as `.claude`, is often a git repository, and holds many packs all the same.
    let is_hosts_folder = owner_name.starts_with('.') || owner.ends_with(".pi/agent");
    let mut candidates = holder.ancestors().take_while(|it| it.starts_with(if is_hosts_folder { top } else { owner }));
    let first_below_top = || Some(holder.strip_prefix(top).ok()?.iter().next()?.to_string_lossy().into_owned());
    candidates.find_map(marked_pack).or_else(|| {
        let name = first_below_top().or_else(|| match is_hosts_folder && is_from_project {
            true => name_of(owner.parent()?),
            false => Some(owner_name.trim_start_matches('.').to_owned()),
        })?;
        Some(Pack::guessed(name, top))
    })
}

/// The pack whose top is `folder`, if it has a manifest or is a repository. A package's scope is left out of its name.
fn marked_pack(folder: &Path) -> Option<Pack> {
    let name_in = |file: &str| {
        let manifest = read_settings(&folder.join(file)).ok()??;
        manifest.get("name")?.as_str()?.rsplit('/').next().map(str::to_owned)
    };
    if let Some(name) = PLUGIN_MANIFESTS.into_iter().find_map(name_in) {
        return Some(Pack { name, guessed_in: None });
    }
    let name = name_in("package.json").or_else(|| name_of(folder).filter(|_| folder.join(".git").exists()))?;
    Some(Pack::guessed(name, folder))
}

fn name_of(folder: &Path) -> Option<String> {
    Some(folder.file_name()?.to_string_lossy().into_owned())
}
