//! Outcomes beyond the first two: those that count at a worth, and those that are only reported.

use pwl_fqi::{Decision, Extras, Missing, Patients, Plan, Progress, QModel, Trial};

use crate::random_trial::{Kind, RandomTrial};
use crate::{advise, assert_near, fit, refusal};

const NA: f64 = f64::NAN;

#[test]
fn reporting_an_outcome_changes_no_advice_even_where_it_is_missing() {
    let trial = RandomTrial::draw(1, 300, &[Kind::PerArm, Kind::Shared], 2, false);
    let patients =
        trial.map_rows(|row| row.rewards[2] = if row.x > 1.0 { NA } else { row.rewards[2] });
    let (plan, patients) = (patients.plan(), patients.patients());
    for missing in [Missing::Drop, Missing::Weight] {
        let plain = Plan {
            missing: Some(missing),
            weight_on: Some(vec!["z".into()]),
            ..plan.clone()
        };
        let mut reporting = plain.clone();
        reporting.also_report("-r2");
        let [plain, reporting] = [plain, reporting].map(|plan| {
            let trial = Trial::new(plan, patients.clone()).unwrap();
            advise(
                &trial.bootstrap(20, 1, &Progress::default()).unwrap().0,
                &patients,
                0.3,
            )
        });
        assert_eq!(plain.answer_count(), reporting.answer_count());
        for (a, b) in plain.patients().zip(reporting.patients()) {
            assert!(a.ranges == b.ranges && a.q == b.q && a.contrasts == b.contrasts);
        }
    }
}

/// Those who have every outcome stand in for each pattern. With no predictor, the four who have all
/// three stand for the two who lack only `c`, and for the one who lacks `b` and `c`.
#[test]
fn a_patient_who_lacks_some_outcomes_counts_for_the_others() {
    let patients = Patients::numbered(8)
        .with("arm", vec!["A"; 8])
        .with("a", vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, NA])
        .with("b", vec![2.0, 2.0, 4.0, 4.0, 9.0, 11.0, NA, 20.0])
        .with("c", vec![5.0, 6.0, 7.0, 8.0, NA, NA, NA, 30.0]);
    let rewards = ["a", "b", "c"];
    let plan = Plan {
        missing: Some(Missing::Weight),
        weight_on: Some(Vec::new()),
        ..Plan::new(
            rewards,
            vec![Decision::new("arm", QModel::per_arm(&[]), rewards)],
        )
    };
    let advice = advise(&fit(&plan, &patients), &patients, 0.0);
    let found = advice.patients().next().unwrap().predictions.unwrap();
    let expected = [1.25 * 10.0 + 18.0, 1.25 * 12.0 + 40.0, 1.75 * 26.0 + 30.0];
    for (found, total) in found["A"].iter().zip(expected) {
        assert_near(*found, total / 8.0, 1e-9);
    }
}

#[test]
fn intervals_at_another_worth_are_those_of_a_fit_at_that_worth() {
    let drawn = RandomTrial::draw(2, 200, &[Kind::PerArm], 2, false);
    let trial = RandomTrial {
        outcomes: 4,
        ..drawn.with_logistic([true, false, false, false])
    };
    let model = |trial: &RandomTrial| {
        let checked = Trial::new(trial.plan(), trial.patients()).unwrap();
        checked
            .analyse(Extras::default(), &Progress::default())
            .unwrap()
            .model
    };
    let (first, other) = (
        model(&trial),
        RandomTrial {
            worths: [0.05, 20.0],
            ..trial
        },
    );
    let changed = first
        .with_worths(&other.plan().worths)
        .unwrap()
        .into_owned();
    let [changed, refitted] =
        [changed, model(&other)].map(|model| advise(&model, &other.patients(), 0.4));
    let mut compared = 0;
    for (a, b) in changed.patients().zip(refitted.patients()) {
        for (a, b) in a.contrasts.unwrap().iter().zip(b.contrasts.unwrap()) {
            assert_near(a.low.unwrap(), b.low.unwrap(), 1e-9);
            compared += 1;
        }
    }
    assert!(compared > 100);
}

#[test]
fn a_model_of_several_stages_takes_only_the_worths_of_its_fit() {
    let drawn = RandomTrial::draw(3, 100, &[Kind::PerArm; 2], 2, false);
    let trial = RandomTrial {
        outcomes: 3,
        worths: [0.5, 0.0],
        ..drawn
    };
    let model = fit(&trial.plan(), &trial.patients());
    assert!(model.with_worths(&[("R2".into(), 0.5)]).is_ok());
    let refused = model
        .with_worths(&[("r2".into(), 1.0)])
        .unwrap_err()
        .to_string();
    assert!(
        refused.contains("`r2` worth 0.5, so it must be fitted again"),
        "{refused}"
    );
}

#[test]
fn a_worth_is_refused_unless_it_is_a_rate_of_a_further_outcome() {
    let trial = RandomTrial {
        outcomes: 3,
        ..RandomTrial::draw(4, 50, &[Kind::PerArm], 2, false)
    };
    for (name, worth, cause) in [
        ("r1", 1.0, "you can choose from r2"),
        ("r2", -1.0, "write it with a minus"),
        ("r2", NA, "a worth runs from 0"),
    ] {
        let plan = Plan {
            worths: vec![(name.into(), worth)],
            ..trial.plan()
        };
        assert!(refusal(&plan, &trial.patients()).contains(cause));
    }
    let mut twice = trial.plan();
    twice.also_report("-r0");
    assert!(refusal(&twice, &trial.patients()).contains("`r0` is named twice"));
}
