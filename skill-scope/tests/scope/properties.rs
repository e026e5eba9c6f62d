//! What holds for any run of edits and any file.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use skill_scope::{Edit, GroupUpdate, ProfileUpdate, Store};

use crate::{add_members, create_group, set_limit, store};

/// Seeded. Each case writes files, so by default there are fewer; `PROPTEST_CASES` still lengthens a run.
fn seeded() -> Config {
    let config = Config::default();
    Config { cases: config.cases.div_ceil(8), rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..config }
}

fn edit() -> impl Strategy<Value = Edit> {
    let name = || prop_oneof![3 => "[abAB]", 1 => "[a-c].{0,12}"];
    let profile = prop_oneof!["default", "[ab]"];
    (0..14, profile, name(), name(), ".{0,20}", any::<bool>(), 0..260_usize).prop_map(
        |(kind, profile, name, other, description, on, limit)| match kind {
            0 => Edit::CreateProfile { name, description },
            1 => {
                let mut update = ProfileUpdate::new(profile);
                (update.name, update.description, update.narrowed) = (on.then_some(name), Some(description), Some(on));
                Edit::UpdateProfile(update)
            }
            2 => Edit::DeleteProfile { profile },
            3 => Edit::SwitchProfile { profile },
            4 | 5 => Edit::CreateGroup { profile, name, description, alias: on },
            6 => {
                let mut update = GroupUpdate::new(profile, name);
                (update.name, update.alias) = (Some(other), Some(on));
                Edit::UpdateGroup(update)
            }
            7 => Edit::DeleteGroup { profile, group: name },
            8 => Edit::AddMembers { profile, group: name, skills: vec![other] },
            9 => Edit::RemoveMembers { profile, group: name, skills: vec![other] },
            10 => Edit::SetAutoload { profile, skill: name, dependency: other, on },
            11 => Edit::SetIgnored { profile, skill: name, dependency: other, on },
            12 => Edit::CopyProfile { profile, name },
            _ => set_limit(&profile, limit),
        },
    )
}

fn json_value() -> impl Strategy<Value = Value> {
    const KEYS: [&str; 10] =
        ["version", "groups", "id", "name", "order", "memberships", "skills", "projects", "counts", "activeProfileId"];
    let leaf = prop_oneof![Just(json!(null)), any::<f64>().prop_map(Value::from), "[a1]?".prop_map(Value::from)];
    leaf.prop_recursive(4, 24, 4, |inner| {
        let object = prop::collection::vec((prop::sample::select(&KEYS[..]), inner.clone()), 0..4);
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), object.prop_map(Value::from_iter)]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn files_and_memory_agree_and_nothing_saved_is_unreadable(edits in prop::collection::vec(edit(), 0..24)) {
        let (home, memory) = (tempfile::tempdir().unwrap(), Store::in_memory());
        for edit in &edits {
            let outcome = |store: &Store| store.apply(edit).map_err(|error| error.to_string());
            prop_assert_eq!(outcome(&store(home.path())), outcome(&memory));
            prop_assert!(memory.load().diagnostics().is_empty());
        }
    }

    #[test]
    fn any_profile_survives_save_and_load(
        name in "[a-z]\\PC{0,9}",
        skills in prop::collection::btree_set("[^\\s](.{0,9}[^\\s])?", 0..6),
        limit in 0..=240_usize,
    ) {
        let home = tempfile::tempdir().unwrap();
        let skills: Vec<&str> = skills.iter().map(String::as_str).collect();
        let group = store(home.path()).apply(&create_group("default", &name)).unwrap().active().groups[0].clone();
        store(home.path()).apply(&add_members("default", &group.id, &skills)).unwrap();
        store(home.path()).apply(&set_limit("default", limit)).unwrap();

        let settings = store(home.path()).load();
        prop_assert_eq!(&group.name, &name.split_whitespace().collect::<Vec<_>>().join(" "));
        prop_assert_eq!(settings.active().members(&group.id).collect::<Vec<_>>(), skills);
        prop_assert_eq!((&settings.active().groups, settings.active().description_limit), (&vec![group], limit));
    }

    #[test]
    fn any_json_loads_and_is_reported_or_can_be_edited(document in json_value()) {
        let home = tempfile::tempdir().unwrap();
        let store = store(home.path());
        let paths = store.paths(store.apply(&create_group("default", "A")).unwrap().active()).unwrap();
        std::fs::write(&paths.profile, document.to_string()).unwrap();
        let reported: Vec<_> = store.load().diagnostics().iter().map(ToString::to_string).collect();
        match store.apply(&create_group("default", "B")) {
            Ok(settings) => prop_assert!(settings.active().find_group("B").is_some()),
            Err(error) => prop_assert_eq!(reported, [error.to_string()]),
        }
    }
}
