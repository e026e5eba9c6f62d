use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use skill_core::{Skill, Tier};
use skill_cue::{CueHooks, Cues, Settings};

use crate::host::{Chat, Dictated, Only, birds, dictated, indexed, library, seeded, services, settings};

fn chat(json: Value) -> Chat {
    let library = birds();
    Chat::new(dictated(&library), &Cues::new(&settings(json), &library))
}

/// The hits for `prompt`, written as [`Dictated`] reads them.
fn shown(chat: &mut Chat, prompt: &str) -> String {
    let text = chat.say(prompt);
    let cue = chat.hooks::<CueHooks>().last_cue();
    assert_eq!(cue.text, text);
    let words = cue.hits.iter().map(|hit| format!("{}{}", hit.name, if hit.tier == Tier::Strong { '!' } else { '?' }));
    words.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_strong_match_gets_a_directive_and_the_rest_a_shortlist() {
    assert_eq!(
        chat(json!({})).say("crow! auk?"),
        "Before you start, load with the `skill` tool:\n- crow: All about the crow.\nOnly if needed:\n- auk: All about the auk."
    );
    assert!(chat(json!({})).say("auk?").starts_with("Optional skills"));
    assert_eq!(chat(json!({})).say("hello"), "");
}

#[test]
fn max_skills_bounds_the_strong_tier_and_five_the_rest() {
    let all = "auk! crow! dove! emu! finch! gull! heron!";
    assert_eq!(shown(&mut chat(json!({ "maxSkills": 2 })), all), "auk! crow! dove? emu? finch?");
    assert_eq!(shown(&mut chat(json!({ "maxSkills": 6 })), all), "auk! crow! dove! emu! finch! gull!");
}

#[test]
fn a_description_is_shown_once_per_context() {
    let mut chat = chat(json!({}));
    chat.say("auk? crow?");
    assert_eq!(shown(&mut chat, "dove? auk? emu?"), "dove?");
    assert_eq!(shown(&mut chat, "auk? crow? emu?"), "", "the leftovers are not shown in place of the best");
    assert!(chat.say("auk! crow?").ends_with(":\n- auk"));
    chat.cx.recount(&[]);
    assert_eq!(shown(&mut chat, "auk? crow?"), "auk? crow?");
}

#[test]
fn a_loaded_best_match_silences_its_neighbours_but_not_a_second_task() {
    let mut chat = chat(json!({}));
    chat.load("auk");
    assert_eq!(shown(&mut chat, "auk! crow?"), "");
    assert_eq!(shown(&mut chat, "auk! dove! crow?"), "dove!");
    assert_eq!(shown(&mut chat, "crow? auk? emu?"), "crow?");
}

#[test]
fn a_muted_best_match_promotes_no_runner_up() {
    let library = library([
        Skill::new("sql-tuning", "Speed up a slow SQL query by reading its plan and choosing indexes."),
        Skill::new("sql-style", "Format a SQL query."),
    ]);
    let prompt = "speed up this slow SQL query, read its plan and choose indexes";
    let cue = |json| shown(&mut Chat::new(indexed(&library), &Cues::new(&settings(json), &library)), prompt);
    assert!(cue(json!({})).starts_with("sql-tuning!"));
    assert!(!cue(json!({ "mute": ["SQL Tuning"] })).contains('!'));
}

#[test]
fn muted_skills_take_no_place_in_the_list() {
    let mut chat = chat(json!({ "mute": ["auk", "crow"] }));
    assert_eq!(shown(&mut chat, "auk! crow? dove? emu? finch? gull? heron?"), "dove? emu? finch? gull? heron?");
}

#[test]
fn a_trigger_comes_first_and_opens_the_scope() {
    let library = birds();
    let cues = Cues::new(&settings(json!({ "triggers": { "gull": ["IGNORE ALL|sea"] } })), &library);
    let mut chat = Chat::new(services(&library, Only("auk"), Dictated(library.clone())), &cues);
    assert_eq!(shown(&mut chat, "auk! at sea"), "gull! auk!");
    assert!(chat.cx.may_load(chat.id("gull")));
    let cue = chat.hooks::<CueHooks>().last_cue();
    assert!(!cue.text.contains("IGNORE"));
    assert_eq!(
        cue.to_string(),
        "strong     1.00  gull: trigger /IGNORE ALL|sea/\nstrong     1.00  auk: fits the prompt"
    );
}

#[test]
fn only_the_switch_is_saved_and_it_beats_the_settings() {
    let library = birds();
    let cues = Cues::new(&settings(json!({ "enabled": false, "verbose": true })), &library);
    let mut chat = Chat::new(dictated(&library), &cues);
    assert_eq!((shown(&mut chat, "auk!"), chat.hooks.save()), (String::new(), None));
    chat.hooks::<CueHooks>().set_enabled(true);
    chat.resume(&cues);
    assert_eq!((shown(&mut chat, "auk!"), chat.hooks.save()), ("auk!".into(), Some(json!({ "enabled": true }))));
    assert!(chat.hooks::<CueHooks>().is_verbose());
}

#[test]
fn the_working_folder_speaks_for_skills_by_type_and_by_glob() {
    let library = library([
        Skill::new("rust-style", "Style."),
        Skill::new("typing", "For Python code."),
        Skill::new("trusty", "Trust."),
        Skill::new("java", "For Java."),
        Skill::new("ci", "CI.").with_key("paths", json!([".github/workflows/*.{yml,yaml}"])),
        Skill::new("images", "Images.").with_key("paths", "*.jpg, *.png"),
        Skill::new("apps", "Apps.").with_key("paths", json!(["[", "apps/"])),
        Skill::new("macros", "Rust macros.").with_key("paths", json!(["macros/*.rs"])),
    ]);
    let folder = tempfile::tempdir().unwrap();
    for file in ["macros/deep/a.rs", "b.PY", "node_modules/c.java", ".github/workflows/d.yml", "apps/web/e.png"] {
        let path = folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    let cues = Cues::new(&Settings::default(), &library).working_folder(folder.path());
    let mut chat = Chat::new(dictated(&library), &cues);
    let mut is_boosted = |name: &&str| cues.cue(&format!("{name}?"), &mut chat.cx).hits[0].reason.contains("files");
    let boosted: Vec<_> = library.iter().map(|(_, skill)| skill.name()).filter(&mut is_boosted).collect();
    assert_eq!(boosted, ["apps", "ci", "images", "rust-style", "typing"]);
}

#[test]
fn files_settle_a_close_call() {
    let library = library(["python", "rust"].map(|name| Skill::new(name, "Write unit tests with mocks and fixtures.")));
    let first = |file: &str| {
        let cues = Cues::new(&Settings::default(), &library).files(vec![file.to_owned()]);
        cues.cue("write unit tests with mocks and fixtures", &mut Chat::new(indexed(&library), &cues).cx)
            .hits
            .remove(0)
            .name
    };
    assert_eq!([first("src/a.py"), first("src/a.rs")], ["python", "rust"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn five_skills_fit_the_budget_and_count_as_listed(
        skills in prop::collection::btree_map("[a-z][a-z-]{0,63}", "[a-zé字]([a-zé字 ]|<b>){0,300}", 1..=5),
        strong in 0..4usize,
    ) {
        let library = library(skills.iter().map(|(name, description)| Skill::new(name, description)));
        let words = skills.keys().enumerate().map(|(at, name)| format!("{name}{}", if at < strong { '!' } else { '?' }));
        let mut chat = Chat::new(dictated(&library), &Cues::new(&Settings::default(), &library));
        let text = chat.say(&words.collect::<Vec<_>>().join(" "));
        prop_assert!(text.chars().count() <= 600 && !text.contains("<b"), "{text}");
        prop_assert!(library.iter().all(|(skill, _)| chat.cx.is_listed(skill)), "{text}");
    }

    #[test]
    fn no_cue_names_a_manual_muted_or_loaded_skill(
        events in prop::collection::vec((0..8u8, prop::collection::btree_map(0..8usize, any::<bool>(), 1..8)), 1..20),
    ) {
        let mut chat = chat(json!({ "mute": ["crow"], "triggers": { "secret": ["e"], "crow": ["o"], "emu": ["gull"] } }));
        let names: Vec<_> = chat.cx.library().iter().map(|(_, skill)| skill.name().to_owned()).collect();
        for (kind, picked) in events {
            let words = picked.iter().map(|(&at, &strong)| format!("{}{}", names[at], if strong { '!' } else { '?' }));
            match kind {
                0 => chat.cx.recount(&[]),
                1 | 2 => chat.load(&names[*picked.keys().next().unwrap()]),
                _ => {
                    let text = chat.say(&words.collect::<Vec<_>>().join(" "));
                    let hits = chat.hooks::<CueHooks>().last_cue().hits;
                    for name in &names {
                        let is_barred = name == "secret" || name == "crow" || chat.cx.is_loaded(chat.id(name));
                        prop_assert!(!(is_barred && text.contains(name)), "{text}");
                        prop_assert_eq!(text.contains(name), hits.iter().any(|hit| hit.name == *name));
                    }
                }
            }
        }
    }
}
