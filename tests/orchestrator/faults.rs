use skill_orchestrator::{Builder, Orchestrator, Outcome};
use tempfile::tempdir;

use crate::{builder, listed, load, search, write};

#[test]
fn a_skill_is_loaded_as_it_is_now() {
    let root = tempdir().unwrap();
    let save = |body: &str| write(root.path(), "notes/SKILL.md", &format!("---\ndescription: Tidy notes\n---\n{body}"));
    save("First steps.");
    let mut chat = Orchestrator::builder().skills_dir(root.path()).build().unwrap().conversation();
    assert!(load(&mut chat, "notes").text.contains("First steps."));
    save("Other steps.");
    assert!(load(&mut chat, "notes").text.contains("Other steps."));

    std::fs::remove_dir_all(root.path().join("notes")).unwrap();
    assert_eq!(listed(&search(&mut chat, "tidy notes")), ["notes"]);
    let gone = load(&mut chat, "notes");
    assert!(gone.is_error && !gone.text.contains("SKILL.md"), "{}", gone.text);
    assert!(chat.take_diagnostics()[0].to_string().contains("notes/SKILL.md"), "only the user gets the cause");
    assert!(chat.on_prompt("[[skill:notes]]").refusal.unwrap().contains("cannot be read"));

    assert!(chat.orchestrator().has_changed());
    chat.move_to(&chat.orchestrator().reload().unwrap());
    assert!(!chat.orchestrator().has_changed() && chat.orchestrator().library().is_empty());
}

#[test]
fn a_home_that_cannot_be_written_refuses_edits_and_spoils_no_turn() {
    let root = tempdir().unwrap();
    write(root.path(), "home", "a file where the folder should be");
    let mut chat = builder().home(root.path().join("home")).build().unwrap().conversation();
    let turn = chat.on_prompt("slim down this Dockerfile, and [[skill:changelog]]");
    assert!(turn.note.unwrap().contains("dockerfile") && turn.attachment.is_some());
    assert!(!chat.take_diagnostics().is_empty());

    let Some(Outcome::Refuse { reason }) = chat.command("/token-saver on") else { panic!("not refused") };
    assert!(reason.contains("home"), "{reason}");
    assert_eq!(chat.tools().len(), 2);
}

#[test]
fn corrupt_settings_are_reported_and_kept_while_search_goes_on() {
    let home = tempdir().unwrap();
    let files = ["skill-manager.json", "skill-cue.json", "config/skill-gate.json"];
    files.iter().for_each(|file| write(home.path(), file, "{\n\"torn"));
    let mut chat = builder().home(home.path()).build().unwrap().conversation();
    assert_eq!(chat.orchestrator().diagnostics().map(|diagnostic| diagnostic.line).collect::<Vec<_>>(), [Some(2); 3]);
    assert_eq!(listed(&search(&mut chat, "slow SQL"))[0], "sql-tuning");
    chat.command("/token-saver on");
    assert!(files.iter().all(|file| std::fs::read(home.path().join(file)).unwrap() == b"{\n\"torn"));
}

/// The threads are a rayon pool's, and all ask for the index at once.
#[test]
fn sixteen_threads_share_one_orchestrator() {
    let home = tempdir().unwrap();
    let orchestrator = builder().home(home.path()).build().unwrap();
    let talk = |_: rayon::BroadcastContext<'_>| {
        let mut chat = orchestrator.conversation();
        let turn = chat.on_prompt("slim down this Dockerfile, and [[skill:release]]");
        (turn, search(&mut chat, "flaky test"), load(&mut chat, "ci-triage"), chat.take_diagnostics())
    };
    let answers = rayon::ThreadPoolBuilder::new().num_threads(16).build().unwrap().broadcast(talk);
    assert!(answers.iter().all(|answer| *answer == answers[0] && answer.3.is_empty()));

    let report = orchestrator.report().unwrap();
    assert_eq!(report.skills.iter().find(|row| row.name == "ci-triage").unwrap().loads, 16);
    assert_eq!(orchestrator.reload().unwrap().settings().usage()["release"], 16);
}

#[test]
fn a_cache_that_is_absent_torn_or_unwritable_changes_no_answer() {
    let (root, home) = (tempdir().unwrap(), tempdir().unwrap());
    (0..100).for_each(|n| write(root.path(), &format!("s{n}/SKILL.md"), &format!("---\ndescription: Job {n}\n---")));
    let builder = builder().skills_dir(root.path()).home(home.path()).ledger(false);
    let answer = |builder: &Builder| {
        let mut chat = builder.clone().build().unwrap().conversation();
        (chat.on_prompt("slim down this Dockerfile"), search(&mut chat, "job 7"), chat.take_diagnostics())
    };
    let uncached = answer(&builder.clone().cache(false));
    assert_eq!(home.path().read_dir().unwrap().count(), 0);

    let folder = home.path().join("cache/skill-orchestrator");
    assert_eq!([answer(&builder), answer(&builder)], [uncached.clone(), uncached.clone()]);
    folder.read_dir().unwrap().for_each(|file| std::fs::write(file.unwrap().path(), "torn").unwrap());
    assert_eq!(answer(&builder), uncached);
    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::write(&folder, "a file where the folder should be").unwrap();
    assert_eq!(answer(&builder), uncached);
}
