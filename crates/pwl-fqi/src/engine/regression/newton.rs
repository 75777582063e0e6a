//! Newton's method for a deviance, with step halving.
//!
//! Where the curvature is only approximate, plain steps converge linearly, and for an outcome with
//! almost no events that takes hundreds of them. Near the minimum they are therefore corrected by
//! the last few secants, as in limited-memory BFGS (Nocedal, 1980).

use std::collections::VecDeque;

use crate::engine::vector::{add_scaled, dot};

/// Steps converge only linearly where the classes are separated.
const MOST_STEPS: usize = 2_000;
/// Rounding can keep a large fit from its tolerance, and a decrement below this is harmless.
const HARMLESS: f64 = 1e-8;
const SECANTS: usize = 8;

/// The state of the method at some coefficients.
pub(super) struct Iterate {
    /// Minus twice the log-likelihood, with its penalty if there is one.
    pub(super) deviance: f64,
    /// The gradient of that log-likelihood.
    pub(super) score: Vec<f64>,
    /// The inverse of the information, times the score.
    pub(super) step: Vec<f64>,
}

impl Iterate {
    /// The Newton decrement: the fall in deviance that the step should give, which is the squared
    /// distance from the minimum in standard errors.
    fn decrement(&self) -> f64 {
        dot(&self.score, &self.step)
    }
}

/// A move that was made, and by how much the score and the step fell along it.
struct Secant {
    moved: Vec<f64>,
    score: Vec<f64>,
    step: Vec<f64>,
}

impl Secant {
    fn curvature(&self) -> f64 {
        dot(&self.moved, &self.score)
    }
}

/// Takes steps, each halved until the deviance does not rise, until the decrement is under
/// `tolerance`. It returns the coefficients, and whether they have converged.
pub(super) fn descend(
    mut coefficients: Vec<f64>,
    tolerance: f64,
    is_approximate: bool,
    at: impl Fn(&[f64]) -> Iterate,
) -> (Vec<f64>, bool) {
    let (mut here, mut secants) = (at(&coefficients), VecDeque::new());
    for _ in 0..MOST_STEPS {
        if here.decrement() < tolerance {
            add_scaled(&mut coefficients, 1.0, &here.step);
            return (coefficients, true);
        }
        let step = corrected_step(&here, &secants);
        let moved = |halvings: i32| {
            let mut moved = coefficients.clone();
            add_scaled(&mut moved, 0.5_f64.powi(halvings), &step);
            (at(&moved), moved)
        };
        let allowed = here.deviance + 1e-12 * (1.0 + here.deviance.abs());
        let mut halved = (0..30).map(moved);
        let Some((there, moved)) = halved.find(|(there, _)| there.deviance <= allowed) else {
            if secants.is_empty() {
                break;
            }
            secants.clear();
            continue;
        };
        let secant = Secant {
            moved: difference(&moved, &coefficients),
            score: difference(&here.score, &there.score),
            step: difference(&here.step, &there.step),
        };
        // Over a standard error away, the curvature changes too fast to be remembered.
        if is_approximate && here.decrement() < 1.0 && secant.curvature() > 0.0 {
            secants.truncate(SECANTS - 1);
            secants.push_front(secant);
        } else {
            secants.clear();
        }
        (here, coefficients) = (there, moved);
    }
    (coefficients, here.decrement() < HARMLESS)
}

/// The two-loop recursion, over secants from the newest. A step that would not rise is left plain.
fn corrected_step(here: &Iterate, secants: &VecDeque<Secant>) -> Vec<f64> {
    let (mut score, mut step, mut shares) = (here.score.clone(), here.step.clone(), Vec::new());
    for secant in secants {
        let share = dot(&secant.moved, &score) / secant.curvature();
        add_scaled(&mut score, -share, &secant.score);
        add_scaled(&mut step, -share, &secant.step);
        shares.push(share);
    }
    for (secant, share) in secants.iter().zip(shares).rev() {
        let taken = dot(&secant.score, &step) / secant.curvature();
        add_scaled(&mut step, share - taken, &secant.moved);
    }
    match dot(&here.score, &step) > 0.0 {
        true => step,
        false => here.step.clone(),
    }
}

fn difference(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| a - b).collect()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_descent_that_runs_out_of_steps_says_so() {
        let slope = |at: &[f64]| Iterate {
            deviance: -at[0],
            score: vec![1.0],
            step: vec![1.0],
        };
        assert!(!descend(vec![0.0], 1e-10, false, slope).1);
    }

    /// Each plain step would cover a hundredth of the way, and so take over two thousand.
    #[test]
    fn secants_mend_a_curvature_that_is_far_too_large() {
        let calls = Cell::new(0);
        let parabola = |at: &[f64]| {
            calls.set(calls.get() + 1);
            Iterate {
                deviance: (3.0 - at[0]).powi(2),
                score: vec![3.0 - at[0]],
                step: vec![(3.0 - at[0]) / 100.0],
            }
        };
        let (found, converged) = descend(vec![0.0], 1e-20, true, parabola);
        assert!(converged && (found[0] - 3.0).abs() < 1e-9 && calls.get() < 6);
    }
}
