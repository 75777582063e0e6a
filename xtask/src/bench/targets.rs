//! Measured figures beside their targets.

use std::fmt;

use rewardspan_report::wording::significant;

/// What a figure should be.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    AtMost(f64),
    AtLeast(f64),
}

impl Target {
    pub fn is_met_by(self, figure: f64) -> bool {
        match self {
            Self::AtMost(most) => figure <= most,
            Self::AtLeast(least) => figure >= least,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |x: f64| significant(x, 4);
        match *self {
            Self::AtMost(most) => write!(f, "at most {}", short(most)),
            Self::AtLeast(least) => write!(f, "at least {}", short(least)),
        }
    }
}
