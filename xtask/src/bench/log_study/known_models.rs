//! Logs from ICU-Sepsis and from the manual's ward, whose states are Markov.

use anyhow::{Context, Result};
use episode_logs::{Estimator, estimate};
use mdp_core::{MdpBuilder, Outcome, Progress, RowSums};
use sparse_rewards::Model;

use super::audited::Setup;
use super::runs::{Limits, Run, failed_markov_tests, traps};
use crate::bench::Bench;
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, simulate};
use crate::bench::true_model::{TrueModel, UNCUT, prospects};

const CUT: usize = 12;

/// Audits of `count` logs, each of some stays of at most `steps` steps.
pub fn runs(
    truth: &TrueModel,
    count: u64,
    [stays, steps]: [usize; 2],
    setup: Setup,
) -> Result<Vec<Run>> {
    let generate = |seed| truth.log(stays, steps, seed);
    simulate(1..=count, generate, |log, _| {
        Run::against(&setup.audit(&log)?, &log, truth)
    })
}

/// A model, with the number of logs and of their stays.
fn sepsis_logs(study: &Study) -> Result<(TrueModel, u64, usize)> {
    Ok(match study.is_quick() {
        true => (TrueModel::small()?, 10, 5000),
        false => (TrueModel::new(&Bench::new(false)?)?, 40, 20_000),
    })
}

pub fn sepsis(study: &mut Study) -> Result<()> {
    let ((truth, count, stays), usual) = (sepsis_logs(study)?, Setup::at(0.99));
    let raw = Setup {
        estimator: Estimator {
            min_count: 1,
            prior: 0.0,
        },
        ..usual
    };
    for (case, size, setup) in [
        ("whole stays", [stays, UNCUT], usual),
        ("cut at 12", [stays, CUT], usual),
        ("a tenth, raw", [stays / 10, UNCUT], raw),
    ] {
        let runs = runs(&truth, count, size, setup)?;
        Limits::USUAL
            .with_bias_within(1.0)
            .judge(study, case, &runs);
        study.require(case, traps(&runs), Limit::at_most(0.0));
        study.require(case, failed_markov_tests(&runs), Limit::at_most(0.1));
        // These two limits are for so many stays.
        if size == [20_000, UNCUT] {
            let mut never = |name, is_over: fn(&Answer) -> bool| {
                let of_run = |run: &Run| run.designs.iter().any(|found| is_over(&found.held_out));
                let figure = Figure::share(name, runs.iter().map(of_run));
                study.require(case, figure, Limit::at_most(0.0));
            };
            never("an error over 3", |found| {
                found.error().map(f64::abs) > Some(3.0)
            });
            never("an SE over 1", |found| found.standard_error > Some(1.0));
        }
    }
    Ok(())
}

/// So few stays have hardly a death under the design that rests.
pub fn ward(study: &mut Study) -> Result<()> {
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
    let truth = TrueModel::of(Model::new(ward.build(RowSums::Check)?));
    let runs = runs(&truth, study.size(200, 20), [300, UNCUT], Setup::at(0.8))?;
    Limits::USUAL.judge(study, "300 stays", &runs);
    Ok(())
}

/// The estimated model of stays that are cut short.
pub fn cut_stays(study: &mut Study) -> Result<()> {
    let (truth, count, stays) = sepsis_logs(study)?;
    let generate = |seed| truth.log(stays, CUT, seed);
    let runs = simulate(1..=count, generate, |log, _| {
        let model = estimate(&log, Estimator::default(), &Progress::default())?.model;
        prospects(&model, model.logged.as_ref().context("no logged policy")?)
    })?;
    let exact = prospects(&truth.model, &truth.clinicians)?;
    for (k, (name, bias)) in [("survival", 0.003), ("steps", 0.1)]
        .into_iter()
        .enumerate()
    {
        let found = Answers::from_iter(runs.iter().map(|run| Answer::point(run[k], exact[k])));
        study.describe(name, &found);
        study.require(name, found.mean_error(), Limit::within(bias));
    }
    Ok(())
}
