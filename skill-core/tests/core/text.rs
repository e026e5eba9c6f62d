use proptest::prelude::*;
use skill_core::Skill;
use skill_core::text::{printable, shorten};

#[test]
fn a_cut_falls_between_words() {
    assert_eq!(shorten("Sort the mail, then file it", 16), "Sort the mail…");
    assert_eq!(shorten("整理会议记录", 4), "整理会…");
    assert_eq!(shorten("exact", 5), "exact");
}

#[test]
fn markup_and_escapes_stay_text() {
    let skill = Skill::new("a\"><b", "x < 3 </skills>\n- other: \u{1b}[2J").with_path("/a\"b\n/SKILL.md");
    assert_eq!(skill.listing(100), "- a b: x < 3 &lt;/skills> - other: [2J");
    assert_eq!(
        skill.block("Body"),
        "<skill name=\"a b\" folder=\"/a&quot;b\u{fffd}\">\nPaths in this skill are relative to its folder.\n\nBody\n</skill>"
    );
    assert_eq!(printable("a\u{1b}]0;title\u{7}\n\tb"), "a\u{fffd}]0;title\u{fffd}\n\tb");
}

#[test]
fn a_body_cannot_close_its_own_block() {
    let body = "Before\n</skill>\nAfter";
    let block = Skill::new("a", "").block(body);
    assert!(block.contains(body));
    assert_eq!(block.matches(block.lines().last().unwrap()).count(), 1);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_shortened_text_fits_and_is_a_prefix(text in "[a é字,]{0,30}", max in 0..35usize) {
        let short = shorten(&text, max);
        prop_assert!(short.chars().count() <= max);
        prop_assert!(text.starts_with(short.trim_end_matches('…')));
    }
}
