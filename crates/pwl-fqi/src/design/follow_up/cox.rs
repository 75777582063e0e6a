//! The hazard of being censored: Cox's model, with a baseline for each stratum.

use faer::Mat;
use faer::linalg::solvers::Solve;
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::engine::vector::{add_scaled, dot};

const MOST_STEPS: usize = 100;
/// The expected rise in the log-likelihood at which a fit has converged.
const CONVERGED: f64 = 1e-10;
/// A penalty too small to move an estimate. It keeps the coefficients finite when columns are
/// collinear, or when one of them orders the censorings perfectly.
const RIDGE: f64 = 1e-6;

/// One patient who could be censored.
#[derive(Debug, Clone, Copy)]
pub(super) struct Subject {
    pub(super) patient: usize,
    /// When they stop being at risk.
    pub(super) time: f64,
    pub(super) is_censored: bool,
}

#[derive(Clone)]
pub(super) struct Hazard {
    /// Each stratum's subjects by time. At one time the censored come last, since a patient who has
    /// an event is not at risk of being censored at that moment.
    strata: Vec<Vec<Subject>>,
    /// The standardised predictors, by patient.
    x: Vec<f64>,
    width: usize,
    patients: usize,
    /// The coefficients in the trial itself, from which a resample starts.
    beta: Vec<f64>,
}

/// The log partial likelihood, its gradient and its information.
struct Likelihood {
    value: f64,
    score: Vec<f64>,
    information: Vec<f64>,
}

impl Likelihood {
    fn newton_step(&self) -> Vec<f64> {
        let width = self.score.len();
        let information = Mat::from_fn(width, width, |j, k| self.information[j * width + k]);
        let score = Mat::from_fn(width, 1, |j, _| self.score[j]);
        information
            .partial_piv_lu()
            .solve(score)
            .col_as_slice(0)
            .to_vec()
    }
}

impl Hazard {
    /// A model with no predictors, for a trial of so many `patients`.
    pub(super) fn new(mut strata: Vec<Vec<Subject>>, patients: usize) -> Self {
        for subjects in &mut strata {
            subjects.sort_by(|a, b| {
                a.time
                    .total_cmp(&b.time)
                    .then(a.is_censored.cmp(&b.is_censored))
            });
        }
        Self {
            strata,
            x: Vec::new(),
            width: 0,
            patients,
            beta: Vec::new(),
        }
    }

    /// The same strata, fitted with these predictors.
    pub(super) fn given(self, columns: &[Vec<f64>]) -> Self {
        let mut hazard = self.at_zero(columns);
        hazard.beta = hazard.coefficients(&vec![1.0; hazard.patients]);
        hazard
    }

    /// The p-value of the score test that none of these predictors changes the hazard.
    pub(super) fn score_test(&self, columns: &[Vec<f64>]) -> f64 {
        let Ok(distribution) = ChiSquared::new(columns.len() as f64) else {
            return 1.0;
        };
        let hazard = self.clone().at_zero(columns);
        let null = hazard.likelihood(&hazard.beta, &vec![1.0; self.patients]);
        distribution.sf(dot(&null.newton_step(), &null.score).max(0.0))
    }

    fn at_zero(self, columns: &[Vec<f64>]) -> Self {
        let row = |patient: usize| columns.iter().map(move |column| column[patient]);
        Self {
            x: (0..self.patients).flat_map(row).collect(),
            width: columns.len(),
            beta: vec![0.0; columns.len()],
            ..self
        }
    }

    /// Each subject's chance of not being censored before the horizon.
    pub(super) fn uncensored_throughout(&self) -> impl Iterator<Item = f64> {
        let counts = vec![1.0; self.patients];
        self.strata.iter().flat_map(move |subjects| {
            let hazards = self.hazards(subjects, &self.beta, &counts);
            let (total, product, largest) = (
                hazards.iter().sum::<f64>(),
                hazards.iter().map(|hazard| 1.0 - hazard).product(),
                hazards.into_iter().fold(0.0, f64::max),
            );
            let chance = move |subject| match self.risk(subject, &self.beta) {
                _ if self.width == 0 => product,
                // Breslow's estimate stays above 0 where the last of a kind is censored.
                risk => f64::exp(-total * risk).min(1.0 - largest * risk).max(0.0),
            };
            subjects.iter().map(chance)
        })
    }

