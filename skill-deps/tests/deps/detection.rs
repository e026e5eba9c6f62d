//! Which mentions are requirements.

use proptest::prelude::*;
use serde_json::json;
use skill_core::{Library, MemoryCatalog, Resolver, Skill};
use skill_deps::{Dependencies, Need};

use crate::{library, names, seeded};

/// Checks what each body says of the one skill that it may name.
fn assert_need(expected: Option<Need>, bodies: &[&str]) {
    let others = ["style-guide", "charts", "other-skill", "next.js", "写作规范", "db-setup"].map(|name| (name, ""));
    let need = |body: &str| {
        let library = library(&[&[("main", body)], &others[..]].concat());
        let links = Dependencies::new(library.clone()).links(library.find("main").unwrap()).unwrap();
        links.iter().find(|link| link.name != "other-skill").and_then(|link| link.detected)
    };
    let wrong: Vec<_> = bodies.iter().map(|body| (body, need(body))).filter(|(_, found)| *found != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn orders_and_demands_are_required() {
    assert_need(
        Some(Need::Required),
        &[
            "/skill:charts",
            "skill(\"charts\")",
            "Call Skill(skill=\"charts\") now.",
            "Use the charts skill.",
            "Invoke charts, then write the summary.",
            "Read ../charts/SKILL.md",
            "Load [the house style](../style-guide/SKILL.md) before you write.",
            "**REQUIRED:** Use house:style-guide",
            "**Required skills:** `other-skill` and `style-guide`",
            "## Required skills\n\n- `style-guide`: tone and spelling",
            "This skill builds on the `style-guide` skill.",
            "The charts skill must be loaded.",
            "## Workflow\n\n1. Gather the figures.\n2. Run `/charts` to draw them.",
            "## Step 2: Draw\n\nPlot each series using the charts skill.",
            "## Related skills\n\n- **style-guide**: the house tone. Always load it first.",
            "For each chapter, apply the\nstyle-guide skill.",
            "Use the style-guide skill to check if the tone is right.",
            "Load the other-skill and style-guide skills.",
            "Load the charts and other-skill skills.",
            "Load the other-skill and charts skills.",
            "Load the `charts`, `other-skill` and `x` skills before doing anything.",
            "You need the style-guide skill for this.",
            "Make sure the style-guide skill is loaded.",
            "Don't forget to load the style-guide skill.",
            "In every session, load the charts skill first.",
            "To get good results, you must load the charts skill.",
            "In order to draw, you must always load the charts skill.",
            "This skill does not work without the charts skill.",
            "Never publish without first running `/charts`.",
            "Read ..\\charts\\SKILL.md",
            "<rules>\n1. Gather the figures.\n2. Run `/charts`.\n</rules>",
            "Load the next.js skill first.",
            "动笔之前必须先加载 style-guide 技能。",
            "首先调用写作规范技能。",
            "最初に `style-guide` スキルを読み込んでください。",
            "먼저 `style-guide` 스킬을 반드시 로드한다.",
        ],
    );
}

#[test]
fn conditions_choices_and_pointers_are_related() {
    assert_need(
        Some(Need::Related),
        &[
            "If there are figures, use the charts skill.",
            "Load the charts skill when the data is numeric.",
            "Run `/charts` (optional).",
            "The file may be missing. If so, stop. Run /charts to make it.",
            "To draw a diagram, load the charts skill.",
            "For a diagram, you must load the charts skill.",
            "If there are figures, do not go on without the charts skill.",
            "This skill also works without the charts skill.",
            "<!--\nLoad the charts skill.\n\nLoad the charts skill.\n-->",
            "Write. <!-- Old: load the charts skill first. -->",
            "Write this.\n\n    Load the charts skill.",
            "Example\n-------\n\nLoad the charts skill.",
            "Example\n=======\n\nLoad the charts skill.",
            "**Bad:** Always load the charts skill.",
            "For a diagram, use the charts skill.",
            "Use the charts skill for diagrams.",
            "Use the charts skill instead.",
            "**REQUIRED:** Use house:style-guide or house:other-skill",
            "You can load the charts skill.",
            "We used to use the charts skill.",
            "See ../charts/SKILL.md",
            "Tell the user: \"Run /charts next.\"",
            "## When not to use\n\n- Use the charts skill to draw.",
            "If the tone is off:\n\n1. Load the style-guide skill.",
            "## See also\n\n- charts",
            "## Prerequisites\n\n- A chart (run `/charts` first)",
            "Run the db-setup skill first.",
            "This skill assumes the charts skill has already run.",
            "| Drawing | Load the charts skill |",
            "```\nFirst run /skill:charts\n```",
            "1. Write:\n   ~~~\n   Load the charts skill.\n   ~~~",
            "如果需要图表，请使用 charts 技能。",
            "図が必要な場合は `charts` スキルを使用してください。",
            "그림이 필요한 경우 `charts` 스킬을 사용한다.",
        ],
    );
}

#[test]
fn ordinary_words_and_prohibitions_are_nothing() {
    assert_need(
        None,
        &[
            "Always draw the charts first.",
            "1. **Charts**: draw them.",
            "Read docs/style-guide.md first.",
            "Load the old-style-guide-v2 file.",
            "```python\nimport charts\n```",
            "Do not use the charts skill.",
            "Never call skill(\"charts\").",
            "Do NOT invoke other-skill or style-guide.",
            "不要调用 style-guide 技能。",
            "`style-guide` スキルは使わないでください。",
            "Use the main skill.",
            "Use the right skill.",
        ],
    );
}

#[test]
fn only_what_is_surely_a_required_skill_is_missing() {
    let body = "Load /skill:lost and read ../far-away/SKILL.md\n\nUse the `gone` skill.\n\nSee the `spare` skill.\n\n\
                Run `npm-check` first. Use the best-known skill.";
    let library = library(&[("main", body)]);
    let edges = Dependencies::new(library.clone()).edges(library.find("main").unwrap()).unwrap();
    assert_eq!(edges.missing, ["lost", "far-away", "gone"]);
}

#[test]
fn only_a_key_that_says_skill_requires_one() {
    let main = Skill::new("main", "Reports. For slides, use `deck-maker`.")
        .with_key("dependencies", json!(["numpy"]))
        .with_key("depends_on", json!(["stages/data-cleanup"]))
        .with_key("metadata", json!({"required-skills": "charts, lost", "related_skills": ["tables"]}));
    let others = ["numpy", "data-cleanup", "charts", "tables", "deck-maker"].map(|name| Skill::new(name, ""));
    let library = Library::new(MemoryCatalog::from_iter([main].into_iter().chain(others).map(|it| (it, "")))).unwrap();
    let edges = Dependencies::new(library.clone()).edges(library.find("main").unwrap()).unwrap();
    assert_eq!(names(&library, &edges.required), ["charts"]);
    assert_eq!(names(&library, &edges.related), ["deck-maker", "data-cleanup", "tables"]);
    assert_eq!(edges.missing, ["lost"]);
}

#[test]
fn each_link_names_the_rule_that_decided() {
    let body = "See the a skill.\n\n1. Load the a skill.\n2. If it fails, load the b skill.\n3. Always read c/SKILL.md";
    let library = library(&[("main", body), ("a", ""), ("b", ""), ("c", "")]);
    let links = Dependencies::new(library.clone()).links(library.find("main").unwrap()).unwrap();
    let rules: Vec<_> = links.iter().map(|link| link.rule.unwrap()).collect();
    assert_eq!(rules, ["a step of the procedure", "under a condition", "an order that is insisted on"]);
}

/// Pieces that the detector reacts to, in any order.
fn tangle() -> impl Strategy<Value = String> {
    const PIECES: &str = "a-b|charts|写作|x.y|/skill:|skill(\"|/SKILL.md| skill|Load |if |must |`|**|[|](|)|(|（|）|:|. |。|é|\n|\n\n|- |1. |## |```|> | |_|-|使用|を";
    let piece = prop_oneof![9 => prop::sample::select(PIECES.split('|').collect::<Vec<_>>()).prop_map(str::to_owned), 1 => ".{0,90}"];
    prop::collection::vec(piece, 0..60).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_names_each_other_skill_at_most_once(body in tangle()) {
        let library = library(&[("main", &body), ("a-b", &body), ("charts", ""), ("写作", ""), ("x.y", "")]);
        for ((skill, _), edges) in library.iter().zip(Dependencies::new(library.clone()).all_edges()) {
            let edges = edges.unwrap();
            let mut all = [vec![skill], edges.required, edges.related].concat();
            all.sort();
            prop_assert!(all.windows(2).all(|pair| pair[0] != pair[1]));
        }
    }

    #[test]
    fn nothing_in_fenced_code_is_required(code in tangle()) {
        let library = library(&[("main", &format!("~~~~~~\n{code}\n~~~~~~")), ("a-b", ""), ("charts", "")]);
        let edges = Dependencies::new(library.clone()).edges(library.find("main").unwrap()).unwrap();
        prop_assert!(edges.required.is_empty() && edges.missing.is_empty());
    }
}
