use mdp_core::{Discount, Mdp, MdpBuilder, Outcome, PairId, Progress, RowSums, Transition};
use sparse_rewards::{EveryGamma, GammaPiece, Model, Settings};

use crate::drawn::{Drawn, policies, seeds, values};

fn every_gamma(model: &Model, step_reward: f64, range: [f64; 2]) -> EveryGamma {
    let settings = Settings {
        step_reward,
        ..Settings::default()
    };
    let range = range.map(|gamma| Discount::new(gamma).unwrap());
    EveryGamma::new(model, &settings, range, &Progress::default()).unwrap()
}

/// What survival, death and a step between live states pay.
fn pay(mdp: &Mdp, [survival, death, step]: [f64; 3]) -> impl Fn(Transition) -> f64 + Copy {
    move |transition| match mdp.outcome(transition.next) {
        Some(Outcome::Survival) => survival,
        Some(Outcome::Death) => death,
        Some(Outcome::Other) => 0.0,
        None => step,
    }
}

/// The policies that are optimal in every state.
fn optimal(mdp: &Mdp, pays: [f64; 3], gamma: f64) -> Vec<Vec<PairId>> {
    let sum = |policy: &Vec<PairId>| {
        values(mdp, policy, gamma, pay(mdp, pays))
            .unwrap()
            .iter()
            .sum::<f64>()
    };
    let all = policies(mdp);
    let best = all.iter().map(sum).fold(f64::MIN, f64::max);
    all.into_iter()
        .filter(|policy| sum(policy) >= best - 1e-13 * best.abs().max(1.0))
        .collect()
}

#[test]
fn the_knots_are_where_the_optimal_policies_change_and_nowhere_else() {
    let mut knots = 0;
    for seed in seeds(150) {
        let (model, step) = (
            Drawn::new(seed, 0, 4).model,
            [0.0, 0.0, -0.05][seed as usize % 3],
        );
        let (mdp, found) = (
            &model.mdp,
            every_gamma(&model, step, [[0.0, 0.3][seed as usize % 2], 1.0]),
        );
        let designs = [[1.0, 0.0, step], [0.0, -1.0, step], [1.0, -1.0, step]];
        for ((_, pieces), pays) in found.designs.iter().zip(designs) {
            let mut before = None;
            for piece in pieces {
                let own = optimal(mdp, pays, f64::midpoint(piece.from, piece.to));
                // Nearer to 0 or 1, the oracle's own rounding makes ties.
                let inside =
                    [piece.from + 1e-9, piece.to - 1e-9].map(|gamma| gamma.clamp(0.01, 0.999));
                for i in (0..=8).filter(|_| inside[0] < inside[1]) {
                    let gamma = inside[0] + (inside[1] - inside[0]) * f64::from(i) / 8.0;
                    let there = optimal(mdp, pays, gamma);
                    assert!(
                        own.iter().all(|it| there.contains(it)),
                        "seed {seed}, {pays:?}, γ = {gamma}"
                    );
                }
                let survival =
                    |policy: &Vec<PairId>| values(mdp, policy, 1.0, pay(mdp, [1.0, 0.0, 0.0]));
                let best = own
                    .iter()
                    .map(|it| model.start.mean(&survival(it).unwrap()))
                    .fold(0.0, f64::max);
                assert!(
                    (piece.p_survival - best).abs() < 1e-12,
                    "seed {seed}, {pays:?}: {piece:?}, {best}"
                );
                assert_ne!(
                    before.replace(own.clone()),
                    Some(own),
                    "seed {seed}, {pays:?}: {piece:?}"
                );
            }
            knots += pieces.len() - 1;
        }
        let agree = |gamma| {
            designs
                .iter()
                .all(|&it| optimal(mdp, it, gamma) == optimal(mdp, designs[0], gamma))
        };
        let survives_alike = |gamma: f64| {
            let at =
                |pieces: &[GammaPiece]| pieces.iter().find(|it| gamma < it.to).unwrap().p_survival;
            found
                .designs
                .iter()
                .all(|(_, it)| (at(it) - at(&found.designs[0].1)).abs() <= 1e-9)
        };
        let from = found.range.same_survival_from.unwrap_or(1.0);
        assert!(
            (1..20)
                .all(|i| from == 1.0 || survives_alike(from + (1.0 - from) * f64::from(i) / 20.0))
        );
        assert!(from <= 0.3 || !survives_alike(from - 1e-6), "seed {seed}");
        let top = f64::midpoint(found.range.last_change.unwrap_or(0.5), 1.0);
        assert_eq!(found.range.agree_from.is_some(), agree(top), "seed {seed}");
        if let Some(from) = found.range.agree_from.filter(|&from| from > 0.3) {
            assert!(agree(from + 1e-6) && !agree(from - 1e-6), "seed {seed}");
        }
    }
    assert!(knots > 100, "{knots}");
}

#[test]
fn a_change_that_comes_and_goes_is_found() {
    // Survival pays a·b + γ² after one action, and (a + b)·γ after the other, both over 4.
    let (a, b) = (0.7, 0.700_02);
    let mut builder = MdpBuilder::new();
    let [start, one, two] = ["start", "one", "two"].map(|name| builder.state(name));
    let [home, dead] = [Outcome::Survival, Outcome::Death].map(|it| builder.outcome(it.name(), it));
    let [first, second] = ["first", "second"].map(|name| builder.action(name));
    for (state, action, next, chance) in [
        (start, first, home, a * b / 4.0),
        (start, first, two, 0.25),
        (start, first, dead, 0.75 - a * b / 4.0),
        (start, second, one, (a + b) / 4.0),
        (start, second, dead, 1.0 - (a + b) / 4.0),
        (two, first, one, 1.0),
        (one, first, home, 1.0),
    ] {
        builder.transition(state, action, next, chance);
    }
    let found = every_gamma(
        &Model::new(builder.build(RowSums::Check).unwrap()),
        0.0,
        [0.5, 1.0],
    );
    let pieces = &found.designs[0].1;
    assert_eq!(pieces.len(), 3);
    assert!((pieces[1].from - a).abs() < 1e-9 && (pieces[1].to - b).abs() < 1e-9);
    assert_eq!(pieces[1].changes.changes[0].to, ["second"]);
}
