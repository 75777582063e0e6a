//! Held-out survival when states are made from features, and actions from doses.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use envs::{Icu, IcuRow};
use episode_logs::{Cohort, Dose, Feature, FeatureValues, Log, Stay, Visit};
use mdp_core::{Names, Policy, Progress, RowSums};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rewardspan_io::log::{FurtherColumns, LogFile, LogOptions, read_log};
use rewardspan_io::model::OutcomeOptions;
use rewardspan_io::{Source, Table, TableOptions};
use sparse_rewards::Model;

use super::audited::{Audited, DESIGNS, Report, Run, Runs, Setup, mean, standard_deviation};
use super::placebo::with_the_clinicians_as_truth;
use super::simulator::reference_data;
use crate::bench::true_model::TrueModel;
use crate::bench::{Bench, Target};

const GAMMA: f64 = 0.99;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (mut report, icu, stays) = (Report::new(), Icu::new()?, bench.size(4000, 1000));
    let runs = Runs::new(bench.size(40, 1), |seed| simulated(&icu, stays, seed))?;
    report.add("the simulated ICU", &runs)?;
    bench.judge(
        "the simulated ICU: share of intervals that cover",
        runs.coverage(),
        Target::AtLeast(0.9),
    );
    if let Some(folder) = reference_data(bench, "eicu-demo") {
        real(bench, &read_eicu(&folder)?, &mut report)?;
    }
    report.show(bench, "Held-out survival in learned states");
    Ok(())
}

/// The eICU demo: how far the seed moves the answer, and the placebo test.
fn real(bench: &mut Bench, file: &LogFile, report: &mut Report) -> Result<()> {
    let audit = |doses, seed| {
        let cohort = Cohort::new(file.log.clone(), file.features.clone(), doses, Some(50))?;
        Ok(Setup {
            seed,
            ..Setup::at(GAMMA)
        }
        .audit_cohort(&cohort)?
        .with_truths(Vec::new()))
    };
    let seeds = Runs::new(10, |seed| audit(file.doses.clone(), seed))?;
    report.add_counts("eICU, ten seeds", &seeds);
    for (design, name) in DESIGNS.into_iter().enumerate() {
        let found = || seeds.0.iter().map(|run| &run.held_out[design]);
        let spread = standard_deviation(&Vec::from_iter(
            found().filter_map(|found| found.p_survival),
        ));
        let error = mean(found().filter_map(|found| found.standard_error));
        bench.judge(
            format!("eICU, {name}: SD over seeds, over the standard error"),
            spread / error,
            Target::AtMost(0.5),
        );
    }

    // Each row gets the doses of a row that is drawn at random.
    let dice = |seed| {
        let (mut rng, rows) = (Pcg64::seed_from_u64(seed), file.doses[0].amounts.len());
        let drawn: Vec<usize> = (0..rows).map(|_| rng.random_range(0..rows)).collect();
        let redrawn = |dose: &Dose| Dose {
            amounts: drawn.iter().map(|&row| dose.amounts[row]).collect(),
            ..dose.clone()
        };
        audit(file.doses.iter().map(redrawn).collect(), seed)
    };
    let runs = with_the_clinicians_as_truth(Runs::new(40, dice)?);
    report.add("eICU, dice for doses", &runs)?;
    bench.judge(
        "eICU, dice: mean error, in points",
        runs.mean_error(),
        Target::AtMost(0.5),
    );
    bench.judge(
        "eICU, dice: runs with a design above the clinicians",
        runs.count(|run| run.is_above_clinicians),
        Target::AtMost(3.0),
    );
    Ok(())
}

fn read_eicu(folder: &Path) -> Result<LogFile> {
    let list = |names: &str| names.split(',').map(str::to_owned).collect();
    let options = LogOptions {
        id: Some("icustayid".into()),
        step: Some("bloc".into()),
        patient: Some("uniquepid".into()),
        outcome: Some("died".into()),
        features: list("noninvasivemean,output_4hourly,age,motor,creatinine,bun,heartrate"),
        doses: list("input_4hourly,max_dose_vaso"),
        ..LogOptions::default()
    };
    let outcomes = OutcomeOptions {
        survival: list("0"),
        death: list("1"),
    };
    let table = TableOptions {
        na: list("-1"),
        ..TableOptions::default()
    };
    let table = Table::open(
        &Source::open(&folder.join("stays.csv.gz"))?,
        &table,
        &options.expected_columns(),
    )?;
    Ok(read_log(
        &table,
        &options,
        &outcomes,
        FurtherColumns::default(),
        &Progress::default(),
    )?)
}

