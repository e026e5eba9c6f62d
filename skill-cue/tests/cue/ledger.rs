use std::fs;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::json;
use skill_cue::{Cues, Gates, Ledger, Report};

use crate::host::{Chat, birds, dictated, settings};

const ROTATE_BYTES: usize = 2 << 20;
const FOLDER: &str = "LEDGER_TEST_FOLDER";
const CUES: &str = "LEDGER_TEST_CUES";

fn chat(folder: &Path) -> Chat {
    let library = birds();
    let cues = Cues::new(&settings(json!({ "triggers": { "emu": ["private"] } })), &library);
    Chat { ledger: Some(Ledger::new(folder)), ..Chat::new(dictated(&library), &cues) }
}

fn report(folder: &Path) -> Report {
    Ledger::new(folder).report(&birds()).unwrap()
}

#[test]
fn cues_loads_and_blocks_are_counted_and_no_prompt_is_kept() {
    let home = tempfile::tempdir().unwrap();
    let folder = home.path().join(Ledger::FOLDER_NAME);
    let mut chat = chat(&folder);
    chat.say("hello");
    assert!(!folder.exists());
    chat.say("auk! crow? private words");
    chat.load("auk");
    let gates = Gates::new(&settings(json!({ "gates": { "dove": ["write"] } })), &birds());
    Chat { ledger: Some(Ledger::new(&folder)), ..Chat::new(dictated(&birds()), &gates) }.attempt("write");

    let table = report(&folder).to_string();
    let expected = " cues  shortlists  loads  blocks  skill
    1           0      1       0  auk
    0           0      0       1  dove (never fired)
    1           0      0       0  emu
    0           1      0       0  crow (never fired)
";
    assert!(table.starts_with(expected) && table.ends_with("Never fired: 6 of 8."), "{table}");
    assert!(!fs::read_to_string(folder.join("events.jsonl")).unwrap().contains("private"));
}

#[test]
fn a_torn_line_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let old = r#"{"type":"read","ts":1,"session":"s","skill":"gone\u001b"}
{"type":"error","ts":2,"session":"s","where":"route","message":"m"}
{"type":"inje"#;
    fs::write(folder.path().join("events.jsonl"), [old.as_bytes(), b"\xc3"].concat()).unwrap();
    chat(folder.path()).say("auk!");
    let report = report(folder.path());
    let rows: Vec<_> = report.skills[..2].iter().map(|row| (&*row.name, row.cues, row.loads, row.installed)).collect();
    assert_eq!((rows, report.damaged_lines), (vec![("auk", 1, 0, true), ("gone", 0, 1, false)], 1));
}

#[test]
#[ignore = "the other tests of this module run it as a process"]
fn writer() {
    let (Ok(folder), Ok(cues)) = (std::env::var(FOLDER), std::env::var(CUES)) else { return };
    let mut chat = chat(folder.as_ref());
    (0..cues.parse().unwrap()).for_each(|_: usize| drop(chat.say("auk!")));
    assert!(chat.warnings().is_empty());
}

/// This test binary as a process that records so many `cues`.
fn spawn_writer(folder: &Path, cues: usize) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", "ledger::writer"]).env(FOLDER, folder).env(CUES, cues.to_string());
    command.stdout(Stdio::null()).spawn().unwrap()
}

/// A folder whose ledger has one cue, one damaged line, and about `room` bytes to go before it is rotated.
fn nearly_full(room: usize) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let cue = r#"{"type":"inject","skill":"auk"}"#;
    fs::write(folder.path().join("events.jsonl"), format!("{cue}\n{}\n", "x".repeat(ROTATE_BYTES - room))).unwrap();
    folder
}

fn cues(folder: &Path) -> usize {
    report(folder).skills.iter().map(|row| row.cues).sum()
}

#[test]
fn processes_lose_nothing_across_a_rotation() {
    let folder = nearly_full(30_000);
    for mut writer in [250; 4].map(|cues| spawn_writer(folder.path(), cues)) {
        assert!(writer.wait().unwrap().success());
    }
    assert_eq!((cues(folder.path()), report(folder.path()).damaged_lines), (1001, 1));
    assert!(folder.path().join("events.1.jsonl").exists());
    assert!(fs::metadata(folder.path().join("events.jsonl")).unwrap().len() < 100_000);
}

#[test]
fn a_report_made_during_a_rotation_has_the_file_that_was_rotated() {
    for _ in 0..10 {
        let folder = nearly_full(3_000);
        // A long older file keeps the report busy while the other is rotated.
        fs::write(folder.path().join("events.1.jsonl"), vec![b'x'; 7 * ROTATE_BYTES]).unwrap();
        let mut writer = spawn_writer(folder.path(), 60);
        let mut before = 1;
        while writer.try_wait().unwrap().is_none() {
            let now = cues(folder.path());
            assert!(now >= before, "{now} cues after {before}");
            before = now;
        }
        assert_eq!(cues(folder.path()), 61);
    }
}

#[test]
fn a_writer_follows_a_file_that_another_process_has_replaced_with_one_as_long() {
    let folder = tempfile::tempdir().unwrap();
    let mut chat = chat(folder.path());
    chat.say("auk!");
    Ledger::new(folder.path()).purge().unwrap();
    assert!(spawn_writer(folder.path(), 1).wait().unwrap().success());
    chat.say("auk!");
    assert_eq!(cues(folder.path()), 2);
}

#[test]
fn a_killed_process_costs_at_most_its_own_line_and_leaves_no_lock() {
    for round in 0..6 {
        let folder = nearly_full(1_000);
        let mut writer = spawn_writer(folder.path(), 10_000);
        while !folder.path().join("events.lock").exists() {
            assert!(writer.try_wait().unwrap().is_none());
        }
        std::thread::sleep(Duration::from_micros(100 * round));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let before = cues(folder.path());
        chat(folder.path()).say("auk!");
        assert_eq!(cues(folder.path()), before + 1);
        assert!(report(folder.path()).damaged_lines <= 2 && folder.path().join("events.1.jsonl").exists());
    }
}

#[test]
fn a_purge_removes_both_files_and_a_writer_starts_afresh() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("events.1.jsonl"), r#"{"type":"inject","skill":"auk"}"#).unwrap();
    let mut chat = chat(folder.path());
    chat.say("auk!");
    assert_eq!(report(folder.path()).skills[0].cues, 2);
    let ledger = Ledger::new(folder.path());
    assert_eq!((ledger.purge().unwrap(), ledger.purge().unwrap()), (true, false));
    chat.say("auk!");
    assert_eq!(report(folder.path()).skills[0].cues, 1);
}

#[test]
fn a_ledger_that_cannot_be_written_is_reported_once_and_changes_no_cue() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let mut chat = chat(not_a_folder.path());
    assert!(chat.say("auk!").contains("auk"));
    assert!(chat.warnings()[0].contains("the ledger cannot be written"));
    assert!(chat.say("crow!").contains("crow") && chat.warnings().is_empty());
}
