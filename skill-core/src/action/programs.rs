//! Works out what each simple command of a command line does.

use super::ActionKind::{self, Edit, List, Read, Run, Search};
use super::Step;
use super::shell::{self, Command};
use super::tools::patched_paths;
use super::wrappers::{Unwrapped, unwrap};

/// How many shells within shells are followed. The limit keeps the time linear and the stack small on any input.
const DEEPEST: usize = 8;

pub(super) fn steps(line: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    add_line(line, 0, &mut steps);
    steps
}

fn add_line(line: &str, depth: usize, steps: &mut Vec<Step>) {
    // The index of the step whose output is being piped along, if there is one.
    let mut source: Option<usize> = None;
    for command in shell::split(line) {
        for inner in command.substitutions.iter().filter(|_| depth < DEEPEST) {
            let start = steps.len();
            add_line(inner, depth + 1, steps);
            // What a substitution prints becomes an argument, and is not shown.
            steps[start..].iter_mut().for_each(|step| step.kind = step.kind.filter(|&kind| kind == Edit));
        }
        let start = steps.len();
        match unwrap(&command.words) {
            Unwrapped::Line(inner) if depth < DEEPEST => add_line(&inner, depth + 1, steps),
            Unwrapped::Line(_) => steps.push(Step { words: command.words.clone(), kind: Some(Run), paths: Vec::new() }),
            Unwrapped::Program(words) if words.is_empty() => {}
            Unwrapped::Program(words) => {
                let (kind, paths) = classify(&words, &command);
                let mut step = Step { words, kind, paths };
                if let Some(source) = source.and_then(|index| steps.get_mut(index)) {
                    join_pipe(source, &mut step, &command);
                }
                steps.push(step);
            }
        }
        let has_own_output = steps.get(start).is_some_and(|step| step.kind.is_some());
        source = command.is_piped.then(|| source.filter(|_| !has_own_output).unwrap_or(start));
    }
}

/// Adjusts two steps for the pipe between them: only the end of a pipeline is shown.
fn join_pipe(source: &mut Step, step: &mut Step, command: &Command) {
    let is_given_files = command.words.iter().any(|word| word == "xargs");
    let program = step.words[0].as_str();
    if program == "tee" && source.kind.is_some() && source.kind != Some(Read) {
        // It keeps a copy of a command's output, which is no edit of the project.
        (step.kind, step.paths) = (None, Vec::new());
    } else if is_given_files || !step.paths.is_empty() || step.kind == Some(Run) && !matches!(program, "sort" | "uniq")
    {
        source.kind = source.kind.filter(|&kind| kind == Run || kind == Edit);
    } else if step.kind == Some(Search) && source.kind == Some(Read) {
        (source.kind, step.kind) = (Some(Search), None);
    } else if source.kind.is_some() {
        // It only picks among the source's lines.
        step.kind = None;
    }
}

/// What one program does, and to which paths.
fn classify(words: &[String], command: &Command) -> (Option<ActionKind>, Vec<String>) {
    let program = words[0].to_ascii_lowercase();
    let arguments = &words[1..];
    let has = |options: &[&str]| arguments.iter().any(|word| options.contains(&word.as_str()));
    let edits_in_place =
        || arguments.iter().any(|word| ["-i", "-pi", "--in-place"].iter().any(|flag| word.starts_with(flag)));
    // Programs such as `sed` and `grep` take a script or a pattern first, unless an option gave it.
    let after_script =
        |valued| operands(arguments, valued).into_iter().skip(usize::from(!has(&["-e", "-f"]))).collect();
    let written = command.output_file.as_ref().filter(|file| !file.starts_with("/dev/"));

    let (kind, mut paths): (ActionKind, Vec<String>) = match program.as_str() {
        "cat" | "echo" | "printf" if written.is_some() => (Edit, written.into_iter().cloned().collect()),
        "cd" | "pushd" | "popd" | "export" | "set" | "true" | "echo" | "printf" | "sleep" | "for" | "done" | "fi"
        | "}" => {
            return (None, Vec::new());
        }
        "apply_patch" | "applypatch" => (Edit, patched_paths(arguments.first().unwrap_or(&command.here_document))),
        "sed" | "perl" if edits_in_place() => (Edit, after_script("-e -f")),
        "tee" | "set-content" | "add-content" => (Edit, operands(arguments, "-Value")),
        "sed" | "awk" => (Read, after_script("-e -f -F -v")),
        "head" | "tail" => (Read, operands(arguments, "-n -c")),
        "cat" | "nl" | "tac" | "bat" | "batcat" | "less" | "more" | "zcat" | "type" | "gc" | "get-content" | "xxd"
        | "hexdump" | "od" | "base64" => (Read, operands(arguments, "")),
        "rg" if has(&["--files"]) => (List, operands(arguments, SEARCH_OPTIONS)),
        "grep" | "egrep" | "fgrep" | "rg" | "ag" | "ack" | "ugrep" | "findstr" | "select-string" => {
            (Search, after_script(SEARCH_OPTIONS))
        }
        "find" => return classify_find(arguments, command),
        "ls" | "dir" | "tree" | "eza" | "gci" | "get-childitem" => (List, operands(arguments, "-I -L -P")),
        "fd" | "fdfind" => (List, Vec::new()),
        "git" => classify_git(arguments),
        _ => (Run, Vec::new()),
    };
    if matches!(kind, Read | Search) {
        paths.extend(command.input_file.clone());
    }
    (Some(kind), paths)
}

/// The options of `grep` and its like that take the next word as their value.
const SEARCH_OPTIONS: &str = "-e -f -A -B -C -m -g --glob -t --type -T --include --exclude --exclude-dir";

fn classify_find(arguments: &[String], command: &Command) -> (Option<ActionKind>, Vec<String>) {
    let started = arguments.iter().position(|word| word == "-exec").map(|at| &arguments[at + 1..]);
    match started {
        Some(words) if words.first().is_some_and(|program| !program.eq_ignore_ascii_case("find")) => {
            (classify(words, command).0, Vec::new())
        }
        _ => (Some(List), arguments.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).cloned().collect()),
    }
}

fn classify_git(arguments: &[String]) -> (ActionKind, Vec<String>) {
    let Some((subcommand, arguments)) = arguments.split_first() else { return (Run, Vec::new()) };
    let mut operands = operands(arguments, "-L");
    // Git names a file at some revision as `REVISION:PATH`.
    let at_revisions: Vec<String> =
        operands.iter().filter_map(|word| Some(word.split_once(':')?.1.to_owned())).collect();
    match subcommand.as_str() {
        "show" if !at_revisions.is_empty() => (Read, at_revisions),
        "cat-file" => (Read, at_revisions),
        "blame" => (Read, operands.pop().into_iter().collect()),
        "grep" => (Search, Vec::new()),
        "ls-files" | "ls-tree" => (List, Vec::new()),
        _ => (Run, Vec::new()),
    }
}

/// The arguments that are not options, their values or counts. `valued` lists the options that take a value.
fn operands(arguments: &[String], valued: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if word.starts_with('-') && valued.split(' ').any(|option| option == word) {
            words.next();
        } else if !word.is_empty() && !word.starts_with(['-', '+']) && word != "{}" {
            found.push(word.clone());
        }
    }
    found
}
