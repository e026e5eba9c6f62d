//! The verb that governs a name, and how far its clause runs.

use super::words::{Cue, Verb};

/// How near to the name a Chinese, Japanese or Korean verb must be to govern it.
const VERB_REACH_BYTES: usize = 30;
/// What ends the clause of an order: a new clause, or an "if" that means "whether".
const CLAUSE_ENDS: [&str; 10] =
    [": ", " — ", ", and ", ", then ", ", which ", "check i", "see i", "determine i", "verify i", "decide i"];

/// The start of `after` that can still hedge the order before it: up to the clause's end, and two words more.
pub(super) fn own_clause(after: &str) -> &str {
    let Some((at, mark)) = CLAUSE_ENDS.iter().filter_map(|mark| Some((after.find(mark)?, mark))).min() else {
        return after;
    };
    let next = at + mark.len();
    match mark.ends_with(' ') {
        true => after[next..].match_indices(' ').nth(1).map_or(after, |(end, _)| &after[..next + end]),
        false => &after[..at],
    }
}

/// The verb that governs a name between the plain words `lead` and `tail`, and whether it is negated.
pub(super) fn verb(lead: &str, tail: &str) -> (Option<Verb>, bool) {
    if let Some((verb, rest)) = Verb::ending(lead) {
        let is_negated =
            [" not ", " never ", " don t ", " avoid ", " without ", " not ever "].iter().any(|not| rest.ends_with(not));
        return (Some(verb), is_negated);
    }
    // As in "Follow the steps in the x skill".
    if lead.ends_with(" in the ") && [" follow ", " apply "].iter().any(|verb| lead.starts_with(verb)) {
        return (Some(Verb::Load), false);
    }
    // Chinese puts the verb before the name; Japanese and Korean put it after.
    let is_verb_final = tail.contains(|c| matches!(c, 'ぁ'..='ん' | '가'..='힣'));
    let lead = lead.trim_end_matches("skillname ");
    let near = match is_verb_final {
        true => &tail[..tail.floor_char_boundary(2 * VERB_REACH_BYTES)],
        false => &lead[lead.ceil_char_boundary(lead.len().saturating_sub(VERB_REACH_BYTES))..],
    };
    let cues = Cue::find(near);
    let verb = if cues.has(Cue::Load) {
        Some(Verb::Load)
    } else {
        (cues.has(Cue::Use) || near.ends_with("用 ")).then_some(Verb::Use)
    };
    (verb, verb.is_some() && cues.has(Cue::Negation))
}