    /// Each patient's chance of being still uncensored just before their own time, in a sample that
    /// holds them `counts` times. It is 1 for those who are no subject.
    ///
    /// With no predictors this is the Kaplan–Meier estimate, and otherwise Breslow's.
    pub(super) fn uncensored(&self, counts: &[f64]) -> Vec<f64> {
        let beta = self.coefficients(counts);
        let mut chances = vec![1.0; counts.len()];
        for subjects in &self.strata {
            let (mut cumulative, mut product) = (0.0, 1.0);
            for (tied, hazard) in ties(subjects).zip(self.hazards(subjects, &beta, counts)) {
                for subject in tied {
                    chances[subject.patient] = match self.width {
                        0 => product,
                        _ => f64::exp(-cumulative * self.risk(subject, &beta)),
                    };
                }
                cumulative += hazard;
                product *= 1.0 - hazard;
            }
        }
        chances
    }

    /// A stratum's baseline hazard at each run of its ties.
    fn hazards(&self, subjects: &[Subject], beta: &[f64], counts: &[f64]) -> Vec<f64> {
        let (mut at_risk, mut hazards) = (0.0, Vec::with_capacity(subjects.len()));
        for tied in ties(subjects).rev() {
            let risks = tied.iter().map(|s| counts[s.patient] * self.risk(s, beta));
            at_risk += risks.sum::<f64>();
            hazards.push(match censorings(tied, counts) {
                0.0 => 0.0,
                censored => censored / at_risk,
            });
        }
        hazards.reverse();
        hazards
    }

    fn risk(&self, subject: &Subject, beta: &[f64]) -> f64 {
        match self.width {
            0 => 1.0,
            _ => dot(self.x(subject), beta).exp(),
        }
    }

    /// Adds to each patient's influence on some weighted estimate their influence through the
    /// weights: `∫ h(t)·dM(t)`, where `M` is their censoring martingale and `h` the mean influence of
    /// those who are still followed. The coefficients count as known,
    /// which errs on the wide side.
    pub(super) fn add_influence(&self, estimates: &mut [Vec<f64>]) {
        let risk = |subject: &Subject| self.risk(subject, &self.beta);
        estimates.par_iter_mut().for_each(|influence| {
            for subjects in &self.strata {
                let (mut at_risk, mut later, mut steps) = (0.0, 0.0, Vec::new());
                for tied in ties(subjects).rev() {
                    let followed = at_risk;
                    at_risk += tied.iter().map(risk).sum::<f64>();
                    steps.push(match tied[0].is_censored && followed > 0.0 {
                        // The product-limit estimate moves more with a censoring than Breslow's.
                        true if self.width == 0 => (later / followed, tied.len() as f64 / at_risk),
                        true => (later / at_risk, tied.len() as f64 / at_risk),
                        false => (0.0, 0.0),
                    });
                    later += tied
                        .iter()
                        .map(|s| influence[s.patient] * risk(s))
                        .sum::<f64>();
                }
                let mut expected = 0.0;
                for (tied, (mean, hazard)) in ties(subjects).zip(steps.into_iter().rev()) {
                    expected += mean * hazard;
                    for subject in tied {
                        influence[subject.patient] += mean - expected * risk(subject);
                    }
                }
            }
        });
    }

    fn x(&self, subject: &Subject) -> &[f64] {
        &self.x[subject.patient * self.width..][..self.width]
    }

    /// Newton's method, with each step halved until the likelihood rises.
    fn coefficients(&self, counts: &[f64]) -> Vec<f64> {
        let mut beta = self.beta.clone();
        if self.width == 0 {
            return beta;
        }
        let mut here = self.likelihood(&beta, counts);
        for _ in 0..MOST_STEPS {
            let step = &here.newton_step();
            if dot(step, &here.score) < CONVERGED {
                break;
            }
            let moved = |halvings: i32| {
                let mut moved = beta.clone();
                add_scaled(&mut moved, 0.5_f64.powi(halvings), step);
                (self.likelihood(&moved, counts), moved)
            };
            let rises = |there: &Likelihood| there.value.is_finite() && there.value > here.value;
            match (0..30).map(moved).find(|(there, _)| rises(there)) {
                Some(better) => (here, beta) = better,
                None => break,
            }
        }
        beta
    }

