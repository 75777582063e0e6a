//! What each axis of a model's arrays stands for, and what each place on it is called.

use mdp_core::{NameIndex, Names};
use rewardspan_message::{Message, Remedy, message};

use crate::limits::{self, grouped};
use crate::model::{Array, ArrayLayout, Arrays};
use crate::{Error, canonical_name, did_you_mean};

/// The layout of the transitions, with their states and actions.
pub(super) struct Axes {
    pub layout: ArrayLayout,
    pub states: Axis,
    pub actions: Axis,
}

/// The states or the actions, in the order of the transitions.
pub(super) struct Axis {
    noun: &'static str,
    pub names: Names,
    /// Whether the transitions name them, as opposed to leaving them numbered.
    pub is_labelled: bool,
}

/// The state or the action at each position along one axis of an array. `None` is their own order.
pub(super) struct Places(Option<Vec<u32>>);

impl Places {
    #[inline]
    pub fn of(&self, position: usize) -> usize {
        (self.0.as_ref()).map_or(position, |places| places[position] as usize)
    }
}

impl Axes {
    pub fn new(arrays: &Arrays, asked: Option<ArrayLayout>) -> Result<Self, Error> {
        let transitions = &arrays.transitions;
        let refuse = |why: Message| {
            Error::invalid(
                &arrays.name,
                message!("{}, {}", transitions.describe(), why),
            )
        };
        let layout = layout_of(&transitions.shape, transitions.layout.or(asked)).map_err(refuse)?;
        let [state, action, next] = layout.axes();
        if transitions.shape[state] > limits::NAMES || transitions.shape[action] > limits::ACTIONS {
            let (states, actions) = (grouped(limits::NAMES), grouped(limits::ACTIONS));
            return Err(refuse(message!(
                "which passes the limit of {states} states or {actions} actions"
            )));
        }
        let state = transitions.labels(state).map_or(next, |_| state);
        Ok(Self {
            layout,
            states: Axis::new(arrays, "state", state)?,
            actions: Axis::new(arrays, "action", action)?,
        })
    }
}

fn layout_of(shape: &[usize], asked: Option<ArrayLayout>) -> Result<ArrayLayout, Message> {
    let fits = |layout: &ArrayLayout| {
        let [state, _, next] = layout.axes();
        shape.len() == 3 && shape[state] == shape[next]
    };
    let possible = Vec::from_iter(ArrayLayout::ALL.into_iter().filter(fits));
    match (asked, &possible[..]) {
        (_, []) => {
            Err("but it must be state × action × state, or have those axes in another order".into())
        }
        (Some(asked), _) if fits(&asked) => Ok(asked),
        (Some(_), _) => Err(message!(
            "which does not fit {}. Leave that option out",
            Remedy::option("layout")
        )),
        (None, &[only]) => Ok(only),
        (None, _) => {
            let each = (possible.iter()).map(|layout| Remedy::word("layout", layout.name()));
            Err(message!(
                "which does not tell states from actions. Pass {}",
                Message::join(each, " or ")
            ))
        }
    }
}

impl Axis {
    fn new(arrays: &Arrays, noun: &'static str, axis: usize) -> Result<Self, Error> {
        let transitions = &arrays.transitions;
        let labels = transitions.labels(axis);
        let names: Names = match labels {
            Some(labels) => labels.iter().map(canonical_name).collect(),
            None => (0..transitions.shape[axis])
                .map(|position| (position + arrays.first_number).to_string())
                .collect(),
        };
        let mut seen = NameIndex::default();
        for (position, name) in labels.iter().flat_map(|_| names.iter().enumerate()) {
            let fault = match name {
                "" => format!("names only some of its {noun}s. Name all or none"),
                _ if seen.number(name) as usize != position => {
                    format!("has two {noun}s called `{name}`. Rename one")
                }
                _ => continue,
            };
            let message = format!("`{}` {fault}", transitions.name);
            return Err(Error::invalid(&arrays.name, message));
        }
        Ok(Self {
            noun,
            names,
            is_labelled: labels.is_some(),
        })
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Matches an axis of `array` of the same length to this one: by name where both have names,
    /// and otherwise by position.
    pub fn places(&self, array: &Array, axis: usize) -> Result<Places, String> {
        let Some(labels) = array.labels(axis).filter(|_| self.is_labelled) else {
            return Ok(Places(None));
        };
        let labels: Names = labels.iter().map(canonical_name).collect();
        let mut side_by_side = labels.iter().zip(self.names.iter());
        if side_by_side.all(|(label, name)| label.is_empty() || label == name) {
            return Ok(Places(None));
        }
        let (known, noun): (NameIndex, _) = (self.names.iter().collect(), self.noun);
        let mut is_taken = vec![false; self.len()];
        let place = |label: &str| match known.find(label) {
            Some(place) if !std::mem::replace(&mut is_taken[place as usize], true) => Ok(place),
            Some(_) => Err(format!("has two {noun}s called `{label}`.")),
            None if label.is_empty() => Err(format!("names only some of its {noun}s.")),
            None => Err(format!(
                "has the {noun} `{label}`, which the transitions lack. {}",
                did_you_mean(label, self.names.iter())
            )),
        };
        match labels.iter().map(place).collect() {
            Ok(places) => Ok(Places(Some(places))),
            Err(fault) => Err(format!(
                "`{}` {fault} Give it the transitions' names, or none if it is in their order",
                array.name
            )),
        }
    }
}
