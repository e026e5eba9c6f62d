//! What each edit does, and what the settings then mean as a scope.

use serde_json::json;
use skill_core::{Library, MemoryCatalog, Scope, Skill, Visibility};
use skill_scope::{Edit, Error, Level, Settings, Store, check_group_name};

use crate::{add_members, create_group, create_profile, set_limit, strings};

fn apply(store: &Store, edit: serde_json::Value) -> Result<Settings, Error> {
    store.apply(&serde_json::from_value::<Edit>(edit).unwrap())
}

#[test]
fn the_scope_is_every_skill_until_a_group_is_active_or_the_profile_is_narrowed() {
    let store = Store::in_memory();
    assert_eq!(store.load().preferred(None), None);
    store.apply(&create_group("default", "Docs")).unwrap();
    let settings = store.apply(&create_group("default", "Ops")).unwrap();
    assert_eq!(settings.preferred(None), None);
    assert_eq!(settings.preferred(Some("docs")), Some(vec![]));

    store.apply(&add_members("default", "docs", &["pdf", "not-installed"])).unwrap();
    let settings = store.apply(&add_members("default", "OPS", &["deploy", "pdf"])).unwrap();
    assert_eq!(settings.preferred(Some("docs")).unwrap(), ["not-installed", "pdf"]);
    assert_eq!(settings.preferred(None), None);

    let settings = apply(&store, json!({"type": "update_profile", "profile": "default", "narrowed": true})).unwrap();
    assert_eq!(settings.preferred(None).unwrap(), ["deploy", "not-installed", "pdf"]);

    let settings = apply(&store, json!({"type": "delete_group", "profile": "default", "group": "docs"})).unwrap();
    assert_eq!(settings.preferred(Some("docs")).unwrap(), ["deploy", "pdf"]);
    assert_eq!(json!(settings.active().memberships), json!({"deploy": ["ops"], "pdf": ["ops"]}));
}

#[test]
fn a_renamed_group_keeps_its_id_and_members() {
    let store = Store::in_memory();
    store.apply(&create_group("default", "Docs")).unwrap();
    store.apply(&add_members("default", "docs", &["pdf"])).unwrap();
    let rename = json!({"type": "update_group", "profile": "default", "group": "docs", "name": "Résumé & CV"});
    let settings = apply(&store, rename).unwrap();
    for typed in ["R_sum_CV", "résumé_&_cv", "Résumé & CV"] {
        assert_eq!(settings.active().find_group(typed).unwrap().id, "docs");
    }
    assert_eq!(settings.active().find_group("docs"), None);
    assert_eq!(settings.active().members("docs").collect::<Vec<_>>(), ["pdf"]);
    assert_eq!(store.apply(&create_group("default", "Docs")).unwrap().active().groups[1].id, "docs-2");
}

#[test]
fn profiles_are_created_switched_and_deleted() {
    let store = Store::in_memory();
    assert_eq!(store.apply(&create_profile("Night Shift")).unwrap().active().id, "night-shift");
    let settings = apply(&store, json!({"type": "set_saver", "profile": "default", "on": true})).unwrap();
    assert!(!settings.active().saver);
    assert!(settings.clone().with_active("default").active().saver);
    assert_eq!(settings.clone().with_active("gone"), settings);
    assert_eq!(settings.find_profile("night_shift").unwrap().name, "Night Shift");

    assert!(apply(&store, json!({"type": "switch_profile", "profile": "Default"})).unwrap().active().saver);
    let settings = apply(&store, json!({"type": "delete_profile", "profile": "default"})).unwrap();
    assert_eq!((settings.active().id.as_str(), settings.profiles().len()), ("night-shift", 1));
    let last = apply(&store, json!({"type": "delete_profile", "profile": "night-shift"}));
    assert!(matches!(last, Err(Error::LastProfile)));
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let store = Store::in_memory();
    let before = store.apply(&create_group("default", "Deep Work")).unwrap();
    let profile = || "default".to_owned();
    for (edit, reason) in [
        (create_group("default", "deep_work"), "also typed as deep_work"),
        (create_group("default", "  "), "is empty"),
        (create_group("default", "a\u{1b}[2J"), "control character"),
        (create_group("default", "研究"), "needs a letter"),
        (create_group("default", &"x".repeat(129)), "limit of 128"),
        (create_group("../default", "Other"), "no profile"),
        (create_profile("DEFAULT"), "is taken"),
        (Edit::CopyProfile { profile: profile(), name: "default".into() }, "is taken"),
        (add_members("default", "nowhere", &["pdf"]), "no group"),
        (add_members("default", "deep-work", &["pdf", ""]), "is empty"),
        (set_limit("default", 241), "0 to 240"),
        (Edit::SetAutoload { profile: profile(), skill: "a".into(), dependency: "a".into(), on: true }, "itself"),
        (Edit::ResetVisibility { skills: None, level: Level::Project }, "not a project"),
    ] {
        let message = store.apply(&edit).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
        assert_eq!(store.load(), before);
    }
}

