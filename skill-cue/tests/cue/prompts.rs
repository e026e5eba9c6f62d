//! Cues for prompts as people really type them, with the real index.

use std::sync::LazyLock;

use serde_json::json;
use skill_core::{CueReason, Event, FolderCatalog, Hooks, Library, Services, Skill, Tier};
use skill_cue::{Cues, Settings};

use crate::host::{Chat, indexed, library, settings};

static EXAMPLES: LazyLock<Services> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/skills");
    indexed(&Library::new(FolderCatalog::open([folder]).unwrap()).unwrap())
});

/// Skills with overlapping subjects.
static RIVALS: LazyLock<Services> = LazyLock::new(|| {
    indexed(&library([
        Skill::new("commit", "Read this before you make a git commit."),
        Skill::new(
            "commit-hooks",
            "Install commit hooks that lint, format and test every commit before the commit is made.",
        ),
        Skill::new("bisecting", "Debug a failing test by halving the suspects. Use for any bug or failure."),
        Skill::new("hypotheses", "Debug a failing test or any bug with one hypothesis at a time, to its root cause."),
        Skill::new("test-driven-development", "Write a failing test first, then the code. Also known as TDD."),
        Skill::new("linear", "Manage issues and projects in Linear."),
        Skill::new("algebra", "Solve equations with numbers such as 1, 2 and 3."),
        Skill::new("claude-api", "Build on the Claude API."),
    ]))
});

fn chat(services: &Services) -> Chat {
    Chat::new(services.clone(), &Cues::new(&Settings::default(), services.library()))
}

/// The names in the directive, and those in the shortlist.
fn cue(services: &Services, prompt: &str) -> (Vec<String>, Vec<String>) {
    let hits = Cues::new(&Settings::default(), services.library()).cue(prompt, &mut chat(services).cx).hits;
    let names = |tier| hits.iter().filter(|hit| hit.tier == tier).map(|hit| hit.name.clone()).collect();
    (names(Tier::Strong), names(Tier::Possible))
}

fn ordered(services: &Services, prompt: &str) -> Vec<String> {
    cue(services, prompt).0
}

#[test]
fn answers_and_small_corrections_get_no_cue() {
    for prompt in
        ["1, 2 and 3", "yes, the second one", "Claude, make the header a bit bigger", "ok go on", "no, undo it"]
    {
        assert_eq!([chat(&EXAMPLES).say(prompt), chat(&RIVALS).say(prompt)], ["", ""], "{prompt}");
    }
}

#[test]
fn a_subject_that_is_only_mentioned_earns_no_directive() {
    for prompt in [
        "open docs/changelog/dockerfile/notes.txt",
        "it's at https://example.com/sql-tuning/slow-query",
        "rename the button to \"Write a Dockerfile\"",
        "what skills do you have?",
    ] {
        assert_eq!(ordered(&EXAMPLES, prompt), [""; 0], "{prompt}");
    }
}

#[test]
fn a_refusal_earns_no_directive_and_the_rest_of_the_prompt_still_does() {
    assert_eq!(ordered(&EXAMPLES, "write a changelog"), ["changelog"]);
    assert_eq!(ordered(&EXAMPLES, "don't forget to write a changelog"), ["changelog"]);
    for prompt in [
        "don't write a changelog",
        "no need for a changelog or release notes",
        "a changelog is not needed",
        "finish up without a changelog",
        "do not use the changelog skill",
    ] {
        assert_eq!(ordered(&EXAMPLES, prompt), [""; 0], "{prompt}");
    }
    assert_eq!(ordered(&EXAMPLES, "don't write a changelog, just write a Dockerfile"), ["dockerfile"]);
}

#[test]
fn naming_a_skill_always_earns_its_directive() {
    for (prompt, skill) in [
        ("use the algebra skill to think about a v1 API", "algebra"),
        ("ok, can you use Linear for this?", "linear"),
        ("load skill `commit-hooks`", "commit-hooks"),
        ("fix the failing test using bisecting", "bisecting"),
        ("use tdd", "test-driven-development"),
        ("I'd like the test driven development skill here", "test-driven-development"),
    ] {
        assert_eq!(ordered(&RIVALS, prompt), [skill], "{prompt}");
    }
    for prompt in ["use linear spacing for the ticks", "the label should say \"use algebra\""] {
        // This router finds nothing, so only a name could earn a cue.
        assert_eq!(chat(&crate::host::dictated(RIVALS.library())).say(prompt), "", "{prompt}");
    }
}

#[test]
fn naming_reveals_no_manual_muted_or_hidden_skill() {
    assert!(!chat(&EXAMPLES).say("use the deploy-production skill").contains("deploy-production"));
    let muted = Cues::new(&settings(json!({ "mute": ["algebra"] })), RIVALS.library());
    assert!(!Chat::new(RIVALS.clone(), &muted).say("use the algebra skill").contains("algebra"));

    let whole = RIVALS.library();
    let view = whole.only(|skill| !["algebra", "bisecting", "hypotheses"].contains(&skill.name()));
    let services = crate::host::services(&view, skill_core::Everything, skill_cue::Index::new(whole));
    let mut tenant = Chat::new(services, &Cues::new(&Settings::default(), whole));
    let text = tenant.say("use the algebra skill") + &tenant.say("it still crashes when I save");
    assert!(["algebra", "bisecting", "hypotheses"].iter().all(|name| !text.contains(name)), "{text}");
}

#[test]
fn the_skill_whose_whole_name_is_the_subject_comes_first() {
    let (ordered, listed) = cue(&RIVALS, "write a commit message");
    assert_eq!([ordered, listed].concat()[0], "commit");
}

#[test]
fn rivals_share_one_directive_and_parts_of_a_request_each_get_their_own() {
    let (strong, listed) = cue(&RIVALS, "debug the failing test");
    assert!(strong.len() <= 1 && strong.len() + listed.len() >= 2, "{strong:?} {listed:?}");
    let mut both = ordered(&EXAMPLES, "write a Dockerfile, then write the changelog");
    both.sort();
    assert_eq!(both, ["changelog", "dockerfile"]);
}

#[test]
fn a_report_of_a_fault_lists_a_debugging_skill_if_there_is_one() {
    let gardener = indexed(&library([Skill::new("orchids", "Tends orchids.")]));
    for prompt in ["the list is empty after I save", "clicking export still does nothing", "KeyError: 'id' again, why?"]
    {
        assert!(chat(&EXAMPLES).say(prompt).contains("root-cause"), "{prompt}");
        assert_eq!(chat(&gardener).say(prompt), "", "{prompt}");
    }
}

#[test]
fn the_event_names_the_words_as_they_were_typed() {
    let mut chat = chat(&EXAMPLES);
    Hooks::on_prompt(&mut *chat.hooks, "write a Dockerfle", &mut chat.cx).unwrap();
    let Event::Cued { skill, reason: CueReason::Words(words), .. } = chat.cx.take_events().remove(0) else { panic!() };
    assert_eq!((&*skill, &*words[0]), ("dockerfile", "Dockerfle"));
}
