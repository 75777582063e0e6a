//! Held-out survival when states are made from features, and actions from doses.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use envs::{Icu, IcuRow};
use episode_logs::{Cohort, Dose, Feature, FeatureValues, Log, Stay, Visit};
use mdp_core::{Names, Policy, Progress, RowSums};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use rewardspan_io::log::{FurtherColumns, LogOptions, read_log};
use rewardspan_io::model::OutcomeOptions;
use rewardspan_io::{Source, Table, TableOptions};
use sparse_rewards::Model;

use super::audited::{Audited, Setup};
use super::reference_data;
use super::runs::{DESIGNS, Limits, Run, claims};
use crate::bench::study::{Answers, Limit, Study, simulate};
use crate::bench::true_model::TrueModel;

/// What a cohort is made from.
#[derive(Clone)]
pub struct Stays {
    pub log: Log,
    pub features: Vec<Feature>,
    pub doses: Vec<Dose>,
}

impl Stays {
    pub fn cohort(self, states: Option<usize>) -> Result<Cohort> {
        Ok(Cohort::new(self.log, self.features, self.doses, states)?)
    }

    /// Each row gets the doses of a row that is drawn at random.
    fn with_dice_for_doses(mut self, seed: u64) -> Self {
        let (mut rng, rows) = (Pcg64::seed_from_u64(seed), self.doses[0].amounts.len());
        let drawn: Vec<usize> = (0..rows).map(|_| rng.random_range(0..rows)).collect();
        for dose in &mut self.doses {
            dose.amounts = drawn.iter().map(|&row| dose.amounts[row]).collect();
        }
        self
    }
}

fn audit(cohort: &Cohort, seed: u64) -> Result<Audited> {
    let setup = Setup {
        seed,
        ..Setup::at(0.99)
    };
    setup.audit_cohort(cohort)
}

pub fn simulated(study: &mut Study) -> Result<()> {
    let icu = Icu::new()?;
    let truth = TrueModel {
        model: Model {
            start: icu.start.clone(),
            ..Model::new(icu.mdp.clone())
        },
        clinicians: icu.clinicians.clone(),
    };
    let (logs, count, states) = study.size((40, 4000, None), (6, 500, Some(8)));
    let generate = |seed| Ok(icu.draw(count, seed)?);
    let runs = simulate(1..=logs, generate, |rows, seed| {
        let cohort = stays(&rows)?.cohort(states)?;
        let audited = audit(&cohort, seed)?;
        let truths = true_survivals(&icu, &truth, &rows, &cohort, &audited)?;
        Run::new(&audited, &truths, |within| {
            truth.survival_under(&truth.clinicians, within)
        })
    })?;
    Limits::USUAL.judge(study, "ICU", &runs);
    Ok(())
}

/// The eICU demo: how far the seed moves the answer, and the placebo test.
pub fn real(study: &mut Study) -> Result<()> {
    let table = if study.is_quick() {
        stays(&Icu::new()?.draw(500, 1)?)?
    } else if let Some(folder) = reference_data("eicu-demo") {
        read_eicu(&folder)?
    } else {
        return Ok(());
    };
    let (seeds, placebos, states) = study.size((10, 40, 50), (4, 6, 8));
    let estimate = |stays: Stays, seed| audit(&stays.cohort(Some(states))?, seed);

    // The truth is not known, and the spread over seeds does not depend on it.
    let runs = Run::of_placebos(&simulate(1..=seeds, |_| Ok(table.clone()), estimate)?)?;
    for (place, design) in DESIGNS.into_iter().enumerate() {
        let found = Answers::from_iter(runs.iter().map(|run| run.designs[place].held_out));
        let (case, width) = (
            format!("over seeds, {design}"),
            found.standard_error_over_spread(),
        );
        study.require(&case, width, Limit::at_least(2.0));
    }

    let dice = |seed| Ok(table.clone().with_dice_for_doses(seed));
    let runs = Run::of_placebos(&simulate(1..=placebos, dice, estimate)?)?;
    Limits::USUAL
        .with_bias_within(0.5)
        .judge(study, "dice", &runs);
    study.require("dice", claims(&runs), Limit::at_most(0.05));
    Ok(())
}

pub fn read_eicu(folder: &Path) -> Result<Stays> {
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
    let file = read_log(
        &table,
        &options,
        &outcomes,
        FurtherColumns::default(),
        &Progress::default(),
    )?;
    Ok(Stays {
        log: file.log,
        features: file.features,
        doses: file.doses,
    })
}

/// The simulated ICU's rows.
pub fn stays(rows: &[IcuRow]) -> Result<Stays> {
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
    Ok(Stays {
        log: Log::new(&unknown, &unknown, stays)?,
        features: features.collect(),
        doses: doses.collect(),
    })
}

/// Each design's true survival, as the mean over its folds' policies. A policy on measurements is a
/// random policy on the true states, whose chances are counted on the table's own rows. To give a
/// range of doses is to give the true levels that the clinicians gave within that range.
fn true_survivals(
    icu: &Icu,
    truth: &TrueModel,
    rows: &[IcuRow],
    cohort: &Cohort,
    audited: &Audited,
) -> Result<Vec<f64>> {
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
