//! The front of two rewards, whose corners are the pieces of their sweep, merged where their totals agree.

use mdp_core::{
    ActionRange, ExchangeRate, Mdp, PairId, Piece, Reward, SolveError, Solver, StateId, Sweep,
};

use super::{AtRate, Corner, Front, Rates, RewardName, Totals};
use crate::problem::{Changes, Problem};
use crate::sweep::SURVIVAL;

/// Totals agree when they are within this share of their reward's largest.
const SAME_TOTAL: f64 = 1e-11;

pub(super) fn corners(problem: &Problem, sweep: &Sweep, rewards: &[RewardName]) -> Vec<Corner> {
    let pieces = &sweep.pieces;
    let sizes = [0, 1].map(|k| {
        pieces
            .iter()
            .map(|it| it.rewards[k].abs())
            .fold(0.0, f64::max)
    });
    let mut optimal = Optimal::new(problem, sweep);
    let mut corners: Vec<Corner> = Vec::new();
    let mut last: Option<&Piece> = None;
    for piece in pieces {
        let switches = optimal.advance(piece);
        let mut rates = Rates {
            rate_from: 0.0,
            rate_to: None,
            p_survival: piece.total(SURVIVAL),
            changes: Changes::default(),
        };
        if let Some((last, before)) = last.zip(corners.last_mut().and_then(|it| it.rates.as_mut()))
        {
            let [lost, gained] = [
                last.rewards[0] - piece.rewards[0],
                piece.rewards[1] - last.rewards[1],
            ];
            let is_same = lost <= SAME_TOTAL * sizes[0] && gained <= SAME_TOTAL * sizes[1];
            if is_same || lost <= 0.0 || gained <= 0.0 {
                before.p_survival =
                    (before.p_survival.zip(rates.p_survival)).map(|(a, b)| a.max(b));
                continue;
            }
            // Near 1, δ keeps few of a rate's digits, and the totals may keep more.
            let by_knot = piece.range.from.exchange_rate().get();
            let are_totals_finer = 100.0 * (sizes[0] / lost + sizes[1] / gained) < by_knot;
            rates.rate_from = if are_totals_finer {
                lost / gained
            } else {
                by_knot
            }
            .max(before.rate_from);
            before.rate_to = Some(rates.rate_from);
            rates.changes = optimal.describe(switches);
        }
        let middle = piece.range.middle().get();
        corners.push(Corner {
            totals: Totals::new(rewards, &piece.rewards),
            rates: Some(rates),
            weights: None,
            found_at: vec![1.0 - middle, middle],
        });
        last = Some(piece);
    }
    corners
}

/// A policy that is optimal in every state, over all of a piece that holds the rate. So at a rate of 0 the
/// second reward breaks ties.
pub(super) fn at_rate(
    problem: &Problem,
    solver: &Solver,
    [first, last]: [&Reward; 2],
    sweep: &Sweep,
    front: &Front,
    rate: ExchangeRate,
) -> Result<AtRate, SolveError> {
    let is_past = |corner: &Corner| {
        corner
            .rates
            .as_ref()
            .and_then(|it| it.rate_to)
            .is_some_and(|to| to < rate.get())
    };
    let corner = front.corners.partition_point(is_past);
    // The piece must be one of that corner's, however δ is rounded.
    let first_of = |corner: &Corner| {
        sweep
            .pieces
            .partition_point(|it| it.range.to.get() <= corner.found_at[1])
    };
    let end = front
        .corners
        .get(corner + 1)
        .map_or(sweep.pieces.len(), first_of);
    let own = &sweep.pieces[first_of(&front.corners[corner]).min(end - 1)..end];
    let piece = own
        .partition_point(|it| it.range.to < rate.delta())
        .min(own.len() - 1);
    let delta = own[piece].range.middle().get();
    let reward = Reward::weighted(problem.mdp(), &[(1.0 - delta, first), (delta, last)]);
    Ok(AtRate {
        rate,
        corner,
        totals: front.corners[corner].totals.clone(),
        policy: problem.decisions(&solver.solve(&reward)?.actions),
    })
}

/// The pairs that stop being optimal at a knot, and those that become so.
type Switches = [Vec<(StateId, PairId)>; 2];

/// Each state's optimal actions, from piece to piece.
struct Optimal<'a> {
    problem: &'a Problem<'a>,
    /// By pair, the number of its ranges that hold the current piece.
    holding: Vec<i32>,
    /// The ends of ranges that are still to come, the last first, with what each adds to `holding`.
    ends: Vec<(f64, i32, &'a ActionRange)>,
}

impl<'a> Optimal<'a> {
    fn new(problem: &'a Problem, sweep: &'a Sweep) -> Self {
        let (mut holding, mut ends) = (vec![0; problem.mdp().pair_count()], Vec::new());
        let [first, last] = [0, sweep.pieces.len() - 1].map(|i| sweep.pieces[i].range.middle());
        for own in sweep
            .ranges
            .iter()
            .filter(|it| it.range.to >= first && it.range.from <= last)
        {
            match own.range.from <= first {
                true => holding[own.pair.index()] += 1,
                false => ends.push((own.range.from.get(), 1, own)),
            }
            ends.extend((own.range.to < last).then_some((own.range.to.get().next_up(), -1, own)));
        }
        ends.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self {
            problem,
            holding,
            ends,
        }
    }

    fn advance(&mut self, piece: &Piece) -> Switches {
        let mut touched = Vec::new();
        while let Some((_, step, own)) = self.ends.pop_if(|end| end.0 <= piece.range.middle().get())
        {
            touched.push((own.state, own.pair, self.holding[own.pair.index()] > 0));
            self.holding[own.pair.index()] += step;
        }
        // The sort is stable, so each pair keeps what it was before the first of its ends.
        touched.sort_by_key(|&(_, pair, _)| pair);
        touched.dedup_by_key(|&mut (_, pair, _)| pair);
        [false, true].map(|now| {
            let changed = touched
                .iter()
                .filter(|it| it.2 != now && (self.holding[it.1.index()] > 0) == now);
            changed.map(|&(state, pair, _)| (state, pair)).collect()
        })
    }

    /// The switches that patients meet. The totals changed, so a lone state is one that they do.
    fn describe(&self, mut switches: Switches) -> Changes {
        let mut states = switches.iter().flatten().map(|(state, _)| state);
        let first = states.next();
        let starts = |state: &StateId| self.problem.start().chances()[state.index()] > 0.0;
        if states.clone().any(|state| Some(state) != first) && !states.chain(first).all(starts) {
            let reached = self.reached(self.problem.mdp());
            (switches.iter_mut())
                .for_each(|pairs| pairs.retain(|(state, _)| reached[state.index()]));
        }
        self.problem.changes(switches.each_ref().map(Vec::as_slice))
    }

    /// Whether optimal actions can lead from the start to each live state.
    fn reached(&self, mdp: &Mdp) -> Vec<bool> {
        let mut reached = Vec::from_iter(self.problem.start().chances().iter().map(|&it| it > 0.0));
        let mut waiting = Vec::from_iter(mdp.live_states().filter(|state| reached[state.index()]));
        while let Some(state) = waiting.pop() {
            let optimal = mdp
                .distinct_pairs(state)
                .filter(|pair| self.holding[pair.index()] > 0);
            for next in optimal
                .flat_map(|pair| mdp.transitions(pair))
                .map(|it| it.next)
            {
                if let Some(is_reached @ false) = reached.get_mut(next.index()) {
                    *is_reached = true;
                    waiting.push(next);
                }
            }
        }
        reached
    }
}
