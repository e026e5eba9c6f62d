//! The profiles together, and the manifest that names the active one.

use std::collections::BTreeMap;

use serde_json::json;
use skill_core::Diagnostic;

use super::backend::{Backend, File};
use crate::document::{Document, Fault, joined, take, take_version};
use crate::{Error, Profile, ProfileUpdate, names};

const MANIFEST_VERSION: u64 = 2;
const DEFAULT_ID: &str = "default";
const ID_RULE: &str = "a profile's id is lowercase letters and digits, joined by hyphens";

struct Manifest {
    active: String,
    other: Document,
}

impl Manifest {
    fn read(mut document: Document) -> Result<Self, Fault> {
        if !document.contains_key("activeProfileId") && document.contains_key("groups") {
            let advice =
                "this file is from before profiles; open it once with pi-skill-orchestrator, which converts it";
            return Err(Fault::new("groups", advice));
        }
        take_version(&mut document, MANIFEST_VERSION)?;
        let active =
            take::<String>(&mut document, "activeProfileId")?.map_or(DEFAULT_ID.into(), |id| id.trim().to_owned());
        if !names::is_profile_id(&active) {
            return Err(Fault::new("activeProfileId", ID_RULE));
        }
        Ok(Self { active, other: document })
    }
}

/// The profiles as they are stored now.
pub(super) struct ProfileSet<'a> {
    backend: &'a dyn Backend,
    manifest: Result<Option<Manifest>, Diagnostic>,
    active: String,
    /// In name order. The active one is always here, empty if its file is absent or unusable.
    profiles: Vec<Profile>,
    /// Whether the active profile has no file yet.
    is_active_unsaved: bool,
    /// Why each unusable file is so, by its stem.
    unusable: BTreeMap<String, Diagnostic>,
    notes: Vec<Diagnostic>,
}

impl<'a> ProfileSet<'a> {
    pub(super) fn read(backend: &'a dyn Backend) -> Self {
        let manifest = backend.parse(File::Manifest, Manifest::read).map_err(Diagnostic::from);
        let (profiles, unusable, notes) = Default::default();
        let mut set =
            Self { backend, manifest, active: String::new(), profiles, is_active_unsaved: false, unusable, notes };
        match backend.profile_stems() {
            Ok(stems) => stems.into_iter().for_each(|stem| set.read_profile(stem)),
            Err(error) => set.notes.push(error.into()),
        }
        set.choose_active();
        set.profiles.sort_by_cached_key(|profile| profile.name.to_lowercase());
        set
    }

    fn read_profile(&mut self, stem: String) {
        if !names::is_profile_id(&stem) {
            return self.notes.push(Diagnostic::new(format!("skipped the profile file \"{stem}.json\": {ID_RULE}")));
        }
        match self.backend.parse(File::Profile(&stem), |document| Profile::read(&stem, document)) {
            Ok(profile) => {
                if let Some((skill, group)) = profile.as_ref().and_then(Profile::stray_membership) {
                    self.note(&stem, &format!("{skill:?} is a member of {group:?}, and no group has that id"));
                }
                self.profiles.extend(profile);
            }
            Err(error) => drop(self.unusable.insert(stem, error.into())),
        }
    }

    fn note(&mut self, profile: &str, cause: &str) {
        let mut note = Diagnostic::new(cause);
        note.file = self.backend.path(File::Profile(profile));
        self.notes.push(note);
    }

    fn choose_active(&mut self) {
        let named = self.manifest.as_ref().ok().and_then(Option::as_ref).map(|manifest| &manifest.active);
        let first = self.profiles.iter().min_by_key(|profile| (profile.id != DEFAULT_ID, profile.name.to_lowercase()));
        self.active = named.or(first.map(|profile| &profile.id)).map_or(DEFAULT_ID, String::as_str).to_owned();
        if self.profiles.iter().any(|profile| profile.id == self.active) {
            return;
        }
        self.is_active_unsaved = !self.unusable.contains_key(&self.active);
        if self.is_active_unsaved && named.is_some() {
            self.note(&self.active.clone(), "the active profile's file is missing or blank; using an empty profile");
        }
        self.profiles
            .push(Profile::new(&self.active, if self.active == DEFAULT_ID { "Default" } else { &self.active }));
    }

