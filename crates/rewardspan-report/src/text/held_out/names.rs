//! Pieces of wording that a log's headline, tables and drawings share.

use episode_logs::{BEST_MIXTURE, CHOSEN_MIXTURE};

use crate::text::audit::design_name;
use crate::wording::{count, significant};

/// What a sentence calls a policy.
pub(crate) fn name(policy: &str) -> String {
    match policy {
        BEST_MIXTURE => "the best rate".into(),
        CHOSEN_MIXTURE => "the chosen rate".into(),
        design => design_name(design),
    }
}

/// Two policies' names, as a sentence has them.
pub(crate) fn both(policies: &[String; 2], between: &str) -> String {
    policies.each_ref().map(|policy| name(policy)).join(between)
}

/// ` within 20 steps`, or nothing.
pub(crate) fn within(steps: Option<usize>) -> String {
    steps
        .map(|steps| format!(" within {}", count(steps, "step")))
        .unwrap_or_default()
}

pub(super) fn p_value(p: f64) -> String {
    if p < 1e-4 {
        "p < 0.0001".to_owned()
    } else {
        format!("p = {}", significant(p, 2))
    }
}
