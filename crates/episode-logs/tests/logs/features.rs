//! States from features, and actions from doses.

use episode_logs::*;
use mdp_core::{Names, Progress};
use sparse_rewards::{Settings, audit};

use crate::log_of;

const NAN: f64 = f64::NAN;

pub fn numbers(name: &str, values: impl IntoIterator<Item = f64>) -> Feature {
    Feature {
        name: name.into(),
        values: FeatureValues::Numbers(values.into_iter().collect()),
    }
}

/// Stays of one step, which survive and die in turn.
fn single_steps(count: usize) -> Log {
    log_of(&["s:a +", "s:a -"].repeat(count / 2))
}

fn discretise(
    log: &Log,
    features: Vec<Feature>,
    doses: Vec<Dose>,
    clusters: usize,
) -> (Discretisation, Log) {
    let cohort = Cohort::new(log.clone(), features, doses, Some(clusters)).unwrap();
    cohort.discretise(0, &Progress::default()).unwrap()
}

fn states(log: &Log) -> Vec<&str> {
    log.stays()
        .flat_map(|stay| stay.visits)
        .map(|visit| &log.states()[visit.state as usize])
        .collect()
}

#[test]
fn a_value_is_carried_forward_within_its_stay_and_never_backward() {
    let log = log_of(&["s:a s:a s:a +", "s:a s:a -"].repeat(3));
    let cohort = Cohort::new(
        log,
        vec![numbers("x", [NAN, 1.0, NAN, NAN, 2.0].repeat(3))],
        Vec::new(),
        None,
    )
    .unwrap();
    assert_eq!(
        format!("{:?}", cohort.features()[0].values),
        format!("Numbers({:?})", [NAN, 1.0, 1.0, NAN, 2.0].repeat(3))
    );
    let summary = &cohort.summary(&Discretisation::default()).features[0];
    assert_eq!((summary.carried_forward, summary.imputed), (3, 6));
}

#[test]
fn neither_units_nor_an_outlier_change_the_states() {
    let (log, spread) = (single_steps(400), |step: u32| {
        (0..400).map(move |row| f64::from(row * step % 401))
    });
    let found = |change: fn(f64) -> f64| {
        discretise(
            &log,
            vec![
                numbers("x", spread(37).map(change)),
                numbers("y", spread(113)),
            ],
            Vec::new(),
            6,
        )
        .1
    };
    let [plain, skewed] = [
        found(|x| x),
        found(|x| if x == 400.0 { 1e300 } else { (x / 20.0).exp() }),
    ];
    assert_eq!(states(&plain), states(&skewed));
}

#[test]
fn a_state_is_named_by_what_marks_it_out() {
    let is_ill = |row: u32| row < 40;
    let pressure = numbers(
        "pressure",
        (0..100).map(|row| if is_ill(row) { 50.0 } else { 90.0 }),
    );
    let codes = (0..100).map(|row| u32::from(is_ill(row))).collect();
    let ward = Feature {
        name: "ward".into(),
        values: FeatureValues::Levels {
            names: Names::from_iter(["east", "west"]),
            codes,
        },
    };
    let log = discretise(&single_steps(100), vec![pressure, ward], Vec::new(), 2).1;
    assert_eq!(states(&log)[0], "2: ward west, low pressure (40 patients)");
}

#[test]
fn no_state_has_fewer_than_five_patients() {
    let x = numbers(
        "x",
        (0..100).map(|row| f64::from(u8::from(row >= 50) + u8::from(row >= 96))),
    );
    assert_eq!(
        discretise(&single_steps(100), vec![x], Vec::new(), 3)
            .1
            .patients_by_state(),
        [50, 50]
    );
}

#[test]
fn a_dose_is_none_or_a_quartile_of_the_positive_doses() {
    let amounts = vec![NAN, 0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    let actions = |cut_points| {
        let dose = Dose {
            name: "d".into(),
            amounts: amounts.repeat(5),
            cut_points,
        };
        let log = discretise(&single_steps(50), Vec::new(), vec![dose], 1).1;
        Vec::from_iter(
            log.stays()
                .take(10)
                .map(|stay| &log.actions()[stay.visits[0].action as usize][2..]),
        )
        .join(" ")
    };
    assert_eq!(actions(None), "0 0 0–2 0–2 2–4 2–4 4–6 4–6 >6 >6");
    assert_eq!(
        actions(Some(vec![1.5])),
        "0 0 0–1.5 >1.5 >1.5 >1.5 >1.5 >1.5 >1.5 >1.5"
    );
}

#[test]
fn the_outcome_under_another_name_is_found() {
    let tells = |values: [f64; 4]| {
        checks::gives_the_outcome_away(&numbers("x", values.repeat(25)), &single_steps(100))
    };
    assert!(tells([0.0, 1.0, 0.0, 1.0]));
    assert!(!tells([0.0, 1.0, 1.0, 0.0]));
}

#[test]
fn a_row_s_own_dose_gives_its_action_away_and_the_previous_row_s_does_not() {
    // Treatment starts once in a stay of 200 steps, so the last dose is right at 99.5% of the rows.
    let stay = format!("{}{}+", "s:wait ".repeat(80), "s:treat ".repeat(120));
    let log = log_of(&[stay.as_str()].repeat(40));
    let dose = |lag: usize, none: f64| {
        let amount = move |row: usize| {
            if row % 200 < 80 + lag {
                none
            } else {
                1.0 + (row % 7) as f64
            }
        };
        (0..8000).map(amount)
    };
    let doses = [Dose {
        name: "d".into(),
        amounts: dose(0, 0.0).collect(),
        cut_points: Some(Vec::new()),
    }];
    for doses in [&doses[..], &[]] {
        let tells =
            |lag, none| checks::gives_the_action_away(&numbers("x", dose(lag, none)), &log, doses);
        assert!(tells(0, 0.0) && tells(0, NAN) && tells(0, 50.0));
        assert!(!tells(1, 0.0) && !tells(1, NAN));
    }
}

#[test]
fn a_fold_learns_nothing_from_the_patients_that_it_holds_out() {
    let learned = |first_patient: f64| {
        let values = || {
            (0..200).map(|row| {
                if row == 0 {
                    first_patient
                } else {
                    f64::from(row)
                }
            })
        };
        let cohort = Cohort::new(
            single_steps(200),
            vec![numbers("x", values())],
            Vec::new(),
            Some(3),
        )
        .unwrap();
        let (settings, progress) = (Settings::default(), Progress::default());
        let (learned, log) = cohort.discretise(0, &progress).unwrap();
        let EstimatedModel {
            model, coverage, ..
        } = estimate(&log, Estimator::default(), &progress).unwrap();
        let resampling = Resampling {
            resamples: 0,
            seed: 0,
            ..Resampling::default()
        };
        let study = Study {
            log: &log,
            model: &model,
            coverage,
            cohort: Some((&cohort, &learned)),
            resampling,
        };
        let audit = audit(&model, &settings, &progress).unwrap();
        study
            .validate_audit(&audit, &settings, None, &progress)
            .unwrap()
            .fold_discretisations
    };
    let (low, high) = (learned(0.5), learned(500.0));
    assert_eq!(low.len(), REPEATS * FOLDS);
    for (low, high) in low.chunks(FOLDS).zip(high.chunks(FOLDS)) {
        assert_eq!(
            low.iter()
                .zip(high)
                .filter(|(low, high)| low == high)
                .count(),
            1
        );
    }
}
