//! Coverage in simulated trials that randomise clusters of unequal size.
//!
//! A cluster has from 4 to 36 patients, and half of the clusters get arm B at each stage. A patient
//! has a new normal `x` at each stage. Each outcome is `x`, plus the cluster's own level and slope,
//! plus noise, plus what B adds. A sixth of the variance that `x` leaves is the clusters' levels.

use anyhow::{Context, Result};
use pwl_fqi::{
    Column, Decision, Delta, Patients, Plan, Progress, QModel, Question, Trial, ValueOptions,
};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use super::simulation::{FALSE_CLAIMS, IRREGULAR, REGULAR, analyse, randomised};
use crate::bench::study::{Answer, Answers, Figure, Study, simulate};

/// What B adds to both outcomes at each stage, whatever `x` is.
const GAIN: f64 = 0.5;

fn trial(clusters: usize, stages: usize, seed: u64) -> Result<Trial> {
    let draws = &mut Pcg64::seed_from_u64(!seed);
    let sizes = Vec::from_iter((0..clusters).map(|_| draws.random_range(4..=36)));
    let of_patient =
        Vec::from_iter((0..clusters).flat_map(|cluster| vec![cluster; sizes[cluster]]));
    let mut normal =
        |count: usize| -> Vec<f64> { (0..count).map(|_| draws.sample(StandardNormal)).collect() };
    let levels = [(); 2].map(|()| [normal(clusters), normal(clusters)]);
    let mut patients = Patients::numbered(of_patient.len());
    for stage in 0..stages {
        let x = normal(of_patient.len());
        let gets_b = |cluster: usize| cluster >> stage & 1 == 1;
        let [y, z] = levels.each_ref().map(|[level, slope]| {
            let rows = of_patient.iter().zip(&x).zip(normal(x.len()));
            Vec::from_iter(rows.map(|((&g, x), noise)| {
                x + 0.45 * level[g] + 0.15 * slope[g] * x + noise + GAIN * f64::from(gets_b(g))
            }))
        });
        let arms = of_patient
            .iter()
            .map(|&g| ["A", "B"][usize::from(gets_b(g))]);
        let columns: [(&str, Column); 5] = [
            (
                "cluster",
                Vec::from_iter(of_patient.iter().map(|&g| g as f64)).into(),
            ),
            ("arm", Vec::from_iter(arms).into()),
            ("x", x.into()),
            ("y", y.into()),
            ("z", z.into()),
        ];
        let columns = columns.map(|(name, column)| (name.to_owned(), column));
        patients = patients.with_stage(vec![true; of_patient.len()], columns);
    }
    let decision = Decision::new("arm", QModel::per_arm(&["x"]), ["y", "z"]);
    let plan = Plan {
        cluster: Some("cluster".into()),
        ..Plan::new(["y", "z"], vec![decision; stages])
    };
    Ok(Trial::new(randomised(plan), patients)?)
}

/// Each estimate with its name and whether it is of the last stage, and the last stage's test.
type Found = (Vec<(String, bool, Answer)>, Option<bool>);

fn estimate(trial: Trial, seed: u64) -> Result<Found> {
    let (delta, progress) = (Delta::clamped(0.3), Progress::default());
    let options = ValueOptions {
        seed,
        steps: 1,
        ..ValueOptions::default()
    };
    let values = trial.evaluate(options, &progress)?;
    let analysis = analyse(trial, delta, seed)?;
    let (stages, mut found) = (analysis.stages.len(), Vec::new());
    let patient = Patients::numbered(1).with("x", vec![1.0]);
    let advice = analysis.model.advise(
        &patient,
        Question {
            stage: None,
            delta: Some(delta),
        },
        &progress,
    )?;
    for (stage, answer) in analysis.stages.iter().zip(advice.patients()) {
        let contrasts = answer.contrasts.context("no contrast")?;
        for (name, estimate, truth) in [
            ("intercept", &stage.effects[0].size, GAIN),
            ("slope", &stage.effects[1].size, 0.0),
            ("a patient's contrast", contrasts[0].difference, -GAIN),
        ] {
            let is_last = stage.stage.number() == stages;
            found.push((
                format!("stage {}, {name}", stage.stage),
                is_last,
                Answer::new(estimate, truth),
            ));
        }
    }
    let [all_b, all_a] = ["B", "A"].map(|arm| vec![arm; stages].join(", "));
    let truth = GAIN * stages as f64;
    let average = analysis.benefit_risk.iter().find(|it| it.action == all_b);
    let average = &average.context("no average effect")?.effects[0].difference;
    found.push((
        "average effect".to_owned(),
        true,
        Answer::new(average, truth),
    ));
    let difference = values.difference(&all_b, &all_a);
    let difference = difference.context("no difference between regimes")?;
    found.push((
        "fixed − fixed".to_owned(),
        true,
        Answer::new(&difference.outcomes[0], truth),
    ));
    let test = analysis.stages[stages - 1].heterogeneity.as_ref();
    Ok((found, test.map(|test| test.p < 0.05)))
}

pub(super) fn run(study: &mut Study) -> Result<()> {
    let trials = study.size(400, 8);
    for (stages, &clusters) in [1, 2]
        .into_iter()
        .flat_map(|stages| [12, 30, 100].iter().map(move |g| (stages, g)))
    {
        if study.is_quick() && clusters != 30 {
            continue;
        }
        let case = format!(
            "{clusters} clusters, {}",
            ["one stage", "two stages"][stages - 1]
        );
        let runs = simulate(0..trials, |seed| trial(clusters, stages, seed), estimate)?;
        for (k, (name, is_last, _)) in runs[0].0.iter().enumerate() {
            let found = Answers::from_iter(runs.iter().map(|(answers, _)| answers[k].2));
            let limit = if *is_last && clusters >= 30 {
                REGULAR
            } else {
                IRREGULAR
            };
            study.describe(&format!("{case}: {name}"), &found);
            study.require(&format!("{case}: {name}"), found.coverage(), limit);
        }
        let rejects = Figure::share("false heterogeneity", runs.iter().filter_map(|run| run.1));
        study.require(&case, rejects, FALSE_CLAIMS);
    }
    Ok(())
}
