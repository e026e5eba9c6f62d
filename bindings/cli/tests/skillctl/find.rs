use serde_json::json;

use crate::{SKILLS, User, json_lines, run};

#[test]
fn list_and_search_print_for_people_and_for_programs() {
    let user = User::new();
    let skills = json_lines(&user.ok(&["list", "--json"]));
    let path = format!("{SKILLS}/deploy-production/SKILL.md");
    let manual = json!({ "name": "deploy-production", "description": "Deploy the current release to production.", "path": path, "manual": true, "pack": "examples" });
    assert!(skills.len() == 15 && skills.contains(&manual));
    assert!(user.ok(&["list"]).contains("deploy-production  manual-only\n    Deploy the"));

    assert!(user.ok(&["search", "slow", "SQL", "--explain"]).starts_with("sql-tuning  "));
    let found = &json_lines(&user.ok(&["search", "slow SQL test", "--limit", "2", "--json", "--explain"]))[0];
    assert_eq!(found["hits"].as_array().unwrap().len(), 2);
    assert!(found["hits"][0]["explanation"].to_string().to_lowercase().contains("sql"));
    assert_eq!(user.ok(&["search", "", "--json"]), "{\"hits\":[]}\n");
}

#[test]
fn exit_codes_tell_failure_from_wrong_usage() {
    let user = User::new();
    assert_eq!(user.fails(&["load", "relase"]), "skillctl: no skill is named \"relase\"; did you mean release?\n");
    assert!(user.fails(&["list", "--skills", "absent"]).contains("--skills absent"));
    for wrong in [&["search"][..], &["search", "x", "--limit", "0"], &["route", "x", "--batch"], &["frob"]] {
        assert_eq!(user.pipe(wrong, "").code, 2, "{wrong:?}");
    }
}

#[test]
fn the_default_roots_are_read_and_their_faults_counted() {
    let user = User::new();
    assert!(run(&mut user.bare(&["search", "notes"]), "").err.contains("no skills were found"));
    user.write("project/.agents/skills/notes/SKILL.md", "---\ndescription: Use when: ours\n---\n");
    user.write(".claude/skills/notes/SKILL.md", "---\ndescription: Shadowed\n---\n");
    user.write(".claude/skills/blank/SKILL.md", "");
    user.write("moved/skills/mail/SKILL.md", "---\ndescription: \"Mail \\e[2J\"\n---\n");
    let list = |flags| run(user.bare(flags).env("PI_CODING_AGENT_DIR", "~/moved"), "");
    assert_eq!(list(&["list"]).out, "mail\n    Mail [2J\nnotes\n    Use when: ours\n");
    assert!(list(&["list"]).err.starts_with("skillctl: 2 things were repaired"));
    assert!(list(&["list", "-v"]).err.contains("notes/SKILL.md:2: `description` is not valid YAML"));
}

#[test]
fn route_and_load_are_counted_unless_in_a_batch() {
    let user = User::new();
    let prompt = "slim down this Dockerfile";
    let reply = &json_lines(&user.pipe(&["route", "--batch"], &format!("{}\n", json!({ "query": prompt }))).out)[0];
    assert_eq!((&reply["hits"][0]["name"], &reply["hits"][0]["tier"]), (&json!("dockerfile"), &json!("strong")));
    assert!(!user.0.path().join(".pi/agent/skill-cue").exists());

    assert_eq!(user.ok(&["route", prompt]).trim_end(), reply["text"]);
    assert!(user.ok(&["load", "dockerfile"]).contains("\n# Dockerfile\n"));
    let first_row = || json_lines(&user.ok(&["report", "--json"]))[0]["skills"][0].clone();
    assert_eq!(
        [&first_row()["name"], &first_row()["cues"], &first_row()["loads"]],
        [&json!("dockerfile"), &json!(1), &json!(1)]
    );
    user.ok(&["report", "--purge"]);
    assert_eq!(first_row()["cues"], 0);
    assert!(user.ok(&["doctor", "--all"]).contains("no-trigger-clause"));
}

#[test]
fn eval_fails_on_a_fall_below_the_saved_baseline() {
    let user = User::new();
    user.write("project/cases.jsonl", "{\"query\": \"slim down this Dockerfile\", \"relevant\": [\"dockerfile\"]}\n");
    user.ok(&["eval", "cases.jsonl", "--save"]);
    user.ok(&["eval", "cases.jsonl"]);
    user.write(".pi/agent/skill-cue.json", "{\"mute\": [\"dockerfile\"]}");
    let ran = user.pipe(&["eval", "cases.jsonl"], "");
    assert!(ran.code == 1 && ran.out.contains("slim down") && ran.err.contains("worse than the baseline"), "{ran:?}");
}

#[test]
fn a_large_catalog_is_cached_unless_that_is_refused() {
    let user = User::new();
    (0..100)
        .for_each(|n| user.write(&format!("project/more/s{n}/SKILL.md"), &format!("---\ndescription: Job {n}\n---")));
    let cache = user.0.path().join(".pi/agent/cache/skill-orchestrator");
    let uncached = user.ok(&["--skills", "more", "--no-cache", "search", "job 7"]);
    assert!(!cache.exists());
    for _ in 0..2 {
        assert_eq!(user.ok(&["--skills", "more", "search", "job 7"]), uncached);
        assert!(cache.exists());
    }
}
