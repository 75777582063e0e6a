//! The solvers on seeded grids, groups and ageing models, against policy iteration with dense
//! elimination. These models are large enough for the methods that small ones never reach.

use envs::{Ageing, Grid, Groups};
use mdp_core::{
    Chain, Delta, Discount, KNOT_TOLERANCE, Mdp, Outcome, PairId, Piece, Progress, Reward, Solver,
    Start, StateId, Sweep, Total,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// What survival, death and any other step pay.
type Pays = [f64; 3];

/// Every policy must end, or γ be below 1.
struct Oracle<'a> {
    mdp: &'a Mdp,
    gamma: f64,
    pays: Pays,
}

impl Oracle<'_> {
    fn q(&self, pair: PairId, values: &[f64]) -> f64 {
        let worth = |next: StateId| match self.mdp.outcome(next) {
            Some(Outcome::Survival) => self.pays[0],
            Some(Outcome::Death) => self.pays[1],
            Some(Outcome::Other) => 0.0,
            None => self.pays[2] + self.gamma * values[next.index()],
        };
        let transitions = self.mdp.transitions(pair);
        transitions.map(|it| it.probability * worth(it.next)).sum()
    }

    /// Elimination without subtraction, so that tiny values keep their digits.
    fn evaluate(&self, policy: &[PairId]) -> Vec<f64> {
        let (count, zeros) = (policy.len(), vec![0.0; policy.len()]);
        let (leak, b) = (count, count + 1);
        let mut rows = vec![vec![0.0; count + 2]; count];
        for (row, &pair) in rows.iter_mut().zip(policy) {
            (row[leak], row[b]) = (1.0 - self.gamma, self.q(pair, &zeros));
            for it in self.mdp.transitions(pair) {
                row[it.next.index().min(leak)] += self.gamma * it.probability;
            }
        }
        for pivot in 0..count {
            let (row, later) = rows[pivot..].split_first_mut().unwrap();
            let total: f64 = row[pivot + 1..b].iter().sum();
            row.iter_mut().for_each(|x| *x /= total);
            for other in later.iter_mut().filter(|other| other[pivot] != 0.0) {
                let weight = other[pivot];
                let both = other.iter_mut().zip(&*row).skip(pivot + 1);
                both.for_each(|(x, y)| *x += weight * y);
            }
        }
        let mut values = zeros;
        for (state, row) in rows.iter().enumerate().rev() {
            values[state] = row[b] + (state + 1..count).map(|t| row[t] * values[t]).sum::<f64>();
        }
        values
    }

    /// The optimal values and a policy, by policy iteration from `policy`.
    fn solve(&self, mut policy: Vec<PairId>) -> (Vec<f64>, Vec<PairId>) {
        loop {
            let (values, before) = (self.evaluate(&policy), policy.clone());
            for (state, own) in self.mdp.live_states().zip(&mut policy) {
                for pair in self.mdp.pairs(state) {
                    let (q, own_q) = (self.q(pair, &values), self.q(*own, &values));
                    *own = if q > own_q + 1e-14 * own_q.abs() {
                        pair
                    } else {
                        *own
                    };
                }
            }
            if policy == before {
                return (values, policy);
            }
        }
    }
}

fn reward(mdp: &Mdp, [survival, death, step]: Pays) -> Reward {
    Reward::with_steps(mdp, survival, death, step)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    let is_near = (found - expected).abs() <= share * expected.abs();
    assert!(is_near, "{found} is not {expected}");
}

const SURVIVAL: Pays = [1.0, 0.0, 0.0];
const DEATH: Pays = [0.0, -1.0, 0.0];

fn check_solutions(mdp: &Mdp, gamma: f64) {
    let (designs, progress) = ([SURVIVAL, DEATH, [1.0, -1.0, 0.0]], Progress::default());
    let solver = Solver::new(mdp, Discount::new(gamma).unwrap(), &progress);
    let solutions = solver.solve_each(&designs.map(|pays| reward(mdp, pays)));
    for (solution, pays) in solutions.into_iter().zip(designs) {
        let solution = solution.unwrap();
        let (values, _) = Oracle { mdp, gamma, pays }.solve(solution.actions.clone());
        let [survival, death, steps] = [SURVIVAL, [0.0, 1.0, 0.0], [1.0; 3]].map(|pays| {
            Oracle {
                mdp,
                gamma: 1.0,
                pays,
            }
            .evaluate(&solution.actions)
        });
        assert!(solution.error_bound <= 1e-9);
        for (state, value) in values.into_iter().enumerate() {
            // The margin is for the oracle's own rounding.
            assert!((solution.values[state] - value).abs() <= solution.error_bound + 1e-14);
            if pays == DEATH {
                assert_near(solution.values[state], value, 1e-9);
            }
            assert_near(solution.fate.survival[state], survival[state], 1e-9);
            assert_near(solution.fate.death[state], death[state], 1e-9);
        }
        let chain = Chain::new(mdp, &solution.policy(mdp), &progress);
        let visits = chain.visits(&Start::uniform(mdp)).unwrap();
        assert_near(visits.iter().sum(), mean(&steps), 1e-9);
    }
}

