use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use proptest::prelude::*;
use serde_json::json;
use skill_core::{Diagnostic, Everything, Hit, Query, Router, Skill};
use skill_cue::{Checkup, Code, Report, Settings};

use crate::host::{dictated, indexed, library, seeded, services, settings};

const SQL: &str = "Speed up a slow SQL query by reading its plan. Use when a database query takes too long.";

fn found(checkup: &Checkup, code: Code) -> Vec<&str> {
    checkup.findings.iter().filter(|it| it.code == code).map(|it| it.skill.as_deref().unwrap_or("")).collect()
}

#[test]
fn a_sound_library_has_no_findings() {
    let notes = Skill::new("meeting-notes", "Turn the transcript of a meeting into action items.");
    let library = library([Skill::new("sql-tuning", SQL), notes.with_when_to_use("After a call.")]);
    let checkup = Checkup::new(&indexed(&library), &Settings::default(), None, &[]);
    assert_eq!(checkup.to_string(), "Skills examined: 2. Findings: 0.");
}

#[test]
fn each_fault_has_its_finding() {
    let library = library([
        Skill::new("sql-tuning", SQL),
        Skill::new("sql-twin", &SQL.replace("long", "much")),
        Skill::new("helper", "Do it."),
        Skill::new("pdf-merge", "Merge and split PDF files, or rotate pages. Use when handling PDF documents."),
        Skill::new("pdf-split", "Split and merge PDF documents and rotate their pages. Use when given PDF files."),
        Skill::new("secret", "Short.").with_manual(true),
    ]);
    let settings = settings(json!({ "mute": ["absent"], "gates": { "secret": ["write"] } }));
    let cued = |name, times| format!("{}\n", json!({ "type": "inject", "skill": name })).repeat(times);
    let report = Report::from_events(&(cued("pdf-merge", 5) + &cued("pdf-split", 4)), &library);
    let checkup = Checkup::new(&indexed(&library), &settings, Some(&report), &[Diagnostic::new("bad key")]);

    assert_eq!(found(&checkup, Code::Diagnostic), [""]);
    assert_eq!(found(&checkup, Code::UnknownSkill), ["absent"]);
    assert_eq!(found(&checkup, Code::ManualOnly), ["secret"]);
    assert_eq!(found(&checkup, Code::OverlappingDescription), ["sql-tuning"]);
    assert_eq!(found(&checkup, Code::NeverRead), ["pdf-merge"]);
    assert!(matches!(found(&checkup, Code::ConfusedPair)[..], ["pdf-merge" | "pdf-split"]), "{checkup}");
    for code in [Code::DescriptionTooShort, Code::NoTriggerClause, Code::NameDescriptionDisjoint] {
        assert_eq!(found(&checkup, code), ["helper"], "{checkup}");
    }
    assert_eq!(json!(checkup)["findings"][1]["code"], "unknown-skill");
}

#[test]
fn a_skill_that_its_own_description_does_not_bring_up_is_named() {
    let library = library([Skill::new("auk", "auk!"), Skill::new("crow", "auk!!"), Skill::new("dove", "emu? crow?")]);
    let checkup = Checkup::new(&dictated(&library), &Settings::default(), None, &[]);
    assert_eq!(found(&checkup, Code::NotRetrieved), ["crow", "dove"]);
    assert!(checkup.to_string().contains("dove: its own description brings up crow"), "{checkup}");
}

#[test]
fn a_large_catalog_gets_few_searches_and_a_short_display() {
    struct Counter(AtomicUsize);

    impl Router for Counter {
        fn search(&self, _query: &Query<'_>) -> Result<Vec<Hit>, skill_core::Error> {
            self.0.fetch_add(1, Ordering::Relaxed);
            Ok(Vec::new())
        }
    }

    let library = library((0..10_000).map(|at| Skill::new(&format!("skill-{at}"), "The same template.")));
    let counter = Arc::new(Counter(AtomicUsize::new(0)));
    let checkup = Checkup::new(&services(&library, Everything, counter.clone()), &Settings::default(), None, &[]);
    assert_eq!((checkup.searched, counter.0.load(Ordering::Relaxed)), (1000, 1000));
    assert_eq!(found(&checkup, Code::OverlappingDescription).len(), 9_999);
    assert!(checkup.to_string().lines().count() < 80 && format!("{checkup:#}").lines().count() > 10_000);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn overlaps_are_those_that_comparing_all_pairs_finds(
        left_out in prop::collection::vec(prop::collection::btree_set(0..30u8, 0..6), 2..12),
    ) {
        let sets: Vec<BTreeSet<u8>> = left_out.iter().map(|out| (0..30).filter(|it| !out.contains(it)).collect()).collect();
        let name = |at| format!("s{at:02}");
        let text = |set: &BTreeSet<u8>| set.iter().map(|word| format!("w{word} ")).collect::<String>();
        let library = library(sets.iter().enumerate().map(|(at, set)| Skill::new(&name(at), &text(set))));
        let checkup = Checkup::new(&dictated(&library), &Settings::default(), None, &[]);
        let overlaps = checkup.findings.iter().filter(|it| it.code == Code::OverlappingDescription);
        let reported: String = overlaps.map(|it| format!("{:?} {}", it.skill, it.detail)).collect();
        for (at, a) in sets.iter().enumerate() {
            let alike = sets.iter().filter(|b| 100 * a.intersection(b).count() >= 85 * a.union(b).count());
            prop_assert_eq!(reported.contains(&name(at)), alike.count() > 1);
        }
    }
}
