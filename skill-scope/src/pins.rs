//! The visibility that the user has given to skills, and its file.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skill_core::text::loose_json_words;
use skill_core::{Library, Skill, SkillId, Visibility, name_key};

use crate::document::{Document, Fault, joined, take};
use crate::{Edit, Error};

/// The file's word for each visibility. To `pi-skill-gate`, whatever is not enabled is left out of the system prompt.
/// The last two are the words that we show, which people type too. They are read and never written.
const STATES: [(&str, Visibility); 5] = [
    ("enabled", Visibility::Pinned),
    ("disabled", Visibility::Searchable),
    ("manual", Visibility::Manual),
    ("pinned", Visibility::Pinned),
    ("searchable", Visibility::Searchable),
];

type Choices = BTreeMap<String, Visibility>;

/// Where a choice of visibility applies.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Everywhere, unless a project says otherwise.
    #[default]
    Global,
    /// In the store's [project folder](crate::Store::with_project).
    Project,
}

/// The visibility that the user has given to skills, by name. It is the same in every profile.
///
/// Making a skill manual fails closed. The choice covers every skill that [answers to](Skill::answers_to) the name, holds
/// in the folders under a project, and survives a slip in the file.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[doc(hidden)]
pub struct Pins {
    /// The visibility of a skill that has no entry.
    default: Visibility,
    /// The choices that apply everywhere.
    global: BTreeMap<String, Visibility>,
    /// The choices for the project folder, which win over the global ones.
    project: BTreeMap<String, Visibility>,
    /// The project folder, if there is one.
    project_folder: Option<String>,
    /// The names that are manual in the folders above the project folder.
    #[serde(skip)]
    above: Choices,
    /// The names in all the choices, by their [`name_key`].
    #[serde(skip)]
    names: BTreeMap<String, Vec<String>>,
    /// The file's `projects`, less this project's `skills`.
    #[serde(skip)]
    projects: BTreeMap<String, Document>,
    #[serde(skip)]
    other: Document,
}

impl Pins {
    /// Whether there is a project folder, so that choices can be made at [`Level::Project`].
    pub fn has_project(&self) -> bool {
        self.project_folder.is_some()
    }

    /// The names, as they are stored, for which a choice has been made at `level`. They need not be installed.
    pub fn names(&self, level: Level) -> impl Iterator<Item = &str> {
        let choices = if level == Level::Project { &self.project } else { &self.global };
        choices.keys().map(String::as_str)
    }

    /// The choice that is stored under exactly `name`, as seen from `level`.
    fn get(&self, name: &str, level: Level) -> Visibility {
        let in_project = self.project.get(name).or_else(|| self.above.get(name)).filter(|_| level == Level::Project);
        in_project.or_else(|| self.global.get(name)).copied().unwrap_or(self.default)
    }

    /// The visibility of `skill` as seen from `level`.
    pub fn of(&self, skill: &Skill, level: Level) -> Visibility {
        if skill.is_manual() {
            return Visibility::Manual;
        }
        let chosen = |choices| self.entries(skill, choices).max_by_key(precedence).map(|(_, chosen)| chosen);
        let in_project = chosen(&self.project).or_else(|| chosen(&self.above)).filter(|_| level == Level::Project);
        // A project's skill could take any name, so of the user's global choices it gets only those that hide it.
        let global = match skill.is_from_project() {
            true => self.entries(skill, &self.global).map(|(_, chosen)| chosen).find(|&it| it == Visibility::Manual),
            false => chosen(&self.global),
        };
        in_project.or(global).unwrap_or(self.default)
    }

