//! The other files in a skill's folder.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::discover::{SKILL_FILE, is_skill_file};
use crate::{Error, FileRefusal, Library, Skill};

/// A skill's folder can be a whole repository, and nobody is helped by a longer list.
const MAX_LISTED: usize = 1000;

/// The folder of `skill`, unless it is a lone Markdown file that shares its folder with other skills.
fn own_folder(skill: &Skill) -> Option<&Path> {
    skill.folder().filter(|_| skill.path().and_then(Path::file_name).is_some_and(is_skill_file))
}

/// Where the skill's files may really be. Tools that manage dotfiles link each file and not the folder, so the folder
/// that the `SKILL.md` links into counts too.
fn real_folders(skill: &Skill) -> Vec<PathBuf> {
    let real_file = skill.path().and_then(|path| path.canonicalize().ok());
    let linked = real_file.filter(|file| file.file_name().is_some_and(is_skill_file));
    let linked = linked.and_then(|file| file.parent().map(Path::to_owned));
    own_folder(skill).and_then(|folder| folder.canonicalize().ok()).into_iter().chain(linked).collect()
}

/// Whether `file`, with its links followed, is a regular file of the skill with these `folders`. A hidden file is not,
/// and nor is one that belongs to another skill further down, which may be manual-only.
fn is_own(file: &Path, folders: &[PathBuf]) -> bool {
    let Ok(real) = file.canonicalize() else { return false };
    let is_inside = |folder: &PathBuf| {
        let Ok(relative) = real.strip_prefix(folder) else { return false };
        let mut between = real.ancestors().skip(1).take_while(|above| above != folder);
        relative.iter().all(|step| !step.as_encoded_bytes().starts_with(b"."))
            && between.all(|above| !above.join(SKILL_FILE).exists())
    };
    real.is_file() && !real.file_name().is_some_and(is_skill_file) && folders.iter().any(is_inside)
}

pub(super) fn list(skill: &Skill) -> Vec<String> {
    let Some(folder) = own_folder(skill) else { return Vec::new() };
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").build().flatten();
    let folders = real_folders(skill);
    let files = entries.filter(|entry| is_own(entry.path(), &folders));
    let relative = |path: &Path| Some(path.strip_prefix(folder).ok()?.to_str()?.replace('\\', "/"));
    files.filter_map(|entry| relative(entry.path())).take(MAX_LISTED).collect()
}

pub(super) fn read(skill: &Skill, path: &str) -> Result<Option<Vec<u8>>, Error> {
    let Some(file) = own_folder(skill).map(|folder| folder.join(path)).filter(|file| file.is_file()) else {
        return Ok(None);
    };
    if !is_own(&file, &real_folders(skill)) {
        return Err(FileRefusal::Outside.into());
    }
    let mut bytes = Vec::new();
    let read = File::open(&file).and_then(|it| it.take(Library::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| Some(bytes)).map_err(|error| Error::io(file, "not read", error))
}
