//! Whole `audit` processes from a file, and the sweep of ICU-Sepsis beside its audit.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rewardspan_io::Outputs;
use rewardspan_io::model::write_edge_list;
use rewardspan_report::text::Table;
use serde_json::Value;

use super::GAMMAS;
use super::workload::{Family, Workload};
use crate::bench::process::Run;
use crate::bench::timing::duration;
use crate::bench::{Bench, Target, sepsis};

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new(["model", "command", "time", "peak MB"]);
    for (workload, _) in Workload::all(bench) {
        let file = if workload.family == Family::Sepsis {
            bench.icu_sepsis()?;
            sepsis::arguments()
        } else {
            let mut outputs = Outputs::new(None::<PathBuf>);
            write_edge_list(
                &mut outputs,
                &bench.path("model.csv"),
                &workload.build(&workload.archive(bench)?)?,
            )?;
            outputs.commit()?;
            "model.csv".into()
        };
        let mut run = |command: &str, gamma: f64, runs: usize| -> Result<Run> {
            let run = Run::median_of(
                runs,
                &bench.rewardspan(&format!("{command} {file} --gamma {gamma} --json")),
            )?;
            table.row([
                workload.title(),
                format!("{command} --gamma {gamma}"),
                duration(run.seconds),
                format!("{:.0}", run.megabytes()),
            ]);
            Ok(run)
        };
        let runs = if workload.family == Family::Lifegate {
            1
        } else {
            bench.size(3, 1)
        };
        let [discounted, undiscounted] = [
            run("audit", GAMMAS[0], runs)?,
            run("audit", GAMMAS[1], runs)?,
        ];
        let found: Value = undiscounted.json()?;
        ensure!(
            found["agree"] == found["assumptions"]["absorption"],
            "{}: the designs break Proposition 6",
            workload.title()
        );
        match workload.family {
            Family::Sepsis => {
                let sweep = run("sweep", GAMMAS[0], runs)?;
                bench.judge(
                    "ICU-Sepsis: audits for one sweep",
                    sweep.seconds / discounted.seconds,
                    Target::AtMost(10.0),
                );
            }
            Family::Dag => {
                let peak = discounted.megabytes().max(undiscounted.megabytes());
                bench.judge(
                    format!("{}: MB for an audit", workload.title()),
                    peak,
                    Target::AtMost(1000.0),
                );
            }
            _ => {}
        }
    }
    bench.show("Whole processes", table);
    Ok(())
}
