use std::num::NonZeroUsize;

use mdp_core::{MdpBuilder, Outcome, Progress, RowSums, Transition};
use rand::RngExt;
use sparse_rewards::{Model, Request, Settings, audit, front};

use crate::drawn::{Drawn, at, best, dot, seeds};
use crate::fronts::GAMMAS;

fn within(horizon: usize, gamma: f64) -> Settings {
    Settings {
        horizon: NonZeroUsize::new(horizon),
        ..at(gamma)
    }
}

#[test]
fn a_front_within_a_horizon_has_the_values_of_backward_induction() {
    for seed in seeds(150) {
        let (rewards, horizon) = (2 + seed as usize % 2, 1 + seed as usize % 5);
        let (mut drawn, gamma) = (Drawn::new(seed, rewards, 4), GAMMAS[seed as usize % 3]);
        let (settings, progress) = (within(horizon, gamma), Progress::default());
        let found = front(
            &drawn.model,
            &drawn.names(),
            &settings,
            &Request::default(),
            &progress,
        )
        .unwrap();
        let corners = Vec::from_iter(found.corners.iter().map(|it| drawn.point(&it.totals)));
        for _ in 0..50 {
            let weights = Vec::from_iter((0..rewards).map(|_| drawn.random.random::<f64>()));
            let mdp = &drawn.model.mdp;
            let values = (0..horizon).fold(vec![0.0; mdp.live_count()], |later, _| {
                let worth = |it: Transition| {
                    let paid = dot(
                        &weights,
                        &Vec::from_iter((0..rewards).map(|k| drawn.pay(k, it))),
                    );
                    it.probability * (paid + gamma * later.get(it.next.index()).unwrap_or(&0.0))
                };
                let q = |pair| mdp.transitions(pair).map(worth).sum::<f64>();
                mdp.live_states()
                    .map(|state| mdp.pairs(state).map(q).fold(f64::MIN, f64::max))
                    .collect()
            });
            assert!(
                (drawn.model.start.mean(&values) - best(&corners, &weights)).abs() < 1e-9,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn with_death_alone_survival_is_being_alive_at_the_horizon() {
    let mut builder = MdpBuilder::with_rewards(["cost"]);
    let (ill, dead) = (
        builder.state("ill"),
        builder.outcome("dead", Outcome::Death),
    );
    for (name, risk, cost) in [("wait", 0.2, 0.0), ("treat", 0.1, 1.0)] {
        let action = builder.action(name);
        builder.rewarded_transition(ill, action, ill, 1.0 - risk, &[cost]);
        builder.rewarded_transition(ill, action, dead, risk, &[cost]);
    }
    let (model, progress) = (
        Model::new(builder.build(RowSums::Check).unwrap()),
        Progress::default(),
    );
    let is_near = |a: f64, b: f64| (a - b).abs() < 1e-14;
    for (horizon, gamma) in [(3, 1.0), (3, 0.5), (1, 0.0)] {
        let (settings, alive) = (within(horizon, gamma), 0.9_f64.powi(horizon as i32));
        let value = alive * gamma.powi(horizon as i32 - 1);
        let audited = audit(&model, &settings, &progress).unwrap();
        let [survival, ..] = audited.usual();
        assert!(audited.agree && audited.assumptions.absorption && survival.p_neither == 0.0);
        assert!(is_near(survival.p_survival, alive) && is_near(audited.best_p_survival, alive));
        assert!(is_near(survival.value, value) && is_near(survival.solution.q[1], value));
        let found = front(
            &model,
            &["-cost", "survival"],
            &settings,
            &Request::default(),
            &progress,
        )
        .unwrap();
        assert!(is_near(found.corners.last().unwrap().totals.of(1), value));
        assert!(is_near(
            found.sweep.unwrap().best.unwrap().p_survival,
            alive
        ));
    }
}
