use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use proptest::prelude::*;
use skill_core::fs::Cache;
use skill_core::{Catalog, FolderCatalog};
use tempfile::tempdir;

use crate::{seeded, skill_file, write};

fn files(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    all.filter(|path| !path.ends_with(".gitignore")).collect()
}

fn keys(first: u64) -> Vec<u64> {
    (first..first + 100).collect()
}

fn save(cache: &Cache, revision: u64, keys: &[u64], text: &str) {
    // Files are ordered by their times, which the system takes from a coarse clock.
    std::thread::sleep(Duration::from_millis(20));
    cache.shelf("notes", revision).save(keys, |file| file.array(text.as_bytes()));
}

fn load(cache: &Cache, revision: u64, keys: &[u64]) -> Option<(u64, String)> {
    let (keys, bytes) = cache.shelf("notes", revision).load(keys, |file| file.array())?;
    Some((keys[0], String::from_utf8(bytes).unwrap()))
}

#[test]
fn a_list_gets_the_file_most_like_it_and_the_four_used_last_are_kept() {
    let folder = tempdir().unwrap();
    let cache = Cache::new(folder.path());
    write(folder.path(), "notes-partial-of-a-killed-process", "");
    cache.shelf("other", 1).save(&keys(0), |_| Ok(()));
    for first in [0, 60, 120, 180, 240, 300] {
        save(&cache, 1, &keys(first), &format!("list {first}"));
        assert_eq!(load(&cache, 1, &keys(0)), Some((0, "list 0".into())));
    }
    assert_eq!(load(&cache, 1, &keys(230)), Some((240, "list 240".into())));
    assert_eq!(load(&cache, 1, &keys(60)), Some((0, "list 0".into())));
    assert_eq!([load(&cache, 1, &keys(1000)), load(&cache, 2, &keys(0))], [None, None]);
    assert_eq!(files(folder.path()).len(), 4 + 1);
}

#[test]
fn a_short_list_and_a_failed_save_leave_no_file() {
    let root = tempdir().unwrap();
    let cache = Cache::new(root.path().join("cache"));
    save(&cache, 1, &keys(0)[..4], "short");
    assert!(files(root.path()).is_empty());
    cache.shelf("notes", 1).save(&keys(0), |_| Err(std::io::ErrorKind::StorageFull.into()));
    assert!(files(&root.path().join("cache")).is_empty());
}

#[test]
fn a_checksum_of_the_wrong_length_is_refused() {
    let folder = tempdir().unwrap();
    let cache = Cache::new(folder.path());
    save(&cache, 1, &keys(0), "some text");
    let path = files(folder.path()).remove(0);
    let mut bytes = fs::read(&path).unwrap();
    *bytes.iter_mut().nth_back(8 + size_of::<usize>() - 1).unwrap() ^= 1;
    fs::write(path, bytes).unwrap();
    assert_eq!(load(&cache, 1, &keys(0)), None);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_passed_over(at: prop::sample::Index, flip in 1..=255_u8, is_cut: bool) {
        let folder = tempdir().unwrap();
        let cache = Cache::new(folder.path());
        cache.shelf("notes", 1).save(&keys(0), |file| file.array(b"some text"));
        let path = files(folder.path()).remove(0);
        let mut bytes = fs::read(&path).unwrap();
        let at = at.index(bytes.len());
        if is_cut { bytes.truncate(at) } else { bytes[at] ^= flip }
        fs::write(path, bytes).unwrap();
        prop_assert_eq!(load(&cache, 1, &keys(0)), None);
    }
}

/// It is one test because files must be two seconds old to be cached.
#[test]
fn a_cached_catalog_is_the_same_as_a_read_one_whatever_changes() {
    let (root, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let (root, cache) = (root.path(), Cache::new(folder.path()));
    (0..110).for_each(|n| write(root, &format!("s{n}/SKILL.md"), skill_file(&format!("s{n}"), "Some work")));
    let odd =
        "---\ndescription: Use when: odd\nwhen_to_use: now\ndisable-model-invocation: yes\nmeta: {a: [1.5, x]}\n---";
    for (path, text) in [("odd/SKILL.md", odd), ("empty/SKILL.md", ""), ("bin/SKILL.md", "\0"), ("README.md", "Hi")] {
        write(root, path, text);
    }
    write(root, "pack/s1/SKILL.md", skill_file("s1", "A twin"));
    let check = || {
        let (cached, read) =
            (FolderCatalog::open_cached([root], &cache).unwrap(), FolderCatalog::open([root]).unwrap());
        assert_eq!(cached.skills(), read.skills());
        assert_eq!((cached.digests(), cached.diagnostics()), (read.digests(), read.diagnostics()));
        cached
    };
    check();
    assert!(files(folder.path()).is_empty(), "files this new could be written again with the same times");

    std::thread::sleep(Duration::from_millis(2100));
    check();
    let births = || files(folder.path()).iter().map(|file| file.metadata().unwrap().created().ok()).collect::<Vec<_>>();
    let (saved, catalog) = (births(), check());
    assert!(saved.len() == 1 && saved == births(), "the one file is read, and not written again");

    let edited = root.join("s7/SKILL.md");
    let modified = edited.metadata().unwrap().modified().unwrap();
    fs::write(&edited, skill_file("s7", "Same size")).unwrap();
    File::options().write(true).open(&edited).unwrap().set_modified(modified).unwrap();
    assert!(catalog.has_changed() || cfg!(not(unix)));
    fs::remove_dir_all(root.join("pack")).unwrap();
    fs::rename(root.join("odd"), root.join("renamed")).unwrap();
    write(root, "new/SKILL.md", skill_file("new", "New work"));
    check();
}
