//! The parts of an orchestrator that outlive an edit of the settings, and putting them together with those settings.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use skill_core::fs::Cache;
use skill_core::{Diagnostic, Library, Plugin, Resolver, Router, Scope, Services};
use skill_cue::{Completer, Cues, Gates, Ledger};
use skill_deps::{Dependencies, References};
use skill_scope::{Settings, Store};
use token_saver::TokenSaver;

use crate::cue_file::WatchedFiles;
use crate::hosts::Sources;
use crate::lazy_index::LazyIndex;
use crate::pipeline::Installed;
use crate::project::Project;
use crate::skill_tools::SkillTools;
use crate::usage::UsageCounter;
use crate::{Builder, Error};

const CACHE_FOLDER: &str = "cache/skill-orchestrator";

/// What does not depend on the skills, and so outlives a reload too.
pub(crate) struct Setup {
    pub(crate) choices: Builder,
    pub(crate) store: Store,
    pub(crate) ledger: Option<Ledger>,
    pub(crate) cache: Option<Cache>,
    saver: Arc<dyn Plugin>,
}

impl Setup {
    pub(crate) fn new(choices: Builder) -> Self {
        let mut store = match &choices.home {
            Some(home) => Store::in_folder(home, choices.earlier_home.clone()),
            None => Store::in_memory(),
        };
        if let Some(project) = &choices.project {
            store = store.with_project(project);
        }
        let ledger = choices.home.as_ref().map(|home| Ledger::new(home.join(Ledger::FOLDER_NAME)));
        let saver = choices.compressor.iter().cloned().fold(TokenSaver::new(), TokenSaver::compressor);
        let saver = saver.tool_names(choices.tool_names.clone());
        let cache = choices.home.as_ref().filter(|_| !choices.no_cache).map(|home| Cache::new(home.join(CACHE_FOLDER)));
        Self { choices, store, ledger, cache, saver: Arc::new(saver) }
    }

    /// The user's own file of cue settings, if there is a home to keep one in.
    pub(crate) fn own_cue_file(&self) -> Option<PathBuf> {
        let file = |folder: &PathBuf| folder.join(skill_cue::Settings::FILE_NAME);
        let (own, earlier) = (self.choices.home.as_ref().map(file), self.choices.earlier_home.as_ref().map(file));
        earlier.filter(|earlier| earlier.exists() && !own.as_ref().is_some_and(|own| own.exists())).or(own)
    }

    /// The files of cue settings: the user's, then the project's.
    pub(crate) fn cue_files(&self, project: &Project) -> Vec<PathBuf> {
        self.own_cue_file().into_iter().chain(project.cue_files(&self.choices)).collect()
    }

    pub(crate) fn cue_settings(&self, project: Project) -> (skill_cue::Settings, Vec<Diagnostic>) {
        if let Some(settings) = &self.choices.cue_settings {
            return (settings.clone(), project.diagnostics);
        }
        let (mut settings, mut diagnostics) = skill_cue::Settings::load(self.own_cue_file());
        diagnostics.extend(project.cue_files(&self.choices).iter().flat_map(|file| settings.add_project_file(file)));
        diagnostics.extend(project.diagnostics);
        (settings, diagnostics)
    }
}

/// What is built once for each reading of the skills.
pub(crate) struct Parts {
    pub(crate) setup: Arc<Setup>,
    pub(crate) library: Library,
    /// The host's settings as they were when the skills were read, if we follow a host's rules.
    host_sources: Option<Arc<Sources>>,
    /// Unless the host brought a router.
    pub(crate) index: Option<Arc<LazyIndex>>,
    pub(crate) cue_settings: skill_cue::Settings,
    pub(crate) cue_diagnostics: Vec<Diagnostic>,
    pub(crate) cues: Arc<Cues>,
    router: Arc<dyn Router>,
    gates: Arc<Gates>,
    completer: OnceLock<Completer>,
    cue_files: WatchedFiles,
    /// The parts that were made from these when a cue file changed, for other conversations to share.
    successor: Mutex<Weak<Self>>,
}

impl Parts {
    pub(crate) fn new(setup: Arc<Setup>) -> Result<Self, Error> {
        let (choices, project) = (&setup.choices, Project::new(&setup.choices));
        let (library, host_sources) = match &choices.catalog {
            Some(open) => (open()?, None),
            None => project.read_skills(choices, setup.cache.as_ref())?,
        };
        Ok(Self::for_library(setup, project, library, host_sources.map(Arc::new), None))
    }

    /// These parts with the cue settings as they are now, if a file of those has changed.
    pub(crate) fn if_cue_files_changed(&self) -> Option<Arc<Self>> {
        self.cue_files.have_changed().then(|| {
            let known = self.successor.lock().unwrap_or_else(PoisonError::into_inner).upgrade();
            known.filter(|parts| !parts.cue_files.have_changed()).unwrap_or_else(|| self.with_cue_files_read_again())
        })
    }

    pub(crate) fn with_cue_files_read_again(&self) -> Arc<Self> {
        let parts = Arc::new(Self::for_library(
            self.setup.clone(),
            Project::new(&self.setup.choices),
            self.library.clone(),
            self.host_sources.clone(),
            Some(self),
        ));
        *self.successor.lock().unwrap_or_else(PoisonError::into_inner) = Arc::downgrade(&parts);
        parts
    }

