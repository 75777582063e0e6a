//! Small-cell suppression. The mean of a few patients gives their outcomes away, so a page that is
//! handed out holds nothing about a group that small.
//!
//! A discrete state is simply left out. In a regression, a group's outcomes can hide in any
//! coefficient: those of a reference level are in the intercept. So each function of the regressors
//! that is 0 outside the group is eliminated from the coefficients. That changes no other patient's
//! Q, and leaves the group's own Q an arbitrary number.

use std::iter::zip;

use pwl_fqi::{Curve, Encoding, Group, Part, Redundancy, StageModel};

/// A group is suppressed if an arm has any of its patients, but fewer than this.
pub(super) const FEWEST_PATIENTS: usize = 5;

/// One stage, less its small groups.
pub(super) struct Published<'a> {
    pub model: &'a StageModel,
    /// The groups that are left out.
    pub suppressed: Vec<Group>,
    /// The strata that remain.
    pub strata: Vec<usize>,
    /// The regressors that remain.
    pub regressors: Vec<usize>,
    /// Each eliminated regressor, with the change of the coefficients that takes 1 from it.
    eliminations: Vec<(usize, Vec<f64>)>,
}

impl<'a> Published<'a> {
    pub fn new(model: &'a StageModel) -> Self {
        let encoding = model.encoding();
        let is_small = |by_arm: &[usize]| by_arm.iter().any(|n| (1..FEWEST_PATIENTS).contains(n));
        let mut suppressed: Vec<Group> = Vec::new();
        for (group, by_arm) in model
            .counts()
            .into_iter()
            .flat_map(|counts| counts.groups())
        {
            let is_within = |wider: &Group| wider.iter().all(|level| group.contains(level));
            if is_small(by_arm) && !suppressed.iter().any(is_within) {
                suppressed.push(group);
            }
        }
        let eliminations = match encoding.states() {
            Some(_) => Vec::new(),
            None => eliminations(encoding, &suppressed),
        };
        let is_eliminated = |j: &usize| eliminations.iter().any(|(pivot, _)| pivot == j);
        // The intercept goes only when every patient is in some small group.
        let is_empty = suppressed.contains(&Vec::new()) || is_eliminated(&0);
        let remains = |&stratum: &usize| {
            !is_empty && (encoding.states().is_none() || !suppressed.contains(&vec![(0, stratum)]))
        };
        let regressors = (0..encoding.regressors.len()).filter(|j| !is_empty && !is_eliminated(j));
        Self {
            model,
            strata: (0..model.strata()).filter(remains).collect(),
            regressors: regressors.collect(),
            suppressed,
            eliminations,
        }
    }

    /// The Q of each stratum that remains.
    pub fn curves(&self) -> Vec<Curve> {
        let curve = |&stratum: &usize| {
            let whole = self.model.curve(stratum);
            let (coefficients, redundancies) = self.reduce(whole.coefficients, &whole.redundancies);
            Curve {
                deltas: whole.deltas,
                coefficients,
                redundancies,
            }
        };
        self.strata.iter().map(curve).collect()
    }

    /// Coefficients by δ, arm and regressor, and their dropped columns, on the regressors that remain.
    pub fn reduce(&self, all: Vec<f64>, dropped: &[Redundancy]) -> (Vec<f64>, Vec<Redundancy>) {
        if self.eliminations.is_empty() {
            return (all, dropped.to_vec());
        }
        let mut coefficients = self.eliminate(all);
        // A Q that cannot be estimated is copied from some group's, which may be a small one.
        let mut null_space: Vec<Redundancy> = Vec::new();
        for redundancy in dropped {
            let size = dot(&redundancy.direction, &redundancy.direction);
            let mut direction = self.eliminate(redundancy.direction.clone());
            for earlier in &null_space {
                project_out(&mut direction, &earlier.direction);
            }
            if dot(&direction, &direction) > 1e-18 * size {
                for at_delta in coefficients.chunks_exact_mut(direction.len()) {
                    project_out(at_delta, &direction);
                }
                null_space.push(Redundancy {
                    direction,
                    ..*redundancy
                });
            }
        }
        (coefficients, null_space)
    }

