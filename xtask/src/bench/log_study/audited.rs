//! One audit of a log, and what many of them add up to.

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use episode_logs::{
    CLINICIANS, Cohort, Estimator, Log, Resampling, Study, Survival, Validation, estimate,
};
use mdp_core::{Discount, Progress};
use rayon::prelude::*;
use rewardspan_report::text::Table;
use rewardspan_report::wording::{fixed, percent};
use sparse_rewards::{Audit, Settings, audit};

use crate::bench::Bench;
use crate::bench::true_model::TrueModel;

/// The usual designs, in the audit's order.
pub const DESIGNS: [&str; 3] = ["survival", "death", "mixed"];

/// The options of an audit. It draws no resamples.
#[derive(Clone, Copy, Default)]
pub struct Setup {
    pub gamma: f64,
    pub horizon: Option<NonZeroUsize>,
    pub estimator: Estimator,
    pub seed: u64,
}

pub struct Audited {
    pub audit: Audit,
    pub found: Validation,
}

impl Setup {
    pub fn at(gamma: f64) -> Self {
        Self {
            gamma,
            ..Self::default()
        }
    }

    pub fn audit(self, log: &Log) -> Result<Audited> {
        self.study(log, None)
    }

    pub fn audit_cohort(self, cohort: &Cohort) -> Result<Audited> {
        let (learned, log) = cohort.discretise(self.seed, &Progress::default())?;
        self.study(&log, Some((cohort, &learned)))
    }

    fn study(
        self,
        log: &Log,
        cohort: Option<(&Cohort, &episode_logs::Discretisation)>,
    ) -> Result<Audited> {
        let progress = Progress::default();
        let settings = Settings {
            discount: Discount::new(self.gamma)?,
            horizon: self.horizon,
            ..Settings::default()
        };
        let estimated = estimate(log, self.estimator, &progress)?;
        let audit = audit(&estimated.model, &settings, &progress)?;
        let resampling = Resampling {
            resamples: 0,
            seed: self.seed,
        };
        let study = Study {
            log,
            model: &estimated.model,
            coverage: estimated.coverage,
            cohort,
            resampling,
        };
        let found = study.validate_audit(&audit, &settings, None, &progress)?;
        Ok(Audited {
            audit: found.qualify(audit),
            found,
        })
    }
}

impl Audited {
    /// Each design's true survival in `truth`, as the mean over its folds' policies.
    pub fn against(self, log: &Log, truth: &TrueModel) -> Result<Run> {
        let of_design = |design: &episode_logs::HeldOutPolicy| {
            let of_fold = |actions: &Vec<Option<u32>>| {
                let choices = log.states().iter().zip(actions);
                let choices = choices.filter_map(|(state, action)| {
                    Some((state, &log.actions()[(*action)? as usize]))
                });
                truth.survival(choices, design.survival.within)
            };
            Ok(mean(
                design
                    .fold_policies
                    .iter()
                    .map(of_fold)
                    .collect::<Result<Vec<_>>>()?,
            ))
        };
        let truths = self
            .found
            .held_out
            .designs
            .iter()
            .map(of_design)
            .collect::<Result<_>>()?;
        Ok(self.with_truths(truths))
    }

    pub fn with_truths(self, truths: Vec<f64>) -> Run {
        let held_out = &self.found.held_out;
        let mut against_clinicians = held_out
            .differences
            .iter()
            .filter(|found| found.policies[1] == CLINICIANS);
        let figures = |survival: &Survival| {
            let mut figures = survival.clone();
            figures.stays = Vec::new();
            figures
        };
        Run {
            truths,
            in_sample: self
                .audit
                .designs
                .iter()
                .map(|design| design.p_survival)
                .collect(),
            held_out: held_out
                .designs
                .iter()
                .map(|design| figures(&design.survival))
                .collect(),
            clinicians: figures(&held_out.clinicians),
            is_above_clinicians: against_clinicians.any(|found| found.interval.low > 0.0),
            is_markov: self.found.markov_test.passes(),
            has_trap: !self.audit.assumptions.trap.is_empty(),
        }
    }
}

/// What one log showed. The lists are by design.
pub struct Run {
    pub truths: Vec<f64>,
    pub in_sample: Vec<f64>,
    pub held_out: Vec<Survival>,
    pub clinicians: Survival,
    /// Whether some design's interval against the clinicians lies above 0.
    pub is_above_clinicians: bool,
    pub is_markov: bool,
    pub has_trap: bool,
}

/// Many logs of one kind.
pub struct Runs(pub Vec<Run>);

