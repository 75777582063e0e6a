//! From knot to knot along γ.

use mdp_core::{Mdp, Progress, Reward, SolveError, Start, Transition};

use super::polynomial::{Rise, first_rise, value};
use super::series::{Choices, MAX_DEGREE, Series, solver_at};
use super::{DiscountError, DiscountPiece, EveryDiscount};

/// The most transitions that a walk may cover, summed over its solves. They take some minutes.
pub(super) const MAX_WORK: usize = 20_000_000_000;

/// An action ties with the best while its advantage is within this share of the sizes of its terms.
const TIE: f64 = 1e-11;

/// Knots this close together are one.
const SAME_KNOT: f64 = 1e-10;

/// The walk stays this far from 0, where most values vanish, and from 1, where they can be infinite.
const MARGIN: f64 = 1e-9;

/// The most rounds of policy iteration at one knot.
const MAX_ROUNDS: usize = 1000;

/// As far as one series of one policy goes.
struct Stride {
    length: f64,
    /// The choices that become better than the policy's at its end.
    switches: Vec<usize>,
    /// Whether each choice is clearly worse than the policy's somewhere.
    is_worse: Vec<bool>,
    /// The policy's values at its end, which are also those of the next policy there.
    values: Vec<f64>,
    solves: usize,
}

pub(super) fn walk(
    mdp: &Mdp,
    pay: &dyn Fn(Transition) -> f64,
    [from, to]: [f64; 2],
    start: &Start,
    progress: &Progress,
) -> Result<EveryDiscount, DiscountError> {
    let choices = Choices::new(mdp, pay);
    let [first, end] = [from, to].map(|gamma| gamma.clamp(MARGIN, 1.0 - MARGIN));
    let at = |gamma: f64| move |cause| DiscountError::Solve { gamma, cause };
    let (mut policy, is_optimal) =
        first_policy(&choices, pay, first, progress).map_err(at(first))?;
    let mut pieces = Pieces::new(&choices, start, progress, from);
    if first == end {
        pieces.is_optimal = is_optimal;
    }
    let (mut gamma, mut work, mut rounds) = (first, 0, 0);
    let mut values = Vec::new();
    while gamma < end {
        let done = (1e6 * (gamma - first) / (end - first)) as usize;
        let going_on = progress.advance("solving every γ", done, 1_000_000);
        going_on.map_err(|stopped| at(gamma)(stopped.into()))?;
        // Within this width the series converges, and its terms stay of one size.
        let width = (end - gamma).min((1.0 - gamma) / 2.0).min(gamma);
        let stride = stride(&choices, &policy, [gamma, width], &values, progress);
        let stride = stride.map_err(at(gamma))?;
        values = stride.values;
        let is_real = stride.length > SAME_KNOT || stride.switches.is_empty();
        if is_real {
            pieces.rule_out(&stride.is_worse);
        }
        gamma += stride.length;
        // An action that has tied all along takes over without a change in the optimal actions.
        if stride
            .switches
            .iter()
            .any(|&choice| !pieces.is_optimal[choice])
        {
            pieces.close(gamma).map_err(at(gamma))?;
        }
        for &choice in &stride.switches {
            policy[choices.list[choice].state.index()] = choice;
        }
        rounds = if stride.length > f64::EPSILON * gamma {
            0
        } else {
            rounds + 1
        };
        work += stride.solves * mdp.stored_transitions();
        if rounds > MAX_ROUNDS {
            return Err(DiscountError::Unsettled(gamma));
        } else if work > MAX_WORK {
            return Err(DiscountError::TooLarge(gamma));
        }
    }
    pieces.finish(to).map_err(at(end))
}

/// An optimal choice for each state, and whether each choice is optimal.
fn first_policy(
    choices: &Choices,
    pay: &dyn Fn(Transition) -> f64,
    gamma: f64,
    progress: &Progress,
) -> Result<(Vec<usize>, Vec<bool>), SolveError> {
    let reward = Reward::new(choices.mdp, |_, transition| pay(transition));
    let solution = solver_at(choices.mdp, gamma, progress).solve(&reward)?;
    let is_optimal = Vec::from_iter(
        choices
            .list
            .iter()
            .map(|it| solution.optimal[it.pair.index()]),
    );
    let first = |own: &std::ops::Range<usize>| own.clone().find(|&choice| is_optimal[choice]);
    let policy = choices
        .by_state
        .iter()
        .map(|own| first(own).unwrap_or(own.start));
    Ok((policy.collect(), is_optimal))
}

