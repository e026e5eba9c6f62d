use proptest::prelude::*;
use serde_json::json;
use skill_core::{Catalog, MemoryCatalog, Skill};

/// The skill, its body, and the lines that have diagnostics.
fn read(text: &str) -> (Skill, String, Vec<usize>) {
    let mut catalog = MemoryCatalog::new();
    catalog.add_file("folder", text);
    let skill = catalog.skills()[0].clone();
    let body = catalog.body(&skill).unwrap();
    (skill, body, catalog.diagnostics().iter().filter_map(|diagnostic| diagnostic.line).collect())
}

fn front(lines: &str) -> (Skill, Vec<usize>) {
    let (skill, body, reported) = read(&format!("---\n{lines}\n---\nBody."));
    assert_eq!(body, "Body.", "{lines}");
    (skill, reported)
}

#[test]
fn valid_yaml_reads_without_a_diagnostic() {
    for source in [
        "Sort the mail",
        "\"Sort the mail\"",
        "'Sort the mail' # quoted",
        "Sort the mail  # shorten this",
        ">-\n  Sort\n  the mail",
        "|\n  Sort\n\n  the mail\n",
        "\n  Sort the\n  mail",
        "\"Sort\\tthe\n  mail\"",
    ] {
        let (skill, reported) = front(&format!("description: {source}\nname: mail # short"));
        assert_eq!((skill.name(), skill.description(), reported), ("mail", "Sort the mail", vec![]), "{source}");
    }
}

#[test]
fn what_yaml_rejects_or_misreads_is_read_as_meant_and_reported() {
    for (source, meant) in [
        ("Use when: the mail piles up", "Use when: the mail piles up"),
        ("Fix bug #7 first", "Fix bug #7 first"),
        ("@mentions in chat", "@mentions in chat"),
        ("*Bold* claims", "*Bold* claims"),
        ("[beta] Sort mail", "[beta] Sort mail"),
        ("\"Say \"hi\" first\"", "Say \"hi\" first"),
        ("'It's quick'", "It's quick"),
        ("\"Inbox zero\" for teams", "\"Inbox zero\" for teams"),
        ("Sort mail.\nUse when: it piles up", "Sort mail. Use when: it piles up"),
        ("|\nnot indented", "not indented"),
    ] {
        let (skill, reported) = front(&format!("name: mail\ndescription: {source}"));
        assert_eq!((skill.description(), reported), (meant, vec![3]), "{source}");
    }
}

#[test]
fn keys_are_found_however_they_are_typed() {
    for lines in [
        "Name: mail\nDescription: Sort",
        "name:mail\ndescription:Sort",
        "name：mail\ndescription：Sort",
        "\"name\": mail\n\"description\": “Sort”",
        "  name: mail\n  description: Sort",
        "name :\tmail\n\n# a comment\ndescription:\u{a0}Sort",
        "name: old\nname: mail\ndescription: Sort",
    ] {
        let (skill, _) = front(lines);
        assert_eq!((skill.name(), skill.description()), ("mail", "Sort"), "{lines}");
    }
}

#[test]
fn other_keys_are_kept_and_a_bad_one_costs_no_other() {
    let (skill, reported) = front(
        "description: Sort\nwhen-to-use: Mail piles up\nversion: 1.10\nargument-hint: [file] [style]\npaths: [*.rs, *.toml]\n\
         metadata:\n  rank: 3\n  tags:\n  - mail\n  - 'in box'",
    );
    assert_eq!(skill.when_to_use(), Some("Mail piles up"));
    let expected = json!({
        "version": "1.10", "argument-hint": "[file] [style]", "paths": ["*.rs", "*.toml"],
        "metadata": {"rank": 3, "tags": ["mail", "in box"]},
    });
    assert_eq!(Some(skill.frontmatter()), expected.as_object());
    assert_eq!(skill.texts("tags"), ["mail", "in box"]);
    assert_eq!(reported, [5, 6]);
}

