//! Whole processes on logs of one and ten million rows.

use anyhow::{Result, ensure};
use rewardspan_report::text::Table;
use rewardspan_report::wording::{fixed, thousands};
use serde_json::Value;

use super::process::Run;
use super::timing::duration;
use super::true_model::TrueModel;
use super::{Bench, Target};

/// Stays of ICU-Sepsis under the clinicians' policy, which make a little over a million rows.
const STAYS: usize = 109_000;

pub fn run(bench: &mut Bench) -> Result<()> {
    let truth = TrueModel::new(bench)?;
    let mut table = Table::new(["command", "rows", "time", "peak MB"]);
    let mut rows = Vec::new();
    for stays in [1, 10].map(|times| times * bench.size(STAYS, 200)) {
        let file = format!("stays-{stays}.csv");
        rows.push((truth.write_log(stays, &bench.path(&file))?, file));
    }
    for (command, flags, count) in [
        ("estimate", "--out estimated", "/rows"),
        ("audit", "--gamma 0.99", "/coverage/rows"),
    ] {
        let mut runs = Vec::new();
        for (rows, file) in &rows {
            let run = Run::median_of(
                bench.size(3, 1),
                &bench.rewardspan(&format!("{command} {file} {flags} --json")),
            )?;
            ensure!(
                run.json::<Value>()?.pointer(count) == Some(&Value::from(*rows)),
                "{command} lost rows of {file}"
            );
            table.row([
                command,
                &thousands(*rows),
                &duration(run.seconds),
                &fixed(run.megabytes(), 0),
            ]);
            runs.push(run);
        }
        bench.judge(
            format!("{command}, ten million rows: MB"),
            runs[1].megabytes(),
            Target::AtMost(1000.0),
        );
        bench.judge(
            format!("{command}, ten million rows over one million"),
            runs[1].seconds / runs[0].seconds,
            Target::AtMost(12.0),
        );
    }
    bench.show("Large logs", table);
    Ok(())
}
