//! Choosing an orchestrator's parts.

use std::path::PathBuf;
use std::sync::Arc;

use skill_core::fs::Root;
use skill_core::{Catalog, Compressor, Gate, Library, Plugin, Resolver, Router, Scope, ToolCall, ToolNames};

use crate::lazy_index::Progress;
use crate::parts::Setup;
use crate::project::Project;
use crate::{Error, Folders, Host, Orchestrator};

type CatalogSource = Arc<dyn Fn() -> Result<Library, skill_core::Error> + Send + Sync>;
type Factory<T> = Arc<dyn Fn(&Library) -> Arc<T> + Send + Sync>;

/// Chooses the parts of an [`Orchestrator`]. Every part has a default, and with no [`home`](Self::home) nothing is
/// ever written.
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    pub(crate) roots: Vec<Root>,
    pub(crate) catalog: Option<CatalogSource>,
    pub(crate) home: Option<PathBuf>,
    pub(crate) earlier_home: Option<PathBuf>,
    pub(crate) project: Option<PathBuf>,
    pub(crate) project_cue_file: Option<PathBuf>,
    pub(crate) is_trusted: Option<bool>,
    pub(crate) folders: Option<Folders>,
    pub(crate) host: Option<Host>,
    pub(crate) takes_hosts_skills: bool,
    pub(crate) host_commands: Vec<String>,
    pub(crate) tool_names: ToolNames,
    pub(crate) stub: Option<String>,
    pub(crate) no_cache: bool,
    pub(crate) no_ledger: bool,
    pub(crate) no_tools: bool,
    pub(crate) saver: Option<bool>,
    pub(crate) cue_settings: Option<skill_cue::Settings>,
    pub(crate) progress: Option<Progress>,
    pub(crate) embedder: Option<Arc<dyn skill_cue::Embedder>>,
    pub(crate) scope: Option<Arc<dyn Scope>>,
    pub(crate) router: Option<Factory<dyn Router>>,
    pub(crate) resolver: Option<Factory<dyn Resolver>>,
    pub(crate) compressor: Option<Arc<dyn Compressor>>,
    pub(crate) gates: Vec<Arc<dyn Gate>>,
    pub(crate) plugins: Vec<Arc<dyn Plugin>>,
}

/// Where things are.
impl Builder {
    /// Adds a folder of skills, or one skill's file. An earlier one shadows a same-named skill in a later one, and
    /// one that does not exist is empty. Pass a path, or a [`Root`] to say more about it.
    pub fn skills_dir(self, root: impl Into<Root>) -> Self {
        self.skills_dirs([root])
    }

    /// Adds several, in order. See [`skills_dir`](Self::skills_dir).
    pub fn skills_dirs(mut self, roots: impl IntoIterator<Item = impl Into<Root>>) -> Self {
        self.roots.extend(roots.into_iter().map(Into::into));
        self
    }

    /// Takes the skills from `catalog`, and from no folder.
    pub fn catalog(self, catalog: impl Catalog + 'static) -> Self {
        let catalog = Arc::new(catalog);
        self.catalog_from(move || Ok(catalog.clone()))
    }

    /// Like [`catalog`](Self::catalog), for skills that change: each [reload](Orchestrator::reload) calls `open` again.
    pub fn catalog_from<C: Catalog + 'static>(
        self,
        open: impl Fn() -> Result<C, skill_core::Error> + Send + Sync + 'static,
    ) -> Self {
        Self { catalog: Some(Arc::new(move || Library::new(open()?))), ..self }
    }

    /// Keeps the settings, the ledger and the [cache](Self::cache) under `folder`. Without one, the settings live in memory.
    pub fn home(self, folder: impl Into<PathBuf>) -> Self {
        Self { home: Some(folder.into()), earlier_home: None, ..self }
    }

    /// Names the absolute working folder. It has pins of its own, and its kinds of file settle close calls between skills.
    ///
    /// Skills under it are the project's, and inherit none of the user's pins. Its [cue file](Self::project_cue_file)
    /// adds to the user's. Neither counts if it is not [trusted](Self::trust_project).
    pub fn project(self, folder: impl Into<PathBuf>) -> Self {
        Self { project: Some(folder.into()), folders: None, ..self }
    }

    /// Passes on the user's decision about the project. An untrusted one contributes no skills and no settings.
    ///
    /// By default a project is trusted, unless you use [`folders`](Self::folders) and the user has refused it in Pi.
    pub fn trust_project(self, is_trusted: bool) -> Self {
        Self { is_trusted: Some(is_trusted), ..self }
    }

    /// Sets where a project keeps its own settings for cues and gates, relative to its folder. By default that is
    /// `.pi/skill-cue.json`, so that one file serves every host.
    pub fn project_cue_file(self, file: impl Into<PathBuf>) -> Self {
        Self { project_cue_file: Some(file.into()), ..self }
    }

    /// Sets [`home`](Self::home) and [`project`](Self::project) as Pi has them. Settings that a moved agent folder
    /// lacks are read from `~/.pi/agent`. For the skills, see [`Folders::skill_roots`].
    pub fn folders(self, folders: &Folders) -> Self {
        let (home, project) = (Some(folders.home().into()), folders.project().map(Into::into));
        Self { home, earlier_home: folders.earlier_home(), project, folders: Some(folders.clone()), ..self }
    }

    /// Follows the rules of `host`, whose settings are in the [`folders`](Self::folders): a skill that it switches off does
    /// not exist, one that it keeps from the model is manual-only, and our tools have [its names](Host::tool_names).
    pub fn host(self, host: Host) -> Self {
        Self { host: Some(host), tool_names: host.tool_names(), ..self }
    }

    /// Like [`host`](Self::host), and adds the skills that it has, after any folders that you name. Its settings are read
    /// again at each [reload](Orchestrator::reload).
    ///
    /// ```no_run
    /// use skill_orchestrator::{Folders, Host, Orchestrator};
    ///
    /// let folders = Folders::new("/home/ann", "/home/ann/shop").variables(std::env::vars_os());
    /// let orchestrator = Orchestrator::builder().folders(&folders).skills_of(Host::Codex).build()?;
    /// # Ok::<(), skill_orchestrator::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn skills_of(self, host: Host) -> Self {
        Self { takes_hosts_skills: true, ..self.host(host) }
    }
}

