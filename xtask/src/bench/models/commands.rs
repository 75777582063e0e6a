//! Whole `audit` and `sweep` processes from a file.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rewardspan_io::Outputs;
use rewardspan_io::model::write_edge_list;
use rewardspan_report::text::Table;
use serde_json::Value;

use super::workload::{Family, Workload};
use crate::bench::process::Run;
use crate::bench::timing::duration;
use crate::bench::{Bench, Target, sepsis};

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new(["model", "command", "time", "peak MB", "knots"]);
    let mut time = |bench: &Bench, workload: Workload, command: &str, gamma: f64| -> Result<Run> {
        let run = process(bench, workload, command, gamma)?;
        let found: Value = run.json()?;
        ensure!(
            gamma < 1.0 || found["agree"] == found["assumptions"]["absorption"],
            "{}: the designs break Proposition 6",
            workload.title()
        );
        let knots = found["knots"]
            .as_array()
            .map(|knots| knots.len().to_string());
        table.row([
            workload.title(),
            format!("{command} --gamma {gamma}"),
            duration(run.seconds),
            format!("{:.0}", run.megabytes()),
            knots.unwrap_or_default(),
        ]);
        Ok(run)
    };
    let [cyclic, groups, cube, square, sepsis] = [
        Family::Cyclic,
        Family::Groups,
        Family::Cube,
        Family::Square,
        Family::Sepsis,
    ]
    .map(|family| Workload::of(bench, family));
    let larger_cube = Workload {
        size: bench.size(30, 5),
        ..cube
    };
    let comparisons = [
        (groups, "audit", 1.0, cyclic, 10.0),
        (larger_cube, "audit", 1.0, cube, 10.0),
        (square, "sweep", 0.99, square, 100.0),
        (sepsis, "sweep", 0.99, sepsis, 10.0),
    ];
    for (workload, command, gamma, unit, most) in comparisons.into_iter().take(bench.size(4, 3)) {
        let audit = time(bench, unit, "audit", 0.99)?;
        let audits = time(bench, workload, command, gamma)?.seconds / audit.seconds;
        let title = format!(
            "{command} of {}: audits of {}",
            workload.title(),
            unit.title()
        );
        bench.judge(title, audits, Target::AtMost(most));
    }
    let dag = Workload {
        family: Family::Dag,
        size: bench.size(1_000_000, 1_000),
    };
    let megabytes = time(bench, dag, "audit", 0.99)?.megabytes();
    bench.judge(
        format!("{}: MB for an audit", dag.title()),
        megabytes,
        Target::AtMost(1000.0),
    );
    bench.show("Whole processes", table);
    Ok(())
}

/// Writes a workload to a file, and times a command on it. One that takes seconds runs only once.
pub fn process(bench: &Bench, workload: Workload, command: &str, gamma: f64) -> Result<Run> {
    let archive = workload.archive(bench)?;
    let file = if workload.family == Family::Sepsis {
        sepsis::arguments()
    } else {
        let mut outputs = Outputs::new(None::<PathBuf>);
        write_edge_list(
            &mut outputs,
            &bench.path("model.csv"),
            &workload.build(&archive)?,
        )?;
        outputs.commit()?;
        "model.csv".into()
    };
    let command = bench.rewardspan(&format!("{command} {file} --gamma {gamma} --json"));
    let first = Run::median_of(1, &command)?;
    if bench.smoke || first.seconds > 1.0 {
        return Ok(first);
    }
    Run::median_of(3, &command)
}
