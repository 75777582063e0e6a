//! The best policy within limits, on trials whose answer can be counted.

use pwl_fqi::{
    BadLimit, Decision, Error, Limit, Patients, Plan, Progress, QModel, Side, Trial, Values,
};

use crate::assert_near;

/// Four equal groups. B adds 1 to the harm and 2 to the cost in each, and 8, 4, 2 or 1 to the relief.
fn values(rewards: &[&str], limits: &[(&str, Side, f64)]) -> Result<Values, Error> {
    let column =
        |of: fn(usize, f64) -> f64| Vec::from_iter((0..800).map(|i| of(i % 4, (i / 4 % 2) as f64)));
    let patients = Patients::numbered(800)
        .with("group", column(|group, _| group as f64))
        .with("arm", column(|_, b| b))
        .with("relief", column(|group, b| b * [8.0, 4.0, 2.0, 1.0][group]))
        .with("harm", column(|_, b| b))
        .with("cost", column(|_, b| 2.0 * b));
    let limit = |&(outcome, side, value): &(&str, Side, f64)| Limit {
        outcome: outcome.into(),
        side,
        value,
    };
    let names = rewards.iter().map(|reward| reward.replace('-', "less "));
    let plan = Plan {
        factors: vec!["group".into()],
        linear: vec!["harm".into()],
        limits: limits.iter().map(limit).collect(),
        ..Plan::new(
            names,
            vec![Decision::new("arm", QModel::per_arm(&["group"]), rewards)],
        )
    };
    Trial::new(plan, patients)?.values(1, &Progress::default())
}

#[test]
fn the_policy_treats_those_who_gain_most_until_the_limit_is_reached() {
    let both = ["relief", "-harm"];
    for (rewards, limits) in [
        (&both[..], &[("HARM", Side::AtMost, 0.62)][..]),
        (&both, &[("relief", Side::AtLeast, 2.5)]),
        (
            &["relief", "-harm", "-cost"],
            &[("harm", Side::AtMost, 0.9), ("cost", Side::AtMost, 1.25)],
        ),
    ] {
        let found = values(rewards, limits).unwrap().constrained.unwrap();
        // Two groups are treated where a case of harm is worth from 2 to 4 of relief.
        let rate = found.delta.unwrap().exchange_rate().get();
        assert!((2.0..=4.0).contains(&rate), "{found:?}");
        for (own, expected) in found.outcomes.iter().zip([3.0, 0.5, 1.0]) {
            assert_near(own.total.estimate.unwrap(), expected, 1e-9);
        }
    }
}

#[test]
fn a_limit_that_no_policy_meets_gives_no_policy_and_no_figures() {
    let values = values(&["relief", "-harm"], &[("relief", Side::AtLeast, 3.8)]).unwrap();
    let found = values.constrained.unwrap();
    assert!(found.delta.is_none() && found.fixed_within.is_empty());
    assert!(
        found
            .outcomes
            .iter()
            .all(|own| own.total.estimate.is_none())
    );
    // Treating everybody gives 3.75.
    assert!(found.nearest.unwrap().exchange_rate().get() <= 1.0);
}

#[test]
fn limits_that_cannot_choose_a_policy_are_refused() {
    let refusal = |rewards: &[&str], limits: &[_]| match values(rewards, limits) {
        Err(Error::BadLimit(cause)) => cause,
        other => panic!("{other:?}"),
    };
    let (both, harm) = (["relief", "-harm"], ("harm", Side::AtMost, 0.5));
    assert!(matches!(
        refusal(&both, &[("-harm", Side::AtMost, 0.5)]),
        BadLimit::Unknown { .. }
    ));
    assert!(matches!(
        refusal(&both, &[("harm", Side::AtMost, 1.0)]),
        BadLimit::OutOfBounds { .. }
    ));
    assert!(matches!(
        refusal(&both, &[harm, ("harm", Side::AtLeast, 0.6)]),
        BadLimit::Contradictory(_)
    ));
    assert_eq!(
        refusal(&both, &[harm, ("relief", Side::AtLeast, 1.0)]),
        BadLimit::NoObjective
    );
    assert_eq!(
        refusal(&["relief", "-harm", "-cost"], &[harm]),
        BadLimit::SeveralObjectives(vec!["relief".into(), "cost".into()])
    );
}
