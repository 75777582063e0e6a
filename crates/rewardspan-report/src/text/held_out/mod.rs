//! The audit of a patient log, which leads with what should hold on new patients.

mod tables;
mod verdict;

use episode_logs::Validation;
use sparse_rewards::Audit;

pub(crate) use tables::{both, differences, stability, survival};
pub(crate) use verdict::verdict;

use super::Summary;
use super::audit::{findings, verdict as model_verdict};
use super::log::coverage;

/// How many stable conflicts a terminal shows.
const STABLE_SHOWN: usize = 8;

/// Held-out survival first, then the audit of the estimated model and what it rests on.
pub fn log_audit(audit: &Audit, found: &Validation) -> Summary {
    let mut summary = Summary::default();
    summary
        .verdict(verdict(&found.held_out))
        .append(survival(audit, &found.held_out))
        .append(differences(&found.held_out))
        .append(stability(&found.stability, STABLE_SHOWN))
        .heading("In the estimated model")
        .caution(OPTIMISTIC)
        .paragraph(model_verdict(audit))
        .append(findings(audit))
        .append(coverage(&found.coverage));
    summary
}

pub(crate) const OPTIMISTIC: &str = "The figures from here on are in-sample, and optimistic: each policy is scored on the model that it was learned from.";