    fn eliminate(&self, mut all: Vec<f64>) -> Vec<f64> {
        let mut kept = Vec::new();
        for arm in all.chunks_exact_mut(self.model.encoding().regressors.len()) {
            for (pivot, direction) in &self.eliminations {
                add(arm, -arm[*pivot], direction);
            }
            kept.extend(self.regressors.iter().map(|&j| arm[j]));
        }
        kept
    }
}

/// Gaussian elimination of each product of a group's indicator with the rest of a regressor. It is
/// exact, since before centring and scaling those have whole coefficients.
fn eliminations(encoding: &Encoding, groups: &[Group]) -> Vec<(usize, Vec<f64>)> {
    let mut functions: Vec<Vec<f64>> = Vec::new();
    for group in groups {
        let mut rests: Vec<Vec<&Part>> = Vec::new();
        for regressor in &encoding.regressors {
            let is_other = |part: &&Part| group.iter().all(|&(feature, _)| feature != part.feature);
            let rest = Vec::from_iter(regressor.parts.iter().filter(is_other));
            if !rests.contains(&rest) {
                functions.extend(express(encoding, group, &rest));
                rests.push(rest);
            }
        }
    }
    // A group's own columns come first, so that those are the ones to go.
    functions.sort_by_cached_key(|function| function.iter().filter(|&&x| x != 0.0).count());
    let mut steps: Vec<(usize, Vec<f64>)> = Vec::new();
    for mut function in functions {
        for (pivot, earlier) in &steps {
            let times = -function[*pivot] / earlier[*pivot];
            add(&mut function, times, earlier);
        }
        let pivot = function.iter().rposition(|x| x.abs() > 1e-9);
        steps.extend(pivot.map(|pivot| (pivot, function)));
    }
    let standardise = |(pivot, raw): (usize, Vec<f64>)| {
        let columns = || zip(&raw, &encoding.regressors);
        let mut direction = Vec::from_iter(columns().map(|(x, column)| x * column.scale));
        direction[0] += columns().map(|(x, column)| x * column.centre).sum::<f64>();
        let unit = direction[pivot];
        (pivot, direction.iter().map(|x| x / unit).collect())
    };
    steps.into_iter().map(standardise).collect()
}

/// The coefficients that give `rest` within `group` and 0 outside it, if the model has them.
fn express(encoding: &Encoding, group: &[(usize, usize)], rest: &[&Part]) -> Option<Vec<f64>> {
    let [(feature, level), others @ ..] = group else {
        let is_it = |parts: &[Part]| {
            let times = |part| rest.iter().filter(|&&other| other == part).count();
            let same = |part| parts.iter().filter(|&other| other == part).count() == times(part);
            parts.len() == rest.len() && parts.iter().all(same)
        };
        let place = (encoding.regressors.iter()).position(|regressor| is_it(&regressor.parts))?;
        let columns = 0..encoding.regressors.len();
        return Some(columns.map(|j| f64::from(j == place)).collect());
    };
    // A number that is 0 or 1 is its own indicator of 1.
    let levels = encoding.features[*feature].levels().map(<[String]>::len);
    let times_indicator = |level| {
        let indicator = Part {
            feature: *feature,
            level: levels.and(Some(level)),
            transform: None,
        };
        express(encoding, others, &[rest, &[&indicator]].concat())
    };
    if *level > 0 {
        return times_indicator(*level);
    }
    levels.and_then(|_| times_indicator(0)).or_else(|| {
        let mut function = express(encoding, others, rest)?;
        for other in 1..levels.unwrap_or(2) {
            add(&mut function, -1.0, &times_indicator(other)?);
        }
        Some(function)
    })
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    zip(a, b).map(|(a, b)| a * b).sum()
}

fn add(sum: &mut [f64], times: f64, term: &[f64]) {
    zip(sum, term).for_each(|(sum, term)| *sum += times * term);
}

fn project_out(vector: &mut [f64], direction: &[f64]) {
    let along = dot(vector, direction) / dot(direction, direction);
    add(vector, -along, direction);
}
