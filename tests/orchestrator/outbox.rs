//! Prompts that a host holds back, and contexts that it changes under them.

use skill_orchestrator::{Message, Outbox};

use crate::{chat, load};

const BODY: &str = "# Changelog";
const PROMPT: &str = "follow [[skill:changelog]]";

#[test]
fn a_recount_is_needed_only_if_the_transcript_gained_other_texts() {
    let mut outbox = Outbox::default();
    for (added, holds) in [(&["b", "a"][..], true), (&["a"], false), (&["a", "b", "c"], false), (&["a", "B"], false)] {
        outbox.expect("a");
        outbox.expect("b");
        assert_eq!(outbox.confirm(added), holds, "{added:?}");
    }
}

#[test]
fn a_prompt_brings_its_skill_if_a_compaction_takes_that_away_first() {
    let (mut chat, mut outbox) = (chat(), Outbox::default());
    load(&mut chat, "changelog");
    let given = outbox.send(&mut chat, PROMPT).unwrap();
    assert!(!given.contains(BODY), "the model has it already");

    outbox.compacted(&mut chat, &[Message::from("a summary")], false);
    let delivered = outbox.deliver(&mut chat, &format!("{given}\n\nThe image was resized.")).unwrap();
    assert!(delivered.contains(BODY) && delivered.ends_with("resized."), "{delivered}");
}

#[test]
fn a_queued_prompt_is_routed_only_when_it_is_delivered() {
    let (mut chat, mut outbox) = (chat(), Outbox::default());
    assert!(outbox.queue(&chat, "use [[skill:nothing]]", true).is_err());
    outbox.queue(&chat, PROMPT, true).unwrap();
    assert_eq!(chat.context().loaded().count(), 0);
    assert_eq!(outbox.deliver(&mut chat, "from an extension").unwrap(), "from an extension");

    let delivered = outbox.deliver(&mut chat, PROMPT).unwrap();
    assert!(delivered.contains(BODY) && outbox.confirm(&[&delivered]) && !outbox.will_route(PROMPT));
}

#[test]
fn the_news_of_a_compaction_goes_with_a_steering_prompt() {
    for steers in [true, false] {
        let (mut chat, mut outbox) = (chat(), Outbox::default());
        load(&mut chat, "changelog");
        outbox.queue(&chat, "ok", steers).unwrap();
        assert_eq!(outbox.compacted(&mut chat, &[], true).is_none(), steers);
        assert_eq!(outbox.deliver(&mut chat, "ok").unwrap().contains("changelog"), steers);
    }
}
