//! Our side of a comparison: the solve that `audit` runs.
//!
//! Like the peers, it first finds values and a policy, which it also proves, with every optimal
//! action. It then finds both extremes of survival among those, and follows each policy to its
//! outcomes, which no peer does. Both times are reported.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::{Context, Result};
use mdp_core::{Discount, Mdp, Progress, Reward, Solution, Solver};

use serde::{Deserialize, Serialize};

use super::DESIGNS;
use super::exchange::write_numbers;
use super::workload::Workload;
use crate::bench::process::Run;
use crate::bench::{Bench, timing};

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
    /// The part of that which gives the values and the optimal actions.
    pub values_seconds: f64,
    pub error_bound: f64,
    pub states: usize,
    pub stored_transitions: usize,
}

/// Everything from the model in memory to the answers, the analysis of its graph included.
/// Also returns the seconds that the values took.
fn solve(mdp: &Mdp, discount: Discount) -> Result<(Vec<Solution>, f64)> {
    let (start, valued) = (Instant::now(), Arc::new(OnceLock::new()));
    let first_tie_break = Arc::clone(&valued);
    let progress = Progress::new(move |step| {
        if step.task == "breaking ties" {
            first_tie_break.get_or_init(|| start.elapsed().as_secs_f64());
        }
        ControlFlow::Continue(())
    });
    let solver = Solver::new(mdp, discount, &progress);
    let rewards = DESIGNS.map(|(survival, death)| Reward::terminal(mdp, survival, death));
    let solutions: Result<_, _> = solver.solve_each(&rewards).into_iter().collect();
    Ok((
        solutions?,
        *valued.get().context("the solver reported no tie-break")?,
    ))
}

impl SolveOnce {
    pub fn run(self) -> Result<()> {
        let mdp = self.workload.build(&self.sepsis)?;
        let (once, _) = timing::time(1, || solve(&mdp, self.gamma))?;
        let runs = ((0.5 / once) as usize).clamp(3, 41);
        let mut values_seconds = Vec::new();
        let (seconds, solutions) = timing::time(runs, || {
            let (solutions, seconds) = solve(&mdp, self.gamma)?;
            values_seconds.push(seconds);
            Ok(solutions)
        })?;
        write_numbers(
            VALUES.as_ref(),
            solutions
                .iter()
                .flat_map(|solution| &solution.values)
                .map(|x| x.to_le_bytes()),
        )?;
        let error_bound = solutions
            .iter()
            .map(|solution| solution.error_bound)
            .fold(0.0, f64::max);
        let timed = Timed {
            seconds,
            values_seconds: timing::median(values_seconds),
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
