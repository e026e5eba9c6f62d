//! The blocks of a Markdown text.

use proptest::prelude::*;
use skill_core::markdown::{Kind, blocks, lines};

fn parts(text: &str) -> Vec<(Kind, usize, &str)> {
    blocks(text).into_iter().map(|block| (block.kind, block.depth, text[block.range].trim())).collect()
}

#[test]
fn each_block_has_its_kind_its_depth_and_its_own_text() {
    let text = "Title\n===\nSome *words*\nand more.\n\n1. One\n   - `Two`\n\n   Three\n\n| a |\n|---|\n| b |\n\n    code\n\n<!-- c -->";
    let expected = [
        (Kind::Heading(1), 0, "Title\n==="),
        (Kind::Paragraph, 0, "Some *words*\nand more."),
        (Kind::Item, 1, "1. One"),
        (Kind::Item, 2, "- `Two`"),
        (Kind::Paragraph, 1, "Three"),
        (Kind::Row, 0, "| a |"),
        (Kind::Row, 0, "| b |"),
        (Kind::IndentedCode, 0, "code"),
        (Kind::Comment, 0, "<!-- c -->"),
    ];
    assert_eq!(parts(text), expected);
}

#[test]
fn a_fence_holds_shorter_fences_and_is_seen_inside_a_tag() {
    let text = "<example>\n````md\n```\n\n# rm\n```\n````\n</example>\n\n## Next\r\n";
    let kinds: Vec<_> = lines(text).map(|(kind, _)| kind).collect();
    let (prose, code) = (Some(Kind::Paragraph), Some(Kind::FencedCode));
    assert_eq!(kinds, [prose, code, code, code, code, code, code, prose, None, Some(Kind::Heading(2))]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn blocks_are_in_order_and_inside_the_text(text in "(a|é|\n|\n\n|\r|\t|  |- |1\\. |> |# |```|`|\\||---|<|<!--|-->|\\[|\\]|:|\\*|\\\\){0,40}") {
        let mut end = 0;
        for block in blocks(&text) {
            prop_assert!(end <= block.range.start && text.get(block.range.clone()).is_some());
            end = block.range.end;
        }
    }
}
