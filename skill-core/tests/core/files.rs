use skill_core::fs::{read_settings, write_atomically};

use crate::{lay_out, write};

#[test]
fn settings_are_absent_read_or_refused_with_a_cause() {
    let root =
        lay_out(&[("blank", " \n"), ("marked", "\u{feff}{\"a\": 1}"), ("torn", "{\n\"a\": 1,\n"), ("list", "[]")]);
    write(root.path(), "latin", b"{\n\"caf\xe9\": 1}");
    write(root.path(), "at-limit", format!("{{}}{}", " ".repeat((16 << 20) - 2)));
    write(root.path(), "huge", " ".repeat((16 << 20) + 1));
    let read = |name: &str| read_settings(&root.path().join(name)).map_err(|error| error.to_string());
    assert_eq!((read("absent"), read("blank")), (Ok(None), Ok(None)));
    assert_eq!(read("marked").unwrap().unwrap()["a"], 1);
    assert!(read("at-limit").is_ok());
    for (name, cause) in [
        ("torn", "torn:3: not a valid JSON"),
        ("list", "JSON object"),
        ("latin", "latin:2: not valid UTF-8"),
        ("huge", "16 MiB"),
    ] {
        assert!(read(name).unwrap_err().contains(cause), "{:?}", read(name));
    }
}

#[cfg(unix)]
#[test]
fn a_save_keeps_a_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let root = lay_out(&[("dotfiles/settings.json", "old")]);
    let (real, link) = (root.path().join("dotfiles/settings.json"), root.path().join("settings.json"));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    write_atomically(&link, b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(std::fs::read(&real).unwrap(), b"new");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_failed_save_says_so_and_leaves_nothing_behind() {
    let root = lay_out(&[("taken/inside", "")]);
    let error = write_atomically(&root.path().join("taken"), b"new").unwrap_err();
    assert!(error.to_string().contains("taken: not saved: "));
    assert_eq!(root.path().read_dir().unwrap().count(), 1);
}
