use proptest::prelude::*;
use skill_core::terms;
use skill_core::terms::{parts, words};

#[test]
fn identifiers_are_split_and_also_kept_whole() {
    assert_eq!(terms("read_file"), ["read", "file"]);
    assert_eq!(terms("GitHub"), ["github", "git", "hub"]);
    assert_eq!(parts("parseHTTPHeader").collect::<Vec<_>>(), ["parse", "HTTP", "Header"]);
    assert_eq!(terms("APIs"), terms("api"));
}

#[test]
fn languages_named_by_a_letter_stay_apart() {
    assert_eq!(terms("C, C++, C# and count++ or page#top"), ["c", "c++", "c#", "count", "page", "top"]);
}

#[test]
fn spellings_of_one_word_give_one_term() {
    for spelling in ["Résumé", "Re\u{301}sume\u{301}", "ｒｅｓｕｍｅ", "RESUMES"] {
        assert_eq!(terms(spelling), terms("resume"), "{spelling}");
    }
    assert_eq!(terms("テ\u{3099}ータ"), terms("データ"));
}

#[test]
fn unspaced_scripts_become_pairs() {
    assert_eq!(terms("用React写单元测试"), ["react", "用", "写单", "单元", "元测", "测试"]);
}

#[test]
fn stop_words_and_encoded_data_give_no_terms() {
    assert!(terms(&format!("what is it that you don't do {}", "a1".repeat(50))).is_empty());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn words_are_the_runs_of_letters_and_digits(text in "[\\x00-\"$-*,-\\x7fé字—a-z]{0,60}") {
        let naive = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        prop_assert_eq!(words(&text).collect::<Vec<_>>(), naive.collect::<Vec<_>>());
    }

    #[test]
    fn parts_spell_their_word_and_no_term_is_empty(text in "(\\PC|[ aB+#]){0,80}") {
        for word in words(&text) {
            prop_assert_eq!(parts(word).collect::<String>(), word);
        }
        prop_assert!(terms(&text).iter().all(|term| !term.is_empty()));
    }
}

/// Signs and ideographs are told apart without Unicode's tables.
#[test]
fn a_character_is_a_word_if_it_is_a_letter_or_a_digit() {
    for c in ('\u{2000}'..'\u{3000}').chain('\u{3400}'..='\u{d7ff}') {
        assert_eq!(skill_core::terms::words(&c.to_string()).count() == 1, c.is_alphanumeric(), "{c:?}");
    }
}

/// Words with some last letters never reach the stemmer.
#[test]
fn a_word_has_the_stemmers_own_stem_whatever_it_ends_in() {
    let stemmer = rust_stemmers::Stemmer::create(rust_stemmers::Algorithm::English);
    for start in
        ["relationa", "conditio", "electri", "hoppin", "generalis", "yayyi", "organize", "controll", "formaliz"]
    {
        for word in ('a'..='z').chain('0'..='9').map(|last| format!("{start}{last}")) {
            assert_eq!(skill_core::terms(&word), [stemmer.stem(&word)]);
        }
    }
}
