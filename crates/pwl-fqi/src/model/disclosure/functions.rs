//! The functions of the regressors that are 0 outside a group of patients.
//!
//! A group's outcomes can hide in any coefficient: those of a reference level are in the intercept.
//! Eliminating each such function from the coefficients changes no other patient's Q, and leaves
//! the group's own Q an arbitrary number.

use std::iter::zip;

use super::SmallGroup;
use crate::engine::Rows;
use crate::engine::vector::{add_scaled, dot};
use crate::model::subspace::Subspace;
use crate::{ArmCounts, Encoding, Group, Part};

/// A function is given by its coefficients on the regressors before they are centred and scaled.
pub(crate) struct Functions<'a>(pub(crate) &'a Encoding);

impl Functions<'_> {
    /// Whether the arms differ in a function, which they do unless it has a shared regressor.
    fn is_own(&self, function: &[f64]) -> bool {
        zip(function, &self.0.regressors).all(|(&factor, term)| factor == 0.0 || !term.shared)
    }

    /// Whether each arm has a mean of its own for a group.
    pub(crate) fn has_own_mean(&self, group: &Group) -> bool {
        self.0.states().is_some() || self.express(group, &[]).is_some_and(|it| self.is_own(&it))
    }

    pub(super) fn is_small(&self, group: &Group, by_arm: &[usize]) -> bool {
        let is_small = |own| {
            by_arm
                .iter()
                .any(|&patients| SmallGroup::is_small(patients, own))
        };
        // Most groups are too large for their coefficients to need counting.
        is_small(self.0.width())
            && is_small(
                self.within(group)
                    .iter()
                    .filter(|it| self.is_own(it))
                    .count(),
            )
    }

    /// The rows of each group of `counts` that the model can tell from the others.
    pub(crate) fn members(&self, counts: &ArmCounts, rows: &Rows) -> Vec<(Group, Vec<usize>)> {
        if self.0.states().is_some() {
            let strata = rows.by_stratum().into_iter().enumerate();
            let widen = |members: Vec<u32>| members.into_iter().map(|row| row as usize).collect();
            return strata
                .map(|(state, members)| (vec![(0, state)], widen(members)))
                .collect();
        }
        let members = |(group, _): (Group, &[usize])| {
            let indicator = self.standardised(&self.express(&group, &[])?);
            let is_member = |&row: &usize| dot(&indicator, rows.x(row)) > 0.5;
            Some((group, (0..rows.visits.len()).filter(is_member).collect()))
        };
        counts.groups().filter_map(members).collect()
    }

    /// Gaussian elimination of the groups' functions. For levels it is exact, since those have
    /// whole coefficients.
    pub(super) fn hiding(&self, groups: &[SmallGroup]) -> Subspace {
        let mut functions = Vec::from_iter(groups.iter().flat_map(|group| match *group {
            SmallGroup::Levels(ref group) => self.within(group),
            SmallGroup::Unusual { feature, usual } => self.away_from(feature, usual),
            SmallGroup::Tested { .. } => Vec::new(),
        }));
        // A group's own columns come first, so that those are the ones to go.
        functions.sort_by_cached_key(|function| function.iter().filter(|&&x| x != 0.0).count());
        let mut steps: Vec<(usize, Vec<f64>)> = Vec::new();
        for mut function in functions {
            for (pivot, earlier) in &steps {
                let times = -function[*pivot] / earlier[*pivot];
                add_scaled(&mut function, times, earlier);
            }
            let pivot = function.iter().rposition(|x| x.abs() > 1e-9);
            steps.extend(pivot.map(|pivot| (pivot, function)));
        }
        let standardise = |(pivot, raw): (usize, Vec<f64>)| {
            let direction = self.standardised(&raw);
            (
                pivot,
                direction.iter().map(|x| x / direction[pivot]).collect(),
            )
        };
        Subspace(steps.into_iter().map(standardise).collect())
    }

    fn standardised(&self, function: &[f64]) -> Vec<f64> {
        let columns = || zip(function, &self.0.regressors);
        let mut direction = Vec::from_iter(columns().map(|(x, column)| x * column.scale));
        direction[0] += columns().map(|(x, column)| x * column.centre).sum::<f64>();
        direction
    }

    /// Each product of a group's indicator with the rest of a regressor that the model has.
    fn within(&self, group: &Group) -> Vec<Vec<f64>> {
        let (mut functions, mut rests) = (Vec::new(), Vec::<Vec<&Part>>::new());
        for regressor in &self.0.regressors {
            let is_other = |part: &&Part| group.iter().all(|&(feature, _)| feature != part.feature);
            let rest = Vec::from_iter(regressor.parts.iter().filter(is_other));
            if !rests.contains(&rest) {
                functions.extend(self.express(group, &rest));
                rests.push(rest);
            }
        }
        functions
    }

    /// Each regressor that holds a number, less what it is where that number is `usual`.
    fn away_from(&self, feature: usize, usual: f64) -> Vec<Vec<f64>> {
        let function = |regressor: &crate::Regressor| {
            let (own, rest): (Vec<&Part>, Vec<&Part>) = regressor
                .parts
                .iter()
                .partition(|part| part.feature == feature);
            let value = |part: &&Part| part.transform.as_ref().map_or(usual, |it| it.at(usual));
            let there = own.iter().map(value).reduce(|a, b| a * b)?;
            let mut function = self.express(&[], &Vec::from_iter(&regressor.parts))?;
            if there != 0.0 {
                add_scaled(&mut function, -there, &self.express(&[], &rest)?);
            }
            Some(function)
        };
        self.0.regressors.iter().filter_map(function).collect()
    }

    /// The function that is `rest` within `group` and 0 outside it, if the model has it.
    fn express(&self, group: &[(usize, usize)], rest: &[&Part]) -> Option<Vec<f64>> {
        let Encoding {
            features,
            regressors,
            ..
        } = self.0;
        let [(feature, level), others @ ..] = group else {
            let is_it = |parts: &[Part]| {
                let times = |part| rest.iter().filter(|&&other| other == part).count();
                let same =
                    |part| parts.iter().filter(|&other| other == part).count() == times(part);
                parts.len() == rest.len() && parts.iter().all(same)
            };
            let place = regressors
                .iter()
                .position(|regressor| is_it(&regressor.parts))?;
            return Some(
                (0..regressors.len())
                    .map(|j| f64::from(j == place))
                    .collect(),
            );
        };
        // A number that is 0 or 1 is its own indicator of 1.
        let levels = features[*feature].levels().map(<[String]>::len);
        let times_indicator = |level| {
            let indicator = Part {
                feature: *feature,
                level: levels.and(Some(level)),
                transform: None,
            };
            self.express(others, &[rest, &[&indicator]].concat())
        };
        if *level > 0 {
            return times_indicator(*level);
        }
        levels.and_then(|_| times_indicator(0)).or_else(|| {
            let mut function = self.express(others, rest)?;
            for other in 1..levels.unwrap_or(2) {
                add_scaled(&mut function, -1.0, &times_indicator(other)?);
            }
            Some(function)
        })
    }
}
