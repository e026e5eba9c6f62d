//! Whether a mention is a requirement, a pointer, or no reference at all.

use super::Need;
use super::blocks::{Block, Blocks, Kind};
use super::mention::{Form, Mention};
use super::sentence::Sentence;
use super::words::{Cue, Setting, plain};

const LOADING_VERBS: &[&str] = &["load", "read", "invoke", "activate", "follow", "apply", "understand", "call"];
const USING_VERBS: &[&str] = &["use", "run", "execute", "launch", "delegate", "dispatch", "consult", "cross-reference"];
const MEANS: &[&str] =
    &["using", "via", "with", "through", "invoking", "running", "loading", "following", "per", "calling"];
/// What may come between a verb and the name that it governs.
const FILLERS: &[&str] = &[
    "the",
    "a",
    "skill",
    "skills",
    "sub-skill",
    "skillname",
    "and",
    "both",
    "all",
    "sibling",
    "companion",
    "to",
    "tool",
    "shared",
    "full",
];

pub(super) fn judge(mentions: &[Mention], at: usize, blocks: &Blocks<'_>) -> Option<Need> {
    let form = mentions[at].form;
    if form == Form::Word {
        return None;
    }
    let block = blocks.at(mentions[at].range.start)?;
    if block.kind == Kind::Code || form == Form::Path {
        return (form >= Form::Command).then_some(Need::Related);
    }
    let sentence = Sentence::around(blocks.text, &block.range, mentions, at);
    Some(if is_required(&sentence, form, block, blocks) { Need::Required } else { Need::Related })
}

fn is_required(sentence: &Sentence, form: Form, block: &Block, blocks: &Blocks<'_>) -> bool {
    let under = |setting| blocks.ancestors(block).any(|above| blocks.label(above).has(setting));
    let (before, after) = (Cue::find(&sentence.before), Cue::find(&sentence.after));
    let has = |cue| before.has(cue) || after.has(cue);
    if !matches!(block.kind, Kind::Paragraph | Kind::Item { .. }) || form < Form::Compound || under(Setting::Aside) {
        return false;
    }
    let (lead, tail) = (plain(&sentence.before), plain(&sentence.after));
    if has(Cue::Condition)
        || has(Cue::Option)
        || has(Cue::Elsewhere)
        || before.has(Cue::Speech)
        || before.has(Cue::Negation)
        || before.has(Cue::Pointer)
        || lead.ends_with(" or ")
        || tail.starts_with(" or ")
        || lead.starts_with(" for ")
        || sentence.previous.trim_end_matches('*').ends_with('?')
        || sentence.before.contains(['→'])
    {
        return false;
    }
    let verb = lead.split_whitespace().rev().find(|word| !FILLERS.contains(word)).unwrap_or_default();
    let is_step = under(Setting::Steps) || matches!(block.kind, Kind::Item { is_numbered: true, .. });
    let is_order = LOADING_VERBS.contains(&verb) || USING_VERBS.contains(&verb) || has(Cue::Use) || form == Form::Call;
    if before.has(Cue::Force) && !before.has(Cue::Done) && (is_order || MEANS.contains(&verb) || form >= Form::Named) {
        return true;
    }
    !under(Setting::Neighbours)
        && (is_order || MEANS.contains(&verb) && form >= Form::Named)
        && (is_step
            || has(Cue::Precedence)
            || under(Setting::Prerequisites)
            || form >= Form::Named && !tail.contains(" for "))
}
