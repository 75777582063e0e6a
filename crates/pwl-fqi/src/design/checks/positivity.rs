//! The refusal of fitted chances under which some arm was, in effect, closed to many patients.

use super::Suspicion;
use crate::design::propensity::Chances;
use crate::engine::{ArmSet, Rows};
use crate::limits;

impl Chances<'_> {
    /// An arm that few patients received has small chances for everybody, which is no lack of
    /// overlap. So the limit of a rare chance, which suits an arm that half received, shrinks with
    /// the arm's share.
    pub(in crate::design) fn check_positivity(
        &self,
        t: usize,
        rows: &Rows,
        arms: &[String],
    ) -> Result<(), Suspicion> {
        let (mut received, mut open) = (vec![0.0; arms.len()], vec![0.0; arms.len()]);
        for visit in &rows.visits {
            received[usize::from(visit.arm)] += 1.0;
            visit.open.iter().for_each(|arm| open[arm] += 1.0);
        }
        let limit = |arm: usize| {
            let share = f64::max(received[arm], 1.0) / open[arm];
            limits::RARE_CHANCE * f64::min(2.0 * share, 1.0)
        };
        let (mut by_arm, mut patients) = (vec![0; arms.len()], 0);
        for (row, visit) in rows.visits.iter().enumerate() {
            let closed = visit.open.filter(|arm| self.of(row, arm) < limit(arm));
            closed.iter().for_each(|arm| by_arm[arm] += 1);
            patients += usize::from(!closed.is_empty());
        }
        let of = rows.visits.len();
        if patients as f64 <= limits::RARE_SHARE * of as f64 {
            return Ok(());
        }
        Err(Suspicion::NoOverlap {
            stage: t + 1,
            patients,
            of,
            arm: arms[ArmSet::all(arms.len()).best(|arm| f64::from(by_arm[arm]))].clone(),
        })
    }
}
