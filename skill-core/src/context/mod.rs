//! What hooks know: the skills, the scope, and what the model has.

mod evidence;
mod memory;
mod search;

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;

pub use self::memory::{Checkpoint, Memory};
use crate::{Diagnostic, Digest, Library, Resolver, Router, Scope, SkillId, ToolCall, Visibility};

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
}

impl Services {
    /// Puts the parts together. `router` and `resolver` must have been built for this `library`.
    pub fn new(library: Library, scope: Arc<dyn Scope>, router: Arc<dyn Router>, resolver: Arc<dyn Resolver>) -> Self {
        let visibility = library.iter().map(|(_, skill)| match skill.is_manual() {
            true => Visibility::Manual,
            false => scope.visibility(skill),
        });
        Self { visibility: visibility.collect(), library, scope, router, resolver }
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
/// That record is drawn from the texts themselves: a skill is loaded while its whole body is in one of them, and
/// listed while its [listing](crate::Skill::listing) is.
#[derive(Debug)]
pub struct Context {
    services: Services,
    memory: Memory,
    /// The skills in scope; `None` inside stands for all.
    preferred: OnceLock<Option<HashSet<SkillId>>>,
    diagnostics: Vec<Diagnostic>,
}

/// What a hook can ask.
impl Context {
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
    pub fn in_scope(&self, skill: SkillId) -> bool {
        self.preferred().is_none_or(|set| set.contains(&skill)) || self.services.visibility(skill) == Visibility::Pinned
    }

    /// Whether the model may load `skill`: it is visible, and in scope or [offered](Self::offer).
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
    pub fn is_listed(&self, skill: SkillId) -> bool {
        self.memory.listed.contains_key(self.name(skill))
    }

    /// Whether an earlier tool result that is still in the context was exactly `text`.
    pub fn has_result(&self, text: &str) -> bool {
        self.memory.results.contains(&Digest::of(text))
    }

    /// Whether `message` is a skill's text, whole or in part: it holds a loaded block, or its call opened a skill's file.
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

    fn name(&self, skill: SkillId) -> &str {
        self.library()[skill].name()
    }

    fn preferred(&self) -> Option<&HashSet<SkillId>> {
        let find_all = |names: Vec<String>| names.iter().filter_map(|name| self.library().find(name)).collect();
        self.preferred.get_or_init(|| self.services.scope.preferred(self.group()).map(find_all)).as_ref()
    }
}

/// What the code that runs the hooks calls. A `Conversation` does all of this for you.
impl Context {
    /// A context that carries on from `memory`; the default one starts a conversation.
    pub fn new(services: Services, memory: Memory) -> Self {
        Self { services, memory, preferred: OnceLock::new(), diagnostics: Vec::new() }
    }

    /// What to save.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Changes the scope to `group`, or to no group, and withdraws what was [offered](Self::offer).
    pub fn set_group(&mut self, group: Option<String>) {
        self.memory.group = group;
        self.memory.offered.clear();
        self.preferred.take();
    }

    /// A model request begins: all that was observed so far is being sent.
    pub fn step(&mut self) {
        self.memory.step();
    }

    /// Records the skills that `message`, on its way to the model, loads and lists. Returns those newly loaded.
    pub fn observe(&mut self, message: Message<'_>) -> Vec<SkillId> {
        self.memory.observe(&mut evidence::Reader::new(&self.services.library), message)
    }

    /// Like [`observe`](Self::observe), for the final text of a tool's result, which [`has_result`](Self::has_result)
    /// then knows.
    pub fn observe_result(&mut self, call: &ToolCall, text: &str) -> Vec<SkillId> {
        self.memory.results.insert(Digest::of(text));
        self.observe(Message::result(call, text))
    }

    /// Marks a point to [go back to](Self::roll_back).
    pub fn checkpoint(&self) -> Checkpoint {
        self.memory.checkpoint()
    }

    /// Forgets the loads and listings observed since `checkpoint`, because their text will not be sent after all.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.memory.roll_back(checkpoint);
    }

    /// Replaces the record of what the model has with what `messages` hold.
    pub fn recount(&mut self, messages: &[Message<'_>]) {
        self.memory.recount(&mut evidence::Reader::new(&self.services.library), messages);
    }

    /// Takes what was [reported](Self::warn) since the last call.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.diagnostics)
    }
}
