//! Recognises the tools of the common hosts by their names and arguments.

use serde_json::Value;

use super::Action;
use super::ActionKind::{Edit, Exact, List, Read, Run, Search, Unknown};

/// The names that hosts give to an argument that holds a path, or a list of them.
const PATH_ARGUMENTS: &[&str] = &[
    "path",
    "paths",
    "file_path",
    "filePath",
    "file",
    "filename",
    "absolute_path",
    "target_file",
    "notebook_path",
    "dir_path",
    "target_directory",
];

pub(super) fn recognise(tool: &str, input: &Value) -> Action {
    // An MCP tool is called `mcp__SERVER__NAME`, and some providers put `functions.` in front of every name.
    let own_name = tool.rsplit("__").next().and_then(|name| name.rsplit('.').next()).unwrap_or(tool);
    let name = own_name.to_ascii_lowercase().replace(['_', '-'], "");
    let argument = |names: &[&str]| names.iter().find_map(|name| input.get(name).filter(|value| !value.is_null()));
    let paths: Vec<&str> = PATH_ARGUMENTS.iter().filter_map(|name| input.get(name)).flat_map(strings).collect();
    let command = argument(&["command", "cmd"]);

    let kind = match name.as_str() {
        "applypatch" | "patch" => {
            let patch = argument(&["input", "patch", "patchText", "command"]).unwrap_or(input);
            return Action::new(Edit).with_paths(paths).with_paths(strings(patch).flat_map(patched_paths));
        }
        "read" | "readfile" | "readtextfile" | "readmanyfiles" | "readmultiplefiles" | "view" | "viewfile"
        | "openfile" | "notebookread" | "getfilecontents" => Read,
        "write" | "writefile" | "writetofile" | "create" | "createfile" | "edit" | "editfile" | "multiedit"
        | "notebookedit" | "replace" | "replaceinfile" | "strreplace" | "searchreplace" => Edit,
        "grep" | "rg" | "ripgrep" | "grepsearch" | "searchfiles" | "searchfilecontent" => Search,
        "ls" | "list" | "glob" | "find" | "listdir" | "listdirectory" | "listfiles" | "filesearch" => List,
        // These give more output of a command that an earlier call started.
        "bashoutput" | "writestdin" | "readbash" => Run,
        _ if name.ends_with("skill") => Exact,
        // Anthropic's editor tool goes by several names, and says what to do in `command`.
        _ => match (command, command.and_then(Value::as_str)) {
            (_, Some("view")) if !paths.is_empty() => Read,
            (_, Some("create" | "str_replace" | "insert" | "undo_edit")) if !paths.is_empty() => Edit,
            (_, Some(line)) => return Action::command(line),
            (Some(words @ Value::Array(_)), _) => return Action::command(join_words(strings(words))),
            _ if matches!(name.as_str(), "bash" | "shell") => {
                return argument(&["input", "script"])
                    .unwrap_or(input)
                    .as_str()
                    .map_or(Action::new(Run), Action::command);
            }
            _ => Unknown,
        },
    };
    Action::new(kind).with_paths(paths)
}

/// The files that a patch in the format of `apply_patch` adds, changes, moves or deletes.
pub(super) fn patched_paths(patch: &str) -> Vec<String> {
    let headings = patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": "));
    headings
        .filter(|(verb, _)| verb.ends_with(" File") || *verb == "Move to")
        .map(|(_, path)| path.trim().to_owned())
        .collect()
}

/// The string that a value is, or the strings in it if it is an array.
fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}

/// A command line that a shell would split into these words.
fn join_words<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let is_plain = |word: &str| {
        !word.is_empty() && word.chars().all(|letter| letter.is_alphanumeric() || "-_./:=,@+".contains(letter))
    };
    let quoted =
        |word: &str| if is_plain(word) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) };
    words.map(quoted).collect::<Vec<_>>().join(" ")
}
