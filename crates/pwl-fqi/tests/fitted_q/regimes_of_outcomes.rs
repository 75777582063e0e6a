//! Regimes' values and effects on one outcome and on several, against fits of just two.

use pwl_fqi::{Analysis, Decision, Estimate, Extras, Patients, Plan, Progress, QModel, Trial};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use crate::assert_near;

const WORTH: f64 = 0.3;

/// Two stages. The column `sum` is `a + WORTH·c`.
fn patients() -> Patients {
    let (draws, mut patients) = (&mut Pcg64::seed_from_u64(1), Patients::numbered(200));
    for _ in 0..2 {
        let patient = |_| {
            let [x, coin, e0, e1, e2] = [(); 5].map(|()| draws.random_range(-1.0..1.0_f64));
            let arm = f64::from(coin > 0.0);
            let [a, b, c] = [
                arm * (0.5 + x) + e0,
                e0 + e1 - 0.8 * arm,
                3.0 * (arm + e1 + e2),
            ];
            [x, arm, a, b, c, a + WORTH * c]
        };
        let rows = Vec::from_iter((0..200).map(patient));
        let column = |(j, name): (usize, &str)| {
            (
                name.to_owned(),
                Vec::from_iter(rows.iter().map(|row| row[j])).into(),
            )
        };
        let columns = ["x", "arm", "a", "b", "c", "sum"]
            .into_iter()
            .enumerate()
            .map(column);
        patients = patients.with_stage(vec![true; 200], columns);
    }
    patients
}

fn analyse(rewards: &[&str], values: bool, change: impl Fn(&mut Plan)) -> Analysis {
    let mut plan = Plan::new(
        rewards,
        vec![Decision::new("arm", QModel::per_arm(&["x"]), rewards); 2],
    );
    change(&mut plan);
    let extras = Extras {
        values,
        bootstrap: Some(0),
        ..Extras::default()
    };
    Trial::new(plan, patients())
        .unwrap()
        .analyse(extras, &Progress::default())
        .unwrap()
}

/// They may differ by this share of a standard error.
#[track_caller]
fn assert_alike(found: &Estimate, expected: &Estimate, share: f64) {
    let tolerance = share * expected.standard_error.unwrap();
    assert_near(found.low.unwrap(), expected.low.unwrap(), tolerance);
    assert_near(found.high.unwrap(), expected.high.unwrap(), tolerance);
}

#[test]
fn a_further_outcome_counts_as_if_it_were_added_to_the_first_at_its_worth() {
    // With values, the two fits may end after different numbers of deals.
    for (values, share) in [(false, 1e-9), (true, 0.1)] {
        let three = analyse(&["a", "b", "c"], values, |plan| {
            plan.worths = vec![("c".into(), WORTH)]
        });
        let two = analyse(&["sum", "b"], values, |_| ());
        for (found, expected) in three.benefit_risk.iter().zip(&two.benefit_risk) {
            assert_eq!(found.effects.len(), 3);
            let [found_rate, rate] = [found, expected].map(|own| own.break_even.unwrap().low);
            assert_near(found_rate, rate, share);
            for rate in [0.0, 2.0] {
                assert_alike(
                    &found.net_benefit(rate).unwrap(),
                    &expected.net_benefit(rate).unwrap(),
                    share,
                );
            }
        }
        if let Some((three, two)) = three.values.zip(two.values) {
            let [found, expected] =
                [three, two].map(|all| all.policies[0].versus_best_fixed.clone().unwrap());
            assert_alike(&found.gain, &expected.gain, 0.25);
        }
    }
}

#[test]
fn one_outcome_has_one_policy_and_no_rate_and_a_reported_one_changes_nothing() {
    let one = analyse(&["a"], true, |plan| plan.also_report("b"));
    let two = analyse(&["a", "b"], true, |_| ());
    for (found, expected) in one.benefit_risk.iter().zip(&two.benefit_risk) {
        assert!(found.break_even.is_none() && found.net_benefit(1.0).is_none());
        (0..2).for_each(|k| {
            assert_alike(
                &found.effects[k].difference,
                &expected.effects[k].difference,
                0.1,
            )
        });
    }
    let [one, two] = [one, two].map(|analysis| analysis.values.unwrap().policies);
    assert_eq!(one.len(), 1);
    (0..2).for_each(|k| assert_alike(&one[0].outcomes[k], &two[0].outcomes[k], 0.25));
}
