//! A bounded look at the working folder.

use std::collections::VecDeque;
use std::path::Path;

/// The look ends with the folder that takes it past this many entries.
const MAX_ENTRIES: usize = 2_000;
/// Opening a folder costs far more than listing an entry.
const MAX_FOLDERS: usize = 200;
/// What was fetched or built says nothing about the work.
const SKIPPED: [&str; 8] = ["node_modules", "target", "vendor", "dist", "build", "venv", "__pycache__", "skills"];

/// The relative paths of the files nearest to `root`. Links are not followed.
pub(super) fn sample(root: &Path) -> Vec<String> {
    let (mut files, mut pending, mut seen) = (Vec::new(), VecDeque::from([String::new()]), 0);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = pending.pop_front().filter(|_| seen <= MAX_ENTRIES) else { break };
        let mut entries = list(&root.join(&folder));
        seen += entries.len();
        if entries.len() > MAX_ENTRIES {
            // Which part of it was read depends on the file system.
            continue;
        }
        entries.sort_unstable();
        for (name, is_folder) in entries {
            let is_hidden = name.starts_with('.') && name != ".github";
            match is_folder {
                true if is_hidden || SKIPPED.contains(&name.as_str()) => {}
                true => pending.push_back(format!("{folder}{name}/")),
                false => files.push(format!("{folder}{name}")),
            }
        }
    }
    files
}

/// The names in `folder`, each with whether it is a folder. One that cannot be read is empty.
fn list(folder: &Path) -> Vec<(String, bool)> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().take(MAX_ENTRIES + 1).flatten();
    let is_folder = |entry: &std::fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), is_folder(&entry))).collect()
}
