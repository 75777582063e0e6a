//! A patient log, read and made into a model.

mod checks;
mod stored;

use episode_logs::{
    Cohort, CohortSummary, Coverage, Discretisation, Dose, EstimatedModel, Estimator, Log,
    Resampling, Study, TargetActions,
};
use mdp_core::Progress;
use rewardspan_io::log::{FurtherColumns, LogOptions, read_log};
use rewardspan_io::model::OutcomeOptions;
use rewardspan_io::{Codebook, Table};
use rewardspan_message::{Remedy, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparse_rewards::Model;

use self::checks::doubt_features;
pub(super) use self::stored::Storing;
use crate::Error;
use crate::options::Keyed;

/// How to read a patient log and estimate its model.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "Reading a patient log")]
pub struct LogModelOptions {
    /// What the log's columns and codes are called.
    pub columns: LogOptions,
    /// The number of states to make from --features [default: one for every 100 stays]
    #[schemars(title = "K", range(min = 1))]
    pub clusters: Option<usize>,
    /// Where to cut one of --doses, in place of its quartiles; may repeat
    #[schemars(title = "COL=X,…")]
    pub cut_points: Vec<Keyed<f64>>,
    /// A state offers the actions that at least this many stays took there [default: 20]
    #[schemars(title = "N")]
    pub min_count: Option<u32>,
    /// Pseudo-rows of its state's pooled transitions that each action gets [default: 10]
    #[schemars(title = "K")]
    pub prior: Option<f64>,
}

/// What a command needs from its input besides a model.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Needs<'a> {
    /// Further columns of a table. Only a log has a policy's.
    pub columns: FurtherColumns<'a>,
    /// The seed of the clustering, if a log's states are made from features.
    pub seed: u64,
    /// Whether the command may read a policy from a table.
    pub has_policy: bool,
    /// Whether the command can do without any ending.
    pub may_never_end: bool,
}

/// The log that a model was estimated from.
#[derive(Debug)]
pub(super) struct LoadedLog {
    pub log: Log,
    pub coverage: Coverage,
    /// The measurements that it was made from, if any, and how.
    pub cohort: Option<(Cohort, Discretisation)>,
    /// The policy in the columns that were asked for, if any.
    pub policy: Option<TargetActions>,
    pub codebook: Codebook,
}

impl LoadedLog {
    pub fn study<'a>(&'a self, model: &'a Model, resampling: Resampling) -> Study<'a> {
        Study {
            log: &self.log,
            model,
            coverage: self.coverage,
            cohort: self
                .cohort
                .as_ref()
                .map(|(cohort, learned)| (cohort, learned)),
            resampling,
        }
    }

    pub fn discretisation(&self) -> Option<CohortSummary> {
        self.cohort
            .as_ref()
            .map(|(cohort, learned)| cohort.summary(learned))
    }
}

impl LogModelOptions {
    pub(super) fn load(
        &self,
        table: &Table,
        outcomes: &OutcomeOptions,
        needs: Needs,
        progress: &Progress,
    ) -> Result<(Model, LoadedLog), Error> {
        self.check(needs.columns.policy)?;
        let refused = |cause| Error::log(table.name(), cause, &self.columns);
        let mut file = read_log(table, &self.columns, outcomes, needs.columns, progress)?;
        self.set_cut_points(&mut file.doses)?;
        if let Some(doubt) = doubt_features(&file, &self.columns) {
            return Err(rewardspan_io::Error::invalid(table.name(), doubt).into());
        }
        let (log, cohort) = if file.features.is_empty() && file.doses.is_empty() {
            (file.log, None)
        } else {
            let mut cohort =
                Cohort::new(file.log, file.features, file.doses, self.clusters).map_err(refused)?;
            if !self.columns.learns_states() {
                cohort = cohort.with_own_states();
            }
            let (learned, log) = cohort.discretise(needs.seed, progress)?;
            (log, Some((cohort, learned)))
        };
        let usual = Estimator::default();
        let estimator = Estimator {
            min_count: self.min_count.unwrap_or(usual.min_count),
            prior: self.prior.unwrap_or(usual.prior),
        };
        let EstimatedModel {
            model, coverage, ..
        } = episode_logs::estimate(&log, estimator, progress).map_err(refused)?;
        Ok((
            model,
            LoadedLog {
                log,
                coverage,
                cohort,
                policy: file.policy,
                codebook: file.codebook,
            },
        ))
    }

    fn check(&self, policy: &[String]) -> Result<(), Error> {
        let LogOptions {
            state,
            action,
            features,
            doses,
            ..
        } = &self.columns;
        let contradiction = if state.is_some() && self.clusters.is_some() {
            message!(
                "{} is the number of states to make, so leave out that or {}",
                Remedy::option("clusters"),
                Remedy::option("state")
            )
        } else if !doses.is_empty() && action.is_some() {
            message!(
                "{} makes the actions, so leave out {}",
                Remedy::option("doses"),
                Remedy::option("action")
            )
        } else if features.is_empty() && self.clusters.is_some() {
            message!(
                "{} is the number of states to make from {}. Name some, or leave it out",
                Remedy::option("clusters"),
                Remedy::option("features")
            )
        } else if doses.is_empty() && policy.len() > 1 {
            message!(
                "{} takes one column of actions",
                Remedy::option("policy_column")
            )
        } else if !policy.is_empty() && !doses.is_empty() && policy.len() != doses.len() {
            message!(
                "{} takes a column of amounts for each of {}, in the same order",
                Remedy::option("policy_column"),
                Remedy::option("doses")
            )
        } else {
            return Ok(());
        };
        Err(Error::options(contradiction))
    }

    fn set_cut_points(&self, doses: &mut [Dose]) -> Result<(), Error> {
        for Keyed { key, values } in &self.cut_points {
            let place = self
                .columns
                .doses
                .iter()
                .position(|dose| dose.trim().eq_ignore_ascii_case(key));
            let unknown = || {
                Error::options(message!(
                    "{} names `{key}`, which is not one of {}",
                    Remedy::option("cut_points"),
                    Remedy::option("doses")
                ))
            };
            if doses[place.ok_or_else(unknown)?]
                .cut_points
                .replace(values.clone())
                .is_some()
            {
                return Err(Error::options(message!(
                    "{} names `{key}` twice. Keep one",
                    Remedy::option("cut_points")
                )));
            }
        }
        Ok(())
    }
}
