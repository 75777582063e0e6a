//! Exactness for every δ, and what must not change the answer.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pwl_fqi::{Extras, FittedModel, Progress, Trial};

use crate::plain_fit::plain_fit;
use crate::random_trial::{Kind, RandomTrial};
use crate::{advise, assert_near, fit};

/// Checks every Q, which of them exist, and that the advised arms are the best ones.
fn check_at(trial: &RandomTrial, model: &FittedModel, delta: f64, tolerance: f64) {
    let plain = plain_fit(trial, delta);
    let scale = plain
        .iter()
        .flatten()
        .flatten()
        .flatten()
        .fold(1.0, |scale: f64, q| scale.max(q.abs()));
    let advice = advise(model, &trial.patients(), delta);
    let facing = trial
        .rows
        .iter()
        .flatten()
        .flatten()
        .filter(|row| row.faces);
    assert_eq!(advice.patients().count(), facing.count());
    for answer in advice.patients() {
        let expected = &plain[answer.stage.index()][answer.id.parse::<usize>().unwrap() - 1];
        for (arm, expected) in expected.iter().enumerate() {
            let found = answer
                .q
                .as_ref()
                .unwrap()
                .get(arm.to_string().as_str())
                .copied()
                .flatten();
            assert_eq!(found.is_some(), expected.is_some(), "{answer:?}");
            assert_near(
                found.unwrap_or(0.0),
                expected.unwrap_or(0.0),
                tolerance * scale,
            );
        }
        let best = expected.iter().flatten().copied().fold(f64::MIN, f64::max);
        let here = answer
            .ranges
            .iter()
            .filter(|choice| choice.range.contains(advice.delta.unwrap()));
        let advised: Vec<&str> = here.flat_map(|choice| choice.actions.clone()).collect();
        assert!(!advised.is_empty());
        for arm in advised {
            assert_near(
                expected[arm.parse::<usize>().unwrap()].unwrap(),
                best,
                tolerance * scale,
            );
        }
    }
}

fn kinds() -> impl Strategy<Value = Vec<Kind>> {
    prop::collection::vec(
        prop::sample::select(&[Kind::PerArm, Kind::Shared, Kind::Discrete][..]),
        1..=4,
    )
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(120) })]

    #[test]
    fn the_fit_is_the_plain_fit_at_any_delta_and_on_both_sides_of_a_knot(
        seed: u64,
        patients in 12..120_usize,
        kinds in kinds(),
        arms in 2..=4_usize,
        coarse: bool,
        delta in 0.0..1.0,
    ) {
        let trial = RandomTrial::draw(seed, patients, &kinds, arms, coarse);
        let model = fit(&trial.plan(), &trial.patients());
        let knots = model.stages()[0].knots(0);
        let knot = knots[(delta * knots.len() as f64) as usize].get();
        for delta in [0.0, 1.0, delta, knot, (knot - 1e-7).max(0.0), (knot + 1e-7).min(1.0)] {
            check_at(&trial, &model, delta, 1e-8);
        }
    }
}

fn three_kinds(last: &'static [Kind]) -> impl Strategy<Value = [Kind; 3]> {
    let any = || prop::sample::select(&[Kind::PerArm, Kind::Shared, Kind::Discrete][..]);
    [any(), any(), prop::sample::select(last)]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(16) })]

    #[test]
    fn one_to_four_outcomes_over_three_stages_are_the_plain_fit_at_any_weights(
        seed: u64,
        kinds in three_kinds(&[Kind::PerArm, Kind::Discrete]),
        worths in [0.0..0.1, 0.0..30.0],
        logistic: [bool; 4],
        delta in 0.0..1.0,
    ) {
        for outcomes in 1..=4 {
            let drawn = RandomTrial { outcomes, worths, ..RandomTrial::draw(seed, 250, &kinds, 2, false) };
            let trial = match seed % 3 {
                0 => drawn.with_logistic(logistic),
                kind => RandomTrial { observational: kind == 1, ..drawn },
            };
            check_at(&trial, &fit(&trial.plan(), &trial.patients()), delta, 1e-7);
        }
    }

    #[test]
    fn a_model_of_one_stage_at_other_worths_is_the_plain_fit_at_those(
        seed: u64,
        worths in [0.0..0.1, 0.0..30.0],
        logistic: [bool; 4],
        delta in 0.0..1.0,
    ) {
        let drawn = RandomTrial::draw(seed, 200, &[Kind::PerArm], 3, false).with_logistic(logistic);
        let trial = RandomTrial { outcomes: 4, ..drawn };
        let model = fit(&trial.plan(), &trial.patients());
        let other = RandomTrial { worths, ..trial };
        check_at(&other, &model.with_worths(&other.plan().worths).unwrap(), delta, 1e-7);
    }

    #[test]
    fn dynamic_weighted_least_squares_is_the_plain_weighted_fit_at_any_delta(
        seed: u64,
        patients in 150..250_usize,
        kinds in three_kinds(&[Kind::PerArm, Kind::Shared, Kind::Discrete]),
        delta in 0.0..1.0,
    ) {
        let trial = RandomTrial { observational: true, ..RandomTrial::draw(seed, patients, &kinds, 3, false) };
        check_at(&trial, &fit(&trial.plan(), &trial.patients()), delta, 1e-8);
    }

    #[test]
    fn a_logistic_stage_behind_two_others_is_the_plain_fit_at_any_delta(
        seed: u64,
        patients in 250..350_usize,
        kinds in three_kinds(&[Kind::PerArm, Kind::Discrete]),
        logistic in prop::sample::select(&[[true, true], [true, false], [false, true]][..]),
        delta in 0.0..1.0,
    ) {
        let trial = RandomTrial::draw(seed, patients, &kinds, 3, false).with_logistic([logistic[0], logistic[1], false, false]);
        check_at(&trial, &fit(&trial.plan(), &trial.patients()), delta, 1e-7);
    }
}

