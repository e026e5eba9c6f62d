use proptest::prelude::*;
use skill_cue::{Completer, Fit};

use crate::host::seeded;

#[test]
fn items_rank_by_how_they_fit() {
    let ranked = ["Test", "test-first", "flaky-tests", "latest", "tempest", "the-best", "qa"];
    let items: Vec<_> = ranked.iter().rev().map(|&name| (name, "Runs TESTS")).chain([("other", "Nothing")]).collect();
    let completer = Completer::new(items.clone());
    let names = |typed, limit| completer.complete(typed, limit).iter().map(|it| items[it.index].0).collect::<Vec<_>>();
    assert_eq!(names("tEst", 10), ranked);
    assert_eq!(names("test", 2), ranked[..2]);
    assert_eq!(names("", usize::MAX).len(), items.len());
}

fn naive_fit(typed: &str, name: &str, description: &str) -> Option<Fit> {
    let [typed, name, description] = [typed, name, description].map(str::to_lowercase);
    let mut letters = name.chars();
    let fits = [
        (name == typed, Fit::Exact),
        (name.starts_with(&typed), Fit::Prefix),
        (name.contains(&typed), Fit::Substring),
        (typed.chars().all(|wanted| letters.any(|c| c == wanted)), Fit::Fuzzy),
        (description.contains(&typed), Fit::Description),
    ];
    fits.into_iter().find_map(|(holds, fit)| holds.then_some(fit))
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn it_agrees_with_a_naive_ranking(
        items in prop::collection::vec(("[abAé1-]{0,6}", "[abÉ ]{0,8}"), 0..20),
        typed in "[abÉ1]{0,3}",
        limit in 0..25usize,
    ) {
        let completer = Completer::new(items.clone());
        let all = completer.complete(&typed, usize::MAX);
        prop_assert!(all.is_sorted_by_key(|it| it.fit));
        prop_assert_eq!(&completer.complete(&typed, limit)[..], &all[..limit.min(all.len())]);
        let mut found: Vec<_> = all.iter().map(|it| (it.index, it.fit)).collect();
        found.sort();
        let naive = items.iter().enumerate().filter_map(|(at, (name, text))| Some((at, naive_fit(&typed, name, text)?)));
        prop_assert_eq!(found, naive.collect::<Vec<_>>());
    }
}
