//! The changes that a user can make.

use serde::{Deserialize, Serialize};
use skill_core::Visibility;

use crate::profile::{SkillLists, add, remove};
use crate::{Error, Group, Level, Profile, names};

/// One change to the settings, for [`Store::apply`](crate::Store::apply).
///
/// `profile` and `group` are ids; failing that, a name or a token is accepted. Skills are given by name, and need not
/// be installed. In JSON, `type` holds the variant: `{"type": "set_saver", "profile": "default", "on": true}`.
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
    /// Changes whichever of a profile's name and description is given.
    UpdateProfile { profile: String, name: Option<String>, description: Option<String> },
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
    /// Changes whichever of a group's name, description and alias switch is given.
    UpdateGroup {
        profile: String,
        group: String,
        name: Option<String>,
        description: Option<String>,
        alias: Option<bool>,
    },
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
    /// Sets the most characters of a description in a search result.
    SetDescriptionLimit { profile: String, limit: usize },
    /// Turns the compaction of tool results on or off.
    SetSaver { profile: String, on: bool },
    /// Sets whether the saver also lowers the reasoning effort.
    SetLowerEffort { profile: String, on: bool },
    /// Sets whether the saver leaves old results as they are, in place of retiring them.
    SetKeepHistory { profile: String, on: bool },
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

/// The edits that stay within one profile.
impl Profile {
    pub(crate) fn create_group(&mut self, name: &str, description: &str, alias: bool) -> Result<(), Error> {
        let name = self.free_group_name(name, None)?;
        self.groups.push(Group::new(name, description, alias, &self.groups));
        Ok(())
    }

    pub(crate) fn update_group(
        &mut self,
        group: &str,
        name: Option<&str>,
        description: Option<&str>,
        alias: Option<bool>,
    ) -> Result<(), Error> {
        let at = self.position(group)?;
        let name = self.free_group_name(name.unwrap_or(&self.groups[at].name), Some(&self.groups[at].id))?;
        let group = &mut self.groups[at];
        group.rename(name);
        group.description = names::description(description.unwrap_or(&group.description));
        group.alias = alias.unwrap_or(group.alias);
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

    pub(crate) fn set_description_limit(&mut self, limit: usize) -> Result<(), Error> {
        if limit > Self::MAX_DESCRIPTION_LIMIT {
            return Err(Error::DescriptionLimit);
        }
        self.description_limit = limit;
        Ok(())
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
