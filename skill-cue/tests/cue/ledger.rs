use std::fs;
use std::path::Path;

use serde_json::json;
use skill_cue::{Cues, Gates, Ledger, Report};

use crate::host::{Chat, birds, dictated, settings};

fn chat(folder: &Path) -> Chat {
    let library = birds();
    let cues = Cues::new(&settings(json!({ "triggers": { "emu": ["private"] } })), &library);
    Chat::new(dictated(&library), &cues.ledger(Ledger::new(folder)))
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
    let gates = Gates::new(&settings(json!({ "gates": { "dove": ["write"] } })), &birds()).ledger(Ledger::new(&folder));
    Chat::new(dictated(&birds()), &gates).attempt("write");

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
fn writers_with_their_own_handles_lose_nothing_across_a_rotation() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("events.jsonl"), " ".repeat((2 << 20) - 30_000) + "\n").unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut chat = chat(folder.path());
                (0..250).for_each(|_| drop(chat.say("auk!")));
            });
        }
    });
    let report = report(folder.path());
    assert_eq!((report.skills[0].cues, report.damaged_lines), (1000, 0));
    assert!(fs::metadata(folder.path().join("events.jsonl")).unwrap().len() < 100_000);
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
