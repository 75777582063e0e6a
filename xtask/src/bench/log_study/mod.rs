//! Held-out survival on logs that are simulated from a model whose truth is known.

mod audited;
pub mod features;
mod known_models;
mod placebo;
mod simulator;

use anyhow::Result;

use self::audited::Report;
use super::Bench;

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut report = Report::new();
    placebo::run(bench, &mut report)?;
    known_models::sepsis(bench, &mut report)?;
    known_models::ward(bench, &mut report)?;
    simulator::run(bench, &mut report)?;
    report.show(bench, "Held-out survival on simulated logs");
    known_models::censoring(bench)
}