/// What is switched on.
impl Builder {
    /// Whether cues, loads, blocks and the user's own picks are counted under the [home](Self::home). They are by default.
    pub fn ledger(self, on: bool) -> Self {
        Self { no_ledger: !on, ..self }
    }

    /// Whether what is read from the skills' folders, and the index, are kept under the [home](Self::home), so that a
    /// later start reads only the skills that have changed. They are by default. It changes no answer.
    pub fn cache(self, on: bool) -> Self {
        Self { no_cache: !on, ..self }
    }

    /// Whether the model gets our tools. It does by default. Without them there are no cues and no token saver, which
    /// need them, while references, gates and your own plugins go on.
    pub fn skill_tools(self, on: bool) -> Self {
        Self { no_tools: !on, ..self }
    }

    /// Switches the token saver on or off for good. By default it follows the active profile, where it starts off.
    pub fn token_saver(self, on: bool) -> Self {
        Self { saver: Some(on), ..self }
    }

    /// Uses these settings for cues and gates, and reads no `skill-cue.json`.
    pub fn cue_settings(self, settings: skill_cue::Settings) -> Self {
        Self { cue_settings: Some(settings), ..self }
    }

    /// Gives our tools other names, in their declarations and in every text that mentions them.
    pub fn tool_names(self, tool_names: ToolNames) -> Self {
        Self { tool_names, ..self }
    }

    /// Replaces the stub: the sentences of the system prompt that tell the model to search for skills. Pinned skills
    /// are still listed after it.
    pub fn stub(self, text: impl Into<String>) -> Self {
        Self { stub: Some(text.into()), ..self }
    }

    /// Names the host's own slash commands, without the slash, so that no group's alias is given the name of one.
    pub fn host_commands(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { host_commands: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Calls `report`, from any thread, with how many skills are indexed and how many there are.
    pub fn progress(self, report: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }
}

/// Your own parts.
impl Builder {
    /// Replaces the scope of profiles, groups and pins.
    pub fn scope(self, scope: impl Scope + 'static) -> Self {
        Self { scope: Some(Arc::new(scope)), ..self }
    }

    /// Has the index take meanings from your own model, in place of the compiled-in table. Examples, explanations and the
    /// cache work as before. While the embedder fails, searches fail and prompts get no cue; each tries it again.
    pub fn embedder(self, embedder: impl skill_cue::Embedder + 'static) -> Self {
        Self { embedder: Some(Arc::new(embedder)), ..self }
    }

    /// Replaces the index with the router that `make` builds for each library.
    pub fn router<R: Router + 'static>(self, make: impl Fn(&Library) -> R + Send + Sync + 'static) -> Self {
        Self { router: Some(Arc::new(move |library| Arc::new(make(library)))), ..self }
    }

    /// Replaces the finding of dependencies with the resolver that `make` builds for each library.
    pub fn resolver<R: Resolver + 'static>(self, make: impl Fn(&Library) -> R + Send + Sync + 'static) -> Self {
        Self { resolver: Some(Arc::new(move |library| Arc::new(make(library)))), ..self }
    }

    /// Replaces the token saver's compressor.
    pub fn compressor(self, compressor: impl Compressor + 'static) -> Self {
        Self { compressor: Some(Arc::new(compressor)), ..self }
    }

    /// Adds a gate, after those of the settings.
    pub fn gate(mut self, gate: impl Gate + 'static) -> Self {
        self.gates.push(Arc::new(gate));
        self
    }

    /// Adds a plugin. Plugins run in this order: references, gates, yours as you added them, the skill tools, cues,
    /// the token saver. So the saver only ever sees, and stores, what yours let through. If your plugin fails,
    /// the call or the result is held back, unless it is [advisory](Plugin::is_advisory).
    ///
    /// The names `references`, `gates`, `usage`, `skills`, `cues`, `token-saver` and `ledger` are taken.
    pub fn plugin(mut self, plugin: impl Plugin + 'static) -> Self {
        self.plugins.push(Arc::new(plugin));
        self
    }

    /// Whether a gate or a plugin of yours could object to `call`. This reads the settings and no skill, so a host that
    /// starts a process for each call can ask it first, and need not [build](Self::build) for most calls.
    #[doc(hidden)]
    pub fn may_block(&self, call: &ToolCall) -> bool {
        let (settings, _) = Setup::new(self.clone()).cue_settings(Project::new(self));
        !self.gates.is_empty() || !self.plugins.is_empty() || settings.gates.iter().any(|gate| gate.concerns(call))
    }

    /// Reads the skills' frontmatter and the settings. The index waits for its [first use](Orchestrator::warm).
    ///
    /// A bad skill or settings file is a [diagnostic](Orchestrator::diagnostics). Building fails only on a catalog
    /// past its limit, and on two plugins or tools with one name.
    pub fn build(self) -> Result<Orchestrator, Error> {
        Orchestrator::build(self)
    }
}

impl std::fmt::Debug for Builder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Builder").field("roots", &self.roots).field("home", &self.home).finish_non_exhaustive()
    }
}
