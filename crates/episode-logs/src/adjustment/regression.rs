//! A penalised regression on the history, by Newton's method.
//!
//! Each term's coefficients have a normal prior, whose precision is estimated from the data (MacKay,
//! 1992). A term that adds nothing is then shrunk away, and a strong one is left nearly whole. Where
//! the states are the log's own, each has an intercept, which a Schur complement eliminates.

use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Mat, Side};
use mdp_core::{Progress, Stopped};

use super::history::{History, Term};
use crate::cross_products::CrossProducts;

/// A fit of many cases starts from that of about this many.
const FIRST_CASES: usize = 6000;
const MOST_STEPS: usize = 25;
/// No coefficient of a logistic regression moves farther in one step.
const LONGEST_STEP: f64 = 3.0;
/// A step that moves the linear predictor less than this, in root mean square, is the last. What is
/// left is of the order of its square.
const LAST_STEP: f64 = 0.1;
/// The range of a term's precision. A state's intercept has the least.
const PRECISIONS: [f64; 2] = [0.25, 1e4];
/// A case has at least this curvature, which keeps the steps of nearly separated data short.
const LEAST_CURVATURE: f32 = 0.002;
/// The Hessian's diagonal is raised by this share, which is more than its rounding error.
const DAMPING: f64 = 1e-5;

/// A row of the history, and its response.
pub(super) type Case = (u32, f32);

/// What is regressed, and how.
#[derive(Clone, Copy)]
pub(super) struct Family {
    /// Whether the response is a chance, with a logistic link. Any other has a variance near 1.
    pub is_chance: bool,
    /// What each case counts for.
    pub weight: f64,
    /// Whether a term keeps the least precision, and so is hardly shrunk.
    pub is_spared: fn(Term) -> bool,
}

pub(super) struct Regression<'a> {
    history: &'a History,
    family: Family,
    pub coefficients: Vec<f32>,
    by_state: Vec<f32>,
    /// By column.
    precisions: Vec<f64>,
}

/// The quadratic approximation of the log-likelihood.
struct Quadratic {
    /// The Hessian, with the gradient in one more column.
    sums: Mat<f64>,
    /// For each state, its intercept's row of the same.
    by_state: Vec<f64>,
}

impl<'a> Regression<'a> {
    /// Regresses on the first `width` columns.
    pub fn fit(
        history: &'a History,
        width: usize,
        family: Family,
        cases: &[Case],
        progress: &Progress,
    ) -> Result<Self, Stopped> {
        let mut regression = Self {
            history,
            family,
            coefficients: vec![0.0; width],
            by_state: vec![0.0; history.states.as_ref().map_or(0, |&(_, states)| states)],
            precisions: vec![PRECISIONS[0]; width],
        };
        if family.is_chance {
            let events: f64 = cases.iter().map(|&(_, response)| f64::from(response)).sum();
            regression.coefficients[0] =
                ((events + 0.5) / (cases.len() as f64 - events + 0.5)).ln() as f32;
            let stride = cases.len() / FIRST_CASES;
            if stride > 1 {
                regression.refit(
                    &Vec::from_iter(cases.iter().copied().step_by(stride)),
                    progress,
                )?;
            }
        }
        regression.refit(cases, progress)?;
        Ok(regression)
    }

    /// Fits other cases, starting from the present fit.
    pub fn refit(&mut self, cases: &[Case], progress: &Progress) -> Result<(), Stopped> {
        for _ in 0..MOST_STEPS {
            progress.tick("adjusting for the features")?;
            if self
                .step(self.quadratic(cases))
                .is_none_or(|moved| moved < LAST_STEP)
            {
                break;
            }
        }
        Ok(())
    }

    /// The linear predictor of a row, from its first `width` columns.
    pub fn linear(&self, row: usize, width: usize) -> f32 {
        let (cells, rest) = self.history.row(row)[..width].as_chunks::<4>();
        let (slopes, last) = self.coefficients[..width].as_chunks::<4>();
        let mut sums = [0.0; 4];
        for (x, b) in cells.iter().zip(slopes) {
            sums = [
                sums[0] + x[0] * b[0],
                sums[1] + x[1] * b[1],
                sums[2] + x[2] * b[2],
                sums[3] + x[3] * b[3],
            ];
        }
        let rest: f32 = rest.iter().zip(last).map(|(x, b)| x * b).sum();
        let own = self.state(row).map_or(0.0, |state| self.by_state[state]);
        sums[0] + sums[1] + sums[2] + sums[3] + rest + own
    }

    pub fn predict(&self, row: usize) -> f32 {
        match self.linear(row, self.coefficients.len()) {
            linear if self.family.is_chance => 1.0 / (1.0 + (-linear).exp()),
            linear => linear,
        }
    }

    fn state(&self, row: usize) -> Option<usize> {
        self.history
            .states
            .as_ref()
            .map(|(states, _)| states[row] as usize)
    }

