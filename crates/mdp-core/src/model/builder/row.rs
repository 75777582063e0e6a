//! The transitions of one state and action, checked.

use super::{MdpBuilder, RowSums, Run};
use crate::model::ModelError;

/// The number of a state that the model leaves out.
pub(super) const UNUSED: u32 = u32::MAX;

/// One row at a time of a builder.
pub(super) struct Row<'a> {
    source: &'a MdpBuilder,
    /// The model's number for each of the builder's states.
    numbers: &'a [u32],
    sums: RowSums,
    /// The model's next state and the builder's position for each possible transition, in order.
    pub edges: Vec<(u32, usize)>,
    /// What the chances are divided by.
    scale: f64,
}

impl<'a> Row<'a> {
    pub fn new(source: &'a MdpBuilder, numbers: &'a [u32], sums: RowSums) -> Self {
        Self {
            source,
            numbers,
            sums,
            edges: Vec::new(),
            scale: 1.0,
        }
    }

    #[inline]
    pub fn chance(&self, position: usize) -> f64 {
        self.source.probability[position] / self.scale
    }

    /// Takes the transitions of `runs`, which share a state and an action.
    #[inline]
    pub fn take(&mut self, runs: &[Run]) -> Result<(), ModelError> {
        let (source, run) = (self.source, &runs[0]);
        self.edges.clear();
        for run in runs {
            for position in run.positions.start as usize..run.positions.end as usize {
                self.take_edge(run, position)?;
            }
        }
        if !self.edges.is_sorted_by(|a, b| a.0 < b.0) {
            self.edges.sort_unstable();
            let repeated = self.edges.array_windows().find(|[a, b]| a.0 == b.0);
            if let Some(&[(_, first), (_, position)]) = repeated {
                let [state, action, next] = self.names(run, position);
                return Err(ModelError::Repeated {
                    state,
                    action,
                    next,
                    first,
                    position,
                });
            }
        }
        let mut sum = 0.0;
        self.edges.retain(|&(_, position)| {
            sum += source.probability[position];
            source.probability[position] > 0.0
        });
        if !self.sums.accepts(sum) {
            let position = run.positions.start as usize;
            let [state, action, _] = self.names(run, position);
            return Err(ModelError::RowSum {
                state,
                action,
                sum,
                position,
            });
        }
        // Dividing by a sum that is 1 but for its own rounding would only add noise.
        let is_one = (sum - 1.0).abs() <= 2.0 * f64::EPSILON;
        self.scale = if is_one { 1.0 } else { sum };
        Ok(())
    }

    #[inline]
    fn take_edge(&mut self, run: &Run, position: usize) -> Result<(), ModelError> {
        let probability = self.source.probability[position];
        if !(probability.is_finite() && probability >= 0.0) {
            let [state, action, next] = self.names(run, position);
            return Err(ModelError::Probability {
                state,
                action,
                next,
                probability,
                position,
            });
        }
        let mut columns = self.source.columns.iter();
        if let Some(column) = columns.find(|column| !column.by_edge[position].is_finite()) {
            let [state, action, next] = self.names(run, position);
            let (column, reward) = (column.name.clone(), column.by_edge[position]);
            return Err(ModelError::Reward {
                state,
                action,
                next,
                column,
                reward,
                position,
            });
        }
        match self.numbers[self.source.next[position] as usize] {
            UNUSED if probability > 0.0 => {
                let [state, action, next] = self.names(run, position);
                return Err(ModelError::Dangling {
                    state,
                    action,
                    next,
                    position,
                });
            }
            UNUSED => {}
            number => self.edges.push((number, position)),
        }
        Ok(())
    }

    /// A transition's state, action and next state.
    #[cold]
    fn names(&self, run: &Run, position: usize) -> [String; 3] {
        let (states, actions) = (self.source.state_names(), self.source.action_names());
        let next = self.source.next[position] as usize;
        [
            &states[run.state as usize],
            &actions[run.action as usize],
            &states[next],
        ]
        .map(Into::into)
    }
}
