//! Runs the built `skillctl` on the example skills, with a home and a working folder of its own.

mod find;
mod hook;
mod hosts;
mod organise;
mod pipes;
mod savings;
mod serve;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

const SKILLS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/skills");

struct User(TempDir);

#[derive(Debug)]
struct Ran {
    code: i32,
    out: String,
    err: String,
}

impl User {
    fn new() -> Self {
        let user = Self(TempDir::new().unwrap());
        user.write("project/README", "");
        user
    }

    fn write(&self, path: &str, contents: &str) {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    /// The command with its default roots.
    fn bare(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_skillctl"));
        command.env_clear().env("HOME", self.0.path()).current_dir(self.0.path().join("project")).args(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn pipe(&self, arguments: &[&str], input: &str) -> Ran {
        run(self.bare(&["--skills", SKILLS]).args(arguments), input)
    }

    /// The output of a command that must succeed.
    fn ok(&self, arguments: &[&str]) -> String {
        let ran = self.pipe(arguments, "");
        assert_eq!(ran.code, 0, "{arguments:?}: {ran:?}");
        ran.out
    }

    /// The message of a command that must fail.
    fn fails(&self, arguments: &[&str]) -> String {
        let ran = self.pipe(arguments, "");
        assert_eq!(ran.code, 1, "{arguments:?}: {ran:?}");
        ran.err
    }
}

fn run(command: &mut Command, input: &str) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input.as_bytes()));
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), out, err }
}

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
