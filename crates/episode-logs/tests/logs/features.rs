//! States from features, and actions from doses.

use episode_logs::*;
use mdp_core::{Names, Progress};
use sparse_rewards::{Settings, audit};

use crate::log_of;

const NAN: f64 = f64::NAN;

fn numbers(name: &str, values: impl IntoIterator<Item = f64>) -> Feature {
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
    let log = log_of(&["s:a s:a s:a +", "s:a s:a -"]);
    let cohort = Cohort::new(
        log,
        vec![numbers("x", [NAN, 1.0, NAN, NAN, 2.0])],
        Vec::new(),
        None,
    )
    .unwrap();
    assert_eq!(
        format!("{:?}", cohort.features()[0].values),
        "Numbers([NaN, 1.0, 1.0, NaN, 2.0])"
    );
    let summary = &cohort.summary(&Discretisation::default()).features[0];
    assert_eq!((summary.carried_forward, summary.imputed), (1, 2));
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
            amounts: amounts.clone(),
            cut_points,
        };
        let log = discretise(&single_steps(10), Vec::new(), vec![dose], 1).1;
        Vec::from_iter(
            log.stays()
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
fn the_outcome_under_another_name_is_no_feature() {
    let died = numbers("died", [0.0, 1.0].repeat(50));
    let refusal = Cohort::new(single_steps(100), vec![died], Vec::new(), None).unwrap_err();
    assert!(
        refusal
            .to_string()
            .contains("the outcome under another name")
    );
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
        let dose = Dose {
            name: "d".into(),
            amounts: values().collect(),
            cut_points: None,
        };
        let cohort = Cohort::new(
            single_steps(200),
            vec![numbers("x", values())],
            vec![dose],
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
