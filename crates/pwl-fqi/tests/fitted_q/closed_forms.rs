//! Small trials whose answers can be worked out on paper.

use pwl_fqi::{
    Condition, Decision, Delta, Extras, OneOf, OpenRule, PatientAdvice, Patients, Plan, Progress,
    QModel, Trial,
};

use crate::{advise, assert_near, fit, one_stage, refusal};

fn ranges<'a>(answer: &PatientAdvice<'a>) -> Vec<(f64, Vec<&'a str>)> {
    let rounded = |delta: Delta| (delta.get() * 1e9).round() / 1e9;
    answer
        .ranges
        .iter()
        .map(|choice| (rounded(choice.range.from), choice.actions.clone()))
        .collect()
}

/// One patient in each arm, so that each arm's Q is that patient's line.
fn lines(arms: Vec<&str>, r0: &[f64], r1: &[f64]) -> Patients {
    Patients::numbered(arms.len())
        .with("arm", arms)
        .with("r0", r0.to_vec())
        .with("r1", r1.to_vec())
}

#[test]
fn the_envelope_names_ties_and_dominated_arms() {
    // `touch` meets the envelope at δ = ½ alone, and `twin` is `left` again.
    let patients = lines(
        vec!["left", "twin", "right", "touch", "low"],
        &[1.0, 1.0, 0.0, 0.5, 0.1],
        &[0.0, 0.0, 1.0, 0.5, 0.1],
    );
    let advice = advise(
        &fit(&one_stage(QModel::per_arm(&[])), &patients),
        &patients,
        0.5,
    );
    let answer = advice.patients().next().unwrap();
    assert_eq!(
        ranges(&answer),
        [(0.0, vec!["left", "twin"]), (0.5, vec!["right"])]
    );
    assert_eq!(answer.dominated, ["low", "touch"]);
}

#[test]
fn arms_that_tie_only_at_an_end_make_no_knot() {
    let x: Vec<f64> = (0..40).map(|i| f64::from(i).sin()).collect();
    let patients = Patients::numbered(40)
        .with("first", ["A", "A", "B", "B"].repeat(10))
        .with("second", ["C", "D"].repeat(20))
        .with(
            "r0",
            (0..40).map(|i| f64::from(i * i).cos()).collect::<Vec<_>>(),
        )
        .with("r1", vec![0.3; 40])
        .with("x", x);
    let stages = ["first", "second"]
        .map(|action| Decision::new(action, QModel::per_arm(&["x"]), ["r0", "r1"]));
    let plan = Plan {
        recurring_rewards: vec!["r0".into()],
        ..Plan::new(["r0", "r1"], stages.into())
    };
    let model = fit(&plan, &patients);
    assert!(model.stages().iter().all(|stage| stage.knot_count() == 0));
    assert!(
        advise(&model, &patients, 1.0)
            .patients()
            .all(|answer| answer.ranges.len() == 1)
    );
}

/// In arm A, `r0 = 1 + 2·x`. In arm B, `r0 = 3` and `x` is always 5.
fn constant_in_one_arm() -> Patients {
    lines(
        vec!["A", "A", "A", "B", "B"],
        &[1.0, 3.0, 21.0, 2.0, 4.0],
        &[0.0; 5],
    )
    .with("x", vec![0.0, 1.0, 10.0, 5.0, 5.0])
    .with("twice", vec![7.0, 9.0, 27.0, 17.0, 17.0])
}

#[test]
fn a_q_that_the_data_do_not_determine_is_withheld_with_its_reason() {
    let model = fit(&one_stage(QModel::per_arm(&["x"])), &constant_in_one_arm());
    let advice = advise(
        &model,
        &Patients::numbered(2).with("x", vec![5.0, 11.0]),
        0.0,
    );
    let answers: Vec<_> = advice.patients().collect();
    assert_near(answers[0].q.as_ref().unwrap()["B"].unwrap(), 3.0, 1e-12);
    assert!(answers[0].outside_trial.is_empty());
    assert_eq!(answers[1].q.as_ref().unwrap()["B"], None);
    assert_eq!(
        (&answers[1].not_estimable[..], &answers[1].dominated[..]),
        (&["B"][..], &[][..])
    );
    assert!(answers[1].why_not_estimable["B"].contains("`x`"));
    assert_eq!(answers[1].outside_trial, ["x"]);
}

