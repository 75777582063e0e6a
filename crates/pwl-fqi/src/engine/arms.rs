//! A set of one stage's arms, or of a trial's outcomes.

use std::ops::{BitAnd, BitOr, Sub};

/// Arms by number, one bit each, so from 0 to 31.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArmSet(u32);

/// Outcomes by their place in the plan.
pub(crate) type OutcomeSet = ArmSet;

impl ArmSet {
    /// The first `arms` arms.
    pub fn all(arms: usize) -> Self {
        Self(((1_u64 << arms.min(32)) - 1) as u32)
    }

    pub(crate) fn only(arm: usize) -> Self {
        Self(1 << arm)
    }

    pub(crate) fn contains(self, arm: usize) -> bool {
        self.0 >> arm & 1 == 1
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The lowest arm of a set that has one.
    pub(crate) fn first(self) -> usize {
        self.0.trailing_zeros() as usize
    }

    pub(crate) fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || {
            let arm = (!self.is_empty()).then(|| self.first())?;
            self.0 &= self.0 - 1;
            Some(arm)
        })
    }

    pub(crate) fn filter(self, mut keep: impl FnMut(usize) -> bool) -> Self {
        self.iter().filter(|&arm| keep(arm)).collect()
    }

    /// The arm with the highest score, and the lowest such arm, of a set that has one.
    pub(crate) fn best(self, score: impl Fn(usize) -> f64) -> usize {
        let better = |best, arm| if score(arm) > score(best) { arm } else { best };
        self.iter().skip(1).fold(self.first(), better)
    }
}

impl FromIterator<usize> for ArmSet {
    fn from_iter<I: IntoIterator<Item = usize>>(arms: I) -> Self {
        arms.into_iter().map(Self::only).fold(Self(0), BitOr::bitor)
    }
}

impl BitAnd for ArmSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for ArmSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for ArmSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
