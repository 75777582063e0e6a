//! The table of effects against closed forms and the jackknife.

use pwl_fqi::{
    Decision, Delta, Effect, Extras, Level, Patients, Plan, Progress, QModel, StageSummary, Trial,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::{assert_near, one_stage};

fn at(delta: f64) -> Extras {
    Extras {
        delta: Some(Delta::clamped(delta)),
        bootstrap: Some(0),
        ..Extras::default()
    }
}

fn first_stage(plan: Plan, patients: Patients, extras: Extras) -> StageSummary {
    let trial = Trial::new(plan, patients).unwrap();
    trial
        .analyse(extras, &Progress::default())
        .unwrap()
        .stages
        .remove(0)
}

/// Sixty patients in three arms, without the one at `left_out`. `twice` is `2·x`.
fn noisy(left_out: Option<usize>) -> Patients {
    let mut draws = Pcg64::seed_from_u64(1);
    let kept = Vec::from_iter((0..60).filter(|&i| Some(i) != left_out));
    let mut column = |from: f64, to: f64| {
        let all = Vec::from_iter((0..60).map(|_| draws.random_range(from..to)));
        Vec::from_iter(kept.iter().map(|&i| all[i]))
    };
    let x = column(20.0, 80.0);
    Patients::numbered(kept.len())
        .with(
            "arm",
            Vec::from_iter(kept.iter().map(|i| ["A", "B", "C"][i % 3])),
        )
        .with(
            "site",
            Vec::from_iter(kept.iter().map(|i| ["north", "south"][i % 2])),
        )
        .with("twice", Vec::from_iter(x.iter().map(|x| 2.0 * x)))
        .with("x", x)
        .with("z", column(-1.0, 1.0))
        .with("r0", column(0.0, 100.0))
        .with("r1", column(0.0, 3.0))
}

#[test]
fn hc3_is_the_sum_of_squared_changes_when_each_patient_is_left_out() {
    for model in [
        QModel::per_arm(&["x", "site"]),
        QModel::shared(&["z"], &["x"]),
        QModel::Discrete("site".into()),
    ] {
        let effects =
            |left_out| first_stage(one_stage(model.clone()), noisy(left_out), at(0.9)).effects;
        let (all, without): (_, Vec<Vec<Effect>>) =
            (effects(None), (0..60).map(Some).map(effects).collect());
        assert!(all.len() >= 4);
        for (k, effect) in all.iter().enumerate() {
            let changes = without
                .iter()
                .map(|fit| fit[k].estimate.unwrap() - effect.estimate.unwrap());
            let error = changes.map(|change| change * change).sum::<f64>().sqrt();
            assert_near(effect.standard_error.unwrap(), error, 1e-10);
            assert_near(
                effect.high.unwrap() - effect.estimate.unwrap(),
                1.959_963_984_540_054 * error,
                1e-9,
            );
        }
    }
}

#[test]
fn an_effect_is_the_difference_of_two_arms_coefficients_at_the_chosen_level() {
    let extras = Extras {
        reference: vec!["C".into()],
        level: Level::new(90.0).unwrap(),
        ..at(0.3)
    };
    let stage = first_stage(one_stage(QModel::per_arm(&["x"])), noisy(None), extras);
    let coefficient = |k: usize| stage.coefficients[k].value.unwrap();
    for (k, effect) in stage.effects.iter().enumerate() {
        assert_eq!(
            (&*effect.action, &*effect.versus, &*effect.term),
            (["A", "B"][k / 2], "C", ["(intercept)", "x"][k % 2])
        );
        assert_near(
            effect.estimate.unwrap(),
            coefficient(k) - coefficient(4 + k % 2),
            1e-10,
        );
        assert_near(
            effect.estimate.unwrap() - effect.low.unwrap(),
            1.644_853_626_951_472 * effect.standard_error.unwrap(),
            1e-9,
        );
    }
}

#[test]
fn the_test_depends_on_neither_the_reference_nor_how_the_model_is_written() {
    let test = |model, reference: &str| {
        let extras = Extras {
            reference: vec![reference.into()],
            ..at(0.5)
        };
        let test = first_stage(one_stage(model), noisy(None), extras)
            .heterogeneity
            .unwrap();
        assert_eq!(test.df, 2);
        // The upper tail of χ² on two degrees of freedom.
        assert_near(test.p, (-test.statistic / 2.0).exp(), 1e-12);
        test.statistic
    };
    let slopes = test(QModel::per_arm(&["x"]), "A");
    assert_near(test(QModel::per_arm(&["x"]), "B"), slopes, 1e-9);
    assert_near(test(QModel::per_arm(&["x", "twice"]), "C"), slopes, 1e-9);
    assert_near(
        test(QModel::Discrete("site".into()), "B"),
        test(QModel::per_arm(&["site"]), "A"),
        1e-9,
    );
}

#[test]
fn an_arm_of_one_patient_has_an_estimate_and_no_interval() {
    let patients = Patients::numbered(5)
        .with("arm", vec!["A", "A", "B", "B", "C"])
        .with("r0", vec![0.0, 2.0, 3.0, 7.0, 9.0])
        .with("r1", vec![0.0; 5]);
    let effects = first_stage(one_stage(QModel::per_arm(&[])), patients, at(0.0)).effects;
    // Each arm adds Σ e²/(n − 1)², which is 2 for A and 8 for B.
    assert_near(effects[0].standard_error.unwrap(), 10_f64.sqrt(), 1e-12);
    assert_near(effects[1].estimate.unwrap(), 8.0, 1e-12);
    assert_eq!((effects[1].standard_error, effects[1].low), (None, None));
}

/// With no features every row of an arm of `n` has leverage `1/n`, so HC3 is `n/(n − 1)` times HC0,
/// which is what the bootstrap of a mean estimates.
#[test]
fn an_earlier_stage_allows_for_leverage_as_the_last_does() {
    let rewards = Vec::from_iter((0..24).map(|i| f64::from(i * i % 7)));
    let patients = Patients::numbered(24)
        .with("arm", ["A", "B"].repeat(12))
        .with("later", vec!["only"; 24])
        .with("r0", rewards.clone())
        .with("r1", rewards);
    let mut plan = one_stage(QModel::per_arm(&[]));
    let last = first_stage(plan.clone(), patients.clone(), at(0.4));
    (plan.stages).push(Decision::new("later", QModel::per_arm(&[]), ["0", "0"]));
    let extras = Extras {
        bootstrap: Some(4000),
        ..at(0.4)
    };
    let earlier = first_stage(plan, patients, extras);
    let [earlier, last] = [earlier, last].map(|stage| stage.effects[0].standard_error.unwrap());
    // The arms' sizes vary between resamples, which adds about 2.5%. Unwidened, it would be 0.94.
    assert_near(earlier / last, 1.025, 0.03);
}

#[test]
fn an_earlier_stage_with_a_certain_future_has_the_errors_of_a_plain_regression() {
    let mut draws = Pcg64::seed_from_u64(2);
    let mut column = || Vec::from_iter((0..2000).map(|_| draws.random_range(0.0..10.0)));
    let patients = Patients::numbered(2000)
        .with("arm", ["A", "B"].repeat(1000))
        .with("later", vec!["only"; 2000])
        .with("x", column())
        .with("r0", column())
        .with("r1", column());
    let single = one_stage(QModel::per_arm(&["x"]));
    let mut plan = single.clone();
    plan.stages
        .push(Decision::new("later", QModel::per_arm(&[]), ["0", "0"]));
    let expected = first_stage(single, patients.clone(), at(0.4));
    assert_eq!(
        first_stage(plan.clone(), patients.clone(), at(0.4)).effects[0].low,
        None
    );
    let found = first_stage(
        plan,
        patients,
        Extras {
            bootstrap: Some(2000),
            ..at(0.4)
        },
    );
    for (found, expected) in found.effects.iter().zip(&expected.effects) {
        let error = expected.standard_error.unwrap();
        assert_near(found.standard_error.unwrap(), error, 0.05 * error);
        assert_near(found.low.unwrap(), expected.low.unwrap(), 0.2 * error);
    }
    assert_near(
        found.heterogeneity.unwrap().p,
        expected.heterogeneity.unwrap().p,
        0.03,
    );
}
