//! `group`, `profile`, `pin` and `unpin`. Each makes its edits, and then shows how things stand.

use anyhow::{Result, bail};
use serde_json::json;
use skill_orchestrator::cue::SuggestedGroup;
use skill_orchestrator::scope::{Edit, GroupUpdate, Level, ProfileUpdate};
use skill_orchestrator::{Orchestrator, Visibility};

use crate::args::{GroupAction, ProfileAction};
use crate::find::label;
use crate::print::{Printer, warn};

/// The full names of the skills that were typed, as names, globs or packs. A skill that is not installed will do if the
/// settings have it `listed`, so that it can be taken out of them.
pub(crate) fn known_or_listed(
    orchestrator: &Orchestrator,
    typed: &[String],
    listed: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for pattern in typed {
        match listed(pattern) {
            true => names.push(pattern.clone()),
            false => {
                let skills = orchestrator.select(pattern)?.into_iter();
                names.extend(skills.map(|skill| orchestrator.library()[skill].name().to_owned()));
            }
        }
    }
    Ok(names)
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
        GroupAction::Suggest { count, accept } => return suggest(&orchestrator, count, accept.as_deref(), out),
        GroupAction::Create { name, members, description, alias } => vec![
            Edit::CreateGroup { profile: profile.clone(), name: name.clone(), description, alias: alias.into() },
            Edit::AddMembers { profile, group: name, skills: skills(&members)? },
        ],
        GroupAction::Add { group, members } => vec![Edit::AddMembers { profile, group, skills: skills(&members)? }],
        GroupAction::Remove { group, members } => {
            vec![Edit::RemoveMembers { profile, group, skills: skills(&members)? }]
        }
        GroupAction::Edit { group, name, description, alias } => {
            let mut update = GroupUpdate::new(profile, group);
            (update.name, update.description, update.alias) = (name, description, alias.map(Into::into));
            vec![Edit::UpdateGroup(update)]
        }
        GroupAction::Delete { group } => vec![Edit::DeleteGroup { profile, group }],
    };
    show_groups(&apply(orchestrator, edits)?, out)
}

/// Shows suggested groups. With `accept`, it saves and shows those that are named there, or all if none is.
fn suggest(orchestrator: &Orchestrator, count: Option<u8>, accept: Option<&[String]>, out: &mut Printer) -> Result<()> {
    let mut groups = orchestrator.suggest_groups(count.map(Into::into));
    if groups.is_empty() {
        warn("there is nothing to suggest: no skill is outside the groups");
        return Ok(());
    }
    if let Some(names) = accept {
        let is_named = |group: &SuggestedGroup, name: &String| group.name.eq_ignore_ascii_case(name.trim());
        if let Some(unknown) = names.iter().find(|name| !groups.iter().any(|group| is_named(group, name))) {
            bail!("no suggested group is named {unknown:?}");
        }
        groups.retain(|group| names.is_empty() || names.iter().any(|name| is_named(group, name)));
        orchestrator.accept_groups(&groups)?;
    }
    for group in &groups {
        match out.is_json {
            true => out.json(group)?,
            false => {
                let remark = format!("{}: {}", group.skills.len(), group.description);
                out.row(&group.name, &remark, &group.skills.join(", "))?;
            }
        }
    }
    warn(match accept {
        Some(_) => "these groups are saved; `skillctl group edit` renames one",
        None => "nothing is saved; add --accept to keep all these groups, or --accept NAME... to keep some",
    });
    Ok(())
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
            "the profile {:?} has no groups; try `skillctl group suggest`, or `skillctl group create NAME SKILL...`",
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
        ProfileAction::Copy { profile, name } => vec![Edit::CopyProfile { profile, name }],
        ProfileAction::Edit { profile, name, description, narrowed, saver, lower_effort, description_limit } => {
            let profile = profile.unwrap_or_else(|| orchestrator.settings().active().id.clone());
            let mut update = ProfileUpdate::new(&profile);
            (update.name, update.description, update.description_limit) = (name, description, description_limit);
            (update.narrowed, update.lower_effort) = (narrowed.map(Into::into), lower_effort.map(Into::into));
            // The update comes last, because it may rename the profile.
            let saver = saver.map(|on| Edit::SetSaver { profile, on: on.into() });
            saver.into_iter().chain([Edit::UpdateProfile(update)]).collect()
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
            let narrowed = if profile.narrowed { ", narrowed to its groups" } else { "" };
            out.row(
                &profile.name,
                &format!("{active}groups: {}, saver: {saver}{narrowed}", profile.groups.len()),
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
    let pins = orchestrator.settings().pins();
    let is_chosen = |name: &str| pins.names(Level::Global).chain(pins.names(level)).any(|chosen| chosen == name);
    let mut skills = known_or_listed(&orchestrator, typed, is_chosen)?;
    // A skill that its own file makes manual-only cannot change. That is an error only if it was asked for by name.
    let (library, named) = (orchestrator.library(), typed.iter().filter_map(|name| orchestrator.find(name).ok()));
    let named: Vec<_> = named.collect();
    skills.retain(|name| library.find(name).is_none_or(|id| !library[id].is_manual() || named.contains(&id)));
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
