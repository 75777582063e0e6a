//! Splines refitted on rounded knots.
//!
//! A spline's outer knots are two patients' own values, and each of its basis functions could be
//! solved for them. So each is replaced by its least-squares fit in the basis of the rounded knots,
//! and the coefficients move to that basis.

use faer::Mat;
use faer::linalg::solvers::SolveLstsq;

use super::rounding::rounded_knots;
use crate::engine::vector::add_scaled;
use crate::model::subspace::max_norm;
use crate::{Feature, FeatureKind, Part, Regressor, Spline, Transform};

/// The points between two knots. Knots are quantiles, so each point stands for as many patients.
const POINTS: usize = 32;

/// One basis function in terms of the rounded knots.
struct Fit {
    /// The constant and each function of the new basis, with its coefficient.
    terms: Vec<(Option<Spline>, f64)>,
    /// The function less its fit, at each point.
    misses: Vec<f64>,
    /// The largest size of either.
    size: f64,
}

impl Fit {
    fn of(spline: &Spline) -> Option<Self> {
        let basis = Spline::on_knots(rounded_knots(&spline.knots))?;
        let functions = Vec::from_iter([None].into_iter().chain(basis.into_iter().map(Some)));
        let between = |ends: &[f64]| {
            let (from, step) = (ends[0], (ends[1] - ends[0]) / POINTS as f64);
            (0..=POINTS).map(move |k| from + step * k as f64)
        };
        let points = Vec::from_iter(spline.knots.windows(2).flat_map(between));
        let design = Mat::from_fn(points.len(), functions.len(), |i, j| {
            functions[j]
                .as_ref()
                .map_or(1.0, |function| function.at(points[i]))
        });
        let exact = Mat::from_fn(points.len(), 1, |i, _| spline.at(points[i]));
        let coefficients = design.qr().solve_lstsq(&exact);
        let misses = Vec::from_iter((&exact - &design * &coefficients).col(0).iter().copied());
        let terms = functions
            .into_iter()
            .zip(coefficients.col(0).iter().copied());
        misses.iter().all(|miss| miss.is_finite()).then(|| Self {
            terms: terms.collect(),
            size: exact.norm_max() + max_norm(&misses),
            misses,
        })
    }
}

fn spline_of(part: &Part) -> Option<&Spline> {
    match &part.transform {
        Some(Transform::Spline(spline)) => Some(spline),
        _ => None,
    }
}

/// The regressors that are one spline's basis functions times the same other parts.
struct Family<'a> {
    key: (usize, &'a [f64], Vec<&'a Part>),
    /// Each one's place, and the most by which it misses at each point.
    members: Vec<(usize, Vec<f64>)>,
}

/// Some regressors in terms of others, whose splines have rounded knots.
pub(super) struct Refit {
    pub(super) regressors: Vec<Regressor>,
    /// Each old regressor as a sum of new ones.
    sums: Vec<Vec<(usize, f64)>>,
    families: Vec<Vec<(usize, Vec<f64>)>>,
}

