//! `/token-saver`, and the saver's one setting beside its switch.

use serde_json::Value;
use skill_scope::Edit;
use token_saver::SaverHooks;

use super::Outcome;
use crate::{Conversation, Error};

impl Conversation {
    /// A lower value for one of the [effort fields](token_saver::EFFORT_FIELDS) that the next request already has.
    ///
    /// `None` unless the token saver is on, the profile asks for this (`/token-saver lower-effort`), and the request
    /// follows only routine calls that succeeded. A provider may discard its prompt cache when the effort changes.
    pub fn lower_effort(&mut self, present: &Value) -> Option<Value> {
        let is_wanted = self.orchestrator.settings().active().lower_effort;
        self.hooks::<SaverHooks>().filter(|_| is_wanted)?.lower_effort(present)
    }

    pub(super) fn token_saver(&mut self, argument: &str) -> Result<Outcome, Error> {
        let active = self.orchestrator.settings().active();
        let (profile, was_on) = (active.id.clone(), active.saver);
        let had_originals = self.hooks::<SaverHooks>().is_some_and(|saver| saver.stats().stored > 0);
        match argument {
            "" => self.edit(&Edit::SetSaver { profile, on: !was_on })?,
            "on" | "off" => self.edit(&Edit::SetSaver { profile, on: argument == "on" })?,
            "lower-effort" | "keep-effort" => {
                self.edit(&Edit::SetLowerEffort { profile, on: argument == "lower-effort" })?
            }
            _ => {}
        }
        let details = self.hooks::<SaverHooks>().and_then(|saver| match argument {
            "status" => Some(saver.stats().summary()),
            "stats" => Some(saver.stats().to_string()),
            "clear" => {
                saver.clear();
                Some("Its originals, feedback and counts are cleared.".to_owned())
            }
            _ => None,
        });
        let is_stranded = had_originals && self.hooks::<SaverHooks>().is_none();
        let details =
            details.or(is_stranded.then(|| "The model can retrieve what was cut only while it is on.".to_owned()));
        Ok(Outcome::show([Some(self.saver_state()), details].into_iter().flatten().collect::<Vec<_>>().join("\n")))
    }

    fn saver_state(&mut self) -> String {
        let runs = self.hooks::<SaverHooks>().is_some();
        let profile = self.orchestrator.settings().active();
        let word = |on| if on { "on" } else { "off" };
        let remark = match runs {
            _ if runs != profile.saver => format!(" This host keeps it {} all the same.", word(runs)),
            true if profile.lower_effort => " It lowers the reasoning effort after routine calls.".to_owned(),
            _ => String::new(),
        };
        format!("The token saver is {} in the profile {:?}.{remark}", word(profile.saver), profile.name)
    }
}
