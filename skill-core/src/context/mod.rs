//! What hooks know: the skills, the scope, and what the model has.

mod evidence;
mod memory;
mod search;
mod tracker;

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

pub use self::memory::{Checkpoint, Memory};
pub use self::tracker::Tracker;
use crate::{Diagnostic, Digest, Event, Library, Resolver, Router, Scope, SkillId, ToolCall, ToolNames, Visibility};

/// Diagnostics wait for the host to take them. A host that never does must not grow without end.
const MAX_WAITING_DIAGNOSTICS: usize = 100;

/// A text that the model has: a message of any role, or a tool's result.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Message<'a> {
    /// The text, as the model gets it.
    pub text: &'a str,
    /// For a tool's result, the call. It shows which file a plain `read` opened.
    pub call: Option<&'a ToolCall>,
}

impl<'a> Message<'a> {
    /// The result of `call`.
    pub fn result(call: &'a ToolCall, text: &'a str) -> Self {
        Self { text, call: Some(call) }
    }
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Message<'a> {
    fn from(text: &'a T) -> Self {
        Self { text: text.as_ref(), call: None }
    }
}

/// A library with its scope, router and resolver: what all conversations share. It is cheap to clone.
#[derive(Clone)]
pub struct Services {
    library: Library,
    scope: Arc<dyn Scope>,
    router: Arc<dyn Router>,
    resolver: Arc<dyn Resolver>,
    visibility: Arc<[Visibility]>,
    tool_names: Arc<ToolNames>,
}

impl Services {
    /// Puts the parts together. `router` and `resolver` must have been built for this `library`.
    pub fn new(library: Library, scope: Arc<dyn Scope>, router: Arc<dyn Router>, resolver: Arc<dyn Resolver>) -> Self {
        let visibility = library.all_ids().map(|id| match library[id].is_manual() || !library.contains(id) {
            true => Visibility::Manual,
            false => scope.visibility(&library[id]),
        });
        Self { visibility: visibility.collect(), library, scope, router, resolver, tool_names: Arc::default() }
    }

    /// Sets what the host calls our tools.
    #[must_use]
    #[doc(hidden)]
    pub fn with_tool_names(self, names: ToolNames) -> Self {
        Self { tool_names: Arc::new(names), ..self }
    }

    /// What the host calls our tools.
    pub fn tool_names(&self) -> &ToolNames {
        &self.tool_names
    }

    /// The scope.
    #[doc(hidden)]
    pub fn scope(&self) -> &dyn Scope {
        &*self.scope
    }

    /// The skills.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The router, which knows nothing of scope or visibility.
    pub fn router(&self) -> &dyn Router {
        &*self.router
    }

    /// The resolver.
    pub fn resolver(&self) -> &dyn Resolver {
        &*self.resolver
    }

    /// How a skill can reach the model.
    pub fn visibility(&self, skill: SkillId) -> Visibility {
        self.visibility[skill.index()]
    }
}

impl std::fmt::Debug for Services {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Services").field("library", &self.library).finish_non_exhaustive()
    }
}

/// One conversation as its hooks see it. It is the only record of what the model has.
///
/// Plugins never record that a skill is loaded. The context scans each text that is sent to the model: a skill is
/// *loaded* while its whole body is in one of them, and *listed* while its [listing](crate::Skill::listing) is. So the
/// record is right however the skill arrived.
#[derive(Debug)]
pub struct Context {
    services: Services,
    memory: Memory,
    /// The skills in scope; `None` inside stands for all.
    preferred: OnceLock<Option<HashSet<SkillId>>>,
    diagnostics: Vec<Diagnostic>,
    events: Vec<Event>,
}

impl Context {
    /// A context that carries on from `memory`; the default one starts a conversation. To tell it what is sent to the
    /// model, make a [`Tracker`] instead.
    pub fn new(services: Services, memory: Memory) -> Self {
        Self { services, memory, preferred: OnceLock::new(), diagnostics: Vec::new(), events: Vec::new() }
    }

