//! Early ends, empty cells and weights, on trials small enough to count.

use pwl_fqi::{
    Analysis, Decision, EarlyEnd, Extras, LeftOut, Missing, Patients, Plan, Progress, QModel, Trial,
};

use crate::{advise, assert_near, refusal};

const NA: f64 = f64::NAN;

/// Of four patients with a first reward of 0, three stop. Of four with 1, one does.
fn patients() -> Patients {
    Patients::numbered(8)
        .with("first", vec!["A"; 8])
        .with("r1", vec![0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0])
        .with("second", vec!["B", "", "", "", "B", "B", "B", ""])
        .with("r2", vec![2.0, NA, NA, NA, 10.0, 10.0, 10.0, NA])
}

fn plan(early_end: Option<EarlyEnd>, missing: Option<Missing>) -> Plan {
    let stages = [("first", "r1"), ("second", "r2")]
        .map(|(action, reward)| Decision::new(action, QModel::per_arm(&[]), [reward, "0"]));
    Plan {
        early_end,
        missing,
        ..Plan::new(["a", "b"], stages.into())
    }
}

/// The analysis, and the first stage's Q at δ = 0.
fn analyse(plan: Plan, patients: Patients) -> (Analysis, f64) {
    let analysis = Trial::new(plan, patients.clone())
        .unwrap()
        .analyse(Extras::default(), &Progress::default())
        .unwrap();
    let q = advise(&analysis.model, &patients, 0.0)
        .patients()
        .next()
        .unwrap()
        .q
        .unwrap()["A"]
        .unwrap();
    (analysis, q)
}

#[test]
fn early_ends_and_empty_cells_are_refused_with_counts_until_explained() {
    let patients = patients().with("r1", vec![NA, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
    let message = refusal(&plan(None, None), &patients);
    assert!(
        message.contains("4 of 8 patients end early") && message.contains("`r1` at stage 1: 1"),
        "{message}"
    );
    assert!(
        refusal(&plan(Some(EarlyEnd::Dropout), None), &patients)
            .contains("4 of 8 patients dropped out")
    );
}

#[test]
fn those_who_finish_early_get_no_further_reward() {
    let (analysis, q) = analyse(plan(Some(EarlyEnd::Finished), None), patients());
    assert_near(q, (4.0 + 4.0 * 8.0) / 8.0, 1e-12);
    assert_eq!(analysis.stages[0].arms[0].finished_early, 4);
    assert_eq!(
        analysis.stages[1].left_out,
        LeftOut {
            finished: 4,
            ..LeftOut::default()
        }
    );
}

#[test]
fn dropping_removes_a_patient_from_every_stage() {
    let (analysis, q) = analyse(
        plan(Some(EarlyEnd::Dropout), Some(Missing::Drop)),
        patients(),
    );
    assert_near(q, (2.0 + 3.0 * 11.0) / 4.0, 1e-12);
    assert_eq!(
        (
            analysis.patients,
            analysis.stages[0].left_out.lost_elsewhere,
            analysis.stages[1].left_out.dropped_out
        ),
        (4, 4, 4)
    );
}

#[test]
fn weights_are_the_inverse_shares_observed() {
    let (analysis, q) = analyse(
        plan(Some(EarlyEnd::Dropout), Some(Missing::Weight)),
        patients(),
    );
    assert_near(q, (2.0 + 11.0) / 2.0, 1e-9);
    let weights = analysis.weights.unwrap();
    assert_near(weights.min, 4.0 / 3.0, 1e-9);
    assert_near(weights.max, 4.0, 1e-9);
}

#[test]
fn weights_multiply_over_the_points_of_loss_and_can_depend_on_named_columns_alone() {
    // Four of eight come to the second stage, and three of those four have its reward.
    let patients = patients().with("r2", vec![2.0, NA, NA, NA, 10.0, 10.0, NA, NA]);
    let plan = Plan {
        weight_on: Some(Vec::new()),
        ..plan(Some(EarlyEnd::Dropout), Some(Missing::Weight))
    };
    let weights = analyse(plan, patients).0.weights.unwrap();
    assert_near(weights.max, 2.0 * 4.0 / 3.0, 1e-9);
    // All four count for the other outcome.
    assert_near(weights.min, 2.0, 1e-9);
}

#[test]
fn a_group_that_is_never_observed_is_refused_as_separation() {
    let patients = patients().with("r1", vec![1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
    let message = refusal(
        &plan(Some(EarlyEnd::Dropout), Some(Missing::Weight)),
        &patients,
    );
    assert!(
        message.contains("separation") && message.contains("patient 2"),
        "{message}"
    );
}

#[test]
fn a_column_can_say_why_each_patients_rows_end() {
    let plan = Plan {
        early_end_column: Some("why".into()),
        ..plan(None, Some(Missing::Drop))
    };
    let why = |last| {
        patients().with(
            "why",
            vec!["", "finished", "Finished", "dropout", "", "", "", last],
        )
    };
    let left_out = analyse(plan.clone(), why("dropout"))
        .0
        .stages
        .remove(1)
        .left_out;
    assert_eq!((left_out.finished, left_out.dropped_out), (2, 2));
    assert!(refusal(&plan, &why("moved")).contains("patient 8 has `moved`"));
    assert!(refusal(&plan, &why("")).contains("1 of 8 patients end early"));
}

#[test]
fn a_gap_in_stages_is_refused() {
    let patients = patients()
        .with("first", [vec![""], vec!["A"; 7]].concat())
        .with("r1", [vec![NA], vec![0.0; 7]].concat());
    assert!(
        refusal(
            &plan(Some(EarlyEnd::Finished), Some(Missing::Drop)),
            &patients
        )
        .contains("patient 1 has nothing at stage 1")
    );
}

#[test]
fn a_reward_after_an_early_end_is_refused_unless_the_patient_is_lost() {
    // Patient 2 has nothing at the second stage, and the trial's one outcome at the third.
    let patients = |outcome| {
        Patients::numbered(2)
            .with("first", vec!["A", "A"])
            .with("later", vec!["B", ""])
            .with("y", vec![1.0, outcome])
    };
    let plan = |early_end| Plan {
        stages: [("first", "0"), ("later", "0"), ("later", "y")]
            .map(|(action, reward)| Decision::new(action, QModel::per_arm(&[]), [reward, "0"]))
            .into(),
        ..plan(Some(early_end), Some(Missing::Drop))
    };
    let message = refusal(&plan(EarlyEnd::Finished), &patients(100.0));
    assert!(
        message.contains("patient 2 has nothing at stage 2") && message.contains("stage 3"),
        "{message}"
    );
    assert_near(
        analyse(plan(EarlyEnd::Finished), patients(0.0)).1,
        0.5,
        1e-12,
    );
    assert_near(
        analyse(plan(EarlyEnd::Dropout), patients(100.0)).1,
        1.0,
        1e-12,
    );
}
