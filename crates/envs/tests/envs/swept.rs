//! Sweeps of seeded models with costs for each step, against a solve at single δ, and in other units.

use envs::{Ageing, Grid, Groups, LifeGate};
use mdp_core::{Delta, Discount, Mdp, Progress, Reward, Solver, Start, Sweep, SweepError};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// What survival, death and any other step pay.
type Pays = [f64; 3];

const STEPS: Pays = [-1.0; 3];

fn reward(mdp: &Mdp, [survival, death, step]: Pays) -> Reward {
    Reward::with_steps(mdp, survival, death, step)
}

/// A grid's values shrink by orders of magnitude from cell to cell. Where exits are rare, all actions
/// nearly tie.
fn model(rng: &mut Pcg64) -> Mdp {
    let slip = *[0.001, 0.05, 0.2].choose(rng).unwrap();
    let grid = |dimensions, side| {
        Grid {
            side,
            dimensions,
            slip,
        }
        .build()
    };
    match rng.random_range(0..6) {
        0 => grid(1, rng.random_range(4..60)),
        1 => grid(2, rng.random_range(3..10)),
        2 => grid(3, rng.random_range(3..5)),
        3 => LifeGate::ORIGINAL.build(),
        4 => Ageing {
            ages: rng.random_range(5..60),
            levels: 3,
        }
        .generate(rng.random()),
        _ => Groups {
            groups: rng.random_range(1..3),
            size: rng.random_range(3..35),
            actions: 2,
            successors: 2,
            link_chance: 1e-4,
            exit_chance: *[0.04, 1e-6, 1e-11].choose(rng).unwrap(),
        }
        .generate(rng.random()),
    }
    .unwrap()
}

/// Returns whether there was a sweep to check, which takes a solution at both ends.
fn check(mdp: &Mdp, ends: [Pays; 2], gamma: f64, deltas: &[f64]) -> bool {
    let (progress, start) = (Progress::default(), Start::uniform(mdp));
    let solver = Solver::new(mdp, Discount::new(gamma).unwrap(), &progress);
    let rewards = ends.map(|pays| reward(mdp, pays));
    if rewards.iter().any(|end| solver.solve(end).is_err()) {
        return false;
    }
    let found = solver.sweep(rewards.each_ref(), &[], &start).unwrap();
    for delta in deltas.iter().map(|&delta| Delta::clamped(delta)) {
        let pays = std::array::from_fn(|i| delta.mix(ends[0][i], ends[1][i]));
        let alone = solver.solve(&reward(mdp, pays)).unwrap();
        let piece = found.pieces.iter().find(|it| it.range.contains(delta));
        let error = (piece.unwrap().value_at(delta) - start.mean(&alone.values)).abs();
        assert!(error <= found.error_bound + alone.error_bound, "{error}");
        let mut is_listed = vec![false; mdp.pair_count()];
        for own in found.ranges.iter().filter(|it| it.range.contains(delta)) {
            is_listed[own.pair.index()] = true;
        }
        let largest = alone.values.iter().fold(1.0, |most, it| it.abs().max(most));
        for state in mdp.live_states() {
            for pair in mdp.pairs(state).map(|pair| pair.index()) {
                // The two may differ only on a loss that is near the tolerance itself.
                let value = alone.values[state.index()];
                let (loss, near) = (value - alone.q[pair], 1e-13 * value.abs()..2e-12 * largest);
                let agree = is_listed[pair] == alone.optimal[pair];
                assert!(agree || near.contains(&loss), "{loss} at {delta:?}");
            }
        }
    }
    true
}

#[test]
fn a_model_that_is_solved_at_both_ends_is_swept_and_agrees_with_a_solve_at_any_delta() {
    let is_swept = |seed: &u64| {
        println!("seed {seed}");
        let rng = &mut Pcg64::seed_from_u64(*seed);
        let gamma = *[0.3, 0.5, 0.9, 0.99, 1.0].choose(rng).unwrap();
        let step = -10_f64.powf(rng.random_range(-6.0..-1.0)) * f64::from(rng.random_bool(0.8));
        let (survival, death) = ([1.0, 0.0, step], [0.0, -1.0, step]);
        let lines = [[survival, death], [survival, STEPS], [death, STEPS]];
        let (ends, deltas) = (
            *lines.choose(rng).unwrap(),
            [0.5, rng.random(), rng.random()],
        );
        check(&model(rng), ends, gamma, &deltas)
    };
    assert!((0..250).filter(is_swept).count() > 200);
}

#[test]
fn a_sweep_lists_the_ties_of_a_grid_where_wider_ones_would_make_a_stay_endless() {
    let grid = Grid {
        side: 6,
        dimensions: 2,
        slip: 0.05,
    };
    let ends = [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0]];
    assert!(check(&grid.build().unwrap(), ends, 1.0, &[0.25, 0.5, 0.75]));
}

#[test]
fn lifegate_with_a_cost_for_each_step_is_swept_although_far_cells_nearly_tie() {
    let gate = LifeGate {
        scale: 3,
        ..LifeGate::ORIGINAL
    };
    let ends = [[1.0, 0.0, -0.01], [0.0, -1.0, -0.01]];
    assert!(check(&gate.build().unwrap(), ends, 0.5, &[0.1, 0.5, 0.9]));
}

/// Sweeps between the cost of each step and the chance of survival, each in its own unit.
fn in_units(mdp: &Mdp, [cost, gain]: [f64; 2]) -> Result<Sweep, SweepError> {
    let costs = Reward::new(mdp, |state, _| -cost * (1 + state.index() % 7) as f64);
    let (discount, progress) = (Discount::new(0.97).unwrap(), Progress::default());
    let rewards = [&costs, &reward(mdp, [gain, 0.0, 0.0])];
    Solver::new(mdp, discount, &progress).sweep(rewards, &[], &Start::uniform(mdp))
}

#[test]
fn no_knot_depends_on_a_unit_and_knots_that_no_number_tells_apart_are_refused() {
    let groups = Groups {
        groups: 1,
        size: 80,
        actions: 3,
        successors: 4,
        link_chance: 0.0,
        exit_chance: 0.04,
    };
    let mdp = groups.generate(1).unwrap();
    let rates = |units: [f64; 2]| {
        let knots = in_units(&mdp, units).unwrap().knots.into_iter();
        Vec::from_iter(knots.map(|knot| knot.exchange_rate().get() * units[1] / units[0]))
    };
    let expected = rates([1.0, 1.0]);
    assert!(expected.len() > 20);
    for units in [[1e7, 1.0], [1e-9, 1e9], [1e-200, 1e-200]] {
        let found = rates(units);
        assert_eq!(found.len(), expected.len());
        let mut both = found.iter().zip(&expected);
        assert!(both.all(|(found, expected)| (found / expected - 1.0).abs() < 1e-3));
    }
    assert!(matches!(
        in_units(&mdp, [1e20, 1.0]),
        Err(SweepError::Lopsided(_))
    ));
}