#[test]
fn grids_in_three_dimensions_keep_the_digits_of_their_tiniest_values() {
    let mut rng = Pcg64::seed_from_u64(1);
    for (side, gamma) in [(9, 1.0), (9, 0.99), (6, 0.9)] {
        let (dimensions, slip) = (3, rng.random_range(0.05..0.3));
        check_solutions(
            &Grid {
                side,
                dimensions,
                slip,
            }
            .build()
            .unwrap(),
            gamma,
        );
    }
}

#[test]
fn at_no_discount_the_designs_agree_on_a_grid_where_survival_rounds_to_1() {
    let mdp = Grid {
        side: 10,
        dimensions: 3,
        slip: 0.2,
    }
    .build()
    .unwrap();
    let progress = Progress::default();
    let solver = Solver::new(&mdp, Discount::NONE, &progress);
    let [survival, death] =
        [SURVIVAL, DEATH].map(|pays| solver.solve(&reward(&mdp, pays)).unwrap());
    assert!(survival.values.contains(&1.0));
    assert_eq!(survival.optimal, death.optimal);
}

#[test]
fn chances_of_death_too_small_for_f64_still_steer_a_grid_away_from_it() {
    let side = 60;
    let mdp = Grid {
        side,
        dimensions: 2,
        slip: 0.001,
    }
    .build()
    .unwrap();
    let progress = Progress::default();
    for discount in [Discount::new(0.99).unwrap(), Discount::NONE] {
        let found = Solver::new(&mdp, discount, &progress)
            .solve(&reward(&mdp, DEATH))
            .unwrap();
        assert!(found.values.contains(&0.0));
        // Only the two moves away from death can tie, as they do by symmetry on the diagonal.
        for state in mdp.live_states() {
            assert!(
                mdp.pairs(state)
                    .filter(|pair| found.optimal[pair.index()])
                    .count()
                    <= 2
            );
        }
        let longest = found.fate.steps.iter().copied().fold(0.0, f64::max);
        assert_near(longest, (2 * side - 3) as f64, 0.01);
    }
}

#[test]
fn among_ties_the_reported_policy_takes_no_detour_on_a_grid() {
    let mdp = Grid {
        side: 20,
        dimensions: 2,
        slip: 0.0,
    }
    .build()
    .unwrap();
    // A cost keeps the cells apart, and is too small to tell one way from another.
    let (progress, pays) = (Progress::default(), [1.0, 0.0, -1e-20]);
    let optimum = Solver::new(&mdp, Discount::NONE, &progress).optimum(&reward(&mdp, pays));
    let steps = Oracle {
        mdp: &mdp,
        gamma: 1.0,
        pays: [1.0; 3],
    }
    .evaluate(&optimum.unwrap().actions);
    // From the cell beside the far corner, 2·19 − 1 moves lead to survival.
    assert_eq!(steps.into_iter().fold(0.0, f64::max), 37.0);
}

fn groups(groups: usize, size: usize, exit_chance: f64) -> Groups {
    Groups {
        groups,
        size,
        actions: 3,
        successors: 6,
        link_chance: 1e-4,
        exit_chance,
    }
}

#[test]
fn weakly_linked_groups_are_solved_at_any_discount() {
    let drawn = [
        (4, 1e-6, 1.0),
        (12, 1e-4, 1.0),
        (4, 1e-6, 0.99),
        (4, 1e-4, 0.0),
    ];
    for (seed, (count, exit_chance, gamma)) in (0..).zip(drawn) {
        check_solutions(
            &groups(count, 360 / count, exit_chance)
                .generate(seed)
                .unwrap(),
            gamma,
        );
    }
}

fn swept(mdp: &Mdp, ends: [Pays; 2], gamma: f64) -> Sweep {
    let (discount, start) = (Discount::new(gamma).unwrap(), Start::uniform(mdp));
    let rewards = ends.map(|pays| reward(mdp, pays));
    let totals = [Total {
        name: "survival".into(),
        reward: reward(mdp, SURVIVAL),
        discount: Discount::NONE,
    }];
    let progress = Progress::default();
    Solver::new(mdp, discount, &progress)
        .sweep(rewards.each_ref(), &totals, &start)
        .unwrap()
}

