use serde_json::json;
use skill_core::Skill;
use skill_cue::{Case, Cues, Evaluation, Scores, Settings};

use crate::host::{birds, dictated, library};

fn evaluate(lines: &str) -> Evaluation {
    let library = birds();
    Evaluation::new(&dictated(&library), &Cues::new(&Settings::default(), &library), &Case::parse_lines(lines).unwrap())
}

#[test]
fn cases_are_scored_and_misses_listed() {
    let evaluation = evaluate(
        r#"{"query": "auk!", "relevant": ["auk", "crow"], "id": 1}
           {"query": "crow! auk?", "relevant": "Auk"}

           {"query": "crow?", "relevant": ["dodo"]}
           {"query": "dove! emu?", "relevant": []}
           {"query": "emu?", "relevant": []}"#,
    );
    let expected = "\
miss: crow?
  wanted dodo
  got    crow
miss: dove! emu?
  wanted no skill
  got    dove
Not installed: dodo
Prompts: 5. Misses: 2. Scores: right skill in view 66.7%, strong and right 33.3%, false strong 50%.";
    assert_eq!(evaluation.to_string(), expected);
}

#[test]
fn a_label_may_be_a_folders_name() {
    let library = library([Skill::new("auk", "A bird.").with_path("skills/pack--auk/SKILL.md")]);
    let cues = Cues::new(&Settings::default(), &library);
    assert_eq!(Evaluation::new(&dictated(&library), &cues, &[Case::new("auk!", ["pack--auk"])]).misses, []);
}

#[test]
fn a_bad_line_is_named() {
    for bad in ["{", "[]", r#"{"relevant": []}"#, r#"{"query": "a"}"#, r#"{"query": "a", "relevant": [1]}"#] {
        let text = format!("\u{feff}{}\r\n\r\n{bad}", json!({ "query": "a", "relevant": [] }));
        assert_eq!(Case::parse_lines(&text).unwrap_err().line, Some(3), "{bad}");
    }
    assert!(Case::parse_lines("\n").is_err());
}

#[test]
fn only_a_fall_below_the_saved_baseline_is_a_regression() {
    let scores = |fit, none| {
        evaluate(&format!(
            "{}\n{}",
            json!({ "query": fit, "relevant": "auk" }),
            json!({ "query": none, "relevant": [] })
        ))
        .scores
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("baseline.json");
    assert!(Scores::load(&path).is_err());
    scores("auk?", "").save(&path).unwrap();
    let baseline = Scores::load(&path).unwrap();
    assert!(
        scores("auk?", "").regressions(&baseline).is_empty() && scores("auk!", "").regressions(&baseline).is_empty()
    );
    let expected = ["right skill in view went from 100% to 0%", "false strong went from 0% to 100%"];
    assert_eq!(scores("", "auk!").regressions(&baseline), expected);
    std::fs::write(&path, "{}").unwrap();
    assert!(Scores::load(&path).is_err());
}
