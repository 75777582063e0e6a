//! Logs from the sepsis simulator of Oberst and Sontag (2019), which has traps.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use episode_logs::{Log, Stay, Visit};
use mdp_core::{NameIndex, Progress, RowSums};
use rewardspan_io::model::{ReadOptions, read_edge_list, read_policy, read_start};
use rewardspan_io::{Kind, Source, Table, TableOptions};

use super::audited::{Report, Runs, Setup, covers};
use crate::bench::true_model::TrueModel;
use crate::bench::{Bench, Target};

const LOGS: u64 = 20;
const STAYS: usize = 10_000;
const CUT: usize = 20;

/// A folder of reference data beside the checkout, or `None` with a message if it is not there.
pub fn reference_data(bench: &Bench, name: &str) -> Option<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/data")
        .join(name);
    if !bench.smoke && !folder.is_dir() {
        eprintln!("Skipping the logs that need ../shared/data/{name}, which is not there.");
    }
    (!bench.smoke && folder.is_dir()).then_some(folder)
}

pub fn run(bench: &mut Bench, report: &mut Report) -> Result<()> {
    let Some(folder) = reference_data(bench, "sepsis-simulator") else {
        return Ok(());
    };
    let (truth, coarse, setup) = (
        read(&folder)?,
        read_coarse_states(&folder)?,
        Setup::at(0.99),
    );
    let log = |seed| truth.log(STAYS, CUT, seed);
    let full = Runs::new(LOGS, |seed| {
        let log = log(seed)?;
        setup.audit(&log)?.against(&log, &truth)
    })?;
    report.add("the simulator, cut at 20", &full)?;
    let within = Setup {
        horizon: NonZeroUsize::new(CUT),
        ..setup
    };
    let within = Runs::new(LOGS, |seed| {
        Ok(within.audit(&log(seed)?)?.with_truths(Vec::new()))
    })?;
    let coarse = Runs::new(LOGS, |seed| {
        Ok(setup
            .audit(&coarsened(&log(seed)?, &coarse)?)?
            .with_truths(Vec::new()))
    })?;
    report.add_counts("the same, in coarse states", &coarse);

    let clinicians = truth.survival_under(&truth.clinicians, Some(CUT))?;
    let death_only = full
        .0
        .iter()
        .flat_map(|run| [Some(run.in_sample[1]), run.held_out[1].p_survival]);
    let mut judge =
        |what: &str, figure, target| bench.judge(format!("the simulator: {what}"), figure, target);
    judge(
        "logs in which absorption fails",
        full.count(|run| run.has_trap),
        Target::AtLeast(LOGS as f64),
    );
    judge(
        "death-only's highest survival",
        death_only.flatten().fold(0.0, f64::max),
        Target::AtMost(0.35),
    );
    let covered = within.count(|run| covers(&run.clinicians, clinicians));
    judge(
        &format!("clinicians' intervals within 20 steps that cover {clinicians:.4}"),
        covered,
        Target::AtLeast(18.0),
    );
    judge(
        "logs whose coarse states fail",
        coarse.count(|run| !run.is_markov),
        Target::AtLeast(18.0),
    );
    judge(
        "logs whose full states fail",
        full.count(|run| !run.is_markov),
        Target::AtMost(2.0),
    );
    Ok(())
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
fn read_coarse_states(folder: &Path) -> Result<HashMap<String, String>> {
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

fn coarsened(log: &Log, coarse: &HashMap<String, String>) -> Result<Log> {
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
