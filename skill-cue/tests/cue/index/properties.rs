use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use skill_core::{Query, Router, SkillId, terms};
use skill_cue::Index;

use super::{EXAMPLES, Indexed, library};

/// As documented on `Explanation::score`.
const FINALISTS: usize = 16;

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

/// Scores every skill by itself, and sorts them all.
fn naive(index: &Index, ids: impl Iterator<Item = SkillId>, text: &str) -> Vec<SkillId> {
    let explained = ids.map(|id| (id, index.explain(text, id)));
    let mut all: Vec<_> = explained.map(|(id, why)| (id, why.score - why.phrases, why.score)).collect();
    all.retain(|&(_, before_phrases, _)| before_phrases > 0.0);
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    let finalists = all.len().min(FINALISTS);
    all[..finalists].sort_by(|a, b| b.2.total_cmp(&a.2).then(a.0.cmp(&b.0)));
    all.into_iter().map(|(id, ..)| id).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_fast_ranking_equals_a_naive_one(skills in skills(), text in text(6), limit in 0..40_usize, one_in in 1..4_usize) {
        let library = library(&skills);
        let index = Index::builder(&library).embedder(letters).build();
        let filter = |id: SkillId| id.index().is_multiple_of(one_in);
        let hits = index.search(&Query::new(&text).limit(limit).filter(&filter)).unwrap();
        let mut wanted = naive(&index, library.iter().map(|(id, _)| id).filter(|&id| filter(id)), &text);
        wanted.truncate(limit);
        prop_assert_eq!(hits.iter().map(|hit| hit.skill).collect::<Vec<_>>(), wanted);
        prop_assert!(hits.is_sorted_by(|a, b| a.score >= b.score && a.tier >= b.tier));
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
    fn the_scan_of_bytes_equals_a_cosine_of_floats(name in "[a-z]{1,12}", text in "[a-z]{1,30}") {
        let library = library(&[(&*name, "", "")]);
        let index = Index::builder(&library).embedder(letters).build();
        let meaning = |text| index.explain(text, SkillId::new(0)).meaning;
        let dot = |a, b| letters(a).iter().zip(letters(b)).map(|(a, b)| a * b).sum::<f32>();
        let cosine = dot(&name, &text) / (dot(&name, &name) * dot(&text, &text)).sqrt();
        prop_assert!((meaning(&text) / meaning(&name) - cosine).abs() < 0.02);
    }

    /// A vector's product with itself is the largest that the scan must hold.
    #[test]
    fn no_vector_overflows_the_scan(vector in prop::collection::vec(prop_oneof![-1.0..1.0_f32, Just(1.0)], 1..800)) {
        let library = library(&[("a", "", "")]);
        let index = Index::builder(&library).embedder(move |_: &str| vector.clone()).build();
        prop_assert!((index.explain("a", SkillId::new(0)).meaning - 3.0).abs() < 0.001);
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
                prop_assert_eq!(skills.index.explain(text, hit.skill).score, hit.score);
            }
        }
    }
}
