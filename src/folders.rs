//! Where Pi and its neighbours keep skills and settings.

use std::path::{Path, PathBuf};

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

    /// The folders of skills, first to last: the project's `.pi/skills`; `.agents/skills` there and in each folder
    /// above, up to the repository's root; the project's `.claude/skills`; and then the user's three.
    pub fn skill_roots(&self) -> Vec<PathBuf> {
        let mut roots = Vec::new();
        if let Some(project) = self.project() {
            let depth = project.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
            let shared = project.ancestors().take(depth + 1).take_while(|&folder| folder != self.user);
            roots.push(project.join(".pi/skills"));
            roots.extend(shared.map(|folder| folder.join(".agents/skills")));
            roots.push(project.join(".claude/skills"));
        }
        roots.extend([self.agent.join("skills"), self.user.join(".agents/skills"), self.user.join(".claude/skills")]);
        roots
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
}

fn default_agent_dir(user_home: &Path) -> PathBuf {
    user_home.join(".pi/agent")
}