    /// The entries of `choices` that apply to `skill`. A bare name hides every skill of that name, but pins or frees only
    /// the one that has it now.
    fn entries<'a>(&'a self, skill: &Skill, choices: &'a Choices) -> impl Iterator<Item = (&'a str, Visibility)> {
        let names = (!choices.is_empty()).then(|| self.names.get(&name_key(skill.name()))).flatten();
        let entries = names.into_iter().flatten().filter_map(|name| Some((name.as_str(), *choices.get(name)?)));
        entries.filter(|&(name, chosen)| {
            let has_bare_name = skill.name() == skill.declared_name();
            skill.answers_to(name) && (chosen == Visibility::Manual || has_bare_name || name.contains(':'))
        })
    }

    /// The edits that give the installed `skill` a visibility, and leave other skills of its name as they are.
    #[doc(hidden)]
    pub fn edits_for(&self, library: &Library, skill: SkillId, visibility: Visibility, level: Level) -> Vec<Edit> {
        let own = &library[skill];
        let is_shared =
            |name: &str| library.find_all(name).any(|other| other != skill && other.index() < library.len());
        let with_pack = own.pack().map(|pack| format!("{pack}:{}", own.declared_name()));
        let name = with_pack.filter(|with_pack| is_shared(own.name()) && !is_shared(with_pack));
        let name = name.unwrap_or_else(|| own.name().to_owned());

        // A global pin never reaches a project's skill, so it is pinned in the project.
        let is_project_pin = own.is_from_project() && visibility == Visibility::Pinned && self.project_folder.is_some();
        let level = if is_project_pin { Level::Project } else { level };
        let mut edits = Vec::new();
        for (at, choices) in [(Level::Global, &self.global), (Level::Project, &self.project)] {
            let is_outdated = |&(other, chosen): &(&str, Visibility)| match at == level {
                true => other != name && !is_shared(other),
                false => own.is_from_project() && at == Level::Project && chosen == Visibility::Pinned,
            };
            let skills: Vec<_> = self.entries(own, choices).filter(is_outdated).map(|(name, _)| name.into()).collect();
            edits.extend((!skills.is_empty()).then_some(Edit::ResetVisibility { skills: Some(skills), level: at }));
        }
        edits.push(Edit::SetVisibility { skills: vec![name], visibility, level });
        edits
    }

    /// What is left of a file that cannot be understood: each name in its `text` is manual, unless the next word plainly
    /// says otherwise. If there is no text to go by, every skill is.
    pub(crate) fn salvage(text: Option<&str>, project_folder: Option<&str>) -> Self {
        let words: Vec<_> = text.into_iter().flat_map(loose_json_words).collect();
        let next_words = words.iter().skip(1).map(|word| state(word)).chain([None]);
        let hidden = words.iter().zip(next_words).filter(|(word, next)| match next {
            Some(next) => *next == Visibility::Manual,
            None => state(word).is_none(),
        });
        let global: Choices = hidden.map(|(word, _)| (word.to_string(), Visibility::Manual)).collect();
        let hides_all = text.is_none() || global.contains_key("defaultState");
        let default = if hides_all { Visibility::Manual } else { Visibility::Searchable };
        Self { default, global, ..Self::none(project_folder) }.with_names()
    }

    fn with_names(mut self) -> Self {
        for name in [&self.global, &self.project, &self.above].into_iter().flat_map(BTreeMap::keys) {
            self.names.entry(name_key(name)).or_default().push(name.clone());
        }
        self
    }

    pub(crate) fn none(project_folder: Option<&str>) -> Self {
        Self { project_folder: project_folder.map(str::to_owned), ..Self::default() }
    }

    /// Sets the visibility of `skills`, keeping no entry that only repeats what it would inherit.
    pub(crate) fn set(&mut self, skills: &[String], visibility: Visibility, level: Level) -> Result<(), Error> {
        for skill in skills {
            let inherited = match level {
                Level::Project => self.above.get(skill).copied().unwrap_or_else(|| self.get(skill, Level::Global)),
                Level::Global => self.default,
            };
            // A project's skill inherits no pin, and a name may be hidden through another that it answers to.
            let others = self.names.get(&name_key(skill)).into_iter().flatten().filter(|&other| other != skill);
            let is_needed = level == Level::Project && visibility == Visibility::Pinned
                || others.into_iter().any(|other| self.get(other, level) != inherited);
            match visibility == inherited && !is_needed {
                true => self.choices(level)?.remove(skill),
                false => self.choices(level)?.insert(skill.clone(), visibility),
            };
        }
        Ok(())
    }

    pub(crate) fn reset(&mut self, skills: Option<&[String]>, level: Level) -> Result<(), Error> {
        let choices = self.choices(level)?;
        let Some(skills) = skills else {
            choices.clear();
            return Ok(());
        };
        for skill in skills {
            choices.remove(skill);
        }
        Ok(())
    }

    fn choices(&mut self, level: Level) -> Result<&mut Choices, Error> {
        match level {
            Level::Global => Ok(&mut self.global),
            Level::Project if self.project_folder.is_some() => Ok(&mut self.project),
            Level::Project => Err(Error::NoProject),
        }
    }

    pub(crate) fn read(mut document: Document, project_folder: Option<&str>) -> Result<Self, Fault> {
        let mut projects: BTreeMap<String, Document> = take(&mut document, "projects")?.unwrap_or_default();
        let project = project_folder.and_then(|folder| projects.get_mut(folder)).map(take_choices).transpose()?;
        let default = document.get("defaultState").map(|state| visibility("defaultState", state)).transpose()?;
        let global = take_choices(&mut document)?;
        let mut above = Choices::new();
        for (folder, entry) in &projects {
            let mut entry = entry.clone();
            if project_folder.is_some_and(|working| Path::new(working).starts_with(folder)) {
                above.extend(take_choices(&mut entry)?.into_iter().filter(|(_, chosen)| *chosen == Visibility::Manual));
                refuse_stray_choices(&entry)?;
            }
        }
        refuse_stray_choices(&document)?;
        let (default, project) = (default.unwrap_or_default(), project.unwrap_or_default());
        Ok(Self { default, global, project, above, projects, other: document, ..Self::none(project_folder) }
            .with_names())
    }

    pub(crate) fn to_document(&self) -> Document {
        let mut projects = self.projects.clone();
        if let Some(folder) = &self.project_folder {
            let other = projects.remove(folder).unwrap_or_default();
            if !(self.project.is_empty() && other.is_empty()) {
                projects.insert(folder.clone(), joined(json!({ "skills": states(&self.project) }), &other));
            }
        }
        joined(json!({ "skills": states(&self.global), "projects": projects }), &self.other)
    }
}

