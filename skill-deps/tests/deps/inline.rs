//! `[[skill:name]]` in a prompt.

use std::any::Any;

use proptest::prelude::*;
use skill_core::{Context, Plugin, Reaction, block_names, find_references};
use skill_deps::{ReferenceHooks, References};

use crate::{context, library, load, names, seeded};

/// The message that a host would send.
fn send(prompt: &str, cx: &mut Context) -> Result<String, String> {
    match References.start(None).unwrap().on_prompt(prompt, cx).unwrap() {
        Reaction::Attach(skills) => Ok(format!("{prompt}\n\n{skills}")),
        Reaction::Refuse(reason) => Err(reason),
        _ => Ok(prompt.to_owned()),
    }
}

#[test]
fn escapes_code_spans_and_fences_make_a_reference_text() {
    for (text, is_active) in [
        ("see @.", true),
        ("\\@", false),
        ("\\\\@", true),
        ("`@`", false),
        ("`a\n@`", false),
        ("``a ` @``", false),
        ("`@", true),
        ("``@`", true),
        ("\\`@`", true),
        ("`a\\`@`", true),
        ("`a` @ `b`", true),
        ("```\n@\n```", false),
        ("   ~~~ `x`\r\n@", false),
        ("    ```\n@", true),
        ("    @", true),
        ("    a `@`", false),
        ("<log>\n```\n\n@\n```", false),
        ("- a\n\n    ```\n    @", false),
        ("``` a`b\n@", true),
        ("````\n```\n@", false),
        ("```\n~~~\n@", false),
        ("```\n``` x\n@", false),
        ("```\r\n````  \r\n@", true),
        ("` @\n~~~\n~~~\n`", true),
    ] {
        let text = text.replace('@', "[[skill:a]]");
        let found: Vec<_> = find_references(&text).into_iter().map(|it| (it.name, &text[it.range])).collect();
        assert_eq!(found, if is_active { vec![(Some("a"), "[[skill:a]]")] } else { vec![] }, "{text:?}");
    }
}

#[test]
fn skills_load_once_in_order_after_their_requirements() {
    let library =
        library(&[("b", "/skill:c"), ("Big Idea", "Write `[[skill:nothing]]`."), ("c", "c"), ("secret", "s")]);
    let mut cx = context(&library);
    let prompt = "[[skill:secret]] [[skill:b]] [[skill:big_idea]] [[skill:B]]";
    let message = send(prompt, &mut cx).unwrap();
    assert_eq!(block_names(&message), ["secret", "c", "b", "Big Idea"]);
    assert_eq!(References::before_attachment(&message).trim_end(), prompt);
    assert!(message.contains(&load("b", &mut context(&library))));
    assert_eq!(names(&library, &cx.observe((&message).into())), block_names(&message));

    insta::assert_snapshot!(send("[[skill:secret]]", &mut cx).unwrap(), @r"
    [[skill:secret]]

    The user asked for these skills, and they are now loaded. Follow them without opening their SKILL.md again; read the other files that they name when you need them.

    Already loaded earlier in this conversation, and unchanged: secret.
    ");
}

#[test]
fn a_reference_in_a_body_is_inert() {
    let library = library(&[("a", "Load [[skill:b]] first. [[skill:nothing]]"), ("b", "b")]);
    let message = send("[[skill:a]]", &mut context(&library)).unwrap();
    assert_eq!(block_names(&message), ["a"]);
    assert!(!message.contains("not installed"));
}

#[test]
fn one_bad_reference_refuses_the_prompt() {
    let library = library(&[("changelog", "x")]);
    for bad in ["[[skill:]]", "[[skill:a b]]", "[[skill:../a]]", "[[skill:a", "[[skill:a]", "[[skill:[[skill:a]]"] {
        let reason = send(&format!("[[skill:changelog]] {bad}"), &mut context(&library)).unwrap_err();
        assert!(reason.contains("is not a valid reference"), "{reason}");
    }
    let reason = send("[[skill:changelog]] [[skill:chnagelog]]", &mut context(&library)).unwrap_err();
    assert_eq!(reason, "No skill is named \"chnagelog\". Did you mean changelog?");
}

#[test]
fn the_limit_is_on_the_named_bodies_and_a_command_may_pass_it() {
    let half = "é".repeat(32 << 10);
    let huge = format!("/skill:a\n\n{half}{half}");
    let library = library(&[("a", &half), ("b", &half), ("c", "c"), ("huge", &huge)]);
    let mut cx = context(&library);
    assert!(send("[[skill:a]] [[skill:b]] [[skill:a]]", &mut cx).is_ok());
    assert!(send("[[skill:a]] [[skill:b]] [[skill:c]]", &mut cx).unwrap_err().contains("128 KiB"));

    let mut hooks = References.start(None).unwrap();
    (&mut *hooks as &mut dyn Any).downcast_mut::<ReferenceHooks>().unwrap().load_whole(library.find("huge").unwrap());
    let Reaction::Attach(skills) = hooks.on_prompt("[[skill:huge]] [[skill:c]]", &mut cx).unwrap() else { panic!() };
    assert_eq!(block_names(&skills), ["a", "huge", "c"]);
    assert!(matches!(hooks.on_prompt("[[skill:huge]]", &mut cx).unwrap(), Reaction::Refuse(_)));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_body_is_known_again_in_the_message(text in "(?s).{0,200}", words in "[^\\[]{0,40}", is_nested in any::<bool>()) {
        let inner = send("[[skill:a]]", &mut context(&library(&[("a", &text)]))).unwrap();
        let body = if is_nested { inner } else { text };
        let library = library(&[("a", &body)]);
        let mut cx = context(&library);
        let prompt = format!("[[skill:a]]\n\n{words}");
        let message = send(&prompt, &mut cx).unwrap();

        prop_assert_eq!(block_names(&message), ["a"]);
        let body = library.body(library.find("a").unwrap()).unwrap();
        cx.observe((&message).into());
        prop_assert!(cx.has_body(library.find("a").unwrap(), &body));
    }

    #[test]
    fn references_are_found_in_order_in_any_text(text in "(\\[\\[skill:|\\]\\]|a|é|`|```|\\\\|\n| ){0,30}") {
        let found = find_references(&text);
        prop_assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        for reference in found {
            let written = reference.name.map(|name| format!("[[skill:{name}]]"));
            prop_assert!(written.is_none_or(|written| written == text[reference.range]));
        }
    }
}
