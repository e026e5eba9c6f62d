//! What a tool call does, in terms that are the same for every host.

mod programs;
mod shell;
mod tools;
mod wrappers;

use serde::{Deserialize, Serialize};

/// The kinds of thing that a tool call can do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ActionKind {
    /// It shows the text of a file, or a part of it.
    Read,
    /// It creates or changes a file.
    Edit,
    /// It runs a command.
    Run,
    /// It looks for text in files.
    Search,
    /// It lists the names of files.
    List,
    /// Its result must reach the model exactly as it is.
    Exact,
    /// Nothing is known about it.
    #[default]
    Unknown,
}

/// What a tool call does, and to which files or with which command.
///
/// Every host names its tools and their arguments in its own way. Gates, cues and the saver therefore ask
/// [`ToolCall::action`](crate::ToolCall::action), which recognises the tools of the common hosts. A host with other
/// tools declares what they do with [`ToolCall::with_action`](crate::ToolCall::with_action).
///
/// ```
/// use skill_core::{Action, ActionKind};
///
/// let action = Action::command("timeout 9 bash -lc 'git -C app show HEAD:rates.py | head'");
/// assert_eq!(action.kind(), ActionKind::Read);
/// assert!(action.does(ActionKind::Run));
/// assert_eq!(action.paths().collect::<Vec<_>>(), ["rates.py"]);
/// assert_eq!(action.commands().next().unwrap(), ["git", "show", "HEAD:rates.py"]);
/// ```
///
/// As JSON it is `{"kind": "edit", "paths": ["a.py"]}` or `{"kind": "run", "command": "cargo test"}`.
///
/// A command line is read and never run, so variables, aliases and scripts are not followed. That is enough to guide a
/// model, but it is no security boundary.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Declared", into = "Declared")]
pub struct Action {
    declared: Declared,
    /// The simple commands of the command line, if there is one.
    steps: Vec<Step>,
}

/// What a host says about a call. The rest of an [`Action`] is worked out from it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    kind: ActionKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    paths: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    command: Option<String>,
}

/// One simple command, which is a program with its arguments.
#[derive(Debug, Clone, PartialEq, Eq)]
struct Step {
    words: Vec<String>,
    /// What it does. A command that shows nothing of its own, such as `cd` or a `head` after a pipe, has no kind.
    kind: Option<ActionKind>,
    paths: Vec<String>,
}

impl Action {
    /// An action of some kind that concerns no particular file.
    pub fn new(kind: ActionKind) -> Self {
        Declared { kind, paths: Vec::new(), command: None }.into()
    }

    /// The action of running a shell's command line.
    pub fn command(line: impl Into<String>) -> Self {
        Declared { kind: ActionKind::Run, paths: Vec::new(), command: Some(line.into()) }.into()
    }

    /// Adds the files or folders that it concerns.
    #[must_use]
    pub fn with_paths(mut self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.declared.paths.extend(paths.into_iter().map(Into::into));
        self
    }

    /// The one kind that describes it best.
    ///
    /// A command line whose commands all do one thing has that kind, so `cd src && cat a.rs` is a
    /// [`Read`](ActionKind::Read). Any other command line is a [`Run`](ActionKind::Run).
    pub fn kind(&self) -> ActionKind {
        let mut kinds = self.steps.iter().filter_map(|step| step.kind);
        match kinds.next() {
            Some(first) if self.declared.kind == ActionKind::Run && kinds.all(|kind| kind == first) => first,
            _ => self.declared.kind,
        }
    }

    /// Whether it does this, perhaps among other things. `make && cat a.rs` both runs and reads.
    pub fn does(&self, kind: ActionKind) -> bool {
        self.declared.kind == kind || self.steps.iter().any(|step| step.kind == Some(kind))
    }

    /// Every file or folder that it is known to read, edit, search or list, spelled as in the call.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.declared.paths.iter().chain(self.steps.iter().flat_map(|step| &step.paths)).map(String::as_str)
    }

    /// Those of its [`paths`](Self::paths) to which it does one kind of thing.
    #[doc(hidden)]
    pub fn paths_of(&self, kind: ActionKind) -> impl Iterator<Item = &str> {
        let declared = self.declared.paths.iter().filter(move |_| self.declared.kind == kind);
        let found = self.steps.iter().filter(move |step| step.kind == Some(kind)).flat_map(|step| &step.paths);
        declared.chain(found).map(String::as_str)
    }

    /// The command line as it was given, if the action has one.
    #[doc(hidden)]
    pub fn command_line(&self) -> Option<&str> {
        self.declared.command.as_deref()
    }

    /// The words of each simple command in the command line, without quotes or redirections.
    ///
    /// Wrappers, which are programs that only start another, are taken off. So are the program's folder and git's own
    /// options: `sudo /usr/bin/git -C app push` gives `["git", "push"]`.
    pub fn commands(&self) -> impl Iterator<Item = &[String]> {
        self.steps.iter().map(|step| step.words.as_slice())
    }

    /// What a call of the tool with this name and input does, going by the tools of the common hosts.
    pub(crate) fn recognise(tool: &str, input: &serde_json::Value) -> Self {
        tools::recognise(tool, input)
    }
}

impl From<Declared> for Action {
    fn from(declared: Declared) -> Self {
        let steps = declared.command.as_deref().map(programs::steps).unwrap_or_default();
        Self { declared, steps }
    }
}

impl From<Action> for Declared {
    fn from(action: Action) -> Self {
        action.declared
    }
}
