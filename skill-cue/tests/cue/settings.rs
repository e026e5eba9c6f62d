use std::fs;

use serde_json::{Value, json};
use skill_cue::{ReadBeforeUse, Settings};

use crate::host::settings;

fn merged(mut settings: Settings, json: Value) -> (Settings, Vec<String>) {
    let faults = settings.merge(json.as_object().unwrap());
    (settings, faults.iter().map(ToString::to_string).collect())
}

#[test]
fn a_project_only_adds() {
    let folder = tempfile::tempdir().unwrap();
    let files = ["own", "project", "absent"].map(|name| folder.path().join(name));
    let own = r#"{ "maxSkills": 2.9, "mute": ["a"], "gates": { "z": ["write"], "b": { "tools": ["write"] } } }"#;
    fs::write(&files[0], format!("\u{feff}{own}\r\n")).unwrap();
    let project = json!({
        "enabled": false, "threshold": 0.9, "mute": [], "gates": { "b": ["bash"] },
        "triggers": { "c": ["fast", "(?=slow)"] }, "examples": { "d": "a prompt" },
    });
    fs::write(&files[1], project.to_string()).unwrap();

    let (loaded, faults) = Settings::load(&files);
    let mut expected = Settings::default();
    (expected.max_skills, expected.mute) = (2, vec!["a".into()]);
    expected.gates = [("z", "write"), ("b", "write"), ("b", "bash")].map(|(a, b)| ReadBeforeUse::new(a, [b])).into();
    expected.triggers.push(("c".into(), "fast".parse().unwrap()));
    expected.examples.insert("d".into(), vec!["a prompt".into()]);
    let public = |it: Settings| (it.enabled, it.max_skills, it.threshold, it.mute, it.gates, it.triggers, it.examples);
    assert_eq!(public(loaded), public(expected));
    assert!(faults.len() == 3 && faults.iter().all(|fault| fault.file.as_ref() == Some(&files[1])), "{faults:?}");
}

#[test]
fn a_mute_outlives_a_slip_in_its_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in [
        r#"{ "mute": ["a", "ship",], "triggers": { "other": ["x"] } }"#,
        "{ // ours\n mute: ['ship'] }",
        r#"{ "mute": ["a" "ship"]"#,
        r#"{ "mute": ["ship"], "mute": ["a"] }"#,
        r#"{ "muted": ["ship"] }"#,
        r#"{ "mute": { "ship": true } }"#,
        r#"{ "mute": "a, ship" }"#,
    ] {
        fs::write(&file, text).unwrap();
        let mute = Settings::load([&file]).0.mute;
        assert!(mute.contains(&"ship".into()) && !mute.contains(&"other".into()), "{text}: {mute:?}");
    }
}

#[test]
fn an_invalid_value_keeps_the_earlier_one_and_names_its_key() {
    let earlier = settings(json!({ "maxSkills": 5, "threshold": 0.6, "mute": ["a"] }));
    let invalid = json!([
        ["enabled", "no"],
        ["verbose", 1],
        ["maxSkills", 0],
        ["maxSkills", 11],
        ["maxSkills", "3"],
        ["threshold", 0],
        ["threshold", 1],
        ["mute", {}],
        ["triggers", []],
        ["gates", "a"],
        ["examples", 1],
        ["max_skills", 2],
    ]);
    for pair in invalid.as_array().unwrap() {
        let key = pair[0].as_str().unwrap();
        let (after, faults) = merged(earlier.clone(), json!({ key: pair[1] }));
        assert_eq!(after, earlier);
        assert!(matches!(&faults[..], [fault] if fault.starts_with(&format!("`{key}`"))), "{faults:?}");
    }
}

#[test]
fn slips_are_pointed_out_and_other_keys_are_not() {
    let json = json!({ "muted": [], "treshold": 0.9, "escalate": {}, "triggers": { "a": ["/foo/i", "/usr/bin/"] } });
    let (settings, faults) = merged(Settings::default(), json);
    assert_eq!((faults.len(), settings.triggers.len()), (3, 1), "{faults:?}");
    assert!(["write `mute`", "write `threshold`", "slashes"].iter().all(|hint| faults.concat().contains(hint)));
}

#[test]
fn a_bad_pattern_is_dropped_alone() {
    let patterns = json!(["(", "good", "[z-a]", "(?=", 7, "", "\u{8}word", "a".repeat(1001)]);
    let (after, faults) = merged(Settings::default(), json!({ "triggers": { "a": patterns } }));
    assert_eq!(after.triggers, [("a".into(), "good".parse().unwrap())]);
    assert_eq!(faults.len(), 6, "{faults:?}");
    assert!(faults.iter().all(|fault| fault.starts_with("`triggers.a`")));
}

#[test]
fn what_is_past_a_limit_is_left_out_and_the_limit_is_named() {
    let many = |value: Value| Value::Object((0..2000).map(|at| (at.to_string(), value.clone())).collect());
    let json =
        json!({ "triggers": many(json!("a")), "gates": many(json!("a")), "examples": many(json!("a".repeat(999))) });
    let (after, faults) = merged(Settings::default(), json);
    assert_eq!((after.triggers.len(), after.gates.len(), after.examples.len()), (256, 100, 1046));
    assert!(faults.len() == 3 && faults.iter().all(|fault| fault.contains("limit of")), "{faults:?}");
    assert_eq!(merged(Settings::default(), json!({ "triggers": many(json!("(")) })).1.len(), 21);
}
