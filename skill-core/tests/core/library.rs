use proptest::prelude::*;
use skill_core::{Library, MemoryCatalog, Skill};

fn library<S: AsRef<str>>(names: &[S]) -> Library {
    Library::new(names.iter().map(|name| (Skill::new(name.as_ref(), ""), "")).collect::<MemoryCatalog>()).unwrap()
}

#[test]
fn a_typed_name_may_differ_in_case_and_separators_unless_that_is_ambiguous() {
    let library = library(&["Code Review", "c++", "c#", "re-sign", "resign"]);
    let typed = |name| library.find_typed(name).map(|id| library[id].name());
    assert_eq!([typed("code_review"), typed("C#"), typed("resign")], [Some("Code Review"), Some("c#"), Some("resign")]);
    assert_eq!([typed("Re_Sign"), typed("c"), typed("")], [None; 3]);
}

#[test]
fn the_nearest_names_are_near_and_allowed() {
    let library = library(&["code-review", "design-review", "pdf", "secret-review", "sql-tuning"]);
    let nearest = |name| {
        let near = library.nearest(name, |id| library[id].name() != "secret-review");
        near.into_iter().map(|id| library[id].name()).collect::<Vec<_>>()
    };
    assert_eq!(nearest("code-reveiw")[0], "code-review");
    assert_eq!(nearest("review"), ["code-review", "design-review"]);
    assert_eq!(nearest("pfd"), ["pdf"]);
    assert!(nearest("kubernetes").is_empty());
}

#[test]
fn a_catalog_past_the_limit_is_refused() {
    let names: Vec<_> = (0..=Library::MAX_SKILLS).map(|i| i.to_string()).collect();
    let catalog: MemoryCatalog = names.iter().map(|name| (Skill::new(name, ""), "")).collect();
    assert!(Library::new(catalog).unwrap_err().to_string().contains("250,000"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn order_makes_no_difference_and_every_handle_finds_its_skill(mut names in prop::collection::vec("[ab /\\[-]{0,4}", 0..12)) {
        let forwards = library(&names);
        names.reverse();
        let backwards = library(&names);
        prop_assert!(forwards.iter().eq(backwards.iter()));
        for (id, skill) in forwards.iter() {
            prop_assert_eq!(forwards.find(skill.name()), Some(id));
            prop_assert_eq!(forwards.find(forwards.handle(id)), Some(id));
            prop_assert!(!forwards.handle(id).contains([' ', '/', '[']));
        }
    }
}
