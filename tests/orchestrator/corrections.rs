//! Correcting cues and gates by command and by hand, and asking the doctor about one skill.

use std::fs;

use serde_json::json;
use skill_orchestrator::{Conversation, ToolCall, Verdict};
use tempfile::{TempDir, tempdir};

use crate::commands::{refused, shown};
use crate::{builder, write};

const FILE: &str = "skill-cue.json";
const RED_BUILD: &str = "why is the CI build red?";

fn chat_with(file: &str) -> (TempDir, Conversation) {
    let home = tempdir().unwrap();
    write(home.path(), FILE, file);
    let chat = builder().home(home.path()).build().unwrap().conversation();
    (home, chat)
}

fn is_cued(chat: &mut Conversation, prompt: &str, skill: &str) -> bool {
    chat.try_cue(prompt).hits.iter().any(|hit| hit.name == skill)
}

#[test]
fn each_correction_is_saved_beside_what_the_user_wrote() {
    let own = r#"{"zebra": {"b": 1.50, "a": [1,2]}, "gates": {"test-first": ["write"], "Code Review": "edit"}, "mute": "release"}"#;
    let (home, mut chat) = chat_with(own);
    let answers = [
        "/cue mute c* release",
        "/cue unmute changelog",
        "/cue example sql-tuning \"The Orders page crawls\"",
        r"/cue trigger dockerfile \bWhale\b",
        "/cue gate code-review bash --command git push --path *.rs",
        "/cue gate commit-message --command git commit",
        "/cue forget test-first",
    ]
    .map(|line| format!("> {line}\n{}\n", shown(&mut chat, line)));
    let usage = refused(&mut chat, "/cue gate release");
    let file = fs::read_to_string(home.path().join(FILE)).unwrap();
    insta::assert_snapshot!(format!("{}\n{usage}\n\n{file}", answers.concat()));
}

#[test]
fn a_correction_holds_at_once_and_in_other_conversations() {
    let (_home, mut chat) = chat_with("");
    let mut other = chat.orchestrator().conversation();
    assert!(is_cued(&mut chat, RED_BUILD, "ci-triage"));
    shown(&mut chat, "/cue mute ci-triage");
    assert!(!other.on_prompt(RED_BUILD).note.unwrap_or_default().contains("ci-triage"));
    shown(&mut chat, "/cue unmute ci-*");
    assert!(shown(&mut chat, &format!("/cue try {RED_BUILD}")).contains("ci-triage"));

    let prompt = "polish the quokka ledger for the wombat board";
    assert!(!is_cued(&mut chat, prompt, "csv-cleanup"));
    shown(&mut chat, &format!("/cue example csv-cleanup {prompt}"));
    assert!(is_cued(&mut chat, prompt, "csv-cleanup"));

    shown(&mut chat, "/cue gate test-first write");
    assert_ne!(chat.before_tool(&ToolCall::new("write", json!({}))), Verdict::Allow);
    assert!(chat.orchestrator().report().unwrap().skills.iter().all(|row| row.cues == 0));
}

#[test]
fn a_hand_edit_is_noticed_at_the_next_prompt_and_keeps_the_sessions_switch() {
    let (home, mut chat) = chat_with("{}");
    write(home.path(), FILE, r#"{"triggers": {"release": ["ahoy"]}, "mute": ["ci-*"], "maxSkills": 0}"#);
    assert!(chat.on_prompt("ahoy").note.unwrap().contains("release"));
    assert!(chat.take_diagnostics()[0].cause.contains("maxSkills"));
    assert!(!is_cued(&mut chat, RED_BUILD, "ci-triage"));

    shown(&mut chat, "/cue off");
    write(home.path(), FILE, r#"{"triggers": {"dockerfile": ["ahoy"]}}"#);
    assert_eq!(chat.on_prompt("ahoy").note, None);
}

#[test]
fn a_refused_correction_leaves_the_file_as_it_was() {
    for (file, line, reason) in [
        ("{}", "/cue trigger release (", "triggers.release"),
        ("{}", "/cue gate release --path [", "glob"),
        ("{}", "/cue mute relase", "did you mean release"),
        ("{}", "/cue mute release zz-*", "No skill matches"),
        ("{ oops", "/cue mute release", "not a valid JSON object"),
        (r#"{"examples": 3}"#, "/cue example release ship it", "`examples` does not have the usual shape"),
    ] {
        let (home, mut chat) = chat_with(file);
        let refusal = refused(&mut chat, line);
        assert!(refusal.contains(reason), "{line}: {refusal}");
        assert_eq!(fs::read_to_string(home.path().join(FILE)).unwrap(), file);
    }
    assert!(refused(&mut crate::chat(), "/cue mute release").contains("set by this host"));
}

#[test]
fn corrections_that_are_made_together_are_all_kept() {
    let (home, chat) = chat_with("");
    std::thread::scope(|scope| {
        for (_, skill) in chat.context().library().iter() {
            let mut chat = chat.orchestrator().conversation();
            scope.spawn(move || shown(&mut chat, &format!("/cue mute {}", skill.name())));
        }
    });
    let saved: serde_json::Value = serde_json::from_slice(&fs::read(home.path().join(FILE)).unwrap()).unwrap();
    assert_eq!(saved["mute"].as_array().unwrap().len(), chat.context().library().len());
}

#[test]
fn the_doctor_keeps_advice_on_wording_for_whoever_asks() {
    let skills = tempdir().unwrap();
    write(skills.path(), "helper/SKILL.md", "---\ndescription: Tunes a banjo by ear.\n---\nSteps.");
    write(skills.path(), ".drafts/knots/SKILL.md", "---\ndescription: Tie knots.\n---\nSteps.");
    let mut chat = builder().skills_dir(skills.path()).build().unwrap().conversation();

    let faults = shown(&mut chat, "/skill-doctor");
    assert!(faults.starts_with("not-listed") && faults.contains("--all") && !faults.contains("helper"), "{faults}");
    assert!(shown(&mut chat, "/skill-doctor --all").contains("helper"));
    insta::assert_snapshot!(shown(&mut chat, "/skill-doctor Helper"));
    assert!(shown(&mut chat, "/skill-doctor knots").contains("starts with a dot"));
    assert!(refused(&mut chat, "/skill-doctor helpr").contains("did you mean helper"));
}

#[test]
fn unmuting_a_skill_unmutes_its_shadowed_copy_too() {
    let (home, other_root) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    write(other_root.path(), "changelog/SKILL.md", "---\ndescription: The copy that another host lists\n---\n");
    let mut chat = crate::builder().skills_dir(other_root.path()).home(home.path()).build().unwrap().conversation();
    shown(&mut chat, "/cue mute change*");
    shown(&mut chat, "/cue unmute change*");
    assert!(!fs::read_to_string(home.path().join(FILE)).unwrap().contains("changelog"));
}
