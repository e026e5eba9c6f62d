//! Loading the settings, and applying edits to them.

mod backend;
#[cfg(feature = "fs")]
mod folder;
mod profile_set;
mod staged;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use skill_core::Diagnostic;

use self::backend::{Backend, File, InMemory};
use self::profile_set::ProfileSet;
use self::staged::Staged;
use crate::usage::Usage;
use crate::{Edit, Error, Pins, Profile, Settings};

/// Where the settings are kept. Clones share them.
#[derive(Debug, Clone)]
pub struct Store {
    backend: Arc<dyn Backend>,
    project: Option<String>,
}

/// The files that a store uses. They need not exist.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Paths {
    /// The file that names the active profile.
    pub manifest: PathBuf,
    /// The profile's file.
    pub profile: PathBuf,
    /// The file of pins.
    pub pins: PathBuf,
}

impl Store {
    /// A store that starts empty and touches no disk.
    pub fn in_memory() -> Self {
        Self { backend: Arc::new(InMemory::default()), project: None }
    }

    /// A store whose files are under `home`. Nothing is created before the first edit.
    ///
    /// What `home` lacks is read from `fallback`, and copied to `home` when it is first edited; the profiles move
    /// together. `fallback` is never written.
    #[cfg(feature = "fs")]
    pub fn in_folder(home: impl Into<PathBuf>, fallback: Option<PathBuf>) -> Self {
        Self { backend: Arc::new(folder::Folder { home: home.into(), fallback }), project: None }
    }

    /// Sets the absolute folder that [project pins](crate::Level::Project) belong to. That is the working folder,
    /// unless it is the user's home folder, which is no project.
    #[must_use]
    pub fn with_project(self, folder: impl AsRef<Path>) -> Self {
        let folder: PathBuf = folder.as_ref().components().collect();
        Self { project: Some(folder.to_string_lossy().into_owned()), ..self }
    }

    /// The settings as they are now. A file that cannot be used gives a [diagnostic](Settings::diagnostics) and
    /// defaults.
    pub fn load(&self) -> Settings {
        let (active, profiles, mut diagnostics) = ProfileSet::read(&*self.backend).into_parts();
        let pins = self.pins().unwrap_or_else(|error| {
            diagnostics.push(error.into());
            Pins::salvage(self.backend.text(File::Pins).as_deref(), self.project.as_deref())
        });
        let usage = self.usage().unwrap_or_else(|error| {
            diagnostics.push(error.into());
            Usage::default()
        });
        Settings { active, profiles, pins, usage: usage.counts, diagnostics }
    }

    /// Makes one change to what is stored now, and returns the new settings.
    ///
    /// Fails, changing nothing, if the edit is not valid or its file cannot be understood.
    pub fn apply(&self, edit: &Edit) -> Result<Settings, Error> {
        self.apply_all([edit])
    }

    /// Like [`apply`](Self::apply), for several changes in order. If any of them fails, none is saved.
    pub fn apply_all<'a>(&self, edits: impl IntoIterator<Item = &'a Edit>) -> Result<Settings, Error> {
        let _lock = self.backend.lock()?;
        let staged = Arc::new(Staged::new(self.backend.clone()));
        let draft = Self { backend: staged.clone(), project: self.project.clone() };
        edits.into_iter().try_for_each(|edit| draft.carry_out(edit))?;
        staged.commit()?;
        Ok(self.load())
    }

    /// Runs `work` while no other edit can be made, by this process or another. Use it to change a settings file of your
    /// own in the same folder. `work` must not call [`apply`](Self::apply), which would wait for it.
    #[doc(hidden)]
    pub fn while_locked<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        let _lock = self.backend.lock()?;
        Ok(work())
    }

    /// The files that `profile` and the other settings are read from, or `None` for a store in memory.
    #[doc(hidden)]
    pub fn paths(&self, profile: &Profile) -> Option<Paths> {
        Some(Paths {
            manifest: self.backend.path(File::Manifest)?,
            profile: self.backend.path(File::Profile(&profile.id))?,
            pins: self.backend.path(File::Pins)?,
        })
    }

    fn carry_out(&self, edit: &Edit) -> Result<(), Error> {
        let profiles = || ProfileSet::read(&*self.backend);
        match edit {
            Edit::CreateProfile { name, description } => profiles().create(name, description),
            Edit::CopyProfile { profile, name } => profiles().copy(profile, name),
            Edit::UpdateProfile(update) => profiles().update(update),
            Edit::DeleteProfile { profile } => profiles().delete(profile),
            Edit::SwitchProfile { profile } => profiles().switch(profile),
            Edit::CreateGroup { profile, name, description, alias } => {
                profiles().change(profile, |it| it.create_group(name, description, *alias))
            }
            Edit::UpdateGroup(update) => profiles().change(&update.profile, |it| it.update_group(update)),
            Edit::DeleteGroup { profile, group } => profiles().change(profile, |it| it.delete_group(group)),
            Edit::AddMembers { profile, group, skills } => {
                profiles().change(profile, |it| it.set_members(group, skills, true))
            }
            Edit::RemoveMembers { profile, group, skills } => {
                profiles().change(profile, |it| it.set_members(group, skills, false))
            }
            Edit::SetAutoload { profile, skill, dependency, on } => {
                profiles().change(profile, |it| it.set_autoload(skill, dependency, *on))
            }
            Edit::SetIgnored { profile, skill, dependency, on } => {
                profiles().change(profile, |it| it.set_ignored(skill, dependency, *on))
            }
            Edit::SetSaver { profile, on } => profiles().change(profile, |it| {
                it.saver = *on;
                Ok(())
            }),
            Edit::SetVisibility { skills, visibility, level } => {
                self.change_pins(|pins| pins.set(skills, *visibility, *level))
            }
            Edit::ResetVisibility { skills, level } => self.change_pins(|pins| pins.reset(skills.as_deref(), *level)),
            Edit::CountUses { skills } => {
                let mut usage = self.usage()?;
                usage.raise(skills);
                Ok(self.backend.write(File::Usage, usage.to_document())?)
            }
        }
    }

    fn change_pins(&self, change: impl FnOnce(&mut Pins) -> Result<(), Error>) -> Result<(), Error> {
        let mut pins = self.pins()?;
        change(&mut pins)?;
        Ok(self.backend.write(File::Pins, pins.to_document())?)
    }

    fn pins(&self) -> Result<Pins, skill_core::Error> {
        let project = self.project.as_deref();
        let pins = self.backend.parse(File::Pins, |document| Pins::read(document, project)).map_err(|error| {
            let mut diagnostic = Diagnostic::from(error);
            diagnostic.cause.push_str("; until that is mended, a skill that this file may hide is manual-only");
            skill_core::Error::File(diagnostic)
        })?;
        Ok(pins.unwrap_or_else(|| Pins::none(project)))
    }

    fn usage(&self) -> Result<Usage, skill_core::Error> {
        Ok(self.backend.parse(File::Usage, Usage::read)?.unwrap_or_default())
    }
}