/// Follows a policy from `gamma` until another is better, or its series is no longer proved.
fn stride(
    choices: &Choices,
    policy: &[usize],
    [gamma, width]: [f64; 2],
    guess: &[f64],
    progress: &Progress,
) -> Result<Stride, SolveError> {
    let chain = choices.restricted(policy.iter().copied());
    let mut series = Series::new(choices, policy, &chain, [gamma, width], guess, progress)?;
    let all = 0..choices.list.len();
    let earliest = |series: &Series, end: f64| {
        all.clone().fold(None::<Rise>, |first, choice| {
            let (level, end) = (
                TIE * series.magnitudes[choice],
                first.map_or(end, |it| it.clear),
            );
            first_rise(series.advantage(choice), level, end).or(first)
        })
    };
    // The tangents tell about how far the next knot is, and so how many digits the other terms need.
    let foreseen = earliest(&series, 1.0).map_or(1.0, |rise| 2.0 * rise.clear);
    let farthest = foreseen.clamp(series.likely_reach(1), 1.0);
    let (rise, likely) = loop {
        series.extend(farthest)?;
        let likely = series.likely_reach(0).min(farthest);
        let first = earliest(&series, likely);
        if first.is_some() || likely == farthest || series.degree == MAX_DEGREE {
            break (first, likely);
        }
    };
    let proved = series.proved_reach(rise.map_or(likely, |rise| rise.clear))?;
    let rise = rise.filter(|rise| rise.clear <= proved);
    let reach = rise.map_or(proved, |rise| rise.root);

    let share =
        |choice: usize, x: f64| value(series.advantage(choice), x) / series.magnitudes[choice];
    let switch = |own: &std::ops::Range<usize>| {
        let Rise { root, clear } = rise?;
        let rises =
            |&choice: &usize| share(choice, clear) > TIE / 2.0 && share(choice, root) >= -TIE;
        let gain = |choice: &usize| value(series.advantage(*choice), clear);
        own.clone()
            .filter(rises)
            .max_by(|a, b| gain(a).total_cmp(&gain(b)))
    };
    // An advantage that is 0 up to the knot is 0 beyond it too, so all of the series' reach tells.
    let places = [0.0, reach / 2.0, reach, likely];
    Ok(Stride {
        length: width * reach,
        switches: choices.by_state.iter().filter_map(switch).collect(),
        is_worse: all
            .map(|choice| places.iter().any(|&x| share(choice, x) < -TIE))
            .collect(),
        values: series.values_at(reach),
        solves: series.degree + 2,
    })
}

/// The pieces so far, and the one that is open.
struct Pieces<'a> {
    choices: &'a Choices<'a>,
    start: &'a Start,
    progress: &'a Progress,
    closed: Vec<DiscountPiece>,
    /// By choice, in the last piece that was closed.
    was_optimal: Vec<bool>,
    from: f64,
    /// By choice, throughout the open piece so far.
    is_optimal: Vec<bool>,
    /// Whether the open piece has been followed for more than a knot's width.
    has_begun: bool,
}

impl<'a> Pieces<'a> {
    fn new(choices: &'a Choices, start: &'a Start, progress: &'a Progress, from: f64) -> Self {
        Self {
            choices,
            start,
            progress,
            closed: Vec::new(),
            was_optimal: Vec::new(),
            from,
            is_optimal: vec![true; choices.list.len()],
            has_begun: false,
        }
    }

    fn rule_out(&mut self, is_worse: &[bool]) {
        (self.is_optimal.iter_mut().zip(is_worse)).for_each(|(is, is_worse)| *is &= !is_worse);
        self.has_begun = true;
    }

    fn close(&mut self, to: f64) -> Result<(), SolveError> {
        let list = &self.choices.list;
        let optimal = std::mem::replace(&mut self.is_optimal, vec![true; list.len()]);
        let from = std::mem::replace(&mut self.from, to);
        self.has_begun = false;
        if let Some(last) = self
            .closed
            .last_mut()
            .filter(|_| optimal == self.was_optimal)
        {
            last.to = to;
            return Ok(());
        }
        let changed = |now: bool| {
            let both = list.iter().zip(optimal.iter().zip(&self.was_optimal));
            let changed = both.filter(|&(_, (&is, &was))| is == now && was != now);
            changed
                .map(|(choice, _)| (choice.state, choice.pair))
                .collect()
        };
        let kept = self
            .choices
            .restricted((0..list.len()).filter(|&choice| optimal[choice]));
        let survival = Reward::terminal(&kept, 1.0, 0.0);
        let best = solver_at(&kept, 1.0, self.progress).optimum(&survival)?;
        self.closed.push(DiscountPiece {
            from,
            to,
            p_survival: self.start.mean(&best.values).clamp(0.0, 1.0),
            gained: changed(true),
            lost: changed(false),
        });
        self.was_optimal = optimal;
        Ok(())
    }

    fn finish(mut self, to: f64) -> Result<EveryDiscount, SolveError> {
        match self.closed.last_mut() {
            Some(last) if !self.has_begun => last.to = to,
            _ => self.close(to)?,
        }
        let optimal = self.choices.list.iter().zip(&self.was_optimal);
        Ok(EveryDiscount {
            last_optimal: optimal
                .filter(|(_, is)| **is)
                .map(|(it, _)| it.pair)
                .collect(),
            pieces: self.closed,
        })
    }
}
