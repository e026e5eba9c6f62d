//! Which skill a name means when packs share it, or when a conversation sees only some skills.

use skill_core::{FolderCatalog, Library, MemoryCatalog, Reaction, Resolver, Skill};
use skill_deps::{Dependencies, References};

use crate::{context, load};

/// A library of `pack/name` and body. A skill whose body is "manual" is manual-only.
fn packs(skills: &[(&str, &str)]) -> Library {
    let skills = skills.iter().map(|&(path, body)| {
        let (pack, name) = path.split_once('/').unwrap();
        (Skill::new(name, "").with_pack(pack).with_manual(body == "manual"), body)
    });
    Library::new(MemoryCatalog::from_iter(skills)).unwrap()
}

/// What follows from loading `ship`, whose body is `order`, beside `others`.
fn beside_ship(pack: &str, order: &str, others: &[(&str, &str)]) -> String {
    let ship = format!("{pack}/ship");
    let library = packs(&[others, &[(ship.as_str(), order)]].concat());
    let text = load("ship", &mut context(&library));
    text.replace(&library[library.find("ship").unwrap()].block(order), "").trim().to_owned()
}

#[test]
fn a_name_means_the_skill_of_the_same_pack_unless_it_names_another() {
    let reviews = [("one/review", "FIRST"), ("two/review", "SECOND")];
    for (order, body) in [
        ("Load the review skill.", "SECOND"),
        ("Read ../review/SKILL.md", "SECOND"),
        ("/skill:two:review", "SECOND"),
        ("/skill:one:review", "FIRST"),
        ("**REQUIRED:** Use one:review", "FIRST"),
    ] {
        let text = beside_ship("two", order, &reviews);
        assert_eq!(text.lines().skip(1).collect::<Vec<_>>(), [body, "</skill>"], "{order}");
    }
}

#[test]
fn another_packs_skill_never_stands_in_for_the_one_that_was_meant() {
    let missing = |name| format!("Required, but not installed or not readable: {name}.");
    let first = ("one/review", "FIRST");
    assert_eq!(beside_ship("two", "/skill:absent:review", &[first]), missing("absent:review"));
    assert_eq!(beside_ship("one", "/skill:absent:review", &[first]), missing("absent:review"));
    assert_eq!(beside_ship("two", "/skill:two:review", &[first]), missing("two:review"));
    assert_eq!(beside_ship("one", "/skill:two:review", &[first, ("two/lint", "")]), missing("two:review"));
    assert_eq!(
        beside_ship("two", "/skill:review", &[first, ("two/review", "manual")]),
        "A required skill can be loaded only by the user: ask the user for it."
    );
    assert!(beside_ship("two", "/skill:review", &[first]).contains("FIRST"));
}

#[test]
fn a_pack_that_has_lost_its_name_still_finds_its_own_skills() {
    // Where `ship` and `review` are, the plugin that holds both if there is one, and whether the one finds the other.
    for (ship, review, plugin, is_found) in [
        ("a/ship", "a/review", None, true),
        ("a/release/ship", "a/quality/review", None, true),
        ("a/ship", "b/review", None, false),
        ("a/ship", "a/review", Some("kit-fr"), true),
        ("a/ship", "a/review", Some("other"), false),
    ] {
        let top = tempfile::tempdir().unwrap();
        let write = |path: String, text: &str| {
            let path = top.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        write(format!("{ship}/SKILL.md"), "**REQUIRED:** Use kit:review");
        write(format!("{review}/SKILL.md"), "Review it.");
        write("b/lint/SKILL.md".to_owned(), "Lint it.");
        if let Some(name) = plugin {
            write("a/.claude-plugin/plugin.json".to_owned(), &format!(r#"{{"name": "{name}"}}"#));
        }
        let library = Library::new(FolderCatalog::open(["a", "b"].map(|it| top.path().join(it))).unwrap()).unwrap();
        let edges = Dependencies::new(library.clone()).edges(library.find("ship").unwrap()).unwrap();
        let expected = if is_found { (1, vec![]) } else { (0, vec!["kit:review".to_owned()]) };
        assert_eq!((edges.required.len(), edges.missing), expected, "{ship} {review} {plugin:?}");
    }
}

#[test]
fn a_prompt_may_name_the_pack() {
    let library = packs(&[("one/review", "FIRST"), ("two/review", "SECOND")]);
    for (prompt, body) in [("[[skill:one:review]]", "FIRST"), ("[[skill:two:review]]", "SECOND")] {
        let reaction = References::react(prompt, None, &mut context(&library));
        assert!(matches!(reaction, Reaction::Attach(text) if text.contains(body)));
    }
    assert!(matches!(References::react("[[skill:three:review]]", None, &mut context(&library)), Reaction::Refuse(_)));
}

#[test]
fn a_hidden_skill_answers_as_one_that_is_not_installed() {
    let main = "/skill:pay-roll\n\n1. Load the bonus-plan skill.\n\nSee the audit-log skill.";
    let shown = [("p/main", main), ("p/only-for-pay", "x")];
    let hidden = [("p/pay-roll", "/skill:only-for-pay"), ("p/bonus-plan", "x"), ("p/audit-log", "x")];
    let view = packs(&[&shown[..], &hidden].concat()).only(|skill| ["main", "only-for-pay"].contains(&skill.name()));
    for prompt in ["[[skill:main]]", "[[skill:pay-roll]]", "[[skill:p:pay-roll]]", "[[skill:pay-rol]]"] {
        let react = |library: &Library| References::react(prompt, None, &mut context(library));
        assert_eq!(react(&view), react(&packs(&shown)), "{prompt}");
    }
}
