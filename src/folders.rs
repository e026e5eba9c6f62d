//! A preset: where Pi and its neighbours keep skills and settings.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use skill_core::fs::{Root, read_settings};

/// The usual folders of a user's machine, for a host that wants to share skills and settings with Pi.
///
/// The library reads no environment variable, so the host says where the user's home and the working folder are.
#[derive(Clone, PartialEq, Eq)]
pub struct Folders {
    user: PathBuf,
    working: PathBuf,
    agent: PathBuf,
    variables: BTreeMap<OsString, OsString>,
}

impl Folders {
    /// The folders of a user whose home is `user_home`, at work in `working`. Both are absolute.
    pub fn new(user_home: impl Into<PathBuf>, working: impl Into<PathBuf>) -> Self {
        let user = user_home.into();
        Self { agent: default_agent_dir(&user), user, working: working.into(), variables: BTreeMap::new() }
    }

    /// Moves Pi's agent folder from `~/.pi/agent`, as `PI_CODING_AGENT_DIR` does. A leading `~` is the user's home.
    #[must_use]
    pub fn agent_dir(self, folder: impl AsRef<Path>) -> Self {
        Self { agent: self.resolve(folder, &self.working), ..self }
    }

    /// Passes on the environment, such as `std::env::vars_os()`. Only the variables that move or change a
    /// [host's](crate::Host) skills are kept: `PI_CODING_AGENT_DIR`, `CLAUDE_CONFIG_DIR`, `CODEX_HOME` and OpenCode's.
    #[must_use]
    pub fn variables(mut self, all: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>) -> Self {
        let all = all.into_iter().map(|(name, value)| (name.into(), value.into()));
        self.variables.extend(all.filter(|(name, value)| VARIABLES.iter().any(|it| name == it) && !value.is_empty()));
        match self.variable("PI_CODING_AGENT_DIR").map(OsStr::to_owned) {
            Some(folder) => self.agent_dir(folder),
            None => self,
        }
    }

    /// The folders of skills, first to last: `.pi/skills`, `.agents/skills` and `.claude/skills` in the working folder
    /// and in each folder above it up to the repository's root, and then the user's three.
    pub fn skill_roots(&self) -> Vec<PathBuf> {
        let folders = self.project_folders().into_iter().take(if self.is_in_repository() { usize::MAX } else { 1 });
        let project = folders.flat_map(|folder| PROJECT_FOLDERS.map(|own| folder.join(own).join("skills")));
        project.chain(self.user_roots()).collect()
    }

    /// The user's own folders of skills as [reserves](Root::reserve), for a host that registers each skill's file. They
    /// show which of the user's skills a project's have shadowed.
    #[doc(hidden)]
    pub fn reserves(&self) -> [Root; 2] {
        let [pi, agents, _] = self.user_roots();
        [pi, agents].map(Root::reserve)
    }

    fn user_roots(&self) -> [PathBuf; 3] {
        [self.agent.join("skills"), self.user.join(".agents/skills"), self.user.join(".claude/skills")]
    }

    /// Pi's agent folder, where our settings, ledger and cache are kept too.
    #[doc(hidden)]
    pub fn home(&self) -> &Path {
        &self.agent
    }

    pub(crate) fn user_home(&self) -> &Path {
        &self.user
    }

    pub(crate) fn working(&self) -> &Path {
        &self.working
    }

    pub(crate) fn is_in_repository(&self) -> bool {
        self.working.ancestors().any(|folder| folder.join(".git").exists())
    }

    pub(crate) fn variable(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    /// The folder that the environment `variable` names, or else `usual` in the user's home.
    pub(crate) fn folder_in(&self, variable: &str, usual: &str) -> PathBuf {
        self.variable(variable).map_or_else(|| self.user.join(usual), |folder| self.resolve(folder, &self.working))
    }

    /// The absolute form of a `path` from a setting, in which `~` is the user's home and `..` undoes the step before it.
    pub(crate) fn resolve(&self, path: impl AsRef<Path>, base: &Path) -> PathBuf {
        let path = path.as_ref();
        let mut resolved = PathBuf::new();
        for step in path.strip_prefix("~").map_or_else(|_| base.join(path), |rest| self.user.join(rest)).components() {
            if step != Component::ParentDir || !resolved.pop() {
                resolved.push(step);
            }
        }
        resolved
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

/// The variables are left out, since OpenCode's settings may hold keys.
impl std::fmt::Debug for Folders {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { user, working, agent, .. } = self;
        f.debug_struct("Folders")
            .field("user", user)
            .field("working", working)
            .field("agent", agent)
            .finish_non_exhaustive()
    }
}

/// The folders in which a project keeps what it has for agents.
const PROJECT_FOLDERS: [&str; 3] = [".pi", ".agents", ".claude"];

/// The environment variables that tell a host where its skills are, or which of them to use.
const VARIABLES: [&str; 12] = [
    "PI_CODING_AGENT_DIR",
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "XDG_CONFIG_HOME",
    "OPENCODE_CONFIG",
    "OPENCODE_CONFIG_DIR",
    "OPENCODE_CONFIG_CONTENT",
    "OPENCODE_PERMISSION",
    "OPENCODE_DISABLE_PROJECT_CONFIG",
    "OPENCODE_DISABLE_EXTERNAL_SKILLS",
    "OPENCODE_DISABLE_CLAUDE_CODE",
    "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS",
];

fn default_agent_dir(user_home: &Path) -> PathBuf {
    user_home.join(".pi/agent")
}
