//! What the screens for managing skills show: the groups and profiles, and lists of skills that can be searched.
//!
//! A binding draws these and sends the user's changes to [`Conversation::edit`]. Everything here serialises in camel
//! case, and every text is safe to print to a terminal.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub use skill_core::block_sizes;
use skill_core::text::printable;
use skill_core::{Edges, Error, Library, SkillId, Visibility};
use skill_cue::select_skills;
use skill_scope::{Group, Level, Profile};

use crate::Conversation;

/// The groups of the active profile, and all the profiles.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// The active profile's id.
    pub profile: String,
    /// Its name and, if there is one, the active group's.
    pub scope: String,
    /// How many installed skills are searched first while no group is active.
    pub size: usize,
    /// How many skills are in no group.
    pub ungrouped: usize,
    /// Whether only the groups' members are searched first while no group is active.
    pub narrowed: bool,
    /// Whether the token saver is on.
    pub saver: bool,
    /// Whether there is a project folder, and so pins can be chosen for it.
    pub in_project: bool,
    /// The active profile's groups.
    pub groups: Vec<GroupRow>,
    /// Every profile.
    pub profiles: Vec<ProfileRow>,
}

/// A group in the [`Overview`].
#[derive(Debug, Clone, Serialize)]
pub struct GroupRow {
    /// The group.
    #[serde(flatten)]
    pub group: Group,
    /// How many of its members are installed.
    pub size: usize,
    /// Whether it is the conversation's scope.
    pub active: bool,
}

/// A profile in the [`Overview`].
#[derive(Debug, Clone, Serialize)]
pub struct ProfileRow {
    /// What names it in edits.
    pub id: String,
    /// What the user calls it.
    pub name: String,
    /// One line about it.
    pub description: String,
    /// Whether it is the one in use.
    pub active: bool,
}

impl Overview {
    /// The overview of `chat` as it is now.
    pub fn of(chat: &Conversation) -> Self {
        let orchestrator = chat.orchestrator();
        let (settings, active) = (orchestrator.settings(), orchestrator.settings().active());
        let mut grouped = HashSet::new();
        let groups = orchestrator.groups().into_iter().map(|group| {
            let members = orchestrator.members(Some(&group.id));
            grouped.extend(members.iter().copied());
            GroupRow { size: members.len(), active: chat.context().group() == Some(&group.id), group }
        });
        let groups = groups.collect();
        let profiles = settings.profiles().iter().map(|Profile { id, name, description, .. }| ProfileRow {
            id: id.clone(),
            name: name.clone(),
            description: description.clone(),
            active: *id == active.id,
        });
        Self {
            profile: active.id.clone(),
            scope: scope_label(chat),
            size: orchestrator.members(None).len(),
            ungrouped: orchestrator.library().iter().filter(|(id, _)| !grouped.contains(id)).count(),
            narrowed: active.narrowed,
            saver: active.saver,
            in_project: settings.pins().has_project(),
            groups,
            profiles: profiles.collect(),
        }
    }
}

/// The active profile's name and, if there is one, the active group's: `Daily › Research`.
pub fn scope_label(chat: &Conversation) -> String {
    let profile = chat.orchestrator().settings().active();
    match chat.group() {
        Some(group) => format!("{} › {}", profile.name, group.name),
        None => profile.name.clone(),
    }
}

/// Which skills a list holds, and what its rows tell. The default lists all of them, in name order.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    /// Words that must all be in the name, the pack or the description, in any case. Skills with them in the name come
    /// first. A word with a `*` is a [glob](crate::Orchestrator::select).
    pub text: String,
    /// Whether the words may also be in the body.
    pub full_text: bool,
    /// Whether the most used come first.
    pub by_uses: bool,
    /// The id of the group whose members are marked.
    pub group: Option<String>,
    /// Which skills are listed at all.
    pub only: Subset,
    /// The skill whose dependencies are marked and come first. It is not itself listed.
    pub needed_by: Option<String>,
    /// The level from which visibility is seen.
    pub level: Level,
}

/// The skills that a list is drawn from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Subset {
    /// Every skill.
    #[default]
    All,
    /// The members of the filter's group.
    Members,
    /// The skills that are in no group.
    Ungrouped,
}

/// A window on a list.
#[derive(Debug, Clone, Serialize)]
pub struct Page {
    /// How long the whole list is.
    pub total: usize,
    /// The rows in the window.
    pub rows: Vec<Row>,
}

