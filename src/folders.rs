//! A preset: where Pi and its neighbours keep skills and settings.

use std::path::{Path, PathBuf};

use skill_core::fs::{Root, read_settings};

/// The usual folders of a user's machine, for a host that wants to share skills and settings with Pi.
///
/// The library reads no environment variable, so the host says where the user's home and the working folder are.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Folders {
    user: PathBuf,
    working: PathBuf,
    agent: PathBuf,
}

impl Folders {
    /// The folders of a user whose home is `user_home`, at work in `working`. Both are absolute.
    pub fn new(user_home: impl Into<PathBuf>, working: impl Into<PathBuf>) -> Self {
        let user = user_home.into();
        Self { agent: default_agent_dir(&user), user, working: working.into() }
    }

    /// Moves Pi's agent folder from `~/.pi/agent`, as `PI_CODING_AGENT_DIR` does. A leading `~` is the user's home.
    #[must_use]
    pub fn agent_dir(self, folder: impl AsRef<Path>) -> Self {
        let folder = folder.as_ref();
        Self {
            agent: folder.strip_prefix("~").map_or_else(|_| self.working.join(folder), |rest| self.user.join(rest)),
            ..self
        }
    }

    /// The folders of skills, first to last: `.pi/skills`, `.agents/skills` and `.claude/skills` in the working folder
    /// and in each folder above it up to the repository's root, and then the user's three.
    pub fn skill_roots(&self) -> Vec<PathBuf> {
        let in_repository = self.working.ancestors().any(|folder| folder.join(".git").exists());
        let folders = self.project_folders().into_iter().take(if in_repository { usize::MAX } else { 1 });
        let project = folders.flat_map(|folder| PROJECT_FOLDERS.map(|own| folder.join(own).join("skills")));
        project.chain(self.user_roots()).collect()
    }

    /// The user's own folders of skills as [reserves](Root::reserve), for a host that registers each skill's file. They
    /// show which of the user's skills a project's have shadowed.
    pub fn reserves(&self) -> [Root; 2] {
        let [pi, agents, _] = self.user_roots();
        [pi, agents].map(Root::reserve)
    }

    fn user_roots(&self) -> [PathBuf; 3] {
        [self.agent.join("skills"), self.user.join(".agents/skills"), self.user.join(".claude/skills")]
    }

    pub(crate) fn home(&self) -> &Path {
        &self.agent
    }

    /// Where the extensions that ignore a moved agent folder have left their settings.
    pub(crate) fn earlier_home(&self) -> Option<PathBuf> {
        Some(default_agent_dir(&self.user)).filter(|default| *default != self.agent)
    }

    /// The user's home is never a project.
    pub(crate) fn project(&self) -> Option<&Path> {
        Some(&*self.working).filter(|&working| working != self.user)
    }

    /// The working folder and those above it, nearest first, up to the repository's root or the user's home.
    pub(crate) fn project_folders(&self) -> Vec<PathBuf> {
        let depth = self.working.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(usize::MAX);
        let folders = self.working.ancestors().take(depth.saturating_add(1));
        folders.take_while(|&folder| folder != self.user).map(Path::to_owned).collect()
    }

    /// Whether the user has told Pi not to trust the working folder, or the nearest folder above it that has a decision
    /// in Pi's `trust.json`.
    ///
    /// # Errors
    ///
    /// Fails if that file cannot be understood, and so may hold a refusal.
    pub(crate) fn is_refused(&self, home: &Path) -> Result<bool, skill_core::Error> {
        let decisions = read_settings(&home.join("trust.json"))?.unwrap_or_default();
        let working = self.working.canonicalize().unwrap_or_else(|_| self.working.clone());
        let decision = |folder: &Path| {
            let is_for_it = |key: &str| Path::new(key).canonicalize().is_ok_and(|real| real == folder);
            decisions.iter().find(|(key, value)| !value.is_null() && is_for_it(key)).map(|(_, value)| *value != true)
        };
        Ok(working.ancestors().find_map(decision).unwrap_or(false))
    }
}

/// The folders in which a project keeps what it has for agents.
const PROJECT_FOLDERS: [&str; 3] = [".pi", ".agents", ".claude"];

fn default_agent_dir(user_home: &Path) -> PathBuf {
    user_home.join(".pi/agent")
}
