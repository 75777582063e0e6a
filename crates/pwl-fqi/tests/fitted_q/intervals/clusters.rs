//! Clustered patients, against the jackknife of clusters and against the clusters' own means.

use pwl_fqi::{Analysis, Delta, Extras, Patients, Plan, Progress, QModel, Trial};

use crate::{advise, assert_near, one_stage};

/// The patients of some wards. `arm` gives each one's from their ward and their place in it.
fn wards(sizes: &[u32], without: Option<u32>, arm: fn(u32, u32) -> u32) -> Patients {
    let all = (0..)
        .zip(sizes)
        .flat_map(|(ward, &size)| (0..size).map(move |i| (ward, i)));
    let kept = Vec::from_iter(all.filter(|&(ward, _)| Some(ward) != without));
    let column = |cell: &dyn Fn(u32, u32) -> u32| {
        Vec::from_iter(kept.iter().map(|&(ward, i)| f64::from(cell(ward, i))))
    };
    let names = |cell: &dyn Fn(u32, u32) -> u32| {
        let names = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];
        Vec::from_iter(kept.iter().map(|&(ward, i)| names[cell(ward, i) as usize]))
    };
    Patients::numbered(kept.len())
        .with("ward", names(&|ward, _| ward))
        .with("arm", names(&arm))
        .with("x", column(&|ward, i| (7 * i + 3 * ward) % 11))
        .with(
            "r0",
            column(&|ward, i| 10 * (ward * ward % 7) + (i * i + ward * i) % 5),
        )
        .with("r1", column(&|ward, i| u32::from(i < ward % 5)))
}

fn analyse(plan: Plan, patients: Patients, replicates: usize) -> Analysis {
    let plan = Plan {
        cluster: Some("ward".into()),
        randomised: true,
        ..plan
    };
    let extras = Extras {
        delta: Some(Delta::ZERO),
        bootstrap: Some(replicates),
        ..Extras::default()
    };
    Trial::new(plan, patients)
        .unwrap()
        .analyse(extras, &Progress::default())
        .unwrap()
}

#[test]
fn cr3_is_the_sum_of_squared_changes_when_each_cluster_is_left_out() {
    let sizes = [2, 9, 3, 20, 14, 2, 6, 3, 30, 5];
    let arms: [fn(u32, u32) -> u32; 2] = [|ward, _| ward % 2, |_, i| i % 2];
    // A ward's own intercept rests on that ward alone, and the arms' difference does not.
    for (model, arm) in [
        (QModel::per_arm(&["x"]), arms[0]),
        (QModel::shared(&["ward"], &["x"]), arms[1]),
    ] {
        let plan = Plan {
            linear: vec!["r1".into()],
            ..one_stage(model)
        };
        let effects = |without| {
            analyse(plan.clone(), wards(&sizes, without, arm), 0)
                .stages
                .remove(0)
                .effects
        };
        let (all, without) = (
            effects(None),
            Vec::from_iter((0..10).map(Some).map(effects)),
        );
        assert_eq!(all.len(), 2);
        for (k, effect) in all.iter().enumerate() {
            let changes = without
                .iter()
                .map(|fit| fit[k].estimate.unwrap() - effect.estimate.unwrap());
            let error = changes.map(|change| change * change).sum::<f64>().sqrt();
            assert_near(effect.standard_error.unwrap(), error, 1e-8);
        }
    }
}

#[test]
fn twelve_equal_clusters_have_ten_degrees_of_freedom_and_advice_is_as_wide_as_the_effect() {
    let analysis = analyse(
        one_stage(QModel::per_arm(&[])),
        wards(&[10; 12], None, |ward, _| ward % 2),
        1000,
    );
    let effect = &analysis.stages[0].effects[0];
    let error = effect.standard_error.unwrap();
    assert_near(
        effect.high.unwrap() - effect.estimate.unwrap(),
        2.228_139 * error,
        1e-5 * error,
    );
    let advice = advise(&analysis.model, &Patients::numbered(1), 0.0);
    let contrasts = advice.patients().next().unwrap().contrasts.unwrap();
    assert_near(
        contrasts[0].standard_error.unwrap(),
        1.05 * error,
        0.2 * error,
    );
}

#[test]
fn a_log_odds_ratio_has_the_error_of_the_risks_by_the_delta_method() {
    let patients = wards(&[40; 12], None, |ward, _| ward % 2);
    let plan = Plan {
        logistic: vec!["r1".into()],
        ..one_stage(QModel::per_arm(&[]))
    };
    let found = analyse(plan, patients, 0).stages[0].effects[1]
        .standard_error
        .unwrap();
    let variance = |events: [f64; 6]| {
        let risk = events.iter().sum::<f64>() / 240.0;
        let squares: f64 = events
            .iter()
            .map(|events| ((events / 40.0 - risk) / 5.0).powi(2))
            .sum();
        squares / (risk * (1.0 - risk)).powi(2)
    };
    let error = f64::sqrt(
        variance([0.0, 2.0, 4.0, 1.0, 3.0, 0.0]) + variance([1.0, 3.0, 0.0, 2.0, 4.0, 1.0]),
    );
    // Firth's half an event in each arm makes it a little smaller.
    assert_near(found, error, 0.06 * error);
}

#[test]
fn an_arm_of_four_clusters_is_a_small_group() {
    let small = |wards_in_all: usize| {
        let patients = wards(&[10; 12][..wards_in_all], None, |ward, _| ward % 2);
        analyse(one_stage(QModel::per_arm(&[])), patients, 0)
            .model
            .small_groups()
            .unwrap()
            .len()
    };
    assert_eq!([9, 10].map(small), [1, 0]);
}
