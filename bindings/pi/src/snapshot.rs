//! The skills and the settings at one moment, and the slow work on them.

use std::collections::HashSet;

use napi::Result;
use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;
use serde_json::{Value, json};
use skill_orchestrator::{Folders, Host, Orchestrator, Outbox, Root, Skill};

use crate::chat::Chat;
use crate::job::{Job, promise};
use crate::{frame, thrown};

#[napi(object)]
pub struct Options {
    /// The file of each skill that Pi has registered.
    pub skills: Vec<String>,
    /// Those of the files that come with the project.
    pub project_skills: Vec<String>,
    pub is_trusted: bool,
    pub user_home: String,
    pub agent_dir: String,
    pub cwd: String,
    pub host_commands: Vec<String>,
    pub has_tools: bool,
}

/// It is apart from [`Chat`] because napi keeps an object borrowed until its promise settles.
#[napi]
pub struct Snapshot(pub(crate) Orchestrator);

/// Reads the skills and the settings.
#[napi(catch_unwind)]
pub fn open(options: Options) -> AsyncTask<Job<Snapshot>> {
    promise(move || {
        let folders = Folders::new(options.user_home, options.cwd).agent_dir(options.agent_dir);
        let in_project: HashSet<_> = options.project_skills.iter().collect();
        let registered = |file| Root::registered(file).with_from_project(in_project.contains(file));
        let mut builder = Orchestrator::builder()
            .folders(&folders)
            .host(Host::Pi)
            .skills_dirs(options.skills.iter().map(registered).chain(folders.reserves()))
            .host_commands(options.host_commands)
            .skill_tools(options.has_tools);
        // Pi calls a project trusted without asking when it finds nothing of its own there. A refusal that the user has
        // stored then still counts for our file.
        if !options.is_trusted || !in_project.is_empty() {
            builder = builder.trust_project(options.is_trusted);
        }
        builder.build().map(Snapshot).map_err(thrown)
    })
}

#[napi]
impl Snapshot {
    #[napi(catch_unwind)]
    pub fn conversation(&self) -> Chat {
        Chat { inner: self.0.conversation(), outbox: Outbox::with_frame(frame::around), manager: None }
    }

    #[napi(catch_unwind)]
    pub fn warm(&self) -> AsyncTask<Job<()>> {
        let orchestrator = self.0.clone();
        promise(move || {
            orchestrator.warm();
            Ok(())
        })
    }

    /// Carries out a slow command that changes nothing, such as the doctor.
    #[napi(catch_unwind)]
    pub fn command(&self, line: String) -> AsyncTask<Job<String>> {
        let orchestrator = self.0.clone();
        promise(move || serde_json::to_string(&orchestrator.conversation().command(&line)).map_err(thrown))
    }

    /// How many skills there are, and about how many tokens of each request are saved by not listing them all.
    #[napi(catch_unwind)]
    pub fn catalog_saving(&self) -> Result<Value> {
        /// The tags and the indentation around each skill in Pi's own list.
        const MARKUP_BYTES: usize = 100;
        /// Measured on Pi's list of 161 public skills.
        const BYTES_PER_TOKEN: f64 = 4.3;
        let (library, chat) = (self.0.library(), self.0.conversation());
        let listed = library.iter().map(|(_, skill)| skill).filter(|skill| !skill.is_manual());
        let path_bytes = |skill: &Skill| skill.path().map_or(0, |path| path.as_os_str().len());
        let theirs: usize =
            listed.map(|it| it.name().len() + it.description().len() + path_bytes(it) + MARKUP_BYTES).sum();
        let ours = chat.system_prompt().len() + serde_json::to_string(chat.tools()).map_err(thrown)?.len();
        let tokens = (theirs.saturating_sub(ours) as f64 / BYTES_PER_TOKEN).round();
        Ok(json!({ "skills": library.iter().count(), "tokens": tokens }))
    }

    #[napi(catch_unwind)]
    pub fn faults(&self) -> Vec<String> {
        self.0.faults().map(ToString::to_string).collect()
    }
}
