//! One skill, less its body.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Map, Value};

use crate::Digest;
use crate::name::{clean_name, clean_pack, spelling};
use crate::text::{one_line, shorten, without_tags};

/// What is known of a skill without reading its body.
///
/// Its name, description and `when_to_use` are each one line, free of control characters. It serialises as `name`,
/// `description`, `path`, `manual` and `pack`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Skill {
    name: String,
    description: String,
    #[serde(serialize_with = "crate::text::serialize_path")]
    path: Option<PathBuf>,
    manual: bool,
    pack: Option<String>,
    /// If the pack's name is only a guess: the digest of the path of the folder that its skills were installed in.
    #[serde(skip)]
    pack_guessed_in: Option<Digest>,
    #[serde(skip)]
    is_from_project: bool,
    #[serde(skip)]
    is_shadowed: bool,
    /// How many bytes at the start of the name were added to set it apart from a skill of the same name.
    #[serde(skip)]
    qualifier_len: usize,
    #[serde(skip)]
    when_to_use: Option<String>,
    #[serde(skip)]
    frontmatter: Map<String, Value>,
}

/// How the cache stores a skill: with all that its file says, and nothing that depends on where the file is.
#[cfg(feature = "fs")]
#[derive(Serialize, serde::Deserialize)]
#[serde(remote = "Skill")]
pub(crate) struct CachedSkill {
    name: String,
    description: String,
    #[serde(skip)]
    path: Option<PathBuf>,
    manual: bool,
    #[serde(skip)]
    pack: Option<String>,
    #[serde(skip)]
    pack_guessed_in: Option<Digest>,
    #[serde(skip)]
    is_from_project: bool,
    #[serde(skip)]
    is_shadowed: bool,
    #[serde(skip)]
    qualifier_len: usize,
    when_to_use: Option<String>,
    frontmatter: Map<String, Value>,
}

impl Skill {
    /// A skill that the model may find and load.
    pub fn new(name: &str, description: &str) -> Self {
        Self {
            name: clean_name(name),
            description: one_line(description),
            path: None,
            manual: false,
            pack: None,
            pack_guessed_in: None,
            is_from_project: false,
            is_shadowed: false,
            qualifier_len: 0,
            when_to_use: None,
            frontmatter: Map::new(),
        }
    }

