//! The plugin that tells the model which skills fit a prompt.

mod files;
#[cfg(feature = "fs")]
mod folder;
mod shown;
mod triggers;
mod wording;

use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use serde_json::{Value, json};
use skill_core::{Context, CueReason, Event, Hit, HookResult, Hooks, Library, Plugin, Query, Reaction, SkillId, Tier};

pub use self::shown::{Cue, CueHit};
use self::triggers::Triggers;
use crate::Settings;

/// The most skills in one cue, unless `maxSkills` allows more strong ones. A sixth is seldom the right one.
const MAX_SHOWN: usize = 5;

type Boosts = Vec<(SkillId, f32)>;

/// The [`Plugin`] that adds a cue after each prompt that some skill fits.
///
/// A strong match gets a directive to load it, and possible ones a shortlist for the model to judge. A description is
/// shown once per context: after that a skill is only named, and only if it is strong. Muted, manual-only and loaded
/// skills are left out.
#[derive(Clone)]
pub struct Cues {
    rules: Arc<Rules>,
    boosts: Arc<LazyLock<Boosts, Box<dyn FnOnce() -> Boosts + Send>>>,
}

struct Rules {
    library: Library,
    enabled: bool,
    verbose: bool,
    max_strong: usize,
    threshold: f32,
    muted: HashSet<SkillId>,
    triggers: Triggers,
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
        };
        Self { rules: Arc::new(rules), boosts: Arc::new(LazyLock::new(Box::new(Vec::new))) }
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
        self.files_from(move || folder::sample(&folder))
    }

    /// The cue that `prompt` earns in `cx`, whether or not cues are on. No event is emitted.
    pub fn cue(&self, prompt: &str, cx: &mut Context) -> Cue {
        let picks = self.pick(prompt, cx);
        Cue::new(self, &picks, wording::write(&picks, cx))
    }

    fn files_from(self, paths: impl FnOnce() -> Vec<String> + Send + 'static) -> Self {
        let library = self.rules.library.clone();
        Self { boosts: Arc::new(LazyLock::new(Box::new(move || files::boosts(&library, &paths())))), ..self }
    }

    /// The skills to show, the strong ones first.
    fn pick(&self, prompt: &str, cx: &mut Context) -> Vec<Pick> {
        let mut picks = self.candidates(prompt, cx);
        // When the model already has the skill that the prompt is plainly about, its neighbours are only noise.
        let is_served = picks.first().is_some_and(|best| best.is_strong() && cx.is_loaded(best.hit.skill));
        picks.retain(|pick| !cx.is_loaded(pick.hit.skill));
        picks.sort_by_key(|pick| !pick.is_strong());
        for pick in picks.iter_mut().skip(self.rules.max_strong) {
            pick.hit.tier = Tier::Possible;
        }
        picks.retain(|pick| pick.is_strong() || !(is_served || cx.is_listed(pick.hit.skill)));
        picks.truncate(picks.partition_point(Pick::is_strong).max(MAX_SHOWN));
        picks.iter().for_each(|pick| cx.offer(pick.hit.skill));
        picks
    }

    /// What the triggers find, and then what the router does.
    fn candidates(&self, prompt: &str, cx: &mut Context) -> Vec<Pick> {
        let Rules { muted, triggers, max_strong, threshold, .. } = &*self.rules;
        let wanted = MAX_SHOWN.max(*max_strong);
        // Loaded and muted skills stay in the race, so that a runner-up is judged as a runner-up.
        let limit = wanted + muted.len().min(wanted);
        let rest = without_own_picks(prompt, cx);
        let text = rest.as_deref().unwrap_or(prompt);
        let routed = cx.route(Query::new(text).limit(limit).threshold(*threshold).boosts(&self.boosts));
        // The user's triggers still work while the router is failing.
        let mut routed = routed.map_err(|error| cx.warn(error.into())).unwrap_or_default();
        // The user has chosen the skills for this prompt, so a rival is at most listed.
        for hit in routed.iter_mut().filter(|hit| rest.is_some() && !cx.is_loaded(hit.skill)) {
            hit.tier = hit.tier.min(Tier::Possible);
        }

        let score = routed.first().map_or(1.0, |best| best.score.max(1.0));
        let fired = triggers.fired(prompt, cx);
        let triggered =
            fired.iter().map(|&(skill, at)| Pick { hit: Hit::new(skill, score, Tier::Strong), trigger: Some(at) });
        let is_new = |hit: &Hit| !muted.contains(&hit.skill) && fired.iter().all(|&(skill, _)| skill != hit.skill);
        let routed = routed.into_iter().filter(|hit| hit.tier > Tier::Weak && is_new(hit)).take(wanted);
        triggered.chain(routed.map(|hit| Pick { hit, trigger: None })).collect()
    }
}