fn take_choices(document: &mut Document) -> Result<Choices, Fault> {
    let states = take::<Document>(document, "skills")?.unwrap_or_default();
    states
        .iter()
        .filter(|(_, state)| !state.is_null())
        .map(|(skill, state)| Ok((skill.clone(), visibility(skill, state)?)))
        .collect()
}

/// Fails if the keys that are left in `document` hide a skill: that choice is in the wrong place, and would be lost.
fn refuse_stray_choices(document: &Document) -> Result<(), Fault> {
    let hides =
        |value: &Value| loose_json_words(&value.to_string()).any(|word| state(word) == Some(Visibility::Manual));
    match document.iter().find(|(key, value)| *key != "defaultState" && hides(value)) {
        Some((key, _)) => Err(Fault::new(key, r#"a skill's state belongs under "skills""#)),
        None => Ok(()),
    }
}

fn state(word: &str) -> Option<Visibility> {
    STATES.iter().find(|(known, _)| word.trim().eq_ignore_ascii_case(known)).map(|&(_, visibility)| visibility)
}

fn visibility(key: &str, value: &Value) -> Result<Visibility, Fault> {
    value.as_str().and_then(state).ok_or_else(|| Fault::new(key, r#"expected "enabled", "disabled" or "manual""#))
}

/// Of two entries for one skill, the one with the longer qualifier wins, and then the one that hides it.
fn precedence(&(name, chosen): &(&str, Visibility)) -> (usize, bool) {
    (name.matches(':').count(), chosen == Visibility::Manual)
}

fn states(choices: &Choices) -> BTreeMap<&String, &'static str> {
    let word = |chosen| STATES.iter().find(|(_, visibility)| *visibility == chosen).map(|&(word, _)| word);
    choices.iter().filter_map(|(skill, &chosen)| Some((skill, word(chosen)?))).collect()
}
