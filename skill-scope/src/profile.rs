//! One saved setup, and its file.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value, json};

use crate::document::{Document, Fault, joined, take, take_scalar, take_version};
use crate::{Error, Group, names};

const VERSION: u64 = 1;
const DEFAULT_DESCRIPTION_LIMIT: usize = 160;
pub(crate) const MAX_DESCRIPTION_LIMIT: usize = 240;

/// For each skill's name, a list with no repeats. The skill need not be installed.
pub(crate) type SkillLists = BTreeMap<String, Vec<String>>;

/// A saved setup: groups, dependency edits and a few settings.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// The key by which edits refer to it, and the stem of its file. Renaming the profile does not change it.
    pub id: String,
    /// What the user calls it.
    pub name: String,
    /// The name as one word, for `/skill-profile:Token`.
    pub token: String,
    /// One line about it.
    pub description: String,
    /// Its groups, in the order to show them.
    pub groups: Vec<Group>,
    /// The ids of the groups that each skill is in.
    pub memberships: SkillLists,
    /// Whether only the members of its groups are searched first while no group is active. Otherwise all skills are.
    pub narrowed: bool,
    /// The skills that the user wants loaded with each skill.
    pub autoload: SkillLists,
    /// The detected dependencies of each skill that the user does not want.
    pub ignored: SkillLists,
    /// The most characters of a description in a search result, up to 240. With 0, only names are shown.
    pub description_limit: usize,
    /// Whether tool results are compacted.
    pub saver: bool,
    /// Whether the saver also lowers the reasoning effort after routine tool results.
    pub lower_effort: bool,
    /// Whether the saver leaves old results as they are, in place of retiring them.
    pub keep_history: bool,
    #[serde(skip)]
    other: Document,
}

impl Profile {
    /// The group with this id.
    pub fn group(&self, id: &str) -> Option<&Group> {
        self.groups.iter().find(|group| group.id == id)
    }

    /// The group that someone means by `typed`. See [`Group::answers_to`].
    pub fn find_group(&self, typed: &str) -> Option<&Group> {
        self.groups.iter().find(|group| group.answers_to(typed))
    }

    /// The names of the skills in the group with this id, in order, installed or not.
    pub fn members(&self, group: &str) -> impl Iterator<Item = &str> {
        let members = self.memberships.iter().filter(move |(_, ids)| ids.iter().any(|id| id == group));
        members.map(|(skill, _)| skill.as_str())
    }

    /// An empty profile. `name` must be valid.
    pub(crate) fn new(id: &str, name: &str) -> Self {
        Self {
            id: id.to_owned(),
            name: name.to_owned(),
            token: names::token(name),
            description: String::new(),
            groups: Vec::new(),
            memberships: SkillLists::new(),
            narrowed: false,
            autoload: SkillLists::new(),
            ignored: SkillLists::new(),
            description_limit: DEFAULT_DESCRIPTION_LIMIT,
            saver: false,
            lower_effort: false,
            keep_history: false,
            other: Document::new(),
        }
    }

    /// Where the group with this id, or failing that this name, is in `groups`.
    pub(crate) fn position(&self, group: &str) -> Result<usize, Error> {
        let by_id = self.groups.iter().position(|candidate| candidate.id == group);
        let by_name = || self.groups.iter().position(|candidate| names::is_meant(group, &candidate.name));
        by_id.or_else(by_name).ok_or_else(|| Error::UnknownGroup(group.to_owned()))
    }

    /// Reads the file whose stem is `id`.
    pub(crate) fn read(id: &str, mut document: Document) -> Result<Self, Fault> {
        take_version(&mut document, VERSION)?;
        if let Some(declared) = take::<String>(&mut document, "profileId")?.filter(|declared| declared.trim() != id) {
            return Err(Fault::new("profileId", format!("{declared:?} differs from the file's name")));
        }
        let name = take(&mut document, "profileName")?.unwrap_or_else(|| id.to_owned());
        let name = names::valid_name(&name).map_err(|error| Fault::new("profileName", error))?;
        let limit = take_scalar::<f64>(&mut document, "catalogDescriptionMax")?;
        let narrowed = take_scalar(&mut document, "narrowToGroups")?;
        let mut profile = Self {
            description: names::description(&take::<String>(&mut document, "profileDescription")?.unwrap_or_default()),
            groups: take_groups(&mut document)?,
            memberships: take_lists(&mut document, "memberships")?,
            autoload: take_lists(&mut document, "autoload")?,
            ignored: take_lists(&mut document, "ignoreAutoDetected")?,
            description_limit: limit.map_or(DEFAULT_DESCRIPTION_LIMIT, |n| MAX_DESCRIPTION_LIMIT.min(n as usize)),
            saver: take_scalar(&mut document, "tokenSaverEnabled")?.unwrap_or(false),
            lower_effort: take_scalar(&mut document, "tokenSaverLowerEffort")?.unwrap_or(false),
            keep_history: take_scalar(&mut document, "tokenSaverKeepHistory")?.unwrap_or(false),
            other: document,
            ..Self::new(id, &name)
        };
        profile.memberships = profile.memberships_by_id();
        profile.narrowed = narrowed.unwrap_or_else(|| profile.is_narrowed_by_default());
        Ok(profile)
    }

