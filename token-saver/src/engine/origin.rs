//! What a call says about its output: whether it is a file's text, and whether it must stay exact.

use serde_json::Value;
use skill_core::ToolCall;

use super::words::{is_listed, is_path, split_path};

const READERS: &str = "cat head tail sed awk nl bat less more tac type get-content xxd hexdump od base64";
const SEARCHERS: &str = "grep egrep fgrep rg ag ack ugrep";
const LISTERS: &str = "ls find fd glob ls-files dir";
/// Words that come before the program in a command.
const WRAPPERS: &str = "sudo time env nice command xargs git do then";
const MACHINE_FLAGS: &str = "--json --jsonl --ndjson --porcelain -print0 --null --xml --csv -ojson -oyaml format-patch";
const FORMAT_FLAGS: &str = "--format --output --output-format --reporter --formatter -o -f";
const MACHINE_FORMATS: &str = "json jsonl ndjson yaml xml csv tsv sarif junit";

/// What a file holds, going by its name. The later ones need more care.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum FileKind {
    Log,
    Data,
    Prose,
    Config,
    Source,
}

#[derive(Debug, Default)]
pub(crate) struct Origin {
    /// The output is the text of a file of this kind.
    pub file: Option<FileKind>,
    /// It is a chosen part of a file, or a file among other things.
    pub partial: bool,
    /// It is skill text, or was asked for in a form meant for programs.
    pub exact: bool,
    pub search: bool,
    pub listing: bool,
    /// It is a program's manual.
    pub manual: bool,
}

impl Origin {
    pub(crate) fn of(call: &ToolCall) -> Self {
        let field =
            |names: &[&str]| names.iter().find_map(|name| call.input.get(name).filter(|value| !value.is_null()));
        let mut origin = Self::default();
        let tool = call.name.to_ascii_lowercase();
        if let Some(command) = field(&["command", "cmd"]).and_then(Value::as_str) {
            origin.add_script(&command.to_ascii_lowercase());
        } else if is_listed(SEARCHERS, &tool) || is_listed(LISTERS, &tool) {
            origin.add_program(&tool);
        } else if let Some(path) = field(&["path", "file_path", "filePath", "file"]).and_then(Value::as_str) {
            origin.add_file(&path.to_ascii_lowercase());
            origin.partial = field(&["offset", "limit", "view_range"]).is_some();
        }
        origin
    }

    fn add_script(&mut self, script: &str) {
        let script = script.replace("&&", ";").replace("||", ";");
        let commands = script.split([';', '\n']).map(str::trim);
        for (count, command) in
            commands.filter(|command| !command.is_empty() && !command.starts_with("cd ")).enumerate()
        {
            self.partial |= count > 0;
            self.add_pipeline(command);
        }
    }

    fn add_pipeline(&mut self, pipeline: &str) {
        let stages: Vec<Vec<&str>> = pipeline.split('|').map(arguments).collect();
        let program = |stage: &[&str], list| stage.first().is_some_and(|name| is_listed(list, split_path(name).1));
        let is_filtered = stages.iter().any(|stage| program(stage, SEARCHERS) || program(stage, "jq wc sort cut"));
        for stage in &stages {
            let Some((name, rest)) = stage.split_first() else { continue };
            self.add_program(split_path(name).1);
            self.exact |= asks_for_machine_form(stage);
            self.manual |= *name == "man" || rest.contains(&"--help");
            self.exact |=
                !is_filtered && !program(stage, LISTERS) && rest.iter().any(|word| word.ends_with("skill.md"));
            if is_filtered {
                continue;
            }
            if program(stage, READERS) || rest.windows(2).any(|pair| pair == ["-exec", "cat"]) {
                let mut files = rest.iter().filter(|word| is_file_argument(name, word)).peekable();
                if files.peek().is_none() && *name == "cat" && pipeline.contains("xargs") {
                    self.file = Some(FileKind::Source);
                }
                for (count, file) in files.enumerate() {
                    self.add_file(file);
                    self.partial |= count > 0 || *name != "cat" || stages.len() > 1;
                }
            } else if let ("show", Some((_, file))) = (*name, rest.last().and_then(|word| word.split_once(':'))) {
                self.add_file(file);
            }
        }
    }

    fn add_program(&mut self, name: &str) {
        self.search |= is_listed(SEARCHERS, name);
        self.listing |= is_listed(LISTERS, name);
    }

    fn add_file(&mut self, path: &str) {
        let (folder, name) = split_path(path);
        let extension = name.rsplit('.').find(|part| part.parse::<u32>().is_err()).unwrap_or_default();
        let kind = match extension {
            "log" | "out" | "err" | "syslog" | "messages" => FileKind::Log,
            "csv" | "tsv" | "json" | "jsonl" | "ndjson" => FileKind::Data,
            "md" | "markdown" | "mdx" | "rst" | "txt" | "adoc" | "readme" | "changelog" => FileKind::Prose,
            "yaml" | "yml" | "toml" | "ini" | "lock" | "cfg" | "conf" | "properties" => FileKind::Config,
            _ if folder.contains("var/log/") => FileKind::Log,
            _ => FileKind::Source,
        };
        self.file = self.file.max(Some(kind));
        self.exact |=
            name == "skill.md" || kind == FileKind::Prose && folder.split(['/', '\\']).any(|part| part == "skills");
    }
}

/// The words of a simple command from its program on, without quotes.
fn arguments(stage: &str) -> Vec<&str> {
    let words = stage.split_ascii_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')']));
    words.skip_while(|word| is_listed(WRAPPERS, word) || word.contains('=')).collect()
}

/// Whether a reader's argument is a file, and not an option, a count, a script or a redirection.
fn is_file_argument(program: &str, word: &str) -> bool {
    let is_other = word.starts_with(['-', '+']) || word.contains(['>', '<']) || !word.contains(char::is_alphabetic);
    !is_other && (!matches!(program, "sed" | "awk") || is_path(word) && !word.starts_with("s/"))
}

fn asks_for_machine_form(words: &[&str]) -> bool {
    let flags: Vec<&str> = words.iter().flat_map(|word| word.split('=')).collect();
    flags.iter().any(|flag| is_listed(MACHINE_FLAGS, flag))
        || flags.windows(2).any(|pair| is_listed(FORMAT_FLAGS, pair[0]) && is_listed(MACHINE_FORMATS, pair[1]))
}
