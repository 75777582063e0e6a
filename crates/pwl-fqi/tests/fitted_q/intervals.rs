//! The bootstrap against the standard error of a difference in means.

mod clusters;
mod no_events;

use pwl_fqi::{
    Decision, FittedModel, Missing, Patients, Plan, Progress, QModel, Resampling, Trial,
};

use crate::{advise, assert_near, one_stage};

/// 200 patients in each arm, with noise of ±1. A leads by 1 on `r0`, and trails by 1 on `r1`.
fn two_arms() -> Patients {
    let rewards = |pattern: [f64; 4]| pattern.repeat(100);
    Patients::numbered(400)
        .with("arm", ["A", "A", "B", "B"].repeat(100))
        .with("r0", rewards([2.0, 0.0, 1.0, -1.0]))
        .with("r1", rewards([1.0, -1.0, 2.0, 0.0]))
}

fn bootstrap(
    plan: Plan,
    patients: Patients,
    replicates: usize,
    seed: u64,
) -> (FittedModel, Resampling) {
    Trial::new(plan, patients)
        .unwrap()
        .bootstrap(replicates, seed, &Progress::default())
        .unwrap()
}

#[test]
fn an_interval_spans_1_96_standard_errors_and_the_undecided_range_follows_from_it() {
    let (model, _) = bootstrap(one_stage(QModel::per_arm(&[])), two_arms(), 2000, 1);
    let advice = advise(&model, &Patients::numbered(1), 0.25);
    let answer = advice.patients().next().unwrap();
    let contrast = &answer.contrasts.unwrap()[0];
    // The difference is 1 − 2δ, with a standard error of √(2/200) = 0.1.
    assert_eq!(contrast.actions, ["A", "B"]);
    assert_near(contrast.estimate.unwrap(), 0.5, 1e-12);
    assert_near(contrast.low.unwrap(), 0.5 - 0.196, 0.02);
    assert_near(contrast.high.unwrap(), 0.5 + 0.196, 0.02);
    let [undecided] = answer.undecided.unwrap() else {
        panic!("one range")
    };
    assert_near(undecided.from.get(), 0.5 - 0.098, 0.01);
    assert_near(undecided.to.get(), 0.5 + 0.098, 0.01);
}

#[test]
fn resamples_shrink_with_the_share_of_near_ties() {
    let resampling = |rewards| {
        let stages = [["0", "0"], rewards]
            .map(|rewards| Decision::new("arm", QModel::per_arm(&[]), rewards));
        bootstrap(Plan::new(["a", "b"], stages.into()), two_arms(), 10, 1).1
    };
    let (clear, tied) = (resampling(["r0", "r0"]), resampling(["r0", "r1"]));
    assert_eq!((clear.near_ties, clear.resampled), (0.0, 400));
    // ⌈400^(1/1.1)⌉.
    assert_eq!((tied.near_ties, tied.resampled), (1.0, 233));
}

#[test]
fn a_rare_level_withholds_only_the_contrasts_that_depend_on_it() {
    let mut site = vec!["common"; 400];
    (site[0], site[2]) = ("rare", "rare");
    let has_interval = |model| {
        let (model, _) = bootstrap(
            one_stage(model),
            two_arms().with("site", site.clone()),
            100,
            1,
        );
        let advice = advise(
            &model,
            &Patients::numbered(2).with("site", vec!["common", "rare"]),
            0.0,
        );
        advice
            .patients()
            .map(|answer| answer.contrasts.unwrap()[0].low.is_some())
            .collect::<Vec<_>>()
    };
    assert_eq!(has_interval(QModel::per_arm(&["site"])), [true, false]);
    assert_eq!(has_interval(QModel::shared(&["site"], &[])), [true, true]);
}

#[test]
fn resamples_whose_weights_separate_still_count() {
    // Of the two patients at a small site, one is lost. Many resamples hold that one alone.
    let (mut site, mut r0) = (vec!["large"; 400], [2.0, 0.0, 1.0, -1.0].repeat(100));
    (site[0], site[4], r0[0]) = ("small", "small", f64::NAN);
    let plan = Plan {
        missing: Some(Missing::Weight),
        weight_on: Some(vec!["site".into()]),
        ..one_stage(QModel::per_arm(&[]))
    };
    let (model, _) = bootstrap(plan, two_arms().with("site", site).with("r0", r0), 100, 1);
    let advice = advise(&model, &Patients::numbered(1), 0.0);
    let contrasts = advice.patients().next().unwrap().contrasts.unwrap();
    assert_near(contrasts[0].low.unwrap(), 1.0 - 0.196, 0.07);
}

#[test]
fn the_seed_decides_the_replicates() {
    let model = |seed| bootstrap(one_stage(QModel::per_arm(&[])), two_arms(), 10, seed).0;
    assert!(model(1) == model(1) && model(1) != model(2));
}
