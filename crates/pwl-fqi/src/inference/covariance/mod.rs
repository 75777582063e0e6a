//! The covariance of one stratum's coefficients at one δ. Where the patients are in clusters, CR0 and
//! CR3 take the places of HC0 and HC3.

mod clustered;
mod log_odds;

pub(super) use self::log_odds::LogOdds;
use crate::Trial;
use crate::engine::q_function::q_value;
use crate::engine::regression::Regressions;
use crate::engine::regression::smoother::Smoother;
use crate::engine::vector::{add_scaled, dot};
use crate::engine::{OutcomeSet, Rows, Weights};

/// A row whose leverage is within this of 1 is fitted exactly, whatever its outcome.
const EXACTLY_FITTED: f64 = 1e-8;
/// A variance below this share of its terms' is their rounding.
const CANCELLED: f64 = 1e-13;

/// A sum of outer products, over coefficients that are laid out by arm and then regressor.
pub(super) struct Covariance {
    size: usize,
    cells: Vec<f64>,
    /// Directions in which the variance is unknown, since a row that is fitted exactly moves the
    /// coefficients that way and leaves no residual to measure it by.
    pub(super) unknown: Vec<Vec<f64>>,
    /// For CR3, each cluster's rows' influences, with the first coefficient that each bears on.
    clusters: Vec<Vec<(usize, Vec<f64>)>>,
}

/// One of the regressions whose coefficients add up to Q's.
struct Term<'a> {
    smoother: &'a Smoother,
    /// By slot. NaN stands for a residual that is unknown.
    residuals: Vec<f64>,
}

impl<'a> Term<'a> {
    fn new(rows: &Rows, smoother: &'a Smoother, target: impl Fn(usize) -> f64 + Sync) -> Self {
        let coefficients = smoother.fit(rows, &target);
        let residual = |&row: &u32| {
            let row = row as usize;
            target(row) - q_value(&coefficients, rows.x(row), rows.visits[row].arm.into())
        };
        Self {
            smoother,
            residuals: smoother.members.iter().map(residual).collect(),
        }
    }

    /// The regression of each outcome at stage `t` that has a share in the reward.
    fn of_rewards(
        trial: &Trial,
        t: usize,
        regressions: &'a Regressions,
        shares: &[f64],
    ) -> Vec<Self> {
        let (rows, target) = (&trial.stages[t].rows, trial.target());
        let term = |k: usize| {
            Self::new(rows, regressions.reward(k), |row| {
                shares[k] * trial.observed_target(t, row, k, target)
            })
        };
        sharing(shares).iter().map(term).collect()
    }

    /// Those regressions at `point`, and that of the future, given each row's part of that.
    fn of_targets(
        trial: &Trial,
        t: usize,
        regressions: &'a Regressions,
        point: f64,
        futures: &[f64],
    ) -> Vec<Self> {
        let rows = &trial.stages[t].rows;
        let mut terms = Self::of_rewards(trial, t, regressions, &rows.shares(point));
        let future = |smoother| Self::new(rows, smoother, |row| futures[row]);
        terms.extend(regressions.future().map(future));
        terms
    }

    /// Adds each patient's `w_i·e_i` to `influences`, which is by coefficient and then patient.
    fn add_influence(&self, rows: &Rows, influences: &mut [Vec<f64>]) {
        let known = self
            .residuals
            .iter()
            .enumerate()
            .filter(|(_, residual)| !residual.is_nan());
        for (slot, residual) in known {
            let visit = &rows.visits[self.smoother.members[slot] as usize];
            let (first, w) = self.smoother.influence(slot, visit.arm);
            for (influence, w) in influences[first..].iter_mut().zip(w) {
                influence[visit.patient as usize] += residual * w;
            }
        }
    }

