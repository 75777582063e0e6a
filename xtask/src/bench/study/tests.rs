use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use rewardspan_estimate::{Estimate, Level};

use super::*;

/// The failures of a study of the mean of 100 standard normal numbers, whose standard error is 0.1.
fn failures_of(size: Size, estimator: impl Fn(f64) -> Estimate + Sync) -> Vec<String> {
    let mut study = Study::new(size);
    let generate = |seed| {
        let draws = Pcg64::seed_from_u64(seed).sample_iter(StandardNormal);
        Ok(Vec::from_iter(draws.take(100)))
    };
    let answers = simulate(0..study.size(1000, 20), generate, |numbers, _| {
        Ok(Answer::new(&estimator(mean(numbers)), 0.0))
    });
    let answers = Answers(answers.unwrap());
    study.require("mean", answers.mean_error(), Limit::ZERO);
    study.require("mean", answers.coverage(), Limit::between(0.93, 0.98));
    let width = answers.standard_error_over_spread();
    study.require("mean", width, Limit::at_most(1.6));
    let figure = |failure: &String| failure["mean: ".len()..failure.find(" is ").unwrap()].into();
    study.failures.iter().map(figure).collect()
}

fn normal(estimate: f64, standard_error: f64) -> Estimate {
    Estimate::normal(estimate, standard_error, Level::default())
}

#[test]
fn a_right_estimator_passes() {
    for size in [Size::Full, Size::Quick] {
        assert_eq!(failures_of(size, |mean| normal(mean, 0.1)), [""; 0]);
    }
}

#[test]
fn a_biased_estimator_fails() {
    let slight = failures_of(Size::Full, |mean| normal(mean + 0.02, 0.1));
    assert_eq!(slight, ["mean error"]);
    let gross = failures_of(Size::Quick, |mean| normal(mean + 0.25, 0.1));
    assert_eq!(gross, ["mean error", "coverage"]);
}

#[test]
fn intervals_that_are_too_narrow_or_too_wide_fail() {
    let narrow = failures_of(Size::Full, |mean| normal(mean, 0.08));
    assert_eq!(narrow, ["coverage"]);
    let wide = failures_of(Size::Full, |mean| normal(mean, 0.2));
    assert_eq!(wide, ["coverage", "SE over spread"]);
}

#[test]
fn an_estimator_that_gives_no_number_fails() {
    let all = ["mean error", "coverage", "SE over spread"];
    let withheld = |_| Estimate::withheld("no reason", Level::default());
    assert_eq!(failures_of(Size::Quick, withheld), all);
    assert_eq!(failures_of(Size::Quick, |_| normal(f64::NAN, 0.1)), all);
}

fn share(count: usize, runs: usize) -> Figure {
    Figure::share("share", (0..runs).map(|run| run < count))
}

/// Twice the standard error leaves a tail of 0.0228. At a chance of 90%, at most 15 of 20 has a
/// chance of 0.043 and at most 14 of 0.011. At 5%, at least 5 of 40 has 0.048 and at least 6 has 0.014.
#[test]
fn a_share_is_judged_by_its_binomial_tail() {
    let is_met = |limit: Limit, count, runs| limit.is_met_by(&share(count, runs), Size::Full);
    assert!(is_met(Limit::at_least(0.9), 15, 20) && !is_met(Limit::at_least(0.9), 14, 20));
    assert!(is_met(Limit::at_most(0.05), 5, 40) && !is_met(Limit::at_most(0.05), 6, 40));
    assert!(is_met(Limit::at_most(0.0), 0, 40) && !is_met(Limit::at_most(0.0), 1, 40));
    assert!(is_met(Limit::at_least(1.0), 40, 40) && !is_met(Limit::at_least(1.0), 39, 40));
}

/// Fifty numbers that lie 7 to either side of their mean give it a standard error of 1.
#[test]
fn a_mean_is_allowed_twice_its_standard_error() {
    let is_met = |limit: Limit, centre: f64| {
        let figure = Figure::mean("mean", [centre - 7.0, centre + 7.0].repeat(25));
        limit.is_met_by(&figure, Size::Full)
    };
    assert!(is_met(Limit::within(0.5), -2.49) && !is_met(Limit::within(0.5), -2.51));
    assert!(is_met(Limit::ZERO, 2.99) && !is_met(Limit::ZERO, 3.01));
    assert!(is_met(Limit::clearly_above(0.0), 2.01) && !is_met(Limit::clearly_above(0.0), 1.99));
}

#[test]
fn a_miss_or_a_refusal_fails_the_run() {
    let passes = |run| {
        let (name, title) = ("study", "A study");
        conduct(&[Protocol { name, title, run }], Size::Full).is_ok()
    };
    fn judge(study: &mut Study, count: usize, limit: Limit) -> Result<()> {
        study.require("case", share(count, 20), limit);
        Ok(())
    }
    assert!(passes(|study| judge(study, 19, Limit::at_least(0.9))));
    assert!(!passes(|study| judge(study, 10, Limit::at_least(0.9))));
    assert!(!passes(|_| anyhow::bail!("the estimator refuses")));
}
