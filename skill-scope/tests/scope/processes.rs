//! Real processes that share one folder. Each is this test binary, running [`writer`].

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::{add_members, create_group, store};

const HOME: &str = "SCOPE_TEST_HOME";
const PREFIX: &str = "SCOPE_TEST_PREFIX";
const EDITS: usize = 200;

#[test]
#[ignore = "the other tests of this module run it as a process"]
fn writer() {
    let (Ok(home), Ok(prefix)) = (std::env::var(HOME), std::env::var(PREFIX)) else { return };
    for number in 0..EDITS {
        store(home.as_ref()).apply(&add_members("default", "all", &[&format!("{prefix}-{number}")])).unwrap();
    }
}

fn spawn_writer(home: &Path, prefix: &str) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "processes::writer"]).env(HOME, home).env(PREFIX, prefix);
    command.stdout(Stdio::null()).spawn().unwrap()
}

/// How many members there are. Fails unless every file is whole.
fn members(home: &Path) -> usize {
    let settings = store(home).load();
    assert_eq!(settings.diagnostics(), []);
    settings.active().members("all").count()
}

#[test]
fn two_processes_lose_none_of_each_others_edits() {
    let home = tempfile::tempdir().unwrap();
    store(home.path()).apply(&create_group("default", "All")).unwrap();
    for mut writer in ["a", "b"].map(|prefix| spawn_writer(home.path(), prefix)) {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!(members(home.path()), 2 * EDITS);
}

#[test]
fn a_killed_process_leaves_a_whole_file_and_no_lock() {
    let home = tempfile::tempdir().unwrap();
    store(home.path()).apply(&create_group("default", "All")).unwrap();
    for round in 0..20 {
        let before = members(home.path());
        let mut writer = spawn_writer(home.path(), &round.to_string());
        while members(home.path()) == before {
            assert!(writer.try_wait().unwrap().is_none_or(|status| status.success()));
        }
        std::thread::sleep(Duration::from_micros(150 * round));
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!(members(home.path()) > before);
    }
    store(home.path()).apply(&create_group("default", "After")).unwrap();
}
