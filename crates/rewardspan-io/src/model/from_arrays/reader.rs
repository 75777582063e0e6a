//! The values of a model's arrays, by state, action and next state.

use std::collections::HashMap;

use mdp_core::Progress;
use rewardspan_message::Message;

use super::axes::{Axes, Axis, Places};
use crate::Error;
use crate::limits::{self, grouped};
use crate::model::{Array, ArrayLayout, Arrays, ReadOptions};

/// Values by state and action.
type ByPair = HashMap<(usize, usize), f64>;

/// Arrays whose layout, states and actions are settled.
pub(super) struct Reader<'a> {
    pub arrays: &'a Arrays,
    pub options: &'a ReadOptions,
    pub progress: &'a Progress,
    layout: ArrayLayout,
    pub states: Axis,
    pub actions: Axis,
}

impl<'a> Reader<'a> {
    pub fn new(
        arrays: &'a Arrays,
        options: &'a ReadOptions,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        let axes = Axes::new(arrays, options.layout)?;
        Ok(Self {
            arrays,
            options,
            progress,
            layout: axes.layout,
            states: axes.states,
            actions: axes.actions,
        })
    }

    pub fn refuse(&self, message: impl Into<Message>) -> Error {
        Error::invalid(&self.arrays.name, message.into())
    }

    fn places(&self, along: &Axis, array: &Array, axis: usize) -> Result<Places, Error> {
        (along.places(array, axis)).map_err(|fault| self.refuse(fault))
    }

    /// Whether an array has a value for each state, action and next state.
    pub fn is_by_transition(&self, array: &Array) -> bool {
        let axes = array.layout.unwrap_or(self.layout).axes();
        let lengths = [&self.states, &self.actions, &self.states].map(Axis::len);
        array.shape.len() == 3 && axes.map(|axis| array.shape[axis]) == lengths
    }

    /// Visits the entries of such an array, each with its state, action and next state.
    pub fn by_transition(
        &self,
        array: &Array,
        mut visit: impl FnMut([u32; 3], f64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let axes = array.layout.unwrap_or(self.layout).axes();
        let places = [
            self.places(&self.states, array, axes[0])?,
            self.places(&self.actions, array, axes[1])?,
            self.places(&self.states, array, axes[2])?,
        ];
        array.for_each(self.progress, &mut |index, value| {
            visit(
                std::array::from_fn(|k| places[k].of(index[axes[k]]) as u32),
                value,
            )
        })
    }

    /// The values of a list, row or column with one for each state.
    pub fn by_state(&self, array: &Array) -> Result<Option<Vec<f64>>, Error> {
        let axis = match array.shape[..] {
            [length] | [length, 1] if length == self.states.len() => 0,
            [1, length] if length == self.states.len() => 1,
            _ => return Ok(None),
        };
        let states = self.places(&self.states, array, axis)?;
        let mut values = vec![0.0; self.states.len()];
        array.for_each(self.progress, &mut |index, value| {
            values[states.of(index[axis])] = value;
            Ok(())
        })?;
        Ok(Some(values))
    }

    /// The values of a state × action array, or of its transpose where the shape tells.
    pub fn by_pair(&self, array: &Array) -> Result<Option<ByPair>, Error> {
        let (states, actions) = (self.states.len(), self.actions.len());
        let [state, action] = match &array.shape {
            shape if *shape == [states, actions] => [0, 1],
            shape if *shape == [actions, states] && actions > 1 => [1, 0],
            _ => return Ok(None),
        };
        let states = self.places(&self.states, array, state)?;
        let actions = self.places(&self.actions, array, action)?;
        let mut values = HashMap::new();
        array.for_each(self.progress, &mut |index, value| {
            if values.len() == limits::PAIRS {
                return Err(self.refuse(format_args!(
                    "`{}` passes the limit of {} values that are not 0",
                    array.name,
                    grouped(limits::PAIRS)
                )));
            }
            values.insert((states.of(index[state]), actions.of(index[action])), value);
            Ok(())
        })?;
        Ok(Some(values))
    }

    pub fn misfit(&self, array: &Array, forms: &str) -> Error {
        let (states, actions) = (self.states.len(), self.actions.len());
        self.refuse(format_args!(
            "{}, but it must be {forms}, for {states} states and {actions} actions",
            array.describe()
        ))
    }
}
