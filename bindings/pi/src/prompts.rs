//! Prompts on their way to the model, and what the model has. The facade's `Outbox` explains each step.

use napi_derive::napi;
use skill_orchestrator::Error;

use crate::chat::Chat;
use crate::tools::{Message, with_messages};

/// The text to send, or else the reason not to.
#[napi(object)]
pub struct Routed {
    pub text: Option<String>,
    pub refusal: Option<String>,
}

impl From<Result<String, Error>> for Routed {
    fn from(result: Result<String, Error>) -> Self {
        Self { refusal: result.as_ref().err().map(ToString::to_string), text: result.ok() }
    }
}

#[napi]
impl Chat {
    #[napi(catch_unwind)]
    pub fn send(&mut self, prompt: String) -> Routed {
        self.outbox.send(&mut self.inner, &prompt).into()
    }

    #[napi(catch_unwind)]
    pub fn note(&self) -> Option<&str> {
        self.outbox.note()
    }

    #[napi(catch_unwind)]
    pub fn settle(&mut self) {
        self.outbox.settle();
    }

    #[napi(catch_unwind)]
    pub fn queue(&mut self, prompt: String, steers: bool) -> Routed {
        self.outbox.queue(&self.inner, &prompt, steers).map(|()| prompt).into()
    }

    #[napi(catch_unwind)]
    pub fn clear_queue(&mut self) {
        self.outbox.clear_queue();
    }

    #[napi(catch_unwind)]
    pub fn will_route(&self, message: String) -> bool {
        self.outbox.will_route(&message)
    }

    #[napi(catch_unwind)]
    pub fn deliver(&mut self, message: String) -> Routed {
        self.outbox.deliver(&mut self.inner, &message).into()
    }

    #[napi(catch_unwind)]
    pub fn confirm(&mut self, added: Vec<String>) -> bool {
        self.outbox.confirm(&added.iter().map(String::as_str).collect::<Vec<_>>())
    }

    #[napi(catch_unwind)]
    pub fn recount(&mut self, messages: Vec<Message>) {
        with_messages(&messages, |messages| self.outbox.recount(&mut self.inner, &messages));
    }

    #[napi(catch_unwind)]
    pub fn compacted(&mut self, messages: Vec<Message>, delivers_next: bool) -> Option<String> {
        with_messages(&messages, |messages| self.outbox.compacted(&mut self.inner, &messages, delivers_next))
    }

    /// Like `recount`, for the part of the transcript that a request really held. What is expected stays so.
    #[napi(catch_unwind)]
    pub fn context_changed(&mut self, messages: Vec<Message>) {
        with_messages(&messages, |messages| self.inner.context_changed(messages));
    }
}
