//! `/token-saver`, which switches the saver and its two settings, and shows what it has saved.

use skill_scope::{Edit, ProfileUpdate};

use super::Outcome;
use crate::{Conversation, Error};

impl Conversation {
    pub(super) fn token_saver(&mut self, argument: &str) -> Result<Outcome, Error> {
        let active = self.orchestrator.settings().active();
        let (profile, was_on) = (active.id.clone(), active.saver);
        let had_originals = self.savings().is_some_and(|stats| stats.stored > 0);
        let mut update = ProfileUpdate::new(&profile);
        let edit = match argument {
            "" => Some(Edit::SetSaver { profile, on: !was_on }),
            "on" | "off" => Some(Edit::SetSaver { profile, on: argument == "on" }),
            "lower-effort" | "keep-effort" => {
                update.lower_effort = Some(argument == "lower-effort");
                Some(Edit::UpdateProfile(update))
            }
            "keep-history" | "retire-history" => {
                update.keep_history = Some(argument == "keep-history");
                Some(Edit::UpdateProfile(update))
            }
            _ => None,
        };
        if let Some(edit) = edit {
            self.edit(&edit)?;
        }
        let details = match (argument, self.saver_mut()) {
            ("status", Some(saver)) => Some(saver.stats().summary()),
            ("stats", Some(saver)) => Some(saver.stats().to_string()),
            ("clear", Some(saver)) => {
                saver.clear();
                Some("Its originals, feedback and counts are cleared.".to_owned())
            }
            (_, None) if had_originals => Some("The model can retrieve what was cut only while it is on.".to_owned()),
            _ => None,
        };
        Ok(Outcome::show([Some(self.saver_state()), details].into_iter().flatten().collect::<Vec<_>>().join("\n")))
    }

    fn saver_state(&self) -> String {
        let (runs, profile) = (self.orchestrator.is_saver_on(), self.orchestrator.settings().active());
        let word = |on| if on { "on" } else { "off" };
        let mut state = format!("The token saver is {} in the profile {:?}.", word(profile.saver), profile.name);
        if runs != profile.saver {
            state += &format!(" This host keeps it {} all the same.", word(runs));
        }
        if runs && profile.keep_history {
            state += " It retires no old results.";
        }
        if runs && profile.lower_effort {
            state += " It lowers the reasoning effort after routine calls.";
        }
        state
    }
}
