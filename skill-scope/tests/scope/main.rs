//! The crate's tests, through its public API.

mod edits;
mod files;
mod processes;
mod properties;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use skill_scope::{Edit, ProfileUpdate, Store};

fn store(home: &Path) -> Store {
    Store::in_folder(home, None)
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.to_owned()).collect()
}

fn create_group(profile: &str, name: &str) -> Edit {
    Edit::CreateGroup { profile: profile.into(), name: name.into(), description: String::new(), alias: true }
}

fn create_profile(name: &str) -> Edit {
    Edit::CreateProfile { name: name.into(), description: String::new() }
}

fn set_limit(profile: &str, limit: usize) -> Edit {
    let mut update = ProfileUpdate::new(profile);
    update.description_limit = Some(limit);
    Edit::UpdateProfile(update)
}

fn add_members(profile: &str, group: &str, skills: &[&str]) -> Edit {
    Edit::AddMembers { profile: profile.into(), group: group.into(), skills: strings(skills) }
}

/// Every file under `root` but the lock, by its path from there.
fn contents(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_none_or(|extension| extension != "lock") {
                files.insert(path.strip_prefix(root).unwrap().to_owned(), std::fs::read(&path).unwrap());
            }
        }
    }
    files
}
