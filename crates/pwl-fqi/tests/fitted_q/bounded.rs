//! Predictions that can happen: a time within its horizon, and competing events that add up to at most 1.

use pwl_fqi::{
    Analysis, Decision, Delta, Event, Extras, FollowUp, Patients, Plan, Progress, QModel, Trial,
};

use crate::plain_logistic::{competing, fractional};
use crate::{advise, assert_near};

const UNTIL: f64 = 10.0;

/// Each patient's `x`, time and status. The higher `x` is, the sooner and the surer an event.
fn patient(i: usize) -> (f64, f64, usize) {
    let (x, luck) = ((i % 20) as f64 / 5.0 - 2.0, (i * 7 % 11) as f64 / 5.0 - 1.0);
    match x + luck > 0.3 {
        true => (x, 5.0 - 2.0 * x + luck, 1 + i * i % 7 % 2),
        false => (x, UNTIL, 0),
    }
}

fn cohort() -> (Vec<Vec<f64>>, Patients) {
    let column =
        |cell: fn((f64, f64, usize)) -> f64| Vec::from_iter((0..60).map(patient).map(cell));
    let patients = Patients::numbered(60)
        .with("arm", vec!["A"; 60])
        .with("x", column(|it| it.0))
        .with("time", column(|it| it.1))
        .with("status", column(|it| it.2 as f64));
    ((0..60).map(|i| vec![1.0, patient(i).0]).collect(), patients)
}

fn plan(rewards: &[&str]) -> Plan {
    let event = |(name, status): (&str, &str)| Event {
        name: name.into(),
        statuses: vec![status.into()],
    };
    Plan {
        follow_ups: vec![FollowUp {
            name: None,
            time: "time".into(),
            status: "status".into(),
            censored: vec!["0".into()],
            until: UNTIL,
            events: [("one", "1"), ("two", "2"), ("any", "1"), ("any", "2")]
                .map(event)
                .into(),
        }],
        ..Plan::new(
            rewards,
            vec![Decision::new("arm", QModel::per_arm(&["x"]), rewards)],
        )
    }
}

fn analyse(plan: Plan, patients: &Patients) -> Analysis {
    let extras = Extras {
        bootstrap: Some(0),
        delta: Some(Delta::ZERO),
        ..Extras::default()
    };
    Trial::new(plan, patients.clone())
        .unwrap()
        .analyse(extras, &Progress::default())
        .unwrap()
}

fn predictions(analysis: &Analysis, patients: &Patients) -> Vec<Vec<f64>> {
    let advice = advise(&analysis.model, patients, 0.0);
    advice
        .patients()
        .map(|answer| answer.predictions.unwrap()["A"].clone())
        .collect()
}

#[test]
fn a_time_that_least_squares_would_put_past_the_horizon_takes_a_fractional_logit() {
    let (z, patients) = cohort();
    let linear = Plan {
        linear: vec!["time_free".into()],
        ..plan(&["time_free"])
    };
    let linear = analyse(linear, &patients);
    let past = predictions(&linear, &patients)
        .into_iter()
        .filter(|own| own[0] > UNTIL);
    assert!(linear.stages[0].impossible > 0 && linear.stages[0].impossible == past.count());
    let bounded = analyse(plan(&["time_free"]), &patients);
    assert_eq!(bounded.stages[0].impossible, 0);
    let beta = fractional(&z, &Vec::from_iter((0..60).map(|i| patient(i).1 / UNTIL)));
    for (found, z) in predictions(&bounded, &patients).iter().zip(&z) {
        assert_near(
            found[0],
            UNTIL / (1.0 + (-beta[0] - beta[1] * z[1]).exp()),
            1e-8,
        );
    }
}

#[test]
fn the_events_of_one_status_take_firths_multinomial_regression() {
    let (z, patients) = cohort();
    let analysis = analyse(plan(&["-one", "-two"]), &patients);
    assert_eq!(analysis.stages[0].competing, ["one", "two"]);
    let expected = competing(&z, &Vec::from_iter((0..60).map(|i| patient(i).2)));
    for (found, expected) in predictions(&analysis, &patients).iter().zip(expected) {
        (0..2).for_each(|k| assert_near(found[k], expected[k], 1e-7));
    }
}

#[test]
fn events_that_overlap_are_fitted_apart() {
    let stage = &analyse(plan(&["-one", "-any"]), &cohort().1).stages[0];
    assert!(stage.competing.is_empty() && stage.logistic == ["one", "any"]);
}

#[test]
fn effects_are_the_same_differences_whichever_link_the_data_call_for() {
    let arms = Vec::from_iter((0..60).map(|i| ["A", "B"][i % 3 % 2]));
    let column =
        |cell: fn((f64, f64, usize)) -> f64| Vec::from_iter((0..60).map(patient).map(cell));
    let patients = Patients::numbered(60)
        .with("arm", arms)
        .with("x", column(|it| it.0))
        .with("time", column(|it| it.1))
        .with("status", column(|it| it.2 as f64));
    let linear = Plan {
        linear: vec!["time_free".into()],
        ..plan(&["time_free"])
    };
    let [bounded, linear] =
        [plan(&["time_free"]), linear].map(|plan| analyse(plan, &patients).stages.remove(0));
    assert!(bounded.logistic == ["time_free"] && linear.logistic.is_empty());
    assert!(bounded.effects.len() == 2 && bounded.effects == linear.effects);
}
