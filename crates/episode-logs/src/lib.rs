//! Models from patient logs, and held-out evaluation of their policies.
//!
//! [`estimate()`] turns a [`Log`] into a model that `sparse_rewards` can audit. A policy looks
//! better on that model than it is, so [`validate()`] scores each design on stays that it was not
//! learned from, tests the states, and tells stable conflicts from noise. A [`Cohort`] makes the
//! states and actions from measurements, which its scores are then adjusted for.
//! [`simulate()`] draws a log from any model.
//!
//! ```
//! use episode_logs::{Estimator, Log, Resampling, Stay, Visit, estimate, validate};
//! use mdp_core::{Names, Outcome, Progress};
//!
//! // Half of 400 patients are treated, and exactly those survive.
//! let ids: Names = (0..400).map(|id| id.to_string()).collect();
//! let courses = [(0, Outcome::Death), (1, Outcome::Survival)].map(|(action, end)| ([Visit { state: 0, action }], end));
//! let stays = ids.iter().zip(courses.iter().cycle());
//! let stays = stays.map(|(id, (visits, end))| Stay { id, patient: id, visits, outcome: Some(*end) });
//! let log = Log::new(&Names::from_iter(["ill"]), &Names::from_iter(["wait", "treat"]), stays)?;
//!
//! let (settings, progress) = (sparse_rewards::Settings::default(), Progress::default());
//! let estimate = estimate(&log, Estimator::default(), &progress)?;
//! let audit = sparse_rewards::audit(&estimate.model, &settings, &progress)?;
//! let held_out = validate(&log, &estimate, &audit, &settings, Resampling::default(), &progress)?.held_out;
//! assert_eq!(held_out.clinicians.estimate.estimate, Some(0.5));
//! assert!(held_out.designs[0].survival.estimate.estimate > Some(0.99));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adjustment;
pub mod checks;
mod cross_products;
mod dose_maps;
mod error;
mod estimate;
mod extrapolation;
mod features;
mod held_out;
mod learned_policy;
mod log;
mod markov;
mod offers;
mod rule;
mod sample;
mod simulate;
mod stability;
mod state_profiles;
mod study;
mod tally;
mod target;

pub use dose_maps::DoseMaps;
pub use error::{Error, Role};
pub use estimate::{Coverage, EstimatedModel, Estimator, estimate};
pub use extrapolation::Extrapolations;
pub use features::{
    Clustering, Cohort, CohortSummary, Discretisation, Dose, DoseLevels, DoseSummary,
    FEWEST_PATIENTS, Feature, FeatureSummary, FeatureValues, Scale,
};
pub use held_out::{
    Adjusted, Balance, CLINICIANS, Corner, Difference, FOLDS, FittedQEvaluation, HeldOut,
    HeldOutFront, HeldOutPolicy, ImportanceSampling, LEAST_FOLLOWED, OtherEstimates, RARE, REPEATS,
    StayScore, Support, Survival, Totals,
};
pub use learned_policy::{DesignChoice, LearnedPolicy, NoAdvice, StatePolicy, Verdict};
pub use log::{Census, Log, OutcomeCode, Reading, Stay, Visit};
pub use markov::{MARKOV_LEVEL, MarkovTest};
pub use offers::NeverOffered;
pub use rule::EXTRAPOLATION_LIMIT;
pub use simulate::{Simulation, simulate};
pub use stability::{PairStability, Recurrence, Resampling, STABLE_SHARE, Stability};
pub use state_profiles::{StateProfile, Typical};
pub use study::{BEST_MIXTURE, CHOSEN_MIXTURE, Study, Validation, validate};
pub use target::{TargetActions, TargetPolicy};
