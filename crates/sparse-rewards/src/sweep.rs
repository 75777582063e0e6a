//! The whole line between two rewards, with the designs placed on it.

use std::num::NonZeroUsize;

use mdp_core::{
    Delta, Discount, Mdp, Outcome, Piece, Progress, Range, Reward, Solution, Solver, Sweep, Total,
};
use serde::Serialize;

use crate::named_reward::{NamedReward, Payments, transitions};
use crate::optimal::solve_each;
use crate::problem::Problem;
use crate::{DesignName, Error, Model, SAME_SURVIVAL, Settings, StartSource};

/// The name of the total that is the chance of survival.
pub(crate) const SURVIVAL: &str = "p_survival";

/// The highest chance of survival from the start among the optimal policies of a piece.
/// It is 0 in a model that has no survival.
pub fn survival(piece: &Piece) -> f64 {
    piece.total(SURVIVAL).unwrap_or_default()
}

/// A design beside a sweep.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DesignMark {
    /// The design's name.
    pub name: DesignName,
    /// The δ whose reward, times a positive number, is this design's. `None` if there is none.
    pub delta: Option<Delta>,
    /// The chance of survival of the design's reported policy. `None` if it cannot be solved,
    /// which does not keep a sweep between two other rewards from having an answer.
    pub p_survival: Option<f64>,
}

/// The trade-offs that save the most patients.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MostSurvival {
    /// Their chance of survival.
    pub p_survival: f64,
    /// Where they lie. An end, δ = 0 or 1, is a range of its own if it beats every δ inside.
    pub ranges: Vec<Range>,
}

/// The answer for every mixture of two named rewards.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RewardSweep {
    /// The names of the rewards at δ = 0 and δ = 1, each after any minus.
    pub rewards: [String; 2],
    /// γ.
    pub gamma: Discount,
    /// The most transitions in a stay, if they are limited. The knots are then those of every step, and the
    /// actions' ranges those of the first.
    pub horizon: Option<NonZeroUsize>,
    /// Whether survival means being alive at the horizon, since the model has no state for it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub alive_at_horizon: bool,
    /// The number of live states.
    pub states: usize,
    /// The number of state-action pairs that the model has, but does not allow.
    pub forbidden_pairs: usize,
    /// Where patients start.
    pub start: StartSource,
    /// The number of states whose optimal actions change at a knot.
    pub states_that_change: usize,
    /// The δ that save the most patients. There are none where neither the model nor a reward speaks of
    /// survival.
    pub best: Option<MostSurvival>,
    /// Each design's place and survival, where there is a `best`.
    pub designs: Vec<DesignMark>,
    /// The knots, the pieces and each action's ranges.
    #[serde(flatten)]
    pub sweep: Sweep,
}

impl RewardSweep {
    /// Drops the ranges of the later steps of a horizon.
    pub(crate) fn keep_first_decision(&mut self) {
        self.sweep
            .ranges
            .retain(|own| own.state.index() < self.states);
        self.states_that_change = self.sweep.changing_states().count();
    }
}

/// Sweeps between two rewards. Each name is that of a design, of a reward column, or `steps`, which
/// is −1 for each transition. Letter case does not matter, and a minus negates a column.
///
/// # Errors
/// When a name is unknown, the horizon is too long, or [`Solver::sweep`] refuses.
pub fn sweep(
    model: &Model,
    names: [&str; 2],
    settings: &Settings,
    progress: &Progress,
) -> Result<RewardSweep, Error> {
    let problem = Problem::new(model, NamedReward::find(model, &names, settings)?, settings)?;
    let mut sweep = sweep_problem(model, &problem, settings, progress)?;
    sweep.keep_first_decision();
    Ok(sweep)
}

/// The sweep of a problem's two rewards, with the ranges of all its states.
pub(crate) fn sweep_problem(
    model: &Model,
    problem: &Problem,
    settings: &Settings,
    progress: &Progress,
) -> Result<RewardSweep, Error> {
    let (mdp, ends) = (problem.mdp(), [0, 1].map(|k| &problem.named[k]));
    let has_survival = mdp.has(Outcome::Survival) || ends.iter().any(|end| end.is_design);
    let totals = Vec::from_iter(has_survival.then(|| Total {
        name: SURVIVAL.into(),
        reward: Reward::terminal(mdp, 1.0, 0.0),
        discount: Discount::NONE,
    }));
    let (solver, rewards) = (
        Solver::new(mdp, settings.discount, progress),
        problem.rewards(),
    );
    let mut sweep = solver.sweep([&rewards[0], &rewards[1]], &totals, problem.start())?;
    // Rounding can carry a chance past its bounds.
    for (_, chance) in sweep.pieces.iter_mut().flat_map(|piece| &mut piece.totals) {
        *chance = chance.clamp(0.0, 1.0);
    }
    let designs = match has_survival {
        true => marks(model, ends, settings, progress)?,
        false => Vec::new(),
    };
    Ok(RewardSweep {
        rewards: ends.map(NamedReward::signed_name),
        gamma: settings.discount,
        horizon: settings.horizon,
        alive_at_horizon: settings.horizon.is_some() && model.mdp.survives_the_cut(),
        states: model.mdp.live_count(),
        forbidden_pairs: model.forbidden_pairs(),
        start: model.start_source.clone(),
        states_that_change: sweep.changing_states().count(),
        best: has_survival.then(|| most_survival(&sweep, &designs)),
        designs,
        sweep,
    })
}

