//! What the user does beside writing prompts: edits the settings, picks a group, searches, loads a skill.

use skill_core::{Context, Hit, Query, Reaction, Visibility};
use skill_deps::References;
use skill_scope::{Edit, Group, Profile, check_group_name};

use crate::pipeline::contain;
use crate::{Command, Conversation, Error, Orchestrator};

impl Orchestrator {
    /// Saves one change to the settings, and returns the orchestrator that has it. The index is shared, not rebuilt.
    ///
    /// The result keeps this one's profile unless the edit switches it, whichever another process has made active.
    pub fn edit(&self, edit: &Edit) -> Result<Self, Error> {
        self.edit_all(std::slice::from_ref(edit))
    }

    /// Like [`edit`](Self::edit), for several changes in order. If any of them is refused, none is saved.
    pub fn edit_all(&self, edits: &[Edit]) -> Result<Self, Error> {
        edits.iter().try_for_each(|edit| self.check(edit))?;
        let edits: Vec<_> = edits.iter().flat_map(|edit| self.for_installed_skills(edit)).collect();
        let settings = self.parts().setup.store.apply_all(&edits)?;
        let switches = |edit: &Edit| matches!(edit, Edit::SwitchProfile { .. } | Edit::CreateProfile { .. });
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
            Edit::CreateGroup { name, alias, .. } => self.check_group(name, *alias),
            Edit::UpdateGroup { profile, group, name, alias, .. } if name.is_some() || *alias == Some(true) => {
                let old = self.settings().find_profile(profile).and_then(|profile| by_id_or_name(profile, group));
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
    fn check_group(&self, name: &str, alias: bool) -> Result<(), Error> {
        let hosts = self.parts().setup.choices.host_commands.iter().map(String::as_str);
        let commands: Vec<_> = Command::ALL.iter().map(|command| command.name).chain(hosts).collect();
        Ok(check_group_name(name, alias, self.library(), &commands)?)
    }
}

/// What the user does beside writing prompts.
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

    /// The group whose skills are searched first.
    pub fn group(&self) -> Option<&Group> {
        self.orchestrator.settings().active().group(self.cx.group()?)
    }

    /// Makes a group of the active profile the scope, by its id or name, or with `None` the whole profile. The model
    /// is told with the next prompt. With a [scope of your own](crate::Builder::scope), any name is passed on to it.
    pub fn set_group(&mut self, group: Option<&str>) -> Result<(), Error> {
        let id = |name: &str| self.group_id(name).ok_or_else(|| skill_scope::Error::UnknownGroup(name.to_owned()));
        self.cx.set_group(group.map(id).transpose()?);
        Ok(())
    }

    /// What the scope knows a group by, if there is such a group.
    pub(crate) fn group_id(&self, name: &str) -> Option<String> {
        let profile = self.orchestrator.settings().active();
        match self.orchestrator.parts().setup.choices.scope {
            Some(_) => Some(name.to_owned()),
            None => by_id_or_name(profile, name).map(|group| group.id.clone()),
        }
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
    pub fn check_prompt(&self, prompt: &str) -> Option<String> {
        let mut trial = Context::new(self.cx.services().clone(), self.cx.memory().clone());
        match contain(References::NAME, "check_prompt", || Ok(References::react(prompt, None, &mut trial))) {
            Ok(Reaction::Refuse(reason)) => Some(reason),
            _ => None,
        }
    }
}

fn by_id_or_name<'a>(profile: &'a Profile, group: &str) -> Option<&'a Group> {
    profile.group(group).or_else(|| profile.find_group(group))
}
