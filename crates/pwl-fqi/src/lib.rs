//! Fitted-Q iteration for every trade-off between two outcomes at once.
//!
//! A patient who gives weight δ to the second outcome has the reward `(1 − δ)·r0 + δ·r1`. Every
//! stage's fitted Q is then piecewise linear in δ (Lizotte, Bowling and Murphy). This crate finds
//! it exactly, in near-linear time, and tells each patient which arm is best over which δ.
//!
//! A [`Plan`] and some [`Patients`] make a [`Trial`], which fits a [`Model`], which gives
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
mod arms;
mod balance;
mod bootstrap;
mod eligibility;
mod encoding;
mod error;
pub mod limits;
mod missing;
mod model;
mod patients;
mod plan;
mod regression;
mod trial;
mod values;

pub use advice::{Advice, Choice, Contrast, PatientAdvice, Question, Skipped};
pub use analysis::{
    Analysis, ArmSummary, Coefficient, DroppedColumn, Extras, FeatureSummary, StageSummary, Weights,
};
pub use bootstrap::Resampling;
pub use eligibility::Eligibility;
pub use encoding::{Encoding, Feature, FeatureKind, Part, Regressor};
pub use error::Error;
pub use mdp_core::{Delta, ExchangeRate, Names, Progress, Range};
pub use missing::LossModel;
pub use model::{Curve, Model, StageModel};
pub use patients::{Column, Labels, Patients};
pub use plan::{
    Condition, Decision, EarlyEnd, Missing, OneOf, OpenRule, Outcome, Plan, QModel, Reward, Term,
};
pub use regression::q_function::Redundancy;
pub use trial::Trial;
pub use trial::cells::Hurdle;
pub use trial::courses::LeftOut;
pub use trial::unexplained::{EmptyCells, Unexplained};
pub use values::{Estimate, PolicyValue, SequenceValue, Values};
