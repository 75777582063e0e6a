//! The checks that suspect a table: it can be read, but probably does not mean what it would be
//! taken for. Each gives a [`Doubt`](rewardspan_message::Doubt).

pub(crate) mod clusters;
pub(crate) mod delimited;
pub(crate) mod imputations;
pub(crate) mod lookalikes;
pub(crate) mod missing_codes;
pub(crate) mod non_answers;
mod outliers;
pub(crate) mod patients;
pub(crate) mod repeated_measures;
pub(crate) mod summary_rows;
mod tails;
