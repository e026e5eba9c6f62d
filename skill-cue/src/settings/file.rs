//! Reading the settings from files.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use skill_core::fs::{parse_settings, read_text};
use skill_core::text::loose_json_words;
use skill_core::{Diagnostic, Gate};

use super::{Settings, meant_key};

/// The order in which a file lists its gates. A [`Map`] would sort them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Order {
    gates: IndexMap<String, IgnoredAny>,
}

impl Settings {
    /// Reads the first of `files` as the user's own, and [adds](Self::add_project_file) any others as a project's.
    ///
    /// A missing file is no fault. One that is not valid JSON is reported, and only its mutes and
    /// `"enabled": false` count. If the user's
    /// cannot be read at all, nothing is known of its mutes, so cues start switched off.
    pub fn load(files: impl IntoIterator<Item = impl AsRef<Path>>) -> (Self, Vec<Diagnostic>) {
        let (mut files, mut settings) = (files.into_iter(), Self::default());
        let mut diagnostics = match files.next().map(|own| settings.read(own.as_ref(), Self::merge)) {
            Some(Err(unreadable)) => {
                settings.enabled = false;
                vec![unreadable.into()]
            }
            Some(Ok(faults)) => faults,
            None => Vec::new(),
        };
        diagnostics.extend(files.flat_map(|file| settings.add_project_file(file.as_ref())));
        (settings, diagnostics)
    }

    /// [Adds](Self::add_project) what a project's `file` holds, if it exists.
    #[doc(hidden)]
    pub fn add_project_file(&mut self, file: &Path) -> Vec<Diagnostic> {
        self.read(file, Self::add_project).unwrap_or_else(|unreadable| vec![unreadable.into()])
    }

    /// Passes the object in `file` to `take`, and returns what is wrong with it.
    fn read(
        &mut self,
        file: &Path,
        take: fn(&mut Self, &Map<String, Value>) -> Vec<Diagnostic>,
    ) -> Result<Vec<Diagnostic>, skill_core::Error> {
        let text = read_text(file)?.unwrap_or_default();
        let (object, fault) = match parse_settings(file, &text) {
            Ok(object) => (object.unwrap_or_default(), None),
            Err(error) => (salvage(&text), Some(error.into())),
        };
        let earlier_gates = self.gates.len();
        let faults = take(self, &object);
        let order: Order = serde_json::from_str(&text).unwrap_or_default();
        self.gates[earlier_gates..].sort_by_key(|gate| order.gates.get_index_of(gate.name()));
        Ok(faults.into_iter().map(|fault| fault.in_file(file)).chain(fault).collect())
    }
}

/// The settings that keep skills from the model, as far as a `text` that is not valid JSON shows them.
fn salvage(text: &str) -> Map<String, Value> {
    let mut object = Map::from_iter([("mute".to_owned(), surviving_mutes(text).into())]);
    if loose_json_words(text).skip_while(|&word| word != "enabled").nth(1) == Some("false") {
        object.insert("enabled".to_owned(), false.into());
    }
    object
}

/// The names between `mute` and the next setting, in a `text` that is not valid JSON.
fn surviving_mutes(text: &str) -> Vec<&str> {
    let mut is_in_mutes = false;
    let is_muted = |word: &&str| match meant_key(word) {
        Some(key) => {
            is_in_mutes = key == "mute";
            false
        }
        None => is_in_mutes,
    };
    loose_json_words(text).filter(is_muted).collect()
}