    /// Divides each residual by one minus its row's leverage.
    fn inflated(mut self, rows: &Rows) -> Self {
        for (slot, (&row, residual)) in self
            .smoother
            .members
            .iter()
            .zip(&mut self.residuals)
            .enumerate()
        {
            let (x, arm) = (rows.x(row as usize), rows.visits[row as usize].arm);
            let (first, w) = self.smoother.influence(slot, arm);
            let spare = 1.0 - dot(x, &w[usize::from(arm) * x.len() - first..]);
            *residual /= if spare > EXACTLY_FITTED {
                spare
            } else {
                f64::NAN
            };
        }
        self
    }
}

/// The outcomes that have any share.
fn sharing(shares: &[f64]) -> OutcomeSet {
    OutcomeSet::all(shares.len()).filter(|k| shares[k] > 0.0)
}

impl Covariance {
    pub(super) fn zero(size: usize) -> Self {
        Self {
            size,
            cells: vec![0.0; size * size],
            unknown: Vec::new(),
            clusters: Vec::new(),
        }
    }

    /// White's plain sandwich, HC0, at stage `t`, given each row's future.
    pub(super) fn hc0(
        trial: &Trial,
        t: usize,
        members: &[u32],
        regressions: &Regressions,
        point: f64,
        futures: &[f64],
    ) -> Self {
        let rows = &trial.stages[t].rows;
        let terms = Term::of_targets(trial, t, regressions, point, futures);
        match &trial.clusters {
            Some(clusters) => Self::clustered(rows, clusters, &terms, false, &[]),
            None => Self::sandwich(rows, members, &terms),
        }
    }

    /// HC0 and HC3 of a stage with a future, as if its `futures` were known.
    pub(super) fn hc0_and_hc3(
        trial: &Trial,
        t: usize,
        members: &[u32],
        weights: &Weights,
        point: f64,
        futures: &[f64],
    ) -> [Self; 2] {
        let rows = &trial.stages[t].rows;
        let regressions = Regressions::new(rows, members, weights, rows.weighted());
        let terms = Term::of_targets(trial, t, &regressions, point, futures);
        if let Some(clusters) = &trial.clusters {
            return [false, true]
                .map(|leaves_out| Self::clustered(rows, clusters, &terms, leaves_out, &[]));
        }
        let hc0 = Self::sandwich(rows, members, &terms);
        let terms = Vec::from_iter(terms.into_iter().map(|term| term.inflated(rows)));
        [hc0, Self::sandwich(rows, members, &terms)]
    }

    /// MacKinnon and White's HC3, for a stage with no future, and for the outcomes in these `shares`.
    ///
    /// It allows for estimated censoring weights, unless the stage has discrete states. Those share
    /// the weights, and would then no longer be independent.
    pub(super) fn hc3(
        trial: &Trial,
        t: usize,
        members: &[u32],
        weights: &Weights,
        shares: &[f64],
    ) -> Self {
        let rows = &trial.stages[t].rows;
        let regressions = Regressions::new(rows, members, weights, sharing(shares));
        let terms = Term::of_rewards(trial, t, &regressions, shares);
        let terms = match trial.clusters {
            Some(_) => terms,
            None => terms.into_iter().map(|term| term.inflated(rows)).collect(),
        };
        let models = Vec::from_iter(sharing(shares).iter().map(|k| trial.censoring_of(k)));
        let mut influences = Vec::new();
        if rows.strata == 1 && models.iter().any(Option::is_some) {
            influences = vec![vec![0.0; trial.ids.len()]; rows.stride()];
            for (term, model) in terms.iter().zip(models) {
                let mut own = vec![vec![0.0; trial.ids.len()]; rows.stride()];
                term.add_influence(rows, &mut own);
                let mut add = |factor: f64, own: &[Vec<f64>]| {
                    (influences.iter_mut().zip(own))
                        .for_each(|(all, own)| add_scaled(all, factor, own));
                };
                // CR3 has the terms' own influences, and lacks only that of the weights.
                if trial.clusters.is_some() {
                    add(-1.0, &own);
                }
                if let Some(censoring) = model {
                    censoring.add_influence(&mut own);
                }
                add(1.0, &own);
            }
        }
        if let Some(clusters) = &trial.clusters {
            return Self::clustered(rows, clusters, &terms, true, &influences);
        }
        let mut covariance = Self::sandwich(rows, members, &terms);
        if !influences.is_empty() {
            let pairs = influences
                .iter()
                .flat_map(|a| influences.iter().map(|b| dot(a, b)));
            covariance.cells = pairs.collect();
        }
        covariance
    }

