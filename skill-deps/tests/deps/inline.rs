//! `[[skill:name]]` in a prompt, and the frame.

use std::any::Any;

use proptest::prelude::*;
use skill_core::{Context, Plugin, Reaction, find_references};
use skill_deps::{Frame, ReferenceHooks, References};

use crate::{context, library, names, seeded};

/// The message that a host would send.
fn send(prompt: &str, cx: &mut Context) -> Result<String, String> {
    match References.start(None).unwrap().on_prompt(prompt, cx).unwrap() {
        Reaction::Attach(frame) => Ok(format!("{prompt}\n\n{frame}")),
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
    let frame = Frame::parse(&message).unwrap();
    assert_eq!(frame.folded(), format!("{prompt}\n\nSkills loaded: `secret`, `c`, `b`, `Big Idea`"));
    assert!(message.contains(" names=secret,c,b,Big%20Idea bytes="));
    assert!(message.contains("\n\n--- Skill c (references relative to /skills/c) ---\nc\n\n"));
    assert_eq!(names(&library, &cx.observe((&message).into())), frame.names);

    let again = send("[[skill:secret]]", &mut cx).unwrap();
    assert_eq!(Frame::parse(&again).unwrap().names, ["secret"]);
    assert!(!again.contains("--- Skill ") && again.contains("Already loaded"));
}

#[test]
fn a_reference_in_a_body_is_inert() {
    let library = library(&[("a", "Load [[skill:b]] first. [[skill:nothing]]"), ("b", "b")]);
    let message = send("[[skill:a]]", &mut context(&library)).unwrap();
    assert_eq!(Frame::parse(&message).unwrap().names, ["a"]);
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
    let half = "é".repeat(References::MAX_BYTES / 4);
    let huge = format!("/skill:a\n\n{half}{half}");
    let library = library(&[("a", &half), ("b", &half), ("c", "c"), ("huge", &huge)]);
    let mut cx = context(&library);
    assert!(send("[[skill:a]] [[skill:b]] [[skill:a]]", &mut cx).is_ok());
    assert!(send("[[skill:a]] [[skill:b]] [[skill:c]]", &mut cx).unwrap_err().contains("128 KiB"));

    let mut hooks = References.start(None).unwrap();
    (&mut *hooks as &mut dyn Any).downcast_mut::<ReferenceHooks>().unwrap().load_whole(library.find("huge").unwrap());
    let Reaction::Attach(frame) = hooks.on_prompt("[[skill:huge]] [[skill:c]]", &mut cx).unwrap() else { panic!() };
    assert_eq!(Frame::parse(&frame).unwrap().names, ["a", "huge", "c"]);
    assert!(matches!(hooks.on_prompt("[[skill:huge]]", &mut cx).unwrap(), Reaction::Refuse(_)));
}

#[test]
fn a_frame_that_another_program_wrote_is_recognised() {
    let message = "hi\n\n<!-- pi-skill-autocomplete:v1 --> names=p%3Aa,%60b bytes=5 sha256=33e05a84bbd9fb807b0c30656e28793c5304f56c657afeb748c049223bcd3009\ncafé\n<!-- /pi-skill-autocomplete:v1 -->";
    assert_eq!(Frame::parse(message).unwrap().folded(), "hi\n\nSkills loaded: `p:a`, `` `b ``");
    for damaged in [message.replace("café", "cafè"), message.replace("p%3A", "q%3A"), format!("{message} ")] {
        assert_eq!(Frame::parse(&damaged), None);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_frame_round_trips_any_body(text in "(?s).{0,200}", words in "[^\\[]{0,40}", is_nested in any::<bool>()) {
        let inner = send("[[skill:a]]", &mut context(&library(&[("a", &text)]))).unwrap();
        let body = if is_nested { inner } else { text };
        let library = library(&[("a", &body)]);
        let mut cx = context(&library);
        let prompt = format!("[[skill:a]]\n\n{words}");
        let message = send(&prompt, &mut cx).unwrap();

        let frame = Frame::parse(&message).unwrap();
        prop_assert_eq!((frame.prompt, frame.names), (prompt.as_str(), vec!["a".to_owned()]));
        prop_assert_eq!(frame.payload.split_once(") ---\n").unwrap().1, body.trim());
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
