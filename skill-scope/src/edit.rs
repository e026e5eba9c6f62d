//! The changes that a user can make.

use serde::{Deserialize, Serialize};
use skill_core::Visibility;

use crate::profile::{MAX_DESCRIPTION_LIMIT, SkillLists, add, remove};
use crate::{Error, Group, Level, Profile, names};

/// One change to the settings, for [`Store::apply`](crate::Store::apply).
///
/// `profile` and `group` take an id, a name or a token. Skills are given by name, and need not be installed. In JSON,
/// `type` holds the variant: `{"type": "set_saver", "profile": "default", "on": true}`.
///
/// The fields of a variant never change, so code that writes one out keeps compiling. A new setting becomes a field of
/// [`ProfileUpdate`] or [`GroupUpdate`], and a new kind of change becomes a new variant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line covers its fields")]
pub enum Edit {
    /// Creates an empty profile and makes it the active one.
    CreateProfile {
        name: String,
        #[serde(default)]
        description: String,
    },
    /// Creates a profile with all the groups and settings of `profile`, and makes it the active one.
    CopyProfile { profile: String, name: String },
    /// Changes a profile's name, description or settings.
    UpdateProfile(ProfileUpdate),
    /// Deletes a profile. If it was active, the first of the others becomes so.
    DeleteProfile { profile: String },
    /// Makes a profile the active one.
    SwitchProfile { profile: String },
    /// Creates an empty group, last in order. See [`check_group_name`](crate::check_group_name).
    CreateGroup {
        profile: String,
        name: String,
        #[serde(default)]
        description: String,
        alias: bool,
    },
    /// Changes a group's name, description or alias.
    UpdateGroup(GroupUpdate),
    /// Deletes a group and its memberships.
    DeleteGroup { profile: String, group: String },
    /// Puts skills in a group.
    AddMembers { profile: String, group: String, skills: Vec<String> },
    /// Takes skills out of a group.
    RemoveMembers { profile: String, group: String, skills: Vec<String> },
    /// Sets whether `dependency` loads with `skill` by the user's wish.
    SetAutoload { profile: String, skill: String, dependency: String, on: bool },
    /// Sets whether a detected `dependency` of `skill` is ignored.
    SetIgnored { profile: String, skill: String, dependency: String, on: bool },
    /// Turns the token saver on or off.
    SetSaver { profile: String, on: bool },
    /// Pins skills, unpins them ([`Visibility::Searchable`]) or makes them manual.
    SetVisibility {
        skills: Vec<String>,
        visibility: Visibility,
        #[serde(default)]
        level: Level,
    },
    /// Forgets what was chosen at one level for `skills`, or for every skill if that is `None`.
    ResetVisibility {
        skills: Option<Vec<String>>,
        #[serde(default)]
        level: Level,
    },
    /// Adds one to the usage count of each of `skills`.
    CountUses { skills: Vec<String> },
}

/// Changes to one [`Profile`]. Each field that is not `None` replaces the profile's field of the same name.
///
/// ```
/// use skill_scope::{Edit, ProfileUpdate, Store};
///
/// let mut update = ProfileUpdate::new("default");
/// update.description_limit = Some(80);
/// let settings = Store::in_memory().apply(&Edit::UpdateProfile(update))?;
/// assert_eq!(settings.active().description_limit, 80);
/// # Ok::<(), skill_scope::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`Profile` documents each field")]
pub struct ProfileUpdate {
    pub(crate) profile: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub description_limit: Option<usize>,
    pub narrowed: Option<bool>,
    pub lower_effort: Option<bool>,
    pub keep_history: Option<bool>,
}

impl ProfileUpdate {
    /// An update of the profile with this id or name. It changes nothing until you set a field.
    pub fn new(profile: impl Into<String>) -> Self {
        Self { profile: profile.into(), ..Self::default() }
    }
}

