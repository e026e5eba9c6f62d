//! `savings`: what the token saver would have saved in sessions that Pi has recorded.

mod replay;
mod session;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use skill_orchestrator::Orchestrator;

use crate::print::{Printer, warn};

const CAVEAT: &str = "This is an estimate. It includes the saver's own text, cache rewrites and likely retrievals, and \
    assumes that the model would have acted as it did.";

/// The outcome of one session, or of all. Costs are in uncached input tokens, and include the model's output.
#[derive(Default, Serialize)]
struct Outcome {
    /// Absent in the total.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    requests: usize,
    shortened: usize,
    retired: usize,
    cost: f64,
    saved: f64,
    /// What Pi recorded as the price, and our share of that. Both are zero if the model has no prices.
    dollars: f64,
    dollars_saved: f64,
}

pub(crate) fn savings(files: &[PathBuf], out: &mut Printer) -> Result<()> {
    // With no home and no skills, a replay can read and change nothing of the user's.
    let orchestrator = Orchestrator::builder().token_saver(true).build()?;
    let (mut total, mut failed) = (Outcome::default(), 0);
    for file in files {
        match outcome_of(file, &orchestrator) {
            Ok(outcome) => {
                out.either(&outcome)?;
                total.add(&outcome);
            }
            Err(error) => {
                warn(format_args!("{error:#}"));
                failed += 1;
            }
        }
    }
    if files.len() - failed > 1 {
        out.either(&total)?;
    }
    if !out.is_json && files.len() > failed {
        out.text(CAVEAT)?;
    }
    ensure!(failed == 0, "{failed} of {} files could not be replayed", files.len());
    Ok(())
}

fn outcome_of(file: &Path, orchestrator: &Orchestrator) -> Result<Outcome> {
    let branch = session::read(file).with_context(|| file.display().to_string())?;
    Ok(Outcome { file: Some(file.display().to_string()), ..replay::replay(&branch, orchestrator.conversation()) })
}

impl Outcome {
    fn add(&mut self, other: &Self) {
        self.requests += other.requests;
        self.shortened += other.shortened;
        self.retired += other.retired;
        self.cost += other.cost;
        self.saved += other.saved;
        self.dollars += other.dollars;
        self.dollars_saved += other.dollars_saved;
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { requests, shortened, retired, .. } = self;
        let percent = 100.0 * self.saved.abs() / self.cost.max(1.0);
        let effect = if self.saved < 0.0 { "dearer" } else { "cheaper" };
        write!(f, "{}: {percent:.1}% {effect}", self.file.as_deref().unwrap_or("In all"))?;
        if self.dollars > 0.0 {
            write!(f, " (${:.2} in place of ${:.2})", self.dollars - self.dollars_saved, self.dollars)?;
        }
        write!(f, ". Requests: {requests}. Results shortened: {shortened}, retired: {retired}.")
    }
}
