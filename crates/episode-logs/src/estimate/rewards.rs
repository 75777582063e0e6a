//! The mean logged reward of each transition.

use foldhash::HashMap;

use crate::tally::{Counts, Edge, Next};

/// The rows that a mean is taken over: a state, an action and where it led, or `None` for any.
type Group = (u32, Option<u32>, Option<Next>);

pub(super) struct MeanRewards {
    columns: usize,
    /// Each group's rows, and their sum in each column. Empty if the log has no reward column.
    sums: HashMap<Group, (f64, Vec<f64>)>,
}

impl MeanRewards {
    pub fn new(counts: &Counts) -> Self {
        let (columns, mut sums) = (counts.rewards.len(), HashMap::default());
        let edges = counts.edges.iter().enumerate().filter(|_| columns > 0);
        for (
            i,
            &(
                Edge {
                    state,
                    action,
                    next,
                },
                count,
            ),
        ) in edges
        {
            for group in [
                (state, Some(action), Some(next)),
                (state, None, Some(next)),
                (state, None, None),
            ] {
                let (rows, sums) = sums
                    .entry(group)
                    .or_insert_with(|| (0.0, vec![0.0; columns]));
                *rows += f64::from(count.rows);
                for (sum, column) in sums.iter_mut().zip(&counts.rewards) {
                    *sum += column[i];
                }
            }
        }
        Self { columns, sums }
    }

    /// Each column's reward for a transition of the model, of whose weight `borrowed` is the share
    /// that pseudo-rows gave it. Those pay what the state's pooled rows to `next` did.
    #[inline]
    pub fn of(&self, state: u32, action: Option<u32>, next: Next, borrowed: f64) -> Vec<f64> {
        if self.columns == 0 {
            return Vec::new();
        }
        let find = |action, next| self.sums.get(&(state, action, next));
        let Some(pooled) = find(None, Some(next)).or_else(|| find(None, None)) else {
            return Vec::new();
        };
        let own = find(action, Some(next)).unwrap_or(pooled);
        let means = own.1.iter().zip(&pooled.1);
        let means = means.map(|(own_sum, pooled_sum)| (own_sum / own.0, pooled_sum / pooled.0));
        means
            .map(|(own, pooled)| own + borrowed * (pooled - own))
            .collect()
    }
}
