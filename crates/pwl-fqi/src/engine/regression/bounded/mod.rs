//! Regressions whose means stay within an outcome's bounds: one for each [`Link`] but the identity.

mod binomial;
mod multinomial;
mod packs;

use self::binomial::Binomial;
use self::multinomial::Multinomial;
use self::packs::{Packed, packed};
use super::blocks::Designs;
use super::newton::descend;
use crate::engine::vector::{unrolled, vectorised};
use crate::engine::{Link, OutcomeSet, QFunction, Rows};

/// The Newton decrement at which a penalised fit takes its last step, which gains few digits.
const CONVERGED: f64 = 1e-20;
/// The same without a penalty. That step squares it, or else the means are this near their bound.
const UNPENALISED_CONVERGED: f64 = 1e-10;
/// A bootstrap replicate is wanted only to a small share of its own noise.
const REPLICATE_CONVERGED: f64 = 1e-3;

/// One stratum's cases, ready for any outcome that has their weights.
pub(super) struct Bounded(Vec<Packed>);

impl Bounded {
    /// `weights` is by row.
    pub(super) fn new(rows: &Rows, designs: Designs, weights: &[f64]) -> Self {
        let pack = |(block, design)| Packed::new(rows, block, design, weights);
        Self(designs.0.into_iter().filter_map(pack).collect())
    }

    /// The coefficients of one outcome, or of each of some competing events, unless the fit does not
    /// converge. A bootstrap replicate starts from the `original` fit.
    pub(super) fn fit(
        &self,
        rows: &Rows,
        outcomes: OutcomeSet,
        original: Option<&QFunction>,
    ) -> Option<Vec<Vec<f64>>> {
        let link = rows.links[outcomes.first()];
        let is_penalised = !matches!(link, Link::Fraction(_));
        let tolerance = match (original, link) {
            (None, Link::Fraction(_)) => UNPENALISED_CONVERGED,
            (None, _) => CONVERGED,
            (Some(_), Link::Logit(_)) => REPLICATE_CONVERGED,
            // The one-step bootstrap (Davidson and MacKinnon, 1999). It is finite even where a resample
            // separates, and it spares a multinomial fit most of its time.
            (Some(_), _) => f64::INFINITY,
        };
        let mut all = vec![vec![0.0; rows.stride()]; outcomes.len()];
        for cases in &self.0 {
            let shares = Vec::from_iter(outcomes.iter().map(|k| {
                let bound = rows.links[k].bound().unwrap_or(1.0);
                packed(&cases.block, |row| rows.rewards(row)[k] / bound)
            }));
            let start = |k| match original {
                None => vec![0.0; cases.rank],
                Some(q) => {
                    cases.nearest(|row| q.predictor(k, rows.x(row), rows.visits[row].arm.into()))
                }
            };
            let iterate = |at: &[f64]| {
                vectorised(
                    #[inline(always)]
                    || match &shares[..] {
                        [shares] => unrolled(
                            cases.rank,
                            #[inline(always)]
                            |rank| {
                                Binomial {
                                    cases,
                                    shares,
                                    is_penalised,
                                }
                                .iterate(rank, at)
                            },
                        ),
                        events => Multinomial { cases, events }.iterate(at),
                    },
                )
            };
            let start = outcomes.iter().flat_map(start).collect();
            let (found, converged) = descend(start, tolerance, is_penalised, iterate);
            for (coefficients, found) in all
                .iter_mut()
                .zip(converged.then_some(found)?.chunks(cases.rank))
            {
                cases
                    .block
                    .spread(&cases.design.combine_basis(found), coefficients);
            }
        }
        Some(all)
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::{ArmSet, Link, Problem, Rows, Target, Visit, Weights};

    /// Each outcome's fitted mean in two groups, given each row's group, rewards and weight.
    fn saturated(links: [Link; 2], cases: &[(f64, [f64; 2], f64)]) -> [[f64; 2]; 2] {
        let mut rows = Rows::new(1, 2);
        rows.links = links.into();
        for (group, rewards, _) in cases {
            rows.push(&[1.0, *group], Visit::new(0, 0, ArmSet::all(1)), rewards);
        }
        let weights = Weights::Common(cases.iter().map(|case| case.2).collect());
        let problem = Problem::new([&rows], Target::Maximum).unwrap();
        let q = problem
            .fit(&[weights], &crate::Progress::default())
            .unwrap();
        [0.0, 1.0].map(|group| [0, 1].map(|k| q[0][0].outcome(k, &[1.0, group], 0)))
    }

    fn assert_near(found: [[f64; 2]; 2], expected: [[f64; 2]; 2]) {
        let mut pairs = found.as_flattened().iter().zip(expected.as_flattened());
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-9), "{found:?}");
    }

    const EVENTS: [(f64, [f64; 2], f64); 4] = [
        (0.0, [0.0, 0.0], 3.0),
        (0.0, [1.0, 0.0], 1.0),
        (0.0, [0.0, 1.0], 2.0),
        (1.0, [0.0, 1.0], 1.0),
    ];

    #[test]
    fn a_saturated_logit_adds_half_a_case_to_yes_and_to_no() {
        let found = saturated([Link::Logit(1.0); 2], &EVENTS);
        assert_near(found, [[1.5 / 7.0, 2.5 / 7.0], [0.5 / 2.0, 1.5 / 2.0]]);
    }

    #[test]
    fn a_saturated_multinomial_adds_half_a_case_to_each_event_and_to_none() {
        let found = saturated([Link::Competing(1.0, 0); 2], &EVENTS);
        assert_near(found, [[1.5 / 7.5, 2.5 / 7.5], [0.5 / 2.5, 1.5 / 2.5]]);
    }

    #[test]
    fn a_saturated_fractional_logit_gives_the_means_even_at_the_bound() {
        let cases = [
            (0.0, [0.5, -1.0], 3.0),
            (0.0, [2.0, 0.0], 1.0),
            (1.0, [2.0, -0.25], 2.0),
        ];
        let found = saturated([Link::Fraction(2.0), Link::Fraction(-1.0)], &cases);
        assert_near(found, [[0.875, -0.75], [2.0, -0.25]]);
    }
}
