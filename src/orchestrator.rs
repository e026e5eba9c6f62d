//! The snapshot that conversations share.

use std::collections::HashSet;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use skill_core::text::shorten;
use skill_core::{Diagnostic, Library, Services, Skill, SkillId, ToolSpec};
use skill_cue::{Case, Checkup, Evaluation, Index, Ledger, Report};
use skill_deps::Dependencies;
use skill_scope::Settings;

use crate::parts::{Parts, Setup};
use crate::pipeline::{Installed, contain};
use crate::project::Project;
use crate::{Builder, Conversation, Error, State};

/// The skills, the settings and the plugins at one moment. It never changes, is cheap to clone, and may be shared
/// between threads. An [edit](Self::edit) or a [reload](Self::reload) gives another.
#[derive(Clone)]
pub struct Orchestrator(Arc<Snapshot>);

struct Snapshot {
    parts: Arc<Parts>,
    settings: Arc<Settings>,
    services: Services,
    dependencies: Arc<Dependencies>,
    plugins: Vec<Installed>,
    /// Which skills exist, if not all do.
    view: Option<View>,
    declared: Declared,
}

type View = Arc<dyn Fn(&Skill) -> bool + Send + Sync>;

/// What the plugins declare to the model.
#[derive(Default)]
struct Declared {
    tools: Vec<ToolSpec>,
    /// For each tool's name, its plugin's.
    owners: BTreeMap<String, String>,
    system_prompt: String,
    diagnostics: Vec<Diagnostic>,
}

impl Declared {
    fn by(plugins: &[Installed]) -> Result<Self, Error> {
        let (mut declared, mut names, mut prompts) = (Self::default(), BTreeSet::new(), Vec::new());
        for Installed { plugin, .. } in plugins {
            if !names.insert(plugin.name()) {
                return Err(Error::Duplicate(plugin.name().to_owned()));
            }
            let answer = contain(plugin.name(), "its declarations", || Ok((plugin.tools(), plugin.system_prompt())));
            let (tools, prompt) =
                answer.map_err(|diagnostic| declared.diagnostics.push(diagnostic)).unwrap_or_default();
            for tool in tools {
                if declared.owners.insert(tool.name.clone(), plugin.name().to_owned()).is_some() {
                    return Err(Error::Duplicate(tool.name));
                }
                declared.tools.push(tool);
            }
            prompts.extend(prompt);
        }
        Ok(Self { system_prompt: prompts.join("\n\n"), ..declared })
    }
}

impl Orchestrator {
    /// Starts choosing the parts.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A new dialogue.
    pub fn conversation(&self) -> Conversation {
        self.resume(State::default())
    }

    /// Carries on a [saved](Conversation::save) dialogue. If the host's messages may differ from those at the save,
    /// follow this with [`context_changed`](Conversation::context_changed). A state does not say which tenant it
    /// belongs to, so resume it on that tenant's [view](Self::only).
    pub fn resume(&self, state: State) -> Conversation {
        Conversation::new(self, state)
    }

    /// A view for one tenant, in which only the skills that `keep` accepts exist. No search, cue, reference,
    /// dependency, completion or suggestion of its conversations names any other.
    ///
    /// The view shares this orchestrator's index and settings, and stays a view through edits and reloads. Making one
    /// looks at each skill once, so keep it for as long as the tenant is active.
    ///
    /// # Errors
    ///
    /// Fails only if a plugin now declares a tool that another has.
    pub fn only(&self, keep: impl Fn(&Skill) -> bool + Send + Sync + 'static) -> Result<Self, Error> {
        let outer = self.0.view.clone();
        let view: View = Arc::new(move |skill| outer.as_ref().is_none_or(|outer| outer(skill)) && keep(skill));
        Self::assemble(self.0.parts.clone(), self.0.settings.clone(), Some(view))
    }

    /// Builds the index now, so that the first prompt does not wait for it. A host may call this on another thread.
    pub fn warm(&self) {
        self.index();
    }

    /// The skills.
    pub fn library(&self) -> &Library {
        self.0.services.library()
    }

    /// The skills with their scope, router and resolver.
    pub fn services(&self) -> &Services {
        &self.0.services
    }

    /// The profiles, groups and pins.
    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    /// The index, which can explain a hit. There is none if the host brought its own router, or while the host's
    /// embedder is failing.
    pub fn index(&self) -> Option<Arc<Index>> {
        self.0.parts.index.as_ref()?.get().ok()
    }

    /// The dependencies that the skills' text and the active profile give.
    #[doc(hidden)]
    pub fn dependencies(&self) -> &Dependencies {
        &self.0.dependencies
    }

