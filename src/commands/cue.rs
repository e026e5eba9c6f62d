//! `/cue` and `/cue-report`.

use skill_cue::{CueHooks, GateHooks};

use super::Outcome;
use crate::{Conversation, Error};

impl Conversation {
    pub(super) fn cue(&mut self, argument: &str) -> Outcome {
        let switch = (!argument.is_empty()).then_some(argument == "on");
        if let Some((gates, on)) = self.hooks::<GateHooks>().zip(switch) {
            gates.set_enabled(on);
        }
        let Some(cues) = self.hooks::<CueHooks>() else {
            return Outcome::show("There are no cues, because the model does not have the skill tools.");
        };
        if let Some(on) = switch {
            cues.set_enabled(on);
        }
        let state = format!("Cues and gates are {} for this session.", if cues.is_enabled() { "on" } else { "off" });
        Outcome::show(match cues.last_cue() {
            _ if switch.is_some() => state,
            cue if cue.hits.is_empty() => format!("{state} The last prompt got no cue."),
            cue => format!("{state} The last prompt got:\n{cue}"),
        })
    }

    pub(super) fn cue_report(&self, argument: &str) -> Result<Outcome, Error> {
        Ok(match argument {
            "" => Outcome::show(self.orchestrator.report()?),
            _ if self.orchestrator.purge_ledger()? => Outcome::show("The ledger is deleted."),
            _ => Outcome::show("The ledger was already empty."),
        })
    }
}
