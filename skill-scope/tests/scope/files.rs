//! The files: their formats, damage to them, and the fallback folder.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use skill_core::{Scope, Skill, Visibility};
use skill_scope::{Edit, Level, ProfileUpdate, Store};
use tempfile::{TempDir, tempdir};

use crate::{add_members, contents, create_group, create_profile, store, strings};

const MANIFEST: &str = "skill-manager.json";
const PROFILE: &str = "skill-profiles/field-work.json";
const PINS: &str = "config/skill-gate.json";
const USAGE: &str = "config/skill-gate-analytics.json";

/// A copy of the files as `pi-skill-orchestrator` and `pi-skill-gate` lay them out.
fn fixtures() -> TempDir {
    copy_of("fixtures")
}

fn copy_of(folder: &str) -> TempDir {
    let home = tempdir().unwrap();
    for (path, bytes) in contents(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scope").join(folder)) {
        let path = home.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    home
}

fn read(home: &TempDir, file: &str) -> Value {
    serde_json::from_slice(&fs::read(home.path().join(file)).unwrap()).unwrap()
}

fn rewrite(home: &TempDir, file: &str, change: impl FnOnce(&mut Value)) -> Value {
    let mut document = read(home, file);
    change(&mut document);
    fs::write(home.path().join(file), format!("{document:#}")).unwrap();
    document
}

fn pin(skill: &str, level: Level) -> Edit {
    Edit::SetVisibility { skills: strings(&[skill]), visibility: Visibility::Pinned, level }
}

#[test]
fn the_files_of_the_pi_extensions_open() {
    let home = fixtures();
    let settings = store(home.path()).with_project("/survey").load();
    let expected = json!({
        "id": "field-work", "name": "Field Work", "token": "Field_Work", "description": "Surveys",
        "groups": [
            {"id": "maps", "name": "Maps & Charts", "token": "Maps_Charts", "description": "Drawing the terrain", "alias": true},
            {"id": "notes", "name": "Notes", "token": "Notes", "description": "", "alias": false},
        ],
        "memberships": {"contours": ["maps"], "logbook": ["notes", "maps"]},
        "autoload": {"contours": ["units"]},
        "ignored": {"logbook": ["contours"]},
        "narrowed": true, "description_limit": 80, "saver": true, "lower_effort": false, "keep_history": false,
    });
    assert_eq!(json!(settings.active()), expected);
    assert_eq!(settings.visibility(&Skill::new("contours", "")), Visibility::Pinned);
    assert_eq!(settings.visibility(&Skill::new("logbook", "")), Visibility::Searchable);
    assert_eq!((settings.usage()["logbook"], settings.diagnostics()), (3, &[][..]));
}

#[test]
fn the_first_edit_writes_a_whole_profile_and_reading_writes_nothing() {
    let home = tempdir().unwrap();
    assert_eq!(store(&home.path().join("absent")).load().diagnostics(), []);
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);

    let settings = store(home.path()).apply(&create_group("default", "Maps")).unwrap();
    assert_eq!(read(&home, MANIFEST), json!({"version": 2, "activeProfileId": "default"}));
    let expected = json!({
        "version": 1, "profileId": "default", "profileName": "Default", "profileDescription": "",
        "groups": [{"id": "maps", "name": "Maps", "description": "", "shortcutEnabled": true, "order": 10}],
        "memberships": {}, "autoload": {}, "ignoreAutoDetected": {},
        "catalogDescriptionMax": 160, "tokenSaverEnabled": false,
    });
    assert_eq!(read(&home, "skill-profiles/default.json"), expected);
    let paths = store(home.path()).paths(settings.active()).unwrap();
    assert_eq!(paths.profile, home.path().join("skill-profiles/default.json"));
}

