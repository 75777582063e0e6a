//! Logistic outcomes against the closed forms of a 2 × 2 table.

use pwl_fqi::{Decision, Delta, EffectMeasure, Extras, Patients, Plan, Progress, QModel, Trial};

use crate::plain_logistic::firth;
use crate::{advise, assert_near, fit, one_stage, refusal};

/// Nobody of 10 dies in arm A, and 3 of 10 do in B.
fn table() -> (Plan, Patients) {
    let patients = Patients::numbered(20)
        .with("arm", [["A"; 10], ["B"; 10]].concat())
        .with("died", Vec::from_iter((0..20).map(|i| f64::from(i >= 17))))
        .with("pain", Vec::from_iter((0..20).map(f64::from)));
    let decision = Decision::new("arm", QModel::per_arm(&[]), ["-died", "-pain"]);
    let plan = Plan {
        logistic: vec!["died".into()],
        ..Plan::new(["life", "comfort"], vec![decision])
    };
    (plan, patients)
}

#[test]
fn q_mixes_a_chance_that_has_half_a_case_more_in_each_cell() {
    let (plan, patients) = table();
    let advice = advise(&fit(&plan, &patients), &patients, 0.25);
    let q = advice.patients().next().unwrap().q.unwrap();
    assert_near(q["A"].unwrap(), -0.75 * 0.5 / 11.0 - 0.25 * 4.5, 1e-10);
    assert_near(q["B"].unwrap(), -0.75 * 3.5 / 11.0 - 0.25 * 14.5, 1e-10);
}

#[test]
fn each_outcome_has_its_own_effect_whatever_its_sign_in_the_reward() {
    let (plan, patients) = table();
    let extras = Extras {
        delta: Some(Delta::clamped(0.5)),
        ..Extras::default()
    };
    let analysis = Trial::new(plan, patients)
        .unwrap()
        .analyse(extras, &Progress::default())
        .unwrap();
    let [odds, pain] = &analysis.stages[0].effects[..] else {
        panic!("there is one effect on each outcome");
    };
    assert_eq!(
        (odds.outcome.as_deref(), odds.measure),
        (Some("died"), EffectMeasure::OddsRatio)
    );
    assert_near(odds.estimate.unwrap(), (3.5 / 7.5) / (0.5 / 10.5), 1e-8);
    let variance = |p: f64| 1.0 / (10.0 * p * (1.0 - p));
    assert_near(
        odds.standard_error.unwrap(),
        (variance(0.5 / 11.0) + variance(3.5 / 11.0)).sqrt(),
        1e-8,
    );
    assert_eq!(pain.outcome.as_deref(), Some("pain"));
    assert_near(pain.estimate.unwrap(), 10.0, 1e-10);
}

#[test]
fn least_squares_may_leave_the_chances_only_when_it_was_asked_for() {
    // The line through these is 0.2·x − 0.2.
    let patients = Patients::numbered(5)
        .with("arm", vec!["A"; 5])
        .with("x", vec![0.0, 1.0, 2.0, 3.0, 4.0])
        .with("r0", vec![0.0, 0.0, 0.0, 0.0, 1.0])
        .with("r1", vec![0.0, 0.0, 0.0, 0.0, 2.0]);
    let plan = one_stage(QModel::per_arm(&["x"]));
    let chance = |plan: &Plan| {
        let advice = advise(&fit(plan, &patients), &patients, 0.0);
        advice.patients().next().unwrap().q.unwrap()["A"].unwrap()
    };
    let z = Vec::from_iter((0..5).map(|x| vec![1.0, f64::from(x)]));
    let log_odds = firth(&z, &[0.0, 0.0, 0.0, 0.0, 1.0])[0];
    assert_near(chance(&plan), 1.0 / (1.0 + (-log_odds).exp()), 1e-7);
    let model = fit(
        &Plan {
            linear: vec!["r0".into()],
            ..plan
        },
        &patients,
    );
    assert_near(
        model.stages()[0].coefficients(0, Delta::ZERO)[0].unwrap(),
        -0.2,
        1e-12,
    );
}

#[test]
fn only_a_yes_or_no_reward_of_the_last_stage_can_be_logistic() {
    let (plan, patients) = table();
    for (name, cause) in [
        ("pain", "patient 3, stage 1: the reward `pain` is 2"),
        ("arm", "not a reward of the last stage"),
    ] {
        let plan = Plan {
            logistic: vec![name.into()],
            ..plan.clone()
        };
        assert!(refusal(&plan, &patients).contains(cause));
    }
    let both = Plan {
        linear: vec!["life".into()],
        ..plan
    };
    assert!(refusal(&both, &patients).contains("both logistic and linear"));
}