#[test]
fn a_redundant_column_is_dropped_by_name_and_coefficients_keep_their_units() {
    let trial = Trial::new(
        one_stage(QModel::per_arm(&["x", "twice"])),
        constant_in_one_arm(),
    )
    .unwrap();
    let extras = Extras {
        delta: Some(Delta::ZERO),
        ..Extras::default()
    };
    let stage = trial
        .analyse(extras, &Progress::default())
        .unwrap()
        .stages
        .remove(0);
    let dropped: Vec<_> = stage
        .dropped
        .iter()
        .map(|column| (column.action.as_deref().unwrap(), column.term.as_str()))
        .collect();
    assert_eq!(dropped, [("A", "twice"), ("B", "x"), ("B", "twice")]);
    assert_eq!((stage.not_estimable, stage.arms[1].not_estimable), (3, 3));
    assert_near(stage.coefficients[0].value.unwrap(), 1.0, 1e-12);
    assert_near(stage.coefficients[1].value.unwrap(), 2.0, 1e-12);
    assert_eq!(stage.coefficients[2].value, None);
}

#[test]
fn a_product_without_its_margin_has_a_slope_for_every_level() {
    // r0 = age for F, and 3·age for M.
    let patients = lines(vec!["A"; 4], &[1.0, 2.0, 3.0, 12.0], &[0.0; 4])
        .with("age", vec![1.0, 2.0, 1.0, 4.0])
        .with("sex", vec!["F", "F", "M", "M"]);
    let newcomers = Patients::numbered(3)
        .with("age", vec![10.0; 3])
        .with("sex", vec!["F", "M", "X"]);
    for terms in [&["age:sex"][..], &["age", "sex", "sex:age"]] {
        let advice = advise(
            &fit(&one_stage(QModel::per_arm(terms)), &patients),
            &newcomers,
            0.0,
        );
        let q: Vec<_> = advice
            .patients()
            .map(|answer| answer.q.unwrap()["A"].map(f64::round))
            .collect();
        assert_eq!(q, [Some(10.0), Some(30.0), None]);
    }
}

#[test]
fn a_closed_arm_is_never_advised_and_must_not_have_been_given() {
    let patients = lines(vec!["A", "B", "B"], &[9.0, 1.0, 1.0], &[9.0, 1.0, 1.0]);
    let mut plan = one_stage(QModel::per_arm(&[]));
    let when = Condition(vec![OneOf {
        column: "allergy".into(),
        values: vec!["yes".into()],
    }]);
    plan.stages[0].open = vec![OpenRule {
        when,
        arms: vec!["B".into()],
    }];
    let model = fit(
        &plan,
        &patients.clone().with("allergy", vec!["no", "no", "yes"]),
    );
    let advice = advise(
        &model,
        &Patients::numbered(4).with("allergy", vec!["no", "yes", "Yes", ""]),
        0.5,
    );
    let best: Vec<_> = advice
        .patients()
        .map(|answer| (answer.ranges[0].actions[0], answer.closed))
        .collect();
    assert_eq!(best, [("A", vec![]), ("B", vec!["A"])]);
    assert_eq!(
        advice.skipped().map(|skip| skip.id).collect::<Vec<_>>(),
        ["3", "4"]
    );
    assert!(
        refusal(&plan, &patients.with("allergy", vec!["yes", "no", "no"]))
            .contains("patient 1 received `A`")
    );
}

#[test]
fn shares_count_each_patient_for_their_best_arm() {
    // State s prefers A until δ = ¼, and state t has a tie throughout.
    let patients = lines(
        vec!["A", "B", "B", "A", "B"],
        &[1.0, 0.0, 0.0, 2.0, 2.0],
        &[0.0, 3.0, 3.0, 1.0, 1.0],
    )
    .with("state", vec!["s", "s", "s", "t", "t"]);
    let trial = Trial::new(one_stage(QModel::Discrete("state".into())), patients).unwrap();
    let analysis = trial
        .analyse(Extras::default(), &Progress::default())
        .unwrap();
    let stage = &analysis.stages[0];
    for (k, delta) in analysis
        .grid
        .iter()
        .map(|delta| delta.get())
        .enumerate()
        .filter(|(_, delta)| *delta != 0.25)
    {
        let expected = if delta < 0.25 {
            [0.6, 0.0, 0.4]
        } else {
            [0.0, 0.6, 0.4]
        };
        assert_eq!(
            [stage.arms[0].best[k], stage.arms[1].best[k], stage.tied[k]],
            expected
        );
    }
}

#[test]
fn too_many_levels_are_refused_with_the_limit() {
    let names: Vec<String> = (0..300).map(|i| format!("site {i}")).collect();
    let patients = lines(vec!["A"; 300], &[0.0; 300], &[0.0; 300])
        .with("site", names.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(
        refusal(&one_stage(QModel::per_arm(&["site"])), &patients)
            .contains("300 is past the limit of 200")
    );
}
