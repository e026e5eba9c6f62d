//! The verb that governs a name, and how far its clause runs.

use super::lexicon::plain;
use super::words::{Hint, Verb};

/// How near to the name a Chinese, Japanese or Korean verb must be to govern it.
const VERB_REACH_BYTES: usize = 30;
/// What ends the clause of an order: a new clause, or an "if" that means "whether".
const CLAUSE_ENDS: [&str; 10] =
    [": ", " — ", ", and ", ", then ", ", which ", "check i", "see i", "determine i", "verify i", "decide i"];

/// Phrases that hold a word of condition or denial and mean neither, each with what it does mean.
const IDIOMS: [(&str, &str); 3] =
    [(" when to ", " "), (" don t forget to ", " be sure to "), (" do not forget to ", " be sure to ")];
/// The ways to deny a verb, as plain words.
const DENIALS: [&str; 8] = [" not ", " never ", " cannot ", " can t ", " don t ", " doesn t ", " won t ", " not ever "];

/// The [plain] words of a sentence `before` a name, with idioms and double negatives put simply.
pub(super) fn plain_lead(before: &str) -> String {
    let reword = |text| IDIOMS.iter().fold(plain(text), |lead, (words, meaning)| lead.replace(words, meaning));
    let (earlier, clause) = before.split_at(before.rfind([',', ':', '—']).unwrap_or(0));
    if says_not_without(&plain(clause)) { reword(earlier) + "requires " } else { reword(before) }
}

/// Whether the plain `clause` ends as "does not work without the" or "never commit without first running" does.
fn says_not_without(clause: &str) -> bool {
    let Some(at) = clause.rfind(" without ") else { return false };
    let (denied, rest) = clause.split_at(at + 1);
    let leads_to_the_name =
        |word: &str| ["first", "the", "skill", "skillname", "and"].contains(&word) || word.ends_with("ing");
    DENIALS.iter().any(|denial| denied.contains(denial))
        && !Hint::find(denied).has(Hint::Condition)
        && rest.split_whitespace().skip(1).all(leads_to_the_name)
}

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
        let is_negated = DENIALS.iter().chain(&[" avoid ", " without "]).any(|denial| rest.ends_with(denial));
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
    let hints = Hint::find(near);
    let verb = if hints.has(Hint::Load) {
        Some(Verb::Load)
    } else {
        (hints.has(Hint::Use) || near.ends_with("用 ")).then_some(Verb::Use)
    };
    (verb, verb.is_some() && hints.has(Hint::Negation))
}
