//! The user's patterns, run against a prompt in bounded time.
//!
//! A match cannot be interrupted, so each [`Pattern`] limits its own work. A deadline then limits that of all together.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use skill_core::text::shorten;
use skill_core::{Context, Diagnostic, Library, SkillId};

use crate::pattern::{MAX_BACKTRACKING_BYTES, composed};
use crate::{Pattern, PatternError, Settings};

/// How much of each end of a long prompt is matched. What lies between is a paste, not the request.
const END_BYTES: usize = 4 << 10;
/// A pattern that fails on a longer prompt than this may be sound, and is kept for the next.
const SHORT_PROMPT_BYTES: usize = 400;
/// After this long, no further trigger is tried on a prompt. Unoptimised, the engines are many times slower.
const DEADLINE: Duration = Duration::from_millis(if cfg!(debug_assertions) { 2_000 } else { 200 });

struct Trigger {
    skill: SkillId,
    pattern: Pattern,
    is_dropped: AtomicBool,
}

/// The triggers in the order of the settings, so the user's come before a project's.
pub(super) struct Triggers(Vec<Trigger>);

impl Triggers {
    pub(super) fn new(settings: &Settings, library: &Library) -> Self {
        let muted = settings.muted_by_user(library);
        let trigger = |(name, pattern): &(String, Pattern)| {
            let skill = library.find_typed(name).filter(|skill| !muted.contains(skill))?;
            Some(Trigger { skill, pattern: pattern.clone(), is_dropped: AtomicBool::new(false) })
        };
        Self(settings.triggers.iter().filter_map(trigger).collect())
    }

    pub(super) fn pattern(&self, number: usize) -> &Pattern {
        &self.0[number].pattern
    }

    /// The visible skills that `prompt` triggers, each with the number of its first pattern that matched.
    pub(super) fn fired(&self, prompt: &str, cx: &mut Context) -> Vec<(SkillId, usize)> {
        let mut fired: Vec<(SkillId, usize)> = Vec::new();
        if self.0.is_empty() {
            return fired;
        }
        let ends = ends(prompt, END_BYTES);
        let (text, start) = (composed(&ends), Instant::now());
        for (number, Trigger { skill, pattern, is_dropped }) in self.0.iter().enumerate() {
            if is_dropped.load(Relaxed) || !cx.is_visible(*skill) || fired.iter().any(|(other, _)| other == skill) {
                continue;
            }
            if start.elapsed() > DEADLINE {
                cx.warn(Diagnostic::new("some triggers were skipped for this prompt, because others took too long"));
                break;
            }
            match timed_match(pattern, &text) {
                Ok(is_match) => fired.extend(is_match.then_some((*skill, number))),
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
}

/// Whether `pattern` matches. It counts as failing if it takes half of the time that all triggers have.
fn timed_match(pattern: &Pattern, text: &str) -> Result<bool, PatternError> {
    let began = Instant::now();
    let text = if pattern.backtracks() { ends(text, MAX_BACKTRACKING_BYTES / 2) } else { text.into() };
    let is_match = pattern.is_match(&text)?;
    if began.elapsed() > DEADLINE / 2 { Err(PatternError::new("it takes too long")) } else { Ok(is_match) }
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
