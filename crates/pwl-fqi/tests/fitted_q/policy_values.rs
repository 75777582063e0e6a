//! Cross-fitted values against known truths.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pwl_fqi::{
    Decision, Estimate, Patients, Plan, Progress, QModel, RewardSource, Trial, ValueOptions, Values,
};

use crate::random_trial::{Kind, RandomTrial};
use crate::{assert_near, one_stage};

fn values(plan: Plan, patients: Patients) -> Values {
    let options = ValueOptions {
        seed: 1,
        steps: 1,
        ..ValueOptions::default()
    };
    Trial::new(plan, patients)
        .unwrap()
        .evaluate(options, &Progress::default())
        .unwrap()
}

#[test]
fn without_noise_each_policy_and_sequence_has_its_exact_value() {
    // At each stage, A gives (3, 0) and B gives (0, 1), so B is best from δ = ¾.
    let mut patients = Patients::numbered(80);
    let mut stages = Vec::new();
    for (stage, arms) in [["A", "A", "B", "B"], ["A", "B", "A", "B"]]
        .into_iter()
        .enumerate()
    {
        let [action, r0, r1] = ["arm", "r0_", "r1_"].map(|name| format!("{name}{stage}"));
        let reward = |best, size| arms.map(|arm| size * f64::from(arm == best)).repeat(20);
        patients = patients
            .with(&action, arms.repeat(20))
            .with(&r0, reward("A", 3.0))
            .with(&r1, reward("B", 1.0));
        stages.push(Decision::new(&action, QModel::per_arm(&[]), [&r0, &r1]));
    }
    let values = values(Plan::new(["a", "b"], stages), patients);
    for policy in values
        .policies
        .iter()
        .filter(|policy| (policy.delta.get() - 0.75).abs() > 1e-9)
    {
        let expected = if policy.delta.get() < 0.75 {
            [6.0, 0.0]
        } else {
            [0.0, 2.0]
        };
        for (k, observed) in [3.0, 1.0].into_iter().enumerate() {
            assert_near(policy.outcomes[k].estimate.unwrap(), expected[k], 1e-9);
            assert_near(
                policy.gains[k].estimate.unwrap(),
                expected[k] - observed,
                1e-9,
            );
        }
    }
    let rounded = values.sequences.iter().map(|fixed| {
        (
            fixed.actions.concat(),
            fixed.followers,
            [0, 1].map(|k| fixed.outcomes[k].estimate.unwrap().round()),
        )
    });
    let expected = [
        ("AA", [6.0, 0.0]),
        ("AB", [3.0, 1.0]),
        ("BA", [3.0, 1.0]),
        ("BB", [0.0, 2.0]),
    ];
    assert!(rounded.eq(expected.map(|(arms, outcomes)| (arms.to_owned(), 20, outcomes))));
}

#[test]
fn a_column_of_chances_undoes_unequal_randomisation() {
    // Half the patients are frail and score 0, and the rest score 10. The frail get A less often.
    let arms = [["A"; 1].as_slice(), &["B"; 4], &["A"; 4], &["B"; 1]]
        .concat()
        .repeat(100);
    let chances = [[0.2; 1].as_slice(), &[0.8; 8], &[0.2; 1]]
        .concat()
        .repeat(100);
    let scores = [[0.0; 5], [10.0; 5]].concat().repeat(100);
    let patients = Patients::numbered(1000)
        .with("arm", arms)
        .with("p", chances)
        .with("r0", scores)
        .with("r1", vec![0.0; 1000]);
    let mut plan = one_stage(QModel::per_arm(&[]));
    assert_near(
        values(plan.clone(), patients.clone()).sequences[0].outcomes[0]
            .estimate
            .unwrap(),
        8.0,
        0.1,
    );
    plan.stages[0].chance = Some("p".into());
    assert_near(
        values(plan, patients).sequences[0].outcomes[0]
            .estimate
            .unwrap(),
        5.0,
        0.1,
    );
}

#[test]
fn when_arms_do_nothing_the_mean_gain_is_within_simulation_error_of_zero() {
    let gain = |seed| {
        let trial = RandomTrial::draw(seed, 120, &[Kind::PerArm; 2], 2, false);
        values(trial.plan(), trial.patients()).policies[0].gains[0]
            .estimate
            .unwrap()
    };
    let gains: Vec<f64> = (0..24).map(gain).collect();
    let error = gains.iter().map(|gain| gain * gain).sum::<f64>().sqrt() / 24.0;
    assert_near(gains.iter().sum::<f64>() / 24.0, 0.0, 2.5 * error);
}

/// The first outcome under every regime, when each patient also gets a final reward of `constant`.
fn with_final_reward(trial: &RandomTrial, constant: f64) -> Vec<Estimate> {
    let mut plan = trial.plan();
    let last = plan.stages.last_mut().unwrap();
    last.rewards[0] = RewardSource::from("final");
    last.otherwise = Some(last.rewards.clone());
    plan.final_rewards.push("final".into());
    let outcome = |patient: usize| constant + trial.rows[0][patient].unwrap().rewards[1];
    let outcomes = Vec::from_iter((0..trial.rows[0].len()).map(outcome));
    let values = values(plan, trial.patients().with("final", outcomes));
    let fitted = values
        .policies
        .iter()
        .map(|policy| policy.outcomes[0].clone());
    let fixed = values
        .sequences
        .iter()
        .map(|regime| regime.outcomes[0].clone());
    fitted
        .chain(fixed)
        .chain([values.observed[0].clone()])
        .collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 5, ..Config::default() })]

    #[test]
    fn a_constant_in_the_final_reward_moves_every_value_and_no_standard_error(
        seed: u64,
        kind in prop::sample::select(vec![Kind::PerArm, Kind::Shared, Kind::Discrete]),
        constant in -1000.0..1000.0_f64,
    ) {
        let trial = RandomTrial::draw(seed, 70, &[kind; 2], 3, false);
        let (before, after) = (with_final_reward(&trial, 0.0), with_final_reward(&trial, constant));
        prop_assert_eq!(before.len(), after.len());
        for (before, after) in before.iter().zip(after) {
            prop_assert_eq!(&before.withheld, &after.withheld);
            if let Some(value) = before.estimate {
                assert_near(after.estimate.unwrap(), value + constant, 1e-8);
                assert_near(after.standard_error.unwrap(), before.standard_error.unwrap(), 1e-8);
            }
        }
    }
}