#[test]
fn unknown_keys_survive_a_save() {
    let home = fixtures();
    let mut manifest = rewrite(&home, MANIFEST, |it| it["theme"] = json!("dark"));
    let mut profile =
        rewrite(&home, PROFILE, |it| (it["x"], it["groups"][1]["icon"]) = (json!([1, null]), json!("pen")));
    let mut pins = rewrite(&home, PINS, |it| (it["x"], it["projects"]["/survey"]["x"]) = (json!(1), json!(2)));
    let mut usage = rewrite(&home, USAGE, |it| it["since"] = json!(2020));

    let store = store(home.path()).with_project("/survey");
    let mut update = ProfileUpdate::new("field-work");
    update.lower_effort = Some(true);
    store.apply(&Edit::UpdateProfile(update)).unwrap();
    store.apply(&create_profile("Desk")).unwrap();
    store.apply(&pin("units", Level::Project)).unwrap();
    store.apply(&Edit::CountUses { skills: strings(&["logbook"]) }).unwrap();

    profile["tokenSaverLowerEffort"] = json!(true);
    manifest["activeProfileId"] = json!("desk");
    pins["projects"]["/survey"]["skills"]["units"] = json!("enabled");
    usage["counts"]["logbook"] = json!(4);
    assert_eq!([MANIFEST, PROFILE, PINS, USAGE].map(|file| read(&home, file)), [manifest, profile, pins, usage]);
}

