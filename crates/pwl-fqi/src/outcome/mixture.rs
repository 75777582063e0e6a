//! The outcomes at one size, and how they make up the reward at each end of δ.

use super::Role;
use crate::design::scale::{Scale, size_of};
use crate::limits;

/// Each outcome's role and size. The engine sees an outcome over its size, which is a power of two.
#[derive(Debug, Clone, PartialEq)]
pub struct Mixture {
    roles: Vec<Role>,
    sizes: Vec<f64>,
}

impl Mixture {
    /// The mixture of outcomes with these roles and sizes, unless no fit could have them.
    pub fn new(roles: Vec<Role>, sizes: Vec<f64>) -> Option<Self> {
        let mixture = Self { roles, sizes };
        let (counted, all) = (mixture.counted(), mixture.roles.len());
        let is_in_place = |(k, &role): (usize, &Role)| match (role, Role::at(k, counted)) {
            (Role::Further { worth }, Role::Further { .. }) => {
                (0.0..=limits::WORTH).contains(&worth)
            }
            (role, due) => role == due,
        };
        let sizes = 0.25 / limits::MAGNITUDE..=limits::MAGNITUDE * 256.0;
        let is_valid = (1..=limits::OUTCOMES).contains(&counted)
            && all - counted <= limits::REPORTED
            && mixture.roles.iter().enumerate().all(is_in_place)
            && mixture.sizes.len() == all
            && mixture.sizes.iter().all(|size| sizes.contains(size));
        is_valid.then_some(mixture)
    }

    /// Two outcomes of these sizes, traded against each other.
    pub fn of_two(sizes: [f64; 2]) -> Option<Self> {
        Self::new(vec![Role::Base, Role::Traded], sizes.into())
    }

    /// The mixture of checked outcomes.
    pub(crate) fn of(outcomes: &[super::Outcome], sizes: Vec<f64>) -> Self {
        let roles = outcomes.iter().map(|outcome| outcome.role).collect();
        Self { roles, sizes }
    }

    /// Each outcome's role.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    /// Each outcome's size.
    pub fn sizes(&self) -> &[f64] {
        &self.sizes
    }

    pub(crate) fn size(&self, outcome: usize) -> f64 {
        self.sizes[outcome]
    }

    /// How many outcomes count. They come first.
    pub fn counted(&self) -> usize {
        self.roles.iter().filter(|role| role.counts()).count()
    }

    /// The size of the reward at each end of δ, given that of each outcome.
    pub(crate) fn scale_of(&self, sizes: &[f64]) -> Scale {
        Scale([0, 1].map(|end| {
            let parts = self.roles.iter().zip(sizes);
            size_of(parts.fold(0.0, |most, (role, size)| {
                (role.ends()[end] * size).max(most)
            }))
        }))
    }

    pub(crate) fn scale(&self) -> Scale {
        self.scale_of(&self.sizes)
    }

    /// Each scaled outcome's weight in the scaled reward, at δ = 0 and at δ = 1.
    pub fn ends(&self) -> Vec<[f64; 2]> {
        let Scale(whole) = self.scale();
        let own =
            |(role, size): (&Role, &f64)| [0, 1].map(|end| role.ends()[end] * size / whole[end]);
        self.roles.iter().zip(&self.sizes).map(own).collect()
    }
}
