//! Our side of a comparison: optimal values and a policy for the three designs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use mdp_core::{Discount, Mdp, Progress, Reward, Solution, Solver};

use serde::{Deserialize, Serialize};

use super::exchange::write_numbers;
use super::workload::Workload;
use crate::bench::process::Run;
use crate::bench::{Bench, timing};

/// The rewards for survival and for death.
pub const DESIGNS: [(f64, f64); 3] = [(1.0, 0.0), (0.0, -1.0), (1.0, -1.0)];

/// Where a process leaves its values, design after design.
pub const VALUES: &str = "values.f64";

/// Build a model and time its three designs, in a process of their own
#[derive(Debug, clap::Args)]
pub struct SolveOnce {
    #[command(flatten)]
    workload: Workload,
    gamma: Discount,
    sepsis: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Timed {
    pub seconds: f64,
    pub error_bound: f64,
    pub states: usize,
    pub stored_transitions: usize,
}

/// Everything from the model in memory to the answers, the analysis of its graph included.
fn solve(mdp: &Mdp, discount: Discount) -> Result<Vec<Solution>> {
    let progress = Progress::default();
    let solver = Solver::new(mdp, discount, &progress);
    let rewards = DESIGNS.map(|(survival, death)| Reward::terminal(mdp, survival, death));
    Ok(solver
        .solve_each(&rewards)
        .into_iter()
        .collect::<Result<_, _>>()?)
}

impl SolveOnce {
    pub fn run(self) -> Result<()> {
        let mdp = self.workload.build(&self.sepsis)?;
        let (once, _) = timing::time(1, || solve(&mdp, self.gamma))?;
        let runs = ((1.0 / once) as usize).clamp(3, 41);
        let (seconds, optima) = timing::time(runs, || solve(&mdp, self.gamma))?;
        write_numbers(
            VALUES.as_ref(),
            optima
                .iter()
                .flat_map(|optimum| &optimum.values)
                .map(|x| x.to_le_bytes()),
        )?;
        let error_bound = optima
            .iter()
            .map(|optimum| optimum.error_bound)
            .fold(0.0, f64::max);
        let timed = Timed {
            seconds,
            error_bound,
            states: mdp.live_count(),
            stored_transitions: mdp.stored_transitions(),
        };
        println!("{}", serde_json::to_string(&timed)?);
        Ok(())
    }
}

/// Runs [`SolveOnce`].
pub fn time(bench: &Bench, workload: Workload, gamma: f64) -> Result<(Timed, Run)> {
    let mut command = Command::new(std::env::current_exe()?);
    command
        .arg("solve-once")
        .args(workload.words())
        .arg(gamma.to_string())
        .arg(workload.archive(bench)?);
    let run = Run::median_of(1, command.current_dir(bench.path("")))?;
    Ok((run.json()?, run))
}
