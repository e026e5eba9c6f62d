//! Which skill a name means when packs share it, or when a conversation sees only some skills.

use skill_core::{Library, MemoryCatalog, Reaction, Skill};
use skill_deps::References;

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
        // A pack that was copied into a folder of another name still calls itself by its old one.
        ("**REQUIRED:** Use original:review", "SECOND"),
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
    assert_eq!(beside_ship("two", "/skill:two:review", &[first]), missing("two:review"));
    assert_eq!(beside_ship("one", "/skill:two:review", &[first, ("two/lint", "")]), missing("two:review"));
    assert_eq!(
        beside_ship("two", "/skill:review", &[first, ("two/review", "manual")]),
        "A required skill can be loaded only by the user: ask the user for it."
    );
    assert!(beside_ship("two", "/skill:review", &[first]).contains("FIRST"));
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
