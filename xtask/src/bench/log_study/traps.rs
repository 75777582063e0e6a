//! Logs from the sepsis simulator of Oberst and Sontag (2019), which has traps.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;
use episode_logs::{Log, Stay, Visit};
use mdp_core::{MdpBuilder, NameIndex, Outcome, Progress, RowSums};
use rewardspan_io::model::{ReadOptions, read_edge_list, read_policy, read_start};
use rewardspan_io::{Kind, Source, Table, TableOptions};
use sparse_rewards::Model;

use super::audited::Setup;
use super::known_models::runs;
use super::reference_data;
use super::runs::{COVERAGE, Limits, Run, failed_markov_tests, traps};
use crate::bench::study::{Answers, Figure, Limit, Study, simulate};
use crate::bench::true_model::TrueModel;

const CUT: usize = 20;

/// Each state's name as it is seen without a part of it, which leaves states that are not Markov.
type Coarse = HashMap<String, String>;

pub fn run(study: &mut Study) -> Result<()> {
    let (truth, coarse) = if study.is_quick() {
        ward_with_a_trap()?
    } else if let Some(folder) = reference_data("sepsis-simulator") {
        (read(&folder)?, read_coarse_states(&folder)?)
    } else {
        return Ok(());
    };
    let ((logs, stays), setup) = (study.size((20, 10_000), (10, 2000)), Setup::at(0.99));

    let (case, full) = ("cut at 20", runs(&truth, logs, [stays, CUT], setup)?);
    Limits::USUAL.judge(study, case, &full);
    study.require(case, traps(&full), Limit::at_least(1.0));
    study.require(case, failed_markov_tests(&full), Limit::at_most(0.1));
    let is_flattered = |run: &Run| {
        let death_only = &run.designs[1];
        [death_only.in_sample, death_only.held_out].map(|found| found.estimate > Some(35.0))
    };
    let flattered = full.iter().map(|run| is_flattered(run).contains(&true));
    let flattered = Figure::share("death-only over 35", flattered);
    study.require(case, flattered, Limit::at_most(0.0));

    let within = Setup {
        horizon: NonZeroUsize::new(CUT),
        ..setup
    };
    let generate = |seed| truth.log(stays, CUT, seed);
    let clinicians = simulate(1..=logs, generate, |log, _| {
        let survival = |within| truth.survival_under(&truth.clinicians, within);
        Ok(Run::new(&within.audit(&log)?, &[], survival)?.clinicians)
    })?;
    let (case, clinicians) = ("clinicians within 20", Answers(clinicians));
    study.describe(case, &clinicians);
    study.require(case, clinicians.coverage(), COVERAGE);

    let failures = simulate(1..=logs, generate, |log, _| {
        let audited = setup.audit(&coarsened(&log, &coarse)?)?;
        Ok(audited.found.markov_test.fails())
    })?;
    let failures = Figure::share("states fail", failures);
    study.require("coarse states", failures, Limit::at_least(0.9));
    Ok(())
}

/// Sedation parks a patient for ever, or leaves them as they are. Under treatment a steady patient
/// mostly keeps their level of risk, and a restless one mostly changes it. The coarse states are
/// those levels.
fn ward_with_a_trap() -> Result<(TrueModel, Coarse)> {
    let mut ward = MdpBuilder::new();
    let [treat, sedate] = ["treat", "sedate"].map(|name| ward.action(name));
    let [home, dead] = [Outcome::Survival, Outcome::Death].map(|end| ward.outcome(end.name(), end));
    let parked = ward.state("parked");
    let mut coarse = Coarse::from([("parked".into(), "parked".into())]);
    for (kind, keeps) in [("steady", 0.75), ("restless", 0.05)] {
        let [low, high] = ["low", "high"].map(|level| {
            coarse.insert(format!("{kind} {level}"), level.into());
            ward.state(&format!("{kind} {level}"))
        });
        for (here, other, risk) in [(low, high, 0.01), (high, low, 0.15)] {
            for (action, next, chance) in [
                (treat, here, keeps),
                (treat, other, 0.8 - keeps),
                (treat, home, 0.2 - risk),
                (treat, dead, risk),
                (sedate, here, 0.9),
                (sedate, parked, 0.1),
            ] {
                ward.transition(here, action, next, chance);
            }
        }
    }
    ward.transition(parked, sedate, parked, 1.0);
    let model = Model::new(ward.build(RowSums::Check)?);
    Ok((TrueModel::of(model), coarse))
}

fn read(folder: &Path) -> Result<TrueModel> {
    let (options, progress) = (TableOptions::default(), Progress::default());
    let source = |name| Source::open(&folder.join(name));
    let table = Table::open(&source("model.csv.gz")?, &options, &[])?;
    let mut file = read_edge_list(&table, &ReadOptions::default(), &[], &progress)?;
    file.model.start = read_start(
        &source("initial.csv")?,
        &options,
        &file,
        RowSums::Check,
        &progress,
    )?;
    let clinicians = read_policy(
        &source("clinicians.csv")?,
        &options,
        &file,
        RowSums::Check,
        &progress,
    )?;
    Ok(TrueModel {
        model: file.model,
        clinicians,
    })
}

/// Each state as it is seen without glucose and diabetes.
fn read_coarse_states(folder: &Path) -> Result<Coarse> {
    let table = Table::open(
        &Source::open(&folder.join("coarse_states.csv"))?,
        &TableOptions::default(),
        &[],
    )?;
    let columns = table.columns(["state", "without_glucose_and_diabetes"])?;
    let mut data = table.read(
        &columns.map(|column| (column, Kind::Ids)),
        &Progress::default(),
    )?;
    let [full, coarse] = columns.map(|column| data.take_labels(column));
    Ok((0..data.rows())
        .filter_map(|row| Some((full.get(row)?.to_owned(), coarse.get(row)?.to_owned())))
        .collect())
}

fn coarsened(log: &Log, coarse: &Coarse) -> Result<Log> {
    let mut names = NameIndex::default();
    let codes: Vec<u32> = log
        .states()
        .iter()
        .map(|state| names.number(&coarse[state]))
        .collect();
    let recoded = |visit: &Visit| Visit {
        state: codes[visit.state as usize],
        ..*visit
    };
    let visits: Vec<Vec<Visit>> = log
        .stays()
        .map(|stay| stay.visits.iter().map(recoded).collect())
        .collect();
    let stays = log
        .stays()
        .zip(&visits)
        .map(|(stay, visits)| Stay { visits, ..stay });
    Ok(Log::new(names.names(), log.actions(), stays)?)
}
