//! `report`, `doctor` and `eval`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use skill_orchestrator::Orchestrator;
use skill_orchestrator::cue::{Case, Scores};

use crate::hosts::Connections;
use crate::open;
use crate::print::{Printer, warn};

pub(crate) fn report(orchestrator: &Orchestrator, purge: bool, out: &mut Printer) -> Result<()> {
    if purge {
        warn(if orchestrator.purge_ledger()? { "the ledger is deleted" } else { "the ledger was already empty" });
        return Ok(());
    }
    Ok(out.either(&orchestrator.report()?)?)
}

pub(crate) fn doctor(orchestrator: &Orchestrator, skill: Option<&str>, all: bool, out: &mut Printer) -> Result<()> {
    let checkup = match skill {
        Some(skill) => return Ok(out.either(&orchestrator.doctor_of(skill)?)?),
        None if all => orchestrator.doctor(),
        None => orchestrator.doctor().faults_only(),
    };
    let hosts = Connections::find(&open::folders(None)?);
    if out.is_json {
        let mut report = serde_json::to_value(checkup)?;
        report["hosts"] = serde_json::to_value(hosts)?;
        return Ok(out.json(&report)?);
    }
    out.either(&checkup)?;
    Ok(out.text(&format!("\n{hosts}"))?)
}

pub(crate) fn eval(
    orchestrator: &Orchestrator,
    file: &Path,
    baseline: Option<PathBuf>,
    save: bool,
    out: &mut Printer,
) -> Result<()> {
    let evaluation = orchestrator.evaluate(&Case::load(file)?);
    out.either(&evaluation)?;
    let is_named = baseline.is_some();
    let baseline = baseline.unwrap_or_else(|| file.with_extension("baseline.json"));
    if save {
        evaluation.scores.save(&baseline)?;
        warn(format_args!("saved the baseline in {}", baseline.display()));
    } else if is_named || baseline.exists() {
        let falls = evaluation.scores.regressions(&Scores::load(&baseline)?);
        ensure!(falls.is_empty(), "worse than the baseline in {}:\n{}", baseline.display(), falls.join("\n"));
    }
    Ok(())
}
