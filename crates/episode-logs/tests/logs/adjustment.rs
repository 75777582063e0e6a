//! Estimates that are adjusted for features, against closed forms.

use std::num::NonZeroUsize;

use episode_logs::*;
use mdp_core::{Discount, Names, Progress};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use sparse_rewards::{Settings, audit, sweep};

use crate::features::numbers;
use crate::{assert_estimates, assert_near, draw, log_of, model_of, ward};

/// Does `work` on the study of a cohort.
fn studied<T>(cohort: &Cohort, work: impl FnOnce(&Study, &Progress) -> T) -> T {
    let progress = Progress::default();
    let (learned, log) = cohort.discretise(0, &progress).unwrap();
    let estimated = estimate(&log, Estimator::default(), &progress).unwrap();
    let study = Study {
        log: &log,
        model: &estimated.model,
        coverage: estimated.coverage,
        cohort: Some((cohort, &learned)),
        resampling: Resampling {
            resamples: 0,
            ..Resampling::default()
        },
    };
    work(&study, &progress)
}

fn held_out(cohort: &Cohort, settings: &Settings, actions: Option<TargetActions>) -> HeldOut {
    let target = actions.map(|actions| TargetPolicy {
        name: "mine".into(),
        actions,
    });
    studied(cohort, |study, progress| {
        let audit = audit(study.model, settings, progress).unwrap();
        study
            .validate_audit(&audit, settings, target.as_ref(), progress)
            .unwrap()
            .held_out
    })
}

fn at(gamma: f64, horizon: usize) -> Settings {
    Settings {
        discount: Discount::new(gamma).unwrap(),
        horizon: NonZeroUsize::new(horizon),
        ..Settings::default()
    }
}

fn noise(rows: usize, seed: u64) -> Feature {
    numbers(
        &format!("noise {seed}"),
        Pcg64::seed_from_u64(seed).random_iter().take(rows),
    )
}

fn with_noise(log: Log) -> Cohort {
    let features = vec![noise(log.census().rows, 0)];
    Cohort::new(log, features, Vec::new(), None)
        .unwrap()
        .with_own_states()
}

/// Stays of one step in one state. Each group is a feature's value, an action, and its stays and survivors.
fn groups(groups: &[(f64, &str, usize, usize)]) -> (Log, Feature) {
    let stays = || {
        groups
            .iter()
            .flat_map(|&(value, action, stays, survivors)| {
                (0..stays).map(move |stay| {
                    (
                        value,
                        format!("s:{action} {}", if stay < survivors { "+" } else { "-" }),
                    )
                })
            })
    };
    let written = Vec::from_iter(stays().map(|(_, stay)| stay));
    (
        log_of(&Vec::from_iter(written.iter().map(String::as_str))),
        numbers("sick", stays().map(|(value, _)| value)),
    )
}

/// Half the patients are sick, and 80% of those are treated, against 20% of the others. Untreated, 40%
/// and 80% survive. Treatment adds 10 points to both, yet 58% of the treated survive and 72% of the rest.
fn confounded() -> (Log, Feature) {
    groups(&[
        (1.0, "treat", 4000, 2000),
        (1.0, "wait", 1000, 400),
        (0.0, "treat", 1000, 900),
        (0.0, "wait", 4000, 3200),
    ])
}

#[test]
fn features_beside_the_log_s_own_states_undo_simpson_s_paradox() {
    let (log, sick) = confounded();
    let cohort = Cohort::new(log, vec![sick], Vec::new(), None)
        .unwrap()
        .with_own_states();
    let treat = TargetActions::ByState(vec![("s".into(), "treat".into(), 1.0)]);
    let found = held_out(&cohort, &Settings::default(), Some(treat));
    // The one state makes waiting look best.
    for (policy, before, after) in [("mixed", 0.07, -0.05), ("mine", -0.07, 0.05)] {
        let adjusted = found
            .adjustments
            .iter()
            .find(|found| found.policy == policy)
            .unwrap();
        assert_near(adjusted.before.estimate.unwrap(), before, 0.003);
        assert_near(adjusted.after.estimate.unwrap(), after, 0.003);
        assert_near(
            found
                .policy(policy)
                .unwrap()
                .survival
                .estimate
                .estimate
                .unwrap(),
            0.65 + after,
            0.003,
        );
        // 80% against 50% are sick, and the standard deviation is 0.5.
        assert_near(adjusted.balance[0].before, 0.6, 0.01);
        assert_near(adjusted.balance[0].after, 0.0, 0.02);
        assert_eq!(adjusted.rarely_done, 0.0);
    }
}

