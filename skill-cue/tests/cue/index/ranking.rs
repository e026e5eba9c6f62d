use std::sync::Mutex;

use skill_core::{Catalog, Error, Library, MemoryCatalog, Query, Router, Skill};
use skill_cue::Index;

use super::{EXAMPLES, Indexed, library};

#[test]
fn a_name_counts_for_more_than_a_description_and_that_for_more_than_a_body() {
    let skills = Indexed::by_words(library(&[
        ("a", "Tends gardens.", "# A\n## Steps\nPrune the orchids."),
        ("b", "Tends orchids.", ""),
        ("orchids", "Tends gardens.", ""),
    ]));
    assert_eq!(skills.search("orchid"), ["orchids", "b", "a"]);
}

#[cfg(feature = "embedding")]
#[test]
fn a_paraphrase_with_no_shared_word_is_found() {
    let skills = library(&[
        ("forecast", "Reports the weather.", ""),
        ("images", "Crops and resizes pictures.", ""),
        ("payments", "Sets up billing and subscriptions.", ""),
    ]);
    let (by_words, by_meaning) = (Indexed::by_words(skills.clone()), Indexed::new(skills));
    for (text, wanted) in [("will it rain", "forecast"), ("shrink my photo", "images"), ("charge a card", "payments")] {
        assert!(by_words.search(text).is_empty());
        assert_eq!(by_meaning.best(text), wanted);
    }
}

#[test]
fn words_side_by_side_beat_the_same_words_apart() {
    let skills = Indexed::by_words(library(&[("a", "Plans a table, a pivot.", ""), ("b", "Plans a pivot table.", "")]));
    assert_eq!(skills.search("pivot table"), ["b", "a"]);
}

#[test]
fn what_a_skill_is_not_for_does_not_match() {
    for (description, body) in [
        ("Edits sheets. Do NOT use for slides.", ""),
        ("Edits sheets. Don\u{2019}t use it on slides; it is fine.", ""),
        ("Edits sheets, not slides.", ""),
        ("For slides, use deck-maker instead. Edits sheets.", ""),
        ("Edits sheets.", "# Title\n## When NOT to use\nSlides."),
    ] {
        let skills = Indexed::by_words(library(&[("a", description, body)]));
        assert_eq!((skills.search("sheets"), skills.search("slides")), (vec!["a"], vec![]), "{description}");
    }
}

#[test]
fn a_heading_inside_code_opens_no_section() {
    let skills = Indexed::by_words(library(&[("a", "Runs.", "```sh\n# not for production\n```\nOrchids.")]));
    assert_eq!(skills.search("orchids"), ["a"]);
}

#[test]
fn frontmatter_and_the_host_can_say_more() {
    let mut catalog = MemoryCatalog::new();
    catalog.add_file("when", "---\ndescription: One\nwhen_to_use: For orchids\n---\n");
    catalog.add_file("shown", "---\ndescription: Two\nexamples:\n  - water my cactus\n---\n");
    catalog.add_file("tagged", "---\ndescription: Three\nmetadata:\n  tags: [ferns]\n---\n");
    catalog.add_file("told", "---\ndescription: Four\n---\n");
    let library = Library::new(catalog).unwrap();
    let index = Index::builder(&library).examples(library.find("told").unwrap(), ["repot the bonsai"]).build().unwrap();
    let skills = Indexed { library, index };
    assert_eq!(
        ["orchid", "cactus", "fern", "bonsai"].map(|text| skills.best(text)),
        ["when", "shown", "tagged", "told"]
    );
    assert_eq!(skills.strong("repot the bonsai"), ["told"]);
}

#[test]
fn languages_and_scripts_stay_apart() {
    let skills = Indexed::by_words(library(&[
        ("a", "Lints C++ code.", ""),
        ("b", "Lints C# code.", ""),
        ("c-hinese", "整理会议纪要", ""),
    ]));
    assert_eq!(["c++", "C#", "请写会议纪要"].map(|text| skills.search(text)), [["a"], ["b"], ["c-hinese"]]);
}

#[test]
fn a_prompt_in_another_language_finds_an_english_skill() {
    for text in ["esta consulta es muy lenta", "Die Abfrage ist zu langsam", "запрос тормозит", "这个查询太慢了"]
    {
        assert_eq!(EXAMPLES.best(text), "sql-tuning", "{text}");
    }
}