impl Refit {
    /// `old` starts with the intercept. There is no refit if a spline's numbers overflow.
    pub(super) fn new(old: &[Regressor], features: &[Feature]) -> Option<Self> {
        let is_plain = |term: &&Regressor| term.parts.iter().all(|part| spline_of(part).is_none());
        let mut regressors = Vec::from_iter(old.iter().filter(is_plain).cloned());
        let (mut sums, mut families) = (Vec::new(), Vec::<Family>::new());
        for (j, term) in old.iter().enumerate() {
            let fit = |part| spline_of(part).map_or(Some(None), |spline| Fit::of(spline).map(Some));
            let fits: Vec<Option<Fit>> = term.parts.iter().map(fit).collect::<Option<_>>()?;
            let mut sum = vec![(0, -term.centre / term.scale)];
            for (parts, factor) in products(&term.parts, &fits) {
                let known = regressors.iter().position(|known| known.parts == parts);
                let place = known.unwrap_or_else(|| {
                    let scale = term.scale.log2().round().exp2();
                    regressors.push(Regressor {
                        parts,
                        centre: 0.0,
                        scale,
                        ..term.clone()
                    });
                    regressors.len() - 1
                });
                let Regressor { centre, scale, .. } = regressors[place];
                sum.push((place, factor * scale / term.scale));
                sum[0].1 += factor * centre / term.scale;
            }
            sums.push(sum);
            // A product misses by at most each part's miss times the size of the others.
            for (k, part) in term.parts.iter().enumerate() {
                let (Some(spline), Some(fit)) = (spline_of(part), &fits[k]) else {
                    continue;
                };
                let others = || (0..fits.len()).filter(|&other| other != k);
                let size = |other: usize| {
                    let plain = || largest(&term.parts[other], features);
                    fits[other].as_ref().map_or_else(plain, |fit| fit.size)
                };
                let times = others().map(size).product::<f64>() / term.scale;
                let member = (j, fit.misses.iter().map(|miss| times * miss).collect());
                let key = (
                    part.feature,
                    &spline.knots[..],
                    others().map(|k| &term.parts[k]).collect(),
                );
                match families.iter_mut().find(|family| family.key == key) {
                    Some(family) => family.members.push(member),
                    None => families.push(Family {
                        key,
                        members: vec![member],
                    }),
                }
            }
        }
        let families = families.into_iter().map(|family| family.members).collect();
        Some(Self {
            regressors,
            sums,
            families,
        })
    }

    /// Whether there is no spline, so that nothing changes.
    pub(super) fn is_exact(&self) -> bool {
        self.families.is_empty()
    }

    /// One arm's coefficients on the new regressors.
    pub(super) fn apply(&self, old: &[f64]) -> Vec<f64> {
        let mut new = vec![0.0; self.regressors.len()];
        for (coefficient, sum) in old.iter().zip(&self.sums) {
            sum.iter()
                .for_each(|&(place, factor)| new[place] += coefficient * factor);
        }
        new
    }

    /// The most by which that moves `x·β`, for a patient within the trial's ranges.
    pub(super) fn largest_change(&self, old: &[f64]) -> f64 {
        let of_family = |members: &Vec<(usize, Vec<f64>)>| {
            let mut changes = vec![0.0; members[0].1.len()];
            members
                .iter()
                .for_each(|(j, misses)| add_scaled(&mut changes, old[*j], misses));
            max_norm(&changes)
        };
        self.families.iter().map(of_family).sum()
    }
}

/// A product of parts, with each spline's fit multiplied out.
fn products(parts: &[Part], fits: &[Option<Fit>]) -> Vec<(Vec<Part>, f64)> {
    let mut products = vec![(Vec::new(), 1.0)];
    for (part, fit) in parts.iter().zip(fits) {
        let as_part = |(spline, factor): &(Option<Spline>, f64)| {
            let transform = spline.clone().map(Transform::Spline);
            (
                transform.is_some().then_some(Part { transform, ..*part }),
                *factor,
            )
        };
        let terms = match fit {
            Some(fit) => fit.terms.iter().map(as_part).collect(),
            None => vec![(Some(part.clone()), 1.0)],
        };
        let extend = |(start, so_far): (Vec<Part>, f64)| {
            terms.iter().map(move |(part, factor)| {
                ([&start[..], part.as_slice()].concat(), so_far * factor)
            })
        };
        products = products.into_iter().flat_map(extend).collect();
    }
    products
}

/// The largest size in the trial of a part that is no spline.
fn largest(part: &Part, features: &[Feature]) -> f64 {
    let FeatureKind::Number(ends) = features[part.feature].kind else {
        return 1.0;
    };
    let [low, high] = ends.map(|end| part.transform.as_ref().map_or(end, |it| it.at(end)).abs());
    low.max(high)
}
