//! From the options and the environment to an orchestrator.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use skill_orchestrator::{Builder, Folders, Host, MemoryCatalog, Orchestrator};

use crate::args::Options;
use crate::print::warn;

/// A bar that is gone sooner than this only flickers.
const BAR_DELAY: Duration = Duration::from_millis(250);

/// The user's folders, at work in `working` or else in this process's own folder.
pub(crate) fn folders(working: Option<PathBuf>) -> Result<Folders> {
    let working =
        working.map_or_else(std::env::current_dir, std::path::absolute).context("cannot find the working folder")?;
    Ok(Folders::new(std::env::home_dir().unwrap_or_else(|| working.clone()), working).variables(std::env::vars_os()))
}

pub(crate) fn builder(options: &Options) -> Result<Builder> {
    builder_for(options, &folders(None)?, options.host)
}

/// A builder with the skills that `host` has, unless the options name other folders.
pub(crate) fn builder_for(options: &Options, folders: &Folders, host: Option<Host>) -> Result<Builder> {
    for root in &options.skills {
        root.metadata().with_context(|| format!("cannot read --skills {}", root.display()))?;
    }
    let builder = Orchestrator::builder().folders(folders).cache(!options.no_cache);
    let mut builder = match (&options.skills[..], host) {
        ([], Some(host)) => builder.skills_of(host),
        ([], None) => builder.skills_dirs(folders.skill_roots()).skills_of(Host::Pi),
        (roots, _) => host.into_iter().fold(builder.skills_dirs(roots), Builder::host),
    };
    if let Some(home) = &options.home {
        builder = builder.home(home);
    }
    Ok(if std::io::stderr().is_terminal() { builder.progress(progress_bar()) } else { builder })
}

/// Builds the orchestrator, and says what was wrong with its files.
pub(crate) fn orchestrator(options: &Options, keeps_ledger: bool) -> Result<Orchestrator> {
    let orchestrator = builder(options)?.token_saver(false).ledger(keeps_ledger).build()?;
    match orchestrator.library().diagnostics() {
        all if options.verbose || all.len() <= 1 => all.iter().for_each(warn),
        all => warn(format_args!(
            "{} things were repaired or skipped in the skills' files; --verbose lists them",
            all.len()
        )),
    }
    orchestrator.settings_diagnostics().for_each(warn);
    Ok(orchestrator)
}

/// Like [`orchestrator`], with no skills, for work that needs only the settings.
pub(crate) fn settings(options: &Options) -> Result<Orchestrator> {
    let orchestrator = builder(options)?.catalog(MemoryCatalog::new()).build()?;
    orchestrator.settings_diagnostics().for_each(warn);
    Ok(orchestrator)
}

fn progress_bar() -> impl Fn(usize, usize) + Send + Sync {
    let (start, bar) = (Instant::now(), OnceLock::new());
    move |done, total| {
        if start.elapsed() < BAR_DELAY {
            return;
        }
        let bar = bar.get_or_init(|| {
            let style = ProgressStyle::with_template("Indexing {bar:30} {pos}/{len} skills");
            ProgressBar::new(total as u64).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        });
        if done < total { bar.set_position(bar.position().max(done as u64)) } else { bar.finish_and_clear() }
    }
}
