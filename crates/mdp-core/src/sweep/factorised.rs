//! What makes a component's policy cheap to evaluate again after a few of its choices change.

use crate::component::{Iterate, Method, System};
use crate::linear::{Inverse, SMALL};
use crate::real::Real;

#[derive(Default)]
pub(super) struct Factorised {
    /// The inverse of a recent policy's chain, with that policy.
    inverse: Option<(Inverse, Vec<u32>)>,
    /// Whether the chain has proved too costly to factorise.
    fills_in: bool,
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
}
