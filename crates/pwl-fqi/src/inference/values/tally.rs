//! Each patient's mean scores over the deals so far, and the values and covariance that they give.
//!
//! The covariance has two parts. One is that of the patients' mean scores. The other is there because
//! each patient also helps to choose the policies that score the others, which matters where arms
//! nearly tie. It is taken as a multiple of the covariance of a patient's scores between deals.
//! Where the deals end with much still depending on the seed, that covariance is added too.

use super::evidence::Evidence;
use super::folds::Folds;
use super::moments::{Entry, Moments, ROUNDING};
use super::score::Scorer;
use crate::engine::vector::{add_scaled, dot};

/// Where two arms tie exactly, the variance that learning adds is at most 1.44 times the variance
/// between deals. This rounds that up.
const LEARNING: f64 = 2.0;
/// A spread between seeds below this share of a standard error would widen an interval by under 2%.
const NEGLIGIBLE: f64 = 0.2;
/// Few enough for their scores to stay in the cache.
const PATIENTS_PER_BLOCK: usize = 256;

pub(super) struct Tally<'a> {
    evidence: &'a Evidence<'a>,
    /// How many regimes there are, and how many of the first ones are learned.
    regimes: usize,
    learned: usize,
    /// By outcome, the weight of all patients.
    totals: Vec<f64>,
    blocks: Vec<Block>,
    /// The values by each deal alone.
    by_deal: Vec<Vec<f64>>,
    /// The mean of those, and the sums of the products of the scores' distances between deals.
    between: Moments,
    /// Each value's variance, nearly, if the patients were independent and nothing were learned.
    variances: Vec<f64>,
}

/// The patients of some whole units.
struct Block {
    /// Each with the place of their unit in the block.
    patients: Vec<(usize, usize)>,
    units: usize,
    /// By patient, outcome and regime.
    scores: Vec<f64>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(evidence: &'a Evidence<'a>, regimes: usize, learned: usize) -> Self {
        let (trial, size) = (evidence.trial, regimes * evidence.outcomes());
        let mut everybody = Vec::from_iter(0..trial.ids.len());
        everybody.sort_by_key(|&patient| trial.unit(patient));
        let mut blocks: Vec<Block> = Vec::new();
        for unit in everybody.chunk_by(|&a, &b| trial.unit(a) == trial.unit(b)) {
            if blocks
                .last()
                .is_none_or(|last| last.patients.len() >= PATIENTS_PER_BLOCK)
            {
                let (patients, scores) = Default::default();
                blocks.push(Block {
                    patients,
                    units: 0,
                    scores,
                });
            }
            let last = blocks.len() - 1;
            let Block {
                patients, units, ..
            } = &mut blocks[last];
            patients.extend(unit.iter().map(|&patient| (patient, *units)));
            *units += 1;
        }
        (blocks.iter_mut()).for_each(|block| block.scores = vec![0.0; block.patients.len() * size]);
        let total = |k| {
            evidence
                .weights
                .of(k)
                .iter()
                .sum::<f64>()
                .max(f64::MIN_POSITIVE)
        };
        Self {
            evidence,
            regimes,
            learned,
            totals: (0..evidence.outcomes()).map(total).collect(),
            blocks,
            by_deal: Vec::new(),
            between: Moments::zero(regimes, evidence.outcomes()),
            variances: Vec::new(),
        }
    }

    pub(super) fn deals(&self) -> usize {
        self.by_deal.len()
    }

    /// A patient's share of all the weight in outcome `k`.
    fn share(&self, patient: usize, k: usize) -> f64 {
        self.evidence.weights.of(k)[patient] / self.totals[k]
    }

    /// Takes in a deal, in which each patient is scored by the scorer of their fold.
    pub(super) fn add(&mut self, folds: &Folds, scorers: &[Scorer]) {
        let (deals, mut blocks) = (self.deals() as f64 + 1.0, std::mem::take(&mut self.blocks));
        let join = |(mut sum, mut variances): (Moments, Vec<f64>),
                    (other, others): (Moments, Vec<f64>)| {
            add_scaled(&mut sum.values, 1.0, &other.values);
            sum.add_covariance(1.0, &other);
            add_scaled(&mut variances, 1.0, &others);
            (sum, variances)
        };
        let (deal, variances) = by_halves(
            &mut blocks,
            &|block| self.score(block, folds, scorers),
            &join,
        );
        // Welford's update, with each score's distance from the mean of the earlier ones.
        self.between.add_covariance(1.0 - 1.0 / deals, &deal);
        for (mean, value) in self.between.values.iter_mut().zip(&deal.values) {
            *mean += (value - *mean) / deals;
        }
        self.by_deal.push(deal.values);
        (self.blocks, self.variances) = (blocks, variances);
    }

    /// One block's part in a deal's values, in the products of its distances, and in the variances.
    fn score(&self, block: &mut Block, folds: &Folds, scorers: &[Scorer]) -> (Moments, Vec<f64>) {
        let (regimes, step) = (self.regimes, 1.0 / (self.deals() as f64 + 1.0));
        let mut part = Moments::zero(regimes, self.totals.len());
        let (size, mut walk) = (part.values.len(), scorers[0].blank());
        let (mut variances, mut distances) = (vec![0.0; size], vec![0.0; size * block.units]);
        for (&(patient, unit), means) in block
            .patients
            .iter()
            .zip(block.scores.chunks_exact_mut(size))
        {
            let Some(fold) = folds.of_patient[patient] else {
                continue;
            };
            let scores = scorers[usize::from(fold)].scores(patient, &mut walk);
            for k in 0..self.totals.len() {
                let share = self.share(patient, k);
                for place in (k * regimes..(k + 1) * regimes).filter(|_| share > 0.0) {
                    let distance = scores[place] - means[place];
                    part.values[place] += share * scores[place];
                    distances[place * block.units + unit] += share * distance;
                    means[place] += step * distance;
                    variances[place] +=
                        (share * (means[place] - self.between.values[place])).powi(2);
                }
            }
        }
        part.add_products(&distances, |a, b| {
            a.0.max(b.0) < self.learned && self.is_needed(a, b)
        });
        (part, variances)
    }

