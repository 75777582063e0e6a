//! The default model of censoring, in simulated registries.
//!
//! Patients enter over ten years. Later entrants are treated more, die less and are censored sooner.
//! The plan names the year in the propensity alone, and says nothing of censoring.

use anyhow::{Context, Result};
use pwl_fqi::{Decision, Delta, FollowUp, Patients, Plan, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::simulation::{
    FALSE_CLAIMS, IRREGULAR, analyse, columns, effect, expit, follow_up, restricted_mean, wait,
};
use crate::bench::study::{Answers, Figure, Limit, Study, simulate};

const PATIENTS: usize = 2000;
const YEARS: u8 = 10;
const HORIZON: f64 = 5.0;

#[derive(Clone, Copy)]
enum Censoring {
    /// Patients are lost at a constant rate, which is higher for later entrants.
    Loss,
    /// The registry closes two years after the last entry, so the entrants of its last three years
    /// cannot reach the horizon.
    Closing,
}

fn chance_of_treatment(year: f64) -> f64 {
    expit(0.4 * (year - 4.5))
}

fn hazard_of_death(year: f64) -> f64 {
    0.15 * (-0.05 * (year - 4.5)).exp()
}

fn patients(censoring: Censoring, hazard_ratio: f64, seed: u64) -> Patients {
    let draws = &mut Pcg64::seed_from_u64(!seed);
    let patient = |_| {
        let year = f64::from(draws.random_range(0..YEARS));
        let treated = f64::from(draws.random_bool(chance_of_treatment(year)));
        let death = wait(draws, hazard_of_death(year) * hazard_ratio.powf(treated));
        let followed = match censoring {
            Censoring::Loss => wait(draws, 0.1 * (0.25 * (year - 4.5)).exp()),
            Censoring::Closing => f64::from(YEARS) + 2.0 - year - draws.random::<f64>(),
        };
        let died = f64::from(death < followed);
        [year, treated, death.min(followed), died]
    };
    let rows = Vec::from_iter((0..PATIENTS).map(patient));
    columns(["year", "treated", "time", "died"], &rows)
}

/// The gain in restricted mean time, among the years in proportion to their overlap weights.
fn true_effect(hazard_ratio: f64) -> f64 {
    let years = || (0..YEARS).map(f64::from);
    let overlap = |year| chance_of_treatment(year) * (1.0 - chance_of_treatment(year));
    let time = |year, ratio: f64| restricted_mean(ratio * hazard_of_death(year), HORIZON);
    let gains = years().map(|year| overlap(year) * (time(year, hazard_ratio) - time(year, 1.0)));
    gains.sum::<f64>() / years().map(overlap).sum::<f64>()
}

fn plan(weight_on: Option<Vec<String>>) -> Plan {
    let rewards = [FollowUp::TIME_FREE, FollowUp::EVENT_FREE];
    let decision = Decision {
        propensity: Some(vec!["year".into()]),
        ..Decision::new("treated", QModel::per_arm(&[]), rewards)
    };
    Plan {
        follow_ups: vec![follow_up(HORIZON)],
        weight_on,
        ..Plan::new(rewards, vec![decision])
    }
}

/// The effects of treatment, and whether each fit warns that some cannot reach the horizon.
fn effects(
    count: u64,
    censoring: Censoring,
    hazard_ratio: f64,
    plan: &Plan,
) -> Result<(Answers, Figure)> {
    let generate = |seed| Ok(patients(censoring, hazard_ratio, seed));
    let runs = simulate(0..count, generate, |patients, seed| {
        let analysis = analyse(Trial::new(plan.clone(), patients)?, Delta::ZERO, seed)?;
        let follow_up = analysis.data.follow_up.as_ref().context("no follow-up")?;
        let answer = effect(&analysis, 0, true_effect(hazard_ratio))?;
        Ok((answer, follow_up.cannot_reach > 0))
    })?;
    let (answers, warnings): (_, Vec<_>) = runs.into_iter().unzip();
    Ok((Answers(answers), Figure::share("warned", warnings)))
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    let count = study.size(400, 5);
    for (case, censoring, hazard_ratio) in [
        ("loss, placebo", Censoring::Loss, 1.0),
        ("loss, helps", Censoring::Loss, 0.7),
        ("closing, placebo", Censoring::Closing, 1.0),
    ] {
        let (found, warnings) = effects(count, censoring, hazard_ratio, &plan(None))?;
        study.describe(case, &found);
        study.require(case, found.mean_error(), Limit::ZERO);
        study.require(case, found.coverage(), IRREGULAR);
        if hazard_ratio == 1.0 {
            study.require(case, found.claims(), FALSE_CLAIMS);
        }
        let limit = match censoring {
            Censoring::Loss => Limit::at_most(0.05),
            Censoring::Closing => Limit::at_least(0.95),
        };
        study.require(case, warnings, limit);
    }
    // That a model without the year is wrong shows that the generator's censoring matters.
    let (found, _) = effects(
        study.size(50, 5),
        Censoring::Loss,
        1.0,
        &plan(Some(Vec::new())),
    )?;
    let case = "loss, placebo, no year";
    study.describe(case, &found);
    study.require(case, found.mean_error(), Limit::clearly_above(0.0));
    Ok(())
}