    /// Reads the cue settings. The router of `earlier` parts for the same library is kept, unless the examples differ.
    fn for_library(
        setup: Arc<Setup>,
        project: Project,
        library: Library,
        host_sources: Option<Arc<Sources>>,
        earlier: Option<&Self>,
    ) -> Self {
        let choices = &setup.choices;
        // The files are looked at before they are read, so that a change in between is noticed later.
        let in_home = choices.home.iter().map(|home| home.join(skill_cue::Settings::FILE_NAME));
        let files: BTreeSet<_> =
            in_home.chain(setup.cue_files(&project)).filter(|_| choices.cue_settings.is_none()).collect();
        let cue_files = WatchedFiles::new(files);
        let (cue_settings, mut cue_diagnostics) = setup.cue_settings(project);
        cue_diagnostics.extend(host_sources.iter().flat_map(|sources| sources.diagnostics.clone()));
        let earlier = earlier.filter(|it| it.index.is_none() || it.cue_settings.examples == cue_settings.examples);
        let (router, index): (Arc<dyn Router>, _) = match (earlier, &choices.router) {
            (Some(earlier), _) => (earlier.router.clone(), earlier.index.clone()),
            (None, Some(make)) => (make(&library), None),
            (None, None) => {
                let index = Arc::new(LazyIndex::new(library.clone(), cue_settings.examples.clone(), setup.clone()));
                (index.clone(), Some(index))
            }
        };

        let mut cues = Cues::new(&cue_settings, &library);
        let gates = choices.gates.iter().cloned().fold(Gates::new(&cue_settings, &library), Gates::gate);
        if let Some(project) = &choices.project {
            cues = cues.working_folder(project);
        }
        let (cues, gates, completer) = (Arc::new(cues), Arc::new(gates), OnceLock::new());
        let successor = Mutex::default();
        Self {
            setup,
            library,
            index,
            cue_settings,
            cue_diagnostics,
            cues,
            router,
            gates,
            completer,
            host_sources,
            cue_files,
            successor,
        }
    }

    /// Whether reading the skills again would find others.
    pub(crate) fn have_skills_changed(&self) -> bool {
        let choices = &self.setup.choices;
        let is_outdated =
            |old: &Sources| Project::new(choices).host_view(choices).is_none_or(|new| new.sources != *old);
        self.host_sources.as_deref().is_some_and(is_outdated) || self.library.has_changed()
    }

    /// Completes the skills' handles. Its items are in the order of their ids.
    pub(crate) fn completer(&self) -> &Completer {
        let items = || self.library.iter().map(|(id, skill)| (self.library.handle(id), skill.description()));
        self.completer.get_or_init(|| Completer::new(items()))
    }

    /// The services for `library`, which is ours or a view of it, and our own resolver, which they use unless the host
    /// brought one.
    pub(crate) fn services(&self, library: &Library, settings: &Arc<Settings>) -> (Services, Arc<Dependencies>) {
        let choices = &self.setup.choices;
        let scope: Arc<dyn Scope> = choices.scope.clone().unwrap_or_else(|| settings.clone());
        let profile = settings.active();
        // A skill on the autoload list that a tenant's view hides would be named there as not installed.
        let is_hidden = |name: &str| self.library.find_typed(name).is_some_and(|skill| !library.contains(skill));
        let mut autoload = profile.autoload.clone();
        autoload.values_mut().for_each(|names| names.retain(|name| !is_hidden(name)));
        let dependencies = Dependencies::new(library.clone()).with_scope(scope.clone());
        let dependencies = Arc::new(dependencies.with_autoload(autoload).with_ignored(profile.ignored.clone()));
        let resolver: Arc<dyn Resolver> = match &choices.resolver {
            Some(make) => make(library),
            None => dependencies.clone(),
        };
        let services = Services::new(library.clone(), scope, self.router.clone(), resolver);
        (services.with_tool_names(choices.tool_names.clone()), dependencies)
    }

    pub(crate) fn is_saver_on(&self, settings: &Settings) -> bool {
        !self.setup.choices.no_tools && self.setup.choices.saver.unwrap_or(settings.active().saver)
    }

    /// The plugins that run under `settings`, in order.
    pub(crate) fn plugins(&self, settings: &Arc<Settings>, services: &Services) -> Vec<Installed> {
        let Setup { choices, store, saver, ledger, .. } = &*self.setup;
        let first: [Arc<dyn Plugin>; 2] = [Arc::new(References), self.gates.clone()];
        let mut last: Vec<Arc<dyn Plugin>> = Vec::new();
        if !choices.no_tools {
            last.push(Arc::new(SkillTools::new(settings.clone(), services, choices.stub.as_deref())));
            last.push(self.cues.clone());
        }
        if self.is_saver_on(settings) {
            last.push(saver.clone());
        }
        if !choices.no_ledger {
            last.push(Arc::new(UsageCounter(store.clone())));
            last.extend(ledger.clone().map(|ledger| Arc::new(ledger) as _));
        }
        let ours = |plugin| Installed { plugin, is_hosts: false };
        let hosts = choices.plugins.iter().cloned().map(|plugin| Installed { plugin, is_hosts: true });
        first.into_iter().map(ours).chain(hosts).chain(last.into_iter().map(ours)).collect()
    }
}
