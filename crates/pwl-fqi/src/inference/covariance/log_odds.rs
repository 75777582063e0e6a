//! The covariance of a bounded outcome's coefficients, from the last step of its regression.

use super::{Covariance, EXACTLY_FITTED, Term};
use crate::Trial;
use crate::engine::regression::smoother::Smoother;
use crate::engine::{Link, QFunction, Rows};

/// The log odds of an outcome's event at the last stage.
pub(in crate::inference) struct LogOdds<'a> {
    rows: &'a Rows,
    q: &'a QFunction,
    outcome: usize,
    /// The competing events that count neither for it nor against it.
    ignored: Vec<usize>,
}

impl<'a> LogOdds<'a> {
    pub(in crate::inference) fn against_all(
        rows: &'a Rows,
        q: &'a QFunction,
        outcome: usize,
    ) -> Self {
        Self {
            rows,
            q,
            outcome,
            ignored: Vec::new(),
        }
    }

    /// Those that its coefficients give. For a competing event, the covariance is that of a regression
    /// on the patients who had it or none (Begg and Gray, 1984), which is a little more than its own.
    pub(in crate::inference) fn against_none(
        rows: &'a Rows,
        q: &'a QFunction,
        outcome: usize,
    ) -> Self {
        Self {
            rows,
            q,
            outcome,
            ignored: q.rivals(outcome).collect(),
        }
    }

    /// The shares that are for the event and against it, given each outcome's reward.
    fn sides(&self, reward: impl Fn(usize) -> f64) -> [f64; 2] {
        let share = |k: usize| reward(k) / self.q.outcomes[k].link.bound().unwrap_or(1.0);
        let (own, ignored) = (share(self.outcome), self.ignored.iter().map(|&k| share(k)));
        [own, (1.0 - own - ignored.sum::<f64>()).max(0.0)]
    }

    fn fitted(&self, row: usize) -> [f64; 2] {
        let (x, arm) = (self.rows.x(row), self.rows.visits[row].arm.into());
        self.sides(|k| self.q.outcome(k, x, arm))
            .map(|share| share.max(f64::EPSILON))
    }

    /// The variance of a row's working response: `1/(p·(1 − p))`, where there are no rivals.
    fn variance(&self, row: usize) -> f64 {
        self.fitted(row).map(f64::recip).iter().sum()
    }

    /// The last step as least squares, and by slot the standard deviation of its working response.
    pub(in crate::inference) fn smoother(
        &self,
        members: &[u32],
        weights: &[f64],
    ) -> (Smoother, Vec<f64>) {
        let mut working = weights.to_vec();
        for row in members.iter().map(|&row| row as usize) {
            working[row] /= self.variance(row);
        }
        let smoother = Smoother::new(self.rows, members, &working);
        let deviation = |&row: &u32| self.variance(row as usize).sqrt();
        let deviations = smoother.members.iter().map(deviation).collect();
        (smoother, deviations)
    }

    /// For a yes or no, the model's variance stands in for a squared residual, which would be near 0
    /// throughout an arm that has no events. With equal weights, that gives the inverse of the
    /// information. Clusters and fractions need the residuals themselves.
    pub(in crate::inference) fn covariance(
        &self,
        trial: &Trial,
        members: &[u32],
        weights: &[f64],
    ) -> Covariance {
        let (rows, (smoother, deviations)) = (self.rows, self.smoother(members, weights));
        let is_fraction = matches!(self.q.outcomes[self.outcome].link, Link::Fraction(_));
        let working = |&row: &u32| {
            let ([yes, no], [p, rest]) = (
                self.sides(|k| rows.rewards(row as usize)[k]),
                self.fitted(row as usize),
            );
            yes / p - no / rest
        };
        let residuals = match trial.clusters.is_some() || is_fraction {
            true => smoother.members.iter().map(working).collect(),
            false => deviations,
        };
        let term = Term {
            smoother: &smoother,
            residuals,
        };
        let mut covariance = match &trial.clusters {
            Some(clusters) => Covariance::clustered(rows, clusters, &[term], true, &[]),
            None if is_fraction => Covariance::sandwich(rows, members, &[term.inflated(rows)]),
            None => Covariance::sandwich(rows, members, &[term]),
        };
        // Where a group's mean lies at its bound, its coefficients have no finite estimate.
        for (slot, &row) in smoother.members.iter().enumerate().filter(|_| is_fraction) {
            let (first, w) = smoother.influence(slot, rows.visits[row as usize].arm);
            let is_at_bound = self.variance(row as usize) * EXACTLY_FITTED > 1.0;
            if is_at_bound && w.iter().any(|w| w.abs() > EXACTLY_FITTED.sqrt()) {
                covariance.add_unknown(first, w);
            }
        }
        covariance
    }
}
