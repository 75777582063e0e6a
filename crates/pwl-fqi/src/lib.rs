//! Fitted-Q iteration for every trade-off between two outcomes at once.
//!
//! A patient who gives weight δ to the second outcome has the reward `(1 − δ)·r0 + δ·r1`. Every
//! stage's fitted Q is then piecewise linear in δ (Lizotte, Bowling and Murphy). This crate finds
//! it exactly, in near-linear time, and tells each patient which arm is best over which δ.
//!
//! A [`Plan`] and some [`Patients`] make a [`Trial`], which fits a [`FittedModel`], which gives
//! [`Advice`]. [`Trial::bootstrap`] adds intervals, [`Trial::values`] estimates what each policy
//! would achieve, and [`Trial::analyse`] does all of it and reports on the fit.
//!
//! ```
//! use pwl_fqi::{Decision, Patients, Plan, Progress, QModel, Question, Trial};
//!
//! let patients = Patients::numbered(4)
//!     .with("arm", vec!["A", "A", "B", "B"])
//!     .with("relief", vec![8.0, 10.0, 1.0, 3.0])
//!     .with("function", vec![1.0, 3.0, 2.0, 4.0]);
//! let decision = Decision::new("arm", QModel::per_arm(&[]), ["relief", "function"]);
//! let plan = Plan::new(["relief", "function"], vec![decision]);
//! let model = Trial::new(plan, patients)?.fit(&Progress::default())?;
//!
//! let advice = model.advise(&Patients::numbered(1), Question::default(), &Progress::default())?;
//! let second = &advice.patients().next().unwrap().ranges[1];
//! // B is best once a point of function is worth more than 7 points of relief.
//! assert_eq!(second.actions, ["B"]);
//! assert!((second.range.from.exchange_rate().get() - 7.0).abs() < 1e-9);
//! # Ok::<(), pwl_fqi::Error>(())
//! ```

mod advice;
mod analysis;
mod design;
pub mod engine;
mod error;
mod inference;
pub mod limits;
mod model;
mod outcome;
mod plan;
mod stage_id;

pub use advice::{Advice, Choice, Contrast, PatientAdvice, Question, Skipped};
pub use analysis::{
    Analysis, ArmSummary, Coefficient, DroppedColumn, Extras, FeatureSummary, NoReplicates,
    StageSummary, WeightSummary,
};
pub use design::Trial;
pub use design::assignment::{Assignment, NeverGiven};
pub use design::cells::LossPoint;
pub use design::checks::Suspicion;
pub use design::checks::balance::BalanceTest;
pub use design::clusters::ClusterSummary;
pub use design::counts::{ArmCounts, Group};
pub use design::deaths::{DeathSummary, ValueIfDead};
pub use design::eligibility::Eligibility;
pub use design::encoding::{
    Encoding, Feature, FeatureKind, Fill, FillValue, Part, Regressor, Spline, Transform,
};
pub use design::follow_up::kaplan_meier::{ArmFollowUp, FollowUpSummary, StatusCount};
pub use design::missing::LossModel;
pub use design::missing::features::{FilledFeature, Unfillable};
pub use design::propensity::{ArmOverlap, PropensitySummary, TermBalance};
pub use design::summary::{ArmFlow, ColumnRange, DataSummary};
pub use design::trajectories::LeftOut;
pub use engine::Redundancy;
pub use error::{EmptyCells, Error, Unexplained};
pub use inference::bootstrap::Resampling;
pub use inference::effects::{Effect, EffectMeasure};
pub use inference::heterogeneity::Heterogeneity;
pub use inference::survival_curves::{SurvivalCurve, SurvivalCurves};
pub use inference::values::{
    BenefitRisk, BreakEven, Comparison, Constrained, Difference, EValue, OutcomeEffect,
    OutcomeScale, OutcomeTotal, PolicyValue, RuleValue, SequenceValue, ValueOptions, Values,
};
pub use mdp_core::{Delta, ExchangeRate, Names, Progress, Range};
pub use model::{
    Curve, Estimate, FittedModel, Glossary, Level, Method, Over, Predictor, Published, SmallGroup,
    Spread, StageModel, Stratum, rounded_outward,
};
pub use outcome::limit::{BadLimit, Limit, Side};
pub use outcome::mixture::Mixture;
pub use outcome::{Direction, Kind, Outcome, Period, Role};
pub use plan::patients::{Column, Labels, Patients};
pub use plan::{
    Condition, Death, Decision, EarlyEnd, Endpoint, Event, FollowUp, Function, Missing, OneOf,
    OpenRule, Plan, QModel, RewardSource, Term, TreatmentRule, Variable, split_outside_brackets,
};
pub use stage_id::StageId;
