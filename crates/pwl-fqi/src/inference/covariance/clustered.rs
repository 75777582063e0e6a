//! Cluster-robust covariances: `Σ_g ψ_g·ψ_gᵀ`, over the clusters `g`.
//!
//! In CR0, `ψ_g = W_g·e_g`, where the columns of `W_g` are the rows' influences and `e_g` holds
//! their residuals. In CR3 it is `W_g·(I − X_g·W_g)⁻¹·e_g`, the change when the cluster is left out.

use std::collections::BTreeMap;

use super::{Covariance, EXACTLY_FITTED, Term};
use crate::design::clusters::Clusters;
use crate::engine::Rows;
use crate::engine::vector::{add_scaled, dot};

/// One row of a regression. Each vector starts at the coefficient beside it.
struct Row<'a> {
    x: (usize, &'a [f64]),
    w: (usize, &'a [f64]),
    residual: f64,
}

impl Term<'_> {
    fn by_cluster<'a>(
        &'a self,
        rows: &'a Rows,
        clusters: &Clusters,
    ) -> BTreeMap<usize, Vec<Row<'a>>> {
        let mut all: BTreeMap<usize, Vec<Row>> = BTreeMap::new();
        for (slot, &row) in self.smoother.members.iter().enumerate() {
            let (x, visit) = (rows.x(row as usize), &rows.visits[row as usize]);
            all.entry(clusters.of(visit.patient as usize))
                .or_default()
                .push(Row {
                    x: (usize::from(visit.arm) * x.len(), x),
                    w: self.smoother.influence(slot, visit.arm),
                    residual: self.residuals[slot],
                });
        }
        all
    }
}

/// `Σ_i w_i·e_i`.
fn influence(own: &[Row], residuals: impl IntoIterator<Item = f64>, size: usize) -> Vec<f64> {
    let mut sum = vec![0.0; size];
    for (Row { w: (first, w), .. }, residual) in own.iter().zip(residuals) {
        add_scaled(&mut sum[*first..], residual, w);
    }
    sum
}

/// CR3's `ψ_g`, and the directions in which this cluster alone decides the coefficients.
///
/// `W·(I − X·W)⁻¹` is also `(I − W·X)⁻¹·W`, so the smaller of the two systems is solved.
fn left_out(own: &[Row], size: usize) -> (Vec<f64>, Vec<Vec<f64>>) {
    if own.len() < size {
        let equation = |(
            i,
            Row {
                x: (at, x),
                residual,
                ..
            },
        ): (usize, &Row)| {
            let entry = |(j, Row { w: (first, w), .. }): (usize, &Row)| {
                let shared = at.checked_sub(*first).and_then(|start| w.get(start..));
                f64::from(i == j) - dot(x, shared.unwrap_or_default())
            };
            own.iter()
                .enumerate()
                .map(entry)
                .chain([*residual])
                .collect()
        };
        let (residuals, free) = solve(own.iter().enumerate().map(equation).collect());
        let moved = |residuals| influence(own, residuals, size);
        return (moved(residuals), free.into_iter().map(moved).collect());
    }
    let sums = influence(own, own.iter().map(|row| row.residual), size);
    let equation = |(i, sum)| (0..size).map(|j| f64::from(i == j)).chain([sum]).collect();
    let mut system: Vec<Vec<f64>> = sums.into_iter().enumerate().map(equation).collect();
    for Row {
        x: (at, x),
        w: (first, w),
        ..
    } in own
    {
        for (equation, w) in system[*first..].iter_mut().zip(*w) {
            add_scaled(&mut equation[*at..], -w, x);
        }
    }
    solve(system)
}

/// One solution of a square system, each of whose rows ends with its right side, and a basis of the
/// null space. A library's LU would not say where the system is singular.
fn solve(mut system: Vec<Vec<f64>>) -> (Vec<f64>, Vec<Vec<f64>>) {
    let (size, mut pivots, mut free) = (system.len(), Vec::new(), Vec::new());
    for column in 0..size {
        let (rank, entry) = (pivots.len(), |row: usize| system[row][column].abs());
        let largest = (rank..size).max_by(|&a, &b| entry(a).total_cmp(&entry(b)));
        let Some(row) = largest.filter(|&row| entry(row) > EXACTLY_FITTED) else {
            free.push(column);
            continue;
        };
        system.swap(rank, row);
        let unit = Vec::from_iter(system[rank].iter().map(|x| x / system[rank][column]));
        for equation in &mut system {
            let times = -equation[column];
            add_scaled(equation, times, &unit);
        }
        system[rank] = unit;
        pivots.push(column);
    }
    let along = |column: usize| {
        let mut vector = Vec::from_iter((0..size).map(|j| -f64::from(j == column)));
        (pivots.iter().zip(&system)).for_each(|(&j, equation)| vector[j] = equation[column]);
        vector
    };
    (along(size), free.into_iter().map(along).collect())
}

impl Covariance {
    /// CR3 if it `leaves_out` each cluster, or else CR0. `further` has, by coefficient and then
    /// patient, any influence that the terms lack.
    pub(super) fn clustered(
        rows: &Rows,
        clusters: &Clusters,
        terms: &[Term],
        leaves_out: bool,
        further: &[Vec<f64>],
    ) -> Self {
        let size = rows.stride();
        let (mut covariance, mut sums) = (Self::zero(size), BTreeMap::new());
        for (place, term) in terms.iter().enumerate() {
            for (cluster, own) in term.by_cluster(rows, clusters) {
                let (psi, unknown) = match leaves_out {
                    true => left_out(&own, size),
                    false => (
                        influence(&own, own.iter().map(|row| row.residual), size),
                        Vec::new(),
                    ),
                };
                add_scaled(
                    sums.entry(cluster).or_insert_with(|| vec![0.0; size]),
                    1.0,
                    &psi,
                );
                covariance.unknown.extend(unknown);
                if place == 0 && leaves_out {
                    let kept = own
                        .iter()
                        .map(|Row { w: (first, w), .. }| (*first, w.to_vec()));
                    covariance.clusters.push(kept.collect());
                }
            }
        }
        for (j, by_patient) in further.iter().enumerate() {
            for (patient, influence) in by_patient.iter().enumerate() {
                sums.entry(clusters.of(patient))
                    .or_insert_with(|| vec![0.0; size])[j] += influence;
            }
        }
        sums.values().for_each(|psi| covariance.add(1.0, 0, psi));
        covariance
    }

    /// The degrees of freedom of CR3's variance of the combination `f`, if there are clusters.
    ///
    /// With `γ_g = Σ_i (f·w_i)²`, the combination rests on as much as `(Σ γ)²/Σ γ²` equal clusters.
    /// Each of two arms' means takes one.
    pub(in crate::inference) fn freedom(&self, f: &[f64]) -> Option<f64> {
        let share = |own: &Vec<(usize, Vec<f64>)>| -> f64 {
            own.iter()
                .map(|(first, w)| dot(&f[*first..], w).powi(2))
                .sum()
        };
        let shares = Vec::from_iter(self.clusters.iter().map(share));
        let effective = shares.iter().sum::<f64>().powi(2) / dot(&shares, &shares);
        (!shares.is_empty()).then_some((effective - 2.0).max(1.0))
    }
}
