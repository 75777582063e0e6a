use rand::RngExt;
use sparse_rewards::{Bound, Limit, Request};

use crate::drawn::{Drawn, dot, is_near, seeds, solve};
use crate::fronts::{GAMMAS, pairs, solved};

/// The last reward's best total within `floors` on the others. Some best mixture has one more policy than
/// it has limits that bind, so this tries every such choice of both.
fn by_enumeration(points: &[Vec<f64>], floors: &[f64]) -> Option<f64> {
    let beats = |a: &Vec<f64>, b: &Vec<f64>| a != b && a.iter().zip(b).all(|(a, b)| a >= b);
    let points = Vec::from_iter(
        points
            .iter()
            .filter(|it| !points.iter().any(|other| beats(other, it))),
    );
    let mut best = None::<f64>;
    for mask in 0..1_usize << floors.len() {
        let binding = Vec::from_iter((0..floors.len()).filter(|k| mask >> k & 1 == 1));
        let mut choices = vec![Vec::new()];
        for _ in 0..=binding.len() {
            let extend = |head: &Vec<usize>| {
                Vec::from_iter(
                    (head.last().map_or(0, |last| last + 1)..points.len())
                        .map(|i| [&head[..], &[i]].concat()),
                )
            };
            choices = choices.iter().flat_map(extend).collect();
        }
        for chosen in choices {
            let totals = |k: usize| Vec::from_iter(chosen.iter().map(|&i| points[i][k]));
            let rows = binding
                .iter()
                .map(|&k| [totals(k), vec![floors[k]]].concat());
            let Some(shares) = solve(rows.chain([vec![1.0; chosen.len() + 1]]).collect()) else {
                continue;
            };
            let meets = |k: usize| dot(&shares, &totals(k)) >= floors[k] - 1e-12;
            if shares.iter().all(|&share| share >= -1e-12) && (0..floors.len()).all(meets) {
                let value = dot(&shares, &totals(floors.len()));
                best = Some(best.map_or(value, |best| best.max(value)));
            }
        }
    }
    best
}

#[test]
fn the_mixture_is_the_best_within_the_limits_even_on_a_front_that_was_stopped() {
    let mut answers = [0; 2];
    for seed in seeds(400) {
        let (rewards, gamma) = ([2, 3, 3, 4][seed as usize % 4], GAMMAS[seed as usize % 3]);
        let mut drawn = Drawn::new(seed, rewards, 3);
        let points = drawn.points(gamma);
        if points.is_empty() {
            continue;
        }
        // A limit that a policy meets exactly is the hardest case.
        let mut floor = |k: usize| {
            let total = points[drawn.random.random_range(0..points.len())][k];
            total + [0.0, 0.0, 0.13, -0.29][drawn.random.random_range(0..4)]
        };
        let floors = Vec::from_iter((0..rewards - 1).map(&mut floor));
        let limit = |k: usize| Limit {
            reward: format!("r{k}"),
            bound: [Bound::AtMost, Bound::AtLeast][k % 2],
            total: floors[k] / drawn.in_units(k, 1.0),
        };
        let request = Request {
            limits: (0..rewards - 1).map(limit).collect(),
            most_corners: (seed % 5 == 0).then_some(1),
            rate: None,
        };
        let found = solved(&drawn, gamma, &request)
            .unwrap()
            .constrained
            .unwrap();
        let (totals, expected) = (
            found.totals.map(|it| drawn.point(&it)),
            by_enumeration(&points, &floors),
        );
        assert_eq!(totals.is_some(), expected.is_some(), "seed {seed}");
        answers[usize::from(totals.is_some())] += 1;
        let Some((totals, expected)) = totals.zip(expected) else {
            continue;
        };
        assert!(
            (totals[rewards - 1] - expected).abs() < 1e-8,
            "seed {seed}: {totals:?}, {expected}"
        );
        let mut followed = vec![0.0; rewards];
        for (corner, policy) in &found.policies {
            let own = drawn.totals(&pairs(&drawn, policy), gamma).unwrap();
            (0..rewards).for_each(|k| followed[k] += found.mixture[*corner] * own[k]);
        }
        assert!(
            is_near(&followed, &totals),
            "seed {seed}: {followed:?}, {totals:?}"
        );
    }
    assert!(answers.iter().all(|&count| count > 30), "{answers:?}");
}
