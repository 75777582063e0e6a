//! Whole processes on logs of one and ten million rows, and on ICU tables of two sizes.

use anyhow::{Result, ensure};
use envs::Icu;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{fixed, thousands};
use serde_json::Value;

use super::process::Run;
use super::timing::duration;
use super::true_model::TrueModel;
use super::workshop::succeed;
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
    icu_tables(bench)
}

/// Ten times the stays of a table also make ten times the states.
fn icu_tables(bench: &mut Bench) -> Result<()> {
    let (mut table, mut seconds) = (Table::new(["stays", "time", "peak MB"]), Vec::new());
    for stays in [1, 10].map(|times| times * bench.size(4000, 100)) {
        let file = format!("icu-{stays}.csv");
        succeed(&mut bench.rewardspan(&format!("generate icu --stays {stays} --out {file}")))?;
        let (features, doses) = (Icu::FEATURES.join(","), Icu::DOSES.join(","));
        let line =
            format!("audit {file} --features {features} --doses {doses} --gamma 0.99 --json");
        let run = Run::median_of(bench.size(3, 1), &bench.rewardspan(&line))?;
        ensure!(
            run.json::<Value>()?["coverage"]["stays"] == stays,
            "the audit lost stays of {file}"
        );
        table.row([
            thousands(stays),
            duration(run.seconds),
            fixed(run.megabytes(), 0),
        ]);
        seconds.push(run.seconds);
    }
    bench.judge(
        "audit of an ICU table, ten times the stays",
        seconds[1] / seconds[0],
        Target::AtMost(12.0),
    );
    bench.show("The audit of simulated ICU tables", table);
    Ok(())
}
