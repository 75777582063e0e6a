use mdp_core::{ExchangeRate, PairId, Progress, StateId};
use rand::RngExt;
use sparse_rewards::{Decision, Front, Request, SearchLimit, front};

use crate::drawn::{Drawn, at, best, dot, is_near, seeds};

pub const GAMMAS: [f64; 3] = [1.0, 0.9, 0.5];

/// The front, or `None` where no policy has finite totals, which must then be refused.
pub fn solved(drawn: &Drawn, gamma: f64, request: &Request) -> Option<Front> {
    let found = front(
        &drawn.model,
        &drawn.names(),
        &at(gamma),
        request,
        &Progress::default(),
    );
    assert_eq!(found.is_err(), drawn.points(gamma).is_empty(), "{found:?}");
    found.ok()
}

pub fn pairs(drawn: &Drawn, policy: &[Decision]) -> Vec<PairId> {
    let mdp = &drawn.model.mdp;
    let pair = |it: &Decision| {
        mdp.find_pair(it.state, &mdp.action_names()[it.action])
            .unwrap()
    };
    policy.iter().map(pair).collect()
}

/// Weights that add up to 1, some of which are 0.
fn weights(drawn: &mut Drawn) -> Vec<f64> {
    let mut weights = Vec::from_iter(
        (0..drawn.units.len()).map(|_| drawn.random.random_range(-0.2..1.0_f64).max(0.0).powi(2)),
    );
    let chosen = drawn.random.random_range(0..weights.len());
    weights[chosen] += 0.01;
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}

#[test]
fn a_front_has_the_best_totals_at_all_weights_and_nothing_but_corners() {
    for seed in seeds(420) {
        let (rewards, gamma) = (2 + seed as usize % 7, GAMMAS[seed as usize % 3]);
        let mut drawn = Drawn::new(seed, rewards, if rewards > 5 { 3 } else { 4 });
        let Some(found) = solved(&drawn, gamma, &Request::default()) else {
            continue;
        };
        let points = drawn.points(gamma);
        let corners = Vec::from_iter(found.corners.iter().map(|it| drawn.point(&it.totals)));
        assert_eq!((found.gap, found.stopped_by), (0.0, None), "seed {seed}");
        for _ in 0..300 {
            let weights = weights(&mut drawn);
            assert!(
                (best(&points, &weights) - best(&corners, &weights)).abs() < 1e-9,
                "seed {seed}"
            );
        }
        for (corner, own) in found.corners.iter().zip(&corners) {
            let weights = match (&corner.rates, &corner.weights) {
                (Some(rates), _) => {
                    let past = 2.0 * rates.rate_from + drawn.units[0] / drawn.units[1];
                    vec![
                        1.0,
                        f64::midpoint(rates.rate_from, rates.rate_to.unwrap_or(past)),
                    ]
                }
                (_, weights) => weights.iter().flat_map(|it| &it.0).map(|it| it.1).collect(),
            };
            let weights =
                Vec::from_iter(weights.iter().zip(&drawn.units).map(|(w, unit)| w * unit));
            let (same, others): (Vec<_>, Vec<_>) =
                points.iter().cloned().partition(|it| is_near(it, own));
            let margin =
                (dot(own, &weights) - best(&others, &weights)) / weights.iter().sum::<f64>();
            assert!(
                same.len() == 1 && margin > 1e-10,
                "seed {seed}: {own:?} leads by {margin}"
            );
        }
    }
}

#[test]
fn neighbouring_corners_tie_at_their_rate_and_differ_where_they_say() {
    for seed in seeds(300) {
        let (drawn, gamma) = (Drawn::new(seed, 2, 4), GAMMAS[seed as usize % 3]);
        let Some(found) = solved(&drawn, gamma, &Request::default()) else {
            continue;
        };
        for both in found.corners.windows(2) {
            let [before, after] = [0, 1].map(|i| both[i].rates.as_ref().unwrap());
            let [cost, gain] = [0, 1].map(|k| both[1].totals.of(k) - both[0].totals.of(k));
            assert_eq!(before.rate_to, Some(after.rate_from));
            assert!(
                (cost / gain / after.rate_from - 1.0).abs() < 1e-8,
                "seed {seed}"
            );
            assert!(after.changes.states_changed > 0, "seed {seed}");
        }
        assert_eq!(
            found
                .corners
                .last()
                .unwrap()
                .rates
                .as_ref()
                .unwrap()
                .rate_to,
            None
        );
    }
}

#[test]
fn the_policy_at_a_rate_has_the_best_totals_there() {
    for seed in seeds(300) {
        let (drawn, gamma) = (Drawn::new(seed, 2, 4), GAMMAS[seed as usize % 3]);
        let in_units = [0.0, 0.25, 1.0, 1.7, 50.0][seed as usize % 5];
        let request = Request {
            rate: ExchangeRate::try_from(in_units * drawn.units[0] / drawn.units[1]).ok(),
            ..Request::default()
        };
        let Some(found) = solved(&drawn, gamma, &request) else {
            continue;
        };
        let at_rate = found.at_rate.unwrap();
        assert_eq!(at_rate.policy[0].state, StateId::new(0));
        let own = drawn
            .totals(&pairs(&drawn, &at_rate.policy), gamma)
            .unwrap();
        assert!(is_near(&own, &drawn.point(&at_rate.totals)), "seed {seed}");
        let weights = [1.0, in_units];
        assert!(
            best(&drawn.points(gamma), &weights) - dot(&own, &weights) < 1e-9,
            "seed {seed}"
        );
    }
}

#[test]
fn the_gap_bounds_what_a_front_that_was_stopped_leaves_out() {
    let mut stopped = 0;
    for seed in seeds(150) {
        let mut drawn = Drawn::new(seed, 3 + seed as usize % 3, 4);
        let most = 1 + seed as usize % 5;
        let request = Request {
            most_corners: Some(most),
            ..Request::default()
        };
        let found = solved(&drawn, 0.9, &request).unwrap();
        stopped += usize::from(found.stopped_by == Some(SearchLimit::Corners(most)));
        let (points, sizes) = (drawn.points(0.9), found.sizes.as_ref().unwrap());
        let corners = Vec::from_iter(found.corners.iter().map(|it| drawn.point(&it.totals)));
        assert!(corners.len() <= most);
        for _ in 0..300 {
            let mut weights = weights(&mut drawn);
            (0..weights.len()).for_each(|k| weights[k] *= drawn.units[k] / sizes.of(k));
            assert!(
                best(&points, &weights) - best(&corners, &weights) <= found.gap + 1e-9,
                "seed {seed}"
            );
        }
    }
    assert!(stopped > 50);
}
