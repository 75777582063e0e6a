//! How sure a fit is, and what its policies would achieve.

pub(crate) mod bootstrap;
mod covariance;
pub(crate) mod effects;
pub(crate) mod heterogeneity;
pub(crate) mod intervals;
mod near_ties;
mod no_events;
pub(crate) mod survival_curves;
mod targets;
pub(crate) mod values;
