//! The policies of one fit at several δ, whose arms for a visit are found together.

use mdp_core::Progress;

use super::regime::Choices;
use crate::design::{NO_ARM, Stage};
use crate::engine::q_function::into_knots;
use crate::engine::vector::add_scaled;
use crate::engine::{QFunction, QFunctions, Weights};
use crate::{Error, Trial, limits};

pub(super) struct Policies<'a> {
    trial: &'a Trial,
    pub(super) fitted: QFunctions,
    /// The scaled δ of each policy.
    points: Vec<f64>,
    /// Before the last stage: by stage, stratum, coefficient and policy.
    coefficients: Vec<Vec<Vec<f64>>>,
}

/// What the policies make of one visit.
pub(super) struct Verdict {
    /// Each policy's arm.
    pub(super) arms: Vec<u8>,
    /// At the last stage, each outcome's mean by open arm, then outcome.
    pub(super) means: Vec<f64>,
    /// By policy, the Q of its best arm so far, and that of the arm in hand.
    best: Vec<f64>,
    own: Vec<f64>,
}

impl<'a> Policies<'a> {
    pub(super) fn fit(
        trial: &'a Trial,
        weights: &[Weights],
        points: &[f64],
        progress: &Progress,
    ) -> Result<Self, Error> {
        let knots = into_knots([&[0.0], points].concat());
        let fitted = trial.problem().only_at(&knots).fit(weights, progress)?;
        let of_stage = |(strata, stage): (&Vec<QFunction>, &Stage)| {
            Vec::from_iter(strata.iter().map(|q| q.at_each(&stage.rows, points)))
        };
        let earlier = fitted[..fitted.len() - 1].iter().zip(&trial.stages);
        Ok(Self {
            trial,
            coefficients: earlier.map(of_stage).collect(),
            points: points.to_vec(),
            fitted,
        })
    }

    pub(super) fn len(&self) -> usize {
        self.points.len()
    }

    /// Room for [`Self::consider`].
    pub(super) fn blank(&self) -> Verdict {
        let last = &self.trial.stages[self.fitted.len() - 1].rows;
        Verdict {
            arms: vec![NO_ARM; self.len()],
            means: vec![0.0; last.arms * last.outcomes()],
            best: vec![0.0; self.len()],
            own: vec![0.0; self.len()],
        }
    }

    /// Finds each policy's best open and estimable arm. Of arms that tie it is the first, whatever
    /// their rounding.
    pub(super) fn consider(&self, t: usize, row: usize, verdict: &mut Verdict) {
        let Verdict {
            arms,
            means,
            best,
            own,
        } = verdict;
        let rows = &self.trial.stages[t].rows;
        let (visit, x) = (&rows.visits[row], rows.x(row));
        let q = &self.fitted[t][usize::from(visit.stratum)];
        let estimable = q.estimable(x, visit.open, rows.resolution);
        arms.fill(NO_ARM);
        best.fill(f64::NEG_INFINITY);
        for arm in visit.open.iter() {
            if let Some(strata) = self.coefficients.get(t) {
                rows.combine(row, arm, &strata[usize::from(visit.stratum)], own);
            } else {
                let (means, mut ends) = (&mut means[arm * rows.outcomes()..], [0.0; 2]);
                for (k, weights) in rows.ends.iter().enumerate() {
                    means[k] = q.outcome(k, x, arm);
                    add_scaled(&mut ends, means[k], weights);
                }
                for (own, point) in own.iter_mut().zip(&self.points) {
                    *own = (1.0 - point) * ends[0] + point * ends[1];
                }
            }
            if !estimable.contains(arm) {
                continue;
            }
            for ((chosen, best), &own) in arms.iter_mut().zip(&mut *best).zip(&*own) {
                if own - *best > limits::TIE {
                    (*chosen, *best) = (arm as u8, own);
                }
            }
        }
    }

    /// Each policy's arms at every visit.
    pub(super) fn choices(&self) -> Vec<Choices> {
        let (mut all, mut verdict) = (
            vec![Choices::usual_care(self.trial); self.len()],
            self.blank(),
        );
        for (t, stage) in self.trial.stages.iter().enumerate() {
            for row in 0..stage.rows.visits.len() {
                self.consider(t, row, &mut verdict);
                for (choices, &arm) in all.iter_mut().zip(&verdict.arms) {
                    choices.0[t][row] = arm;
                }
            }
        }
        all
    }
}
