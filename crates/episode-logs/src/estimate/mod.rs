//! A model from counts.
//!
//! With `n(s, a, s')` rows from `s` under `a` to `s'`, and `n(s, s')` their sum over actions,
//!
//! ```text
//! P(s' | s, logged) = n(s, s') / n(s)
//! P(s' | s, a)      = (n(s, a, s') + K·P(s' | s, logged)) / (n(s, a) + K)
//! ```
//!
//! Without the `K` pooled pseudo-rows, a few long stays could make a pair that only loops. With
//! them, no pair could be a trap, so `traps` exempts those that the log has ample evidence for.

mod assembly;
mod coverage;
mod fit;
mod rewards;
mod successors;
mod traps;

use mdp_core::{Names, Outcome, Progress};
use sparse_rewards::Model;

pub use self::coverage::{Coverage, Estimator};
pub(crate) use self::fit::Fit;
use crate::log::Log;
use crate::tally::Tally;
use crate::{Error, Role};

/// A model, with where its patients started and what clinicians did.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct EstimatedModel {
    /// The model. Its outcome states are `survival` and `death`.
    pub model: Model,
    /// What it rests on.
    pub coverage: Coverage,
}

/// Estimates a model from all the stays of a log.
///
/// # Errors
/// When no stay survives or none dies, the states or actions are measurements that hardly repeat,
/// the prior is not a count, the model would pass 30,000,000 transitions, or `progress` asks to stop.
pub fn estimate(
    log: &Log,
    estimator: Estimator,
    progress: &Progress,
) -> Result<EstimatedModel, Error> {
    let _span = tracing::info_span!("estimate").entered();
    let census = log.census();
    let lacks = |absent| Error::OneOutcome {
        absent,
        censored: census.censored,
    };
    match (census.survivals, census.deaths) {
        (0, 0) => return Err(Error::NoOutcome),
        (0, _) => return Err(lacks(Outcome::Survival)),
        (_, 0) => return Err(lacks(Outcome::Death)),
        _ => {}
    }
    let everybody = vec![1; census.patients];
    let Fit {
        model, coverage, ..
    } = Fit::new(&Tally::new(log), &everybody, estimator, progress)?;
    if coverage.is_sparse() {
        refuse_measurements(log, &coverage)?;
    }
    Ok(EstimatedModel { model, coverage })
}

/// Blames the states or the actions, whichever has more distinct fractional numbers.
fn refuse_measurements(log: &Log, coverage: &Coverage) -> Result<(), Error> {
    let suspects = [(Role::State, log.states()), (Role::Action, log.actions())];
    let suspects = suspects
        .into_iter()
        .filter_map(|(role, names)| Some((role, names.len(), fraction_among(names)?)));
    match suspects.max_by_key(|&(_, distinct, _)| distinct) {
        Some((role, _, example)) => Err(Error::Continuous {
            role,
            example: example.to_owned(),
            offered: coverage.pairs_offered,
            seen: coverage.pairs_offered + coverage.pairs_too_rare,
        }),
        None => Ok(()),
    }
}

/// One of the names that has a fractional part, if most of them are numbers.
fn fraction_among(names: &Names) -> Option<&str> {
    let numbers = || {
        names
            .iter()
            .filter_map(|name| Some((name, name.parse::<f64>().ok()?)))
    };
    let (example, _) = numbers().find(|(_, number)| number.fract().abs() > 0.0)?;
    (2 * numbers().count() > names.len()).then_some(example)
}