fn simulated(icu: &Icu, stays: usize, seed: u64) -> Result<Run> {
    let rows = icu.draw(stays, seed)?;
    let cohort = cohort(&rows)?;
    let audited = Setup {
        seed,
        ..Setup::at(GAMMA)
    }
    .audit_cohort(&cohort)?;
    let truths = true_survivals(icu, &rows, &cohort, &audited)?;
    Ok(audited.with_truths(truths))
}

fn cohort(rows: &[IcuRow]) -> Result<Cohort> {
    let stays = || rows.chunk_by(|a, b| a.stay == b.stay);
    let (ids, unknown): (Names, _) = (
        stays().map(|rows| rows[0].stay.to_string()).collect(),
        Names::from_iter(["unknown"]),
    );
    let visits = vec![
        Visit {
            state: 0,
            action: 0
        };
        rows.len()
    ];
    let stays = ids.iter().zip(stays()).map(|(id, rows)| Stay {
        id,
        patient: id,
        visits: &visits[..rows.len()],
        outcome: rows[rows.len() - 1].outcome,
    });
    let features = Icu::FEATURES.iter().enumerate().map(|(i, &name)| Feature {
        name: name.to_owned(),
        values: FeatureValues::Numbers(rows.iter().map(|row| row.features[i]).collect()),
    });
    let doses = Icu::DOSES.iter().enumerate().map(|(i, &name)| Dose {
        name: name.to_owned(),
        amounts: rows.iter().map(|row| row.doses[i]).collect(),
        cut_points: None,
    });
    Ok(Cohort::new(
        Log::new(&unknown, &unknown, stays)?,
        features.collect(),
        doses.collect(),
        None,
    )?)
}

/// Each design's true survival, as the mean over its folds' policies. A policy on measurements is a
/// random policy on the true states, whose chances are counted on the table's own rows. To give a
/// range of doses is to give the true levels that the clinicians gave within that range.
fn true_survivals(
    icu: &Icu,
    rows: &[IcuRow],
    cohort: &Cohort,
    audited: &Audited,
) -> Result<Vec<f64>> {
    let truth = TrueModel {
        model: Model {
            start: icu.start.clone(),
            ..Model::new(icu.mdp.clone())
        },
        clinicians: icu.clinicians.clone(),
    };
    let (designs, folds) = (
        &audited.found.held_out.designs,
        &audited.found.fold_discretisations,
    );
    let (mut truths, actions) = (vec![0.0; designs.len()], icu.mdp.action_names().len());
    for (fold, learned) in folds.iter().enumerate() {
        let log = cohort.apply(learned);
        let visits = || log.stays().flat_map(|stay| stay.visits).zip(rows);
        let mut levels: HashMap<(Option<usize>, u32), Vec<f64>> = HashMap::new();
        for (visit, row) in visits() {
            for state in [Some(row.state.index()), None] {
                levels
                    .entry((state, visit.action))
                    .or_insert_with(|| vec![0.0; actions])[row.action] += 1.0;
            }
        }
        for (sum, design) in truths.iter_mut().zip(designs) {
            let mut rows_by_choice: HashMap<(usize, Option<u32>), f64> = HashMap::new();
            for (visit, row) in visits() {
                *rows_by_choice
                    .entry((
                        row.state.index(),
                        design.fold_policies[fold][visit.state as usize],
                    ))
                    .or_default() += 1.0;
            }
            let mut chances = vec![0.0; icu.mdp.pair_count()];
            for ((state, choice), count) in rows_by_choice {
                let pairs = icu.mdp.pairs(mdp_core::StateId::new(state));
                let given = match choice {
                    Some(action) => levels
                        .get(&(Some(state), action))
                        .unwrap_or(&levels[&(None, action)])
                        .clone(),
                    None => pairs
                        .clone()
                        .map(|pair| icu.clinicians.probability(pair))
                        .collect(),
                };
                let total: f64 = given.iter().sum();
                pairs
                    .zip(&given)
                    .for_each(|(pair, share)| chances[pair.index()] += count * share / total);
            }
            let policy = Policy::new(&icu.mdp, chances, RowSums::Normalize)?;
            *sum += truth.survival_under(&policy, design.survival.within)? / folds.len() as f64;
        }
    }
    Ok(truths)
}
