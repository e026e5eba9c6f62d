//! The commands that load a skill, choose a group or switch profile.

use skill_core::SkillId;
use skill_deps::ReferenceHooks;
use skill_scope::{Edit, Group};

use super::Outcome;
use crate::{Conversation, Error};

impl Conversation {
    /// `/skill:target task`
    pub(super) fn skill_or_group(&mut self, target: &str, task: &str) -> Result<Outcome, Error> {
        let group = self.orchestrator.groups().into_iter().find(|group| group.answers_to(target));
        match (group, self.cx.library().find_typed(target)) {
            (Some(group), Some(skill)) => {
                let (group, skill) = (group.name, self.cx.library().handle(skill));
                let reason = format!(
                    "{group:?} is a group and a skill. Write [[skill:{skill}]] for the skill, or rename the group in /skill."
                );
                Ok(Outcome::Refuse { reason })
            }
            (Some(group), None) => Ok(self.choose_group(&group, task)),
            (None, _) => Ok(self.load_skill(self.orchestrator.find(target)?, task)),
        }
    }

    /// `/head task` and `/head:member task`, if `head` is a group's alias.
    pub(super) fn alias(&mut self, head: &str, member: Option<&str>, task: &str) -> Option<Result<Outcome, Error>> {
        let group = self.aliased_group(head)?;
        let Some(member) = member else { return Some(Ok(self.choose_group(&group, task))) };
        Some(self.orchestrator.find(member).map(|skill| {
            if self.orchestrator.members(Some(&group.id)).contains(&skill) {
                return self.load_skill(skill, task);
            }
            let (group, skill) = (&group.name, self.cx.library().handle(skill));
            Outcome::Refuse { reason: format!("{skill} is not in the group {group:?}. Load it with /skill:{skill}.") }
        }))
    }

    /// The group that `/word` stands for. A command of the host's with that name wins, and `/usr/bin` is a path.
    pub(super) fn aliased_group(&self, word: &str) -> Option<Group> {
        let is_hosts = self.orchestrator.parts().setup.choices.host_commands.iter().any(|command| command == word);
        let is_path = word.contains('/');
        self.orchestrator
            .groups()
            .into_iter()
            .find(|group| group.alias && group.answers_to(word) && !is_hosts && !is_path)
    }

    /// `/skill-profile:name`
    pub(super) fn switch_profile(&mut self, name: &str, rest: &str) -> Result<Outcome, Error> {
        self.edit(&Edit::SwitchProfile { profile: format!("{name} {rest}").trim().to_owned() })?;
        Ok(Outcome::show(format!("The profile {:?} is active.", self.orchestrator.settings().active().name)))
    }

    fn choose_group(&mut self, group: &Group, task: &str) -> Outcome {
        if let Some(reason) = self.check_prompt(task) {
            return Outcome::Refuse { reason };
        }
        self.cx.set_group(Some(group.id.clone()));
        match task {
            "" => Outcome::show(format!("The group {:?} is searched first.", group.name)),
            _ => Outcome::Send { prompt: task.to_owned() },
        }
    }

    /// Turns the command into a `[[skill:…]]` reference, and lifts the limit on size that a reference has.
    fn load_skill(&mut self, skill: SkillId, task: &str) -> Outcome {
        if let Some(references) = self.hooks::<ReferenceHooks>() {
            references.load_whole(skill);
        }
        let reference = format!("[[skill:{}]]", self.cx.library().handle(skill));
        // A task that opens with a code fence must still start its line.
        let gap = if task.contains('\n') { "\n" } else { " " };
        Outcome::Send { prompt: [&reference, gap, task].concat().trim_end().to_owned() }
    }
}
