use dashu_ratio::RBig;
use mdp_core::{ActionRange, Delta, Discount, Mdp, Reward, Start, Sweep, SweepError, Total};
use proptest::prelude::*;

use crate::drawn::{Drawn, drawn, forced, forcing, gamma, seeded};
use crate::oracle::{Oracle, float};
use crate::written::*;

fn survival(mdp: &Mdp) -> Total {
    Total {
        name: "survival".into(),
        reward: Reward::terminal(mdp, 1.0, 0.0),
        discount: Discount::NONE,
    }
}

fn swept(mdp: &Mdp, rewards: [Reward; 2], gamma: f64) -> Result<Sweep, SweepError> {
    solver(mdp, gamma).sweep(rewards.each_ref(), &[survival(mdp)], &Start::uniform(mdp))
}

fn between(mdp: &Mdp, designs: [(f64, f64); 2], gamma: f64) -> Sweep {
    swept(mdp, designs.map(|design| reward(mdp, design)), gamma).unwrap()
}

fn ends(own: &ActionRange) -> [f64; 2] {
    [own.range.from.get(), own.range.to.get()]
}

/// Checks the sweep at a δ that it computed, read as the simplest fraction nearby.
fn check_at(model: &Drawn, mdp: &Mdp, found: &Sweep, gamma: u8, delta: Delta) {
    let near = |shift: f64| RBig::try_from(delta.get() + shift).unwrap();
    let exact = RBig::simplest_in(near(-1e-13), near(1e-13));
    let is_knot = found.knots.contains(&delta);
    if is_knot && *exact.denominator() > 100_000_u32.into() {
        return;
    }
    let exact = if is_knot || delta.get() % 1.0 == 0.0 {
        exact
    } else {
        near(0.0)
    };
    let oracle = Oracle::new(model, gamma, &exact).expect("the sweep was not refused");
    let is_end = delta == Delta::ZERO || delta == Delta::ONE;
    for state in mdp.live_states() {
        for (action, pair) in mdp.pairs(state).enumerate() {
            let listed = found
                .ranges
                .iter()
                .any(|own| own.pair == pair && own.range.contains(delta));
            let optimal = oracle.is_optimal(state.index(), action);
            assert_eq!(listed, optimal, "{state:?}, action {action}, {delta:?}");
        }
    }
    let piece = found
        .pieces
        .iter()
        .find(|piece| piece.range.contains(delta))
        .unwrap();
    let mean =
        |of: &dyn Fn(usize) -> f64| (0..model.live()).map(of).sum::<f64>() / model.live() as f64;
    if !is_end {
        // At a knot, the oracle's δ is up to 1e-13 away.
        let moved = f64::from(is_knot) * 1e-13 * (piece.rewards[1] - piece.rewards[0]).abs();
        let error = (piece.value_at(delta) - mean(&|state| float(&oracle.values[state]))).abs();
        assert!(
            error <= found.error_bound + moved && found.error_bound <= 1e-8,
            "{error}, {found:?}"
        );
    }
    if !is_end && !is_knot {
        assert_close(
            piece.totals[0].1,
            mean(&|state| oracle.best_survival(state)),
        );
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_sweep_matches_brute_force_at_its_ends_knots_and_both_sides_of_them(model in drawn(&[1, 1, 2, 3]), gamma in gamma(), forced in forced()) {
        let (mdp, [first, last]) = model.build();
        let found = match forcing(&mdp, gamma, forced).sweep([&first, &last], &[survival(&mdp)], &Start::uniform(&mdp)) {
            Ok(found) => found,
            Err(SweepError::NotFinite { ranges, .. }) => {
                let is_infinite = |delta: Delta| Oracle::new(&model, gamma, &RBig::try_from(delta.get()).unwrap()).is_none();
                prop_assert!(ranges.iter().all(|range| [range.from, range.middle(), range.to].into_iter().any(is_infinite)));
                return Ok(());
            }
            Err(other) => panic!("{other}"),
        };
        for piece in &found.pieces {
            let inside = [0.0, 1e-4, 0.377, 1.0 - 1e-4].map(|share| piece.range.from.get() + share * piece.range.width());
            inside.into_iter().for_each(|delta| check_at(&model, &mdp, &found, gamma, Delta::clamped(delta)));
        }
        check_at(&model, &mdp, &found, gamma, Delta::ONE);
        for knot in &found.knots {
            prop_assert!(found.ranges.iter().any(|own| own.range.from == *knot || own.range.to == *knot));
        }
    }
}

#[test]
fn three_lines_through_one_point_make_one_knot_and_a_range_of_one_delta() {
    let mdp = model("s a survival 1, s b survival 0.5, s b death 0.5, s c death 1");
    let found = between(&mdp, [(1.0, 0.0), (0.0, 1.0)], 1.0);
    let ranges = (found.ranges.iter()).map(|own| (mdp.action(own.pair), ends(own)));
    let expected = [("a", [0.0, 0.5]), ("b", [0.5, 0.5]), ("c", [0.5, 1.0])];
    assert_eq!(Vec::from_iter(ranges), expected);
    let survival = found.pieces.iter().map(|piece| piece.totals[0].1);
    assert_eq!(Vec::from_iter(survival), [1.0, 0.0]);
}

#[test]
fn a_knot_behind_a_reset_chain_is_found() {
    // Paying 1 for survival or 3 for death, the two actions are equal where 1 − δ = 3·δ.
    let mdp = reset_chain(60, &[("other", 0.6), ("go", 0.7)]).build();
    let found = between(&mdp, [(1.0, 0.0), (0.0, 3.0)], 1.0);
    assert_eq!(found.knots.len(), 1);
    assert_close(found.knots[0].get(), 0.25);
    assert!(found.pieces[0].totals[0].1 > 0.68 && found.pieces[1].totals[0].1 < 0.61);
}

#[test]
fn a_refusal_names_the_range_where_a_cycle_pays() {
    let mdp = model("s linger t 1 0.5, t linger s 1 0.5, s treat survival 1");
    let steps = Reward::new(&mdp, |_, _| -1.0);
    let message = swept(&mdp, [reward(&mdp, SURVIVAL), steps], 1.0)
        .unwrap_err()
        .to_string();
    assert!(
        message.starts_with("for δ from 0 to 0.333333,") && message.contains("`s`, `t`"),
        "{message}"
    );
}

#[test]
fn what_holds_at_an_end_alone_is_no_change_and_no_range_claims_an_end_that_fails() {
    // Waiting for ever is as good as treating where only survival pays, and better where only
    // death does. In `t`, both actions are fatal to nobody, so they tie at δ = 1.
    let mdp = model(
        "s wait s 1, s treat survival 0.7, s treat death 0.3, \
         t fast survival 1, t slow survival 0.5, t slow lost 0.5, lost wait lost 1",
    );
    let found = between(&mdp, [SURVIVAL, DEATH], 1.0);
    let changing = found.changing_states().map(|own| mdp.name(own[0].state));
    assert_eq!(changing.collect::<Vec<_>>(), ["s"]);

    // Waiting is free at δ = 0 only, and without steps to pay for, dying is no better than it.
    let mdp = model("s wait s 1, s leave death 1");
    let steps = Reward::new(&mdp, |_, _| -1.0);
    let found = swept(&mdp, [reward(&mdp, DEATH), steps], 1.0).unwrap();
    let ranges: Vec<_> = found.ranges.iter().map(ends).collect();
    assert_eq!(ranges, [[0.0, 0.0], [1e-12, 1.0]]);
    assert_eq!(found.changing_states().count(), 0);
}

#[test]
fn an_action_is_listed_for_as_long_as_it_ties_although_a_rare_death_decides_at_one_end() {
    // `bold` gains 1e-14 in survival, which is a tie, and triples a death of 1e-20.
    for (via, back) in [("survival", ""), ("t", ", t a s 0.5, t a survival 0.5")] {
        let mdp = model(&format!(
            "s safe {via} 0.5, s safe lost 0.5, s safe death 1e-20, s bold {via} 0.50000000000001, \
             s bold lost 0.49999999999999, s bold death 3e-20, lost a lost 1{back}"
        ));
        let found = between(&mdp, [SURVIVAL, DEATH], 0.9);
        let listed = |delta| {
            let ranges = found.ranges.iter().filter(|own| own.state.index() == 0);
            let ranges = ranges.filter(|own| own.range.contains(Delta::clamped(delta)));
            Vec::from_iter(ranges.map(|own| mdp.action(own.pair)))
        };
        for delta in [0.0, 0.5, 0.999, 1.0] {
            let alone = solve(&mdp, (1.0 - delta, -delta), 0.9).unwrap();
            assert_eq!(listed(delta), optimal_actions(&mdp, &alone, "s"));
        }
        assert_eq!((listed(0.5).len(), listed(1.0)), (2, vec!["safe"]));
    }
}

#[test]
fn a_total_has_its_own_discount_and_one_without_end_is_refused_by_name() {
    let mdp = model("s wait s 1, s treat survival 0.25, s treat death 0.25, s treat s 0.5");
    let rewards = [SURVIVAL, DEATH].map(|design| reward(&mdp, design));
    let with_days = |gamma| {
        let (reward, discount) = (Reward::new(&mdp, |_, _| 1.0), Discount::new(gamma).unwrap());
        let totals = [Total {
            name: "days".into(),
            reward,
            discount,
        }];
        solver(&mdp, 0.9).sweep(rewards.each_ref(), &totals, &Start::uniform(&mdp))
    };
    let days = with_days(0.5)
        .unwrap()
        .pieces
        .into_iter()
        .map(|it| it.total("days"));
    assert!(days.eq([Some(1.0 / 0.75), Some(2.0)]));
    assert!(matches!(with_days(1.0), Err(SweepError::Total { name, .. }) if name == "days"));
}
