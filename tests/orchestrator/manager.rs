//! What a management screen is given to draw.

use serde_json::{Value, json};
use skill_orchestrator::manager::{Filter, Manager, Overview, Relation, Row};
use skill_orchestrator::{Conversation, NoDependencies, Outcome, Scope, Skill, Visibility};

use crate::commands::{refused, shown};
use crate::{add_group, builder, chat, load, write};

fn filter(fields: Value) -> Filter {
    serde_json::from_value(fields).unwrap()
}

fn edit(chat: &mut Conversation, edit: Value) {
    chat.edit(&serde_json::from_value(edit).unwrap()).unwrap();
}

fn rows(chat: &Conversation, fields: Value) -> Vec<Row> {
    Manager::new(chat).page(chat, &filter(fields), 0..usize::MAX).rows
}

fn names(rows: &[Row]) -> Vec<&str> {
    rows.iter().map(|row| row.name.as_str()).collect()
}

#[test]
fn a_search_puts_names_before_descriptions_and_those_before_bodies() {
    let chat = chat();
    assert_eq!(names(&rows(&chat, json!({ "text": "RELEASE" }))), ["release", "changelog", "deploy-production"]);
    assert_eq!(names(&rows(&chat, json!({ "text": "root-cause" }))), ["root-cause"]);
    assert_eq!(names(&rows(&chat, json!({ "text": "root-cause", "fullText": true }))), ["root-cause", "ci-triage"]);
}

#[test]
fn pages_join_up_to_the_whole_list() {
    let chat = chat();
    let (mut manager, all) = (Manager::new(&chat), rows(&chat, json!({})));
    let pages = (0..all.len() + 8).step_by(4).map(|at| manager.page(&chat, &Filter::default(), at..at + 4));
    assert_eq!(names(&pages.flat_map(|page| page.rows).collect::<Vec<_>>()), names(&all));
    assert_eq!(all.len(), chat.context().library().len());
}

#[test]
fn dependencies_come_first_and_an_edit_moves_no_row() {
    let mut chat = chat();
    let (mut manager, filter) = (Manager::new(&chat), filter(json!({ "neededBy": "release" })));
    let before = manager.page(&chat, &filter, 0..100).rows;
    assert_eq!((&*before[0].name, before[0].link), ("changelog", Some(Relation::Detected)));
    assert!(!names(&before).contains(&"release"));

    for (kind, dependency) in [("set_ignored", "changelog"), ("set_autoload", "test-first")] {
        let change =
            json!({ "type": kind, "profile": "default", "skill": "release", "dependency": dependency, "on": true });
        edit(&mut chat, change);
    }
    let after = manager.page(&chat, &filter, 0..100).rows;
    assert_eq!(names(&after), names(&before));
    assert_eq!(after.iter().filter_map(|row| row.link).collect::<Vec<_>>(), [Relation::Ignored, Relation::Added]);
}

#[test]
fn pinning_a_whole_list_spares_manual_skills() {
    let mut chat = chat();
    edit(&mut chat, json!({ "type": "set_visibility", "skills": ["changelog"], "visibility": Visibility::Manual }));
    assert_eq!(Manager::new(&chat).pinnable(&chat, &filter(json!({ "text": "release" }))), ["release"]);
}

#[test]
fn the_overview_counts_installed_members() {
    let mut chat = chat();
    add_group(&mut chat, "Data", &["sql-tuning", "not-installed"]);
    chat.set_group(Some("Data")).unwrap();
    let Overview { scope, size, groups, .. } = Overview::of(&chat);
    assert_eq!((&*scope, size, groups[0].size, groups[0].active), ("Default › Data", 15, 1, true));
}

#[test]
fn a_list_can_hold_a_globs_skills_a_groups_members_or_the_ungrouped() {
    let mut chat = chat();
    add_group(&mut chat, "Data", &["sql-tuning", "csv-cleanup"]);
    assert_eq!(names(&rows(&chat, json!({ "text": "*-TEST*" }))), ["flaky-tests"]);
    assert_eq!(names(&rows(&chat, json!({ "group": "data", "only": "members" }))), ["csv-cleanup", "sql-tuning"]);
    assert_eq!(names(&rows(&chat, json!({ "text": "s*", "only": "ungrouped" }))), ["schema-migration"]);
    assert_eq!(rows(&chat, json!({ "text": "examples" })).len(), 15, "the folder's name is the pack's");
}

