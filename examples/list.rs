//! `skill-core` alone: the skills under some folders, and what was wrong with their files.
//!
//! `cargo run --example list -- examples/skills`

use skill_core::{FolderCatalog, Library};

fn main() -> Result<(), skill_core::Error> {
    let library = Library::new(FolderCatalog::open(std::env::args().skip(1))?)?;
    for (id, skill) in library.iter() {
        println!("{} ({} bytes)", skill.listing(80), library.body(id)?.len());
    }
    for diagnostic in library.diagnostics() {
        eprintln!("{diagnostic}");
    }
    Ok(())
}