/// A skill in a list.
#[derive(Debug, Clone, Serialize)]
pub struct Row {
    /// What names it in edits.
    pub name: String,
    /// What names it in `/skill:…`.
    pub handle: String,
    /// The package, plugin or repository that it came with.
    pub pack: Option<String>,
    /// What it is for.
    pub description: String,
    /// How it can reach the model, as seen from the filter's level.
    pub visibility: Visibility,
    /// Whether its own frontmatter makes it manual, which no edit can change.
    pub locked: bool,
    /// Whether the project has its own choice of visibility for it.
    pub overridden: bool,
    /// Whether it is in the filter's group.
    pub member: bool,
    /// In how many prompts the user has asked for it.
    pub uses: u64,
    /// What it is to the filter's `needed_by`.
    pub link: Option<Relation>,
}

/// What one skill is to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    /// The user has it load with the other.
    Added,
    /// The other's text requires it.
    Detected,
    /// The user has it left out.
    Ignored,
    /// The other's text only points at it.
    Related,
}

/// The lists of one visit to a management screen.
///
/// A list keeps its order until its filter changes, so a row does not move when the user edits it. The first search
/// of the full text reads every body, and they are kept until this is dropped.
#[derive(Debug)]
pub struct Manager {
    library: Library,
    filter: Filter,
    listed: Vec<SkillId>,
    lowercase_bodies: Vec<String>,
}

impl Manager {
    /// A manager of the skills that `chat` has now.
    pub fn new(chat: &Conversation) -> Self {
        let library = chat.context().library().clone();
        let listed = library.iter().map(|(id, _)| id).collect();
        Self { library, filter: Filter::default(), listed, lowercase_bodies: Vec::new() }
    }

    /// The rows of the list at the positions in `window`.
    pub fn page(&mut self, chat: &Conversation, filter: &Filter, window: Range<usize>) -> Page {
        let total = self.skills(chat, filter).len();
        if window.is_empty() {
            return Page { total, rows: Vec::new() };
        }
        let (links, members) = (links(chat, filter), members(chat, filter));
        let ids = self.listed.iter().skip(window.start).take(window.len());
        Page { total, rows: ids.map(|&id| self.row(chat, id, &links, members.contains(&id))).collect() }
    }

    /// The whole list.
    pub fn skills(&mut self, chat: &Conversation, filter: &Filter) -> &[SkillId] {
        if self.filter != *filter {
            self.list(chat, filter);
        }
        &self.listed
    }

    /// The names to change when the user pins or unpins the whole list. Manual skills are left as they are.
    pub fn pinnable(&mut self, chat: &Conversation, filter: &Filter) -> Vec<String> {
        let rows = self.page(chat, filter, 0..usize::MAX).rows.into_iter();
        rows.filter(|row| row.visibility != Visibility::Manual).map(|row| row.name).collect()
    }

    /// The body of the skill called `name`, as it is now.
    pub fn body(&self, name: &str) -> Result<String, Error> {
        let skill = self.library.find(name).ok_or_else(|| Error::UnknownSkill(name.to_owned()))?;
        Ok(printable(&self.library.body(skill)?).into_owned())
    }

    fn list(&mut self, chat: &Conversation, filter: &Filter) {
        if filter.full_text && self.lowercase_bodies.is_empty() {
            let ids = (0..self.library.len()).into_par_iter().map(SkillId::new);
            let body = |id| self.library.contains(id).then(|| self.library.body(id).ok()).flatten();
            self.lowercase_bodies = ids.map(|id| body(id).unwrap_or_default().to_lowercase()).collect();
        }
        let text = filter.text.to_lowercase();
        let (globs, words): (Vec<_>, Vec<_>) = text.split_whitespace().partition(|word| word.contains('*'));
        let mut required: Vec<HashSet<_>> =
            globs.iter().map(|glob| select_skills(&self.library, glob).into_iter().collect()).collect();
        required.extend(match filter.only {
            Subset::All => None,
            Subset::Members => Some(members(chat, filter)),
            Subset::Ungrouped => Some(chat.orchestrator().ungrouped().into_iter().collect()),
        });
        let (links, usage) = (links(chat, filter), chat.orchestrator().settings().usage());
        let others = self.library.iter().filter(|(_, skill)| filter.needed_by.as_deref() != Some(skill.name()));
        let keys = others.filter(|(id, _)| required.iter().all(|set| set.contains(id))).filter_map(|(id, skill)| {
            let depth = self.depth_of(&words, id, filter.full_text)?;
            let link = links.get(skill.name());
            let uses = usage.get(skill.name()).filter(|_| filter.by_uses);
            Some((link.is_none(), link, Reverse(uses), depth, !skill.name().starts_with(&text), id))
        });
        let mut keys: Vec<_> = keys.collect();
        keys.sort_unstable();
        self.listed = keys.into_iter().map(|(.., id)| id).collect();
        self.filter = filter.clone();
    }

