//! What a host can ask of the token saver. While the saver is off, these methods do nothing.

use std::any::Any;

use skill_core::{Replacement, Request, ToolCall, ToolSpec};
use token_saver::{Loadout, SaverHooks, Stats};

use crate::Conversation;

impl Conversation {
    /// Says which of the host's `tools` to leave out of the next request, and which to describe in short.
    ///
    /// The tools named in `core` are never hidden. The model finds the others with our tool search, and a tool that it
    /// has found must be declared from then on. So ask again before each request, or at least after a search or a resume.
    ///
    /// ```
    /// use serde_json::json;
    /// use skill_orchestrator::{Orchestrator, ToolCall, ToolSpec};
    ///
    /// let mut chat = Orchestrator::builder().token_saver(true).build()?.conversation();
    /// let tools = [ToolSpec::new("bash", "Runs a command", json!({})), ToolSpec::new("tides", "High water times", json!({}))];
    /// assert_eq!(chat.loadout(&tools, &["bash"]).hidden, ["tides"]);
    ///
    /// chat.call_tool(&ToolCall::new("token_tool_search", json!({ "query": "high water" })));
    /// assert!(chat.loadout(&tools, &["bash"]).hidden.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn loadout(&mut self, tools: &[ToolSpec], core: &[&str]) -> Loadout {
        self.saver_mut().map(|saver| saver.loadout(tools, core)).unwrap_or_default()
    }

    /// Tells the saver which tools the model can call, for a host whose users can switch tools off. While the retrieval
    /// tool is not among them, nothing is cut or retired, because the model could not get it back.
    pub fn set_active_tools(&mut self, names: &[&str]) {
        self.saver_mut().into_iter().for_each(|saver| saver.set_active_tools(names));
    }

    /// Retires old results now, for a host that can only replace them when a run ends. `request` describes the context
    /// as it is. This is [`before_request`](Self::before_request) with no request counted and no other plugin asked.
    #[must_use]
    pub fn retire(&mut self, request: &Request) -> Vec<Replacement> {
        let request = self.as_allowed(request);
        let slots = self.pipeline.slots.iter_mut().filter(|slot| !slot.is_hosts());
        let answers = slots.filter_map(|slot| {
            slot.run("retire", &mut self.cx, |hooks, cx| {
                Ok((hooks as &mut dyn Any).downcast_mut::<SaverHooks>().map(|saver| saver.retire(&request, cx)))
            })?
        });
        let replacements = answers.flatten().collect();
        self.publish();
        replacements
    }

    /// `request`, but with no leave to retire if the user has chosen to keep the history.
    pub(crate) fn as_allowed(&self, request: &Request) -> Request {
        request.clone().may_retire(request.may_retire && !self.orchestrator.settings().active().keep_history)
    }

    /// Whether the next request should ask for little reasoning. How to ask is up to the host, which knows its model.
    ///
    /// It is true only if the user has chosen this with `/token-saver lower-effort`, and the request follows only reads,
    /// searches and test runs that went well.
    pub fn wants_low_effort(&self) -> bool {
        self.orchestrator.settings().active().lower_effort
            && self.saver().is_some_and(SaverHooks::follows_routine_calls)
    }

    /// The id of the original that `call` asks for, if it is a call of the retrieval tool and we do not have that one.
    ///
    /// After a resume from [`save_without_context`](Self::save_without_context), the originals are only in the host's
    /// transcript. Look it up there, and [restore](Self::restore_original) it before you run the call.
    pub fn missing_original(&self, call: &ToolCall) -> Option<String> {
        self.saver()?.missing(call)
    }

    /// Gives the saver back the text of a result that it has cut or retired, and says whether it took it. A result that
    /// was cut before a resume can only be retired once its original is back.
    pub fn restore_original(&mut self, text: &str) -> bool {
        self.saver_mut().is_some_and(|saver| saver.restore(text))
    }

    /// What the saver has done in this conversation and what that is worth, or `None` while it is off.
    pub fn savings(&self) -> Option<Stats> {
        self.saver().map(SaverHooks::stats)
    }

    fn saver(&self) -> Option<&SaverHooks> {
        self.pipeline.find()
    }

    pub(crate) fn saver_mut(&mut self) -> Option<&mut SaverHooks> {
        self.pipeline.find_mut()
    }
}