/// `prompt` without each `[[skill:name]]` of a loaded skill, if it has any. Those words are not part of the task.
fn without_own_picks(prompt: &str, cx: &Context) -> Option<String> {
    let is_loaded = |name| cx.library().find_typed(name).is_some_and(|skill| cx.is_loaded(skill));
    let (mut rest, mut end) = (String::new(), 0);
    for pick in skill_core::find_references(prompt).into_iter().filter(|it| it.name.is_some_and(is_loaded)) {
        rest.extend([&prompt[end..pick.range.start], " "]);
        end = pick.range.end;
    }
    (end > 0).then(|| rest + &prompt[end..])
}

impl Plugin for Cues {
    fn name(&self) -> &str {
        "cues"
    }

    fn start(&self, saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        let switch = saved.and_then(|saved| saved["enabled"].as_bool());
        Ok(Box::new(CueHooks { cues: self.clone(), switch, picks: Vec::new(), text: String::new() }))
    }
}

impl std::fmt::Debug for Cues {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cues").field("enabled", &self.rules.enabled).finish_non_exhaustive()
    }
}

/// A skill for a cue, with the number of the trigger that chose it, if one did.
#[derive(Debug)]
struct Pick {
    hit: Hit,
    trigger: Option<usize>,
}

impl Pick {
    fn is_strong(&self) -> bool {
        self.hit.tier == Tier::Strong
    }
}

/// The part of [`Cues`] in one conversation. Only the switch is saved.
#[derive(Debug)]
pub struct CueHooks {
    cues: Cues,
    switch: Option<bool>,
    picks: Vec<Pick>,
    text: String,
}

impl CueHooks {
    /// Whether prompts get cues.
    pub fn is_enabled(&self) -> bool {
        self.switch.unwrap_or(self.cues.rules.enabled)
    }

    /// Turns cues on or off for this conversation, whatever the settings say.
    pub fn set_enabled(&mut self, enabled: bool) {
        self.switch = Some(enabled);
    }

    /// Whether the user asked to see each cue.
    pub fn is_verbose(&self) -> bool {
        self.cues.rules.verbose
    }

    /// The cue for the latest prompt. It is empty if that prompt got none.
    pub fn last_cue(&self) -> Cue {
        Cue::new(&self.cues, &self.picks, self.text.clone())
    }

    fn emit(&self, cx: &mut Context) {
        let Rules { library, triggers, .. } = &*self.cues.rules;
        for Pick { hit, trigger } in &self.picks {
            let by_trigger = |number| CueReason::Trigger(triggers.pattern(number).as_str().to_owned());
            let reason = trigger.map_or(CueReason::Words(Vec::new()), by_trigger);
            cx.emit(Event::Cued { skill: library[hit.skill].name().into(), tier: hit.tier, score: hit.score, reason });
        }
    }
}

impl Hooks for CueHooks {
    fn on_prompt(&mut self, prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        self.picks = if self.is_enabled() { self.cues.pick(prompt, cx) } else { Vec::new() };
        self.text = wording::write(&self.picks, cx);
        if self.picks.is_empty() {
            return Ok(Reaction::Pass);
        }
        self.emit(cx);
        Ok(Reaction::Note(self.text.clone()))
    }

    fn save(&self) -> Option<Value> {
        self.switch.map(|enabled| json!({ "enabled": enabled }))
    }
}
