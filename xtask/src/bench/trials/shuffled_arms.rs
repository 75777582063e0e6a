//! The placebo test of the values of regimes: arms are dealt out again, so no policy gains.

use anyhow::Result;
use envs::trials::LongTrial;
use pwl_fqi::{Column, Delta, Labels, Patients, Progress, Question, Trial, ValueOptions};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::StageArrays;
use super::simulation::{FALSE_CLAIMS, IRREGULAR, randomised};
use crate::bench::study::{Answer, Answers, Limit, Study, mean, simulate};

const DESIGN: LongTrial = LongTrial {
    patients: 600,
    stages: 2,
    arms: 2,
    features: 3,
};

pub(super) fn run(study: &mut Study) -> Result<()> {
    let progress = &Progress::default();
    let generate = |seed| shuffled(&DESIGN, seed);
    let runs = simulate(0..study.size(1000, 8), generate, |patients, seed| {
        let trial = Trial::new(randomised(DESIGN.plan()), patients.clone())?;
        let options = ValueOptions {
            seed,
            steps: 1,
            ..ValueOptions::default()
        };
        let values = trial.evaluate(options, progress)?;
        let question = Question {
            stage: Some(1),
            delta: Some(Delta::ZERO),
        };
        let advice = trial.fit(progress)?.advise(&patients, question, progress)?;
        let best = advice
            .patients()
            .filter_map(|answer| answer.q?.into_values().flatten().reduce(f64::max));
        let observed = values.observed[0].estimate;
        Ok([
            Answer::new(&values.policies[0].gains[0], 0.0),
            Answer::point(observed.map(|observed| mean(best) - observed), 0.0),
        ])
    })?;
    let [held_out, fitted] = [0, 1].map(|k| Answers::from_iter(runs.iter().map(|run| run[k])));
    study.describe("cross-fitted", &held_out);
    study.describe("mean fitted best Q", &fitted);
    study.require("cross-fitted", held_out.mean_error(), Limit::ZERO);
    study.require("cross-fitted", held_out.coverage(), IRREGULAR);
    study.require("cross-fitted", held_out.claims(), FALSE_CLAIMS);
    Ok(())
}

/// The same trial with each stage's arms dealt out again, so that they do nothing.
fn shuffled(design: &LongTrial, seed: u64) -> Result<Patients> {
    let (original, draws) = (design.generate(seed)?, &mut Pcg64::seed_from_u64(!seed));
    let mut patients = Patients::numbered(design.patients);
    for mut stage in StageArrays::of(design, &original)? {
        stage.arms.shuffle(draws);
        let arms: Labels = stage.arms.iter().map(|arm| Some(arm.to_string())).collect();
        let names = design
            .feature_names()
            .into_iter()
            .chain(LongTrial::OUTCOMES.map(String::from));
        let numbers = stage
            .features
            .iter()
            .chain(&stage.rewards)
            .map(|column| Column::from(column.to_vec()));
        let columns = names
            .zip(numbers)
            .chain([("action".to_owned(), arms.into())]);
        patients = patients.with_stage(vec![true; design.patients], columns);
    }
    Ok(patients)
}
