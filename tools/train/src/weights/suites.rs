//! The labelled prompts to fit to, and the libraries that they are asked of.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use serde::Deserialize;
use skill_core::{FolderCatalog, Library, Query, SkillId};
use skill_cue::Index;
use skill_cue::fitting::{self, Model, Sample};

/// Each file of prompts is cut into this many runs. A prompt is judged by weights that were fitted without its run.
pub const FOLDS: usize = 6;

/// One line of the plan. A pair of weights is for prompts that a skill fits, and for those that none does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub name: String,
    skills: PathBuf,
    prompts: PathBuf,
    /// How much a prompt counts for the ranking, the manner, the possible tier and the strong tier.
    #[serde(default)]
    pub ranking: f32,
    #[serde(default)]
    pub manner: [f32; 2],
    #[serde(default)]
    pub possible: [f32; 2],
    #[serde(default)]
    pub strong: f32,
    /// Whether to take only the prompts that need no skill, because the labels were made for another library.
    #[serde(default)]
    only_ordinary: bool,
    /// Whether these are what people really type, and so set how often a cue is silent.
    #[serde(default)]
    pub is_typical: bool,
}

#[derive(Deserialize)]
struct Row {
    query: String,
    relevant: Vec<String>,
    /// Skills that would do no harm, though none is needed.
    #[serde(default)]
    acceptable: Vec<String>,
    #[serde(default)]
    kind: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Task,
    Fault,
    /// A skill is not needed, but might help.
    Optional,
    Ordinary,
}

pub struct Prompt {
    pub suite: Rc<Suite>,
    pub text: String,
    pub kind: Kind,
    pub relevant: Vec<SkillId>,
    pub acceptable: Vec<SkillId>,
    pub fold: usize,
    library: Rc<(Library, Index)>,
}

impl Prompt {
    pub fn sample(&self, model: &Model) -> Result<Sample> {
        let (library, index) = &*self.library;
        let is_visible = |skill| !library[skill].is_manual();
        Ok(fitting::sample(index, model, &Query::new(&self.text).filter(&is_visible))?)
    }

    /// Which of a suite's pair of weights is for this prompt.
    pub fn pick(&self, [if_needed, if_not]: [f32; 2]) -> f32 {
        if self.kind == Kind::Task { if_needed } else { if_not }
    }

    /// This library's view of some other text.
    pub fn with_text(&self, text: String, kind: Kind) -> Self {
        let (suite, library) = (self.suite.clone(), self.library.clone());
        Self { suite, text, kind, relevant: Vec::new(), acceptable: Vec::new(), fold: FOLDS, library }
    }
}

fn read_lines<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

/// The prompts of every suite in `plan`, whose paths are relative to `data`.
pub fn load(plan: &Path, data: &Path) -> Result<Vec<Prompt>> {
    let (mut prompts, mut libraries) = (Vec::new(), BTreeMap::new());
    for suite in read_lines::<Suite>(plan)?.into_iter().map(Rc::new) {
        if !libraries.contains_key(&suite.skills) {
            let library = Library::new(FolderCatalog::open([data.join(&suite.skills)])?)?;
            libraries.insert(suite.skills.clone(), Rc::new((library.clone(), Index::new(&library))));
        }
        let library = &libraries[&suite.skills];
        let rows: Vec<Row> = read_lines(&data.join(&suite.prompts))?;
        // Neighbouring rows are for one skill or from one person, so runs of them test what other ones would get.
        for side in [true, false] {
            let rows: Vec<&Row> = rows.iter().filter(|row| row.relevant.is_empty() == side).collect();
            for (at, row) in rows.iter().enumerate() {
                let kind = match row.kind.as_str() {
                    "bug" => Kind::Fault,
                    "negative-optional" => Kind::Optional,
                    _ if row.relevant.is_empty() => Kind::Ordinary,
                    _ => Kind::Task,
                };
                let [relevant, acceptable] = [&row.relevant, &row.acceptable].map(|labels| find(&library.0, labels));
                if kind == Kind::Ordinary || !suite.only_ordinary && (kind == Kind::Optional || !relevant.is_empty()) {
                    let (suite, text, library) = (suite.clone(), row.query.clone(), library.clone());
                    let fold = at * FOLDS / rows.len();
                    prompts.push(Prompt { suite, text, kind, relevant, acceptable, fold, library });
                }
            }
        }
    }
    Ok(prompts)
}

/// The skills whose folder or name is among `labels`.
fn find(library: &Library, labels: &[String]) -> Vec<SkillId> {
    let has = |name: &str| labels.iter().any(|label| label == name);
    let folder = |id: SkillId| library[id].folder()?.file_name()?.to_str();
    let ids = library.iter().map(|(id, _)| id).filter(|_| !labels.is_empty());
    ids.filter(|&id| has(library[id].name()) || folder(id).is_some_and(has)).collect()
}
