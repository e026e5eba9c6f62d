//! The user's patterns, run against a prompt in bounded time.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

use skill_core::text::shorten;
use skill_core::{Context, Diagnostic, Library, SkillId};

use crate::pattern::{Matcher, OutOfSteps};
use crate::{Pattern, Settings};

/// How much of each end of a long prompt is matched. What lies between is a paste, not the request.
const END_BYTES: usize = 16 << 10;

pub(super) struct Triggers {
    patterns: Vec<(SkillId, Pattern)>,
    has_warned: AtomicBool,
}

impl Triggers {
    pub(super) fn new(settings: &Settings, library: &Library) -> Self {
        let muted = settings.muted(library);
        let resolved =
            settings.triggers.iter().filter_map(|(name, pattern)| Some((library.find_typed(name)?, pattern)));
        let patterns = resolved.filter(|(skill, _)| !muted.contains(skill)).map(|(skill, it)| (skill, it.clone()));
        Self { patterns: patterns.collect(), has_warned: AtomicBool::new(false) }
    }

    pub(super) fn pattern(&self, number: usize) -> &Pattern {
        &self.patterns[number].1
    }

    /// The visible skills that `prompt` triggers, each with the number of its first pattern that matched.
    pub(super) fn fired(&self, prompt: &str, cx: &mut Context) -> Vec<(SkillId, usize)> {
        let mut fired: Vec<(SkillId, usize)> = Vec::new();
        if self.patterns.is_empty() {
            return fired;
        }
        let mut matcher = Matcher::new(&ends(prompt));
        let mut steps_left = Matcher::STEPS_PER_PROMPT;
        for (number, (skill, pattern)) in self.patterns.iter().enumerate() {
            if !cx.is_visible(*skill) || fired.iter().any(|(done, _)| done == skill) {
                continue;
            }
            // An even share, so that a runaway pattern cannot starve those after it.
            let mut share = steps_left / (self.patterns.len() - number);
            steps_left -= share;
            match matcher.is_match(pattern, &mut share) {
                Ok(true) => fired.push((*skill, number)),
                Ok(false) => {}
                Err(OutOfSteps) => self.warn_once(pattern, cx),
            }
            steps_left += share;
        }
        fired
    }

    fn warn_once(&self, pattern: &Pattern, cx: &mut Context) {
        if !self.has_warned.swap(true, Ordering::Relaxed) {
            let pattern = shorten(pattern.as_str(), 60);
            cx.warn(Diagnostic::new(format!("the trigger /{pattern}/ took too many steps and counted as no match")));
        }
    }
}

/// `prompt`, less its middle if it is long. The cuts fall between words, so that they make no new ones.
fn ends(prompt: &str) -> Cow<'_, str> {
    if prompt.len() <= 2 * END_BYTES {
        return prompt.into();
    }
    let head = &prompt[..prompt.floor_char_boundary(END_BYTES)];
    let tail = &prompt[prompt.ceil_char_boundary(prompt.len() - END_BYTES)..];
    let in_word = |c: char| c.is_ascii_graphic();
    format!("{}\n{}", head.trim_end_matches(in_word), tail.trim_start_matches(in_word)).into()
}
