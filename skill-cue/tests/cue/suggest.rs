use proptest::prelude::*;
use skill_core::{Library, Skill};
use skill_cue::{Index, SuggestedGroup, select_skills, suggest_groups};

use crate::host::{library, seeded};

fn three_subjects() -> Library {
    let skills = [
        ("sql-tuning", "Speed up a slow SQL query with an index."),
        ("sql-backup", "Back up and restore a SQL database."),
        ("sql-schema", "Design the tables of a SQL database."),
        ("schema-migration", "Change the tables of a live SQL database safely."),
        ("git-rebase", "Rebase a Git branch and settle its conflicts."),
        ("git-bisect", "Find the Git commit that broke the build."),
        ("commit-message", "Write the message of a Git commit."),
        ("sourdough-bread", "Bake bread with a starter, flour and water."),
        ("rye-bread", "Bake a dense bread from rye flour."),
    ];
    library(skills.map(|(name, description)| Skill::new(name, description)))
}

fn suggest(library: &Library, index: Option<&Index>, count: usize, in_use: &[&str]) -> Vec<SuggestedGroup> {
    let skills: Vec<_> = library.iter().map(|(id, _)| id).collect();
    suggest_groups(library, index, &skills, Some(count), in_use, &|_| true)
}

#[test]
fn skills_are_grouped_and_named_by_their_subject_with_an_index_or_without() {
    let library = three_subjects();
    for index in [Some(&Index::new(&library)), None] {
        let groups = suggest(&library, index, 3, &[]);
        let groups: Vec<_> = groups.iter().map(|group| (group.name.as_str(), group.skills.len())).collect();
        assert_eq!(groups, [("SQL Database", 4), ("Git", 3), ("Bread", 2)]);
    }
}

#[test]
fn a_name_that_is_in_use_gives_way_to_another() {
    let groups = suggest(&three_subjects(), None, 3, &["database sql"]);
    assert!(groups[0].name.starts_with("SQL Database & "), "{groups:?}");
}

#[test]
fn a_pattern_is_a_name_a_glob_or_a_pack() {
    let skill = |name, pack| Skill::new(name, "Does it.").with_pack(pack);
    let library = library([
        skill("py-test", "snakes"),
        skill("py-lint", "tools"),
        skill("pytest", "tools"),
        skill("snakes", "zoo"),
    ]);
    for (pattern, expected) in [
        ("PY-*", &["py-lint", "py-test"][..]),
        ("tools", &["py-lint", "pytest"]),
        ("tools:*test", &["pytest"]),
        ("snakes", &["snakes"]),
        ("snakes:*", &["py-test"]),
        ("py-[", &[]),
    ] {
        let names: Vec<_> = select_skills(&library, pattern).into_iter().map(|id| library[id].name()).collect();
        assert_eq!(names, expected, "{pattern}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_skill_is_in_one_group_and_each_group_has_a_name_of_its_own(
        descriptions in prop::collection::vec("((sql|git|bread|the|研究|É|c\\+\\+) ){0,5}", 0..14),
        count in 0..16usize,
    ) {
        let library = library(descriptions.iter().enumerate().map(|(at, text)| Skill::new(&format!("{at:02}"), text)));
        let groups = suggest(&library, None, count, &[]);
        prop_assert_eq!(&groups, &suggest(&library, None, count, &[]));
        prop_assert!(groups.len() <= count.max(1) && groups.iter().all(|group| !group.skills.is_empty()));

        let mut grouped: Vec<_> = groups.iter().flat_map(|group| &group.skills).collect();
        grouped.sort();
        prop_assert_eq!(grouped, library.iter().map(|(_, skill)| skill.name()).collect::<Vec<_>>());
        let names: std::collections::BTreeSet<_> = groups.iter().map(|group| group.name.to_lowercase()).collect();
        prop_assert_eq!(names.len(), groups.len());
        prop_assert!(names.iter().all(|name| name.starts_with(|c: char| c.is_ascii_alphabetic())));
    }
}
