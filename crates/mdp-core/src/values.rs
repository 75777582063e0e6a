//! What is known of each state once its component is solved.

use crate::Reward;
use crate::real::Real;

/// Two actions tie when their Q values differ by at most this share of their magnitude. That is far above
/// rounding, and far below any difference that a model's chances can support.
pub(crate) const TIE: f64 = 1e-12;

/// A tie's loss is paid at every visit, so past this many steps the tolerance shrinks in step.
pub(crate) const TIE_STEPS: f64 = 100.0;

/// Where rewards of both signs cancel, a value counts as at least this share of the expected sum
/// of their sizes. A smaller difference is the rounding of the inputs, not a preference.
pub(crate) const CANCELLATION: f64 = 0.01;

/// One state's value. An outcome's entry is the default.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct StateValue {
    pub value: f64,
    /// [`CANCELLATION`] times the expected sum of the rewards' sizes, where they can cancel.
    pub floor: f64,
    /// A bound on the error of `value`.
    pub error: f64,
}

impl StateValue {
    /// The size against which differences in this value are judged.
    pub fn size(self) -> f64 {
        larger(self.value.abs(), self.floor)
    }

    /// The error, with a margin for taking a mean over states.
    pub fn reported_error(self) -> f64 {
        self.error + 64.0 * f64::EPSILON * self.value.abs()
    }
}

/// The [`StateValue`] of every state, outcomes included.
#[derive(Debug, Clone)]
pub(crate) struct ValueTable {
    entries: Vec<StateValue>,
    /// Whether rewards can cancel and ties are needed. Otherwise every floor is 0.
    pub has_floors: bool,
}

impl ValueTable {
    pub fn new(states: usize, reward: &Reward, need: Need) -> Self {
        Self {
            entries: vec![StateValue::default(); states],
            has_floors: need == Need::Ties && reward.can_cancel(),
        }
    }

    #[inline(always)]
    pub fn get(&self, state: usize) -> StateValue {
        self.entries[state]
    }

    #[inline(always)]
    pub fn set(&mut self, state: usize, entry: StateValue) {
        self.entries[state] = StateValue {
            // Adding 0 turns −0 into 0.
            value: entry.value + 0.0,
            floor: if self.has_floors { entry.floor } else { 0.0 },
            ..entry
        };
    }

    /// The values of the first `live` states, and a bound on the error of every one.
    pub fn close(self, live: usize) -> (Vec<f64>, f64) {
        let entries = self.entries[..live].iter();
        let error = entries
            .clone()
            .map(|entry| entry.reported_error())
            .fold(0.0, larger);
        (entries.map(|entry| entry.value).collect(), error)
    }
}

/// A bound on the rounding error of a sum over this many transitions, relative to the sum of its
/// terms' sizes.
#[inline(always)]
pub(crate) fn rounding(transitions: u32) -> f64 {
    (f64::from(transitions) + 4.0) * f64::EPSILON
}

/// The larger of two numbers, without the cost of [`f64::max`]'s care for NaN. It is `a` unless `b` is larger.
#[inline]
pub fn larger(a: f64, b: f64) -> f64 {
    Real::larger(a, b)
}

/// As [`larger`], for the smaller.
#[inline]
pub fn smaller(a: f64, b: f64) -> f64 {
    Real::smaller(a, b)
}

/// How much a caller needs to know.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// Values that meet their equations to within this share of the sizes of the terms. Nothing is proved.
    Roughly(f64),
    /// Values that are accurate relative to the largest one, and a policy that attains them.
    Values,
    /// Each value accurate relative to its own size, and every optimal action.
    Ties,
}