/// Checks every piece near both of its ends, which also shows that no knot is missing or misplaced.
fn check_sweep(mdp: &Mdp, ends: [Pays; 2], gamma: f64) -> usize {
    let found = swept(mdp, ends, gamma);
    let listed = |delta| {
        found
            .ranges
            .iter()
            .filter(move |it| it.range.contains(delta))
    };
    // Knots within the tolerance of an end are not told from it.
    let inside = KNOT_TOLERANCE..1.0 - KNOT_TOLERANCE;
    let is_inside = |piece: &&Piece| inside.contains(&piece.range.middle().get());
    for piece in found.pieces.iter().filter(is_inside) {
        let mut policy = vec![None; mdp.live_count()];
        listed(piece.range.middle()).for_each(|it| policy[it.state.index()] = Some(it.pair));
        let policy: Vec<PairId> = policy.into_iter().map(Option::unwrap).collect();
        let [first, last] = ends.map(|pays| Oracle { mdp, gamma, pays }.evaluate(&policy));
        let survival = Oracle {
            mdp,
            gamma: 1.0,
            pays: SURVIVAL,
        }
        .evaluate(&policy);
        assert_near(piece.totals[0].1, mean(&survival), 1e-10);
        let margin = 1e-9_f64.min(piece.range.width() / 2.0);
        for delta in [
            piece.range.from.get() + margin,
            piece.range.to.get() - margin,
        ] {
            let delta = Delta::clamped(delta);
            let values: Vec<f64> = first
                .iter()
                .zip(&last)
                .map(|(&a, &b)| delta.mix(a, b))
                .collect();
            let pays = std::array::from_fn(|i| delta.mix(ends[0][i], ends[1][i]));
            let oracle = Oracle { mdp, gamma, pays };
            assert!((piece.value_at(delta) - mean(&values)).abs() <= found.error_bound.min(1e-11));
            for state in mdp.live_states() {
                let is_better = |pair| oracle.q(pair, &values) > values[state.index()] + 1e-11;
                assert!(!mdp.pairs(state).any(is_better), "{state:?} at {delta:?}");
            }
        }
    }
    found.knots.len()
}

#[test]
fn sweeps_with_many_simple_knots_are_optimal_on_every_piece() {
    let ageing = Ageing {
        ages: 50,
        levels: 5,
    }
    .generate(2)
    .unwrap();
    assert!(check_sweep(&ageing, [SURVIVAL, DEATH], 0.9) > 100);
    let cyclic = groups(1, 150, 0.04).generate(3).unwrap();
    assert!(check_sweep(&cyclic, [SURVIVAL, DEATH], 0.9) > 30);
    assert!(check_sweep(&cyclic, [SURVIVAL, [-1.0; 3]], 1.0) > 30);
    let weakly_linked = groups(3, 50, 1e-5).generate(5).unwrap();
    assert!(check_sweep(&weakly_linked, [SURVIVAL, DEATH], 0.99) > 30);
}

#[test]
fn a_sweep_of_a_grid_with_ties_is_optimal_on_every_piece() {
    let mdp = Grid {
        side: 12,
        dimensions: 2,
        slip: 0.2,
    }
    .build()
    .unwrap();
    assert!(check_sweep(&mdp, [SURVIVAL, [-1.0; 3]], 1.0) > 10);
    check_sweep(&mdp, [SURVIVAL, DEATH], 0.95);
}

/// At γ = 1 the two differ by a constant. Death's tiny chances keep their digits, where survival's
/// round to within a tie of 1.
#[test]
fn survival_and_death_meet_the_length_of_stay_at_the_same_knots_however_small() {
    let mdp = Grid {
        side: 14,
        dimensions: 2,
        slip: 0.2,
    }
    .build()
    .unwrap();
    let [by_survival, by_death] = [SURVIVAL, DEATH].map(|outcome| {
        let knots = swept(&mdp, [outcome, [-1.0; 3]], 1.0).knots;
        Vec::from_iter(
            knots
                .iter()
                .map(|knot| knot.get())
                .filter(|&knot| knot > 1e-9),
        )
    });
    assert!(by_death[0] < 1e-8);
    assert_eq!(by_survival.len(), by_death.len());
    for (found, expected) in by_survival.into_iter().zip(by_death) {
        assert!((found - expected).abs() <= KNOT_TOLERANCE);
    }
}

#[test]
fn no_knot_depends_on_the_number_of_threads() {
    let mdp = groups(1, 800, 0.04).generate(4).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| swept(&mdp, [SURVIVAL, DEATH], 0.95))
    };
    assert!(on(1) == on(3));
}
