//! From edges to a bundle, and from a bundle to text.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use skill_core::{Catalog, Edges, Error, Library, Resolver, Scope, Skill, SkillId, Visibility};
use skill_deps::{Bundle, Dependencies, Need};

use crate::{context, context_with, library, load, names};

/// The bytes of body that the requirements of one load share.
const BUDGET: usize = 128 << 10;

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
    let mut cx = context_with(&library, Narrow, resolver);
    let note = "\n\nA required skill can be loaded only by the user: ask the user for it.";
    assert_eq!(load("main", &mut cx), library[library.find("main").unwrap()].block(body) + note);
    assert!(cx.take_diagnostics()[0].cause.ends_with("/skill:secret"));
}

#[test]
fn the_text_has_a_line_for_each_thing_that_is_not_a_body() {
    let main = "/skill:loop\n\n/skill:huge\n\n/skill:known\n\n/skill:lost\n\nSee the extra skill.";
    let huge = "x".repeat(BUDGET);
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

    let text = load("main", &mut cx);
    insta::assert_snapshot!(text, @r#"
    <skill name="loop" folder="/skills/loop">
    Paths in this skill are relative to its folder.

    /skill:main
    </skill>

    <skill name="main" folder="/skills/main">
    Paths in this skill are relative to its folder.

    /skill:loop

    /skill:huge

    /skill:known

    /skill:lost

    See the extra skill.
    </skill>

    Already loaded earlier in this conversation, and unchanged: known.
    Also required, left out for size (load each when you reach it): huge.
    Required, but not installed or not readable: lost.
    These require one another: loop, main.
    Related skills, not loaded: extra.
    "#);
    assert_eq!(["huge", "extra", "far"].map(|name| cx.may_load(id(name))), [true, true, false]);
    assert_eq!(names(&library, &cx.observe((&text).into())), ["loop", "main"]);
}

#[test]
fn the_budget_goes_to_the_nearest_and_a_root_is_never_cut() {
    let main = format!("/skill:a\n\n/skill:b\n\n{}", "x".repeat(BUDGET));
    let half = "x".repeat(BUDGET / 2);
    let library = library(&[("main", &main), ("a", "/skill:deep"), ("b", &half), ("deep", &half)]);
    let bundle = resolve(&Dependencies::new(library.clone()), &library, "main");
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

    fn files(&self, _skill: &Skill) -> Result<Vec<String>, Error> {
        Ok(vec!["notes.md".to_owned()])
    }
}

#[test]
fn a_skill_with_files_and_no_folder_says_how_to_read_them() {
    let bodies = Mutex::new(BTreeMap::from([("main", "Read {baseDir}/notes.md")]));
    let catalog = Watched { skills: vec![Skill::new("main", "")], bodies, reads: Mutex::default() };
    insta::assert_snapshot!(load("main", &mut context(&Library::new(catalog).unwrap())), @r#"
    <skill name="main">
    Read ./notes.md
    </skill>

    Paths in these skills are relative to the skill, and are not on disk. To read one, call skill with name and file: main.
    "#);
}

/// A host's resolver, by which each skill requires all the others.
struct Tangled(Library);

impl Resolver for Tangled {
    fn edges(&self, skill: SkillId) -> Result<Edges, Error> {
        let mut edges = Edges::default();
        edges.required = self.0.all_ids().filter(|&other| other != skill).collect();
        Ok(edges)
    }
}

#[test]
fn a_hosts_resolver_gets_order_and_cycles_for_free_and_cannot_load_a_hidden_skill() {
    let whole = library(&[("a", "1"), ("b", "2"), ("hidden", "3")]);
    let view = whole.only(|skill| skill.name() != "hidden");
    let text = load("a", &mut context_with(&view, Narrow, Tangled(whole)));
    assert_eq!(skill_core::block_names(&text), ["b", "a"]);
    assert!(text.ends_with("These require one another: b, a.") && !text.contains("hidden"), "{text}");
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
    const LENGTH: usize = 10_000;
    let skills: Vec<_> = (0..LENGTH).map(|at| (format!("s{at}"), format!("/skill:s{}", (at + 1) % LENGTH))).collect();
    let library = library(&skills.iter().map(|(name, body)| (name.as_str(), body.as_str())).collect::<Vec<_>>());
    let bundle = resolve(&Dependencies::new(library.clone()), &library, "s0");
    assert_eq!((bundle.skills.len(), bundle.cycles.len()), (LENGTH, 1));
    assert!(load("s0", &mut context(&library)).ends_with("s9960 and 9960 more."));
}
