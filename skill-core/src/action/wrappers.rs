//! Finds the real command behind wrappers, which are programs such as `sudo` that only start another.

/// How to get past one wrapper.
struct Wrapper {
    /// The words that it starts with.
    names: &'static [&'static str],
    /// Its options that take the next word as their value.
    valued: &'static str,
    /// How many other arguments come before the command, such as a time limit or a container's name.
    operands: usize,
}

const CONTAINER_OPTIONS: &str =
    "-e --env --env-file -u --user -w --workdir -v --volume -p --name --network --platform --entrypoint";

const WRAPPERS: &[Wrapper] = &[
    Wrapper { names: &["if", "then", "elif", "else", "while", "until", "do", "!", "{"], valued: "", operands: 0 },
    Wrapper { names: &["command", "builtin", "exec", "time", "nohup", "stdbuf", "busybox"], valued: "", operands: 0 },
    Wrapper { names: &["sudo", "doas", "env", "wsl"], valued: "-u -g -C -d", operands: 0 },
    Wrapper { names: &["xargs", "nice"], valued: "-I -n -P -L -d", operands: 0 },
    Wrapper { names: &["timeout", "gtimeout"], valued: "-k -s", operands: 1 },
    Wrapper {
        names: &["docker exec", "docker run", "podman exec", "podman run"],
        valued: CONTAINER_OPTIONS,
        operands: 1,
    },
    Wrapper { names: &["docker compose exec", "docker compose run"], valued: CONTAINER_OPTIONS, operands: 1 },
    Wrapper { names: &["docker-compose exec", "docker-compose run"], valued: CONTAINER_OPTIONS, operands: 1 },
    Wrapper { names: &["kubectl exec", "oc exec"], valued: "-n --namespace -c --container --context", operands: 1 },
];

/// What is left of a simple command once its wrappers are off.
pub(super) enum Unwrapped {
    /// A program and its arguments. There are no words if the command only set variables.
    Program(Vec<String>),
    /// Another command line, which was handed to a shell.
    Line(String),
}

pub(super) fn unwrap(mut words: &[String]) -> Unwrapped {
    loop {
        let assignments = words.iter().take_while(|word| is_assignment(word)).count();
        let Some((first, arguments)) = words[assignments..].split_first() else {
            return Unwrapped::Program(Vec::new());
        };
        let program = program_name(first);
        if let Some(line) = handed_to_shell(program, arguments) {
            return Unwrapped::Line(line);
        }
        match wrapped(program, arguments) {
            Some(inner) if !inner.is_empty() => words = inner,
            _ => {
                let is_git_command = program == "git" && arguments.iter().any(|word| !word.starts_with('-'));
                let arguments =
                    if is_git_command { skip_options(arguments, "-C -c --git-dir --work-tree") } else { arguments };
                return Unwrapped::Program([program.to_owned()].into_iter().chain(arguments.to_vec()).collect());
            }
        }
    }
}

/// The words of the command that a wrapper starts, if `program` is a wrapper.
fn wrapped<'a>(program: &str, arguments: &'a [String]) -> Option<&'a [String]> {
    if program == "command" && arguments.first().is_some_and(|option| option.eq_ignore_ascii_case("-v")) {
        return None;
    }
    let (wrapper, name) = WRAPPERS.iter().find_map(|wrapper| {
        let is_named = |name: &&&str| {
            let written = [program].into_iter().chain(arguments.iter().map(String::as_str)).chain([""]);
            name.starts_with(program) && name.split(' ').zip(written).all(|(expected, word)| expected == word)
        };
        Some((wrapper, wrapper.names.iter().find(is_named)?))
    })?;
    let after_options = skip_options(arguments.get(name.matches(' ').count()..)?, wrapper.valued);
    Some(skip_options(after_options.get(wrapper.operands..)?, wrapper.valued))
}

/// The command line that `program` runs, if it is a shell that is given one.
fn handed_to_shell(program: &str, arguments: &[String]) -> Option<String> {
    let after = |is_flag: fn(&str) -> bool| Some(&arguments[arguments.iter().position(|word| is_flag(word))? + 1..]);
    let words = match program {
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "fish" | "su" => {
            after(|word| word.starts_with('-') && !word.starts_with("--") && word.contains('c'))?.get(..1)?
        }
        "pwsh" | "powershell" | "cmd" => {
            after(|word| ["-command", "-c", "/c"].iter().any(|flag| word.eq_ignore_ascii_case(flag)))?
        }
        "ssh" => skip_options(arguments, "-p -i -o -l -F -J -L -R").get(1..)?,
        "eval" => arguments,
        _ => return None,
    };
    (!words.is_empty()).then(|| words.join(" "))
}

fn skip_options<'a>(mut words: &'a [String], valued: &str) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        let length = if valued.split(' ').any(|name| name == option) { 2 } else { 1 };
        words = words.get(length..).unwrap_or_default();
    }
    words
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
}

fn program_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.strip_suffix(".exe").unwrap_or(name)
}
