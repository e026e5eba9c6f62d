//! The user's patterns, run against a prompt in bounded time.
//!
//! Neither compiling a pattern nor backtracking can be interrupted, so both happen on a thread that a prompt can
//! leave behind. A compiled pattern with no lookaround or backreference runs on the caller's.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use skill_core::text::shorten;
use skill_core::{Context, Diagnostic, Library, SkillId};

use crate::pattern::composed;
use crate::{Pattern, PatternError, Settings};

/// How much of each end of a long prompt is matched. What lies between is a paste, not the request.
const END_BYTES: usize = 4 << 10;
/// The same for a pattern that backtracks: even a sound one, such as `(?=.*a)(?=.*b)`, is quadratic in a line.
const BACKTRACKING_END_BYTES: usize = 1 << 10;
/// A pattern that fails on a longer prompt than this may be sound, and is kept for the next.
const SHORT_PROMPT_BYTES: usize = 400;
/// How long a prompt waits for all triggers. Unoptimised, the engines are many times slower.
const DEADLINE: Duration = Duration::from_millis(if cfg!(debug_assertions) { 2_000 } else { 200 });

/// A trigger's number, and whether it matched or why it could not say.
type Outcome = (usize, Result<bool, PatternError>);

struct Trigger {
    skill: SkillId,
    pattern: Pattern,
    is_dropped: AtomicBool,
}

pub(super) struct Triggers {
    all: Arc<[Trigger]>,
    /// A thread that missed its deadline. While it runs no other is started.
    straggler: Mutex<Option<JoinHandle<()>>>,
}

impl Triggers {
    pub(super) fn new(settings: &Settings, library: &Library) -> Self {
        let muted = settings.muted(library);
        let trigger = |(name, pattern): &(String, Pattern)| {
            let skill = library.find_typed(name).filter(|skill| !muted.contains(skill))?;
            Some(Trigger { skill, pattern: pattern.clone(), is_dropped: AtomicBool::new(false) })
        };
        Self { all: settings.triggers.iter().filter_map(trigger).collect(), straggler: Mutex::default() }
    }

    pub(super) fn pattern(&self, number: usize) -> &Pattern {
        &self.all[number].pattern
    }

    /// The visible skills that `prompt` triggers, each with the number of its first pattern that matched.
    pub(super) fn fired(&self, prompt: &str, cx: &mut Context) -> Vec<(SkillId, usize)> {
        let is_live = |&at: &usize| !self.all[at].is_dropped.load(Relaxed) && cx.is_visible(self.all[at].skill);
        let is_quick = |&at: &usize| self.pattern(at).is_compiled() && !self.pattern(at).backtracks();
        let (quick, mut slow): (Vec<_>, Vec<_>) = (0..self.all.len()).filter(is_live).partition(is_quick);
        slow.sort_by_key(|&at| self.pattern(at).backtracks());
        let live = quick.len() + slow.len();
        let mut fired: Vec<(SkillId, usize)> = Vec::new();
        if live == 0 {
            return fired;
        }
        let ends = ends(prompt, END_BYTES);
        let (text, deadline) = (composed(&ends), Instant::now() + DEADLINE);
        let mut outcomes: Vec<_> = run(&self.all, &quick, &text, deadline).collect();
        outcomes.extend(self.run_aside(slow, &text, deadline));
        if outcomes.len() < live {
            cx.warn(Diagnostic::new("some triggers were skipped for this prompt, because others took too long"));
        }
        outcomes.sort_by_key(|&(at, _)| at);
        for (at, outcome) in outcomes {
            let Trigger { skill, pattern, is_dropped } = &self.all[at];
            match outcome {
                Ok(true) if fired.iter().all(|(other, _)| other != skill) => fired.push((*skill, at)),
                Ok(_) => {}
                Err(cause) => {
                    let is_faulty = !pattern.is_compiled() || prompt.len() <= SHORT_PROMPT_BYTES;
                    is_dropped.fetch_or(is_faulty, Relaxed);
                    let action = if is_faulty { "dropped" } else { "this long prompt skipped" };
                    let pattern = shorten(pattern.as_str(), 60);
                    cx.warn(Diagnostic::new(format!("{action} the trigger /{pattern}/: {cause}")));
                }
            }
        }
        fired
    }

    /// Runs some triggers on another thread, and returns the outcomes that come in time.
    fn run_aside(&self, numbers: Vec<usize>, text: &str, deadline: Instant) -> Vec<Outcome> {
        let straggler = || self.straggler.lock().unwrap_or_else(PoisonError::into_inner);
        let mut outcomes = Vec::new();
        if numbers.is_empty() || straggler().as_ref().is_some_and(|thread| !thread.is_finished()) {
            return outcomes;
        }
        let (sender, receiver) = mpsc::channel();
        let (all, queue, text) = (Arc::clone(&self.all), numbers.clone(), text.to_owned());
        let work = move || drop(run(&all, &queue, &text, deadline).try_for_each(|outcome| sender.send(outcome)));
        let Ok(thread) = thread::Builder::new().name("skill-cue triggers".into()).spawn(work) else { return outcomes };
        for at in numbers {
            let began = Instant::now();
            let Ok(outcome) = receiver.recv_timeout(deadline.saturating_duration_since(began)) else {
                outcomes.extend(too_slow(began).map(|cause| (at, Err(cause))));
                *straggler() = Some(thread);
                break;
            };
            outcomes.push(outcome);
        }
        outcomes
    }
}

/// Runs the triggers with these `numbers`, for as long as there is time.
fn run(all: &[Trigger], numbers: &[usize], text: &str, deadline: Instant) -> impl Iterator<Item = Outcome> {
    numbers.iter().map_while(move |&at| {
        let began = Some(Instant::now()).filter(|&now| now < deadline)?;
        let pattern = &all[at].pattern;
        let outcome =
            pattern.is_match(&if pattern.backtracks() { ends(text, BACKTRACKING_END_BYTES) } else { text.into() });
        Some((at, too_slow(began).map_or(outcome, Err)))
    })
}

/// The fault of a pattern that has had half of all triggers' time to itself.
fn too_slow(began: Instant) -> Option<PatternError> {
    (began.elapsed() > DEADLINE / 2).then(|| PatternError::new("it takes too long"))
}

/// `prompt`, less its middle if it is long. The cuts fall between words, so that they make no new ones.
fn ends(prompt: &str, end_bytes: usize) -> Cow<'_, str> {
    if prompt.len() <= 2 * end_bytes {
        return prompt.into();
    }
    let head = &prompt[..prompt.floor_char_boundary(end_bytes)];
    let tail = &prompt[prompt.ceil_char_boundary(prompt.len() - end_bytes)..];
    let in_word = |c: char| c.is_ascii_graphic();
    format!("{}\n{}", head.trim_end_matches(in_word), tail.trim_start_matches(in_word)).into()
}
