//! `skillctl`: the shell's and MCP's way into `skill-orchestrator`. It translates and prints, and decides nothing.

mod args;
mod batch;
mod compress;
mod cue;
mod deps;
mod find;
mod health;
mod hook;
mod hosts;
mod mcp;
mod open;
mod organise;
mod print;
mod savings;
mod serve;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use skill_orchestrator::Visibility;

use crate::args::{Cli, Command};
use crate::print::{Printer, warn};

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // Wrong usage has exit code 2, which from a hook would block the user's prompt.
        Err(error) if is_hook() => {
            error.print().ok();
            return ExitCode::SUCCESS;
        }
        Err(error) => error.exit(),
    };
    let mut out = Printer::new(&cli.options);
    let done = run(cli, &mut out);
    match out.flush().map_err(Into::into).and(done) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            warn(with_causes(&error));
            ExitCode::FAILURE
        }
    }
}

/// Whether the command line, which is not valid, was meant for `hook`.
fn is_hook() -> bool {
    Cli::command().ignore_errors(true).try_get_matches().is_ok_and(|it| it.subcommand_name() == Some("hook"))
}

/// The message of `error`, and then that of each cause which it does not already quote.
fn with_causes(error: &anyhow::Error) -> String {
    let add = |text: String, cause: String| if text.contains(&cause) { text } else { format!("{text}: {cause}") };
    error.chain().map(ToString::to_string).reduce(add).unwrap_or_default()
}

fn run(Cli { options, command }: Cli, out: &mut Printer) -> Result<()> {
    let open_with = |ledger| open::orchestrator(&options, ledger);
    let open = || open_with(true);
    match command {
        Command::List { words, group, ungrouped } => find::list(&open()?, &words, group.as_deref(), ungrouped, out),
        Command::Search { text, limit, explain } => find::search(&open()?, &text, limit as usize, explain, out),
        Command::Route { text } => find::route(&open_with(!text.batch)?, &text, out),
        Command::Load { name } => find::load(&open()?, &name, out),
        Command::Deps { batch: true, .. } => deps::batch(&open()?, out),
        Command::Deps { name, dot, edits, .. } => deps::show(open()?, name.as_deref(), dot, &edits, out),
        Command::Group { action } => organise::group(open()?, action, out),
        Command::Profile { action } => organise::profile(open::settings(&options)?, action, out),
        Command::Pin { names, project, manual } => {
            organise::pin(open()?, &names, if manual { Visibility::Manual } else { Visibility::Pinned }, project, out)
        }
        Command::Unpin { names, project } => organise::pin(open()?, &names, Visibility::Searchable, project, out),
        Command::Cue { action } => cue::run(&open()?, action, out),
        Command::Report { purge } => health::report(&open()?, purge, out),
        Command::Doctor { name, all } => health::doctor(&open::builder(&options)?.build()?, name.as_deref(), all, out),
        Command::Eval { file, baseline, save } => health::eval(&open()?, &file, baseline, save, out),
        Command::Compress { batch: true, .. } => compress::batch(out),
        Command::Compress { task, command, failed, .. } => compress::pipe(&task, &command, failed, out),
        Command::Savings { files } => savings::savings(&files, out),
        Command::Serve => serve::serve(open::builder(&options)?, out),
        Command::Mcp => mcp::serve(open::orchestrator(&options, true)?),
        Command::Hook { sender } => {
            hook::run(&options, sender);
            Ok(())
        }
        Command::Completions { shell } => {
            // The generator panics on a failed write, so it does not get the real output.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "skillctl", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}
