//! Turning a conversation's events into the ledger's entries.

use serde::Serialize;
use serde_json::Value;
use skill_core::{Context, CueReason, Event, HookResult, Hooks, Plugin, Tier};

use super::Ledger;

/// One line of the ledger. An event's reason may quote the prompt, so only its kind is kept.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Entry<'a> {
    Inject { skill: &'a str, score: f32, reason: &'static str },
    Shortlist { skills: Vec<&'a str> },
    Read { skill: &'a str },
    Block { skill: &'a str, tool: &'a str },
}

impl Plugin for Ledger {
    fn name(&self) -> &str {
        "ledger"
    }

    fn start(&self, _saved: Option<&Value>) -> HookResult<Box<dyn Hooks>> {
        Ok(Box::new(self.clone()))
    }

    fn is_advisory(&self) -> bool {
        true
    }
}

impl Hooks for Ledger {
    fn on_events(&mut self, events: &[Event], cx: &mut Context) -> HookResult<()> {
        let (mut entries, mut shortlist) = (Vec::new(), Vec::new());
        for event in events {
            match event {
                Event::Cued { skill, tier: Tier::Strong, score, reason } => {
                    let reason = match reason {
                        CueReason::Trigger(_) => "trigger",
                        CueReason::File(_) => "file",
                        _ => "match",
                    };
                    entries.push(Entry::Inject { skill, score: *score, reason });
                }
                Event::Cued { skill, .. } => shortlist.push(skill.as_str()),
                Event::Loaded { skill, .. } => entries.push(Entry::Read { skill }),
                Event::Blocked { tool, by, .. } => entries.push(Entry::Block { skill: by, tool }),
                _ => {}
            }
        }
        if !shortlist.is_empty() {
            entries.push(Entry::Shortlist { skills: shortlist });
        }
        if !entries.is_empty()
            && let Some(failure) = self.append(entries)
        {
            cx.warn(failure);
        }
        Ok(())
    }
}