fn marks(
    model: &Model,
    ends: [&NamedReward; 2],
    settings: &Settings,
    progress: &Progress,
) -> Result<Vec<DesignMark>, Error> {
    let designs = NamedReward::designs(&model.mdp, model.own_kind, settings)?;
    let mark = |(design, solved): (&NamedReward, Result<Solution, Error>)| {
        let solution = match solved {
            Err(error) if error.is_stopped() => return Err(error),
            solved => solved.ok(),
        };
        Ok(DesignMark {
            name: design.design(),
            delta: place(&model.mdp, design, ends, settings.horizon.is_some()),
            p_survival: solution.map(|it| model.start.mean(&it.fate.survival).min(1.0)),
        })
    };
    let solved = solve_each(model, &designs, settings, progress);
    designs.iter().zip(solved).map(mark).collect()
}

/// Solves the reward that lies at one δ of a [`sweep`].
///
/// # Errors
/// When a name is unknown, the settings have a horizon, or the values are not finite or cannot be
/// proved.
pub fn solve_mixture(
    model: &Model,
    names: [&str; 2],
    delta: Delta,
    settings: &Settings,
    progress: &Progress,
) -> Result<Solution, Error> {
    if settings.horizon.is_some() {
        return Err(Error::SweepHorizon);
    }
    let mdp = &model.mdp;
    let ends = NamedReward::find(model, &names, settings)?;
    let mixture = Reward::new(mdp, |_, step| {
        delta.mix(ends[0].pays(step), ends[1].pays(step))
    });
    let solution = Solver::new(mdp, settings.discount, progress).solve(&mixture);
    solution.map_err(Error::solving(format!("the reward at δ = {}", delta.get())))
}

/// What the reward of this name pays, which is any that a [`sweep`] takes.
///
/// # Errors
/// When the name is unknown or negated, or the settings are not usable.
pub fn payments(model: &Model, name: &str, settings: &Settings) -> Result<Payments, Error> {
    let reward = NamedReward::find(model, &[name], settings)?.remove(0);
    match reward.is_negated {
        true => Err(Error::NegatedPayments(reward.name)),
        false => Ok(reward.payments()),
    }
}

/// The δ at which `design = a·r0 + b·r1` on every transition, for `a, b ≥ 0` that are not both 0.
fn place(
    mdp: &Mdp,
    design: &NamedReward,
    ends: [&NamedReward; 2],
    has_horizon: bool,
) -> Option<Delta> {
    let pays = || {
        let lasts = [false, true].into_iter().take(1 + usize::from(has_horizon));
        lasts.flat_map(|is_last| {
            transitions(mdp).map(move |(_, _, transition)| {
                [design, ends[0], ends[1]].map(|reward| reward.pays_at(transition, is_last))
            })
        })
    };
    // One transition that pays, and the one least like it, decide a and b. The rest must agree.
    let [d, x, y] = pays().find(|pay| pay[0] != 0.0)?;
    let determinant = |other: &[f64; 3]| x * other[2] - y * other[1];
    let other = pays().max_by(|p, q| determinant(p).abs().total_cmp(&determinant(q).abs()))?;
    let between = (
        (d * other[2] - y * other[0]) / determinant(&other),
        (x * other[0] - d * other[1]) / determinant(&other),
    );
    let fits = |&(a, b): &(f64, f64)| {
        let agrees = |[d, x, y]: [f64; 3]| {
            (a * x + b * y - d).abs() <= 1e-12 * ((a * x).abs() + (b * y).abs())
        };
        a >= 0.0 && b >= 0.0 && (a + b).is_finite() && pays().all(agrees)
    };
    let (a, b) = [(d / x, 0.0), (0.0, d / y), between]
        .into_iter()
        .find(fits)?;
    Some(Delta::clamped(b / (a + b)))
}

fn most_survival(sweep: &Sweep, marks: &[DesignMark]) -> MostSurvival {
    let p_survival = sweep.pieces.iter().map(survival).fold(0.0, f64::max);
    // A design at an end or on a knot has more optimal policies to pick from than the δ around it.
    let points = marks
        .iter()
        .filter_map(|mark| Some((mark.delta?, mark.p_survival?)));
    let best_point = points.reduce(|best, other| if other.1 > best.1 { other } else { best });
    if let Some((delta, p_survival)) =
        best_point.filter(|&(_, chance)| chance > p_survival + SAME_SURVIVAL)
    {
        return MostSurvival {
            p_survival,
            ranges: vec![Range {
                from: delta,
                to: delta,
            }],
        };
    }
    let mut ranges: Vec<Range> = Vec::new();
    for piece in sweep
        .pieces
        .iter()
        .filter(|piece| survival(piece) >= p_survival - 1e-12)
    {
        match ranges.last_mut() {
            Some(last) if piece.range.from == last.to => last.to = piece.range.to,
            _ => ranges.push(piece.range),
        }
    }
    MostSurvival { p_survival, ranges }
}
