use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use proptest::prelude::*;
use skill_core::fs::Cache;
use skill_core::{Catalog, Digest, Error, Library, Query, Router, Skill, SkillId};
use skill_cue::{Index, IndexBuilder};
use tempfile::tempdir;

use super::properties::{letters, seeded, text};

/// Skills in memory that know their digests.
struct Digested {
    skills: Vec<Skill>,
    digests: Vec<Digest>,
    bodies: Vec<String>,
    reads: AtomicUsize,
}

impl Digested {
    fn new(texts: impl IntoIterator<Item = (usize, (String, String))>) -> Self {
        let part =
            |(n, (about, body)): (_, (String, String))| (Skill::new(&format!("s{n}"), &about), Digest::of(&body), body);
        let (skills, digests, bodies) = texts.into_iter().map(part).collect();
        Self { skills, digests, bodies, reads: AtomicUsize::new(0) }
    }

    fn plain() -> Self {
        Self::new((0..120).map(|n| (n, (format!("Handles w{n} files"), format!("Open the x{n} tool.")))))
    }
}

impl Catalog for Digested {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    fn digests(&self) -> &[Digest] {
        &self.digests
    }

    fn body(&self, skill: &Skill) -> Result<String, Error> {
        self.reads.fetch_add(1, Relaxed);
        Ok(self.bodies[self.skills.iter().position(|it| it == skill).unwrap()].clone())
    }
}

/// The index, and how many skills were read for it.
fn build(catalog: Digested, cache: &Cache, options: fn(IndexBuilder<'_>) -> IndexBuilder<'_>) -> (Index, usize) {
    let catalog = Arc::new(catalog);
    let (library, done) = (Library::new(catalog.clone()).unwrap(), AtomicUsize::new(0));
    let index =
        options(Index::builder(&library)).cache(cache).progress(|count, _| done.store(count, Relaxed)).build().unwrap();
    assert_eq!(done.into_inner(), library.len());
    (index, catalog.reads.load(Relaxed))
}

#[test]
fn only_what_has_changed_is_read_again() {
    let folder = tempdir().unwrap();
    let cache = Cache::new(folder.path());
    let read = |catalog, options| build(catalog, &cache, options).1;
    assert_eq!(read(Digested::plain(), |it| it), 120);
    assert_eq!(read(Digested::plain(), |it| it), 0);
    assert_eq!(read(Digested::plain(), |it| it.examples(SkillId::new(3), ["an example"])), 1);
    assert_eq!(read(Digested::plain(), |it| it.embedder(letters)), 120);
    let mut tagged = Digested::plain();
    tagged.skills[5] = tagged.skills[5].clone().with_key("tags", "sailing");
    assert!((1..=2).contains(&read(tagged, |it| it)));
}

#[test]
fn a_body_that_changed_since_its_digest_is_not_kept_under_it() {
    let folder = tempdir().unwrap();
    let cache = Cache::new(folder.path());
    let mut overtaken = Digested::plain();
    overtaken.bodies[5] = "sourdough".into();
    let has_word = |index: Index| {
        (0..120).any(|at| !index.explain(&Query::new("sourdough"), SkillId::new(at)).unwrap().words.is_empty())
    };
    assert!(has_word(build(overtaken, &cache, |it| it).0));
    assert!(!has_word(build(Digested::plain(), &cache, |it| it).0));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: seeded().cases / 3, ..seeded() })]

    #[test]
    fn an_index_built_on_another_equals_a_fresh_one(
        first in prop::collection::vec((text(6), text(30)), 130),
        rounds in prop::collection::vec(prop::collection::vec((0..160_usize, prop::option::of(("[a-z ]{0,20}", text(9)))), 0..10), 3),
        typed in text(6),
    ) {
        let folder = tempdir().unwrap();
        let mut skills: std::collections::BTreeMap<_, _> = first.into_iter().enumerate().collect();
        let mut pasted = "lorem ipsum ".repeat(60);
        for edits in rounds {
            for (number, texts) in edits {
                pasted.extend(texts.iter().flat_map(|(about, _)| [about, " "]));
                match texts {
                    Some(texts) => skills.insert(number, texts),
                    None => skills.remove(&number),
                };
            }
            let fresh = Index::new(&Library::new(Digested::new(skills.clone())).unwrap());
            // The first is built on the round before, and the second is read whole.
            for _ in 0..2 {
                let cached = build(Digested::new(skills.clone()), &Cache::new(folder.path()), |it| it).0;
                for text in [&typed, &format!("{typed}\n```\n{pasted}\n```")] {
                    let query = Query::new(text).limit(200);
                    prop_assert_eq!(cached.search(&query).unwrap(), fresh.search(&query).unwrap());
                    prop_assert_eq!(cached.explain(&Query::new(text), SkillId::new(7)).unwrap(), fresh.explain(&Query::new(text), SkillId::new(7)).unwrap());
                }
            }
        }
    }
}
