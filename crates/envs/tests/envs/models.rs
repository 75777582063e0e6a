//! The models against the papers' figures and their own settings.

use envs::{Cyclic, Dag, Error, LifeGate, PaperDraws, Terrain, Toggles};
use mdp_core::Mdp;

/// One action's transitions, as `next probability reward`.
fn row(mdp: &Mdp, state: &str, action: &str) -> Vec<String> {
    let pair = mdp.find_pair(mdp.find_state(state).unwrap(), action);
    let describe = |edge: mdp_core::Transition| {
        let reward = mdp.reward_column("reward").map_or(0.0, |r| r.of(edge));
        format!("{} {:.2} {reward}", mdp.name(edge.next), edge.probability)
    };
    mdp.transitions(pair.unwrap()).map(describe).collect()
}

fn transition_count(mdp: &Mdp) -> usize {
    let pairs = mdp.live_states().flat_map(|state| mdp.pairs(state));
    pairs.map(|pair| mdp.transitions(pair).len()).sum()
}

#[test]
fn the_papers_seeds_give_the_sizes_of_the_authors_instances() {
    let sizes = [28, 20, 18, 97, 42, 1018].map(|seed| {
        let dag = Dag::PAPER.draw(&mut PaperDraws::new(seed)).unwrap();
        (dag.live_count(), transition_count(&dag))
    });
    assert_eq!(sizes.map(|size| size.0), [199, 199, 199, 198, 199, 198]);
    assert_eq!(sizes.map(|size| size.1), [571, 566, 576, 562, 572, 589]);
}

#[test]
fn the_toy_is_figure_2() {
    let toy = envs::toy();
    assert_eq!(row(&toy, "s0", "a0"), ["s1 1.00 0"]);
    assert_eq!(row(&toy, "s0", "a1"), ["s2 1.00 0"]);
    assert_eq!(row(&toy, "s1", "a0"), ["death 1.00 0"]);
    assert_eq!(row(&toy, "s2", "a0"), ["death 1.00 0"]);
    assert_eq!(row(&toy, "s2", "a1"), ["survival 1.00 0"]);
    let risky = toy.find_pair(toy.find_state("s1").unwrap(), "a1").unwrap();
    let saved = toy.transitions(risky).next().unwrap().probability;
    assert!((saved - 0.523_900_457_584_991_3).abs() < 1e-15);
}

#[test]
fn a_dag_only_leads_to_later_states_at_any_settings() {
    for (size, actions, exit_chance) in [(3, 1, 0.0), (4, 5, 1.0), (500, 3, 0.3)] {
        let settings = Dag {
            size,
            actions,
            exit_chance,
        };
        let dag = settings.generate(7).unwrap();
        assert!((size - 2..size - 2 + actions).contains(&dag.live_count()));
        for state in dag.live_states() {
            let mut edges = dag.pairs(state).flat_map(|pair| dag.transitions(pair));
            assert!(edges.all(|edge| edge.next > state));
        }
    }
}

#[test]
fn the_papers_lifegate_charges_for_a_bump_and_kills_in_a_dead_end() {
    let gate = LifeGate::PAPER;
    let mdp = gate.build().unwrap();
    assert_eq!(mdp.live_count(), 77);
    let dead_ends = gate
        .cells()
        .filter(|&c| gate.terrain(c) == Terrain::DeadEnd);
    assert_eq!(dead_ends.count(), 20);
    assert_eq!(row(&mdp, "r6c1", "N"), ["r6c1 1.00 -1"]);
    assert_eq!(row(&mdp, "r9c0", "S"), ["r9c0 1.00 -1"]);
    assert_eq!(row(&mdp, "r1c5", "N"), ["survival 1.00 0"]);
    assert_eq!(row(&mdp, "r5c5", "N"), ["death 1.00 0"]);
}

#[test]
fn the_original_lifegate_drifts_east() {
    let mdp = LifeGate::ORIGINAL.build().unwrap();
    assert_eq!(row(&mdp, "r9c2", "N"), ["r8c2 0.60 0", "r9c3 0.40 0"]);
    assert_eq!(row(&mdp, "r9c2", "E"), ["r9c3 1.00 0"]);
    assert_eq!(row(&mdp, "r5c0", "stay"), ["r5c0 1.00 0"]);
    assert_eq!(row(&mdp, "r5c8", "W"), ["r5c8 0.30 0", "death 0.70 0"]);
}

#[test]
fn an_enlarged_lifegate_keeps_its_proportions() {
    let gate = LifeGate {
        scale: 3,
        ..LifeGate::ORIGINAL
    };
    assert_eq!(gate.build().unwrap().live_count(), 77 * 9);
    assert_eq!(gate.start().to_string(), "r28c7");
}

#[test]
fn every_action_of_a_cyclic_model_has_its_successors_and_its_exit_chance() {
    let settings = Cyclic {
        states: 50,
        actions: 4,
        successors: 8,
        exit_chance: 0.02,
    };
    let mdp = settings.generate(1).unwrap();
    assert_eq!(transition_count(&mdp), 50 * 4 * (8 + 2));
    for pair in mdp.live_states().flat_map(|state| mdp.pairs(state)) {
        let exits = mdp
            .transitions(pair)
            .filter(|t| mdp.outcome(t.next).is_some());
        assert!((exits.map(|t| t.probability).sum::<f64>() - 0.02).abs() < 1e-15);
    }
    let first_row = |seed| row(&settings.generate(seed).unwrap(), "s0", "a0");
    assert_eq!(first_row(1), first_row(1));
    assert_ne!(first_row(1), first_row(2));
}

#[test]
fn toggles_add_to_a_models_own_rewards_and_spare_its_exits() {
    let toggles = Toggles {
        step_reward: 0.25,
        trap_chance: 0.1,
    };
    let mdp = toggles.apply(LifeGate::PAPER.build().unwrap()).unwrap();
    assert_eq!(row(&mdp, "r6c1", "N"), ["r6c1 0.90 -0.75", "trap 0.10 0"]);
    assert_eq!(row(&mdp, "r1c5", "N"), ["trap 0.10 0", "survival 0.90 0"]);
    assert_eq!(row(&mdp, "trap", "N"), ["trap 1.00 0"]);
    assert!(toggles.apply(mdp).is_err());
}

#[test]
fn settings_out_of_range_are_refused_before_any_work() {
    let dag = |size, exit_chance| {
        let settings = Dag {
            size,
            exit_chance,
            ..Dag::PAPER
        };
        settings.generate(0).unwrap_err()
    };
    assert_eq!(dag(usize::MAX, 0.3), Error::TooLarge);
    let message = dag(200, f64::NAN).to_string();
    assert_eq!(
        message,
        "the exit chance is NaN, but it must be from 0 to 1"
    );
}