    /// `Σ_i ψ_i·ψ_iᵀ`, where `ψ_i` sums `w_i·e_i` over the terms, and `e_i` is the row's residual.
    fn sandwich(rows: &Rows, members: &[u32], terms: &[Term]) -> Self {
        let (mut covariance, mut slots, mut psi) =
            (Self::zero(rows.stride()), vec![0; terms.len()], Vec::new());
        for &row in members {
            let mut first = 0;
            psi.clear();
            for (term, slot) in terms.iter().zip(&mut slots) {
                if term.smoother.members.get(*slot) != Some(&row) {
                    continue;
                }
                let w;
                (first, w) = term
                    .smoother
                    .influence(*slot, rows.visits[row as usize].arm);
                psi.resize(w.len(), 0.0);
                match term.residuals[*slot] {
                    residual if residual.is_nan() => covariance.add_unknown(first, w),
                    residual => add_scaled(&mut psi, residual, w),
                }
                *slot += 1;
            }
            covariance.add(1.0, first, &psi);
        }
        covariance
    }

    fn add_unknown(&mut self, first: usize, w: &[f64]) {
        let mut direction = vec![0.0; self.size];
        direction[first..][..w.len()].copy_from_slice(w);
        self.unknown.push(direction);
    }

    /// Adds `factor·v·vᵀ`, where `v` starts at the coefficient `first`.
    pub(super) fn add(&mut self, factor: f64, first: usize, v: &[f64]) {
        for (j, v_j) in (first..).zip(v) {
            add_scaled(&mut self.cells[j * self.size + first..], factor * v_j, v);
        }
    }

    pub(super) fn multiply(&mut self, factor: f64) {
        self.cells.iter_mut().for_each(|cell| *cell *= factor);
    }

    pub(super) fn is_clustered(&self) -> bool {
        !self.clusters.is_empty()
    }

    /// The covariance of strata that have no patient in common.
    pub(super) fn of_independent(blocks: &[&Self]) -> Self {
        let mut whole = Self::zero(blocks.iter().map(|block| block.size).sum());
        for (first, block) in (0..).step_by(blocks[0].size).zip(blocks) {
            for (j, row) in (first..).zip(block.cells.chunks_exact(block.size)) {
                whole.cells[j * whole.size + first..][..block.size].copy_from_slice(row);
            }
            block
                .unknown
                .iter()
                .for_each(|direction| whole.add_unknown(first, direction));
        }
        whole
    }

    /// The covariance of each coefficient with the combination `f` of them.
    pub(super) fn times(&self, f: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size];
        for (row, &f_j) in self
            .cells
            .chunks_exact(self.size)
            .zip(f)
            .filter(|(_, f_j)| **f_j != 0.0)
        {
            add_scaled(&mut product, f_j, row);
        }
        product
    }

    /// The variance of the combination `f`. It is 0 if its terms cancel to within their rounding.
    pub(super) fn variance(&self, f: &[f64]) -> f64 {
        let diagonal = self.cells.iter().step_by(self.size + 1);
        let terms: f64 = diagonal.zip(f).map(|(own, f_j)| own * f_j * f_j).sum();
        Some(dot(f, &self.times(f)))
            .filter(|&variance| variance > CANCELLED * terms)
            .unwrap_or(0.0)
    }

    /// The variance of `x·(β_a − β_b)`.
    pub(super) fn of_difference(&self, x: &[f64], [a, b]: [usize; 2]) -> f64 {
        let between = |a: usize, b: usize| -> f64 {
            let rows = self.cells[a * x.len() * self.size..].chunks_exact(self.size);
            rows.zip(x)
                .map(|(row, x_j)| x_j * dot(x, &row[b * x.len()..]))
                .sum()
        };
        between(a, a) + between(b, b) - 2.0 * between(a, b)
    }
}
