//! `/skill-doctor` and `/cue-report`. Both give every row, and the host decides how much to show at once.

use super::Outcome;
use crate::{Conversation, Error};

impl Conversation {
    /// `/skill-doctor [NAME] [--all]`
    pub(super) fn doctor(&mut self, arguments: &str) -> Result<Outcome, Error> {
        self.follow_cue_files();
        let (flags, name): (Vec<_>, Vec<_>) = arguments.split_whitespace().partition(|&word| word == "--all");
        let checkup = match name.join(" ") {
            name if !name.is_empty() => self.orchestrator.doctor_of(&name)?,
            _ if flags.is_empty() => self.orchestrator.doctor().faults_only(),
            _ => self.orchestrator.doctor(),
        };
        Ok(Outcome::show(format!("{checkup:#}")))
    }

    /// `/cue-report [--purge]`
    pub(super) fn cue_report(&self, argument: &str) -> Result<Outcome, Error> {
        Ok(match argument {
            "" => Outcome::show(format!("{:#}", self.orchestrator.report()?)),
            _ if self.orchestrator.purge_ledger()? => Outcome::show("The ledger is deleted."),
            _ => Outcome::show("The ledger was already empty."),
        })
    }
}
