//! The plugin that tells the model which skills fit a prompt.

mod files;
#[cfg(feature = "fs")]
mod folder;
mod globs;
mod naming;
mod picking;
mod reminders;
mod shown;
mod triggers;
mod wording;

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, OnceLock};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use skill_core::{
    Context, Event, HookResult, Hooks, Library, Message, Plugin, Reaction, SkillId, ToolCall, ToolResult,
};

use self::globs::SkillGlobs;
use self::picking::Pick;
pub use self::shown::{Cue, CueHit};
use self::triggers::Triggers;
use crate::Settings;

/// The skills that the files at hand speak for, each with a weight, in the order of their ids.
type Boosts = Vec<(SkillId, f32)>;

/// The [`Plugin`] that adds a cue after each prompt that some skill fits.
///
/// A strong match gets a *directive*, which tells the model to load it. Possible matches get a *shortlist*, for the model
/// to judge. A description is shown once per context; after that a skill is only named, and only if it is strong.
/// Muted, manual-only and loaded skills are left out.
///
/// When the model first reads or edits a file that matches a skill's `paths`, one line about that skill is added to the
/// tool's result.
#[derive(Clone)]
pub struct Cues {
    rules: Arc<Rules>,
    boosts: Arc<LazyLock<Boosts, Box<dyn FnOnce() -> Boosts + Send>>>,
    /// The working folder, if it is known, with forward slashes and one at its end.
    folder: Option<Arc<str>>,
}

struct Rules {
    library: Library,
    enabled: bool,
    verbose: bool,
    max_strong: usize,
    threshold: f32,
    muted: HashSet<SkillId>,
    triggers: Triggers,
    globs: OnceLock<SkillGlobs>,
}

impl Rules {
    fn globs(&self) -> &SkillGlobs {
        self.globs.get_or_init(|| SkillGlobs::new(&self.library))
    }
}

impl Cues {
    /// Cues for conversations over `library`.
    pub fn new(settings: &Settings, library: &Library) -> Self {
        let rules = Rules {
            library: library.clone(),
            enabled: settings.enabled,
            verbose: settings.verbose,
            max_strong: settings.max_skills.min(library.len()),
            threshold: settings.threshold,
            muted: settings.muted(library),
            triggers: Triggers::new(settings, library),
            globs: OnceLock::new(),
        };
        Self { rules: Arc::new(rules), boosts: Arc::new(LazyLock::new(Box::new(Vec::new))), folder: None }
    }

    /// Lets the files at hand settle close calls, by their types and by skills' `paths` globs. Each path is relative
    /// to the working folder, with `/` between its parts.
    #[must_use]
    pub fn files(self, paths: Vec<String>) -> Self {
        self.files_from(|| paths)
    }

    /// Like [`files`](Self::files), for those found in one bounded look at `folder` when the first prompt comes.
    #[cfg(feature = "fs")]
    #[must_use]
    pub fn working_folder(self, folder: impl Into<std::path::PathBuf>) -> Self {
        let folder = folder.into();
        let prefix = format!("{}/", folder.to_string_lossy().replace('\\', "/").trim_end_matches('/'));
        Self { folder: Some(prefix.into()), ..self }.files_from(move || folder::sample(&folder))
    }

    /// The cue that `prompt` earns in `cx`, whether or not cues are on. No event is emitted.
    pub fn cue(&self, prompt: &str, cx: &mut Context) -> Cue {
        let picks = self.pick(prompt, cx);
        Cue::new(self, &picks, wording::write(&picks, cx))
    }

    fn files_from(self, paths: impl FnOnce() -> Vec<String> + Send + 'static) -> Self {
        let rules = self.rules.clone();
        Self { boosts: Arc::new(LazyLock::new(Box::new(move || files::boosts(&rules, &paths())))), ..self }
    }
}

impl Plugin for Cues {
    fn name(&self) -> &str {
        "cues"
    }

    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        let saved = saved.and_then(|saved| Saved::deserialize(saved).ok()).unwrap_or_default();
        Ok(Box::new(CueHooks { cues: self.clone(), saved, picks: Vec::new(), text: String::new() }))
    }
}

impl std::fmt::Debug for Cues {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cues").field("enabled", &self.rules.enabled).finish_non_exhaustive()
    }
}

/// What a resumed conversation needs.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    /// What the user chose for this conversation, if they did.
    #[serde(skip_serializing_if = "Option::is_none")]
    enabled: Option<bool>,
    /// The skills that a file has already brought up.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    reminded: BTreeSet<String>,
}

/// The part of [`Cues`] in one conversation.
#[derive(Debug)]
pub struct CueHooks {
    cues: Cues,
    saved: Saved,
    picks: Vec<Pick>,
    text: String,
}

impl CueHooks {
    /// Whether prompts get cues.
    #[doc(hidden)]
    pub fn is_enabled(&self) -> bool {
        self.saved.enabled.unwrap_or(self.cues.rules.enabled)
    }

    /// Turns cues on or off for this conversation, whatever the settings say.
    #[doc(hidden)]
    pub fn set_enabled(&mut self, enabled: bool) {
        self.saved.enabled = Some(enabled);
    }

    /// Whether the user asked to see each cue.
    #[doc(hidden)]
    pub fn is_verbose(&self) -> bool {
        self.cues.rules.verbose
    }

    /// The cue for the latest prompt. It is empty if that prompt got none.
    pub fn last_cue(&self) -> Cue {
        Cue::new(&self.cues, &self.picks, self.text.clone())
    }
}

impl Hooks for CueHooks {
    fn on_prompt(&mut self, prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        self.picks = if self.is_enabled() { self.cues.pick(prompt, cx) } else { Vec::new() };
        self.text = wording::write(&self.picks, cx);
        for Pick { hit, reason } in &self.picks {
            let skill = cx.library()[hit.skill].name().to_owned();
            cx.emit(Event::Cued { skill, tier: hit.tier, score: hit.score, reason: reason.clone() });
        }
        Ok(if self.picks.is_empty() { Reaction::Pass } else { Reaction::Note(self.text.clone()) })
    }

    fn after_tool(&mut self, call: &ToolCall, result: &ToolResult, cx: &mut Context) -> HookResult<Option<String>> {
        // The result of a nested call goes to a script, and not to the model.
        if !self.is_enabled() || call.nested || result.is_error {
            return Ok(None);
        }
        let line = self.cues.remind(call, &mut self.saved.reminded, cx);
        Ok(line.map(|line| format!("{}\n\n{line}", result.text)))
    }

    fn context_changed(&mut self, messages: &[Message<'_>], _: &mut Context) -> HookResult<()> {
        if !self.saved.reminded.is_empty() && !messages.iter().any(|it| it.text.contains(reminders::REMINDER)) {
            self.saved.reminded.clear();
        }
        Ok(())
    }

    fn save(&self) -> Option<Value> {
        (self.saved != Saved::default()).then(|| serde_json::json!(self.saved))
    }
}
