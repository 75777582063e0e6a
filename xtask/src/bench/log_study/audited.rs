//! One audit of a log.

use std::num::NonZeroUsize;

use anyhow::Result;
use episode_logs::{Cohort, Estimator, Log, Resampling, Study, Validation, estimate};
use mdp_core::{Discount, Progress};
use sparse_rewards::{Audit, Settings, audit};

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
            ..Resampling::default()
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
