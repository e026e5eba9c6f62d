use std::path::Path;

use skill_core::fs::Root;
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

fn passed_over(library: &Library) -> String {
    library.passed_over().iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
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
    assert!(passed_over(&library).contains("shadowed: an earlier skill is named \"review\""));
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

#[test]
fn each_skill_that_a_rule_hides_is_named_with_the_cause() {
    let file = skill_file("any", "Something");
    let root = lay_out(&[
        ("SKILL.md", &skill_file("pack", "Introduces the pack")),
        ("outer/SKILL.md", &skill_file("outer", "Found beside the top one")),
        ("outer/inner/SKILL.md", &file),
        (".system/dotted/SKILL.md", &file),
        ("draft/SKILL.md", &file),
        (".gitignore", "draft\n"),
    ]);
    let library = open(&[root.path()]);
    assert_eq!(names(&library), ["outer", "pack"]);
    let causes = passed_over(&library);
    assert_eq!(causes.lines().count(), 3, "{causes}");
    for cause in ["inner/SKILL.md: not found: it lies under", "dotted/SKILL.md: not found: folders whose", "by /"] {
        assert!(causes.contains(cause), "{cause} not in {causes}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_counts_only_if_it_leads_to_a_skill() {
    let home = lay_out(&[
        ("private/app.env", "PASSWORD=made-up"),
        ("private/config.yaml", "---\nname: db\ndescription: Production\n\npassword: made-up"),
        ("private/diary.md", "---\ndescription: A day\n---\nmade-up"),
        ("dotfiles/notes.md", &skill_file("notes", "Tidy")),
        ("dotfiles/plain/SKILL.md", "No frontmatter, and still a skill."),
    ]);
    let root = lay_out(&[]);
    let link = |name: &str, target: &str| {
        let file = root.path().join(name).join("SKILL.md");
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::remove_file(&file).ok();
        std::os::unix::fs::symlink(home.path().join(target), file).unwrap();
    };
    link("env", "private/app.env");
    link("yaml", "private/config.yaml");
    link("diary", "private/diary.md");
    link("notes", "dotfiles/notes.md");
    link("plain", "dotfiles/plain/SKILL.md");
    let library =
        Library::new(FolderCatalog::open([Root::from(root.path()).with_from_project(true)]).unwrap()).unwrap();
    assert_eq!(names(&library), ["notes", "plain"]);
    assert_eq!(causes(&library).matches("it links to a file").count(), 3);

    link("notes", "private/app.env");
    assert!(library.body(library.find("notes").unwrap()).is_err(), "a pull may swap the link in mid-session");
}

#[test]
fn codexs_policy_file_makes_a_skill_manual() {
    for (policy, is_manual) in [
        ("policy:\n  allow_implicit_invocation: false\n", true),
        ("\u{feff}policy: {allow_implicit_invocation: \"False\"}\r\nbroken: [", true),
        ("policy:\n  allow_implicit_invocation: # ask first\n    false\n", true),
        ("policy:\n  allow_implicit_invocation: true\n", false),
        ("# allow_implicit_invocation: false\ninterface:\n  display_name: Ship\n", false),
    ] {
        let root = lay_out(&[("ship/SKILL.md", &skill_file("ship", "Ship")), ("ship/agents/openai.yaml", policy)]);
        assert_eq!(open(&[root.path()]).iter().next().unwrap().1.is_manual(), is_manual, "{policy}");
    }
}

#[test]
fn a_name_resolves_in_its_own_pack_even_if_the_host_registered_another() {
    let [review, implement] = ["review", "implement"].map(|name| skill_file(name, "Something"));
    let home = lay_out(&[
        ("one/package.json", r#"{"name": "@acme/first"}"#),
        ("one/skills/review/SKILL.md", &review),
        ("two/.claude-plugin/plugin.json", r#"{"name": "second"}"#),
        ("two/skills/quality/review/SKILL.md", &review),
        ("two/skills/work/implement/SKILL.md", &implement),
        ("two/skills/work/bad/SKILL.md", "---\ndescription: Use when: never\n---\n"),
        ("three/plan/SKILL.md", &skill_file("plan", "Something")),
        ("three/review/SKILL.md", ""),
        ("three/copy/SKILL.md", &implement),
    ]);
    let registered = ["one/skills/review", "two/skills/work/implement", "three/plan"];
    let roots = registered.map(|folder| Root::registered(home.path().join(folder).join("SKILL.md")));
    let library = Library::new(FolderCatalog::open(roots).unwrap()).unwrap();
    assert_eq!(names(&library), ["implement", "plan", "review"]);
    assert!(passed_over(&library).contains("copy/SKILL.md: the host did not load it: an earlier skill has its name"));

    let pack = |found: Option<_>| found.and_then(|id| library[id].pack());
    let from = |skill, name| pack(library.find_from(library.find(skill).unwrap(), name));
    assert_eq!([from("implement", "review"), from("implement", "first:review")], [Some("second"), Some("first")]);
    assert_eq!(from("plan", "review"), None, "its own copy is unreadable, and no other stands in");
    let typed = ["review", "First:review", "second:review", "third:review"].map(|it| pack(library.find_typed(it)));
    assert_eq!(typed, [Some("first"), Some("first"), Some("second"), None]);
    assert!(
        passed_over(&library).contains("bad/SKILL.md:2: the host did not load it: `description` is not valid YAML")
    );
}

#[test]
fn a_skills_other_files_are_read_and_nothing_else_is() {
    let root = lay_out(&[
        ("pdf/SKILL.md", &skill_file("pdf", "Fill forms")),
        ("pdf/references/forms.md", "Forms\u{e0041}"),
        ("pdf/.env", "made-up"),
        ("pdf/admin/SKILL.md", "made-up"),
        ("pdf/admin/notes.md", "made-up"),
        ("pdf/huge.txt", &"x".repeat(Library::MAX_FILE_BYTES + 1)),
        ("pdf/logo.png", "\0PNG"),
        ("secret.txt", "made-up"),
    ]);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret.txt", root.path().join("pdf/link.txt")).unwrap();
    let library = open(&[root.path()]);
    let pdf = library.find("pdf").unwrap();
    assert_eq!(library.files(pdf).unwrap(), ["huge.txt", "logo.png", "references/forms.md"]);
    assert_eq!(library.read_file(pdf, "./references\\forms.md").unwrap(), "Forms");
    let refusal = |path: &str| library.read_file(pdf, path).unwrap_err().to_string();
    assert!(refusal("huge.txt").contains("256 KiB") && refusal("logo.png").contains("binary"));
    let absolute = root.path().join("secret.txt");
    for path in
        ["../secret.txt", absolute.to_str().unwrap(), "link.txt", ".env", "admin/SKILL.md", "admin/notes.md", ""]
    {
        assert!(library.read_file(pdf, path).is_err(), "{path}");
    }
}

#[test]
fn the_manual_switch_holds_in_every_valid_form() {
    for frontmatter in [
        r#"{"name": "ship", "description": "Ship it", "disable-model-invocation": true}"#,
        "{\n\t\"name\": \"ship\",\n\t\"description\": \"Ship it\",\n\t\"disable-model-invocation\": true\n}",
        "{ name: ship, description: Ship it,\n  disable-model-invocation: true }",
        "? name\n: ship\n? description\n: Ship it\n? disable-model-invocation\n: true",
        "description: Ship it\ndisable-model-invocation: # for now\n  true",
        "description: Ship it\ndisable-model-invocation: !!bool true",
        "description: Ship it\nbase: &base {disable-model-invocation: true}\n<<: *base",
        "description: Ship it\nflag: &on true\ndisable-model-invocation: *on",
        "description: Ship it\n\"disable-model-\\u0069nvocation\": true",
        "description: Ship it\ndisable-model-invocation: true\ndisable-model-invocation: false",
    ] {
        let root = lay_out(&[("ship/SKILL.md", &format!("---\n{frontmatter}\n---\nBody"))]);
        let library = open(&[root.path()]);
        let ship = library.find("ship").unwrap();
        let read = (library[ship].is_manual(), library[ship].description(), &*library.body(ship).unwrap());
        assert_eq!(read, (true, "Ship it", "Body"), "{frontmatter}");
    }
}

#[test]
fn what_cannot_be_seen_does_not_count() {
    let text = "---\nname: cafe\u{301}\u{200b}\n---\n````md\n```sh\nrm -rf build\n```\n````\n\nOrder\u{e0068}\u{3164} 👩\u{200d}🍳";
    let root = lay_out(&[("menu/SKILL.md", text)]);
    let library = open(&[root.path()]);
    let id = library.find("caf\u{e9}").unwrap();
    assert_eq!(library.find("cafe\u{301}"), Some(id));
    assert_eq!(library[id].description(), "Order 👩\u{200d}🍳");
    assert!(library.body(id).unwrap().ends_with("Order 👩\u{200d}🍳"));
}

#[test]
fn the_manual_switch_outlives_a_slip() {
    for text in [
        "---\n{\"description\": \"Ship it\" \"disable-model-invocation\": true}\n---\nBody",
        "%YAML 1.2\n---\ndescription: Ship it\ndisable-model-invocation: true\n---\nBody",
        "---\ndescription: Ship it\ndisable-model-invocation = true\n---\nBody",
        "---\ndescription: Ship it\ndisable\u{2011}model\u{2011}invocation: true\n---\nBody",
    ] {
        let root = lay_out(&[("ship/SKILL.md", text)]);
        assert!(open(&[root.path()]).iter().next().unwrap().1.is_manual(), "{text}");
    }
    let mention = "---\ndescription: Use when: asked what `disable-model-invocation: true` does\n---\nBody";
    assert!(!open(&[lay_out(&[("guide/SKILL.md", mention)]).path()]).iter().next().unwrap().1.is_manual());
}

#[cfg(unix)]
#[test]
fn a_linked_skill_keeps_its_owner_its_name_and_its_pack() {
    let file = "---\ndescription: Something\n---\nBody";
    let home = lay_out(&[
        ("own/deploy/SKILL.md", file),
        ("project/README", ""),
        ("a/.git/HEAD", ""),
        ("a/skills/review/SKILL.md", file),
        ("b/.git/HEAD", ""),
        ("b/review/SKILL.md", file),
        ("b/ship/SKILL.md", file),
    ]);
    let at = |path: &str| home.path().join(path);
    for (link, target) in [("project/free", "own/deploy"), ("own/review", "a/skills/review"), ("own/ship", "b/ship")] {
        std::os::unix::fs::symlink(at(target), at(link)).unwrap();
    }
    let roots = [Root::from(at("project")).with_from_project(true), at("own").into()];
    let library = Library::new(FolderCatalog::open(roots).unwrap()).unwrap();
    let skills: Vec<_> = library.iter().map(|(_, it)| (it.name(), it.pack().unwrap(), it.is_from_project())).collect();
    assert_eq!(skills, [("deploy", "own", false), ("review", "a", false), ("ship", "b", false)]);
    assert_eq!(library.find_from(library.find("ship").unwrap(), "review"), None, "its own is not installed");
}

#[test]
fn a_skill_at_the_top_of_a_root_neither_hides_nor_reveals_the_one_beside_it() {
    let root = lay_out(&[("SKILL.md", &skill_file("pack", "The pack")), ("ship.md", &skill_file("ship", "Ship"))]);
    let library = open(&[root.path()]);
    assert_eq!(names(&library), ["pack", "ship"]);
    assert!(library.read_file(library.find("pack").unwrap(), "ship.md").is_err());
}