    /// What was repaired or skipped in the skills, and then in the settings.
    pub fn diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.library().diagnostics().iter().chain(self.settings_diagnostics())
    }

    /// The part of [`diagnostics`](Self::diagnostics) that is not about skills. The user should see each of these.
    #[doc(hidden)]
    pub fn settings_diagnostics(&self) -> impl Iterator<Item = &Diagnostic> {
        self.settings().diagnostics().iter().chain(&self.0.parts.cue_diagnostics).chain(&self.0.declared.diagnostics)
    }

    /// Those of the [`diagnostics`](Self::diagnostics) that are worth showing unasked at start-up: what is wrong with
    /// the settings, and with skills that could not be read at all.
    #[doc(hidden)]
    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        let library = self.library();
        let read: HashSet<_> = library.all_ids().map(|id| library[id].path().map(Path::as_os_str)).collect();
        let is_unread = move |it: &&Diagnostic| !read.contains(&it.file.as_deref().map(Path::as_os_str));
        self.settings_diagnostics().chain(library.diagnostics().iter().filter(is_unread))
    }

    /// The skill that a user means by `name`, manual-only or not. The error has the nearest names.
    pub fn find(&self, name: &str) -> Result<SkillId, Error> {
        let library = self.library();
        library.find_typed(name).ok_or_else(|| Error::UnknownSkill {
            name: shorten(name, 200).into_owned(),
            nearest: library.nearest(name, |_| true).into_iter().map(|id| library.handle(id).to_owned()).collect(),
        })
    }

    /// Whether a [reload](Self::reload) would find other skills or settings. It looks at every skill's file and reads none.
    pub fn has_changed(&self) -> bool {
        let Parts { setup, cue_settings, .. } = &*self.0.parts;
        setup.store.load() != *self.settings()
            || setup.cue_settings(Project::new(&setup.choices)).0 != *cue_settings
            || self.0.parts.have_skills_changed()
    }

    /// Reads the skills and all the settings again. [Move](Conversation::move_to) conversations to the result.
    pub fn reload(&self) -> Result<Self, Error> {
        Self::read(self.0.parts.setup.clone(), self.0.view.clone())
    }

    /// How often each skill was cued, loaded and waited for.
    pub fn report(&self) -> Result<Report, Error> {
        let mut report = self.ledger()?.report(self.library())?;
        // All tenants share the ledger, so a name that this view lacks may be that of a skill which it hides.
        report.skills.retain(|row| row.installed || !self.is_view());
        Ok(report)
    }

    /// Deletes the ledger. Returns whether it held anything.
    pub fn purge_ledger(&self) -> Result<bool, Error> {
        Ok(self.ledger()?.purge()?)
    }

    /// What keeps skills from being found, and what to change. See also [`Checkup::faults_only`].
    pub fn doctor(&self) -> Checkup {
        self.warm();
        Checkup::new(self.services(), &self.0.parts.cue_settings, self.report().ok().as_ref(), &self.notes_for_doctor())
    }

    /// Like [`doctor`](Self::doctor), for one skill. It also tells why a skill's folder of that name was not read.
    ///
    /// # Errors
    ///
    /// Fails if there is neither such a skill nor anything to say about the name.
    pub fn doctor_of(&self, name: &str) -> Result<Checkup, Error> {
        self.warm();
        let (settings, report, notes) = (&self.0.parts.cue_settings, self.report().ok(), self.notes_for_doctor());
        let checkup = Checkup::of_skill(name, self.services(), settings, report.as_ref(), &notes);
        if checkup.findings.is_empty() {
            self.find(name)?;
        }
        Ok(checkup)
    }

    fn notes_for_doctor(&self) -> Vec<Diagnostic> {
        let choices = &self.0.parts.setup.choices;
        self.settings_diagnostics().cloned().chain(Project::new(choices).left_out(choices)).collect()
    }

    /// How the cues fare on labelled prompts.
    pub fn evaluate(&self, cases: &[Case]) -> Evaluation {
        self.warm();
        Evaluation::new(self.services(), &self.0.parts.cues, cases)
    }

    pub(crate) fn build(choices: Builder) -> Result<Self, Error> {
        Self::read(Arc::new(Setup::new(choices)), None)
    }

    fn read(setup: Arc<Setup>, view: Option<View>) -> Result<Self, Error> {
        let settings = setup.store.load();
        Self::assemble(Arc::new(Parts::new(setup)?), Arc::new(settings), view)
    }

    /// The same skills and index under other settings.
    pub(crate) fn with_settings(&self, settings: Settings) -> Result<Self, Error> {
        Self::assemble(self.0.parts.clone(), Arc::new(settings), self.0.view.clone())
    }

    /// The same settings and view, with other parts.
    pub(crate) fn with_parts(&self, parts: Arc<Parts>) -> Result<Self, Error> {
        Self::assemble(parts, self.0.settings.clone(), self.0.view.clone())
    }

    /// Whether this is a tenant's [view](Self::only).
    pub(crate) fn is_view(&self) -> bool {
        self.0.view.is_some()
    }

    fn assemble(parts: Arc<Parts>, settings: Arc<Settings>, view: Option<View>) -> Result<Self, Error> {
        let library = view.as_ref().map_or_else(|| parts.library.clone(), |keep| parts.library.only(&**keep));
        let (services, dependencies) = parts.services(&library, &settings);
        let plugins = parts.plugins(&settings, &services);
        let declared = Declared::by(&plugins)?;
        Ok(Self(Arc::new(Snapshot { parts, settings, services, dependencies, plugins, view, declared })))
    }

    fn ledger(&self) -> Result<&Ledger, Error> {
        self.0.parts.setup.ledger.as_ref().ok_or(Error::NoLedger)
    }

    pub(crate) fn parts(&self) -> &Parts {
        &self.0.parts
    }

    pub(crate) fn plugins(&self) -> &[Installed] {
        &self.0.plugins
    }

    pub(crate) fn is_saver_on(&self) -> bool {
        self.0.parts.is_saver_on(self.settings())
    }

    pub(crate) fn tools(&self) -> &[ToolSpec] {
        &self.0.declared.tools
    }

    pub(crate) fn system_prompt(&self) -> &str {
        &self.0.declared.system_prompt
    }

    /// The name of the plugin that declared `tool`.
    pub(crate) fn owner_of(&self, tool: &str) -> Option<&str> {
        self.0.declared.owners.get(tool).map(String::as_str)
    }
}

impl std::fmt::Debug for Orchestrator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Orchestrator").field("library", self.library()).finish_non_exhaustive()
    }
}
