//! How often each arm is best on average over the replicates, against the normal law of a difference.

use pwl_fqi::{Extras, Patients, Progress, QModel, Trial};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::{assert_near, one_stage};

#[test]
fn an_arm_is_best_as_often_as_the_normal_law_of_its_lead_says() {
    // Of 400 patients in each arm, 200 and 220 have r0, and independently a half and a quarter r1.
    let column = |of: fn(usize, usize) -> bool| {
        Vec::from_iter((0..800).map(|i| f64::from(of(i / 400, i % 400))))
    };
    let patients = Patients::numbered(800)
        .with("arm", [["A"; 400], ["B"; 400]].concat())
        .with("r0", column(|arm, i| i < [200, 220][arm]))
        .with("r1", column(|arm, i| i % 4 < [2, 1][arm]));
    for logistic in [vec![], vec!["r0".to_owned(), "r1".to_owned()]] {
        let mut plan = one_stage(QModel::per_arm(&[]));
        plan.logistic = logistic;
        let extras = Extras {
            bootstrap: Some(2000),
            ..Extras::default()
        };
        let trial = Trial::new(plan, patients.clone()).unwrap();
        let analysis = trial.analyse(extras, &Progress::default()).unwrap();
        let stage = &analysis.stages[0];
        let [a, b] = [0, 1].map(|arm| stage.arms[arm].best_in_replicates.as_ref().unwrap());
        assert_eq!(stage.compared, 800);
        for (arm, expected) in stage.arms.iter().zip([[0.5, 0.5], [0.55, 0.25]]) {
            // Firth's fit adds half a yes and half a no to each arm.
            (0..2).for_each(|k| assert_near(arm.means.as_ref().unwrap()[k], expected[k], 1e-3));
        }
        for (k, delta) in analysis.grid.iter().enumerate() {
            let (u, v) = (1.0 - delta.get(), delta.get());
            let variance = (u * u * (0.25 + 0.2475) + v * v * (0.25 + 0.1875)) / 400.0;
            let lead = (0.05 * u - 0.25 * v) / variance.sqrt();
            assert_near(b[k], Normal::standard().cdf(lead), 0.03);
            assert_near(a[k] + b[k], 1.0, 1e-12);
        }
    }
}