impl Runs {
    /// One run for each seed from 1.
    pub fn new(count: u64, run: impl Fn(u64) -> Result<Run> + Sync + Send) -> Result<Self> {
        Ok(Self(
            (1..=count)
                .into_par_iter()
                .map(run)
                .collect::<Result<_>>()?,
        ))
    }

    pub fn count(&self, holds: impl Fn(&Run) -> bool) -> f64 {
        self.0.iter().filter(|run| holds(run)).count() as f64
    }

    /// The errors of one of a design's estimates, in points, where it is given.
    pub fn errors(&self, design: usize, estimate: impl Fn(&Survival) -> Option<f64>) -> Vec<f64> {
        let error =
            |run: &Run| Some(100.0 * (estimate(&run.held_out[design])? - run.truths[design]));
        self.0.iter().filter_map(error).collect()
    }

    /// The largest of the designs' mean errors, in points.
    pub fn mean_error(&self) -> f64 {
        let of_design = |design| mean(self.errors(design, |found| found.p_survival)).abs();
        (0..DESIGNS.len()).map(of_design).fold(0.0, f64::max)
    }

    pub fn given(&self, design: usize) -> f64 {
        self.count(|run| run.held_out[design].interval.is_some())
    }

    pub fn covered(&self, design: usize) -> f64 {
        self.count(|run| covers(&run.held_out[design], run.truths[design]))
    }

    /// The lowest share, over the designs, of the given intervals that cover.
    pub fn coverage(&self) -> f64 {
        (0..DESIGNS.len())
            .map(|design| self.covered(design) / self.given(design))
            .fold(1.0, f64::min)
    }
}

pub fn covers(found: &Survival, truth: f64) -> bool {
    found
        .interval
        .is_some_and(|interval| (interval.low..=interval.high).contains(&truth))
}

pub fn mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = figures
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

pub fn standard_deviation(figures: &[f64]) -> f64 {
    let centre = mean(figures.iter().copied());
    (figures.iter().map(|x| (x - centre).powi(2)).sum::<f64>() / (figures.len() as f64 - 1.0))
        .sqrt()
}

/// The tables of a study.
pub struct Report {
    designs: Table,
    logs: Table,
}

impl Report {
    pub fn new() -> Self {
        Self {
            designs: Table::new([
                "logs",
                "design",
                "truth",
                "in sample",
                "held out",
                "FQE",
                "WIS",
                "SD",
                "SE",
                "given",
                "cover",
            ]),
            logs: Table::new([
                "logs",
                "runs",
                "above the clinicians",
                "fail the Markov test",
                "show a trap",
            ]),
        }
    }

    /// Adds a row for each design. An error of 25 points is no chance event, and fails the study.
    pub fn add(&mut self, logs: &str, runs: &Runs) -> Result<()> {
        for (design, name) in DESIGNS.into_iter().enumerate() {
            let errors = runs.errors(design, |found| found.p_survival);
            ensure!(
                errors.is_empty() || mean(errors.clone()).abs() < 25.0,
                "{logs}: {name} is off by {errors:?}"
            );
            let figures = [
                mean(
                    runs.0
                        .iter()
                        .map(|run| 100.0 * (run.in_sample[design] - run.truths[design])),
                ),
                mean(errors.clone()),
                mean(runs.errors(design, |found| found.others.fqe.p_survival)),
                mean(runs.errors(design, |found| found.others.wis.p_survival)),
                standard_deviation(&errors),
                100.0
                    * mean(
                        runs.0
                            .iter()
                            .filter_map(|run| run.held_out[design].standard_error),
                    ),
            ];
            let labels = [
                logs.to_owned(),
                name.to_owned(),
                percent(mean(runs.0.iter().map(|run| run.truths[design])), 1),
            ];
            let counts = [runs.given(design), runs.covered(design)].map(|count| count.to_string());
            self.designs.row(
                labels
                    .into_iter()
                    .chain(figures.map(|figure| fixed(figure, 2)))
                    .chain(counts),
            );
        }
        self.add_counts(logs, runs);
        Ok(())
    }

    pub fn add_counts(&mut self, logs: &str, runs: &Runs) {
        let facts: [fn(&Run) -> bool; 4] = [
            |_| true,
            |run| run.is_above_clinicians,
            |run| !run.is_markov,
            |run| run.has_trap,
        ];
        self.logs.row(
            [logs.to_owned()]
                .into_iter()
                .chain(facts.map(|fact| runs.count(fact).to_string())),
        );
    }

    pub fn show(self, bench: &Bench, title: &str) {
        bench.show(
            &format!("{title}: mean errors, their SD and the mean SE, in points"),
            self.designs,
        );
        bench.show("The number of those logs", self.logs);
    }
}