#[test]
fn a_file_that_is_not_understood_is_reported_and_never_overwritten() {
    let regroup = || create_group("field-work", "New");
    for (file, text, line, cause, edit) in [
        (PROFILE, "{\n\"groups\": [,]}", 2, "not a valid JSON object", regroup()),
        (PROFILE, "{\n\n\"version\": 2}", 3, "reads version 1, not 2", regroup()),
        (PROFILE, "{\n\"memberships\": 7}", 2, "memberships", regroup()),
        (PROFILE, "{\"profileId\": \"other\"}", 1, "differs from the file's name", regroup()),
        (PROFILE, r#"{"groups": [{"id": "a", "name": "A"}, {"id": "a", "name": "B"}]}"#, 1, "two groups", regroup()),
        (MANIFEST, "{\"version\": 3}", 1, "reads version 2, not 3", create_profile("Desk")),
        (MANIFEST, "{\"version\": 1, \"groups\": []}", 1, "open it once with pi-skill-orchestrator", regroup()),
        (MANIFEST, "{\"activeProfileId\": \"../skill-manager\"}", 1, "lowercase letters", regroup()),
        (PINS, "{\"skills\": {\n\"a\": \"sometimes\"}}", 2, "\"enabled\"", pin("a", Level::Global)),
        (USAGE, "[]", 1, "not a valid JSON object", Edit::CountUses { skills: strings(&["a"]) }),
    ] {
        let home = fixtures();
        fs::write(home.path().join(file), text).unwrap();
        let before = contents(home.path());
        let settings = store(home.path()).load();
        let [diagnostic] = settings.diagnostics() else { panic!("{text}: {:?}", settings.diagnostics()) };
        assert_eq!((&diagnostic.file, diagnostic.line), (&Some(home.path().join(file)), Some(line)), "{text}");
        assert!(diagnostic.cause.contains(cause), "{diagnostic}");
        assert_eq!(settings.preferred(None).is_none(), file == PROFILE);
        assert_eq!(store(home.path()).apply(&edit).unwrap_err().to_string(), diagnostic.to_string());
        assert_eq!(contents(home.path()), before);
    }
}

#[test]
fn a_damaged_profile_keeps_its_file_name_and_blocks_no_other_edit() {
    let home = fixtures();
    fs::write(home.path().join("skill-profiles/desk.json"), "{").unwrap();
    assert_eq!(store(home.path()).apply(&create_profile("Desk")).unwrap().active().id, "desk-2");
    assert_eq!(fs::read(home.path().join("skill-profiles/desk.json")).unwrap(), b"{");
}

#[test]
fn a_profile_stays_in_its_folder_whatever_its_name() {
    let home = tempdir().unwrap();
    assert_eq!(store(home.path()).apply(&create_profile("../../etc/x")).unwrap().active().id, "etc-x");
    assert!(contents(home.path()).contains_key(Path::new("skill-profiles/etc-x.json")));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let home = fixtures();
    let clean = store(home.path()).load();
    let typed = rewrite(&home, PROFILE, |it| {
        it["catalogDescriptionMax"] = json!("80");
        it["memberships"]["contours"] = json!("maps & charts");
        it["version"] = json!(1.0);
        it["autoload"]["contours"] = json!([" units ", "units", ""]);
    });
    fs::write(home.path().join(PROFILE), format!("\u{feff}{typed:#}").replace('\n', "\r\n")).unwrap();
    assert_eq!(store(home.path()).load(), clean);
}

#[test]
fn a_membership_of_no_group_is_reported_and_kept() {
    let home = fixtures();
    rewrite(&home, PROFILE, |it| it["memberships"]["units"] = json!(["mpas"]));
    let settings = store(home.path()).apply(&create_group("field-work", "New")).unwrap();
    assert!(settings.diagnostics()[0].cause.contains("no group has that id"));
    assert_eq!(settings.active().memberships["units"], ["mpas"]);
    assert_eq!(settings.preferred(None).unwrap(), ["contours", "logbook"]);
}

#[test]
fn the_fallback_is_read_copied_and_never_written() {
    let (home, fallback) = (tempdir().unwrap(), fixtures());
    store(fallback.path()).apply(&create_profile("Desk")).unwrap();
    let before = contents(fallback.path());
    let both = Store::in_folder(home.path(), Some(fallback.path().to_owned()));
    assert_eq!(both.load(), store(fallback.path()).load());

    both.apply(&pin("units", Level::Global)).unwrap();
    both.apply(&create_group("field-work", "New")).unwrap();
    let own = store(home.path()).load();
    assert_eq!((own.active().id.as_str(), own.profiles()[1].groups.len()), ("desk", 3));
    assert_eq!(own.pins().names(Level::Global).collect::<Vec<_>>(), ["logbook", "units"]);

    assert_eq!(both.apply(&Edit::DeleteProfile { profile: "field-work".into() }).unwrap().profiles().len(), 1);
    assert_eq!(contents(fallback.path()), before);
}

#[test]
fn a_stored_profile_whose_groups_have_members_stays_narrowed() {
    let home = fixtures();
    assert_eq!(store(home.path()).load().preferred(None).unwrap(), ["contours", "logbook"]);
    let edits = [create_group("field-work", "Tools"), add_members("field-work", "tools", &["units"])];
    let settings = store(home.path()).apply_all(&edits).unwrap();
    assert_eq!(settings.preferred(None).unwrap(), ["contours", "logbook", "units"]);
}

/// The files were written by `skillctl` 0.1.0.
#[test]
fn the_files_of_the_first_release_keep_their_meaning() {
    let home = copy_of("fixtures-0.1");
    let settings = store(home.path()).load();
    let active = settings.active();
    assert_eq!(settings.diagnostics(), []);
    assert_eq!(
        (&*active.name, active.saver, active.lower_effort, active.description_limit),
        ("Default", true, true, 80)
    );
    assert_eq!(settings.preferred(None).unwrap(), ["csv-cleanup", "sql-tuning"]);
    assert_eq!(
        json!([active.autoload, active.ignored]),
        json!([{"release": ["dockerfile"]}, {"release": ["changelog"]}])
    );
    let seen = ["release", "dockerfile", "changelog"].map(|name| settings.visibility(&Skill::new(name, "")));
    assert_eq!(seen, [Visibility::Pinned, Visibility::Manual, Visibility::Searchable]);
    assert_eq!(settings.usage()["release"], 1);

    // This profile has a group with no members, so it meant every skill, and still does once it has one.
    let settings = store(home.path()).apply(&add_members("writing", "drafts", &["changelog"])).unwrap();
    assert_eq!(settings.with_active("writing").preferred(None), None);
    assert_eq!(read(&home, "skill-profiles/writing.json")["narrowToGroups"], false);
}
