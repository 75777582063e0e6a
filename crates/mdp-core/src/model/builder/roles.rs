//! Which of a builder's states are live, which are outcomes, and which are left out.

use super::{MdpBuilder, Run, StateKey};
use crate::model::{ModelError, Outcome};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Role {
    Live,
    Outcome(Outcome),
    Unused,
}

impl MdpBuilder {
    /// By [`StateKey`].
    pub(super) fn roles(&self) -> Result<Vec<Role>, ModelError> {
        let mut roles = vec![Role::Unused; self.state_names().len()];
        for run in &self.runs {
            roles[run.state as usize] = Role::Live;
        }
        for &(StateKey(state), outcome) in &self.outcomes {
            let role = &mut roles[state as usize];
            if matches!(*role, Role::Outcome(other) if other != outcome) {
                let state = self.state_names()[state as usize].into();
                return Err(ModelError::TwoOutcomes { state });
            }
            *role = Role::Outcome(outcome);
        }
        let is_outcome = |run: &&Run| matches!(roles[run.state as usize], Role::Outcome(_));
        let mut bookkeeping = vec![false; roles.len()];
        for next in self
            .runs
            .iter()
            .filter(is_outcome)
            .flat_map(|run| self.reached(run))
        {
            bookkeeping[next] = roles[next] == Role::Live;
        }
        if bookkeeping.contains(&true) {
            for run in self.runs.iter().filter(|run| !is_outcome(run)) {
                for next in self.reached(run).filter(|&next| next != run.state as usize) {
                    bookkeeping[next] = false;
                    bookkeeping[run.state as usize] = false;
                }
            }
        }
        for (role, _) in roles.iter_mut().zip(bookkeeping).filter(|(_, is)| *is) {
            *role = Role::Unused;
        }
        Ok(roles)
    }

    fn reached(&self, run: &Run) -> impl Iterator<Item = usize> {
        let positions = run.positions.clone().map(|i| i as usize);
        positions
            .filter(|&i| self.probability[i] != 0.0)
            .map(|i| self.next[i] as usize)
    }
}

/// The keys of the live states and then of the outcomes, and what each of those stands for.
pub(super) fn kept_states(roles: &[Role]) -> (Vec<u32>, Vec<Outcome>) {
    let (mut live, mut ends, mut outcomes) = (Vec::new(), Vec::new(), Vec::new());
    for (key, role) in (0..).zip(roles) {
        match *role {
            Role::Live => live.push(key),
            Role::Outcome(outcome) => {
                ends.push(key);
                outcomes.push(outcome);
            }
            Role::Unused => {}
        }
    }
    live.extend(ends);
    (live, outcomes)
}
