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

#[test]
fn the_start_of_any_word_counts_and_the_shortest_name_wins() {
    let ranked = ["code-review", "api-design-review", "reverse-proxy-setup", "abbreviate"];
    let completer = Completer::new(ranked.iter().rev().map(|&name| (name, "")).chain([("rust-service-map", "")]));
    let order: Vec<_> = completer.complete("rev", 10).iter().map(|it| it.index).collect();
    assert_eq!(order, [3, 2, 1, 0, 4]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_fit_is_true_nothing_that_holds_the_text_is_missed_and_a_limit_only_cuts(
        items in prop::collection::vec(("[abAé1-]{0,6}", "[abÉ ]{0,8}"), 0..20),
        typed in "[abÉ1]{1,3}",
        limit in 0..25usize,
    ) {
        let completer = Completer::new(items.clone());
        let all = completer.complete(&typed, usize::MAX);
        let class = |fit| if fit == Fit::Word { Fit::Prefix } else { fit };
        prop_assert!(all.is_sorted_by_key(|it| class(it.fit)));
        prop_assert_eq!(&completer.complete(&typed, limit)[..], &all[..limit.min(all.len())]);
        for (at, (name, description)) in items.iter().enumerate() {
            let [typed, name, description] = [&typed, name, description].map(|text| text.to_lowercase());
            let mut letters = name.chars();
            let is_true = match all.iter().find(|it| it.index == at).map(|it| it.fit) {
                Some(Fit::Exact) => name == typed,
                Some(Fit::Prefix) => name.starts_with(&typed),
                Some(Fit::Word) => name.split('-').any(|word| word.starts_with(&typed)),
                Some(Fit::Substring) => name.contains(&typed),
                Some(Fit::Fuzzy) => typed.chars().all(|wanted| letters.any(|c| c == wanted)),
                Some(_) => description.contains(&typed),
                None => !name.contains(&typed) && !description.contains(&typed),
            };
            prop_assert!(is_true);
        }
    }
}