#[test]
fn the_feature_that_matters_makes_the_states_among_ten_of_noise() {
    let (log, sick) = confounded();
    let features = Vec::from_iter((0..10).map(|seed| noise(10_000, seed)).chain([sick]));
    let found = held_out(
        &Cohort::new(log, features, Vec::new(), Some(4)).unwrap(),
        &Settings::default(),
        None,
    );
    assert_estimates(&found.designs[2].survival, 0.7);
    assert_eq!(found.differences[2].distinguishable, Some(true));
}

#[test]
fn so_does_one_that_only_changes_what_an_action_does() {
    let (log, kind) = groups(&[
        (1.0, "a", 1000, 700),
        (1.0, "b", 1000, 300),
        (0.0, "a", 1000, 300),
        (0.0, "b", 1000, 700),
    ]);
    let features = Vec::from_iter((0..10).map(|seed| noise(4000, seed)).chain([kind]));
    let found = held_out(
        &Cohort::new(log, features, Vec::new(), Some(2)).unwrap(),
        &Settings::default(),
        None,
    );
    assert_estimates(&found.designs[2].survival, 0.7);
}

#[test]
fn a_policy_that_asks_for_what_such_patients_never_get_is_withheld() {
    let (log, sick) = groups(&[
        (1.0, "treat", 1000, 500),
        (1.0, "wait", 1000, 400),
        (0.0, "wait", 2000, 1600),
    ]);
    let cohort = Cohort::new(log, vec![sick], Vec::new(), None)
        .unwrap()
        .with_own_states();
    let always = TargetActions::ByRow {
        names: Names::from_iter(["treat"]),
        codes: vec![0; 4000],
    };
    let target = held_out(&cohort, &Settings::default(), Some(always))
        .target
        .unwrap();
    assert_near(target.support.unwrap().followed, 0.5, 0.03);
    assert!(!target.survival.is_given());
}

#[test]
fn each_of_25_pairs_of_doses_is_weighted_by_its_own_chance() {
    // The sick get more of the first dose, and the second follows the first. Only its lowest level helps.
    let mut rng = Pcg64::seed_from_u64(1);
    let mut draw = |_| {
        let is_sick = rng.random_bool(0.5);
        let levels = [0; 2].map(|_| rng.random_range(0..5_u8));
        let first = if is_sick {
            levels[0].max(levels[1])
        } else {
            levels[0].min(levels[1])
        };
        let second = if rng.random_bool(0.3) {
            first
        } else {
            rng.random_range(0..5)
        };
        let survives =
            rng.random_bool(0.8 - 0.4 * f64::from(is_sick) + 0.1 * f64::from(second == 0));
        (
            [first, second, is_sick.into()].map(f64::from),
            if survives { "s:a +" } else { "s:a -" },
        )
    };
    let (rows, stays): (Vec<_>, Vec<_>) = (0..40_000).map(&mut draw).unzip();
    let column = |place: usize| Vec::from_iter(rows.iter().map(|row: &[f64; 3]| row[place]));
    let dose = |place: usize| Dose {
        name: place.to_string(),
        amounts: column(place),
        cut_points: Some(vec![1.0, 2.0, 3.0]),
    };
    let cohort = Cohort::new(
        log_of(&stays),
        vec![numbers("sick", column(2))],
        vec![dose(0), dose(1)],
        None,
    )
    .unwrap();
    for (doses, truth) in [([1.0, 0.0], 0.7), ([3.0, 3.0], 0.6)] {
        let policy = TargetActions::DosesByRow(doses.map(|amount| vec![amount; 40_000]).into());
        let found = held_out(
            &cohort.clone().with_own_states(),
            &Settings::default(),
            Some(policy),
        );
        assert_estimates(&found.target.unwrap().survival, truth);
    }
}

#[test]
fn adjusted_survival_is_found_with_censoring_and_within_a_horizon() {
    for max_steps in [1000, 3] {
        let cohort = with_noise(draw(&ward(), 20_000, max_steps, 1));
        let eventual = held_out(&cohort, &at(0.8, 0), None);
        assert_estimates(&eventual.designs[0].survival, 0.7);
        assert_estimates(&eventual.designs[1].survival, 0.9);
        // Survival-only rests twice, and operates at the last step.
        let within = &held_out(&cohort, &at(1.0, 3), None).designs[0].survival;
        assert_estimates(within, 0.09 + 0.9 * 0.09 + 0.81 * 0.7);
        assert_near(
            within.p_death.unwrap(),
            0.01 + 0.9 * 0.01 + 0.81 * 0.3,
            0.03,
        );
    }
}

