//! Presets for the hosts that people use: which skills each one has, and how its model loads them.
//!
//! Each host's file works out a [`HostView`] from that host's own settings. Nothing here ever changes those settings.

mod claude_code;
mod codex;
mod opencode;
mod pi;
mod view;

use skill_core::{Loader, ToolNames};

pub(crate) use self::view::{HostView, Sources};
use crate::Folders;

/// What our plugin or package is called in every host.
const OUR_NAME: &str = "skill-orchestrator";

/// A host whose folders and settings we know. See [`Builder::host`](crate::Builder::host).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Host {
    /// The Pi coding agent.
    Pi,
    /// Anthropic's Claude Code.
    ClaudeCode,
    /// OpenAI's Codex CLI.
    Codex,
    /// OpenCode.
    OpenCode,
}

impl Host {
    /// What this host's model calls our tools, once our plugin is installed, and how it loads a skill.
    pub fn tool_names(self) -> ToolNames {
        let (search, load, loader) = match self {
            Self::Pi => return ToolNames::default(),
            Self::ClaudeCode => ("mcp__plugin_skill-orchestrator_skills__skill_search", "Skill", Loader::HostTool),
            Self::Codex => ("mcp__skills__skill_search", "mcp__skills__skill", Loader::File),
            Self::OpenCode => ("skill_search", "skill", Loader::HostTool),
        };
        ToolNames { search: search.into(), load: load.into(), loader, ..ToolNames::default() }
    }

    /// Whether the host's settings say that our plugin is installed and switched on.
    #[doc(hidden)]
    pub fn is_connected(self, folders: &Folders) -> bool {
        self.view(folders, true).is_connected
    }

    /// Reads the host's settings. Those of the project count only if it `is_trusted`.
    pub(crate) fn view(self, folders: &Folders, is_trusted: bool) -> HostView {
        let project = if is_trusted { folders.project_folders() } else { Vec::new() };
        match self {
            Self::Pi => pi::view(folders, &project),
            Self::ClaudeCode => claude_code::view(folders, &project),
            Self::Codex => codex::view(folders, &project),
            Self::OpenCode => opencode::view(folders, &project),
        }
    }

    /// Whether the user has told this host not to trust the project. Claude Code ends when its user says so, OpenCode
    /// does not ask, and a refusal in Pi counts for every host.
    pub(crate) fn refuses_project(self, folders: &Folders) -> bool {
        self == Self::Codex && codex::refuses_project(folders)
    }
}
