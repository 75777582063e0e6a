//! A simulated intensive care table: vital signs, laboratory values and doses for each step.
//!
//! Behind it lies an invented model with nine states, three grades of shock by three of kidney injury,
//! and nine actions, three levels of fluids by three of vasopressor. The clinicians choose by the grade
//! of shock. A table shows only noisy measurements of both, so the model is its known truth.

use mdp_core::{Mdp, MdpBuilder, Outcome, Policy, RowSums, Start, StateId};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;

use crate::Error;

const GRADES: [&str; 3] = ["no", "mild", "severe"];
const LEVELS: [&str; 3] = ["none", "low", "high"];

/// The chances of each grade on admission, for shock and for kidney injury.
const ON_ADMISSION: [[f64; 3]; 2] = [[0.3, 0.4, 0.3], [0.5, 0.3, 0.2]];
/// By grade of shock, the clinicians' chances of each level of fluids, and of vasopressor.
const CLINICIANS: [[[f64; 3]; 2]; 3] = [
    [[0.5, 0.35, 0.15], [0.7, 0.2, 0.1]],
    [[0.3, 0.4, 0.3], [0.5, 0.3, 0.2]],
    [[0.2, 0.35, 0.45], [0.3, 0.35, 0.35]],
];
/// The median dose at each level, of fluids and of vasopressor.
const MEDIAN_DOSES: [[f64; 3]; 2] = [[0.0, 250.0, 900.0], [0.0, 0.06, 0.3]];

/// The most stays that may be drawn.
const MOST_STAYS: usize = 1_000_000;

/// The truth behind a simulated table.
#[derive(Debug, Clone)]
pub struct Icu {
    /// The model. Every state offers every action.
    pub mdp: Mdp,
    /// Where patients start.
    pub start: Start,
    /// What the clinicians do.
    pub clinicians: Policy,
}

/// One step of one stay.
#[derive(Debug, Clone, PartialEq)]
pub struct IcuRow {
    /// The stay, from 1.
    pub stay: usize,
    /// The step, from 1.
    pub step: usize,
    /// As in [`Icu::FEATURES`]. A laboratory value is NaN where it was not measured.
    pub features: [f64; 5],
    /// As in [`Icu::DOSES`]. NaN is none.
    pub doses: [f64; 2],
    /// In a stay's last row, how it ended.
    pub outcome: Option<Outcome>,
    /// The true state.
    pub state: StateId,
    /// The true action's position in the model.
    pub action: usize,
}

impl Icu {
    /// The names of the features. Age affects nothing.
    pub const FEATURES: [&str; 5] = ["pressure", "lactate", "creatinine", "urine", "age"];
    /// The names of the doses.
    pub const DOSES: [&str; 2] = ["fluids", "vasopressor"];

    /// Builds the model.
    ///
    /// # Errors
    /// Never, unless the model's own constants are wrong.
    pub fn new() -> Result<Self, Error> {
        let mut builder = MdpBuilder::new();
        let states: Vec<_> = pairs()
            .map(|[shock, injury]| {
                builder.state(&format!(
                    "{} shock, {} kidney injury",
                    GRADES[shock], GRADES[injury]
                ))
            })
            .collect();
        let ends = [Outcome::Survival, Outcome::Death].map(|end| builder.outcome(end.name(), end));
        for (state, &from) in pairs().zip(&states) {
            for [fluids, vasopressor] in pairs() {
                let action = builder.action(&format!(
                    "fluids {}, vasopressor {}",
                    LEVELS[fluids], LEVELS[vasopressor]
                ));
                let (ending, [shock, injury]) = course(state, [fluids, vasopressor]);
                for (end, chance) in ends.into_iter().zip(ending) {
                    builder.transition(from, action, end, chance);
                }
                for (next, &to) in pairs().zip(&states) {
                    builder.transition(
                        from,
                        action,
                        to,
                        (1.0 - ending[0] - ending[1]) * shock[next[0]] * injury[next[1]],
                    );
                }
            }
        }
        let mdp = builder.build(RowSums::Check)?;
        let jointly =
            |[first, second]: [[f64; 3]; 2]| pairs().map(move |[a, b]| first[a] * second[b]);
        let chances = pairs()
            .flat_map(|[shock, _]| jointly(CLINICIANS[shock]))
            .collect();
        Ok(Self {
            start: Start::new(
                &mdp,
                mdp.live_states().zip(jointly(ON_ADMISSION)),
                RowSums::Check,
            )?,
            clinicians: Policy::new(&mdp, chances, RowSums::Check)?,
            mdp,
        })
    }