    /// Sets the path of its `SKILL.md`.
    #[must_use]
    pub fn with_path(self, path: impl Into<PathBuf>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// Sets whether only the user may load it.
    #[must_use]
    pub fn with_manual(self, manual: bool) -> Self {
        Self { manual, ..self }
    }

    /// Sets its [pack](Self::pack).
    #[must_use]
    pub fn with_pack(self, pack: &str) -> Self {
        Self { pack: clean_pack(pack), ..self }
    }

    /// Notes whether the name of its pack is only a guess, and if so for which folder.
    #[cfg(feature = "fs")]
    pub(crate) fn with_pack_guessed_in(self, pack_guessed_in: Option<Digest>) -> Self {
        Self { pack_guessed_in, ..self }
    }

    /// Whether it may belong to what the text of `author` calls `pack`, although no installed pack has that name.
    ///
    /// People copy a pack's skills into folders of their own, where its name is lost, and a fork such as `kit-fr` keeps
    /// the references of `kit`.
    pub(crate) fn may_be_of(&self, pack: &str, author: &Skill) -> bool {
        let is_copy = self.pack_guessed_in.is_some() && self.pack_guessed_in == author.pack_guessed_in;
        let is_fork = |own: &str| self.pack == author.pack && spelling(own).contains(&spelling(pack));
        is_copy || self.pack().is_none_or(is_fork)
    }

    /// Sets whether it [comes with the project](Self::is_from_project).
    #[must_use]
    #[doc(hidden)]
    pub fn with_from_project(self, is_from_project: bool) -> Self {
        Self { is_from_project, ..self }
    }

    /// Sets the text that says when it applies.
    #[must_use]
    pub fn with_when_to_use(self, text: &str) -> Self {
        Self { when_to_use: Some(one_line(text)).filter(|text| !text.is_empty()), ..self }
    }

    /// Sets any other frontmatter key, such as `paths` or `examples`.
    #[must_use]
    pub fn with_key(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.frontmatter.insert(key.to_owned(), value.into());
        self
    }

    /// Gives it another name, as a host does that names skills after their folders.
    #[must_use]
    #[doc(hidden)]
    pub fn with_name(self, name: &str) -> Self {
        Self { name: clean_name(name), qualifier_len: 0, ..self }
    }

    /// Puts `qualifier:` before its name, as hosts do for a plugin's skills. Its [declared name](Self::declared_name) stays.
    #[must_use]
    #[doc(hidden)]
    pub fn with_qualifier(mut self, qualifier: &str) -> Self {
        self.qualify(qualifier);
        self
    }

    /// Puts `qualifier:` before the name.
    pub(crate) fn qualify(&mut self, qualifier: &str) {
        let prefix = format!("{}:", clean_name(qualifier));
        self.qualifier_len += prefix.len();
        self.name.insert_str(0, &prefix);
    }

    /// Marks it as [shadowed](crate::Library#shadowed-skills).
    #[cfg(feature = "fs")]
    pub(crate) fn shadow(&mut self) {
        self.is_shadowed = true;
    }

    pub(crate) fn is_shadowed(&self) -> bool {
        self.is_shadowed
    }

    /// The package, plugin or repository that it came with. `pack:name` names the skill wherever its name does.
    pub fn pack(&self) -> Option<&str> {
        self.pack.as_deref()
    }

    /// Whether it comes with the project that is being worked on, and so was not installed by the user.
    pub fn is_from_project(&self) -> bool {
        self.is_from_project
    }

    /// Whether `name`, as a person or a settings file wrote it, can mean this skill. Case and word separators do not count.
    ///
    /// That is so for its name, and for its [declared name](Self::declared_name) with any qualifiers that are its pack
    /// or folders on its path. A skill's name can change when another of the same name is installed or removed; the
    /// names that it answers to do not.
    #[doc(hidden)]
    pub fn answers_to(&self, name: &str) -> bool {
        let name = spelling(name);
        let Some(qualifiers) = name.strip_suffix(&spelling(self.declared_name())) else { return false };
        let folders = || self.folder().into_iter().flatten().map(|step| step.to_string_lossy());
        let is_own = |qualifier: &str| {
            self.pack().into_iter().map(Into::into).chain(folders()).any(|own| spelling(&own) == qualifier)
        };
        qualifiers.is_empty()
            || qualifiers.strip_suffix(':').is_some_and(|qualifiers| qualifiers.split(':').all(is_own))
            || name == spelling(&self.name)
    }

    /// The name that loads it. Among same-named skills it may be qualified, as in `pack:code-review`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name that its author gave it, with no qualifier.
    #[doc(hidden)]
    pub fn declared_name(&self) -> &str {
        &self.name[self.qualifier_len..]
    }

    /// What it is for.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The frontmatter's `when_to_use`.
    pub fn when_to_use(&self) -> Option<&str> {
        self.when_to_use.as_deref()
    }

    /// The path of its `SKILL.md`, if it is a file.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The folder that its relative paths start from.
    pub fn folder(&self) -> Option<&Path> {
        self.path()?.parent()
    }

    /// Whether only the user may load it (`disable-model-invocation`).
    pub fn is_manual(&self) -> bool {
        self.manual
    }

    /// The frontmatter keys that have no method of their own.
    pub fn frontmatter(&self) -> &Map<String, Value> {
        &self.frontmatter
    }

    /// The texts under a frontmatter key, at the top or under `metadata`: a list's items, or a lone text.
    pub fn texts(&self, key: &str) -> Vec<&str> {
        match self.frontmatter.get(key).or_else(|| self.frontmatter.get("metadata")?.get(key)) {
            Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
            Some(Value::String(text)) => vec![text],
            _ => Vec::new(),
        }
    }

    /// The line that shows it to the model, `- name: description`, with at most `max_chars` of description.
    ///
    /// A [`Context`](crate::Context) that sees this line counts the skill as listed.
    pub fn listing(&self, max_chars: usize) -> String {
        match shorten(&without_tags(&self.description), max_chars) {
            description if description.is_empty() => format!("- {}", self.name),
            description => format!("- {}: {description}", self.name),
        }
    }
}
