use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use skill_core::{Query, Router, SkillId, terms};
use skill_cue::Index;

use super::{EXAMPLES, Indexed, library};

/// Each case builds an index, so there are fewer than usual. `PROPTEST_CASES` lengthens a run.
pub(super) fn seeded() -> Config {
    let usual = Config::default();
    Config { cases: usual.cases / 32 + 1, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..usual }
}

/// Few distinct words, so that skills overlap and tie.
pub(super) fn text(most_words: usize) -> impl Strategy<Value = String> {
    prop::collection::vec("[bk][aeo][mpx]", 0..most_words).prop_map(|words| words.join(" "))
}

fn skills() -> impl Strategy<Value = Vec<(String, String, String)>> {
    let numbered = |(number, (description, body))| (format!("s{number}"), description, body);
    prop::collection::vec((text(6), text(30)), 1..90)
        .prop_map(move |all| all.into_iter().enumerate().map(numbered).collect())
}

/// An embedder of an odd width.
pub(super) fn letters(text: &str) -> Vec<f32> {
    (0..71).map(|at| text.bytes().map(|byte| f32::from((u16::from(byte) * (at + 3)) % 11) - 5.0).sum()).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn hits_are_filtered_sorted_and_the_same_at_any_limit(skills in skills(), text in text(6), limit in 0..40_usize, one_in in 1..4_usize) {
        let index = Index::builder(&library(&skills)).embedder(letters).build().unwrap();
        let filter = |id: SkillId| id.index().is_multiple_of(one_in);
        let search = |limit| index.search(&Query::new(&text).limit(limit).filter(&filter)).unwrap();
        let (hits, mut all) = (search(limit), search(usize::MAX));
        prop_assert!(all.iter().all(|hit| filter(hit.skill)) && all.is_sorted_by(|a, b| a.score >= b.score));
        all.truncate(limit);
        prop_assert_eq!(hits, all);
    }

    #[test]
    fn exactly_the_skills_that_share_a_word_match_by_words(skills in skills(), text in text(4)) {
        let indexed = Indexed::by_words(library(&skills));
        let mut found = indexed.names(&indexed.index.search(&Query::new(&text).limit(skills.len())).unwrap());
        let shares = |other: &str| terms(other).iter().any(|term| terms(&text).contains(term));
        let mut wanted: Vec<&str> = skills.iter().filter(|s| shares(&s.1) || shares(&s.2)).map(|s| &*s.0).collect();
        found.sort_unstable();
        wanted.sort_unstable();
        prop_assert_eq!(found, wanted);
    }

    #[test]
    fn results_depend_on_neither_file_order_nor_threads(
        (skills, shuffled) in skills().prop_flat_map(|skills| (Just(skills.clone()), Just(skills).prop_shuffle())),
        text in text(8),
    ) {
        let search = |skills: &[_], threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| Index::new(&library(skills))).search(&Query::new(&text).limit(100)).unwrap()
        };
        prop_assert_eq!(search(&skills, 1), search(&shuffled, 3));
    }

    #[test]
    fn no_text_panics(texts in prop::collection::vec("(\\PC|[ \n#`.;İ’]|not for |don’t use |```\n){0,900}", 8)) {
        let odd = Indexed::new(library(&[("a", &*texts[0], &*texts[1]), ("b", &*texts[2], &*texts[3])]));
        for (skills, text) in [&odd, &*EXAMPLES].into_iter().flat_map(|skills| texts.iter().map(move |text| (skills, text))) {
            for hit in skills.index.search(&Query::new(text)).unwrap() {
                prop_assert!(skills.index.explain(&Query::new(text), hit.skill).unwrap().score.is_finite());
            }
        }
    }
}
