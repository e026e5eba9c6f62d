//! The visibility that the user has given to skills, and its file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skill_core::Visibility;

use crate::Error;
use crate::document::{Document, Fault, joined, take};

/// The file's word for each visibility. To `pi-skill-gate`, whatever is not enabled is left out of the system prompt.
const STATES: [(&str, Visibility); 3] =
    [("enabled", Visibility::Pinned), ("disabled", Visibility::Searchable), ("manual", Visibility::Manual)];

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
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Pins {
    /// The visibility of a skill that has no entry.
    pub default: Visibility,
    /// The choices that apply everywhere.
    pub global: BTreeMap<String, Visibility>,
    /// The choices for the project folder, which win over the global ones.
    pub project: BTreeMap<String, Visibility>,
    /// The project folder, if there is one.
    pub project_folder: Option<String>,
    /// The file's `projects`, less this project's `skills`.
    #[serde(skip)]
    projects: BTreeMap<String, Document>,
    #[serde(skip)]
    other: Document,
}

impl Pins {
    /// The visibility of the skill called `name` as seen from `level`. Its frontmatter may still make it manual.
    pub fn get(&self, name: &str, level: Level) -> Visibility {
        let in_project = self.project.get(name).filter(|_| level == Level::Project);
        in_project.or_else(|| self.global.get(name)).copied().unwrap_or(self.default)
    }

    pub(crate) fn none(project_folder: Option<&str>) -> Self {
        Self { project_folder: project_folder.map(str::to_owned), ..Self::default() }
    }

    /// Sets the visibility of `skills`, keeping no entry that only repeats what it would inherit.
    pub(crate) fn set(&mut self, skills: &[String], visibility: Visibility, level: Level) -> Result<(), Error> {
        for skill in skills {
            let inherited = if level == Level::Project { self.get(skill, Level::Global) } else { self.default };
            match visibility == inherited {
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
        Ok(Self {
            default: default.unwrap_or_default(),
            global: take_choices(&mut document)?,
            project: project.unwrap_or_default(),
            projects,
            other: document,
            ..Self::none(project_folder)
        })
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

fn visibility(key: &str, state: &Value) -> Result<Visibility, Fault> {
    let known =
        STATES.iter().find(|(word, _)| state.as_str().is_some_and(|state| state.trim().eq_ignore_ascii_case(word)));
    known
        .map(|&(_, visibility)| visibility)
        .ok_or_else(|| Fault::new(key, r#"expected "enabled", "disabled" or "manual""#))
}

fn states(choices: &Choices) -> BTreeMap<&String, &'static str> {
    let word = |chosen| STATES.iter().find(|(_, visibility)| *visibility == chosen).map(|&(word, _)| word);
    choices.iter().filter_map(|(skill, &chosen)| Some((skill, word(chosen)?))).collect()
}
