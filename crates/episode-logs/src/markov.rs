//! A test of the Markov property: does the past predict the future, beyond the state and action?
//!
//! Let `V` be the chance of survival in the model of the clinicians. For each row but a stay's first,
//! let `e` be `V` of the next state, and let `x` hold three facts about the past: `V` of the previous
//! state, `log(1 + step)`, and whether the state is unchanged. Both are centred within each
//! state-action pair. If the states are Markov, `x·e` has mean 0. With `u` its sum over one patient's
//! rows, the score statistic `(Σu)ᵀ (Σu·uᵀ)⁻¹ (Σu)` is then χ².

use foldhash::HashMap;
use mdp_core::{Chain, NameIndex, Progress};
use serde::Serialize;
use sparse_rewards::Model;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::Error;
use crate::log::Log;
use crate::tally::{Next, edges};

/// The states fail the test at a p-value under this.
pub const MARKOV_LEVEL: f64 = 0.01;

/// The result of the test of a log's states.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MarkovTest {
    /// The score statistic.
    pub statistic: f64,
    /// Its degrees of freedom: 3, or fewer if some fact about the past does not vary.
    pub df: usize,
    /// The chance of a statistic this large if the states are Markov.
    pub p: f64,
}

impl MarkovTest {
    /// Whether the log leaves the Markov property standing, which is no proof of it. A test with no
    /// degree of freedom is not made, as when every stay has one step.
    pub fn verdict(&self) -> Option<bool> {
        (self.df > 0).then_some(self.p >= MARKOV_LEVEL)
    }

    /// Whether the test was made, and rejects the Markov property.
    pub fn fails(&self) -> bool {
        self.verdict() == Some(false)
    }

    /// Tests the states of `log`, whose estimated model is `model`.
    pub(crate) fn new(log: &Log, model: &Model, progress: &Progress) -> Result<Self, Error> {
        let _span = tracing::info_span!("markov").entered();
        let survival = clinicians_survival(log, model, progress)?;
        let stays = log.stays_by_patient();
        let rows = || stays.iter().flat_map(|&stay| rows(log, stay, &survival));
        let mut pairs: HashMap<(u32, u32), PairSums> = HashMap::default();
        for row in rows() {
            pairs.entry(row.pair).or_default().add(&row);
        }
        let mut scores = [(); 3].map(|()| vec![0.0; log.patient_count()]);
        for row in rows() {
            let pair = &pairs[&row.pair];
            let surprise = pair.residual(row.next);
            for ((by_patient, fact), sum) in scores.iter_mut().zip(row.past).zip(pair.past) {
                by_patient[row.patient] += (fact - sum / pair.rows) * surprise;
            }
        }
        let (statistic, df) = score_statistic(scores);
        let p = ChiSquared::new(df as f64).map_or(1.0, |null| null.sf(statistic));
        Ok(Self { statistic, df, p })
    }
}

/// `V` by the log's state, where the model has that state.
fn clinicians_survival(
    log: &Log,
    model: &Model,
    progress: &Progress,
) -> Result<Vec<Option<f64>>, Error> {
    let logged = model
        .logged
        .as_ref()
        .expect("a log's model has its clinicians");
    let survival = Chain::new(&model.mdp, logged, progress).fate()?.survival;
    let known: NameIndex = model.mdp.state_names().iter().collect();
    let of_state = |name| Some(survival[known.find(name)? as usize]);
    Ok(log.states().iter().map(of_state).collect())
}

#[derive(Clone, Copy)]
enum Future {
    Outcome(f64),
    Live(f64),
    /// The stay went on, to a state that is not known.
    Censored,
}

struct Row {
    patient: usize,
    pair: (u32, u32),
    past: [f64; 3],
    next: Future,
}

fn rows<'a>(log: &'a Log, stay: usize, survival: &'a [Option<f64>]) -> impl Iterator<Item = Row> {
    let with_previous = edges(log, stay).zip(edges(log, stay).skip(1));
    (1_u32..)
        .zip(with_previous)
        .map(move |(step, (previous, edge))| Row {
            patient: log.patient(stay),
            pair: (edge.state, edge.action),
            past: [
                survival[previous.state as usize].unwrap_or_default(),
                f64::from(step).ln_1p(),
                f64::from(previous.state == edge.state),
            ],
            next: match edge.next {
                Next::Survival => Future::Outcome(1.0),
                Next::Death => Future::Outcome(0.0),
                Next::State(next) => survival[next as usize].map_or(Future::Censored, Future::Live),
                Next::SomeLiveState => Future::Censored,
            },
        })
}

#[derive(Default)]
struct PairSums {
    rows: f64,
    past: [f64; 3],
    /// The number of rows that reached an outcome, and the sum of their `V`.
    ended: (f64, f64),
    /// The same for those that reached a known live state.
    live: (f64, f64),
}

impl PairSums {
    fn add(&mut self, row: &Row) {
        self.rows += 1.0;
        self.past = std::array::from_fn(|i| self.past[i] + row.past[i]);
        match row.next {
            Future::Outcome(value) => self.ended = (self.ended.0 + 1.0, self.ended.1 + value),
            Future::Live(value) => self.live = (self.live.0 + 1.0, self.live.1 + value),
            Future::Censored => {}
        }
    }

    /// A censored row counts as the pair's mean live successor. Leaving it out would make exits look
    /// more likely at the step where stays are cut.
    fn residual(&self, next: Future) -> f64 {
        let (rows, sum) = if self.live.0 > 0.0 {
            self.live
        } else {
            self.ended
        };
        let if_live = sum / rows.max(1.0);
        let mean = (self.ended.1 + (self.rows - self.ended.0) * if_live) / self.rows;
        match next {
            Future::Outcome(value) | Future::Live(value) => value - mean,
            Future::Censored => if_live - mean,
        }
    }
}

/// The statistic and its rank. It is the squared length of the projection of a vector of ones on the
/// three columns of scores, which Gram–Schmidt gives while it drops a column that adds nothing.
fn score_statistic(columns: [Vec<f64>; 3]) -> (f64, usize) {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for mut column in columns {
        for unit in &basis {
            let along = dot(&column, unit);
            column
                .iter_mut()
                .zip(unit)
                .for_each(|(x, unit)| *x -= along * unit);
        }
        // Facts and chances are of order 1, so a column this short is rounding error.
        let length = dot(&column, &column).sqrt();
        if length > 1e-6 {
            basis.push(column.iter().map(|x| x / length).collect());
        }
    }
    let squares = basis.iter().map(|unit| unit.iter().sum::<f64>().powi(2));
    (squares.fold(0.0, |sum, square| sum + square), basis.len())
}
