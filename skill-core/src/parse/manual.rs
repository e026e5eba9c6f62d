//! Finding the switch that makes a skill manual-only, however it is written. A miss would show the skill to the model.

use yaml_rust2::parser::Event;

use super::{plain_key, value, yaml};
use crate::text::loose_json_words;

/// The [plain](plain_key) form of `disable-model-invocation`.
pub(super) const KEY: &str = "disablemodelinvocation";

/// Whether a YAML parser finds the switch on, at any depth, between the first two fences of a `SKILL.md`. This covers
/// the forms that reading key by key does not follow, such as `metadata: {disable-model-invocation: true}`. Where a slip
/// stops the parser, the words are searched for it.
pub(super) fn is_set_anywhere(text: &str) -> bool {
    let Some(rest) = text.trim_start().strip_prefix("---") else { return false };
    let frontmatter = rest.split_once("\n---").map_or("", |(frontmatter, _)| frontmatter);
    if !frontmatter.contains('\\') && !frontmatter.to_ascii_lowercase().contains("invocation") {
        return false;
    }
    let is_on = |word: &str| value::switch(word, &mut |_| {});
    if yaml::events(frontmatter).last() == Some(Event::DocumentEnd) {
        return values_of(KEY, frontmatter).any(|word| word.is_none_or(|word| is_on(&word)));
    }
    let words: Vec<_> = frontmatter.lines().filter(|line| !line.starts_with('#')).flat_map(loose_json_words).collect();
    words.windows(2).any(|pair| !pair[0].contains(['`', ' ']) && plain_key(pair[0]) == KEY && is_on(pair[1]))
}

/// Whether Codex's `agents/openai.yaml` sets `allow_implicit_invocation` to anything but a yes. It is read as plain
/// text, so that a slip elsewhere in the file does not lose the switch.
#[cfg(feature = "fs")]
pub(crate) fn forbids_implicit_invocation(policy: &str) -> bool {
    let uncommented = policy.lines().map(|line| line.split('#').next().unwrap_or(line));
    let words = uncommented.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_')));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).map(plain_key).collect();
    words.windows(2).any(|pair| pair[0] == "allowimplicitinvocation" && !["true", "yes", "on"].contains(&&*pair[1]))
}

/// What follows each `key` in a YAML `document`: a scalar's text, or `None` for anything else.
fn values_of(key: &str, document: &str) -> impl Iterator<Item = Option<String>> {
    let mut is_after_key = false;
    yaml::events(document).filter_map(move |event| {
        let text = if let Event::Scalar(text, ..) = event { Some(text) } else { None };
        let is_key = text.as_ref().is_some_and(|text| plain_key(text) == key);
        std::mem::replace(&mut is_after_key, is_key).then_some(text)
    })
}
