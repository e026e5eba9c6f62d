//! Loading the skills that a user names in a prompt.

use foldhash::HashSet;
use serde_json::Value;
use skill_core::text::{one_line, shorten};
use skill_core::{Context, HookResult, Hooks, Library, Plugin, Reaction, Reference, SkillId, find_references};

use crate::load;

/// The first line of an attachment.
const NOTICE: &str = "The user asked for these skills, and they are now loaded. Follow them without opening their \
                      SKILL.md again; read the other files that they name when you need them.";
/// Enough of a bad reference for the user to find it.
const MAX_QUOTED_CHARS: usize = 80;

/// The bytes of body that one prompt's references may bring. Their requirements have a budget of their own.
const MAX_BYTES: usize = 128 << 10;

/// The plugin that loads each `[[skill:name]]` of a prompt, with what it requires.
///
/// It [attaches](Reaction::Attach) one line of notice and then the same text that [`load`] gives, for the host to put
/// after the prompt and a blank line. If any reference is malformed, unknown or unreadable, or the bodies are too
/// large, it [refuses](Reaction::Refuse) the whole prompt. A user may name a manual-only skill. References inside a
/// body are left as text.
#[derive(Debug, Clone, Copy, Default)]
pub struct References;

impl References {
    /// The plugin's [name](Plugin::name).
    #[doc(hidden)]
    pub const NAME: &str = "references";

    /// What the plugin answers to `prompt`. The skill `whole`, if it is named, loads whatever its size and does not
    /// count towards the prompt's limit of 128 KiB: it is the one that a `/skill:name` command asked for.
    #[doc(hidden)]
    pub fn react(prompt: &str, whole: Option<SkillId>, cx: &mut Context) -> Reaction {
        match roots(prompt, cx.library()) {
            Ok(roots) if roots.is_empty() => Reaction::Pass,
            roots => {
                roots.and_then(|roots| attachment(&roots, whole, cx)).map_or_else(Reaction::Refuse, Reaction::Attach)
            }
        }
    }

    /// The part of a user's `message` that comes before the skills that were attached to it, if any were.
    pub fn before_attachment(message: &str) -> &str {
        message.split_once(NOTICE).map_or(message, |(before, _)| before)
    }
}

impl Plugin for References {
    fn name(&self) -> &str {
        Self::NAME
    }

    fn start(&self, _saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(ReferenceHooks::default()))
    }
}

/// The hooks that [`References`] starts.
#[derive(Debug, Default)]
#[doc(hidden)]
pub struct ReferenceHooks {
    whole: Option<SkillId>,
}

impl ReferenceHooks {
    /// Lets `skill` load whatever its size in the next prompt. See [`References::react`].
    pub fn load_whole(&mut self, skill: SkillId) {
        self.whole = Some(skill);
    }
}

impl Hooks for ReferenceHooks {
    fn on_prompt(&mut self, prompt: &str, cx: &mut Context) -> HookResult<Reaction> {
        Ok(References::react(prompt, self.whole.take(), cx))
    }
}

/// The skills that `prompt` names, each once, in order.
fn roots(prompt: &str, library: &Library) -> Result<Vec<SkillId>, String> {
    let find = |reference: Reference<'_>| {
        let name = reference.name.ok_or_else(|| {
            let text = quoted(&prompt[reference.range]);
            format!("{text} is not a valid reference. Write [[skill:name]], or put a backslash before it to send it as text.")
        })?;
        library.find_typed(name).ok_or_else(|| unknown(name, library))
    };
    let mut roots = find_references(prompt).into_iter().map(find).collect::<Result<Vec<_>, _>>()?;
    let mut seen = HashSet::default();
    roots.retain(|&skill| seen.insert(skill));
    Ok(roots)
}

/// The refusal of a name that fits no skill, or several.
fn unknown(name: &str, library: &Library) -> String {
    let nearest: Vec<_> = library.nearest(name, |_| true).into_iter().map(|skill| library.handle(skill)).collect();
    let hint = if nearest.is_empty() { String::new() } else { format!(" Did you mean {}?", nearest.join(" or ")) };
    format!("No skill is named {}.{hint}", quoted(name))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(&shorten(text, MAX_QUOTED_CHARS)))
}

fn attachment(roots: &[SkillId], whole: Option<SkillId>, cx: &mut Context) -> Result<String, String> {
    check_size(roots.iter().copied().filter(|&skill| Some(skill) != whole), cx)?;
    Ok(format!("{NOTICE}\n\n{}", load(roots, false, cx).map_err(unreadable)?))
}

/// Refuses `roots` if their bodies are too large together. It stops reading at the first that passes the limit.
fn check_size(roots: impl Iterator<Item = SkillId>, cx: &Context) -> Result<(), String> {
    let mut total = 0;
    for skill in roots {
        let body = cx.library().body(skill).map_err(unreadable)?;
        total += if cx.has_body(skill, &body) { 0 } else { body.trim().len() };
        if total > MAX_BYTES {
            let (name, limit) = (cx.library().handle(skill), MAX_BYTES >> 10);
            return Err(format!(
                "With {name}, the referenced skills pass the limit of {limit} KiB for one prompt. Load it with /skill:{name}."
            ));
        }
    }
    Ok(())
}

fn unreadable(error: skill_core::Error) -> String {
    format!("A referenced skill cannot be read: {error}")
}
