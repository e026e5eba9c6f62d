use serde_json::json;

use crate::{User, json_lines};

#[test]
fn groups_belong_to_their_profile_and_steer_search() {
    let user = User::new();
    user.ok(&["group", "create", "Data Work", "sql-tuning", "--description", "Tables"]);
    assert_eq!(
        user.ok(&["group", "add", "data_work", "CSV cleanup"]),
        "Data Work  Tables\n    csv-cleanup, sql-tuning\n"
    );
    assert!(user.ok(&["search", "slow SQL", "--group", "Data Work"]).starts_with("sql-tuning"));
    assert!(user.fails(&["group", "create", "Other", "nope"]).contains("no skill is named"));
    assert!(user.fails(&["group", "create", "release"]).contains("skill"));

    user.ok(&["profile", "create", "Writing"]);
    assert_eq!(user.ok(&["group"]), "");
    assert!(user.ok(&["profile", "edit", "--saver", "on"]).contains("Writing  active, groups: 0, saver: on"));
    user.ok(&["profile", "use", "default"]);
    let groups = json_lines(&user.ok(&["group", "remove", "Data Work", "sql-tuning", "--json"]));
    assert_eq!((groups.len(), &groups[0]["members"]), (1, &json!(["csv-cleanup"])));
    assert_eq!(json_lines(&user.ok(&["profile", "delete", "Writing", "--json"])).len(), 1);
}

#[test]
fn pins_are_global_or_the_projects() {
    let user = User::new();
    user.ok(&["pin", "release", "changelog"]);
    assert_eq!(user.ok(&["unpin", "release", "--project"]), "changelog  pinned\n");
    assert!(user.pipe(&["pin", "release"], "").err.contains("this project's choice comes first"));
    assert!(user.fails(&["pin", "deploy-production"]).contains("manual-only by its own file"));
    user.ok(&["pin", "--manual", "dockerfile", "changelog", "--project"]);
    assert!(user.ok(&["route", "/skill:release go"]).contains("can be loaded only by the user"));
    assert!(user.ok(&["doctor"]).contains("release: needs changelog (manual-only)"));
    assert!(!user.ok(&["search", "Dockerfile"]).contains("dockerfile"));
}

#[test]
fn dependencies_are_drawn_and_edited() {
    let user = User::new();
    let why = "Why:\nroot-cause  required: an order that is insisted on\nflaky-tests  related: under a condition\n";
    assert_eq!(user.ok(&["deps", "ci-triage"]), format!("ci-triage  (related: flaky-tests)\n└── root-cause\n\n{why}"));
    user.ok(&["deps", "root-cause", "--add", "ci-triage", "--add", "release"]);
    let tree = "ci-triage\n└── root-cause\n    ├── ci-triage  see above\n    └── release\n        └── changelog\n";
    assert_eq!(
        user.ok(&["deps", "ci-triage", "--ignore", "flaky-tests"]),
        format!("{tree}\n{}", why.replace("related: under a condition", "ignored: you chose so"))
    );
    assert!(user.ok(&["deps", "--dot"]).contains("\n  \"release\" -> \"changelog\";\n"));

    user.ok(&["deps", "ci-triage", "--reset", "flaky-tests"]);
    let reply = &json_lines(&user.pipe(&["deps", "--batch"], "{\"name\": \"ci-triage\"}").out)[0];
    assert_eq!((&reply["required"], &reply["related"]), (&json!(["root-cause"]), &json!(["flaky-tests"])));
}

/// A limit of no bytes on the size of files stands for the full disk.
#[cfg(unix)]
#[test]
fn a_full_disk_refuses_the_edit_and_keeps_the_file() {
    let user = User::new();
    let groups = user.ok(&["group", "create", "Data", "sql-tuning"]);
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_skillctl")]);
    shell.args(["group", "add", "Data", "release", "--skills", crate::SKILLS, "--home"]);
    let output = shell.arg(user.0.path().join(".pi/agent")).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("nothing was changed") && message.contains("default.json: not saved"), "{message}");
    assert_eq!((output.status.code(), user.ok(&["group"])), (Some(1), groups));
}

#[test]
fn suggested_groups_are_saved_only_when_accepted() {
    let user = User::new();
    let suggested = json_lines(&user.ok(&["group", "suggest", "--json"]));
    let skills = suggested.iter().map(|group| group["skills"].as_array().unwrap().len());
    assert_eq!((skills.sum::<usize>(), user.ok(&["group"])), (15, String::new()));
    assert!(user.fails(&["group", "suggest", "--accept", "Nope"]).contains("no suggested group"));

    user.ok(&["group", "suggest", "--accept", suggested[0]["name"].as_str().unwrap()]);
    assert_eq!(json_lines(&user.ok(&["group", "--json"]))[0]["members"], suggested[0]["skills"]);
    user.ok(&["group", "suggest", "--accept"]);
    assert_eq!(user.ok(&["list", "--ungrouped"]), "");
    assert!(!user.ok(&["profile"]).contains("narrowed"));
    assert!(user.ok(&["profile", "edit", "--narrowed", "on"]).contains("narrowed"));
}

#[test]
fn a_glob_or_a_pack_names_many_skills() {
    let user = User::new();
    let names = |arguments: &[&str]| -> Vec<_> {
        json_lines(&user.ok(&[arguments, &["--json"]].concat())).iter().map(|skill| skill["name"].clone()).collect()
    };
    user.ok(&["group", "create", "Mine", "examples"]);
    user.ok(&["group", "remove", "Mine", "[a-r]*"]);
    assert_eq!(names(&["list", "--group", "Mine"]), ["schema-migration", "sql-tuning", "test-first"]);
    assert_eq!(names(&["list", "s*", "slow"]), ["sql-tuning"]);
    assert_eq!(names(&["pin", "d*"]), ["dockerfile"], "a manual-only skill is passed over");
    assert!(user.fails(&["group", "add", "Mine", "zz-*"]).contains("no skill matches"));
    assert!(user.ok(&["deps", "release", "--add", "*e"]).contains("dockerfile"));

    assert!(user.ok(&["profile", "copy", "Default", "Second"]).contains("Second  active, groups: 1"));
}

#[test]
fn cues_are_corrected_and_tried() {
    let user = User::new();
    user.ok(&["cue", "trigger", "release", "ahoy"]);
    assert!(user.ok(&["cue", "try", "ahoy", "there"]).contains("release: trigger /ahoy/"));
    user.ok(&["cue", "mute", "release"]);
    assert_eq!(user.ok(&["route", "ahoy"]), "");
    user.ok(&["cue", "unmute", "release"]);
    user.ok(&["cue", "example", "sql-tuning", "the", "page", "crawls"]);
    user.ok(&["cue", "gate", "commit-message", "--command", "git commit"]);
    let refusal = user.fails(&["cue", "trigger", "release", "("]);
    assert!(refusal.contains("nothing was changed") && refusal.matches("triggers.release").count() == 1, "{refusal}");
    let saved = std::fs::read(user.0.path().join(".pi/agent/skill-cue.json")).unwrap();
    let expected = json!({
        "mute": [], "triggers": {"release": ["ahoy"]}, "examples": {"sql-tuning": ["the page crawls"]},
        "gates": {"commit-message": {"commands": ["git commit"]}},
    });
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&saved).unwrap(), expected);
    assert!(user.ok(&["doctor", "release"]).contains("Skills examined: 1."));
}