#[test]
fn a_group_may_not_be_named_like_a_skill_or_a_command() {
    let library = Library::new(MemoryCatalog::from_iter([(Skill::new("research", ""), "")])).unwrap();
    let check = |name, alias| check_group_name(name, alias, &library, &["/model", "new"]).map_err(|e| e.to_string());
    assert!(check("Research", false).unwrap_err().contains("the skill \"research\""));
    assert!(check("Model", true).unwrap_err().contains("the command /model"));
    assert_eq!(check("Model", false), Ok(()));
    assert_eq!(check("Deep Research", true), Ok(()));
}

#[test]
fn a_project_pin_wins_over_a_global_one() {
    let everywhere = Store::in_memory();
    let project = everywhere.clone().with_project("/survey/");
    let set = |skills: &[&str], visibility, level| {
        project.apply(&Edit::SetVisibility { skills: strings(skills), visibility, level }).unwrap()
    };
    let seen = |store: &Store| ["a", "b", "c"].map(|name| store.load().visibility(&Skill::new(name, "")));
    use Visibility::{Manual, Pinned, Searchable};

    set(&["a", "b"], Pinned, Level::Global);
    set(&["c"], Manual, Level::Project);
    let settings = set(&["b"], Searchable, Level::Project);
    assert_eq!(seen(&project), [Pinned, Searchable, Manual]);
    assert_eq!(seen(&everywhere), [Pinned, Pinned, Searchable]);
    assert_eq!(settings.visibility(&Skill::new("a", "").with_manual(true)), Manual);
    assert_eq!(json!(settings.pins())["project_folder"], "/survey");

    assert!(!set(&["d"], Searchable, Level::Project).pins().names(Level::Project).any(|name| name == "d"));
    project.apply(&Edit::ResetVisibility { skills: Some(strings(&["a"])), level: Level::Global }).unwrap();
    project.apply(&Edit::ResetVisibility { skills: None, level: Level::Project }).unwrap();
    assert_eq!(seen(&project), [Searchable, Pinned, Searchable]);
}

#[test]
fn a_use_counts_once_for_each_edit() {
    let store = Store::in_memory();
    store.apply(&Edit::CountUses { skills: strings(&["a", "b", "a"]) }).unwrap();
    let settings = store.apply(&Edit::CountUses { skills: strings(&["a"]) }).unwrap();
    assert_eq!(json!(settings)["usage"], json!({"a": 2, "b": 1}));
}

#[test]
fn a_copy_of_a_profile_has_its_groups_and_goes_its_own_way() {
    let store = Store::in_memory();
    store.apply_all(&[create_group("default", "Docs"), add_members("default", "docs", &["pdf"])]).unwrap();
    let settings = store.apply(&Edit::CopyProfile { profile: "Default".into(), name: "Night Shift".into() }).unwrap();
    assert_eq!((&*settings.active().id, settings.preferred(None)), ("night-shift", None));

    let settings = store.apply(&add_members("night-shift", "docs", &["slides"])).unwrap();
    assert_eq!(settings.preferred(Some("docs")).unwrap(), ["pdf", "slides"]);
    assert_eq!(settings.with_active("default").preferred(Some("docs")).unwrap(), ["pdf"]);
}
