use std::path::Path;

use skill_core::{FolderCatalog, Library};

use crate::{lay_out, skill_file, write};

fn open(roots: &[&Path]) -> Library {
    Library::new(FolderCatalog::open(roots).unwrap()).unwrap()
}

fn names(library: &Library) -> Vec<&str> {
    library.iter().map(|(_, skill)| skill.name()).collect()
}

fn causes(library: &Library) -> String {
    library.diagnostics().iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

#[test]
fn finds_skills_by_pis_rules() {
    let file = "---\ndescription: Something\n---\nBody";
    let root = lay_out(&[
        ("team/deep/found/SKILL.md", file),
        ("lower/skill.md", file),
        ("lower/inner/SKILL.md", file),
        ("loose.md", file),
        ("README.md", "# Our skills"),
        ("team/notes.md", file),
        (".hidden/SKILL.md", file),
        ("node_modules/package/SKILL.md", file),
        (".gitignore", "draft*\n"),
        ("team/.ignore", "!draft-kept\n"),
        ("team/draft/SKILL.md", file),
        ("team/draft-kept/SKILL.md", file),
    ]);
    let library = open(&[root.path(), &root.path().join("absent")]);
    assert_eq!(names(&library), ["draft-kept", "found", "loose", "lower"]);
    assert_eq!(causes(&library), "");
    assert_eq!(names(&open(&[&root.path().join("lower/inner/SKILL.md")])), ["inner"]);
}

#[test]
fn every_encoding_and_line_end_gives_the_same_skill() {
    let clean = skill_file("café", "Crème brûlée");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [clean.as_bytes(), windows.as_bytes(), &utf16] {
        let root = lay_out(&[]);
        write(root.path(), "a/SKILL.md", bytes);
        let library = open(&[root.path()]);
        let id = library.find("café").unwrap();
        assert_eq!(library[id].description(), "Crème brûlée");
        assert_eq!(library.body(id).unwrap(), "# Steps\n\nDo the café work.\nThen stop.");
    }
}

#[test]
fn a_bad_file_is_reported_and_spares_the_rest() {
    let at_limit = "x".repeat(2 << 20);
    let root =
        lay_out(&[("good/SKILL.md", &skill_file("good", "Fine")), ("empty/SKILL.md", ""), ("big/SKILL.md", &at_limit)]);
    write(root.path(), "huge/SKILL.md", at_limit + "x");
    write(root.path(), "binary/SKILL.md", [0x89, b'P', 0, 0]);
    write(root.path(), "latin/SKILL.md", b"---\ndescription: caf\xe9\n---\n");
    write(root.path(), "folder/SKILL.md/x", "");
    let library = open(&[root.path()]);
    assert_eq!(names(&library), ["big", "good", "latin"]);
    for cause in [
        "huge/SKILL.md: skipped: larger than the limit of 2 MiB",
        "binary/SKILL.md: skipped: not text",
        "empty/SKILL.md: skipped: the file is empty",
        "latin/SKILL.md:2: not valid UTF-8",
        "folder/SKILL.md: skipped: not a regular file",
    ] {
        assert!(causes(&library).contains(cause), "{cause} not in {}", causes(&library));
    }
}

#[cfg(unix)]
#[test]
fn links_and_pipes_neither_hang_nor_count_twice() {
    use std::os::unix::fs::symlink;
    let root = lay_out(&[("team/notes/SKILL.md", &skill_file("notes", "Tidy")), ("pipe/x", "")]);
    let at = |path: &str| root.path().join(path);
    symlink(root.path(), at("team/loop")).unwrap();
    symlink(at("team/notes"), at("team/twin")).unwrap();
    symlink(at("gone"), at("broken")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(at("pipe/SKILL.md")).status().unwrap().success());
    let library = open(&[root.path(), &at("team")]);
    assert_eq!(names(&library), ["notes"]);
    assert!(causes(&library).contains("pipe/SKILL.md: skipped: not a regular file"));
    assert!(causes(&library).contains("broken: skipped"));
}

#[test]
fn an_earlier_root_shadows_and_twins_in_one_root_are_qualified() {
    let twin = skill_file("review", "Twin");
    let first = lay_out(&[
        ("a/skills/review/SKILL.md", &skill_file("review", "First")),
        ("b/skills/review/SKILL.md", &twin),
        ("c/en/review/SKILL.md", &twin),
        ("c/ja/review/SKILL.md", &twin),
    ]);
    let second = lay_out(&[("review/SKILL.md", &twin)]);
    let library = open(&[first.path(), second.path()]);
    assert_eq!(names(&library), ["b:review", "c:en:review", "c:ja:review", "review"]);
    assert_eq!(library[library.find("review").unwrap()].description(), "First");
    assert!(library.iter().all(|(_, skill)| skill.declared_name() == "review"));
    assert!(causes(&library).contains("an earlier root has a skill named \"review\""));
}

#[test]
fn a_body_is_read_when_asked_for() {
    let root = lay_out(&[("notes/SKILL.md", &skill_file("notes", "Tidy"))]);
    let library = open(&[root.path()]);
    let notes = library.find("notes").unwrap();
    assert!(!library.has_changed());
    write(root.path(), "notes/SKILL.md", "Rewritten.");
    assert!(library.has_changed());
    assert_eq!(library.body(notes).unwrap(), "Rewritten.");
    std::fs::remove_file(root.path().join("notes/SKILL.md")).unwrap();
    assert!(library.body(notes).unwrap_err().to_string().contains("notes/SKILL.md: "));
}
