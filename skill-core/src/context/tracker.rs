//! Keeping a context true to what the model has.

use std::ops::{Deref, DerefMut};

use super::{Checkpoint, Context, Memory, Message, Services, evidence};
use crate::{Diagnostic, Event, SkillId};

/// Owns a [`Context`], and tells it what is sent to the model. It dereferences to that context.
///
/// Hooks get only the `Context`, so no plugin can make it claim something that the model does not have. A
/// `Conversation` holds a tracker for you; you need one of your own only to run hooks without the facade crate.
#[derive(Debug)]
#[doc(hidden)]
pub struct Tracker(Context);

impl Tracker {
    /// Carries on from `memory`; the default one starts a conversation.
    pub fn new(services: Services, memory: Memory) -> Self {
        Self(Context::new(services, memory))
    }

    /// What to save.
    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    /// Changes the scope to `group`, or to no group, and withdraws what was [offered](Context::offer).
    pub fn set_group(&mut self, group: Option<String>) {
        self.0.memory.group = group;
        self.0.memory.offered.clear();
        self.0.preferred.take();
    }

    /// Notes that a model request begins, which carries all that was observed so far.
    pub fn step(&mut self) {
        self.0.memory.step();
    }

    /// Records the skills that `message`, on its way to the model, loads and lists. Returns those newly loaded,
    /// and emits an [`Event::Loaded`] for each.
    pub fn observe(&mut self, message: Message<'_>) -> Vec<SkillId> {
        let Context { services, memory, events, .. } = &mut self.0;
        let mut reader = evidence::Reader::new(&services.library);
        let loaded = memory.observe(&mut reader, message);
        for &skill in &loaded {
            events
                .push(Event::Loaded { skill: services.library[skill].name().into(), bytes: reader.body_bytes(skill) });
        }
        loaded
    }

    /// Marks a point to [go back to](Self::roll_back).
    pub fn checkpoint(&self) -> Checkpoint {
        self.0.memory.checkpoint()
    }

    /// Forgets the loads and listings observed since `checkpoint`, because their text will not be sent after all.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        self.0.memory.roll_back(checkpoint);
    }

    /// Replaces the record of what the model has with what `messages` hold.
    pub fn recount(&mut self, messages: &[Message<'_>]) {
        self.0.memory.recount(&mut evidence::Reader::new(&self.0.services.library), messages);
    }

    /// Takes what hooks have [reported](Context::warn) since the last call.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.0.diagnostics)
    }

    /// Takes what hooks have [emitted](Context::emit) since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.0.events)
    }
}

impl Deref for Tracker {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.0
    }
}

impl DerefMut for Tracker {
    fn deref_mut(&mut self) -> &mut Context {
        &mut self.0
    }
}
