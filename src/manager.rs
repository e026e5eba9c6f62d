//! What a screen for managing skills shows: the groups and profiles, and lists of skills, searched and paged.
//!
//! A host draws these and sends the user's changes to [`Conversation::edit`]. Everything here serialises, in camel
//! case, and every text is safe to print to a terminal.
//!
//! ```
//! use skill_orchestrator::Orchestrator;
//! use skill_orchestrator::manager::{Filter, Manager};
//!
//! let chat = Orchestrator::builder().skills_dir("examples/skills").build()?.conversation();
//! let mut filter = Filter::default();
//! filter.text = "SQL tuning".into();
//!
//! let page = Manager::new(&chat).page(&chat, &filter, 0..20);
//! assert_eq!(page.rows[0].name, "sql-tuning");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use skill_core::text::printable;
use skill_core::{Edges, Error, Library, Scope, SkillId, Visibility};
use skill_scope::{Group, Level, Profile};

use crate::Conversation;

/// The groups of the active profile, and all the profiles.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Overview {
    /// The active profile's id.
    pub profile: String,
    /// Its name and, if there is one, the active group's.
    pub scope: String,
    /// How many installed skills are searched first while no group is active.
    pub size: usize,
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
#[non_exhaustive]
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
#[non_exhaustive]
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
        let (settings, library) = (chat.orchestrator().settings(), chat.context().library());
        let (active, active_group) = (settings.active(), chat.context().group());
        let size = |group| match settings.preferred(group) {
            Some(names) => names.iter().filter_map(|name| library.find(name)).count(),
            None => library.len(),
        };
        let groups = active.groups.iter().map(|group| GroupRow {
            group: group.clone(),
            size: size(Some(&group.id)),
            active: active_group == Some(&group.id),
        });
        let profiles = settings.profiles().iter().map(|Profile { id, name, description, .. }| ProfileRow {
            id: id.clone(),
            name: name.clone(),
            description: description.clone(),
            active: *id == active.id,
        });
        Self {
            profile: active.id.clone(),
            scope: scope_label(chat),
            size: size(None),
            saver: active.saver,
            in_project: settings.pins().project_folder.is_some(),
            groups: groups.collect(),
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
#[non_exhaustive]
pub struct Filter {
    /// Words that must all be in the name or the description, in any case. Skills with them in the name come first.
    pub text: String,
    /// Whether the words may also be in the body.
    pub full_text: bool,
    /// Whether the most used come first.
    pub by_uses: bool,
    /// The id of the group whose members are marked.
    pub group: Option<String>,
    /// The skill whose dependencies are marked and come first. It is not itself listed.
    pub needed_by: Option<String>,
    /// The level from which visibility is seen.
    pub level: Level,
}

/// A window on a list.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Page {
    /// How long the whole list is.
    pub total: usize,
    /// The rows in the window.
    pub rows: Vec<Row>,
}

/// A skill in a list.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Row {
    /// What names it in edits.
    pub name: String,
    /// What names it in `/skill:…`.
    pub handle: String,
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
    pub link: Option<Link>,
}

/// What one skill is to another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Link {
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
        self.list(chat, filter);
        let links = if window.is_empty() { BTreeMap::new() } else { links(chat, filter) };
        let ids = self.listed.iter().skip(window.start).take(window.len());
        Page { total: self.listed.len(), rows: ids.map(|&id| self.row(chat, id, &links)).collect() }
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
        if self.filter == *filter {
            return;
        }
        if filter.full_text && self.lowercase_bodies.is_empty() {
            let bodies = (0..self.library.len()).into_par_iter().map(|at| self.library.body(SkillId::new(at)));
            self.lowercase_bodies = bodies.map(|body| body.unwrap_or_default().to_lowercase()).collect();
        }
        let text = filter.text.to_lowercase();
        let words: Vec<&str> = text.split_whitespace().collect();
        let (links, usage) = (links(chat, filter), chat.orchestrator().settings().usage());
        let others = self.library.iter().filter(|(_, skill)| filter.needed_by.as_deref() != Some(skill.name()));
        let keys = others.filter_map(|(id, skill)| {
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

    /// How far one must read to meet all of `words`: 0 for the name, 1 for the description, 2 for the body.
    fn depth_of(&self, words: &[&str], id: SkillId, full_text: bool) -> Option<usize> {
        if words.is_empty() {
            return Some(0);
        }
        let (name, description) =
            (self.library[id].name().to_lowercase(), self.library[id].description().to_lowercase());
        let parts =
            [&name, &description].into_iter().chain(self.lowercase_bodies.get(id.index()).filter(|_| full_text));
        words.iter().try_fold(0, |depth, word| Some(parts.clone().position(|part| part.contains(word))?.max(depth)))
    }

    fn row(&self, chat: &Conversation, id: SkillId, links: &BTreeMap<String, Link>) -> Row {
        let (settings, skill) = (chat.orchestrator().settings(), &self.library[id]);
        let (name, locked) = (skill.name(), skill.is_manual());
        let groups = settings.active().memberships.get(name);
        Row {
            name: name.to_owned(),
            handle: self.library.handle(id).to_owned(),
            description: skill.description().to_owned(),
            visibility: settings.pins().of(skill, self.filter.level),
            locked,
            overridden: settings.pins().project.keys().any(|chosen| skill.answers_to(chosen)),
            member: groups.zip(self.filter.group.as_ref()).is_some_and(|(groups, group)| groups.contains(group)),
            uses: settings.usage().get(name).copied().unwrap_or(0),
            link: links.get(name).copied(),
        }
    }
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
///
/// What was detected comes from the conversation's resolver, which may be the host's own.
fn links(chat: &Conversation, filter: &Filter) -> BTreeMap<String, Link> {
    let library = chat.context().library();
    let Some(skill) = filter.needed_by.as_deref().and_then(|name| library.find(name)) else { return BTreeMap::new() };
    let edges = edges(chat, library[skill].name());
    let mut links = BTreeMap::new();
    for (ids, link) in [(edges.related, Link::Related), (edges.required, Link::Detected)] {
        links.extend(ids.into_iter().map(|id| (library[id].name().to_owned(), link)));
    }
    let ties = chat.orchestrator().dependencies().links(skill).unwrap_or_default();
    for tie in ties.into_iter().filter(|tie| tie.added || tie.ignored) {
        let link = if tie.need().is_some() { Link::Added } else { Link::Ignored };
        links.insert(tie.name, link);
    }
    links
}