    /// What a file with no `narrowToGroups` means. `pi-skill-orchestrator` and version 0.1 of this crate do not have
    /// that key, and to them a profile is narrowed as soon as one of its groups has a member.
    fn is_narrowed_by_default(&self) -> bool {
        self.grouped().next().is_some()
    }

    /// The names of the skills that are in at least one group, in order, installed or not.
    pub(crate) fn grouped(&self) -> impl Iterator<Item = &str> {
        let members = self.memberships.iter().filter(|(_, ids)| ids.iter().any(|id| self.group(id).is_some()));
        members.map(|(skill, _)| skill.as_str())
    }

    /// The same groups and settings under another id and name. `name` must be valid.
    pub(crate) fn copy_as(&self, id: String, name: String) -> Self {
        Self { id, token: names::token(&name), name, ..self.clone() }
    }

    /// The memberships, with a group's id wherever someone wrote its name.
    fn memberships_by_id(&self) -> SkillLists {
        let ids: BTreeSet<&String> = self.groups.iter().map(|group| &group.id).collect();
        let by_token: BTreeMap<_, _> =
            self.groups.iter().map(|group| (group.token.to_lowercase(), &group.id)).collect();
        let id = |written: &String| {
            let meant = || by_token.get(&names::token(written).to_lowercase()).copied();
            ids.get(written).copied().or_else(meant).unwrap_or(written).clone()
        };
        let mut lists = SkillLists::new();
        for (skill, groups) in &self.memberships {
            add(&mut lists, skill, &groups.iter().map(id).collect::<Vec<_>>());
        }
        lists
    }

    /// A skill that is said to be in a group that does not exist, and that group's id.
    pub(crate) fn stray_membership(&self) -> Option<(&String, &String)> {
        let ids: BTreeSet<&String> = self.groups.iter().map(|group| &group.id).collect();
        self.memberships.iter().find_map(|(skill, groups)| Some((skill, groups.iter().find(|id| !ids.contains(id))?)))
    }

    pub(crate) fn to_document(&self) -> Document {
        let mut known = json!({
            "version": VERSION,
            "profileId": self.id,
            "profileName": self.name,
            "profileDescription": self.description,
            "groups": self.groups.iter().map(Group::to_document).collect::<Vec<_>>(),
            "memberships": self.memberships,
            "autoload": self.autoload,
            "ignoreAutoDetected": self.ignored,
            "catalogDescriptionMax": self.description_limit,
            "tokenSaverEnabled": self.saver,
        });
        if self.narrowed != self.is_narrowed_by_default() {
            known["narrowToGroups"] = self.narrowed.into();
        }
        if self.keep_history {
            known["tokenSaverKeepHistory"] = true.into();
        }
        if self.lower_effort {
            known["tokenSaverLowerEffort"] = true.into();
        }
        joined(known, &self.other)
    }
}

fn take_groups(document: &mut Document) -> Result<Vec<Group>, Fault> {
    let listed = take::<Vec<Document>>(document, "groups")?.unwrap_or_default().into_iter().enumerate();
    let mut groups = listed.map(|(position, group)| Group::read(group, position)).collect::<Result<Vec<_>, _>>()?;
    let (mut ids, mut tokens) = (BTreeSet::new(), BTreeMap::new());
    for group in &groups {
        if !ids.insert(&group.id) {
            return Err(Fault::new("groups", format!("two groups have the id {:?}", group.id)));
        }
        if let Some(other) = tokens.insert(group.token.to_lowercase(), &group.name) {
            return Err(Fault::new("groups", names::name_taken(&group.name, "group", other)));
        }
    }
    groups.sort_by(|a, b| a.order().total_cmp(&b.order()).then_with(|| a.name.cmp(&b.name)));
    Ok(groups)
}

fn take_lists(document: &mut Document, key: &str) -> Result<SkillLists, Fault> {
    let mut lists = SkillLists::new();
    for (skill, value) in take::<Document>(document, key)?.unwrap_or_default() {
        let items: Vec<String> = match value {
            Value::Null => Vec::new(),
            Value::String(item) => vec![item],
            list => serde_json::from_value(list).map_err(|error| Fault::new(key, format!("{skill:?}: {error}")))?,
        };
        add(&mut lists, &skill, &items);
    }
    Ok(lists)
}

/// Adds to the list of `skill` those `items` that it lacks.
pub(crate) fn add(lists: &mut SkillLists, skill: &str, items: &[String]) {
    let mut list = lists.remove(skill.trim()).unwrap_or_default();
    let mut seen: BTreeSet<String> = list.iter().cloned().collect();
    list.extend(
        items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty() && seen.insert(item.clone())),
    );
    if !list.is_empty() && !skill.trim().is_empty() {
        lists.insert(skill.trim().to_owned(), list);
    }
}

/// Removes `item` from the list of `skill`, and the list if it is then empty.
pub(crate) fn remove(lists: &mut SkillLists, skill: &str, item: &str) {
    let Some(list) = lists.get_mut(skill.trim()) else { return };
    list.retain(|other| other != item.trim());
    if list.is_empty() {
        lists.remove(skill.trim());
    }
}