#[test]
fn any_yes_makes_a_skill_manual() {
    for (value, manual) in [("true", true), ("'True'", true), ("yes # careful", true), ("maybe", true), ("No", false)] {
        assert_eq!(
            front(&format!("description: x\ndisable_model_invocation: {value}")).0.is_manual(),
            manual,
            "{value}"
        );
    }
}

#[test]
fn the_first_paragraph_stands_in_for_a_description() {
    let (skill, body, reported) = read("# Mail\n\n```\ncode\n```\n\nSort the\nmail.\n\nMore.");
    assert_eq!((skill.name(), skill.description(), reported), ("folder", "Sort the mail.", vec![1]));
    assert!(body.starts_with("# Mail"));
    assert_eq!(read("## Only a heading").0.description(), "Only a heading");
}

#[test]
fn a_missing_fence_loses_none_of_the_body() {
    let (skill, body, reported) = read("\n---\nname: mail\ndescription: Sort\n\n# Mail\n\nFirst.\n\n---\n\nSecond.");
    assert_eq!((skill.description(), reported), ("Sort", vec![1]));
    assert_eq!(body, "# Mail\n\nFirst.\n\n---\n\nSecond.");
    assert_eq!(read("---\nA rule, then prose.\n---\nMore.").1, "---\nA rule, then prose.\n---\nMore.");
}

#[test]
fn no_slip_makes_a_manual_skill_searchable() {
    for text in [
        "<!-- Copyright\n2027 -->\n# Wipe\n\n---\nname: wipe\ndescription: Wipe it\ndisable-model-invocation: true\n---\nBody.",
        "name: wipe\ndescription: Wipe it\ndisable-model-invocation: true\n---\nBody.",
        "---\nname: wipe\n description: Wipe it\n disable-model-invocation: true\n---\nBody.",
        "---\nmetadata:\n  name: x\n  disable-model-invocation: true\n  a: b\nname: wipe\ndescription: Wipe it\n---\nBody.",
    ] {
        let (skill, body, _) = read(text);
        assert_eq!((skill.name(), skill.description(), skill.is_manual(), &*body), ("wipe", "Wipe it", true, "Body."));
    }
    assert!(!front("description: |\n  Explains\n  disable-model-invocation: true").0.is_manual());
    assert_eq!(read("# Title\n\n---\nNote: a rule\n---").1, "# Title\n\n---\nNote: a rule\n---");
}

#[test]
fn nesting_and_aliases_are_bounded() {
    let deep = format!("description: x\na:\n  {}x\nb: {}\nc: &c [*c, *c]", "- ".repeat(50_000), "[".repeat(50_000));
    assert_eq!(front(&deep).1, [3, 5, 6]);
}

fn fragments() -> impl Strategy<Value = String> {
    let syntax = "(---\n|<!--|-->|disable-model-invocation: |\n|\r|  |\t|name: |description: |k:|: |- |\\? |# |[\\[\\]{}\"'|>&*!%@`,\\\\]|\\.\\.\\.|：|“|é|\u{feff})";
    prop::collection::vec(prop_oneof![4 => syntax, 1 => "[a-z]{1,4}", 1 => "\\PC"], 0..40)
        .prop_map(|parts| parts.concat())
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_text_panics_the_parser_or_escapes_its_line(text in fragments(), fenced: bool) {
        let (skill, ..) = read(&if fenced { format!("---\n{text}\n---\nBody") } else { text });
        prop_assert!(!skill.name().is_empty());
        prop_assert!(!skill.listing(500).contains(char::is_control));
    }

    #[test]
    fn line_ends_make_no_difference(text in fragments()) {
        let text = format!("---\n{}", text.replace('\r', ""));
        prop_assert_eq!(read(&text.replace('\n', "\r\n")), read(&text));
    }

    #[test]
    fn a_quoted_description_reads_back(description in "[!-~é字]{1,8}( [!-~é字]{1,8}){0,5}") {
        let (skill, reported) = front(&format!("description: {}", json!(description)));
        prop_assert_eq!((skill.description(), reported), (&*description, vec![]));
    }
}
