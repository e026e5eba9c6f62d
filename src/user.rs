//! What the user does besides writing prompts: editing the settings, searching, and loading a skill.

use skill_core::{Context, Hit, Query, Reaction, SkillId, Visibility};
use skill_deps::References;
use skill_scope::{Edit, GroupUpdate, check_group_name};

use crate::groups::by_id_or_name;
use crate::pipeline::contain;
use crate::{Command, Conversation, Error, Orchestrator};

/// Edits.
impl Orchestrator {
    /// The skills that a user means by `pattern`: one name, a glob such as `python-*`, or a whole pack, as `superpowers`
    /// or `superpowers:*`. Use it to fill in the names of an [`Edit`].
    ///
    /// # Errors
    ///
    /// Fails if there are none.
    pub fn select(&self, pattern: &str) -> Result<Vec<SkillId>, Error> {
        let unknown = match self.find(pattern) {
            Ok(skill) => return Ok(vec![skill]),
            Err(_) if pattern.contains('*') => Error::NoMatch(skill_core::text::shorten(pattern, 200).into_owned()),
            Err(unknown) => unknown,
        };
        Some(skill_cue::select_skills(self.library(), pattern)).filter(|skills| !skills.is_empty()).ok_or(unknown)
    }

    /// Saves one change to the settings, and returns the orchestrator that has it. The index is shared, not rebuilt.
    ///
    /// The result stays on this orchestrator's profile unless the edit switches it, even if another process has made
    /// another profile the active one.
    ///
    /// # Errors
    ///
    /// Fails, and saves nothing, if the edit is not valid or its file cannot be understood or written.
    pub fn edit(&self, edit: &Edit) -> Result<Self, Error> {
        self.edit_all(std::slice::from_ref(edit))
    }

    /// Like [`edit`](Self::edit), for several changes in order. If any of them is refused, none is saved.
    pub fn edit_all(&self, edits: &[Edit]) -> Result<Self, Error> {
        edits.iter().try_for_each(|edit| self.check(edit))?;
        let edits: Vec<_> = edits.iter().flat_map(|edit| self.for_installed_skills(edit)).collect();
        let settings = self.parts().setup.store.apply_all(&edits)?;
        let switches = |edit: &Edit| {
            matches!(edit, Edit::SwitchProfile { .. } | Edit::CreateProfile { .. } | Edit::CopyProfile { .. })
        };
        self.with_settings(match edits.iter().any(switches) {
            true => settings,
            false => settings.with_active(&self.settings().active().id),
        })
    }

    /// The store knows only names. This turns a change of visibility into the edits that have that effect on the
    /// installed skills, where one is a project's or shares its name with another.
    fn for_installed_skills(&self, edit: &Edit) -> Vec<Edit> {
        let Edit::SetVisibility { skills, visibility, level } = edit else { return vec![edit.clone()] };
        let (mut edits, mut plain) = (Vec::new(), Vec::new());
        for name in skills {
            let pins = self.settings().pins();
            match self.library().find(name).map(|id| pins.edits_for(self.library(), id, *visibility, *level)) {
                Some(own) => match &own[..] {
                    // The usual case goes into one edit, so that pinning thousands of skills stays quick.
                    [Edit::SetVisibility { skills, level: at, .. }] if at == level => plain.extend_from_slice(skills),
                    _ => edits.extend(own),
                },
                None => plain.push(name.clone()),
            }
        }
        edits.push(Edit::SetVisibility { skills: plain, visibility: *visibility, level: *level });
        edits
    }

    /// Refuses what the store would accept, because it knows neither the skills nor the commands.
    fn check(&self, edit: &Edit) -> Result<(), Error> {
        match edit {
            Edit::CreateGroup { .. }
            | Edit::UpdateGroup(_)
            | Edit::DeleteGroup { .. }
            | Edit::AddMembers { .. }
            | Edit::RemoveMembers { .. }
            | Edit::SetVisibility { .. }
            | Edit::ResetVisibility { .. }
                if self.has_hosts_scope() =>
            {
                Err(Error::SetByHost("groups and pins"))
            }
            Edit::SetAutoload { .. } | Edit::SetIgnored { .. } if self.parts().setup.choices.resolver.is_some() => {
                Err(Error::SetByHost("dependencies"))
            }
            Edit::CreateGroup { name, alias, .. } => self.check_group(name, *alias),
            Edit::UpdateGroup(GroupUpdate { profile, group, name, alias, .. })
                if name.is_some() || *alias == Some(true) =>
            {
                let old =
                    self.settings().find_profile(profile).and_then(|profile| by_id_or_name(&profile.groups, group));
                old.map_or(Ok(()), |old| {
                    self.check_group(name.as_ref().unwrap_or(&old.name), alias.unwrap_or(old.alias))
                })
            }
            Edit::SetVisibility { skills, visibility, .. } if *visibility != Visibility::Manual => {
                let library = self.library();
                let locked = skills.iter().find(|name| library.find(name).is_some_and(|id| library[id].is_manual()));
                locked.map_or(Ok(()), |name| Err(Error::ManualOnly(name.clone())))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a group that could not be told from a skill or a command.
    pub(crate) fn check_group(&self, name: &str, alias: bool) -> Result<(), Error> {
        let hosts = self.parts().setup.choices.host_commands.iter().map(String::as_str);
        let commands: Vec<_> = Command::ALL.iter().map(|command| command.name).chain(hosts).collect();
        Ok(check_group_name(name, alias, self.library(), &commands)?)
    }
}

/// What the user does besides writing prompts.
impl Conversation {
    /// Saves one change to the settings, and carries on under them. See [`Orchestrator::edit`].
    pub fn edit(&mut self, edit: &Edit) -> Result<(), Error> {
        self.move_to(&self.orchestrator.edit(edit)?);
        Ok(())
    }

    /// Takes up the changes that other conversations and processes have made to the profiles and pins.
    pub fn refresh(&mut self) -> Result<(), Error> {
        let settings =
            self.orchestrator.parts().setup.store.load().with_active(&self.orchestrator.settings().active().id);
        self.move_to(&self.orchestrator.with_settings(settings)?);
        Ok(())
    }

    /// The skills that the `skill_search` tool would find.
    ///
    /// # Errors
    ///
    /// Fails if the router does.
    pub fn search(&mut self, query: Query<'_>) -> Result<Vec<Hit>, Error> {
        let hits = self.guarded("search", |cx| cx.search(query));
        Ok(hits.unwrap_or_else(|| Err(skill_core::Error::other("the router or the scope panicked")))?)
    }

    /// The text that gives the model a skill of the user's choice, with what it requires. It counts as loaded.
    pub fn load(&mut self, name: &str) -> Result<String, Error> {
        let root = self.orchestrator.find(name)?;
        let text = self.guarded("load", |cx| skill_deps::load(&[root], false, cx));
        let text =
            text.unwrap_or_else(|| Err(skill_core::Error::Other("the resolver or the scope panicked".into())))?;
        self.observe((&text).into());
        Ok(text)
    }

    /// Why the references in `prompt` would be refused, if they would. Unlike [`on_prompt`](Self::on_prompt) it changes
    /// nothing, so it suits a message that is queued now and sent later.
    #[doc(hidden)]
    pub fn check_prompt(&self, prompt: &str) -> Option<String> {
        let mut trial = Context::new(self.cx.services().clone(), self.cx.memory().clone());
        match contain(References::NAME, "check_prompt", || Ok(References::react(prompt, None, &mut trial))) {
            Ok(Reaction::Refuse(reason)) => Some(reason),
            _ => None,
        }
    }
}
