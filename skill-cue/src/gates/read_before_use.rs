//! The gate that makes some calls wait until the model has read a skill.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use skill_core::text::{one_line, path_in_prompt, without_tags};
use skill_core::{Action, ActionKind, Context, Gate, Skill, ToolCall, Verdict};

/// The [`Gate`] that blocks some calls until the model has read a skill. A skill that does not exist never gates.
///
/// It goes by what a call [does](ToolCall::action), not only by the tool's name, so a gate on `write` also holds for
/// `Edit`, `apply_patch` and `sed -i`.
///
/// ```
/// use skill_cue::ReadBeforeUse;
///
/// let before_any_edit = ReadBeforeUse::new("test-first", ["write"]);
/// let before_a_commit = ReadBeforeUse::new("commit-message", ["bash"]).commands(["git commit"]);
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReadBeforeUse {
    skill: String,
    tools: Vec<String>,
    paths: Vec<String>,
    commands: Vec<String>,
}

impl ReadBeforeUse {
    /// Makes `tools`, and any others that do the same, wait for the skill named `skill`.
    pub fn new(skill: impl Into<String>, tools: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { skill: skill.into(), tools: trimmed(tools), paths: Vec::new(), commands: Vec::new() }
    }

    /// Narrows the gate to calls on files that match one of these globs, in any folder. With no tools named, it then
    /// holds for edits.
    #[must_use]
    pub fn paths(self, globs: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { paths: trimmed(globs), ..self }
    }

    /// Narrows the gate to calls that run a command which starts with the words of one of these, such as `git commit`.
    #[must_use]
    pub fn commands(self, commands: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { commands: trimmed(commands), ..self }
    }

    /// The same gate, waiting for the skill with exactly this name.
    pub(super) fn for_skill(&self, name: &str) -> Self {
        Self { skill: name.to_owned(), ..self.clone() }
    }

    /// Whether `call` is one that waits for the skill.
    #[doc(hidden)]
    pub fn concerns(&self, call: &ToolCall) -> bool {
        let action = call.action();
        let is_like = |tool: &String| {
            let kind = ToolCall::new(tool, serde_json::Value::Null).action().kind();
            tool.eq_ignore_ascii_case(&call.name)
                || !matches!(kind, ActionKind::Unknown | ActionKind::Exact) && action.does(kind)
        };
        let is_narrowed = !self.paths.is_empty() || !self.commands.is_empty();
        (self.tools.iter().any(is_like) || self.tools.is_empty() && is_narrowed)
            && (!is_narrowed || self.touches_a_path(&action) || self.runs_a_command(&action))
    }

    fn touches_a_path(&self, action: &Action) -> bool {
        let touched: Vec<_> = match self.tools.is_empty() {
            true => action.paths_of(ActionKind::Edit).collect(),
            false => action.paths().collect(),
        };
        let mut globs = self.paths.iter().filter(|_| !touched.is_empty()).filter_map(|glob| matcher(glob).ok());
        globs.any(|glob| touched.iter().any(|path| glob.is_match(path.replace('\\', "/"))))
    }

    fn runs_a_command(&self, action: &Action) -> bool {
        let starts = |words: &[String], command: &str| {
            command.split_whitespace().enumerate().all(|(at, word)| words.get(at).is_some_and(|own| own == word))
        };
        action.commands().any(|words| self.commands.iter().any(|command| starts(words, command)))
    }
}

fn trimmed(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| text.as_ref().trim().to_owned()).collect()
}

/// A matcher for `glob` in any folder, since tools give paths both whole and relative. A folder matches all under it.
pub(crate) fn matcher(glob: &str) -> Result<GlobMatcher, globset::Error> {
    let glob = glob.trim_start_matches("./").trim_start_matches("**/").trim_matches('/');
    let glob =
        GlobBuilder::new(&format!("**/{glob}{{,/**}}")).empty_alternates(true).literal_separator(true).build()?;
    Ok(glob.compile_matcher())
}

/// Whether `call` is a way to get `skill`, which waiting for it must not block.
fn leads_to(skill: &Skill, call: &ToolCall, cx: &Context) -> bool {
    let action = call.action();
    let is_its_file = |path: &str| skill.path().is_some_and(|own| own.ends_with(Path::new(path)));
    call.name == cx.tool_names().load || action.kind() == ActionKind::Read && action.paths().any(is_its_file)
}

impl Gate for ReadBeforeUse {
    fn name(&self) -> &str {
        &self.skill
    }

    fn check(&self, call: &ToolCall, cx: &Context) -> Verdict {
        // A host that counts no steps has no batches, so there a load counts at once.
        let is_read = |&skill: &_| cx.has_read(skill) || cx.steps() == 0 && cx.is_loaded(skill);
        let awaited = cx.library().find_typed(&self.skill).filter(|skill| !is_read(skill));
        let Some(skill) = awaited.filter(|&it| self.concerns(call) && !leads_to(&cx.library()[it], call, cx)) else {
            return Verdict::Allow;
        };
        let (name, tool) = (cx.library()[skill].name(), one_line(&without_tags(&call.name)));
        Verdict::Block(if cx.is_loaded(skill) {
            format!(
                "Not run: this call was made before you had read the skill it needs. Follow it, then call `{tool}` again."
            )
        } else if cx.is_visible(skill) {
            // The path serves a model that has been given no tool for loading skills.
            let file = cx.library()[skill].path().map(|path| path_in_prompt(&path.to_string_lossy()));
            let (or_read, load) = (file.map(|file| format!(" (or read {file})")), &cx.tool_names().load);
            format!(
                "Not run: load the skill \"{name}\" with the `{load}` tool{} and follow it, then call `{tool}` again.",
                or_read.unwrap_or_default()
            )
        } else {
            format!("Not run: `{tool}` waits for a skill that only the user can load. Ask the user to load it.")
        })
    }
}
