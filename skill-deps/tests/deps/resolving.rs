//! From edges to a bundle, and from a bundle to text.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use skill_core::{Bundle, Catalog, Error, Library, Resolver, Scope, Skill, SkillId, Visibility};
use skill_deps::{Dependencies, Need, bundle_text};

use crate::{context, context_with, library, names, seeded};

fn resolve(resolver: &Dependencies, library: &Library, root: &str) -> Bundle {
    resolver.resolve(&[library.find(root).unwrap()], &|_, _| false).unwrap()
}

fn loaded(bundle: &Bundle) -> Vec<SkillId> {
    bundle.skills.iter().map(|(skill, _)| *skill).collect()
}

fn lists(skill: &str, items: &[&str]) -> BTreeMap<String, Vec<String>> {
    BTreeMap::from([(skill.to_owned(), items.iter().map(|&item| item.to_owned()).collect())])
}

/// Prefers only `main`, and makes `hidden` manual-only.
struct Narrow;

impl Scope for Narrow {
    fn preferred(&self, _group: Option<&str>) -> Option<Vec<String>> {
        Some(vec!["main".to_owned()])
    }

    fn visibility(&self, skill: &Skill) -> Visibility {
        if skill.name() == "hidden" { Visibility::Manual } else { Visibility::Searchable }
    }
}

#[test]
fn the_users_lists_are_told_from_what_was_detected() {
    let library = library(&[("main", "/skill:a\n\n/skill:b"), ("a", ""), ("b", ""), ("secret", "")]);
    let resolver = Dependencies::new(library.clone())
        .with_autoload(lists("main", &["secret", "lost", "main"]))
        .with_ignored(lists("main", &["b"]));
    let links = resolver.links(library.find("main").unwrap()).unwrap();
    let rows: Vec<_> = links.iter().map(|link| (link.name.as_str(), link.detected, link.added, link.ignored)).collect();
    let required = Some(Need::Required);
    assert_eq!(
        rows,
        [
            ("a", required, false, false),
            ("b", required, false, true),
            ("secret", None, true, false),
            ("lost", None, true, false)
        ]
    );
    let bundle = resolve(&resolver, &library, "main");
    assert_eq!(names(&library, &loaded(&bundle)), ["a", "secret", "main"]);
    assert_eq!((bundle.missing, bundle.related), (vec!["lost".to_owned()], vec![]));
}

#[test]
fn a_mention_neither_loads_nor_names_a_manual_skill() {
    let body = "/skill:secret\n\n/skill:hidden";
    let library = library(&[("main", body), ("secret", "x"), ("hidden", "x")]);
    let resolver = Dependencies::new(library.clone()).with_scope(Arc::new(Narrow));
    let bundle = resolve(&resolver, &library, "main");
    let mut cx = context_with(&library, Narrow, resolver);
    let note = "\n\nA required skill can be loaded only by the user: ask the user for it.";
    assert_eq!(bundle_text(&bundle, &mut cx), library[library.find("main").unwrap()].block(body) + note);
    assert!(cx.take_diagnostics()[0].cause.ends_with("/skill:secret"));
}

#[test]
fn the_text_has_a_line_for_each_thing_that_is_not_a_body() {
    let main = "/skill:loop\n\n/skill:huge\n\n/skill:known\n\n/skill:lost\n\nSee the extra skill.";
    let huge = "x".repeat(Dependencies::DEFAULT_BUDGET);
    let library = library(&[
        ("main", main),
        ("loop", "/skill:main"),
        ("huge", &huge),
        ("known", "k"),
        ("extra", ""),
        ("far", ""),
    ]);
    let id = |name| library.find(name).unwrap();
    let mut cx = context_with(&library, Narrow, Dependencies::new(library.clone()));
    cx.observe((&library[id("known")].block("k")).into());

    let bundle = cx.services().resolver().resolve(&[id("main")], &|skill, body| cx.has_body(skill, body)).unwrap();
    let text = bundle_text(&bundle, &mut cx);
    let notes = "Already loaded earlier in this conversation, and unchanged: known.\n\
                 Also required, left out for size (load each when you reach it): huge.\n\
                 Required, but not installed or not readable: lost.\n\
                 These require one another: loop, main.\n\
                 Related skills, not loaded: extra.";
    assert_eq!(text, [&library[id("loop")].block("/skill:main"), &library[id("main")].block(main), notes].join("\n\n"));
    assert_eq!(["huge", "extra", "far"].map(|name| cx.may_load(id(name))), [true, true, false]);
    assert_eq!(names(&library, &cx.observe((&text).into())), ["loop", "main"]);
}

#[test]
fn the_budget_goes_to_the_nearest_and_a_root_is_never_cut() {
    let main = format!("/skill:a\n\n/skill:b\n\n{}", "x ".repeat(100));
    let library = library(&[("main", &main), ("a", "/skill:deep"), ("b", "12345"), ("deep", "12345")]);
    let bundle = resolve(&Dependencies::new(library.clone()).with_budget(20), &library, "main");
    assert_eq!(names(&library, &loaded(&bundle)), ["a", "b", "main"]);
    assert_eq!(names(&library, &bundle.over_budget), ["deep"]);
}