#[test]
fn a_patient_who_is_parked_in_a_trap_loses_the_clinicians_survival_and_widens_the_interval() {
    let mdp = model_of([
        ("admitted", "wait", "survival", 0.5),
        ("admitted", "wait", "ill", 0.5),
        ("ill", "wait", "ill", 1.0),
        ("ill", "treat", "survival", 0.6),
        ("ill", "treat", "death", 0.4),
    ]);
    let log = draw(&mdp, 4000, 1000, 1);
    let (steps, waits) = (10.0 * log.longest_stay() as f64, 0.8 * 2000.0);
    let parked = &held_out(&with_noise(log), &at(0.9, 0), None).designs[1].survival;
    assert_estimates(parked, 0.5);
    assert_near(parked.p_neither.unwrap(), 0.5, 0.03);
    let ([low, high], middle) = (
        parked.estimate.interval().unwrap(),
        parked.estimate.estimate.unwrap(),
    );
    assert_near(
        (high - middle) - (middle - low),
        0.5 * steps / (waits + steps),
        0.005,
    );
}

#[test]
fn the_tipping_odds_take_the_interval_to_0() {
    let (log, _) = groups(&[(0.0, "treat", 2000, 1600), (0.0, "wait", 2000, 1200)]);
    let alone = Cohort::new(log.clone(), Vec::new(), Vec::new(), None).unwrap();
    for cohort in [alone, with_noise(log)] {
        let gain = &held_out(&cohort, &Settings::default(), None).differences[0];
        // The half who were not treated would then have survived treatment less often, by twice the lower end.
        let survival = 0.8 - 2.0 * gain.estimate.low.unwrap();
        assert_near(
            gain.tipping_odds.unwrap(),
            4.0 * (1.0 - survival) / survival,
            0.03,
        );
    }
}

#[test]
fn a_sweep_s_totals_are_adjusted_too() {
    // Treatment costs 1, and the sick cost 10 whatever is done.
    let (log, sick) = confounded();
    let cost = [(4000, -11.0), (1000, -10.0), (1000, -1.0), (4000, 0.0)]
        .map(|(stays, cost)| vec![cost; stays]);
    let cohort = Cohort::new(
        log.with_reward("cost", cost.concat()),
        vec![sick],
        Vec::new(),
        None,
    )
    .unwrap();
    let front = studied(&cohort.with_own_states(), |study, progress| {
        let swept = sweep(
            study.model,
            ["survival", "cost"],
            &Settings::default(),
            progress,
        )
        .unwrap();
        study
            .validate_sweep(&swept, None, &Settings::default(), progress)
            .unwrap()
            .held_out_front
            .unwrap()
    });
    // In the one state, waiting seems best on both.
    let [corner] = &front.corners[..] else {
        panic!("{front:?}")
    };
    assert_near(corner.in_sample.0[1].1, -2.0, 0.02);
    for ((_, total), truth) in corner.totals.0.iter().zip([0.6, -5.0]) {
        assert_near(total.estimate.unwrap(), truth, 0.01);
    }
    assert_near(front.clinicians.0[1].1.estimate.unwrap(), -5.5, 1e-6);
}

#[test]
fn a_total_far_from_the_clinicians_has_an_interval_that_covers() {
    // Resting lasts 10 steps, and the clinicians' stays under 2.
    let answers = (0..100).map(|seed| {
        let cohort = Cohort::new(
            draw(&ward(), 2000, 1000, seed),
            Vec::new(),
            Vec::new(),
            None,
        )
        .unwrap();
        let settings = at(0.9, 0);
        let front = studied(&cohort, |study, progress| {
            let swept = sweep(study.model, ["death", "steps"], &settings, progress).unwrap();
            study
                .validate_sweep(&swept, None, &settings, progress)
                .unwrap()
                .held_out_front
                .unwrap()
        });
        front.corners[0].totals.0[1].1.clone()
    });
    let covered = answers
        .filter(|steps| steps.interval().is_some() && !steps.excludes(-1.0 / (1.0 - 0.81)))
        .count();
    assert!(covered >= 88, "{covered}");
}
