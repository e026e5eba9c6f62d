//! `skill-deps` alone: every skill's dependencies, or the order in which one skill's would load.
//!
//! `cargo run --example deps -- examples/skills [release]`

use skill_core::{FolderCatalog, Library, SkillId};
use skill_deps::Dependencies;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut args = std::env::args().skip(1);
    let library = Library::new(FolderCatalog::open([args.next().ok_or("usage: deps SKILLS [NAME]")?])?)?;
    let dependencies = Dependencies::new(library.clone());
    let names = |skills: &[SkillId]| skills.iter().map(|&skill| library[skill].name()).collect::<Vec<_>>();

    let Some(name) = args.next() else {
        for ((_, skill), edges) in library.iter().zip(dependencies.all_edges()) {
            let edges = edges?;
            println!("{}: requires {:?}, related {:?}", skill.name(), names(&edges.required), names(&edges.related));
        }
        return Ok(());
    };

    let root = library.find_typed(&name).ok_or(skill_core::Error::UnknownSkill(name))?;
    let bundle = dependencies.resolve(&[root], &|_, _| false)?;
    for (skill, body) in &bundle.skills {
        println!("load {} ({} bytes)", library[*skill].name(), body.len());
    }
    println!("related: {:?}", names(&bundle.related));
    println!("over budget: {:?}", names(&bundle.over_budget));
    println!("missing: {:?}", bundle.missing);
    Ok(())
}