/// Bodies that can change, and a record of which were read.
struct Watched {
    skills: Vec<Skill>,
    bodies: Mutex<BTreeMap<&'static str, &'static str>>,
    reads: Mutex<Vec<String>>,
}

impl Catalog for Watched {
    fn skills(&self) -> &[Skill] {
        &self.skills
    }

    fn body(&self, skill: &Skill) -> Result<String, Error> {
        self.reads.lock().unwrap().push(skill.name().to_owned());
        self.bodies.lock().unwrap().get(skill.name()).map(|&body| body.to_owned()).ok_or(Error::file("f", "gone"))
    }
}

#[test]
fn a_load_reads_only_what_it_needs_as_it_is_now() {
    let catalog = Arc::new(Watched {
        skills: ["main", "a", "b", "gone"].map(|name| Skill::new(name, "")).into(),
        bodies: Mutex::new(BTreeMap::from([("main", "/skill:a\n\nSee /skill:b"), ("a", ""), ("b", "")])),
        reads: Mutex::default(),
    });
    let library = Library::new(catalog.clone()).unwrap();
    let resolver = Dependencies::new(library.clone());
    resolve(&resolver, &library, "main");
    assert_eq!(*catalog.reads.lock().unwrap(), ["main", "a"]);

    catalog.bodies.lock().unwrap().insert("main", "/skill:b\n\n/skill:gone");
    let bundle = resolve(&resolver, &library, "main");
    assert_eq!((names(&library, &loaded(&bundle)), bundle.missing), (vec!["b", "main"], vec!["gone".to_owned()]));
    assert!(resolver.resolve(&[library.find("gone").unwrap()], &|_, _| false).is_err());
}

#[test]
fn a_long_cycle_needs_no_deep_stack_and_gets_a_short_note() {
    const LENGTH: usize = 20_000;
    let skills: Vec<_> = (0..LENGTH).map(|at| (format!("s{at}"), format!("/skill:s{}", (at + 1) % LENGTH))).collect();
    let library = library(&skills.iter().map(|(name, body)| (name.as_str(), body.as_str())).collect::<Vec<_>>());
    let bundle = resolve(&Dependencies::new(library.clone()).with_budget(usize::MAX), &library, "s0");
    assert_eq!((bundle.skills.len(), bundle.cycles.len()), (LENGTH, 1));
    assert!(bundle_text(&bundle, &mut context(&library)).ends_with("s19960 and 19960 more."));
}

/// All that can be reached from `starts` through the skills that are `open`.
fn reachable(needs: &[BTreeSet<usize>], starts: &[usize], open: impl Fn(usize) -> bool) -> BTreeSet<usize> {
    let (mut seen, mut stack) = (BTreeSet::new(), starts.to_vec());
    while let Some(at) = stack.pop() {
        if seen.insert(at) && open(at) {
            stack.extend(&needs[at]);
        }
    }
    seen
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn each_reachable_skill_within_the_budget_loads_once_after_what_it_needs(
        needs in prop::collection::vec(prop::collection::btree_set(0..10_usize, 0..4), 10),
        roots in prop::collection::vec(0..10_usize, 1..4),
        present in prop::collection::btree_set(0..10_usize, 0..3),
        budget in 0..200_usize,
    ) {
        let body = |needs: &BTreeSet<usize>| needs.iter().map(|at| format!("/skill:s{at}\n\n")).collect::<String>();
        let skills: Vec<_> = needs.iter().enumerate().map(|(at, needs)| (format!("s{at}"), body(needs))).collect();
        let library = library(&skills.iter().map(|(name, body)| (name.as_str(), body.as_str())).collect::<Vec<_>>());
        let ids: Vec<_> = roots.iter().copied().map(SkillId::new).collect();
        let resolver = Dependencies::new(library).with_budget(budget);
        let bundle = resolver.resolve(&ids, &|skill, _| present.contains(&skill.index())).unwrap();
        let indexes = |skills: &[SkillId]| skills.iter().map(|skill| skill.index()).collect::<Vec<_>>();
        let (order, left_out) = (indexes(&loaded(&bundle)), indexes(&bundle.over_budget));
        let reach = |starts: &[usize]| reachable(&needs, starts, |at| !left_out.contains(&at));

        let mut all = [order.clone(), left_out.clone(), indexes(&bundle.present)].concat();
        all.sort_unstable();
        prop_assert_eq!(all, Vec::from_iter(reach(&roots)));
        prop_assert!(order.iter().all(|at| !present.contains(at)));
        let spent: usize = order.iter().filter(|at| !roots.contains(at)).map(|&at| skills[at].1.len()).sum();
        prop_assert!(spent <= budget);
        prop_assert!(left_out.iter().all(|at| !roots.contains(at) && skills[*at].1.len() > budget - spent));
        for (place, &early) in order.iter().enumerate() {
            for &late in order[place + 1..].iter().filter(|late| reach(&[early]).contains(late)) {
                let in_cycle = |cycle: &Vec<SkillId>| [early, late].iter().all(|at| indexes(cycle).contains(at));
                prop_assert!(reach(&[late]).contains(&early) && bundle.cycles.iter().any(in_cycle));
            }
        }
    }
}