#[test]
fn equal_scores_come_in_name_order() {
    let twins: Vec<_> = (0..40).map(|n| (format!("ж{n:02}"), "Tends orchids.".into(), String::new())).collect();
    // The table has no vector for these names, so nothing sets the skills apart.
    assert_eq!(Indexed::by_words(library(&twins)).search("orchids"), ["ж00", "ж01", "ж02", "ж03", "ж04"]);
}

#[test]
fn nothing_to_search_or_nothing_asked_gives_no_hits() {
    assert!(Indexed::new(library::<&str>(&[])).search("orchids").is_empty());
    assert!(EXAMPLES.search("").is_empty());
    assert!(EXAMPLES.search(" ?! ").is_empty());
    assert!(EXAMPLES.index.search(&Query::new("slow query").limit(0)).unwrap().is_empty());
    assert!(!EXAMPLES.index.search(&Query::new("slow query").limit(usize::MAX)).unwrap().is_empty());
}

#[test]
fn a_skill_whose_body_is_gone_is_found_by_its_description() {
    struct Bodiless(Vec<Skill>);
    impl Catalog for Bodiless {
        fn skills(&self) -> &[Skill] {
            &self.0
        }
        fn body(&self, _: &Skill) -> Result<String, Error> {
            Err(Error::TooManySkills)
        }
    }
    let skills = Indexed::new(Library::new(Bodiless(vec![Skill::new("a", "Tends orchids.")])).unwrap());
    assert_eq!(skills.search("orchids"), ["a"]);
}

#[test]
fn a_broken_embedder_leaves_the_words_to_decide() {
    let library = library(&[("a", "Tends orchids.", ""), ("b", "Bakes bread.", "")]);
    for value in [f32::NAN, f32::INFINITY, 0.0] {
        let index = Index::builder(&library).embedder(move |text: &str| vec![value; text.len()]).build().unwrap();
        assert_eq!(Indexed { library: library.clone(), index }.search("bread"), ["b"]);
    }
}

#[test]
fn progress_counts_up_to_the_total() {
    let skills: Vec<_> = (0..100).map(|n| (format!("s{n}"), String::new(), String::new())).collect();
    let reports = Mutex::new(Vec::new());
    Index::builder(&library(&skills))
        .progress(|done, total| reports.lock().unwrap().push((done, total)))
        .build()
        .unwrap();
    assert!(reports.into_inner().unwrap().into_iter().eq((1..=100).map(|done| (done, 100))));
}

#[test]
fn an_explanation_adds_up_to_the_score_and_names_the_words() {
    let text = "please speed up this slow SQL query";
    let hit = EXAMPLES.index.search(&Query::new(text)).unwrap()[0];
    let why = EXAMPLES.index.explain(&Query::new(text), hit.skill).unwrap();
    assert_eq!(why.score, hit.score);
    let parts = why.meaning + why.phrases + why.description + why.referral;
    let parts = parts + why.words.iter().map(|shared| shared.score).sum::<f32>();
    assert!((parts - hit.score).abs() < 1e-4);
    assert_eq!(why.words[0].word, "SQL");
    assert!(why.phrases > 0.0 && why.to_string().contains("\"slow\""));
}

#[test]
fn a_skill_gains_from_another_that_sends_such_work_to_it() {
    let referral = |body| {
        let skills = Indexed::new(library(&[("deck-maker", "Makes talks.", ""), ("sheets", "Edits charts.", body)]));
        let query = Query::new("put these charts on slides for my talk");
        skills.index.explain(&query, skills.library.find("deck-maker").unwrap()).unwrap().referral
    };
    assert_eq!(referral("# Sheets\n## When not to use\nFor slides, use `other-skill`."), 0.0);
    assert!(referral("# Sheets\n## When not to use\nFor slides, use `deck-maker`.") > 0.0);
}

#[test]
fn a_shorter_fence_does_not_end_a_block_of_code() {
    let body = "````md\n```sh\n# not for production\n```\n````\nOrchids.";
    assert_eq!(Indexed::by_words(library(&[("a", "Runs.", body)])).search("orchids"), ["a"]);
}

#[test]
fn a_typo_finds_what_the_right_word_would() {
    let skills = Indexed::by_words(library(&[("a", "Writes postmortems.", ""), ("zyphrax", "Tends orchids.", "")]));
    for (text, wanted) in [("postmrotem", "a"), ("Orchds", "zyphrax"), ("orchidds", "zyphrax"), ("zyphrex", "zyphrax")]
    {
        assert_eq!(skills.search(text), [wanted], "{text}");
    }
    // These are a real word, a changed first letter, and code.
    for text in ["tents", "prchids", "`orchds`"] {
        assert!(skills.search(text).is_empty(), "{text}");
    }
}
