//! Both rewards are brought to one size, so that no tolerance depends on their units.
//!
//! The sweep runs along `(1 − δ')·r0/s0 + δ'·r1/s1`, which is a positive multiple of the reward at
//! `δ = δ'·s0 / ((1 − δ')·s1 + δ'·s0)`.

use crate::values::larger;
use crate::{Delta, Reward};

/// A reward this many times any optimal value is there to forbid an action. As the size, it would press
/// all other knots against one end. With this cap they keep six digits.
const PENALTY: f64 = 1e4;

/// The sizes `s0` and `s1`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale(pub [f64; 2]);

impl Scale {
    /// A reward's size is the most that one transition pays or costs, unless that is a mere penalty.
    pub fn size(reward: &Reward, optimal_values: &[f64]) -> f64 {
        let sizes = optimal_values.iter().map(|value| value.abs());
        match reward.largest() {
            0.0 => 1.0,
            most => most.min(PENALTY * sizes.fold(reward.smallest(), larger)),
        }
    }

    /// The δ that a δ' stands for.
    pub fn delta(self, scaled: f64) -> Delta {
        let [first, last] = self.0.map(|size| size / self.largest());
        let [own, rest] = [scaled * first, (1.0 - scaled) * last];
        // Near 1, the small share has the digits.
        Delta::clamped(match own > rest {
            _ if first == last || scaled == 0.0 || scaled == 1.0 => scaled,
            true => 1.0 - rest / (own + rest),
            false => own / (own + rest),
        })
    }

    /// No error grows by more than this factor on the way back to the rewards' own units.
    pub fn largest(self) -> f64 {
        larger(self.0[0], self.0[1])
    }
}
