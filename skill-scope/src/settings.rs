//! The snapshot of everything that a store holds.

use std::collections::BTreeMap;

use serde::Serialize;
use skill_core::{Diagnostic, Scope, Skill, Visibility};

use crate::{Level, Pins, Profile, Store, names};

/// The user's settings at one moment.
///
/// As a [`Scope`], it takes a group's [id](crate::Group::id) and prefers that group's members. With no group, or one
/// that is gone, it prefers no skill to another, unless the active profile is [narrowed](Profile::narrowed).
///
/// It serialises as `active` (a profile's id), `profiles`, `pins`, `usage` and `diagnostics`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Settings {
    pub(crate) active: String,
    /// Never empty: the active profile is among them.
    pub(crate) profiles: Vec<Profile>,
    pub(crate) pins: Pins,
    pub(crate) usage: BTreeMap<String, u64>,
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Settings {
    /// The profile in use. If its file cannot be read, this is an empty profile with its id.
    pub fn active(&self) -> &Profile {
        self.profiles.iter().find(|profile| profile.id == self.active).unwrap_or(&self.profiles[0])
    }

    /// The same settings with the profile whose id is `profile` in use, if there is one. Nothing is stored: a host calls
    /// this to stay on its own profile when another process has switched.
    #[must_use]
    #[doc(hidden)]
    pub fn with_active(mut self, profile: &str) -> Self {
        if self.profiles.iter().any(|other| other.id == profile) {
            profile.clone_into(&mut self.active);
        }
        self
    }

    /// Every profile, in name order.
    pub fn profiles(&self) -> &[Profile] {
        &self.profiles
    }

    /// The profile that someone means by `typed`: its token or its name, in any case, or failing that its id.
    pub fn find_profile(&self, typed: &str) -> Option<&Profile> {
        let by_name = self.profiles.iter().find(|profile| names::is_meant(typed, &profile.name));
        by_name.or_else(|| self.profiles.iter().find(|profile| profile.id.eq_ignore_ascii_case(typed.trim())))
    }

    /// The visibility that the user has given to skills.
    #[doc(hidden)]
    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    /// In how many prompts the user has asked for each skill.
    #[doc(hidden)]
    pub fn usage(&self) -> &BTreeMap<String, u64> {
        &self.usage
    }

    /// The files that could not be used, and why.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

/// The settings of a fresh install: one empty profile and no pins.
impl Default for Settings {
    fn default() -> Self {
        Store::in_memory().load()
    }
}

impl Scope for Settings {
    fn preferred(&self, group: Option<&str>) -> Option<Vec<String>> {
        let profile = self.active();
        if let Some(group) = group.and_then(|id| profile.group(id)) {
            return Some(profile.members(&group.id).map(str::to_owned).collect());
        }
        let members: Vec<_> = profile.grouped().filter(|_| profile.narrowed).map(str::to_owned).collect();
        (!members.is_empty()).then_some(members)
    }

    fn groups(&self) -> Vec<String> {
        self.active().groups.iter().map(|group| group.name.clone()).collect()
    }

    fn visibility(&self, skill: &Skill) -> Visibility {
        self.pins.of(skill, Level::Project)
    }
}
