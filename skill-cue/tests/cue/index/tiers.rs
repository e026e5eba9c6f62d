use skill_core::{Query, Router, Tier};

use super::{EXAMPLES, Indexed, library};

const NEED_NO_SKILL: [&str; 6] = [
    "cheers, that will do",
    "call it width instead",
    "who discovered penicillin",
    "drop the last bullet",
    "how far away is Jupiter",
    "is it safe to close this tab",
];

#[test]
fn a_plain_request_is_strong_and_small_talk_never_is() {
    assert_eq!(EXAMPLES.strong("write a Dockerfile to package this service"), ["dockerfile"]);
    assert_eq!(EXAMPLES.strong("turn this meeting transcript into action items"), ["meeting-notes"]);
    for text in NEED_NO_SKILL {
        assert_eq!(EXAMPLES.strong(text), [""; 0], "{text}");
    }
}

#[test]
fn a_lone_skill_speaks_only_when_it_fits() {
    let lone = Indexed::new(library(&[("pdf-forms", "Fills in PDF forms and signs them.", "")]));
    assert_eq!(lone.strong("fill in this PDF form for me"), ["pdf-forms"]);
    for text in NEED_NO_SKILL {
        assert!(lone.index.route(&Query::new(text)).unwrap().is_empty(), "{text}");
    }
}

#[test]
fn the_bars_rise_when_skills_crowd_around_ordinary_prompts() {
    let verbs = ["rename", "delete", "explain", "run", "write", "show", "change", "find", "compare", "open"];
    let nouns = ["file", "function", "line", "variable", "folder", "test", "list", "sentence", "number", "story"];
    let pairs = verbs.iter().flat_map(|verb| nouns.map(|noun| format!("{verb} {noun}")));
    let crowd: Vec<_> = pairs.map(|pair| (pair.clone(), pair, String::new())).collect();
    let bar = |skills: &Indexed| {
        skills
            .index
            .explain(&Query::new("tend my orchids"), skills.library.iter().next().unwrap().0)
            .unwrap()
            .strong_above
    };
    assert!(bar(&Indexed::new(library(&crowd))) > bar(&Indexed::new(library(&crowd[..2]))));
}

#[test]
fn a_higher_threshold_is_stricter() {
    let tier = |text, threshold| EXAMPLES.index.search(&Query::new(text).threshold(threshold)).unwrap()[0].tier;
    let texts = ["the build", "something is broken", "tidy the export", "a slow query", "fix the flaky test"];
    for text in texts {
        assert!([1.0, 0.7, 0.35, 0.1, 0.0].map(|threshold| tier(text, threshold)).is_sorted(), "{text}");
        assert_eq!(tier(text, f32::NAN), tier(text, Query::DEFAULT_THRESHOLD));
    }
    assert!(texts.iter().any(|text| tier(text, 0.0) == Tier::Strong && tier(text, 1.0) == Tier::Weak));
}

#[test]
fn a_boost_settles_a_close_call_and_makes_no_match() {
    let skills =
        Indexed::by_words(library(&[("ж1", "Lints code.", ""), ("ж2", "Lints code.", ""), ("z", "Bakes.", "")]));
    let boosts = ["ж2", "z"].map(|name| (skills.library.find(name).unwrap(), 1.0));
    assert_eq!(skills.names(&skills.index.search(&Query::new("lint my code").boosts(&boosts)).unwrap()), ["ж2", "ж1"]);

    let everything: Vec<_> = EXAMPLES.library.iter().map(|(id, _)| (id, 1.0)).collect();
    for text in NEED_NO_SKILL {
        let is_silent = |query| EXAMPLES.index.route(&query).unwrap().is_empty();
        assert_eq!(is_silent(Query::new(text).boosts(&everything)), is_silent(Query::new(text)), "{text}");
    }
}
