//! Arrays of numbers, of which only the entries that are not 0 are ever held.

use std::fmt::Debug;
use std::sync::Arc;

use mdp_core::{Names, Progress};

use super::ArrayLayout;
use crate::Error;

/// A model as arrays. States and actions have the labels of the transitions, or else numbers.
#[derive(Debug, Clone)]
pub struct Arrays {
    /// What messages call this input.
    pub name: String,
    /// The number of the first state and of the first action, where they have no labels.
    pub first_number: usize,
    /// The chance of each next state, in any [`ArrayLayout`].
    pub transitions: Array,
    /// By state, by state and action, or in the shape of `transitions`.
    pub rewards: Option<Array>,
    /// The chance of starting in each state.
    pub start: Option<Array>,
    /// What clinicians did, by state and action.
    pub logged: Option<Array>,
}

/// An array of up to three dimensions.
#[derive(Debug, Clone)]
pub struct Array {
    pub(super) name: String,
    pub(super) shape: Vec<usize>,
    pub(super) entries: Entries,
    /// The order of its three axes, where the input itself says so.
    pub(super) layout: Option<ArrayLayout>,
    /// For each axis, a name for each position or no names at all.
    labels: Vec<Names>,
}

#[derive(Debug, Clone)]
pub(super) enum Entries {
    /// Each with its position, where the last index runs fastest.
    Listed(Vec<(u64, f64)>),
    /// Still in a file.
    Packed(Arc<dyn Unpack>),
}

/// Entries that are read only while they are visited.
pub(super) trait Unpack: Debug + Send + Sync {
    /// Visits those that are not 0, in an array of this shape.
    fn for_each(
        &self,
        shape: [usize; 3],
        progress: &Progress,
        visit: &mut Visit,
    ) -> Result<(), Error>;
}

/// Takes an entry's index, padded with zeros, and its value.
pub(super) type Visit<'a> = dyn FnMut([usize; 3], f64) -> Result<(), Error> + 'a;

impl Array {
    /// An array from all its values, with the last index running fastest.
    pub fn dense(name: &str, shape: &[usize], values: impl IntoIterator<Item = f64>) -> Self {
        Self::listed(
            name,
            shape,
            (0..)
                .zip(values)
                .filter(|&(_, value)| value != 0.0)
                .collect(),
        )
    }

    /// An array from some entries. As in SciPy, those with one index are added up.
    ///
    /// # Errors
    /// When an index lies outside `shape`.
    pub fn sparse<Index: IntoIterator<Item = usize> + Clone>(
        name: &str,
        shape: impl AsRef<[usize]>,
        entries: impl IntoIterator<Item = (Index, f64)>,
    ) -> Result<Self, Error> {
        let shape = shape.as_ref();
        let locate = |(index, value): (Index, f64)| {
            let mut axes = index.clone().into_iter();
            let position = shape.iter().try_fold(0u64, |position, &length| {
                let i = axes.next().filter(|&i| i < length)?;
                position.checked_mul(length as u64)?.checked_add(i as u64)
            });
            let outside = || {
                let index = Vec::from_iter(index);
                Error::invalid(
                    name,
                    format!("index {index:?} lies outside its shape {shape:?}"),
                )
            };
            position
                .filter(|_| axes.next().is_none())
                .map(|position| (position, value))
                .ok_or_else(outside)
        };
        let mut listed = entries
            .into_iter()
            .map(locate)
            .collect::<Result<Vec<_>, _>>()?;
        listed.sort_by_key(|&(position, _)| position);
        listed.dedup_by(|later, earlier| {
            let is_same = later.0 == earlier.0;
            earlier.1 += if is_same { later.1 } else { 0.0 };
            is_same
        });
        listed.retain(|&(_, value)| value != 0.0);
        Ok(Self::listed(name, shape, listed))
    }

    /// The same array, whose axes are known to be in this order.
    #[must_use]
    pub fn in_layout(self, layout: ArrayLayout) -> Self {
        let layout = Some(layout);
        Self { layout, ..self }
    }

    /// The same array with names along its axes, as R's `dimnames` are. An axis with an empty list
    /// has none. Two arrays that both name their states, or their actions, are matched by name.
    ///
    /// # Errors
    /// When a list is neither empty nor as long as its axis.
    pub fn labelled(self, labels: Vec<Names>) -> Result<Self, Error> {
        let fits = |(axis, names): (usize, &Names)| {
            names.is_empty() || self.shape.get(axis) == Some(&names.len())
        };
        match labels.iter().enumerate().all(fits) {
            true => Ok(Self { labels, ..self }),
            false => Err(Error::invalid(
                &self.name,
                "its labels do not fit its shape",
            )),
        }
    }

    pub(super) fn new(name: &str, shape: &[usize], entries: Entries) -> Self {
        Self {
            name: name.to_owned(),
            shape: shape.to_vec(),
            entries,
            layout: None,
            labels: Vec::new(),
        }
    }

    pub(super) fn listed(name: &str, shape: &[usize], entries: Vec<(u64, f64)>) -> Self {
        Self::new(name, shape, Entries::Listed(entries))
    }

    pub(super) fn labels(&self, axis: usize) -> Option<&Names> {
        self.labels.get(axis).filter(|names| !names.is_empty())
    }

    /// The same array in memory, if it is still in an archive and has few entries that are not 0.
    /// It can then be unpacked beside another one. Any fault shows again when it is visited.
    pub(super) fn unpacked_if_sparse(&self, progress: &Progress) -> Option<Self> {
        const FEW: usize = 1 << 20;
        let (Entries::Packed(_), &[_, middle, last]) = (&self.entries, &self.shape[..]) else {
            return None;
        };
        let mut entries = Vec::new();
        let mut list = |[i, j, k]: [usize; 3], value: f64| {
            entries.push((((i * middle + j) * last + k) as u64, value));
            let is_few = entries.len() <= FEW;
            is_few
                .then_some(())
                .ok_or_else(|| Error::invalid(&self.name, "it is not sparse"))
        };
        self.for_each(progress, &mut list).ok()?;
        Some(Self {
            entries: Entries::Listed(entries),
            ..self.clone()
        })
    }

    /// Visits the entries that are not 0. The caller has checked the shape.
    pub(super) fn for_each(&self, progress: &Progress, visit: &mut Visit) -> Result<(), Error> {
        let mut shape = [1; 3];
        shape
            .iter_mut()
            .zip(&self.shape)
            .for_each(|(padded, &length)| *padded = length);
        match &self.entries {
            Entries::Packed(member) => member.for_each(shape, progress, visit),
            Entries::Listed(entries) => entries.iter().try_for_each(|&(position, value)| {
                let index = index_of(position, shape);
                if index[0] >= shape[0] {
                    return Err(Error::invalid(
                        &self.name,
                        "it has more values than its shape holds",
                    ));
                }
                visit(index, value)
            }),
        }
    }

    /// Such as "`P` has shape 3 × 2 × 3".
    pub(super) fn describe(&self) -> String {
        let lengths: Vec<String> = self.shape.iter().map(usize::to_string).collect();
        match lengths.as_slice() {
            [] => format!("`{}` is a single number", self.name),
            _ => format!("`{}` has shape {}", self.name, lengths.join(" × ")),
        }
    }
}

/// The index at a position, where the last index runs fastest.
#[inline]
pub(super) fn index_of(position: u64, [_, middle, last]: [usize; 3]) -> [usize; 3] {
    let (middle, last) = (middle.max(1) as u64, last.max(1) as u64);
    let row = position / last;
    [row / middle, row % middle, position % last].map(|i| i as usize)
}