#[test]
fn a_trial_large_enough_to_be_split_among_threads_is_exact() {
    let trial = RandomTrial::draw(
        1,
        4000,
        &[Kind::PerArm, Kind::Shared, Kind::PerArm, Kind::PerArm],
        3,
        false,
    );
    let model = fit(&trial.plan(), &trial.patients());
    assert!(model.stages()[0].knot_count() > 4000);
    for delta in [0.013, 0.37, 0.5, 0.82] {
        check_at(&trial, &model, delta, 1e-11);
    }
}

#[test]
fn every_counted_knot_is_a_bend_of_the_plain_fit() {
    for kind in [Kind::Discrete, Kind::PerArm] {
        let trial = RandomTrial::draw(5, 60, &[kind; 3], 2, false);
        let model = fit(&trial.plan(), &trial.patients());
        let stage = &model.stages()[0];
        let knots = (0..stage.strata()).flat_map(|stratum| stage.knots(stratum));
        for knot in knots
            .map(f64::from)
            .filter(|knot| 0.0 < *knot && *knot < 1.0)
        {
            let first_stage = |delta| plain_fit(&trial, delta).swap_remove(0).concat();
            let [before, at, after] = [knot - 1e-6, knot, knot + 1e-6].map(first_stage);
            let bend = |k: usize| Some(before[k]? - 2.0 * at[k]? + after[k]?);
            assert!(
                (0..at.len())
                    .filter_map(bend)
                    .any(|bend| bend.abs() > 1e-13),
                "{knot}"
            );
        }
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let trial = RandomTrial::draw(
        2,
        3000,
        &[Kind::PerArm, Kind::Shared, Kind::PerArm],
        3,
        false,
    );
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let extras = Extras {
            bootstrap: Some(10),
            values: true,
            ..Extras::default()
        };
        let analyse =
            || Trial::new(trial.plan(), trial.patients())?.analyse(extras, &Progress::default());
        pool.install(analyse).unwrap()
    });
    assert!(one.model == five.model && one.stages == five.stages && one.values == five.values);
}

/// Each switch point's exchange rate, with the arms that follow it.
fn switches(trial: &RandomTrial) -> Vec<(f64, String)> {
    let advice = advise(
        &fit(&trial.plan(), &trial.patients()),
        &trial.patients(),
        0.5,
    );
    let choices = advice.patients().flat_map(|answer| answer.ranges);
    choices
        .map(|choice| {
            (
                choice.range.from.exchange_rate().get(),
                choice.actions.concat(),
            )
        })
        .collect()
}

fn assert_same_advice(changed: RandomTrial, rate_factor: f64, tolerance: f64) {
    let (expected, found) = (switches(&three_stages()), switches(&changed));
    assert_eq!(found.len(), expected.len());
    for ((rate, arms), (expected_rate, expected_arms)) in found.iter().zip(&expected) {
        assert_eq!(arms, expected_arms);
        assert_near(
            rate * rate_factor,
            *expected_rate,
            tolerance * expected_rate.max(1.0 / expected_rate).min(1e6),
        );
    }
}

fn three_stages() -> RandomTrial {
    RandomTrial::draw(
        3,
        200,
        &[Kind::PerArm, Kind::Shared, Kind::PerArm],
        3,
        false,
    )
}

#[test]
fn rescaling_an_outcome_keeps_the_exchange_rates_in_original_units() {
    for factor in [1e-6, 7.0, 1e13] {
        assert_same_advice(
            three_stages().map_rows(|row| row.rewards[1] *= factor),
            factor,
            1e-6,
        );
    }
}

#[test]
fn the_scale_and_origin_of_a_feature_do_not_change_the_advice() {
    assert_same_advice(
        three_stages().map_rows(|row| (row.x, row.z) = (row.x * 1e-6, row.z * 1e9)),
        1.0,
        1e-9,
    );
    assert_same_advice(three_stages().map_rows(|row| row.x += 2020.0), 1.0, 1e-7);
}

#[test]
fn an_arm_can_be_best_on_separate_ranges_before_the_last_stage() {
    let trial = RandomTrial::draw(4, 60, &[Kind::PerArm; 3], 2, false);
    let model = fit(&trial.plan(), &trial.patients());
    let advice = advise(&model, &trial.patients(), 0.5);
    let split = advice
        .patients()
        .find(|answer| answer.ranges.len() > 2)
        .unwrap();
    assert_eq!(split.ranges[0].actions, split.ranges[2].actions);
    for choice in &split.ranges {
        check_at(&trial, &model, choice.range.middle().get(), 1e-9);
    }
}
