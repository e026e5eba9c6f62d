//! What a management screen is given to draw.

use serde_json::{Value, json};
use skill_orchestrator::manager::{Filter, Manager, Overview, Relation, Row};
use skill_orchestrator::{Conversation, Visibility};

use crate::{add_group, chat};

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
