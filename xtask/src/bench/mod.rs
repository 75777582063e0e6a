//! `cargo xtask bench`: speed beside peers and baselines in the same run, and simulation studies.
//!
//! A wrong answer fails the run, and so does a study that misses a limit. A missed timing is only
//! reported, since timings depend on the machine.

mod accuracy;
mod adjustment;
mod clustering;
mod log_size;
mod log_study;
mod models;
mod process;
mod python;
mod reading;
mod sepsis;
mod study;
mod targets;
mod timing;
mod trials;
mod true_model;
mod workshop;

use anyhow::{Result, ensure};
use clap::ValueEnum;

pub use models::SolveOnce;
pub use process::Measure;
use study::{Protocol, Size, conduct};
use targets::Target;
use workshop::Bench;

/// Time rewardspan beside its peers, and run the simulation studies
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The suites to run [default: all]
    suites: Vec<Suite>,

    /// Use the smallest sizes and no peers, to check the answers only, and make each study quick
    #[arg(long)]
    smoke: bool,

    /// Run only the studies with these names, and time nothing
    #[arg(long, value_name = "STUDIES", value_delimiter = ',')]
    only: Vec<String>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Suite {
    /// Three designs and a sweep on each model, beside the peers
    Solve,
    /// The front of several rewards, beside Storm
    Fronts,
    /// Every γ on ICU-Sepsis, beside the peers at 1,001 of them
    Discounts,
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
    /// Gains on logs whose clinicians choose by the features: placebos, drugs that help, and totals
    AdjustmentStudy,
    /// The audit of a large table of features, beside scikit-learn's KMeans
    Clustering,
    /// Fitted-Q for every δ, beside NumPy at one δ and the quadratic method
    Fit,
    /// Whole `fit` and `advise` processes
    FitCommands,
    /// Whole `fit` processes with --values, clusters, deaths and the like, beside plain ones
    FitCosts,
    /// Coverage, dropout and shuffled arms, on simulated trials
    TrialStudy,
}

enum Work {
    Timings(fn(&mut Bench) -> Result<()>),
    Studies(&'static [Protocol]),
}

impl Suite {
    fn work(self) -> Work {
        use Work::{Studies, Timings};
        match self {
            Self::Solve => Timings(models::solve::run),
            Self::Fronts => Timings(models::fronts::run),
            Self::Discounts => Timings(models::discounts::run),
            Self::Scaling => Timings(models::scaling::run),
            Self::Commands => Timings(models::commands::run),
            Self::Reading => Timings(reading::run),
            Self::LogSize => Timings(log_size::run),
            Self::LogStudy => Studies(log_study::STUDIES),
            Self::FeatureStudy => Studies(log_study::FEATURE_STUDIES),
            Self::AdjustmentStudy => Studies(adjustment::STUDIES),
            Self::Clustering => Timings(clustering::run),
            Self::Fit => Timings(trials::speed::run),
            Self::FitCommands => Timings(trials::commands::run),
            Self::FitCosts => Timings(trials::costs::run),
            Self::TrialStudy => Studies(trials::STUDIES),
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
        let timings = Vec::from_iter(suites.iter().filter_map(|suite| match suite.work() {
            Work::Timings(run) if self.only.is_empty() => Some(run),
            _ => None,
        }));
        let studies = self.chosen(studies(suites))?;
        if !timings.is_empty() {
            let mut bench = Bench::new(self.smoke)?;
            if suites
                .iter()
                .any(|suite| !matches!(suite, Suite::Fronts | Suite::Discounts))
            {
                bench.build()?;
            }
            for run in timings {
                run(&mut bench)?;
            }
            bench.finish();
        }
        conduct(&studies, if self.smoke { Size::Quick } else { Size::Full })
    }

    fn chosen(&self, mut studies: Vec<Protocol>) -> Result<Vec<Protocol>> {
        let names = Vec::from_iter(studies.iter().map(|study| study.name));
        for name in &self.only {
            let known = names.join(", ");
            ensure!(
                names.contains(&&**name),
                "`{name}` is none of the studies: {known}"
            );
        }
        if !self.only.is_empty() {
            studies.retain(|study| self.only.iter().any(|name| name == study.name));
        }
        Ok(studies)
    }
}

fn studies(suites: &[Suite]) -> Vec<Protocol> {
    let of_suite = |suite: &Suite| match suite.work() {
        Work::Studies(studies) => studies,
        Work::Timings(_) => &[],
    };
    suites.iter().flat_map(of_suite).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_study_meets_its_limits_at_the_quick_size() -> Result<()> {
        conduct(&studies(Suite::value_variants()), Size::Quick)
    }
}
