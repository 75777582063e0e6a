//! What each axis of a model's arrays stands for.

use std::collections::HashMap;

use mdp_core::Progress;

use crate::Error;
use crate::limits::{self, grouped};
use crate::model::{Array, ArrayLayout, Arrays, ReadOptions};

/// Values by state and action.
type ByPair = HashMap<(usize, usize), f64>;

/// Arrays whose layout and numbers of states and actions are settled.
pub(super) struct Reader<'a> {
    pub arrays: &'a Arrays,
    pub options: &'a ReadOptions,
    pub progress: &'a Progress,
    layout: ArrayLayout,
    pub states: usize,
    pub actions: usize,
}

impl<'a> Reader<'a> {
    pub fn new(
        arrays: &'a Arrays,
        options: &'a ReadOptions,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        use ArrayLayout::{ActionStateState, StateActionState};
        let refuse = |why: &str| {
            Err(Error::invalid(
                &arrays.name,
                format!("{}, {why}", arrays.transitions.describe()),
            ))
        };
        let (layout, states, actions) = match (
            &arrays.transitions.shape[..],
            arrays.layout.or(options.layout),
        ) {
            (&[a, b, c], None) if a == b && b == c => {
                return refuse(
                    "which does not tell states from actions. Pass `--layout state-action-state` or `--layout action-state-state`",
                );
            }
            (&[a, b, c], None | Some(StateActionState)) if a == c => (StateActionState, a, b),
            (&[a, b, c], None | Some(ActionStateState)) if b == c => (ActionStateState, b, a),
            (&[a, b, c], Some(_)) if a == c || b == c => {
                return refuse("which does not fit `--layout`. Leave that flag out");
            }
            _ => return refuse("but it must be state × action × state, or action × state × state"),
        };
        if states > limits::NAMES || actions > limits::ACTIONS {
            let (states, actions) = (grouped(limits::NAMES), grouped(limits::ACTIONS));
            return refuse(&format!(
                "which passes the limit of {states} states or {actions} actions"
            ));
        }
        Ok(Self {
            arrays,
            options,
            progress,
            layout,
            states,
            actions,
        })
    }

    pub fn refuse(&self, message: impl Into<rewardspan_message::Message>) -> Error {
        Error::invalid(&self.arrays.name, message)
    }

    /// An index of an array in the shape of the transitions, as state, action and next state.
    pub fn oriented(&self, [i, j, next]: [usize; 3]) -> [u32; 3] {
        let index = match self.layout {
            ArrayLayout::StateActionState => [i, j, next],
            ArrayLayout::ActionStateState => [j, i, next],
        };
        index.map(|i| i as u32)
    }

    /// The values of a list, row or column with one for each state.
    pub fn by_state(&self, array: &Array) -> Result<Option<Vec<f64>>, Error> {
        let states = self.states;
        if ![&[states][..], &[1, states], &[states, 1]].contains(&array.shape.as_slice()) {
            return Ok(None);
        }
        let mut values = vec![0.0; states];
        array.for_each(self.progress, &mut |[i, j, _], value| {
            values[i + j] = value;
            Ok(())
        })?;
        Ok(Some(values))
    }

    /// The values of a state × action array, or of its transpose where the shape tells.
    pub fn by_pair(&self, array: &Array) -> Result<Option<ByPair>, Error> {
        let is_upright = array.shape == [self.states, self.actions];
        if !is_upright && (array.shape != [self.actions, self.states] || self.actions == 1) {
            return Ok(None);
        }
        let mut values = HashMap::new();
        array.for_each(self.progress, &mut |[i, j, _], value| {
            if values.len() == limits::PAIRS {
                return Err(self.refuse(format_args!(
                    "`{}` passes the limit of {} values that are not 0",
                    array.name,
                    grouped(limits::PAIRS)
                )));
            }
            values.insert(if is_upright { (i, j) } else { (j, i) }, value);
            Ok(())
        })?;
        Ok(Some(values))
    }

    pub fn misfit(&self, array: &Array, forms: &str) -> Error {
        let Self {
            states, actions, ..
        } = self;
        self.refuse(format_args!(
            "{}, but it must be {forms}, for {states} states and {actions} actions",
            array.describe()
        ))
    }
}
