//! The simulated trials against their stated truth.

use envs::trials::{LaterEffect, LongTrial, Smart};
use pwl_fqi::{Delta, Missing, Patients, Plan, Progress, Question, Trial};

/// The fitted first-stage Q of `drug` and `therapy` for a man of 60, minus the true Q.
fn errors(design: Smart, missing: Missing, delta: Delta) -> [f64; 2] {
    let plan = Plan {
        missing: Some(missing),
        ..Smart::plan()
    };
    let trial = Trial::new(plan, design.generate(1).unwrap()).unwrap();
    let model = trial.fit(&Progress::default()).unwrap();
    let patient = Patients::numbered(1)
        .with("age", vec![60.0])
        .with("sex", vec!["M"]);
    let question = Question {
        stage: Some(1),
        delta: Some(delta),
    };
    let advice = model
        .advise(&patient, question, &Progress::default())
        .unwrap();
    let q = advice.patients().next().unwrap().q.unwrap();
    let truth = design.true_q(60.0, true, delta);
    [
        q["drug"].unwrap() - truth[0],
        q["therapy"].unwrap() - truth[1],
    ]
}

#[test]
fn a_large_smart_recovers_its_closed_form_q() {
    for later_effect in [LaterEffect::TradeOff, LaterEffect::Clear, LaterEffect::None] {
        let design = Smart {
            patients: 40_000,
            dropout: 0.0,
            later_effect,
        };
        for delta in [0.2, 0.8].map(Delta::clamped) {
            let errors = errors(design, Missing::Drop, delta);
            assert!(errors.iter().all(|error| error.abs() < 0.25), "{errors:?}");
        }
    }
}

#[test]
fn weighting_recovers_the_true_q_under_dropout_and_dropping_does_not() {
    let design = Smart {
        patients: 60_000,
        dropout: 0.35,
        ..Smart::TUTORIAL
    };
    let weighted = errors(design, Missing::Weight, Delta::ZERO);
    let dropped = errors(design, Missing::Drop, Delta::ZERO);
    assert!(
        weighted.iter().all(|error| error.abs() < 0.3),
        "{weighted:?}"
    );
    assert!(dropped.iter().all(|error| *error > 0.4), "{dropped:?}");
}

#[test]
fn the_poster_sized_trial_stays_tuned_to_about_3000_knots() {
    let design = LongTrial::POSTER;
    let trial = Trial::new(design.plan(), design.generate(1).unwrap()).unwrap();
    let knots = trial.fit(&Progress::default()).unwrap().stages()[0].knot_count();
    assert!((2500..3500).contains(&knots), "{knots}");
}

#[test]
fn settings_out_of_range_are_refused() {
    let poster = LongTrial::POSTER;
    for design in [
        LongTrial {
            patients: 0,
            ..poster
        },
        LongTrial {
            patients: usize::MAX,
            ..poster
        },
        LongTrial { arms: 1, ..poster },
        LongTrial {
            stages: 0,
            ..poster
        },
    ] {
        assert!(design.generate(1).is_err());
    }
    assert!(
        Smart {
            dropout: 1.5,
            ..Smart::TUTORIAL
        }
        .generate(1)
        .is_err()
    );
}
