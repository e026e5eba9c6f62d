//! What a prompt costs beside a bare search, and what a keystroke costs.
//!
//! `SKILLS` names the folder of skills, and `PROMPTS` a file of labelled prompts. Each time is for one prompt, with
//! the prompts taken in turn.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use criterion::{Criterion, criterion_group, criterion_main};
use skill_core::Query;
use skill_cue::{Case, Completer, Settings};
use skill_orchestrator::{Builder, Orchestrator};

fn path(variable: &str, default: &str) -> PathBuf {
    std::env::var_os(variable).map_or_else(|| default.into(), PathBuf::from)
}

fn builder() -> Builder {
    Orchestrator::builder().skills_dir(path("SKILLS", "examples/skills"))
}

/// Each prompt opens a conversation, which is the dearest case: no skill is listed yet.
fn first_prompts<'a>(orchestrator: &Orchestrator, prompts: impl Iterator<Item = &'a str>) -> Duration {
    let time = |prompt| {
        let mut chat = orchestrator.conversation();
        let start = Instant::now();
        drop(black_box(chat.on_prompt(prompt)));
        start.elapsed()
    };
    prompts.map(time).sum()
}

fn prompt(criterion: &mut Criterion) {
    let cases = Case::load(&path("PROMPTS", "examples/prompts.jsonl")).unwrap();
    let mut prompts = cases.iter().map(|case| case.query.as_str()).cycle();
    let plain = builder().build().unwrap();
    let home = tempfile::tempdir().unwrap();
    let hosted = builder().home(home.path()).project(env!("CARGO_MANIFEST_DIR"));
    let mut settings = Settings::default();
    let first = plain.services().library().iter().next().expect("SKILLS holds a skill").1.name();
    let patterns = [r"\b[A-Z]{2,}-\d{3,}\b", r"\bdeploy(ment)?\b", r"https://\S+/pull/\d+"];
    settings.triggers.extend(patterns.map(|pattern| (first.to_owned(), pattern.parse().unwrap())));

    let mut group = criterion.benchmark_group("prompt");
    let router = plain.services().router();
    group.bench_function("bare search", |b| b.iter(|| router.search(&Query::new(prompts.next().unwrap()))));
    for (name, orchestrator) in [
        ("on_prompt", plain.clone()),
        ("on_prompt, ledger and files", hosted.clone().build().unwrap()),
        ("on_prompt, ledger, files and 3 triggers", hosted.cue_settings(settings).build().unwrap()),
    ] {
        first_prompts(&orchestrator, prompts.by_ref().take(1));
        group.bench_function(name, |b| {
            b.iter_custom(|n| first_prompts(&orchestrator, prompts.by_ref().take(n as usize)))
        });
    }
}

fn keystroke(criterion: &mut Criterion) {
    const ITEMS: usize = 100_000;
    let orchestrator = builder().build().unwrap();
    let skills = orchestrator.services().library().iter().cycle().zip(0..ITEMS);
    let completer =
        Completer::new(skills.map(|((_, skill), at)| (format!("{}-{at}", skill.name()), skill.description())));
    let mut group = criterion.benchmark_group("keystroke at 100,000");
    for typed in ["e", "review", "cdrv", "no such text"] {
        group.bench_function(typed, |b| b.iter(|| completer.complete(black_box(typed), 20)));
    }
}

criterion_group!(benches, prompt, keystroke);
criterion_main!(benches);
