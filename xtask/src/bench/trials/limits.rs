//! Coverage of the totals of the best policy within a limit.
//!
//! At each stage a patient has a new `x`, uniform from −1 to 1, and gets arm A or B at random. B adds
//! `benefit·(1 + x)` to their relief and `harm` to their side effects, whose mean is otherwise 0. The
//! truth is what the policy that the fit gives, at the δ that it gives, would achieve.

use anyhow::{Context, Result};
use pwl_fqi::{
    Column, Decision, Delta, Extras, FittedModel, Patients, Plan, Progress, QModel, Side, StageId,
    Trial,
};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::simulation::{IRREGULAR, randomised};
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, simulate};

const PATIENTS: usize = 1000;
/// The values of `x` over which a policy's true totals are averaged.
const GRID: usize = 400;

#[derive(Clone, Copy)]
struct Design {
    stages: usize,
    benefit: f64,
    harm: f64,
    /// Without `x` in the fit, a policy treats everybody or nobody.
    features: &'static [&'static str],
    /// The most that the side effects may be.
    limit: f64,
}

impl Design {
    fn trial(self, seed: u64) -> Result<Trial> {
        let (draws, mut patients) = (
            &mut Pcg64::seed_from_u64(!seed),
            Patients::numbered(PATIENTS),
        );
        for _ in 0..self.stages {
            let patient = |_| {
                let (x, b) = (
                    draws.random_range(-1.0..1.0),
                    f64::from(draws.random::<bool>()),
                );
                let [e0, e1] = [(); 2].map(|()| draws.sample::<f64, _>(StandardNormal));
                [
                    x,
                    b,
                    b * self.benefit * (1.0 + x) + e0,
                    b * self.harm + 0.5 * e0 + e1,
                ]
            };
            let rows = Vec::from_iter((0..PATIENTS).map(patient));
            let column = |(j, name): (usize, &str)| {
                (
                    name.to_owned(),
                    Column::from(Vec::from_iter(rows.iter().map(|row| row[j]))),
                )
            };
            let columns = ["x", "b", "relief", "harm"]
                .into_iter()
                .enumerate()
                .map(column);
            patients = patients.with_stage(vec![true; PATIENTS], columns);
        }
        let decision = Decision::new("b", QModel::per_arm(self.features), ["relief", "-harm"]);
        let plan = Plan {
            limits: vec![pwl_fqi::Limit {
                outcome: "harm".into(),
                side: Side::AtMost,
                value: self.limit,
            }],
            ..Plan::new(["relief", "less harm"], vec![decision; self.stages])
        };
        Ok(Trial::new(randomised(plan), patients)?)
    }

    /// The true relief and side effects under a model's policy.
    fn totals(self, model: &FittedModel, delta: Delta) -> Result<[f64; 2]> {
        let xs = Vec::from_iter((0..GRID).map(|place| (2 * place + 1) as f64 / GRID as f64 - 1.0));
        let (grid, mut totals) = (Patients::numbered(GRID).with("x", xs.clone()), [0.0; 2]);
        for t in 0..self.stages {
            let predictor = model.predict(&grid, StageId::at(t))?;
            for (place, x) in xs.iter().enumerate() {
                if predictor.q(place, "1", delta) > predictor.q(place, "0", delta) {
                    totals = [totals[0] + self.benefit * (1.0 + x), totals[1] + self.harm];
                }
            }
        }
        Ok(totals.map(|total| total / GRID as f64))
    }

    /// The two totals, unless no policy is found.
    fn estimate(self, trial: Trial, seed: u64) -> Result<Option<[Answer; 2]>> {
        let extras = Extras {
            bootstrap: Some(0),
            seed,
            ..Extras::default()
        };
        let analysis = trial.analyse(extras, &Progress::default())?;
        let found = analysis
            .values
            .and_then(|values| values.constrained)
            .context("no limit")?;
        let truth = found
            .delta
            .map(|delta| self.totals(&analysis.model, delta))
            .transpose()?;
        Ok(truth.map(|truth| [0, 1].map(|k| Answer::new(&found.outcomes[k].total, truth[k]))))
    }
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    let binds = Design {
        stages: 1,
        benefit: 0.8,
        harm: 1.0,
        features: &["x"],
        limit: 0.5,
    };
    let (trials, few) = study.size((250, 50), (6, 6));
    let runs = |design: Design, trials: u64| {
        simulate(
            0..trials,
            |seed| design.trial(seed),
            |trial, seed| design.estimate(trial, seed),
        )
    };
    for (case, design) in [
        ("binds", binds),
        (
            "binds, two stages",
            Design {
                stages: 2,
                limit: 1.0,
                ..binds
            },
        ),
        (
            "all or none, at the limit",
            Design {
                features: &[],
                limit: 1.0,
                ..binds
            },
        ),
        (
            "all or none, halfway",
            Design {
                features: &[],
                ..binds
            },
        ),
        (
            "placebo",
            Design {
                benefit: 0.0,
                harm: 0.0,
                ..binds
            },
        ),
    ] {
        let runs = runs(design, trials)?;
        for (k, outcome) in ["relief", "side effects"].into_iter().enumerate() {
            let withheld = Answer::point(None, f64::NAN);
            let found =
                Answers::from_iter(runs.iter().map(|run| run.map_or(withheld, |run| run[k])));
            study.describe(&format!("{case}: {outcome}"), &found);
            study.require(&format!("{case}: {outcome}"), found.coverage(), IRREGULAR);
        }
        let excess = runs
            .iter()
            .flatten()
            .map(|[_, harm]| harm.truth - design.limit);
        study.note(
            case,
            Figure::mean("true side effects less the limit", excess),
        );
    }
    let impossible = runs(
        Design {
            limit: -0.3,
            ..binds
        },
        few,
    )?;
    let refused = Figure::share("no policy", impossible.iter().map(Option::is_none));
    study.require("out of reach", refused, Limit::at_least(0.99));
    Ok(())
}
