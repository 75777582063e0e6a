//! `cargo xtask bench`: speed beside peers and baselines in the same run, and simulation studies.
//!
//! A wrong answer fails the run. A missed target is reported as missed, since timings depend on the
//! machine.

mod accuracy;
mod clustering;
mod log_size;
mod log_study;
mod models;
mod process;
mod python;
mod reading;
mod sepsis;
mod targets;
mod timing;
mod trials;
mod true_model;
mod workshop;

use anyhow::Result;
use clap::ValueEnum;

pub use models::SolveOnce;
pub use process::Measure;
use targets::Target;
use workshop::Bench;

/// Time rewardspan beside its peers, and run the simulation studies
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The suites to run [default: all]
    suites: Vec<Suite>,

    /// Use the smallest sizes and no peers, to check the answers only
    #[arg(long)]
    smoke: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Suite {
    /// Three designs and a sweep on each model, beside the peers
    Solve,
    /// Ten times the states
    Scaling,
    /// Whole `audit` and `sweep` processes
    Commands,
    /// Large edge lists, beside wc -l
    Reading,
    /// Logs of one and ten million rows
    LogSize,
    /// Held-out survival on simulated logs: placebos, coverage, traps and the test of the states
    LogStudy,
    /// The same for states that are made from features
    FeatureStudy,
    /// The audit of a large table of features, beside scikit-learn's KMeans
    Clustering,
    /// Fitted-Q for every δ, beside NumPy at one δ and the quadratic method
    Fit,
    /// Whole `fit` and `advise` processes
    FitCommands,
    /// Coverage, dropout and shuffled arms, on simulated trials
    TrialStudy,
}

impl Suite {
    fn run(self, bench: &mut Bench) -> Result<()> {
        match self {
            Self::Solve => models::solve::run(bench),
            Self::Scaling => models::scaling::run(bench),
            Self::Commands => models::commands::run(bench),
            Self::Reading => reading::run(bench),
            Self::LogSize => log_size::run(bench),
            Self::LogStudy => log_study::run(bench),
            Self::FeatureStudy => log_study::features::run(bench),
            Self::Clustering => clustering::run(bench),
            Self::Fit => trials::speed::run(bench),
            Self::FitCommands => trials::commands::run(bench),
            Self::TrialStudy => trials::study::run(bench),
        }
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let suites = if self.suites.is_empty() {
            Suite::value_variants()
        } else {
            &self.suites
        };
        let mut bench = Bench::new(self.smoke)?;
        for suite in suites {
            suite.run(&mut bench)?;
        }
        bench.finish();
        Ok(())
    }
}
