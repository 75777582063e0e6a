//! The fit against a plain fit at one δ, and against closed forms.

mod against_plain_fit;
mod averages;
mod bounded;
mod closed_forms;
mod effects;
mod intervals;
mod limited_policies;
mod missing_data;
mod observational;
mod plain_fit;
mod plain_logistic;
mod policy_values;
mod random_trial;
mod regimes_of_outcomes;
mod several_outcomes;
mod yes_or_no;

use pwl_fqi::{
    Advice, Decision, Delta, FittedModel, Patients, Plan, Progress, QModel, Question, Trial,
};

fn fit(plan: &Plan, patients: &Patients) -> FittedModel {
    let trial = Trial::new(plan.clone(), patients.clone()).unwrap();
    trial.fit(&Progress::default()).unwrap()
}

fn advise(model: &FittedModel, patients: &Patients, delta: f64) -> Advice {
    let question = Question {
        stage: None,
        delta: Some(Delta::new(delta).unwrap()),
    };
    model
        .advise(patients, question, &Progress::default())
        .unwrap()
}

/// The message with which a trial is refused.
fn refusal(plan: &Plan, patients: &Patients) -> String {
    let fitted = Trial::new(plan.clone(), patients.clone())
        .and_then(|trial| trial.fit(&Progress::default()));
    fitted.expect_err("the trial is refused").to_string()
}

/// One decision, in the column `arm`, with rewards `r0` and `r1`.
fn one_stage(model: QModel) -> Plan {
    Plan::new(
        ["r0", "r1"],
        vec![Decision::new("arm", model, ["r0", "r1"])],
    )
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected}"
    );
}
