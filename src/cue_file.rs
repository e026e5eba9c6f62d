//! Correcting cues and gates while a conversation runs, by a command or by editing `skill-cue.json`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use skill_core::SkillId;
use skill_cue::Correction;

use crate::{Conversation, Error, Orchestrator};

/// Some files, each with its size and the time of its last change when they were read. Comparing those is cheap enough
/// to do at every prompt.
pub(crate) struct WatchedFiles(Vec<(PathBuf, Option<(u64, SystemTime)>)>);

impl WatchedFiles {
    pub(crate) fn new(files: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(files.into_iter().map(|file| (file.clone(), size_and_time(&file))).collect())
    }

    pub(crate) fn have_changed(&self) -> bool {
        self.0.iter().any(|(file, earlier)| size_and_time(file) != *earlier)
    }
}

fn size_and_time(file: &Path) -> Option<(u64, SystemTime)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Corrections.
impl Orchestrator {
    /// Saves a correction for `skills` in the user's `skill-cue.json`, and returns the orchestrator that follows it. All
    /// else in the file stays as it is. Other conversations take it up at their next prompt.
    ///
    /// # Errors
    ///
    /// Fails, and saves nothing, if the correction is not valid, or the file cannot be understood or written. So it does
    /// if there is no such file: with no [home](crate::Builder::home), or with [settings](crate::Builder::cue_settings)
    /// from the host. A tenant's [view](Self::only) may not change the file, which all tenants share.
    pub fn correct(&self, skills: &[SkillId], correction: &Correction) -> Result<Self, Error> {
        let setup = &self.parts().setup;
        let is_ours = setup.choices.cue_settings.is_none() && !self.is_view();
        let files = setup.own_cue_file().zip(setup.choices.home.as_ref()).filter(|_| is_ours);
        let (source, home) = files.ok_or(Error::SetByHost("cues and gates"))?;
        let target = home.join(skill_cue::Settings::FILE_NAME);
        // Another process may have made the home's own file while this one waited for the lock.
        let save = || correction.save(self.library(), skills, if target.exists() { &target } else { &source }, &target);
        setup.store.while_locked(save)?.map_err(Error::SettingsFile)?;
        self.with_parts(self.parts().with_cue_files_read_again())
    }
}

impl Conversation {
    /// Takes up any change to the files of cue settings, and tells the user what is newly wrong with them.
    pub(crate) fn follow_cue_files(&mut self) {
        let Some(parts) = self.orchestrator.parts().if_cue_files_changed() else { return };
        let known = &self.orchestrator.parts().cue_diagnostics;
        let faults = parts.cue_diagnostics.iter().filter(|fault| !known.contains(fault));
        faults.filter(|_| !self.orchestrator.is_view()).for_each(|fault| self.cx.warn(fault.clone()));
        match self.orchestrator.with_parts(parts) {
            Ok(orchestrator) => self.move_to(&orchestrator),
            Err(error) => self.cx.warn(skill_core::Diagnostic::new(error.to_string())),
        }
    }
}
