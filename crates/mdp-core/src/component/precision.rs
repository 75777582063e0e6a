//! Running one computation in ever wider floats until it succeeds.

use super::{Component, Failure};
use crate::error::{Refusal, SolveError};
use crate::real::{Real, Wide};

/// A computation that can run in any arithmetic.
pub(crate) trait Attempt {
    type Output;

    fn run<T: Real>(&mut self) -> Result<Self::Output, Failure>;
}

/// The most edges that are taken on in `f64` and with 128, 320 and 1,280 bits.
const MAX_EDGES: [usize; 4] = [usize::MAX, usize::MAX, 10_000_000, 500_000];

impl Component<'_> {
    /// Runs `attempt` on each level of precision from `first_level`, which is 0 for `f64`.
    pub fn in_enough_precision<A: Attempt>(
        &self,
        first_level: usize,
        attempt: &mut A,
    ) -> Result<A::Output, Refusal> {
        let edges = self.system.rows.next.len();
        for level in (first_level..MAX_EDGES.len()).take_while(|&level| edges <= MAX_EDGES[level]) {
            let outcome = match level {
                0 => attempt.run::<f64>(),
                1 => attempt.run::<Wide<2>>(),
                2 => attempt.run::<Wide<5>>(),
                _ => attempt.run::<Wide<20>>(),
            };
            match outcome {
                Ok(output) => return Ok(output),
                Err(Failure::Closed(_) | Failure::Imprecise) => {
                    tracing::debug!(
                        states = self.members.len(),
                        level,
                        "a component needs more precision"
                    );
                }
                Err(Failure::Intractable) => break,
                Err(Failure::Endless(nodes)) => {
                    return Err(Refusal::At(
                        SolveError::EndlessReward,
                        self.states_of(&nodes),
                    ));
                }
                Err(Failure::Overflow) => {
                    return Err(Refusal::At(SolveError::Overflow, self.members.to_vec()));
                }
                Err(Failure::Stopped) => return Err(Refusal::Stopped),
            }
        }
        Err(Refusal::At(
            SolveError::IllConditioned,
            self.members.to_vec(),
        ))
    }
}
