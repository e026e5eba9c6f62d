//! `skill-scope` alone: puts some skills in a group, pins the first, and shows what that means for each skill.
//!
//! `cargo run --example scope -- examples/skills Shipping release changelog`
//!
//! The settings stay in memory. `Store::in_folder` would keep them.

use skill_core::{FolderCatalog, Library, Scope, Visibility};
use skill_scope::{Edit, Level, Store, check_group_name};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, folder, name, members @ ..] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: scope SKILLS GROUP [MEMBER...]".into());
    };
    let library = Library::new(FolderCatalog::open([folder])?)?;
    check_group_name(name, true, &library, &["help", "quit"])?;

    let store = Store::in_memory();
    let profile = store.load().active().id.clone();
    let description = String::new();
    store.apply(&Edit::CreateGroup { profile: profile.clone(), name: name.clone(), description, alias: true })?;
    store.apply(&Edit::AddMembers { profile, group: name.clone(), skills: members.to_vec() })?;
    let skills = members.iter().take(1).cloned().collect();
    let settings =
        store.apply(&Edit::SetVisibility { skills, visibility: Visibility::Pinned, level: Level::Global })?;

    let group = &settings.active().groups[0];
    let preferred = settings.preferred(Some(&group.id)).unwrap_or_default();
    println!("With /{} active:", group.token);
    for (_, skill) in library.iter() {
        let place = if preferred.iter().any(|member| member == skill.name()) { "in scope" } else { "outside" };
        println!("{:<24} {place:<9} {:?}", skill.name(), settings.visibility(skill));
    }
    Ok(())
}
