//! Propensity scores against the closed forms of two strata.

use pwl_fqi::{Analysis, Delta, Error, Extras, Patients, Plan, Progress, QModel, Suspicion, Trial};

use crate::{assert_near, one_stage};

/// `counts` are the well in arms A and B, and then the ill. Illness costs 10, and B gains 1 for the
/// well and 3 for the ill. The noise cancels within each cell.
fn patients(counts: [usize; 4]) -> Patients {
    let cells = Vec::from_iter((0..4).flat_map(|cell| vec![cell; counts[cell]]));
    let outcome = |(i, &cell): (usize, &usize)| [0.0, 1.0, -10.0, -7.0][cell] + [-0.5, 0.5][i % 2];
    Patients::numbered(cells.len())
        .with(
            "arm",
            Vec::from_iter(cells.iter().map(|cell| ["A", "B"][cell % 2])),
        )
        .with(
            "ill",
            Vec::from_iter(cells.iter().map(|&cell| f64::from(cell >= 2))),
        )
        .with("r0", Vec::from_iter(cells.iter().enumerate().map(outcome)))
        .with("r1", vec![0.0; cells.len()])
}

fn confounded() -> Plan {
    let mut plan = one_stage(QModel::per_arm(&[]));
    plan.stages[0].propensity = Some(vec!["ill".into()]);
    plan
}

fn analyse(counts: [usize; 4]) -> Result<Analysis, Error> {
    let extras = Extras {
        delta: Some(Delta::ZERO),
        values: true,
        ..Extras::default()
    };
    Trial::new(confounded(), patients(counts))?.analyse(extras, &Progress::default())
}

#[test]
fn an_effect_weights_each_stratum_by_its_overlap_and_a_value_by_its_size() {
    let analysis = analyse([200, 200, 80, 320]).unwrap();
    // Each stratum counts n·p·(1 − p), which is 100 for the well and 64 for the ill.
    assert_near(
        analysis.stages[0].effects[0].estimate.unwrap(),
        (100.0 + 3.0 * 64.0) / 164.0,
        1e-9,
    );
    let values = analysis.values.unwrap();
    let [a, b] = [0, 1].map(|arm| values.sequences[arm].outcomes[0].estimate.unwrap());
    assert_near(b - a, 2.0, 0.1);
}

#[test]
fn the_weights_balance_the_propensitys_terms() {
    let analysis = analyse([200, 200, 80, 320]).unwrap();
    let model = analysis.data.assignment[0].propensity.as_ref().unwrap();
    assert_near(model.smallest_chance, 0.2, 1e-9);
    let (a, b): (f64, f64) = (80.0 / 280.0, 320.0 / 520.0);
    assert_near(
        model.balance[0].before,
        (b - a) / (a * (1.0 - a)).midpoint(b * (1.0 - b)).sqrt(),
        1e-9,
    );
    assert_near(model.balance[0].after, 0.0, 1e-9);
    assert_near(
        model.overlap[0].effective_patients,
        164.0 * 164.0 / (200.0 * 0.25 + 80.0 * 0.64),
        1e-6,
    );
}

#[test]
fn replicates_refit_the_propensity() {
    // With the weights held fixed, the mix of the ill would vary, and each interval be over 1 wide.
    let model = analyse([200, 200, 80, 320]).unwrap().model;
    let advice = crate::advise(&model, &Patients::numbered(1), 0.0);
    let contrast = advice
        .patients()
        .next()
        .unwrap()
        .contrasts
        .unwrap()
        .remove(0);
    assert!(contrast.high.unwrap() - contrast.low.unwrap() < 0.4);
}

#[test]
fn an_arm_that_over_a_twentieth_could_hardly_have_had_is_refused() {
    let rare = |analysis: Analysis| {
        analysis.data.assignment[0]
            .propensity
            .as_ref()
            .map(|model| model.rare)
    };
    assert_eq!(analyse([190, 190, 0, 20]).map(rare), Ok(Some(20)));
    let refusal = Suspicion::NoOverlap {
        stage: 1,
        patients: 22,
        of: 402,
        arm: "A".into(),
    };
    assert_eq!(analyse([190, 190, 0, 22]).map(rare), Err(refusal.into()));
}

#[test]
fn with_a_propensity_for_each_stratum_an_effect_has_the_error_of_a_stratified_mean() {
    let counts = [2000, 2000, 800, 3200];
    let trial = Trial::new(confounded(), patients(counts)).unwrap();
    let extras = Extras {
        bootstrap: Some(0),
        ..Extras::default()
    };
    let found = trial
        .analyse(extras, &Progress::default())
        .unwrap()
        .benefit_risk
        .remove(0);
    // Each cell's mean has a variance of ¼ over its size, and half of the patients are in each stratum.
    // The strata's effects lie 1 to each side of their mean.
    let within: f64 = counts.iter().map(|&count| 0.25 * 0.25 / count as f64).sum();
    let error = found.effects[0].difference.standard_error.unwrap();
    assert_near(error / (within + 1.0 / 8000.0).sqrt(), 1.0, 0.01);
}