    /// What the host calls our tools. Use these names in any text for the model.
    pub fn tool_names(&self) -> &ToolNames {
        &self.services.tool_names
    }

    /// The parts that all conversations share.
    pub fn services(&self) -> &Services {
        &self.services
    }

    /// The skills.
    pub fn library(&self) -> &Library {
        &self.services.library
    }

    /// The active group, if any.
    pub fn group(&self) -> Option<&str> {
        self.memory.group.as_deref()
    }

    /// Whether the model may be told of `skill`: that is, it is not manual-only.
    pub fn is_visible(&self, skill: SkillId) -> bool {
        self.services.visibility(skill) != Visibility::Manual
    }

    /// Whether `skill` is among those searched first. A pinned skill always is.
    #[doc(hidden)]
    pub fn in_scope(&self, skill: SkillId) -> bool {
        self.preferred().is_none_or(|set| set.contains(&skill)) || self.services.visibility(skill) == Visibility::Pinned
    }

    /// Whether the model may load `skill`: it is visible, and in scope or [offered](Self::offer).
    #[doc(hidden)]
    pub fn may_load(&self, skill: SkillId) -> bool {
        self.is_visible(skill) && (self.in_scope(skill) || self.memory.offered.contains(self.name(skill)))
    }

    /// Lets the model load a visible `skill` from outside the scope, until the scope changes. Call it when you name a
    /// skill to the model; [`search`](Self::search) and [`route`](Self::route) do so for their hits.
    pub fn offer(&mut self, skill: SkillId) {
        if !self.in_scope(skill) {
            self.memory.offered.insert(self.name(skill).to_owned());
        }
    }

    /// Whether the whole body of `skill` is in the context, or will be with the next request.
    pub fn is_loaded(&self, skill: SkillId) -> bool {
        self.memory.loaded.contains_key(self.name(skill))
    }

    /// Whether `skill` [is loaded](Self::is_loaded) with this very body, and so has not been edited since.
    #[doc(hidden)]
    pub fn has_body(&self, skill: SkillId, body: &str) -> bool {
        self.memory.loaded.get(self.name(skill)).is_some_and(|load| load.body == Some(Digest::of(body)))
    }

    /// Whether the model had the body of `skill` when it made its present calls. A load in the same batch does not count.
    pub fn has_read(&self, skill: SkillId) -> bool {
        self.memory.loaded.get(self.name(skill)).is_some_and(|load| load.since <= self.memory.sent)
    }

    /// The loaded skills, in name order.
    pub fn loaded(&self) -> impl Iterator<Item = SkillId> {
        self.memory.loaded.keys().filter_map(|name| self.library().find(name))
    }

    /// Whether the description of `skill` has been shown, and is still in the context.
    #[doc(hidden)]
    pub fn is_listed(&self, skill: SkillId) -> bool {
        self.memory.listed.contains_key(self.name(skill))
    }

    /// Whether `message` is a skill's text, whole or in part: it holds a loaded block, or its call opened a skill's file.
    #[doc(hidden)]
    pub fn is_skill_text(&self, message: Message<'_>) -> bool {
        evidence::concerns_a_skill(self.library(), message)
    }

    /// How many model requests have begun. The calls of one parallel batch share a number.
    pub fn steps(&self) -> u64 {
        self.memory.steps
    }

    /// Reports something to the user without failing the hook.
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.len() < MAX_WAITING_DIAGNOSTICS && !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Tells the host, and every plugin, what a hook has done.
    pub fn emit(&mut self, event: Event) {
        self.events.push(event);
    }

    fn name(&self, skill: SkillId) -> &str {
        self.library()[skill].name()
    }

    fn preferred(&self) -> Option<&HashSet<SkillId>> {
        let find_all = |names: Vec<String>| names.iter().filter_map(|name| self.library().find(name)).collect();
        self.preferred.get_or_init(|| self.services.scope.preferred(self.group()).map(find_all)).as_ref()
    }
}
