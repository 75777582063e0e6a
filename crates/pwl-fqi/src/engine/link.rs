//! How an outcome's mean depends on the linear predictor `x·β`.

use super::sigmoid::sigmoid;

/// A bound is what the reward can be at most, or at least if it is negative. The other bound is 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Link {
    /// `x·β` is the mean, and is fitted by least squares.
    Identity,
    /// The reward is 0 or this bound, and `x·β` is the log odds of the latter, by Firth's method.
    Logit(f64),
    /// The reward lies anywhere up to this bound, and `x·β` is the logit of its mean's share of
    /// that: the fractional logit of Papke and Wooldridge (1996).
    Fraction(f64),
    /// The reward is 0 or this bound, and no patient has the events of two outcomes with the same
    /// number. `x·β` is the log odds of this event against none of them, in one multinomial regression.
    Competing(f64, u8),
}

impl Link {
    /// The bound of a link that is not the identity.
    pub fn bound(self) -> Option<f64> {
        match self {
            Self::Identity => None,
            Self::Logit(bound) | Self::Fraction(bound) | Self::Competing(bound, _) => Some(bound),
        }
    }

    /// The same link, for a reward that is so many times as large.
    #[must_use]
    pub fn times(self, factor: f64) -> Self {
        match self {
            Self::Identity => self,
            Self::Logit(bound) => Self::Logit(factor * bound),
            Self::Fraction(bound) => Self::Fraction(factor * bound),
            Self::Competing(bound, group) => Self::Competing(factor * bound, group),
        }
    }

    /// Whether both are events of one multinomial regression.
    pub fn competes_with(self, other: Self) -> bool {
        matches!((self, other), (Self::Competing(_, a), Self::Competing(_, b)) if a == b)
    }

    /// The mean reward at a [marginal predictor](super::QFunction::marginal).
    #[inline(always)]
    pub fn mean(self, marginal: f64) -> f64 {
        self.bound()
            .map_or(marginal, |bound| bound * sigmoid(marginal)[0])
    }

    /// The slope of that mean.
    pub(crate) fn slope(self, marginal: f64) -> f64 {
        let [share, rest] = sigmoid(marginal);
        self.bound().map_or(1.0, |bound| bound * share * rest)
    }
}