    /// Ties are handled as Breslow does.
    fn likelihood(&self, beta: &[f64], counts: &[f64]) -> Likelihood {
        let width = self.width;
        let diagonal = (0..width * width).map(|place| f64::from(place % (width + 1) == 0));
        let mut all = Likelihood {
            value: -0.5 * RIDGE * dot(beta, beta),
            score: beta.iter().map(|beta| -RIDGE * beta).collect(),
            information: diagonal.map(|one| RIDGE * one).collect(),
        };
        for subjects in &self.strata {
            // The sums over those at risk of their risk, times 1, x and x·xᵀ.
            let (mut total, mut first, mut second) =
                (0.0, vec![0.0; width], vec![0.0; width * width]);
            for tied in ties(subjects).rev() {
                for subject in tied {
                    let (x, count) = (self.x(subject), counts[subject.patient]);
                    let risk = count * dot(x, beta).exp();
                    total += risk;
                    add_scaled(&mut first, risk, x);
                    add_outer(&mut second, risk, x);
                    if subject.is_censored {
                        all.value += count * dot(x, beta);
                        add_scaled(&mut all.score, count, x);
                    }
                }
                let censored = censorings(tied, counts);
                if censored > 0.0 {
                    all.value -= censored * f64::ln(total);
                    add_scaled(&mut all.score, -censored / total, &first);
                    add_scaled(&mut all.information, censored / total, &second);
                    add_outer(&mut all.information, -censored / (total * total), &first);
                }
            }
        }
        all
    }
}

/// The runs of subjects who leave together and for the same reason.
fn ties(subjects: &[Subject]) -> impl DoubleEndedIterator<Item = &[Subject]> {
    subjects.chunk_by(|a, b| (a.time, a.is_censored) == (b.time, b.is_censored))
}

fn censorings(tied: &[Subject], counts: &[f64]) -> f64 {
    let censored = tied.iter().filter(|subject| subject.is_censored);
    censored.map(|subject| counts[subject.patient]).sum()
}

fn add_outer(matrix: &mut [f64], factor: f64, x: &[f64]) {
    for (row, x_j) in matrix.chunks_exact_mut(x.len()).zip(x) {
        add_scaled(row, factor * x_j, x);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn subjects(cells: &[(f64, bool)]) -> Vec<Vec<Subject>> {
        let subject = |(patient, &(time, is_censored))| Subject {
            patient,
            time,
            is_censored,
        };
        vec![cells.iter().enumerate().map(subject).collect()]
    }

    #[test]
    fn an_event_comes_before_a_censoring_at_the_same_time() {
        let cells = [(1.0, true), (1.0, false), (2.0, false), (3.0, false)];
        let chances = Hazard::new(subjects(&cells), cells.len()).uncensored(&[1.0; 4]);
        for (chance, expected) in chances[1..].iter().zip([1.0, 2.0 / 3.0, 2.0 / 3.0]) {
            assert!((chance - expected).abs() < 1e-15);
        }
    }

    #[test]
    fn the_influence_on_a_weighted_share_gives_greenwoods_variance() {
        let cells = [
            (1.0, false),
            (2.0, true),
            (2.0, true),
            (3.0, false),
            (4.0, false),
            (4.0, false),
        ];
        let hazard = Hazard::new(subjects(&cells), cells.len());
        // Two patients live to the horizon of 4, after events among six and then among three.
        let (share, chances) = (5.0 / 6.0 * 2.0 / 3.0, hazard.uncensored(&[1.0; 6]));
        let own = |i: usize| f64::from(!cells[i].1) * (f64::from(i > 3) - share) / chances[i] / 6.0;
        let mut influence = [Vec::from_iter((0..6).map(own))];
        hazard.add_influence(&mut influence);
        let greenwood = share * share * (1.0 / 30.0 + 1.0 / 6.0);
        assert!((dot(&influence[0], &influence[0]) - greenwood).abs() < 1e-15);
    }

    #[test]
    fn the_coefficient_maximises_the_partial_likelihood() {
        // With r = exp(β) the likelihood is r/(2r + 1) · 1/(r + 1), which is largest at r² = ½.
        let cells = [(1.0, true), (2.0, true), (3.0, false)];
        let hazard = Hazard::new(subjects(&cells), 3).given(&[vec![1.0, 0.0, 1.0]]);
        assert!((hazard.beta[0] - 0.5 * 0.5_f64.ln()).abs() < 1e-4);
    }
}