/// Changes to one [`Group`]. Each of the last three fields that is not `None` replaces the group's own.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`Edit` and `Group` document each field")]
pub struct GroupUpdate {
    pub profile: String,
    pub group: String,
    pub name: Option<String>,
    pub description: Option<String>,
    pub alias: Option<bool>,
}

impl GroupUpdate {
    /// An update of one group of a profile, each given by id or name. It changes nothing until you set a field.
    pub fn new(profile: impl Into<String>, group: impl Into<String>) -> Self {
        Self { profile: profile.into(), group: group.into(), ..Self::default() }
    }
}

/// The edits that stay within one profile.
impl Profile {
    /// Takes all of `update` but the name, which must first be checked against the other profiles.
    pub(crate) fn update(&mut self, update: &ProfileUpdate) -> Result<(), Error> {
        self.description_limit = update.description_limit.unwrap_or(self.description_limit);
        if self.description_limit > MAX_DESCRIPTION_LIMIT {
            return Err(Error::DescriptionLimit);
        }
        self.description = names::description(update.description.as_ref().unwrap_or(&self.description));
        self.narrowed = update.narrowed.unwrap_or(self.narrowed);
        self.lower_effort = update.lower_effort.unwrap_or(self.lower_effort);
        self.keep_history = update.keep_history.unwrap_or(self.keep_history);
        Ok(())
    }

    pub(crate) fn create_group(&mut self, name: &str, description: &str, alias: bool) -> Result<(), Error> {
        let name = self.free_group_name(name, None)?;
        self.groups.push(Group::new(name, description, alias, &self.groups));
        Ok(())
    }

    pub(crate) fn update_group(&mut self, update: &GroupUpdate) -> Result<(), Error> {
        let at = self.position(&update.group)?;
        let name = update.name.as_ref().unwrap_or(&self.groups[at].name);
        let name = self.free_group_name(name, Some(&self.groups[at].id))?;
        let group = &mut self.groups[at];
        group.rename(name);
        group.description = names::description(update.description.as_ref().unwrap_or(&group.description));
        group.alias = update.alias.unwrap_or(group.alias);
        Ok(())
    }

    pub(crate) fn delete_group(&mut self, group: &str) -> Result<(), Error> {
        let group = self.groups.remove(self.position(group)?);
        self.memberships.retain(|_, ids| {
            ids.retain(|id| *id != group.id);
            !ids.is_empty()
        });
        Ok(())
    }

    pub(crate) fn set_members(&mut self, group: &str, skills: &[String], on: bool) -> Result<(), Error> {
        let id = &self.groups[self.position(group)?].id;
        skills.iter().try_for_each(|skill| set(&mut self.memberships, skill, id, on))
    }

    pub(crate) fn set_autoload(&mut self, skill: &str, dependency: &str, on: bool) -> Result<(), Error> {
        if on && skill.trim() == dependency.trim() {
            return Err(Error::SelfDependency(skill.to_owned()));
        }
        set(&mut self.autoload, skill, dependency, on)
    }

    pub(crate) fn set_ignored(&mut self, skill: &str, dependency: &str, on: bool) -> Result<(), Error> {
        set(&mut self.ignored, skill, dependency, on)
    }

    fn free_group_name(&self, name: &str, own_id: Option<&String>) -> Result<String, Error> {
        let name = names::valid_name(name)?;
        let others = self.groups.iter().filter(|group| Some(&group.id) != own_id);
        names::check_unique(&name, "group", others.map(|group| group.name.as_str()))?;
        Ok(name)
    }
}

fn set(lists: &mut SkillLists, skill: &str, item: &str, on: bool) -> Result<(), Error> {
    if skill.trim().is_empty() || item.trim().is_empty() {
        return Err(Error::bad_name("", "is empty"));
    }
    match on {
        true => add(lists, skill, &[item.to_owned()]),
        false => remove(lists, skill, item),
    }
    Ok(())
}
