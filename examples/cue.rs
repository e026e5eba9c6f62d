//! Cues, completion, the doctor and eval with only `skill-cue` and the core.
//!
//! ```sh
//! cargo run --example cue -- examples/skills route "why is CI red?"
//! cargo run --example cue -- examples/skills complete sql
//! cargo run --example cue -- examples/skills doctor
//! cargo run --example cue -- examples/skills eval examples/prompts.jsonl
//! ```

use std::process::ExitCode;
use std::sync::Arc;

use skill_core::{Context, Everything, FolderCatalog, Library, Memory, NoDependencies, Services, SkillId};
use skill_cue::{Case, Checkup, Completer, Cues, Evaluation, Index, Settings};

const USAGE: &str = "usage: cue SKILLS_FOLDER (route PROMPT | complete TYPED | doctor | eval FILE)";

fn run(arguments: &[&str]) -> Result<String, Box<dyn std::error::Error>> {
    let (folder, command) = arguments.split_first().ok_or(USAGE)?;
    let library = Library::new(FolderCatalog::open([folder])?)?;
    let (settings, diagnostics) = Settings::load([Settings::FILE_NAME]);
    diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    let index = Arc::new(Index::new(&library));
    let services =
        Services::new(library.clone(), Arc::new(Everything), index, Arc::new(NoDependencies(library.clone())));
    let cues = Cues::new(&settings, &library).working_folder(".");

    Ok(match command {
        ["route", prompt] => {
            let cue = cues.cue(prompt, &mut Context::new(services, Memory::default()));
            format!("{cue}\n\n{}", cue.text)
        }
        ["complete", typed] => {
            let completer = Completer::new(library.iter().map(|(_, skill)| (skill.name(), skill.description())));
            let found = completer.complete(typed, 10);
            found.iter().map(|item| library[SkillId::new(item.index)].listing(80) + "\n").collect()
        }
        ["doctor"] => Checkup::new(&services, &settings, None, &diagnostics).to_string(),
        ["eval", file] => Evaluation::new(&services, &cues, &Case::load(file.as_ref())?).to_string(),
        _ => return Err(USAGE.into()),
    })
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(output) => println!("{}", output.trim_end()),
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
