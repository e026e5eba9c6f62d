//! What the project that is being worked on may contribute: skills and cue settings, and only if it is trusted.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use skill_core::fs::{Cache, Root};
use skill_core::{Diagnostic, Error, FolderCatalog, Library};

use crate::Builder;
use crate::hosts::{HostView, Sources};

/// A project's own settings for cues and gates, relative to its folder, unless the host names another file.
const CUE_FILE: &str = ".pi/skill-cue.json";

/// The builder's choices about the project, with the question of trust answered.
pub(crate) struct Project {
    /// The working folder, and the folders above it that belong to the same project.
    folders: Vec<PathBuf>,
    is_trusted: bool,
    /// Why it is not trusted, if the user should hear of that.
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Project {
    pub(crate) fn new(choices: &Builder) -> Self {
        let Some(preset) = &choices.folders else {
            let folders = choices.project.iter().cloned().collect();
            return Self { folders, is_trusted: choices.is_trusted.unwrap_or(true), diagnostics: Vec::new() };
        };
        // A host may keep our settings somewhere else, while Pi's own folder still has the user's decisions.
        let own_home = choices.home.as_deref().filter(|&home| home != preset.home());
        let homes = own_home.into_iter().chain([preset.home()]).filter(|_| choices.is_trusted.is_none());
        let (mut is_trusted, mut diagnostics) = (choices.is_trusted.unwrap_or(true), Vec::new());
        for refusal in homes.map(|home| preset.is_refused(home)) {
            is_trusted &= matches!(refusal, Ok(false));
            diagnostics.extend(refusal.err().map(Diagnostic::from));
        }
        is_trusted &= choices.is_trusted.is_some() || !choices.host.is_some_and(|host| host.refuses_project(preset));
        Self { folders: preset.project_folders(), is_trusted, diagnostics }
    }

    /// What the settings of the host say about its skills, if we follow a host's rules.
    pub(crate) fn host_view(&self, choices: &Builder) -> Option<HostView> {
        Some(choices.host?.view(choices.folders.as_ref()?, self.is_trusted))
    }

    /// Reads the skills from their folders, without the project's if it is not trusted.
    pub(crate) fn read_skills(
        &self,
        choices: &Builder,
        cache: Option<&Cache>,
    ) -> Result<(Library, Option<Sources>), Error> {
        let mut view = self.host_view(choices);
        let mut roots = self.all_roots(choices, view.as_ref());
        roots.retain(|root| self.is_trusted || !root.is_from_project());
        let named: HashSet<_> = choices.roots.iter().map(|root| root.path().as_os_str()).collect();
        let catalog = FolderCatalog::gather(roots, cache, &mut |root, skill| match &mut view {
            Some(view) => view.admit(root, skill, named.contains(root.path().as_os_str())),
            None => Ok(skill),
        })?;
        Ok((Library::new(catalog)?, view.map(|view| view.sources)))
    }

    /// A note for the doctor about each folder of skills that is left out.
    pub(crate) fn left_out(&self, choices: &Builder) -> Vec<Diagnostic> {
        let if_trusted = choices.host.zip(choices.folders.as_ref()).map(|(host, folders)| host.view(folders, true));
        let roots = self.all_roots(choices, if_trusted.as_ref()).into_iter();
        let note = |root: Root| Diagnostic::new("not searched: the project is not trusted").in_file(root.path());
        roots.filter(|root| !self.is_trusted && root.is_from_project() && root.path().exists()).map(note).collect()
    }

    /// The roots that were named, with the project's marked as such, and then the host's own if they are wanted.
    fn all_roots(&self, choices: &Builder, view: Option<&HostView>) -> Vec<Root> {
        let mark =
            |root: &Root| root.clone().with_from_project(root.is_from_project() || self.owns(root.path(), choices));
        let mut roots: Vec<_> = choices.roots.iter().map(mark).collect();
        for root in view.iter().filter(|_| choices.takes_hosts_skills).flat_map(|view| &view.sources.roots) {
            if !roots.contains(root) {
                roots.push(root.clone());
            }
        }
        roots
    }

    /// Whether `path` is the project's. With the preset, a project keeps its skills in hidden folders such as `.claude`,
    /// and any other folder is one that the user named.
    fn owns(&self, path: &Path, choices: &Builder) -> bool {
        let is_in = |folder: &PathBuf| {
            let first_step = path.strip_prefix(folder).ok().map(|relative| relative.iter().next().unwrap_or_default());
            first_step.is_some_and(|step| choices.folders.is_none() || step.as_encoded_bytes().starts_with(b"."))
        };
        self.folders.iter().any(is_in) && !choices.home.as_ref().is_some_and(|home| path.starts_with(home))
    }

    /// The project's files of cue settings, outermost first.
    pub(crate) fn cue_files(&self, choices: &Builder) -> Vec<PathBuf> {
        let file = choices.project_cue_file.as_deref().unwrap_or(Path::new(CUE_FILE));
        let files = self.folders.iter().map(|folder| folder.join(file)).enumerate().rev();
        files.filter(|(above, file)| self.is_trusted && (*above == 0 || file.exists())).map(|(_, file)| file).collect()
    }
}
