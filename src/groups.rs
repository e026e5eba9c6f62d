//! Groups as the user meets them: those of the active profile or of the host's own scope, and suggested ones.

use std::collections::HashSet;

use skill_core::SkillId;
use skill_cue::SuggestedGroup;
use skill_scope::{Edit, Group};

use crate::{Conversation, Error, Orchestrator};

/// Groups.
impl Orchestrator {
    /// Sorts the skills that are in no group yet into `count` groups by what they are about, or with `None` into a
    /// number that is easy to read. Nothing is saved until you [accept](Self::accept_groups) some.
    ///
    /// ```
    /// let orchestrator = skill_orchestrator::Orchestrator::builder().skills_dir("examples/skills").build()?;
    /// let suggested = orchestrator.suggest_groups(Some(3));
    /// let organised = orchestrator.accept_groups(&suggested)?;
    /// assert_eq!(organised.settings().active().groups.len(), 3);
    /// # Ok::<(), skill_orchestrator::Error>(())
    /// ```
    pub fn suggest_groups(&self, count: Option<usize>) -> Vec<SuggestedGroup> {
        let (groups, index) = (self.groups(), self.index());
        let in_use: Vec<_> = groups.iter().map(|group| group.name.as_str()).collect();
        let is_allowed = |name: &str| self.check_group(name, true).is_ok();
        skill_cue::suggest_groups(self.library(), index.as_deref(), &self.ungrouped(), count, &in_use, &is_allowed)
    }

    /// Saves suggested groups in the active profile, and returns the orchestrator that has them. You may have changed
    /// their names and members first.
    ///
    /// # Errors
    ///
    /// Fails, and saves none of them, if a name is taken or the settings cannot be written.
    pub fn accept_groups(&self, groups: &[SuggestedGroup]) -> Result<Self, Error> {
        let profile = || self.settings().active().id.clone();
        let edits = groups.iter().cloned().flat_map(|SuggestedGroup { name, description, skills, .. }| {
            let create = Edit::CreateGroup { profile: profile(), name: name.clone(), description, alias: true };
            [create, Edit::AddMembers { profile: profile(), group: name, skills }]
        });
        self.edit_all(&edits.collect::<Vec<_>>())
    }

    /// Whether the host has replaced the profiles' groups and the pins with a scope of its own.
    pub(crate) fn has_hosts_scope(&self) -> bool {
        self.parts().setup.choices.scope.is_some()
    }

    /// The groups that a user can choose from.
    pub(crate) fn groups(&self) -> Vec<Group> {
        match self.has_hosts_scope() {
            true => self.services().scope().groups().iter().map(|name| Group::unstored(name)).collect(),
            false => self.settings().active().groups.clone(),
        }
    }

    /// The installed skills that are searched first while the group with this id is active, or no group is.
    pub(crate) fn members(&self, group: Option<&str>) -> Vec<SkillId> {
        let library = self.library();
        match self.services().scope().preferred(group) {
            Some(names) => names.iter().filter_map(|name| library.find(name)).collect(),
            None => library.iter().map(|(id, _)| id).collect(),
        }
    }

    /// The skills that are in no group, in name order.
    pub(crate) fn ungrouped(&self) -> Vec<SkillId> {
        let grouped: HashSet<_> = self.groups().iter().flat_map(|group| self.members(Some(&group.id))).collect();
        self.library().iter().map(|(id, _)| id).filter(|id| !grouped.contains(id)).collect()
    }
}

/// The active group.
impl Conversation {
    /// The group whose skills are searched first.
    pub fn group(&self) -> Option<Group> {
        let id = self.cx.group()?;
        match self.orchestrator.has_hosts_scope() {
            true => Some(Group::unstored(id)),
            false => self.orchestrator.settings().active().group(id).cloned(),
        }
    }

    /// Has the skills of a group searched first, or with `None` no group's. The model is told with the next prompt.
    ///
    /// # Errors
    ///
    /// Fails if no group has this id or name. A [scope of your own](crate::Builder::scope) is passed any name.
    pub fn set_group(&mut self, group: Option<&str>) -> Result<(), Error> {
        let id = |name: &str| self.group_id(name).ok_or_else(|| skill_scope::Error::UnknownGroup(name.to_owned()));
        self.cx.set_group(group.map(id).transpose()?);
        Ok(())
    }

    /// The id by which the scope knows the group with this id or name, if there is such a group.
    pub(crate) fn group_id(&self, name: &str) -> Option<String> {
        let groups = self.orchestrator.groups();
        let found = by_id_or_name(&groups, name).map(|group| group.id.clone());
        found.or_else(|| self.orchestrator.has_hosts_scope().then(|| name.to_owned()))
    }
}

pub(crate) fn by_id_or_name<'a>(groups: &'a [Group], wanted: &str) -> Option<&'a Group> {
    groups.iter().find(|group| group.id == wanted).or_else(|| groups.iter().find(|group| group.answers_to(wanted)))
}
