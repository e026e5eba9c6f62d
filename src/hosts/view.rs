//! What a host's settings say about its skills, and the reading of those settings.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;
use skill_core::fs::{Root, read_text};
use skill_core::{Diagnostic, Skill};

/// Why a skill is left out. The doctor shows these.
pub(super) const SWITCHED_OFF: &str = "the host's settings switch it off";
const NOT_A_SKILL_FILE: &str = "the host reads only files named SKILL.md there";

/// Gives back a skill as the host has it, which may be renamed or manual-only, or says why the host does not have it.
type Rule = Box<dyn FnMut(&Root, Skill) -> Result<Skill, &'static str>>;

/// One host's skills: where they are, and which of them count.
pub(crate) struct HostView {
    pub(crate) sources: Sources,
    pub(super) is_connected: bool,
    /// The roots in which the host takes any Markdown file with a description for a skill.
    pub(super) roots_with_loose_files: Vec<PathBuf>,
    rule: Rule,
}

/// All that a view is made from. Two views with equal sources are equal, which is how a change is noticed.
#[derive(Default, PartialEq)]
pub(crate) struct Sources {
    pub(crate) roots: Vec<Root>,
    /// What was wrong with the settings files.
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// The text of each of the settings, in the order in which they were read.
    pub(super) texts: Vec<String>,
    /// Whether a file that could switch skills off was not understood.
    is_in_doubt: bool,
}

impl HostView {
    pub(super) fn new(
        sources: Sources,
        is_connected: bool,
        rule: impl FnMut(&Root, Skill) -> Result<Skill, &'static str> + 'static,
    ) -> Self {
        Self { sources, is_connected, roots_with_loose_files: Vec::new(), rule: Box::new(rule) }
    }

    /// Applies the host's rules to a skill that was found under `root`. The host's layout does not bind a root that the
    /// user has named.
    pub(crate) fn admit(&mut self, root: &Root, skill: Skill, is_named_by_user: bool) -> Result<Skill, &'static str> {
        let is_loose = skill.path().and_then(Path::file_name).is_none_or(|name| name != "SKILL.md");
        if is_loose && !is_named_by_user && !self.roots_with_loose_files.iter().any(|it| it == root.path()) {
            return Err(NOT_A_SKILL_FILE);
        }
        let skill = (self.rule)(root, skill)?;
        Ok(if self.sources.is_in_doubt { skill.with_manual(true) } else { skill })
    }
}

impl Sources {
    /// A file's content, or null if it is absent or cannot be read.
    pub(super) fn read(&mut self, file: &Path) -> Value {
        self.try_read(file).unwrap_or_else(|cause| {
            self.diagnostics.push(Diagnostic::new(format!("{cause}; ignored")).in_file(file));
            Value::Null
        })
    }

    /// Like [`read`](Self::read), for a file that can switch skills off. If it cannot be read, we cannot tell which
    /// skills the user keeps from the model, so all become manual-only.
    pub(super) fn read_switches(&mut self, file: &Path) -> Value {
        self.try_read(file).unwrap_or_else(|cause| self.doubt(&cause, file))
    }

    /// Like [`read_switches`](Self::read_switches), for JSON in the environment variable `name`.
    pub(super) fn parse_switches(&mut self, name: &str, text: &str) -> Value {
        self.parse(text, false).unwrap_or_else(|cause| self.doubt(&cause, Path::new(name)))
    }

    fn doubt(&mut self, cause: &str, file: &Path) -> Value {
        let cause = format!("{cause}; no skill is offered to the model until it is mended");
        self.diagnostics.push(Diagnostic::new(cause).in_file(file));
        self.is_in_doubt = true;
        Value::Null
    }

    fn try_read(&mut self, file: &Path) -> Result<Value, String> {
        let text = read_text(file).map_err(|error| Diagnostic::from(error).cause)?;
        self.parse(&text.unwrap_or_default(), file.extension().is_some_and(|ending| ending == "toml"))
    }

    /// Parses TOML, or JSON that may have comments, as OpenCode's has.
    fn parse(&mut self, text: &str, is_toml: bool) -> Result<Value, String> {
        if text.trim().is_empty() {
            return Ok(Value::Null);
        }
        self.texts.push(text.to_owned());
        if is_toml {
            return toml::from_str(text).map_err(|error| format!("not valid TOML: {}", error.message()));
        }
        jsonc_parser::parse_to_serde_value(text, &Default::default())
            .map_err(|error| format!("not valid JSON: {error}"))
    }
}

/// The texts of a list, or a lone text.
pub(super) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    items(value).iter().filter_map(Value::as_str).chain(value.as_str())
}

/// The items of a list. Any other value has none.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The keys and values of an object, in no order that can be relied on. Any other value has none.
pub(super) fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// A matcher for `pattern`, in which `*` stays within one step of a path. A pattern that is not valid matches nothing.
pub(super) fn glob(pattern: &str) -> Option<GlobMatcher> {
    Some(GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher())
}

/// A project's root of skills.
pub(super) fn project_root(folder: PathBuf) -> Root {
    Root::from(folder).with_from_project(true)
}
