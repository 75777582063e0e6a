//! Held-out survival and censoring, on logs simulated from a model whose truth is known.

use anyhow::{Context, Result, ensure};
use episode_logs::{Estimator, Log, Resampling, estimate, validate};
use mdp_core::{Discount, Progress};
use rewardspan_report::text::Table;
use rewardspan_report::wording::fixed;
use sparse_rewards::{Design, Settings, audit};

use super::true_model::{TrueModel, UNCUT, prospects};
use super::{Bench, Target};

const STAYS: usize = 20_000;
const CUT: usize = 12;

pub fn run(bench: &mut Bench) -> Result<()> {
    let truth = TrueModel::new(bench)?;
    let seeds = 1..=bench.size(40, 1);
    let mut table = Table::new([
        "stays",
        "design",
        "in sample",
        "held out",
        "fold policies",
        "reported policy",
        "worst error",
        "largest SE",
        "covered",
    ]);
    for (stays, max_steps) in [("whole", UNCUT), ("cut at 12", CUT)] {
        let trials = seeds
            .clone()
            .map(|seed| try_designs(&truth, &truth.log(STAYS, max_steps, seed)?))
            .collect::<Result<Vec<_>>>()?;
        for (i, design) in Design::usual().iter().enumerate() {
            let trials = || trials.iter().map(|designs| &designs[i]);
            let average = |figure: fn(&Trial) -> f64| fixed(mean(trials().map(figure)), 4);
            let worst = trials()
                .map(|trial| (trial.held_out - trial.reported_policy).abs())
                .fold(0.0, f64::max);
            let error = trials()
                .map(|trial| trial.standard_error)
                .fold(0.0, f64::max);
            let covered = trials().filter(|trial| trial.covers).count();
            ensure!(
                worst < 0.1,
                "held-out survival under {} is off by {worst}",
                design.name()
            );
            table.row([
                stays,
                design.name(),
                &average(|trial| trial.in_sample),
                &average(|trial| trial.held_out),
                &average(|trial| trial.fold_policies),
                &average(|trial| trial.reported_policy),
                &fixed(worst, 4),
                &fixed(error, 4),
                &covered.to_string(),
            ]);
            if max_steps == UNCUT {
                let name = design.name();
                bench.judge(
                    format!("held-out {name}: worst error"),
                    worst,
                    Target::AtMost(0.03),
                );
                bench.judge(
                    format!("held-out {name}: largest standard error"),
                    error,
                    Target::AtMost(0.01),
                );
                bench.judge(
                    format!("held-out {name}: intervals that cover, of 40"),
                    covered as f64,
                    Target::AtLeast(35.0),
                );
            }
        }
    }
    bench.show("Survival on simulated logs, at γ = 0.99", table);
    censoring(bench, &truth, seeds)
}

fn censoring(bench: &mut Bench, truth: &TrueModel, seeds: impl Iterator<Item = u64>) -> Result<()> {
    let from_log = |seed| {
        let model = estimate(
            &truth.log(STAYS, CUT, seed)?,
            Estimator::default(),
            &Progress::default(),
        )?
        .model;
        prospects(&model, model.logged.as_ref().context("no logged policy")?)
    };
    let found = seeds.map(from_log).collect::<Result<Vec<_>>>()?;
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

/// One design on one log. The last two figures are true chances of survival.
struct Trial {
    in_sample: f64,
    held_out: f64,
    standard_error: f64,
    /// Whether the 95% interval holds `fold_policies`.
    covers: bool,
    fold_policies: f64,
    reported_policy: f64,
}

fn try_designs(truth: &TrueModel, log: &Log) -> Result<Vec<Trial>> {
    let (settings, progress) = (
        Settings {
            discount: Discount::new(0.99)?,
            ..Settings::default()
        },
        Progress::default(),
    );
    let estimate = estimate(log, Estimator::default(), &progress)?;
    let audit = audit(&estimate.model, &settings, &progress)?;
    let resampling = Resampling {
        resamples: 0,
        ..Resampling::default()
    };
    let held_out = validate(log, &estimate, &audit, &settings, resampling, &progress)?.held_out;
    let mdp = &estimate.model.mdp;
    let mut trials = Vec::new();
    for (design, in_sample) in held_out.designs.iter().zip(&audit.designs) {
        let of_fold =
            |actions: &Vec<Option<u32>>| {
                let choices = log.states().iter().zip(actions);
                truth.survival(choices.filter_map(|(state, action)| {
                    Some((state, &log.actions()[(*action)? as usize]))
                }))
            };
        let fold_policies = mean(
            design
                .fold_policies
                .iter()
                .map(of_fold)
                .collect::<Result<Vec<_>>>()?
                .into_iter(),
        );
        let reported = mdp.live_states().map(|state| {
            (
                mdp.name(state),
                mdp.action(in_sample.solution.actions[state.index()]),
            )
        });
        let found = &design.survival;
        let withheld = || format!("withheld: {:?}", found.withheld);
        trials.push(Trial {
            in_sample: in_sample.p_survival,
            held_out: found.p_survival.with_context(withheld)?,
            standard_error: found.standard_error.with_context(withheld)?,
            covers: found
                .interval
                .is_some_and(|interval| (interval.low..=interval.high).contains(&fold_policies)),
            fold_policies,
            reported_policy: truth.survival(reported)?,
        });
    }
    Ok(trials)
}

fn mean(figures: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = figures.len() as f64;
    figures.sum::<f64>() / count
}
