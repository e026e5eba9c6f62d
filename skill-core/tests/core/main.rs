//! Tests of `skill-core` through its public API.

mod action;
mod cache;
mod context;
mod files;
mod folders;
mod frontmatter;
mod library;
mod markdown;
mod terms;
mod text;

use std::path::Path;

use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

/// Seeded and quick. `PROPTEST_CASES` lengthens a run.
fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn write(root: &Path, path: &str, contents: impl AsRef<[u8]>) {
    let path = root.join(path);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

/// A new folder that holds `files`.
fn lay_out(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, contents) in files {
        write(root.path(), path, contents);
    }
    root
}

/// The text of a `SKILL.md`.
fn skill_file(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n\n# Steps\n\nDo the {name} work.\nThen stop.\n")
}