    /// How far one must read to meet all of `words`: 0 for the name, 1 for the pack, 2 for the description and 3 for
    /// the body.
    fn depth_of(&self, words: &[&str], id: SkillId, full_text: bool) -> Option<usize> {
        if words.is_empty() {
            return Some(0);
        }
        let skill = &self.library[id];
        let parts = [skill.name(), skill.pack().unwrap_or_default(), skill.description()].map(str::to_lowercase);
        let parts = parts.iter().chain(self.lowercase_bodies.get(id.index()).filter(|_| full_text));
        words.iter().try_fold(0, |depth, word| Some(parts.clone().position(|part| part.contains(word))?.max(depth)))
    }

    fn row(&self, chat: &Conversation, id: SkillId, links: &BTreeMap<String, Relation>, member: bool) -> Row {
        let (settings, skill) = (chat.orchestrator().settings(), &self.library[id]);
        let (name, locked) = (skill.name(), skill.is_manual());
        let pins = (!chat.orchestrator().has_hosts_scope()).then(|| settings.pins());
        let visibility = pins.map(|pins| pins.of(skill, self.filter.level));
        Row {
            name: name.to_owned(),
            handle: self.library.handle(id).to_owned(),
            pack: skill.pack().map(str::to_owned),
            description: skill.description().to_owned(),
            visibility: visibility.unwrap_or_else(|| chat.context().services().visibility(id)),
            locked,
            overridden: pins.is_some_and(|pins| pins.names(Level::Project).any(|chosen| skill.answers_to(chosen))),
            member,
            uses: settings.usage().get(name).copied().unwrap_or(0),
            link: links.get(name).copied(),
        }
    }
}

/// The members of the filter's group.
fn members(chat: &Conversation, filter: &Filter) -> HashSet<SkillId> {
    filter.group.iter().flat_map(|group| chat.orchestrator().members(Some(group))).collect()
}

/// The names of the skills that load with `skill` directly. One that is required and not installed says so.
pub fn needs(chat: &Conversation, skill: &str) -> Vec<String> {
    let (edges, library) = (edges(chat, skill), chat.context().library());
    let installed = edges.required.iter().map(|&id| library[id].name().to_owned());
    installed.chain(edges.missing.iter().map(|name| format!("{} (not installed)", printable(name)))).collect()
}

/// What `skill` points at. A skill that cannot be read points at nothing; loading it reports why.
fn edges(chat: &Conversation, skill: &str) -> Edges {
    let services = chat.context().services();
    services.library().find(skill).and_then(|id| services.resolver().edges(id).ok()).unwrap_or_default()
}

/// By name, what other skills are to the filter's `needed_by`. The user's own choices win over what was detected.
fn links(chat: &Conversation, filter: &Filter) -> BTreeMap<String, Relation> {
    let library = chat.context().library();
    let Some(skill) = filter.needed_by.as_deref().and_then(|name| library.find(name)) else { return BTreeMap::new() };
    let edges = edges(chat, library[skill].name());
    let mut links = BTreeMap::new();
    for (ids, link) in [(edges.related, Relation::Related), (edges.required, Relation::Detected)] {
        links.extend(ids.into_iter().map(|id| (library[id].name().to_owned(), link)));
    }
    // A host's resolver is not told of the user's choices, so they have no effect there.
    if chat.orchestrator().parts().setup.choices.resolver.is_some() {
        return links;
    }
    let ties = chat.orchestrator().dependencies().links(skill).unwrap_or_default();
    for tie in ties.into_iter().filter(|tie| tie.added || tie.ignored) {
        let link = if tie.need().is_some() { Relation::Added } else { Relation::Ignored };
        links.insert(tie.name, link);
    }
    links
}
