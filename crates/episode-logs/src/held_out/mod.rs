//! Survival on stays that a policy was not learned from.
//!
//! Patients are dealt into five folds. The other four give a policy `π`, its chance of survival
//! `V`, and a weight `w(s, a)`: expected visits under `π` over logged visits. A held-out stay scores
//!
//! ```text
//! V(s₁) + Σ_t w(s_t, a_t)·(V(s_t+1) − V(s_t))
//! ```
//!
//! whose mean is right if either `V` or `w` is.

mod folds;
mod score;
mod totals;

use mdp_core::{Outcome, Progress};
use serde::Serialize;
use sparse_rewards::{Settings, StartSource};

use self::folds::Folds;
pub use self::totals::{Difference, Interval, Survival};
use self::totals::{Patients, Totals};
use crate::tally::Tally;
use crate::{Error, Estimate, Log};

/// The number of folds.
pub const FOLDS: usize = 5;

/// What a [`Difference`] calls the logged behaviour.
pub const CLINICIANS: &str = "clinicians";

/// Each design's survival on held-out stays, beside the clinicians'.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct HeldOut {
    /// In the order of the audit's designs. JSON shows each inside its design.
    #[serde(skip)]
    pub designs: Vec<HeldOutDesign>,
    /// The share of stays that survive or, if any is censored, an estimate like a design's.
    pub clinicians: Survival,
    /// Each design minus the clinicians, then each design minus each later one, stay by stay.
    /// Those of a withheld estimate are left out.
    pub differences: Vec<Difference>,
}

/// One design's held-out survival.
#[derive(Debug, Clone, PartialEq)]
pub struct HeldOutDesign {
    /// The design's name.
    pub name: String,
    /// It estimates the mean survival of `fold_policies`.
    pub survival: Survival,
    /// For each fold and each of the log's states, the position of the policy's action among the
    /// log's actions, or `None` for the logged behaviour.
    pub fold_policies: Vec<Vec<Option<u32>>>,
}

/// A result, or why it is withheld.
type OrWithheld<T> = Result<T, String>;

pub(crate) fn held_out(
    tally: &Tally,
    estimate: &Estimate,
    names: &[&str],
    settings: &Settings,
    seed: u64,
    progress: &Progress,
) -> Result<HeldOut, Error> {
    let _span = tracing::info_span!("held_out").entered();
    let log = tally.log;
    let folds = Folds::deal(tally, estimate, settings, seed, progress);
    let scored = folds.score_all(names.len() + 1)?;
    let patients = Patients::of(log);

    let mut totals: Vec<OrWithheld<Vec<Totals>>> = (0..=names.len())
        .map(|policy| folds.join(&scored, policy))
        .collect();
    let is_observed = !log.outcomes.contains(&None)
        && estimate.model.start_source == StartSource::Model
        && settings.horizon.is_none();
    if is_observed {
        totals[names.len()] = Ok(observed(log));
    }
    let survival =
        |policy: usize| patients.survival(&totals[policy], !(is_observed && policy == names.len()));
    let design = |(policy, &name): (usize, &&str)| HeldOutDesign {
        name: name.to_owned(),
        survival: survival(policy),
        fold_policies: scored
            .iter()
            .flat_map(|fold| &fold[policy])
            .map(|scored| scored.actions.clone())
            .collect(),
    };
    let designs: Vec<HeldOutDesign> = names.iter().enumerate().map(design).collect();
    let clinicians = survival(names.len());

    let shown = |policy: usize| {
        let (name, survival) = designs
            .get(policy)
            .map_or((CLINICIANS, &clinicians), |design| {
                (&design.name, &design.survival)
            });
        survival
            .withheld
            .is_none()
            .then_some(name)
            .zip(totals[policy].as_deref().ok())
    };
    let against_clinicians = (0..names.len()).map(|a| (a, names.len()));
    let among_designs = (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| (a, b)));
    let differences = against_clinicians
        .chain(among_designs)
        .filter_map(|(a, b)| Some(patients.difference(shown(a)?, shown(b)?)))
        .collect();
    Ok(HeldOut {
        designs,
        clinicians,
        differences,
    })
}

/// Each patient's own survivals.
fn observed(log: &Log) -> Vec<Totals> {
    let mut totals = vec![Totals::default(); log.patient_count()];
    for (&patient, &outcome) in log.patient_of.iter().zip(&log.outcomes) {
        totals[patient as usize] += Totals {
            score: f64::from(outcome == Some(Outcome::Survival)),
            weight: 1.0,
        };
    }
    totals
}
