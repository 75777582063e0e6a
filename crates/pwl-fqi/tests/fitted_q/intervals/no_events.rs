//! Outcomes that are the same for everybody in a cell, against Agresti and Caffo's variance.

use pwl_fqi::{
    Analysis, Decision, Delta, Estimate, Extras, Patients, Plan, Progress, QModel, Trial,
};

use crate::{advise, assert_near, one_stage};

/// The standard error of a difference between two cells of 8 in which nobody had the event,
/// which is `√(2·0.1·0.9/10)`.
const NONE_IN_EIGHT: f64 = 0.134_164_078_649_987_4;

/// Each arm has 8 well patients, whose `r1` is `well`, and 32 ill ones, whose `r1` is 0 or `yes`.
fn patients(well: f64, yes: f64) -> Patients {
    let column = |cell: &dyn Fn(u32) -> f64| Vec::from_iter((0..80).map(cell));
    Patients::numbered(80)
        .with("arm", ["A", "B"].repeat(40))
        .with("later", vec!["only"; 80])
        .with("state", [vec!["well"; 16], vec!["ill"; 64]].concat())
        .with("r0", column(&|i| f64::from(i * i % 7)))
        .with(
            "r1",
            column(&|i| {
                if i < 16 {
                    well
                } else {
                    yes * f64::from(i % 3 == 0)
                }
            }),
        )
}

fn analyse(plan: Plan, patients: Patients) -> Analysis {
    let extras = Extras {
        delta: Some(Delta::ONE),
        bootstrap: Some(1000),
        ..Extras::default()
    };
    let trial = Trial::new(plan, patients).unwrap();
    trial.analyse(extras, &Progress::default()).unwrap()
}

/// The first stage's contrast for a well patient, and whether it is undecided at δ = 0.99.
fn contrast_of_the_well(analysis: &Analysis) -> (Estimate, bool) {
    let advice = advise(
        &analysis.model,
        &Patients::numbered(1).with("state", vec!["well"]),
        1.0,
    );
    let answer = advice.patients().next().unwrap();
    let is_undecided = answer
        .undecided
        .unwrap()
        .iter()
        .any(|it| it.contains(Delta::clamped(0.99)));
    (
        answer.contrasts.unwrap()[0].difference.clone(),
        is_undecided,
    )
}

#[test]
fn no_event_or_all_events_in_eight_against_eight_leave_the_difference_open() {
    for (well, model) in [
        (0.0, QModel::per_arm(&["state"])),
        (1.0, QModel::Discrete("state".into())),
    ] {
        let analysis = analyse(one_stage(model), patients(well, 1.0));
        let (contrast, is_undecided) = contrast_of_the_well(&analysis);
        assert_near(contrast.standard_error.unwrap(), NONE_IN_EIGHT, 0.025);
        assert!(is_undecided);
        if well == 1.0 {
            let mut effects = analysis.stages[0].effects.iter();
            let own = effects
                .find(|it| it.state.as_deref() == Some("well"))
                .unwrap();
            assert_near(own.standard_error.unwrap(), NONE_IN_EIGHT, 1e-12);
        }
    }
}

#[test]
fn so_they_do_at_an_earlier_stage() {
    let mut plan = one_stage(QModel::per_arm(&["state"]));
    plan.stages
        .push(Decision::new("later", QModel::per_arm(&[]), ["0", "0"]));
    let (contrast, _) = contrast_of_the_well(&analyse(plan, patients(0.0, 1.0)));
    assert_near(contrast.standard_error.unwrap(), NONE_IN_EIGHT, 0.025);
}

#[test]
fn a_logistic_fit_counts_the_variance_of_its_own_chance() {
    let plan = Plan {
        logistic: vec!["r1".into()],
        ..one_stage(QModel::per_arm(&["state"]))
    };
    let (contrast, _) = contrast_of_the_well(&analyse(plan, patients(0.0, 1.0)));
    // Firth's chance is 0.5/9 in each arm.
    let error = f64::sqrt(2.0 * (0.5 / 9.0) * (8.5 / 9.0) / 8.0);
    assert_near(contrast.standard_error.unwrap(), error, 0.2 * error);
}

#[test]
fn an_amount_that_never_varies_has_an_estimate_and_no_interval() {
    for model in [
        QModel::per_arm(&["state"]),
        QModel::Discrete("state".into()),
    ] {
        let analysis = analyse(one_stage(model), patients(3.0, 7.0));
        let (contrast, _) = contrast_of_the_well(&analysis);
        assert_near(contrast.estimate.unwrap(), 0.0, 1e-12);
        assert!(contrast.withheld.unwrap().contains("do not vary"));
        for effect in &analysis.stages[0].effects {
            assert_eq!(
                effect.interval().is_none(),
                effect.state.as_deref() == Some("well")
            );
        }
    }
}
