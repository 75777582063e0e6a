//! From a stratum's replicates to the spread of each pair of arms.

use std::borrow::Cow;

use mdp_core::Delta;
use rayon::prelude::*;

use super::{Over, Spread, blocks, factor};
use crate::design::scale::Scale;
use crate::engine::vector::dot;
use crate::engine::{Link, QFunction};
use crate::inference::intervals::Tails;
use crate::model::subspace::{Subspace, max_norm};
use crate::{Redundancy, StageModel, Stratum};

/// An error below this share of its outcome's size is rounding.
const ROUNDING: f64 = 1e-11;

impl StageModel {
    /// Each stratum's spreads, in the order of their arms. There are none without a bootstrap.
    /// Those of a model from a file of format 1 or 2 are worked out from its replicates.
    pub fn spreads(&self) -> Cow<'_, [Vec<Spread>]> {
        self.spreads
            .as_deref()
            .map_or_else(|| self.summarise(None).into(), Cow::Borrowed)
    }

    /// The spreads of the replicates. If those drew `clusters`, it holds their effective number by
    /// stratum and then arm.
    pub(crate) fn summarise(&self, clusters: Option<&[f64]>) -> Vec<Vec<Spread>> {
        let hidden = self.hidden_directions();
        let arms = self.arms.len() * usize::from(!self.strata[0].replicates.is_empty());
        let pairs = Vec::from_iter((0..arms).flat_map(|a| (a + 1..arms).map(move |b| [a, b])));
        let of_stratum = |stratum: usize| {
            let of_pair = |&arms: &[usize; 2]| {
                let pair = Pair::new(self, stratum, arms, clusters);
                let whole = (!hidden.0.is_empty()).then(|| pair.spread(&Subspace::default(), true));
                pair.spread(&hidden, false)
                    .into_iter()
                    .chain(whole.flatten())
            };
            pairs.par_iter().flat_map_iter(of_pair).collect()
        };
        (0..self.strata.len())
            .into_par_iter()
            .map(of_stratum)
            .collect()
    }
}

/// Two arms of one stratum.
struct Pair<'a> {
    model: &'a StageModel,
    stratum: &'a Stratum,
    arms: [usize; 2],
    width: usize,
    /// The degrees of freedom of the patients, and those of the standard errors.
    patients: f64,
    freedom: f64,
    /// What makes up for the leverage of clusters, as CR3 does for a mean, unless they are too few.
    widening: Option<f64>,
}

impl<'a> Pair<'a> {
    fn new(
        model: &'a StageModel,
        stratum: usize,
        arms: [usize; 2],
        clusters: Option<&[f64]>,
    ) -> Self {
        let patients = model.counts.as_ref().map_or(f64::INFINITY, |counts| {
            let by_arm = match model.encoding.states() {
                Some(_) => &counts.features[0][stratum * model.arms.len()..],
                None => &counts.arms[..],
            };
            let spare = |arm: usize| by_arm[arm].saturating_sub(model.own_terms()).max(1) as f64;
            welch(arms.map(spare))
        });
        let clusters = clusters.map(|all| arms.map(|arm| all[stratum * model.arms.len() + arm]));
        // Both arms may lie in the same clusters, so the more of their clusters is a limit too.
        let (units, widening) = clusters.map_or((patients, 1.0), |[a, b]| {
            let [fewer, more] = [a.min(b), a.max(b)].map(|count| (count - 1.0).max(1.0));
            (welch([fewer, more]).min(more + 1.0), 1.0 + fewer.recip())
        });
        let stratum = &model.strata[stratum];
        Self {
            model,
            stratum,
            arms,
            width: model.encoding.width(),
            patients,
            widening: clusters
                .is_none_or(|both| !both.contains(&0.0))
                .then_some(widening),
            freedom: (units.recip() + (stratum.replicates.len() as f64).recip()).recip(),
        }
    }

    /// Whether every outcome that counts is linear, at any worth.
    fn is_linear(&self) -> bool {
        let mut counted = self
            .stratum
            .q
            .outcomes
            .iter()
            .take(self.model.mixture.counted());
        counted.all(|own| own.link == Link::Identity)
    }

    /// Arm `a`'s coefficients minus arm `b`'s, and then arm `b`'s.
    fn blocks(&self, coefficient: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        let ([a, b], width) = (self.arms.map(|arm| arm * self.width), self.width);
        (0..2 * width).map(move |j| match j.checked_sub(width) {
            None => coefficient(a + j) - coefficient(b + j),
            Some(j) => coefficient(b + j),
        })
    }

    /// Adds to `known` the ways in which a dropped column moves the contrast, but for those that
    /// are already `unknown`, and says if any was new.
    fn note(&self, dropped: &Redundancy, unknown: &Subspace, known: &mut Subspace) -> bool {
        let both = Vec::from_iter(self.blocks(|j| dropped.direction[j]));
        let count = if self.is_linear() { 1 } else { 2 };
        let mut is_new = false;
        for mut direction in both.chunks(self.width).take(count).map(<[f64]>::to_vec) {
            unknown.eliminate(&mut direction);
            is_new |= known.insert(direction, max_norm(&dropped.direction));
        }
        is_new
    }