    fn quadratic(&self, cases: &[Case]) -> Quadratic {
        let (width, weight) = (self.coefficients.len(), self.family.weight as f32);
        let mut products = CrossProducts::new(width + 1);
        let mut by_state = vec![0.0; self.by_state.len() * (width + 1)];
        for &(row, response) in cases {
            let (row, mean) = (row as usize, self.predict(row as usize));
            let curvature = match self.family.is_chance {
                true => (mean * (1.0 - mean)).max(LEAST_CURVATURE),
                false => 1.0,
            };
            let (root, cells) = ((weight * curvature).sqrt(), products.next_row());
            for (cell, x) in cells.iter_mut().zip(&self.history.row(row)[..width]) {
                *cell = root * x;
            }
            cells[width] = root * (response - mean) / curvature;
            if let Some(state) = self.state(row) {
                for (sum, cell) in by_state[state * (width + 1)..].iter_mut().zip(cells) {
                    *sum += f64::from(root * *cell);
                }
            }
        }
        Quadratic {
            sums: products.finish(),
            by_state,
        }
    }

    /// Takes one step, and says how far the linear predictor moved.
    fn step(&mut self, Quadratic { sums, mut by_state }: Quadratic) -> Option<f64> {
        let width = self.coefficients.len();
        let mut eliminated = CrossProducts::new(width + 1);
        for (sums, &intercept) in by_state.chunks_mut(width + 1).zip(&self.by_state) {
            sums[width] -= PRECISIONS[0] * f64::from(intercept);
            let root = (sums[0] + PRECISIONS[0]).sqrt();
            for (cell, sum) in eliminated.next_row().iter_mut().zip(sums) {
                *cell = (*sum / root) as f32;
            }
        }
        let eliminated = eliminated.finish();
        let reduced = |i: usize, j: usize| sums[(i, j)] - eliminated[(i, j)];
        let factorise = |precisions: &[f64]| {
            let diagonal = |i: usize| precisions[i] + DAMPING * sums[(i, i)];
            Mat::from_fn(width, width, |i, j| {
                reduced(i, j) + if i == j { diagonal(i) } else { 0.0 }
            })
            .llt(Side::Lower)
            .ok()
        };
        let gradient = |own: &Self| {
            Mat::from_fn(width, 1, |i, _| {
                reduced(i, width) - own.precisions[i] * f64::from(own.coefficients[i])
            })
        };
        for _ in 0..2 {
            let factors = factorise(&self.precisions)?;
            self.estimate_precisions(&factors.solve(gradient(self)), &factors.inverse());
        }
        let step = factorise(&self.precisions)?.solve(gradient(self));
        let step = step.col_as_slice(0);

        let along = |sums: &[f64]| {
            sums.iter()
                .zip(step)
                .map(|(sum, step)| sum * step)
                .sum::<f64>()
        };
        let mut squares: f64 = (0..width)
            .map(|i| step[i] * along(sums.col_as_slice(i)))
            .sum();
        let state_step = |sums: &[f64]| {
            let own = (sums[width] - along(sums)) / (sums[0] + PRECISIONS[0]);
            squares += own * (own * sums[0] + 2.0 * along(sums));
            own
        };
        let state_steps: Vec<f64> = by_state.chunks(width + 1).map(state_step).collect();
        let longest = step
            .iter()
            .chain(&state_steps)
            .fold(0.0, |longest, step| step.abs().max(longest));
        let share = if self.family.is_chance {
            (LONGEST_STEP / longest).min(1.0)
        } else {
            1.0
        };
        let all = self.coefficients.iter_mut().chain(&mut self.by_state);
        for (coefficient, step) in all.zip(step.iter().chain(&state_steps)) {
            *coefficient += (share * step) as f32;
        }
        // A rare level may still have far to go when most rows have arrived.
        Some(
            (squares.max(0.0) / sums[(0, 0)])
                .sqrt()
                .max(LAST_STEP * longest),
        )
    }

    /// MacKay's update: a term's effective number of coefficients, over their sum of squares.
    fn estimate_precisions(&mut self, step: &Mat<f64>, covariance: &Mat<f64>) {
        let terms = &self.history.terms[..self.coefficients.len()];
        let updated = |(column, &term): (usize, &Term)| {
            if term == Term::Intercept || (self.family.is_spared)(term) {
                return self.precisions[column];
            }
            let (mut effective, mut squares) = (0.0, f64::MIN_POSITIVE);
            for i in (0..terms.len()).filter(|&i| terms[i] == term) {
                effective += 1.0 - self.precisions[i] * covariance[(i, i)];
                squares += (f64::from(self.coefficients[i]) + step[(i, 0)]).powi(2);
            }
            (effective / squares).clamp(PRECISIONS[0], PRECISIONS[1])
        };
        self.precisions = terms.iter().enumerate().map(updated).collect();
    }
}
