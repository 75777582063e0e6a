//! Whole processes, from a CSV file to a stored model and on to advice.

use anyhow::{Result, ensure};
use envs::trials::LongTrial;
use pwl_fqi::StageId;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{fixed, thousands};
use serde_json::Value;

use super::StageArrays;
use crate::bench::process::Run;
use crate::bench::timing::duration;
use crate::bench::workshop::succeed;
use crate::bench::{Bench, Target};

const FIT: &str = "fit trial.csv --rewards relief,functioning --features x1,x2,x3 --bootstrap 0 --out trial.model --json";

pub fn run(bench: &mut Bench) -> Result<()> {
    by_size(bench)?;
    logistic(bench)
}

/// One stage, whose two outcomes are made yes or no at a quantile. With no event at all, least squares
/// has nothing to decide and Firth's likelihood is nearly flat, which is the hardest case. The smaller
/// trials keep replicates.
fn logistic(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new(["events", "patients", "least squares", "logistic", "ratio"]);
    let sizes = bench.size(&[1290, 12_900, 129_000][..], &[100]);
    let each_size = |events| sizes.iter().map(move |&patients| (events, patients));
    for (events, patients) in [0.5, 0.02, 0.0].into_iter().flat_map(each_size) {
        let design = LongTrial {
            patients,
            stages: 1,
            ..LongTrial::POSTER
        };
        let records = design.generate(1)?;
        let stage = StageArrays::at(&design, &records, StageId::FIRST)?;
        let cuts = stage.rewards.map(|rewards| {
            let rank = patients - 1 - (events * patients as f64) as usize;
            *rewards
                .to_vec()
                .select_nth_unstable_by(rank, f64::total_cmp)
                .1
        });
        let events = format!("{}%", 100.0 * events);
        let row = |i: usize| {
            let [r0, r1] = [0, 1].map(|k| u8::from(stage.rewards[k][i] > cuts[k]));
            let [x1, x2, x3] = [0, 1, 2].map(|j| stage.features[j][i]);
            format!("{i},{},{x1},{x2},{x3},{r0},{r1}\n", stage.arms[i])
        };
        let rows = String::from_iter((0..patients).map(row));
        std::fs::write(
            bench.path("events.csv"),
            format!("id,action,x1,x2,x3,r0,r1\n{rows}"),
        )?;
        let time = |how: &str| {
            let line = format!("fit events.csv --rewards r0,r1 --features x1,x2,x3 --{how} r0,r1");
            Run::median_of(bench.size(5, 1), &bench.rewardspan(&line)).map(|run| run.seconds)
        };
        let (linear, logistic, size) = (time("linear")?, time("logistic")?, thousands(patients));
        table.row([
            &events,
            &size,
            &duration(linear),
            &duration(logistic),
            &fixed(logistic / linear, 1),
        ]);
        bench.judge(
            format!("logistic fit over least squares, {size} patients, {events} with events"),
            logistic / linear,
            Target::AtMost(3.0),
        );
    }
    bench.show("Whole fit processes with yes-or-no outcomes", table);
    Ok(())
}

fn by_size(bench: &mut Bench) -> Result<()> {
    let mut table = Table::new(["command", "patients", "time", "peak MB"]);
    let mut measure = |name: &str, line: &str, patients: usize| -> Result<Run> {
        let run = Run::median_of(bench.size(5, 1), &bench.rewardspan(line))?;
        table.row([
            name,
            &thousands(patients),
            &duration(run.seconds),
            &fixed(run.megabytes(), 0),
        ]);
        Ok(run)
    };
    let (mut fits, mut advice) = (Vec::new(), Vec::new());
    for patients in [1, 10, 100].map(|times| times * bench.size(12_900, 30)) {
        succeed(&mut bench.rewardspan(&format!(
            "generate trial --patients {patients} --out trial.csv"
        )))?;
        let fit = measure("fit", FIT, patients)?;
        ensure!(
            fit.json::<Value>()?["patients"] == patients,
            "the fit lost patients"
        );
        fits.push(fit);
        if fits.len() == 2 {
            for output in ["--out advice.csv", "--json"] {
                let run = measure(
                    &format!("advise {output}"),
                    &format!("advise trial.model trial.csv {output}"),
                    patients,
                )?;
                advice.push((output, run.seconds));
            }
        }
    }
    bench.show("Whole fit and advise processes", table);
    bench.judge(
        "fit process, 129,000 patients over 12,900",
        fits[1].seconds / fits[0].seconds,
        Target::AtMost(15.0),
    );
    bench.judge(
        "fit process, 1,290,000 patients: MB",
        fits[2].megabytes(),
        Target::AtMost(1000.0),
    );
    for (output, seconds) in advice {
        bench.judge(
            format!("advise {output} over fit, 129,000 patients"),
            seconds / fits[1].seconds,
            Target::AtMost(3.0),
        );
    }
    Ok(())
}