    /// The `hidden` directions, and those that the fit or too many replicates cannot see.
    fn unknown(&self, hidden: &Subspace) -> Subspace {
        let (Stratum { q, replicates }, none) = (self.stratum, Subspace::default());
        let mut unknown = hidden.clone();
        for dropped in &q.redundancies {
            self.note(dropped, &none, &mut unknown);
        }
        let mut by_regressor: Vec<Vec<(usize, &Redundancy)>> = vec![Vec::new(); self.width];
        for (b, replicate) in replicates.iter().enumerate() {
            for dropped in &replicate.redundancies {
                if self.note(dropped, &unknown, &mut Subspace::default()) {
                    by_regressor[dropped.regressor].push((b, dropped));
                }
            }
        }
        for lacking in by_regressor {
            let able = replicates.len() - lacking.chunk_by(|a, b| a.0 == b.0).count();
            if able < Tails::fewest(replicates.len()) {
                for (_, dropped) in lacking {
                    self.note(dropped, &none, &mut unknown);
                }
            }
        }
        unknown
    }

    /// There is none if nothing is known of the contrast.
    fn spread(&self, hidden: &Subspace, is_of_small_groups: bool) -> Option<Spread> {
        let (widening, unknown, q) = (self.widening?, self.unknown(hidden), &self.stratum.q);
        if unknown.0.len() == self.width {
            return None;
        }
        // A replicate's error is arbitrary along the columns that it dropped.
        let unseen = Vec::from_iter(self.stratum.replicates.iter().map(|replicate| {
            let mut unseen = Subspace::default();
            for dropped in &replicate.redundancies {
                self.note(dropped, &unknown, &mut unseen);
            }
            unseen
        }));
        // Each replicate's errors in so many blocks, from its own in every coefficient.
        let errors = |count: usize, unit: f64, of: &dyn Fn(&QFunction) -> Vec<f64>| {
            let mut all = Vec::new();
            for (replicate, unseen) in self.stratum.replicates.iter().zip(&unseen) {
                let (first, own) = (all.len(), of(replicate));
                all.extend(self.blocks(|j| own[j]).take(count * self.width));
                for block in all[first..].chunks_exact_mut(self.width) {
                    unknown.eliminate(block);
                    unseen.eliminate(block);
                }
            }
            let own = |error: f64| {
                if error.abs() > ROUNDING {
                    widening * unit * error
                } else {
                    0.0
                }
            };
            Vec::from_iter(all.into_iter().map(own))
        };
        let (count, scale) = (self.stratum.replicates.len(), self.model.scale);
        let (over, errors) = if self.model.has_spreads_by_outcome() {
            let of_outcome = |k: usize| {
                let (count, unit) = (blocks(q.outcomes[k].link), self.model.predictor_unit(q, k));
                errors(count, unit, &|own| own.outcomes[k].coefficients.clone())
            };
            let errors = Vec::from_iter((0..self.model.mixture.counted()).map(of_outcome));
            // The first regressor is 1, and the others are 0 for the average patient.
            let average = Vec::from_iter(errors.iter().zip(&q.outcomes).map(|(errors, own)| {
                let first = errors.iter().step_by(errors.len() / count);
                Vec::from_iter(first.map(|error| own.link.slope(0.0).signum() * error))
            }));
            let row = |a: &Vec<f64>| {
                Vec::from_iter(
                    average
                        .iter()
                        .map(|b| correlation(a, b, factor::step(self.freedom))),
                )
            };
            (Over::Outcomes(average.iter().map(row).collect()), errors)
        } else {
            let at = |&delta: &Delta| {
                errors(1, scale.unit(delta), &|own| {
                    own.coefficients_at(scale.point(delta))
                })
            };
            let deltas = balanced_grid([Delta::ZERO, Delta::ONE].each_ref().map(at));
            let errors = deltas.iter().map(at).collect();
            (Over::Deltas(deltas), errors)
        };
        // Three matrices give every δ of the last stage. Rounding hides the patients only while
        // those have fewer entries than the patients have residuals in two outcomes.
        let terms = self.model.own_terms() as f64;
        let factor = |errors: Vec<f64>| {
            let length = errors.len() / count;
            factor::of_errors(errors, length, self.freedom)
        };
        let factors = match self.is_linear() && terms * (terms + 1.0) > self.patients {
            true => factor::of_one_shape(errors, self.width, self.freedom),
            false => errors.into_iter().map(factor).collect(),
        };
        Some(Spread {
            arms: self.arms,
            is_of_small_groups,
            freedom: self.freedom,
            factors,
            over,
            unknown: unknown.into_directions(),
        })
    }
}

/// Welch's degrees of freedom for two means with one variance, given those of each.
fn welch(each: [f64; 2]) -> f64 {
    let [a, b] = each.map(f64::recip);
    (a + b).powi(2) / (a.powi(3) + b.powi(3))
}

/// Even steps once the errors at both ends have one size, to within a quarter of an octave.
fn balanced_grid(ends: [Vec<f64>; 2]) -> Vec<Delta> {
    let [first, second] = ends.map(|errors| errors.iter().map(|error| error.abs()).sum::<f64>());
    let octaves = ((second / first).log2() * 4.0).round() / 4.0;
    let scale = Scale([
        1.0,
        if octaves.is_finite() {
            octaves.exp2()
        } else {
            1.0
        },
    ]);
    let mut deltas = Vec::from_iter(
        (0..=Spread::STEPS).map(|step| scale.delta(step as f64 / Spread::STEPS as f64)),
    );
    deltas.dedup();
    deltas
}

/// It is 1 for an outcome with itself, even one that never varied.
fn correlation(first: &[f64], second: &[f64], step: f64) -> f64 {
    if std::ptr::eq(first, second) {
        return 1.0;
    }
    let exact = dot(first, second) / (dot(first, first).sqrt() * dot(second, second).sqrt());
    // Fisher's transform has the same sampling error at every correlation.
    if exact.is_finite() {
        ((exact.clamp(-1.0, 1.0).atanh() / step).round() * step).tanh() + 0.0
    } else {
        0.0
    }
}