    /// The active profile's id, the profiles, and what is wrong.
    pub(super) fn into_parts(self) -> (String, Vec<Profile>, Vec<Diagnostic>) {
        let diagnostics = self.manifest.err().into_iter().chain(self.unusable.into_values()).chain(self.notes);
        (self.active, self.profiles, diagnostics.collect())
    }

    pub(super) fn create(&self, name: &str, description: &str) -> Result<(), Error> {
        let name = self.free_name(name, None)?;
        let mut profile = Profile::new(&self.free_id(&name), &name);
        profile.description = names::description(description);
        self.save(Some(&profile), &profile.id)
    }

    pub(super) fn copy(&self, original: &str, name: &str) -> Result<(), Error> {
        let name = self.free_name(name, None)?;
        let copy = self.find(original)?.copy_as(self.free_id(&name), name);
        self.save(Some(&copy), &copy.id)
    }

    pub(super) fn update(&self, update: &ProfileUpdate) -> Result<(), Error> {
        self.change(&update.profile, |profile| {
            profile.name = self.free_name(update.name.as_ref().unwrap_or(&profile.name), Some(&profile.id))?;
            profile.update(update)
        })
    }

    pub(super) fn change(
        &self,
        profile: &str,
        change: impl FnOnce(&mut Profile) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut profile = self.find(profile)?.clone();
        change(&mut profile)?;
        self.save(Some(&profile), &self.active)
    }

    pub(super) fn switch(&self, profile: &str) -> Result<(), Error> {
        self.save(None, &self.find(profile)?.id)
    }

    pub(super) fn delete(&self, profile: &str) -> Result<(), Error> {
        let id = &self.find(profile)?.id;
        let can_succeed = |other: &&Profile| other.id != *id && !self.unusable.contains_key(&other.id);
        let successor = self.profiles.iter().find(can_succeed).ok_or(Error::LastProfile)?;
        // The manifest goes first, so that it never names a file that is gone.
        self.save(None, if *id == self.active { &successor.id } else { &self.active })?;
        Ok(self.backend.remove(File::Profile(id))?)
    }

    fn find(&self, wanted: &str) -> Result<&Profile, Error> {
        let by_id = self.profiles.iter().find(|profile| profile.id == wanted);
        let found = by_id.or_else(|| self.profiles.iter().find(|profile| names::is_meant(wanted, &profile.name)));
        match self.unusable.get(found.map_or(wanted, |profile| &profile.id)) {
            Some(diagnostic) => Err(refusal(diagnostic)),
            None => found.ok_or_else(|| Error::UnknownProfile(wanted.to_owned())),
        }
    }

    fn free_id(&self, name: &str) -> String {
        let is_taken = |id: &str| {
            names::is_device_name(id) || self.unusable.contains_key(id) || self.profiles.iter().any(|it| it.id == id)
        };
        names::new_id(name, "profile", is_taken)
    }

    fn free_name(&self, name: &str, own_id: Option<&String>) -> Result<String, Error> {
        let name = names::valid_name(name)?;
        let others = self.profiles.iter().filter(|profile| Some(&profile.id) != own_id);
        names::check_unique(&name, "profile", others.map(|profile| profile.name.as_str()))?;
        Ok(name)
    }

    /// Writes `changed`, and whatever else it takes for the files to hold every profile and to name `active`.
    fn save(&self, changed: Option<&Profile>, active: &str) -> Result<(), Error> {
        let manifest = self.manifest.as_ref().map_err(refusal)?;
        let is_unsaved = |profile: &&Profile| {
            self.is_active_unsaved
                && profile.id == self.active
                && changed.is_none_or(|changed| changed.id != profile.id)
        };
        for profile in self.profiles.iter().filter(is_unsaved).chain(changed) {
            self.backend.write(File::Profile(&profile.id), profile.to_document())?;
        }
        if manifest.is_none() || changed.is_none() || active != self.active {
            let known = json!({ "version": MANIFEST_VERSION, "activeProfileId": active });
            let other = manifest.as_ref().map(|manifest| manifest.other.clone()).unwrap_or_default();
            self.backend.write(File::Manifest, joined(known, &other))?;
        }
        Ok(())
    }
}

fn refusal(diagnostic: &Diagnostic) -> Error {
    skill_core::Error::File(diagnostic.clone()).into()
}
