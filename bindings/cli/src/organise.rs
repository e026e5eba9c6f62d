//! `group`, `profile`, `pin` and `unpin`. Each makes its edits, and then shows how things stand.

use anyhow::Result;
use serde_json::json;
use skill_orchestrator::scope::{Edit, Level};
use skill_orchestrator::{Orchestrator, Visibility};

use crate::args::{GroupAction, ProfileAction};
use crate::find::label;
use crate::print::{Printer, warn};

/// The full names of the skills that were typed. One that is not installed will do if the settings have it `listed`.
pub(crate) fn known_or_listed(
    orchestrator: &Orchestrator,
    typed: &[String],
    listed: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let name = |typed: &String| match listed(typed) {
        true => Ok(typed.clone()),
        false => Ok(orchestrator.library()[orchestrator.find(typed)?].name().to_owned()),
    };
    typed.iter().map(name).collect()
}

fn apply(orchestrator: Orchestrator, edits: impl IntoIterator<Item = Edit>) -> Result<Orchestrator> {
    let edits: Vec<_> = edits.into_iter().collect();
    Ok(if edits.is_empty() { orchestrator } else { orchestrator.edit_all(&edits)? })
}

pub(crate) fn group(orchestrator: Orchestrator, action: Option<GroupAction>, out: &mut Printer) -> Result<()> {
    let active = orchestrator.settings().active();
    let skills = |typed: &[String]| known_or_listed(&orchestrator, typed, |name| active.memberships.contains_key(name));
    let profile = active.id.clone();
    let edits = match action.unwrap_or(GroupAction::List) {
        GroupAction::List => vec![],
        GroupAction::Create { name, members, description, alias } => vec![
            Edit::CreateGroup { profile: profile.clone(), name: name.clone(), description, alias: alias.into() },
            Edit::AddMembers { profile, group: name, skills: skills(&members)? },
        ],
        GroupAction::Add { group, members } => vec![Edit::AddMembers { profile, group, skills: skills(&members)? }],
        GroupAction::Remove { group, members } => {
            vec![Edit::RemoveMembers { profile, group, skills: skills(&members)? }]
        }
        GroupAction::Edit { group, name, description, alias } => {
            vec![Edit::UpdateGroup { profile, group, name, description, alias: alias.map(Into::into) }]
        }
        GroupAction::Delete { group } => vec![Edit::DeleteGroup { profile, group }],
    };
    show_groups(&apply(orchestrator, edits)?, out)
}

fn show_groups(orchestrator: &Orchestrator, out: &mut Printer) -> Result<()> {
    let profile = orchestrator.settings().active();
    for group in &profile.groups {
        let members: Vec<_> = profile.members(&group.id).collect();
        if out.is_json {
            let mut row = json!(group);
            row["members"] = members.into();
            out.json(&row)?;
        } else {
            let mark = |name: &&str| {
                format!("{name}{}", if orchestrator.library().find(name).is_some() { "" } else { " (not installed)" })
            };
            out.row(&group.name, &group.description, &members.iter().map(mark).collect::<Vec<_>>().join(", "))?;
        }
    }
    if profile.groups.is_empty() && orchestrator.settings().diagnostics().is_empty() {
        warn(format_args!(
            "the profile {:?} has no groups; `skillctl group create NAME SKILL...` makes one",
            profile.name
        ));
    }
    Ok(())
}

pub(crate) fn profile(orchestrator: Orchestrator, action: Option<ProfileAction>, out: &mut Printer) -> Result<()> {
    let edits = match action.unwrap_or(ProfileAction::List) {
        ProfileAction::List => vec![],
        ProfileAction::Create { name, description } => vec![Edit::CreateProfile { name, description }],
        ProfileAction::Use { profile } => vec![Edit::SwitchProfile { profile }],
        ProfileAction::Delete { profile } => vec![Edit::DeleteProfile { profile }],
        ProfileAction::Edit { profile, name, description, saver, lower_effort, description_limit } => {
            let profile = profile.unwrap_or_else(|| orchestrator.settings().active().id.clone());
            let limit = description_limit.map(|limit| Edit::SetDescriptionLimit { profile: profile.clone(), limit });
            let saver = saver.map(|on| Edit::SetSaver { profile: profile.clone(), on: on.into() });
            let effort = lower_effort.map(|on| Edit::SetLowerEffort { profile: profile.clone(), on: on.into() });
            [limit, saver, effort, Some(Edit::UpdateProfile { profile, name, description })]
                .into_iter()
                .flatten()
                .collect()
        }
    };
    show_profiles(&apply(orchestrator, edits)?, out)
}

fn show_profiles(orchestrator: &Orchestrator, out: &mut Printer) -> Result<()> {
    for profile in orchestrator.settings().profiles() {
        let is_active = profile.id == orchestrator.settings().active().id;
        if out.is_json {
            let mut row = json!(profile);
            row["active"] = is_active.into();
            out.json(&row)?;
        } else {
            let (active, saver) = (if is_active { "active, " } else { "" }, if profile.saver { "on" } else { "off" });
            out.row(
                &profile.name,
                &format!("{active}groups: {}, saver: {saver}", profile.groups.len()),
                &profile.description,
            )?;
        }
    }
    Ok(())
}

pub(crate) fn pin(
    orchestrator: Orchestrator,
    typed: &[String],
    visibility: Visibility,
    in_project: bool,
    out: &mut Printer,
) -> Result<()> {
    let level = if in_project { Level::Project } else { Level::Global };
    let skills = known_or_listed(&orchestrator, typed, |name| {
        orchestrator.settings().pins().get(name, level) != Visibility::Searchable
    })?;
    let edit = (!skills.is_empty()).then(|| Edit::SetVisibility { skills: skills.clone(), visibility, level });
    let orchestrator = apply(orchestrator, edit)?;

    for (id, skill) in orchestrator.library().iter() {
        let actual = orchestrator.services().visibility(id);
        if actual != visibility && skills.iter().any(|name| name == skill.name()) {
            warn(format_args!("{} does not change here: this project's choice comes first", skill.name()));
        }
        match (actual, out.is_json) {
            (Visibility::Searchable, _) => {}
            _ if skill.is_manual() => {}
            (_, true) => out.json(&json!({ "name": skill.name(), "visibility": actual }))?,
            (_, false) => out.row(skill.name(), label(actual), "")?,
        }
    }
    Ok(())
}
