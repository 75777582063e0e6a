//! The best and the worst chance of survival among optimal actions.
//!
//! Each is an undiscounted problem of its own, on the model that keeps only those actions.

use super::decomposition::Decomposition;
use super::pass::Answer;
use crate::error::Refusal;
use crate::graph::Predecessors;
use crate::values::Need;
use crate::{Mdp, Outcome, Progress, Reward};

pub(super) struct TieBreak {
    /// The choices of the policy that attains the optimal values and saves the most patients.
    pub best: Vec<u32>,
    pub worst_survival: Vec<f64>,
}

impl TieBreak {
    /// Returns `None` when no state has a tie to break.
    pub fn new(mdp: &Mdp, answer: &Answer, progress: &Progress) -> Result<Option<Self>, Refusal> {
        if answer.tied.iter().filter(|&&tied| tied).count() == mdp.live_count() {
            return Ok(None);
        }
        let _span = tracing::debug_span!("break ties").entered();
        let (rows, kept) = mdp.rows.restricted(|choice| answer.tied[choice]);
        let decomposition = Decomposition::new(&rows, mdp.state_names().len(), 1.0, progress);
        let survives = |next: usize| mdp.ends_in(next, Outcome::Survival);
        // Opposite goals make poor starts for each other, so each is solved on its own.
        let extreme =
            |sign: f64| decomposition.solve(&Reward::terminal(mdp, sign, 0.0), Need::Values);
        let (best, worst) = rayon::join(|| extreme(1.0), || extreme(-1.0));
        let (best, worst) = (best?.policy, worst?.values);

        // Where survival is out of reach, `best` may wait forever and miss the optimal value. The
        // solver's own policy attains it, and has no survival to lose there.
        let chain = rows.chain(&best);
        let can_survive = Predecessors::new(&chain, |_| true).reaching(|state| {
            chain
                .successors(state)
                .iter()
                .any(|&next| survives(next as usize))
        });
        let choose = |state: usize| {
            if can_survive[state] {
                kept[best[state] as usize]
            } else {
                answer.policy[state]
            }
        };
        Ok(Some(Self {
            best: (0..mdp.live_count()).map(choose).collect(),
            worst_survival: worst
                .iter()
                .map(|value| (0.0 - value).clamp(0.0, 1.0))
                .collect(),
        }))
    }
}
