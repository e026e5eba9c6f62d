use proptest::prelude::*;
use serde_json::{Value, json};
use skill_cue::{Cues, Pattern};

use crate::host::{Chat, birds, dictated, seeded, settings};

fn chat(triggers: Value) -> Chat {
    let library = birds();
    Chat::new(dictated(&library), &Cues::new(&settings(json!({ "triggers": triggers })), &library))
}

#[test]
fn patterns_mean_what_they_mean_in_javascript() {
    // Each is a pattern, a text that it matches and one that it does not.
    let cases = [
        (r"\b[A-Z]{2,}-\d{3,}\b", "请看abc-123吧", "abc-12"),
        (r"\bdeploy\b(?! later)", "请deploy吧", "deploy later"),
        (r"(?<!no )tests?", "add tests", "no tests"),
        (r"(?<=fix\s+)bug", "Fix   bug", "a bug"),
        (r"\b(\w+) \1\b", "The the end", "the theme"),
        (r"(?<q>['`]).+\k<q>", "'a'", "'a`"),
        (r"^a[^]b$", "a\nb", "x\na\nb"),
        (r"a[]|b", "b", "a]"),
        (r"[\w-.]+@x", "a-.@x", " @x"),
        (r"[a-\d]z", "-z", "bz"),
        (r"[[\]]", "[", "a"),
        (r"[a&&b]", "&", "c"),
        (r"[+--]", ",", "a"),
        (r"{{name}}|a{,2}", "{{name}}", "aa"),
        (r"\/api\/\<id\>", "/api/<id>", "/api/id"),
        (r"\u00e9t\xe9", "ÉTÉ", "ete"),
        (r"^\d\w$", "1_", "١é"),
        (r"[\s-x]🚀", "-🚀", "a🚀"),
        ("cafe\u{301}|thé", "café", "cafe"),
        ("thé", "the\u{301}", "the"),
        (r"\é", "é", "e"),
        (r"a.{0,200}b", "a to b", "b to a"),
    ];
    for (pattern, yes, no) in cases {
        let mut chat = chat(json!({ "auk": [pattern] }));
        let fired = [yes, no, yes].map(|text| chat.say(text).contains("auk"));
        assert_eq!((fired, chat.warnings()), ([true, false, true], vec![]), "/{pattern}/");
    }
}

#[test]
fn a_runaway_pattern_is_dropped_alone_and_once() {
    for runaway in [r"(a|aa)+\1b", r"((a{100}){100}){100}"] {
        let mut chat = chat(json!({ "auk": [runaway], "crow": ["a(?!b)"], "dove": ["a"] }));
        let text = chat.say(&"a".repeat(60));
        assert!(!text.contains("auk") && text.contains("crow") && text.contains("dove"), "{text}");
        assert!(matches!(&chat.warnings()[..], [warning] if warning.contains("dropped the trigger")), "/{runaway}/");
        assert!(chat.say(&"a".repeat(60)).contains("crow") && chat.warnings().is_empty());
    }
}

#[test]
fn a_pattern_that_no_limit_could_stop_is_refused() {
    for endless in [r"(a?)(?:(?:\1\1){30000}){30000}c", r"(?:(?=(?:(?=.*).)*).)*z", r"(?:(?=.*x).)*y"] {
        assert!(endless.parse::<Pattern>().unwrap_err().to_string().contains("could take too long"), "{endless}");
    }
    for sound in [r"^(?=.*a)(?=.*b)(?=.*c)", r"a(?:(?!stop).)*b", r"(?=(?:\w+ )+x)y"] {
        assert!(sound.parse::<Pattern>().is_ok(), "{sound}");
    }
}

#[test]
fn a_sound_pattern_outlives_a_prompt_that_is_too_much_for_it() {
    let mut chat = chat(json!({ "auk": [r"(\w+)\w*-\1"] }));
    assert_eq!(chat.say(&"a".repeat(2_000)), "");
    assert!(chat.warnings()[0].contains("skipped the trigger"));
    assert!(chat.say("so-so").contains("auk"));
}

#[test]
fn both_ends_of_a_huge_prompt_are_matched() {
    let mut chat = chat(json!({ "auk": ["^first"], "crow": [r"\blast\b(?!\.)"], "dove": ["middle"] }));
    let paste = "é log line\n".repeat(50_000);
    let text = chat.say(&format!("first {paste} middle {paste} last"));
    assert!(text.contains("auk") && text.contains("crow") && !text.contains("dove"), "{text}");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_is_a_pattern_or_an_error(source in r"(\\[a-z0-9é]?|\(\?[=!<]?|[\[\](){}^$|*+?,&é1a-]){0,12}") {
        match source.parse::<Pattern>() {
            Ok(pattern) => prop_assert_eq!(pattern.as_str(), source),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
