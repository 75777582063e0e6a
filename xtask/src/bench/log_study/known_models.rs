//! Logs from ICU-Sepsis and from the manual's ward, whose states are Markov.

use anyhow::{Context, Result, ensure};
use episode_logs::{Estimator, estimate};
use mdp_core::{MdpBuilder, Outcome, Policy, Progress, RowSums};
use rewardspan_report::text::Table;
use rewardspan_report::wording::fixed;
use sparse_rewards::Model;

use super::audited::{DESIGNS, Report, Runs, Setup, mean};
use crate::bench::true_model::{TrueModel, UNCUT, prospects};
use crate::bench::{Bench, Target};

const STAYS: usize = 20_000;
const CUT: usize = 12;

fn runs(
    truth: &TrueModel,
    count: u64,
    stays: usize,
    max_steps: usize,
    setup: Setup,
) -> Result<Runs> {
    Runs::new(count, |seed| {
        let log = truth.log(stays, max_steps, seed)?;
        setup.audit(&log)?.against(&log, truth)
    })
}

pub fn sepsis(bench: &mut Bench, report: &mut Report) -> Result<()> {
    let (truth, count, usual) = (TrueModel::new(bench)?, bench.size(40, 1), Setup::at(0.99));
    let raw = Setup {
        estimator: Estimator {
            min_count: 1,
            prior: 0.0,
        },
        ..usual
    };
    for (logs, stays, max_steps, setup) in [
        ("ICU-Sepsis, 20,000 stays", STAYS, UNCUT, usual),
        ("the same, cut at 12", STAYS, CUT, usual),
        ("2,000 stays, raw counts", 2000, UNCUT, raw),
    ] {
        let runs = runs(&truth, count, stays, max_steps, setup)?;
        report.add(logs, &runs)?;
        let total = |figure: fn(&Runs, usize) -> f64| {
            (0..DESIGNS.len())
                .map(|design| figure(&runs, design))
                .sum::<f64>()
        };
        let mut judge =
            |what: &str, figure, target| bench.judge(format!("{logs}: {what}"), figure, target);
        judge(
            "mean error, in points",
            runs.mean_error(),
            Target::AtMost(1.0),
        );
        judge(
            "share of survival-only's intervals given",
            runs.given(0) / count as f64,
            Target::AtLeast(0.9),
        );
        judge(
            "share of given intervals that cover",
            total(Runs::covered) / total(Runs::given),
            Target::AtLeast(0.9),
        );
        judge(
            "false traps",
            runs.count(|run| run.has_trap),
            Target::AtMost(0.0),
        );
        if (stays, max_steps) == (STAYS, UNCUT) {
            let errors =
                (0..DESIGNS.len()).flat_map(|design| runs.errors(design, |found| found.p_survival));
            judge(
                "worst error, in points",
                errors.map(f64::abs).fold(0.0, f64::max),
                Target::AtMost(3.0),
            );
            let errors = runs
                .0
                .iter()
                .flat_map(|run| &run.held_out)
                .filter_map(|found| found.standard_error);
            judge(
                "largest standard error, in points",
                100.0 * errors.fold(0.0, f64::max),
                Target::AtMost(1.0),
            );
        }
    }
    Ok(())
}

/// So few stays have hardly a death under the design that rests.
pub fn ward(bench: &mut Bench, report: &mut Report) -> Result<()> {
    let mut ward = MdpBuilder::new();
    let (ill, rest, operate) = (
        ward.state("ill"),
        ward.action("rest"),
        ward.action("operate"),
    );
    let [home, dead] = [Outcome::Survival, Outcome::Death].map(|end| ward.outcome(end.name(), end));
    for (action, next, chance) in [
        (rest, ill, 0.9),
        (rest, home, 0.09),
        (rest, dead, 0.01),
        (operate, home, 0.7),
        (operate, dead, 0.3),
    ] {
        ward.transition(ill, action, next, chance);
    }
    let model = Model::new(ward.build(RowSums::Check)?);
    let truth = TrueModel {
        clinicians: Policy::uniform(&model.mdp),
        model,
    };
    let (logs, runs) = (
        "the ward, 300 stays",
        runs(&truth, bench.size(200, 5), 300, UNCUT, Setup::at(0.8))?,
    );
    report.add(logs, &runs)?;
    bench.judge(
        format!("{logs}: share of intervals that cover"),
        runs.coverage(),
        Target::AtLeast(0.9),
    );
    Ok(())
}

/// The estimated model of stays that are cut short.
pub fn censoring(bench: &mut Bench) -> Result<()> {
    let truth = TrueModel::new(bench)?;
    let from_log = |seed| {
        let model = estimate(
            &truth.log(STAYS, CUT, seed)?,
            Estimator::default(),
            &Progress::default(),
        )?
        .model;
        prospects(&model, model.logged.as_ref().context("no logged policy")?)
    };
    let found = (1..=bench.size(40, 1))
        .map(from_log)
        .collect::<Result<Vec<_>>>()?;
    let exact = prospects(&truth.model, &truth.clinicians)?;
    let mut table = Table::new(["clinicians", "true", "mean estimate"]);
    for (i, (what, tolerance)) in [("survival", 0.003), ("expected steps", 0.1)]
        .into_iter()
        .enumerate()
    {
        let estimate = mean(found.iter().map(|figures| figures[i]));
        ensure!(
            (estimate / exact[i] - 1.0).abs() < 0.1,
            "{what} is {estimate}, not {}",
            exact[i]
        );
        table.row([what, &fixed(exact[i], 4), &fixed(estimate, 4)]);
        bench.judge(
            format!("stays cut at 12: error in {what}"),
            (estimate - exact[i]).abs(),
            Target::AtMost(tolerance),
        );
    }
    bench.show("The model from stays cut at 12 steps", table);
    Ok(())
}
