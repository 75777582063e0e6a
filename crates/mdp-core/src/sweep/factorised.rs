//! What makes a component's policy cheap to evaluate again after a few of its choices change.

use crate::Progress;
use crate::component::{Accuracy, Failure, Iterate, Method, Problem, System};
use crate::linear::{Inverse, SMALL};
use crate::real::Real;
use crate::values::larger;

/// How far the expected steps may be from meeting their equations, for each step.
const ROUGH: f64 = 0.25;

#[derive(Default)]
pub(super) struct Factorised {
    /// The inverse of a recent policy's chain, with that policy.
    inverse: Option<(Inverse, Vec<u32>)>,
    /// Whether the chain has proved too costly to factorise.
    fills_in: bool,
    /// A recent policy's expected steps, roughly.
    steps: Option<Iterate<f64>>,
}

impl Factorised {
    pub fn inverse(&self) -> Option<&Inverse> {
        self.inverse.as_ref().map(|(inverse, _)| inverse)
    }

    /// Brings the inverse up to date with a policy, where BiCGSTAB does not serve.
    pub fn follow(&mut self, system: &System, Iterate { policy, method, .. }: &Iterate<impl Real>) {
        if self.fills_in || *method == Method::Krylov || system.nodes() <= SMALL {
            return;
        }
        if let Some((inverse, known)) = &mut self.inverse {
            let differs = |&node: &usize| policy[node] != known[node];
            let changed: Vec<usize> = (0..policy.len()).filter(differs).collect();
            if changed.len() <= inverse.room() {
                for node in changed {
                    let choice = policy[node] as usize;
                    inverse.replace(node, system.rows.row(choice), system.rates[choice].leak);
                }
                return known.copy_from_slice(policy);
            }
        }
        let inverse = Inverse::new(&system.rows.chain(policy), &system.leaks(policy));
        self.fills_in = inverse.is_none();
        self.inverse = inverse.map(|inverse| (inverse, policy.clone()));
    }

    /// Whether the expected steps `X` of the policy that was last followed prove that no policy of
    /// `allowed` choices takes more than `limit`. They do if every such choice lowers `X` by half a
    /// step or more, and `2·X` is within the limit.
    pub fn proves_brief(
        &mut self,
        system: &System,
        policy: &[u32],
        allowed: impl Fn(usize) -> bool,
        limit: f64,
        progress: &Progress,
    ) -> Result<bool, Failure> {
        let steps = (self.steps).get_or_insert_with(|| Iterate::new(system, policy.to_vec()));
        steps.policy.copy_from_slice(policy);
        let reward: Vec<f64> = (0..system.rates.len()).map(|c| system.step(c)).collect();
        let problem = Problem {
            slack: ROUGH,
            inverse: self.inverse.as_ref().map(|(inverse, _)| inverse),
            ..Problem::new(system, &reward, &reward, progress)
        };
        match problem.evaluate(steps, Accuracy::Full) {
            Ok(_) => {}
            Err(Failure::Stopped) => return Err(Failure::Stopped),
            Err(_) => {
                self.steps = None;
                return Ok(false);
            }
        }
        let steps = &steps.values;
        let falls = |node: usize| {
            let mut choices = system.rows.choices(node).filter(|&choice| allowed(choice));
            choices.all(|c| problem.advantage(c, steps[node], steps) <= reward[c] / 2.0)
        };
        let longest = 2.0 * steps.iter().copied().fold(0.0, larger);
        // Past this, the rounding of `f64` could hide a rise of half a step.
        Ok(longest <= limit.min(1e12) && (0..steps.len()).all(falls))
    }
}
