//! Finding edges, resolving chains and handling references. `SKILLS=folder` replaces the generated catalog.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use skill_core::{FolderCatalog, Library, MemoryCatalog, Resolver, Skill, SkillId, find_references};
use skill_deps::Dependencies;

const PROSE: &str = "Keep each change small, run the `unit-tests`, and write down what you saw before you go on.\n";

fn generated(count: usize, body: impl Fn(usize) -> String) -> Library {
    let skills = (0..count).map(|at| (Skill::new(&format!("task-{at}"), "Does one task"), body(at)));
    Library::new(MemoryCatalog::from_iter(skills)).expect("within the limit")
}

/// About 9 KB, with one requirement and two pointers.
fn typical_body(at: usize) -> String {
    let [needed, optional, neighbour] = [at / 2, at / 3, at / 5];
    format!(
        "## Steps\n\n1. Load the task-{needed} skill.\n2. If it fails, run `/task-{optional}`.\n\n{}\n\
         ## Related\n\n- `task-{neighbour}`",
        PROSE.repeat(100)
    )
}

fn all_edges(c: &mut Criterion) {
    let library = match std::env::var_os("SKILLS") {
        Some(folder) => FolderCatalog::open([folder]).and_then(Library::new).expect("a folder of skills"),
        None => generated(6_560, typical_body),
    };
    let mut group = c.benchmark_group("all_edges");
    group.sample_size(10).throughput(Throughput::Elements(library.len() as u64));
    group.bench_function(library.len().to_string(), |b| b.iter(|| Dependencies::new(library.clone()).all_edges()));
}

/// One body in a growing catalog: first with the table of names still to build, then with it built.
fn one_body(c: &mut Criterion) {
    let mut group = c.benchmark_group("one_body");
    group.sample_size(10);
    for count in [100, 100_000] {
        let library = generated(count, |at| if at == 0 { typical_body(99) } else { String::new() });
        let edges = |dependencies: &Dependencies| dependencies.edges(SkillId::new(0));
        group.bench_function(BenchmarkId::new("first", count), |b| {
            b.iter(|| edges(&Dependencies::new(library.clone())))
        });
        let dependencies = Dependencies::new(library.clone());
        group.bench_function(BenchmarkId::new("later", count), |b| b.iter(|| edges(&dependencies)));
    }
}

fn chain(c: &mut Criterion) {
    let mut group = c.benchmark_group("chain");
    for length in [2_000, 20_000] {
        let library = generated(length, |at| format!("Load the task-{} skill.", (at + 1).min(length - 1)));
        let dependencies = Dependencies::new(library);
        // What the model already has costs none of the budget, so the whole chain is walked.
        let resolve = || dependencies.resolve(&[SkillId::new(0)], &|_, _| true).expect("bodies are in memory");
        assert_eq!(resolve().present.len(), length);
        group.sample_size(10).throughput(Throughput::Elements(length as u64));
        group.bench_function(length.to_string(), |b| b.iter(resolve));
    }
}

fn references(c: &mut Criterion) {
    let mut group = c.benchmark_group("references");
    for (name, prompt) in [
        ("none", PROSE.repeat(3)),
        ("one", format!("{PROSE}[[skill:task-1]]")),
        ("one_in_1_mb", format!("{}[[skill:task-1]]", PROSE.repeat(11_000))),
    ] {
        group.bench_function(name, |b| b.iter(|| find_references(black_box(&prompt)).len()));
    }
}

criterion_group!(benches, all_edges, one_body, chain, references);
criterion_main!(benches);