    /// Draws whole stays under the clinicians.
    ///
    /// # Errors
    /// When `stays` is 0 or over a million.
    pub fn draw(&self, stays: usize, seed: u64) -> Result<Vec<IcuRow>, Error> {
        Error::unless(
            (1..=MOST_STAYS).contains(&stays),
            "number of stays",
            stays as f64,
            "from 1 to 1,000,000",
        )?;
        let (mdp, mut rng, mut rows) = (&self.mdp, Pcg64::seed_from_u64(seed), Vec::new());
        for stay in 1..=stays {
            let mut state = pick(
                mdp.live_states().zip(self.start.chances().iter().copied()),
                &mut rng,
            );
            let (age, mut before) = (f64::from(rng.random_range(25..90_u8)), [None; 2]);
            for step in 1.. {
                let pair = pick(
                    mdp.pairs(state)
                        .map(|pair| (pair, self.clinicians.probability(pair))),
                    &mut rng,
                );
                let next = pick(
                    mdp.transitions(pair).map(|to| (to.next, to.probability)),
                    &mut rng,
                );
                let (grades, action) = (
                    [state.index() / 3, state.index() % 3],
                    mdp.action_index(pair),
                );
                let [pressure, lactate, creatinine, urine] = measure(grades, before, &mut rng);
                let dose = |(medians, level): ([f64; 3], usize)| match level {
                    0 => f64::NAN,
                    _ => log_normal(medians[level], 0.3, &mut rng),
                };
                rows.push(IcuRow {
                    stay,
                    step,
                    features: [pressure, lactate, creatinine, urine, age],
                    doses: [(MEDIAN_DOSES[0], action / 3), (MEDIAN_DOSES[1], action % 3)].map(dose),
                    outcome: mdp.outcome(next),
                    state,
                    action,
                });
                if mdp.outcome(next).is_some() {
                    break;
                }
                (state, before) = (next, grades.map(Some));
            }
        }
        Ok(rows)
    }
}

/// Each two numbers below 3, with the second varying fastest.
fn pairs() -> impl Iterator<Item = [usize; 2]> {
    (0..9).map(|both| [both / 3, both % 3])
}

/// The chances of discharge and of death, and otherwise those of each next grade of shock and of injury.
/// Both treatments relieve shock. The vasopressor harms the kidneys and those without shock.
fn course(grades: [usize; 2], levels: [usize; 2]) -> ([f64; 2], [[f64; 3]; 2]) {
    let ([shock, injury], [fluids, vasopressor]) = (
        grades.map(|grade| grade as f64),
        levels.map(|level| level as f64),
    );
    let is_stable = f64::from(grades[0] == 0);
    let discharge = 0.02 + is_stable * (0.2 - 0.06 * injury);
    let death = 0.003 + 0.012 * shock + 0.007 * injury + 0.008 * is_stable * vasopressor;
    let moves = |grade: usize, better: f64, worse: f64| {
        let mut chances = [0.0; 3];
        chances[grade.saturating_sub(1)] += better;
        chances[(grade + 1).min(2)] += worse;
        chances[grade] += 1.0 - better - worse;
        chances
    };
    let next_shock = moves(
        grades[0],
        0.1 + 0.08 * fluids + 0.1 * vasopressor,
        0.12 - 0.03 * fluids,
    );
    let next_injury = moves(
        grades[1],
        0.12,
        0.04 + 0.03 * vasopressor + 0.04 * f64::from(levels[0] == 2),
    );
    ([discharge, death], [next_shock, next_injury])
}

/// Pressure, lactate, creatinine and urine. A laboratory value is measured when its grade differs from
/// the one `before`, and otherwise at three steps in ten.
fn measure(grades: [usize; 2], before: [Option<usize>; 2], rng: &mut Pcg64) -> [f64; 4] {
    let [shock, injury] = grades;
    let mut laboratory = |organ: usize, median: f64, spread: f64| {
        let is_measured = before[organ] != Some(grades[organ]) || rng.random_bool(0.3);
        if is_measured {
            log_normal(median, spread, rng)
        } else {
            f64::NAN
        }
    };
    let (lactate, creatinine) = (
        laboratory(0, [1.0, 2.2, 4.8][shock], 0.2),
        laboratory(1, [0.9, 1.7, 3.3][injury], 0.15),
    );
    [
        log_normal([85.0, 70.0, 57.0][shock], 0.06, rng),
        lactate,
        creatinine,
        log_normal([300.0, 150.0, 70.0][injury], 0.25, rng),
    ]
}

/// A draw with three significant digits, as a chart would record it.
fn log_normal(median: f64, spread: f64, rng: &mut Pcg64) -> f64 {
    let value = median * (spread * rng.sample::<f64, _>(StandardNormal)).exp();
    format!("{value:.2e}").parse().unwrap_or(value)
}

fn pick<T: Copy>(chances: impl Iterator<Item = (T, f64)>, rng: &mut Pcg64) -> T {
    let (mut left, mut last) = (rng.random::<f64>(), None);
    for (item, chance) in chances {
        (left, last) = (left - chance, Some(item));
        if left < 0.0 {
            break;
        }
    }
    last.expect("a distribution has a value")
}
