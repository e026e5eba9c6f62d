//! The crate's tests, through its public API.

mod detection;
mod inline;
mod packs;
mod resolving;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use skill_core::{
    Everything, Hit, Library, Memory, MemoryCatalog, Query, Resolver, Router, Scope, Services, Skill, SkillId, Tracker,
};
use skill_deps::Dependencies;

/// Seeded and quick. `PROPTEST_CASES` lengthens a run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A library of names and bodies. A name that starts with `secret` is manual-only.
fn library(skills: &[(&str, &str)]) -> Library {
    let skill = |name: &str| {
        Skill::new(name, "").with_path(format!("/skills/{name}/SKILL.md")).with_manual(name.starts_with("secret"))
    };
    Library::new(MemoryCatalog::from_iter(skills.iter().map(|&(name, body)| (skill(name), body)))).unwrap()
}

fn names<'a>(library: &'a Library, skills: &[SkillId]) -> Vec<&'a str> {
    skills.iter().map(|&skill| library[skill].name()).collect()
}

struct NoRouter;

impl Router for NoRouter {
    fn search(&self, _query: &Query<'_>) -> Result<Vec<Hit>, skill_core::Error> {
        Ok(Vec::new())
    }
}

fn context_with(library: &Library, scope: impl Scope + 'static, resolver: impl Resolver + 'static) -> Tracker {
    let services = Services::new(library.clone(), Arc::new(scope), Arc::new(NoRouter), Arc::new(resolver));
    Tracker::new(services, Memory::default())
}

fn context(library: &Library) -> Tracker {
    context_with(library, Everything, Dependencies::new(library.clone()))
}

/// The text that loading the skill `name` gives to the model.
fn load(name: &str, cx: &mut Tracker) -> String {
    skill_deps::load(&[cx.library().find_typed(name).unwrap()], false, cx).unwrap()
}
