//! Disclosure control: a stage as it may be handed out.
//!
//! The mean of a few patients gives their outcomes away, so [`Published`] holds nothing about a
//! group that small. A discrete state is simply left out, and in a regression the group's own
//! functions of the regressors are eliminated. Splines move to rounded knots.

mod functions;
mod groups;
mod rounding;
mod splines;

pub(crate) use self::functions::Functions;
pub use self::groups::SmallGroup;
pub use self::rounding::rounded_outward;
use self::rounding::rounded_up;
use self::splines::Refit;
use super::subspace::{Subspace, max_norm};
use crate::{Curve, Group, Redundancy, Regressor, Spread, StageModel};

/// One stage less its small groups, with splines on rounded knots, and with no replicate.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Published<'a> {
    /// The whole stage.
    pub model: &'a StageModel,
    /// The groups that are left out.
    pub suppressed: Vec<SmallGroup>,
    /// The regressors that the curves and the spreads are on.
    pub regressors: Vec<Regressor>,
    /// The Q of each stratum that remains.
    pub curves: Vec<Curve>,
    /// The spreads of the same strata.
    pub spreads: Vec<Vec<Spread>>,
    /// Where there are splines, the most by which their rounded knots move Q, at any δ and for any
    /// patient within the trial's ranges.
    pub spline_change: Option<f64>,
}

impl StageModel {
    /// This stage as it may be handed out.
    pub fn published(&self) -> Published<'_> {
        let (suppressed, hidden) = (
            self.small_groups().unwrap_or_default(),
            self.hidden_directions(),
        );
        let is_left_out = |group: Group| suppressed.contains(&SmallGroup::Levels(group));
        let width = self.encoding.width();
        let kept = Vec::from_iter((0..width).filter(|&j| !hidden.is_pivot(j)));
        let regressors = Vec::from_iter(kept.iter().map(|&j| self.encoding.regressors[j].clone()));
        // The intercept goes only when every patient is in some small group.
        let has_any = !is_left_out(Group::new()) && !hidden.is_pivot(0);
        let refit = has_any
            .then(|| Refit::new(&regressors, &self.encoding.features))
            .flatten();
        let remains =
            |&stratum: &usize| self.encoding.states().is_none() || !is_left_out(vec![(0, stratum)]);
        let strata = Vec::from_iter((0..self.strata.len()).filter(remains));
        let mut published = Published {
            model: self,
            suppressed,
            regressors: Vec::new(),
            curves: Vec::new(),
            spreads: Vec::new(),
            spline_change: None,
        };
        let Some(refit) = refit else {
            return published;
        };
        let all = self.spreads();
        for stratum in strata {
            let shared = all[stratum]
                .iter()
                .filter(|spread| !spread.is_of_small_groups);
            published.curves.push(self.curve(stratum));
            published.spreads.push(shared.cloned().collect());
        }
        if kept.len() < width {
            published.map(width, |whole| {
                let mut whole = whole.to_vec();
                hidden.eliminate(&mut whole);
                kept.iter().map(|&j| whole[j]).collect()
            });
        }
        if !refit.is_exact() {
            published.spline_change =
                Some(rounded_up(published.largest_change(&refit, kept.len())));
            published.map(kept.len(), |old| refit.apply(old));
            for spread in published.spreads.iter_mut().flatten() {
                spread.round(refit.regressors.len(), &self.links());
            }
        }
        published.regressors = refit.regressors;
        published
    }
}

impl Published<'_> {
    /// Takes every arm's coefficients from `width` regressors to others.
    fn map(&mut self, width: usize, map: impl Fn(&[f64]) -> Vec<f64>) {
        let each_arm = |all: &[f64]| Vec::from_iter(all.chunks_exact(width).flat_map(&map));
        for curve in &mut self.curves {
            let mut null_space = Subspace::default();
            for Redundancy { direction, .. } in &curve.redundancies {
                null_space.insert(each_arm(direction), max_norm(direction));
            }
            let stride = each_arm(&vec![0.0; self.model.arms.len() * width]).len();
            for rows in [&mut curve.coefficients]
                .into_iter()
                .chain(&mut curve.outcomes)
            {
                *rows = each_arm(rows);
                // A Q that cannot be estimated is copied from some group's, which may be a small one.
                (rows.chunks_exact_mut(stride)).for_each(|row| null_space.eliminate(row));
            }
            let new_width = stride / self.model.arms.len();
            let dropped = |(pivot, direction)| Redundancy {
                arm: Some(pivot / new_width),
                regressor: pivot % new_width,
                direction,
            };
            curve.redundancies = null_space.0.into_iter().map(dropped).collect();
        }
        for spread in self.spreads.iter_mut().flatten() {
            *spread = spread.mapped(width, &map);
        }
    }

    /// The change is linear in δ between knots, so it is largest at one of them.
    fn largest_change(&self, refit: &Refit, width: usize) -> f64 {
        let (links, mut largest) = (self.model.links(), 0.0_f64);
        let change = |rows: &[f64]| {
            rows.chunks_exact(width)
                .map(|arm| refit.largest_change(arm))
                .fold(0.0, f64::max)
        };
        for curve in &self.curves {
            largest = largest.max(change(&curve.coefficients));
            // A competing event's log odds against all else move by its own change and its rivals'.
            let of_outcome = |k: usize| {
                let together =
                    (0..links.len()).filter(|&j| j == k || links[k].competes_with(links[j]));
                links[k].slope(0.0).abs()
                    * together.map(|j| change(&curve.outcomes[j])).sum::<f64>()
            };
            for end in (0..2).filter(|_| curve.deltas.is_empty()) {
                let roles = self.model.mixture.roles().iter().enumerate();
                largest = largest.max(
                    roles
                        .map(|(k, role)| role.ends()[end] * of_outcome(k))
                        .sum(),
                );
            }
        }
        // The change was found at points, and can be a little larger between them.
        1.01 * largest
    }
}