#[test]
fn suggestions_cover_the_ungrouped_and_accepting_them_narrows_nothing() {
    let mut chat = chat();
    add_group(&mut chat, "Data", &["sql-tuning", "csv-cleanup"]);
    let suggested = chat.orchestrator().suggest_groups(None);
    assert_eq!(suggested.iter().map(|group| group.skills.len()).sum::<usize>(), 13);
    assert_eq!(Overview::of(&chat).groups.len(), 1);

    chat.move_to(&chat.orchestrator().accept_groups(&suggested[1..]).unwrap());
    let Overview { size, ungrouped, .. } = Overview::of(&chat);
    assert_eq!((size, ungrouped), (15, suggested[0].skills.len()));
    let left_out = suggested[0].skills.iter().find(|name| *name != "deploy-production").unwrap();
    assert!(!load(&mut chat, left_out).is_error);
}

struct Teams;

impl Scope for Teams {
    fn groups(&self) -> Vec<String> {
        vec!["Data Team".into()]
    }

    fn preferred(&self, group: Option<&str>) -> Option<Vec<String>> {
        (group == Some("Data Team")).then(|| vec!["sql-tuning".into()])
    }

    fn visibility(&self, skill: &Skill) -> Visibility {
        if skill.name() == "sql-tuning" { Visibility::Pinned } else { Visibility::Searchable }
    }
}

#[test]
fn a_hosts_own_scope_and_resolver_are_what_the_manager_and_the_commands_show() {
    let home = tempfile::tempdir().unwrap();
    let mut own = builder().home(home.path()).build().unwrap().conversation();
    add_group(&mut own, "Stored", &["release"]);
    let autoload = json!({ "type": "set_autoload", "profile": "default", "skill": "release", "dependency": "test-first", "on": true });
    edit(&mut own, autoload.clone());
    let hosts = builder().home(home.path()).scope(Teams).resolver(|library| NoDependencies(library.clone()));
    let mut chat = hosts.build().unwrap().conversation();

    assert_eq!(chat.complete("/skill:", 5).unwrap().items[0].value, "/skill:Data_Team");
    assert!(refused(&mut chat, "/skill:Stored").starts_with("No skill"));
    assert!(shown(&mut chat, "/skill:data_team").contains("Data Team"));
    let Overview { scope, groups, .. } = Overview::of(&chat);
    assert_eq!((&*scope, groups.len(), groups[0].size, groups[0].active), ("Default › Data Team", 1, 1, true));
    let members = rows(&chat, json!({ "group": "Data Team", "only": "members" }));
    assert_eq!((names(&members), members[0].visibility), (vec!["sql-tuning"], Visibility::Pinned));
    assert!(rows(&chat, json!({ "neededBy": "release" })).iter().all(|row| row.link.is_none()));

    for change in [autoload, json!({ "type": "set_visibility", "skills": ["release"], "visibility": "pinned" })] {
        let refusal = chat.edit(&serde_json::from_value(change).unwrap()).unwrap_err();
        assert!(refusal.to_string().contains("set by this host"), "{refusal}");
    }
}

#[test]
fn nothing_that_a_tenant_is_shown_names_a_hidden_skill() {
    let home = tempfile::tempdir().unwrap();
    write(home.path(), "skill-cue.json", r#"{"mute": ["sql-tuning"], "triggers": {"sql-tuning": ["(", "slow"]}}"#);
    let mut owner = builder().home(home.path()).build().unwrap().conversation();
    add_group(&mut owner, "Data", &["sql-tuning", "csv-cleanup"]);
    edit(
        &mut owner,
        json!({ "type": "set_autoload", "profile": "default", "skill": "release", "dependency": "sql-tuning", "on": true }),
    );
    load(&mut owner, "sql-tuning");
    let mut chat = owner.orchestrator().only(|skill| skill.name() != "sql-tuning").unwrap().conversation();

    let lines = [
        "/skill-doctor --all",
        "/skill-doctor release",
        "/cue-report",
        "/cue try a slow SQL query",
        "/skill:sql-tunin",
    ];
    let outcomes: Vec<Option<Outcome>> = lines.iter().map(|line| chat.command(line)).collect();
    let completions = [":sql", ":database", "/Data:", "/skill:s", "/cue mute s"].map(|typed| chat.complete(typed, 50));
    let seen = json!([
        outcomes,
        completions,
        rows(&chat, json!({ "text": "s", "fullText": true, "neededBy": "release" })),
        rows(&chat, json!({ "group": "data", "only": "members" })),
        skill_orchestrator::manager::needs(&chat, "release"),
        chat.orchestrator().suggest_groups(None),
    ]);
    for (at, part) in seen.as_array().unwrap().iter().enumerate() {
        assert!(!part.to_string().contains("sql-tuning"), "{at}: {part}");
    }
    let Overview { size, groups, .. } = Overview::of(&chat);
    assert_eq!((size, groups[0].size), (14, 1));
    assert!(chat.orchestrator().select("sql*").is_err());
    assert!(refused(&mut chat, "/cue mute release").contains("set by this host"));
}