    /// No estimate weighs one outcome of a learned regime against another of another.
    fn is_needed(&self, (r, k): Entry, (s, l): Entry) -> bool {
        k == l || r == s || r.max(s) >= self.learned
    }

    /// The largest standard deviation of a value between seeds, over its standard error.
    pub(super) fn seed_spread(&self) -> f64 {
        let share = |(errors, variance): (&[f64], &f64)| match dot(errors, errors).sqrt() {
            spread if spread > ROUNDING => spread / variance.sqrt().max(ROUNDING),
            _ => 0.0,
        };
        let errors = self.seed_errors();
        let values = errors.chunks_exact(self.deals()).zip(&self.variances);
        values.map(share).fold(0.0, f64::max)
    }

    pub(super) fn finish(mut self) -> Moments {
        let (size, mut blocks) = (self.between.values.len(), std::mem::take(&mut self.blocks));
        let values = (0..self.totals.len()).flat_map(|k| self.scores_to_influences(&mut blocks, k));
        let values = Vec::from_iter(values);
        let products = |block: &mut Block| {
            let mut columns = vec![0.0; size * block.units];
            for (&(_, unit), influences) in
                block.patients.iter().zip(block.scores.chunks_exact(size))
            {
                let cells = columns[unit..].iter_mut().step_by(block.units);
                cells
                    .zip(influences)
                    .for_each(|(cell, influence)| *cell += influence);
            }
            let mut part = Moments::zero(self.regimes, self.totals.len());
            part.add_products(&columns, |a, b| self.is_needed(a, b));
            part
        };
        let mut moments = by_halves(&mut blocks, &products, &|mut sum, other| {
            sum.add_covariance(1.0, &other);
            sum
        });
        moments.add_covariance(LEARNING / (self.deals() - 1) as f64, &self.between);
        if self.seed_spread() > NEGLIGIBLE {
            moments.add_products(&self.seed_errors(), |a, b| self.is_needed(a, b));
        }
        moments.values = values;
        moments
    }

    /// By value and deal, numbers whose products sum to the covariance of the values between seeds.
    fn seed_errors(&self) -> Vec<f64> {
        let deals = self.deals() as f64;
        let factor = (deals * (deals - 1.0).max(1.0)).sqrt().recip();
        let means = self.between.values.iter().enumerate();
        let of_value = |(place, mean): (usize, &f64)| {
            Vec::from_iter(self.by_deal.iter().map(|own| factor * (own[place] - mean)))
        };
        means.flat_map(of_value).collect()
    }

    /// Returns each regime's value in outcome `k`, and puts each patient's influence on it in the place
    /// of their score.
    fn scores_to_influences(&self, blocks: &mut [Block], k: usize) -> Vec<f64> {
        let (regimes, size) = (self.regimes, self.between.values.len());
        let mut each_patient = |work: &mut dyn FnMut(usize, f64, &mut [f64])| {
            for Block {
                patients, scores, ..
            } in &mut *blocks
            {
                for (&(patient, _), own) in patients.iter().zip(scores.chunks_exact_mut(size)) {
                    work(
                        patient,
                        self.share(patient, k),
                        &mut own[k * regimes..][..regimes],
                    );
                }
            }
        };
        // Measured from one of the scores, the mean of a constant is exact.
        let (mut origins, mut values) = (None, vec![0.0; regimes]);
        each_patient(&mut |_, share, scores| {
            if share > 0.0 {
                let origins = origins.get_or_insert_with(|| scores.to_vec());
                for ((value, score), origin) in values.iter_mut().zip(scores).zip(origins) {
                    *value += share * (*score - *origin);
                }
            }
        });
        add_scaled(
            &mut values,
            1.0,
            &origins.unwrap_or(vec![f64::NAN; regimes]),
        );
        each_patient(&mut |_, share, scores| {
            for (score, value) in scores.iter_mut().zip(&values) {
                *score = share * (*score - value);
            }
        });
        if let Some(censoring) = self.evidence.trial.censoring_of(k) {
            let mut columns = vec![vec![0.0; self.evidence.entries.len()]; regimes];
            each_patient(&mut |patient, _, own| {
                (columns.iter_mut().zip(own)).for_each(|(column, own)| column[patient] = *own);
            });
            censoring.add_influence(&mut columns);
            each_patient(&mut |patient, _, own| {
                (columns.iter().zip(own)).for_each(|(column, own)| *own = column[patient]);
            });
        }
        values
    }
}

/// Joins the work on each block, in an order that does not depend on the threads.
fn by_halves<T: Send>(
    blocks: &mut [Block],
    work: &(impl Fn(&mut Block) -> T + Sync),
    join: &(impl Fn(T, T) -> T + Sync),
) -> T {
    if let [only] = blocks {
        return work(only);
    }
    let (left, right) = blocks.split_at_mut(blocks.len() / 2);
    let (left, right) = rayon::join(
        || by_halves(left, work, join),
        || by_halves(right, work, join),
    );
    join(left, right)
}
