use episode_logs::{Error, EstimatedModel, Estimator, Log, Stay, estimate};
use mdp_core::{Chain, Outcome, Progress};

use crate::{RANDOM_SURVIVAL, assert_near, draw, log_of, ward};

fn fit(log: &Log, min_count: u32, prior: f64) -> EstimatedModel {
    estimate(log, Estimator { min_count, prior }, &Progress::default()).unwrap()
}

#[track_caller]
fn assert_row(estimate: &EstimatedModel, state: &str, action: &str, expected: &[(&str, f64)]) {
    let mdp = &estimate.model.mdp;
    let row = mdp.transitions(
        mdp.find_pair(mdp.find_state(state).unwrap(), action)
            .unwrap(),
    );
    assert_eq!(row.len(), expected.len());
    for (transition, &(next, chance)) in row.zip(expected) {
        assert_eq!(mdp.name(transition.next), next);
        assert_near(transition.probability, chance, 1e-15);
    }
}

#[test]
fn the_prior_adds_pooled_rows_to_each_pair() {
    let found = fit(&log_of(&["s:a +", "s:a +", "s:a -", "s:b -"]), 1, 2.0);
    assert_row(&found, "s", "logged", &[("survival", 0.5), ("death", 0.5)]);
    assert_row(
        &found,
        "s",
        "a",
        &[("survival", 3.0 / 5.0), ("death", 2.0 / 5.0)],
    );
    assert_row(
        &found,
        "s",
        "b",
        &[("survival", 1.0 / 3.0), ("death", 2.0 / 3.0)],
    );
}

#[test]
fn the_minimum_counts_stays_and_not_rows() {
    let found = fit(
        &log_of(&["s:a s:a s:a s:a s:b +", "s:b t:a -", "t:b -"]),
        2,
        0.0,
    );
    let coverage = found.coverage;
    assert_eq!(
        (
            coverage.pairs_offered,
            coverage.pairs_too_rare,
            coverage.states_only_logged
        ),
        (1, 3, 1)
    );
    assert_row(
        &found,
        "s",
        "logged",
        &[("s", 4.0 / 6.0), ("t", 1.0 / 6.0), ("survival", 1.0 / 6.0)],
    );
    assert_eq!(found.model.start.chances(), [2.0 / 3.0, 1.0 / 3.0]);
}

#[test]
fn a_censored_action_is_shared_among_live_successors() {
    let found = fit(
        &log_of(&[
            "s:a t:a +",
            "s:a t: ?",
            "s:a u:a -",
            "s:a -",
            "s:a ?",
            "s:a v: ?",
            "s:b ?",
        ]),
        1,
        0.0,
    );
    // Two rows of (s, a) went on to an unknown state or to `v`, where nobody acted.
    assert_row(
        &found,
        "s",
        "a",
        &[
            ("t", (2.0 + 4.0 / 3.0) / 6.0),
            ("u", (1.0 + 2.0 / 3.0) / 6.0),
            ("death", 1.0 / 6.0),
        ],
    );
    assert_row(&found, "s", "b", &[("t", 2.0 / 3.0), ("u", 1.0 / 3.0)]);
}

#[test]
fn a_censored_stay_with_no_live_successor_at_all_is_neither_outcome() {
    let found = fit(&log_of(&["s:a +", "s:a ?", "t:a -", "t:a -"]), 1, 0.0);
    assert_row(
        &found,
        "s",
        "a",
        &[("(unobserved)", 0.5), ("survival", 0.5)],
    );
    assert_row(
        &found,
        "(unobserved)",
        "logged",
        &[("(unobserved)", 0.25), ("survival", 0.25), ("death", 0.5)],
    );
}

#[test]
fn cutting_stays_short_biases_neither_survival_nor_length() {
    let cut = draw(&ward(), 60_000, 2, 3);
    let without_last_state = cut.stays().map(|stay| Stay {
        visits: &stay.visits[..stay.visits.len().min(2)],
        ..stay
    });
    for log in [
        &Log::new(cut.states(), cut.actions(), without_last_state).unwrap(),
        &cut,
    ] {
        let (model, progress) = (fit(log, 20, 10.0).model, Progress::default());
        let fate = Chain::new(&model.mdp, &model.logged.unwrap(), &progress)
            .fate()
            .unwrap();
        assert_near(fate.survival[0], RANDOM_SURVIVAL, 0.007);
        assert_near(fate.steps[0], 1.0 / 0.55, 0.02);
    }
}

#[test]
fn an_action_called_logged_only_joins_the_pool() {
    let found = fit(&log_of(&["s:logged +", "s:treatment -"]), 1, 0.0);
    assert_row(&found, "s", "logged", &[("survival", 0.5), ("death", 0.5)]);
    assert_eq!(found.model.mdp.pair_count(), 2);
}

#[test]
fn a_log_with_no_outcome_is_refused() {
    let found = estimate(
        &log_of(&["s:a s: ?"]),
        Estimator::default(),
        &Progress::default(),
    );
    assert_eq!(found.unwrap_err(), Error::NoOutcome);
}

#[test]
fn a_log_in_which_nobody_survives_or_nobody_dies_is_refused() {
    for (stays, absent) in [
        (["s:a -", "s:a ?"], Outcome::Survival),
        (["s:a +", "s:a ?"], Outcome::Death),
    ] {
        let found = estimate(&log_of(&stays), Estimator::default(), &Progress::default());
        assert_eq!(
            found.unwrap_err(),
            Error::OneOutcome {
                absent,
                censored: 1
            }
        );
    }
}

/// Fifty stays leave at once under `go`, and `parked` more take `wait` ten times and are cut off.
fn with_parked_stays(parked: usize) -> Log {
    let waiting = format!("{}s: ?", "s:wait ".repeat(10));
    log_of(
        &[
            ["s:go +", "s:go -"].repeat(25),
            [waiting.as_str()].repeat(parked),
        ]
        .concat(),
    )
}

#[test]
fn a_loop_with_the_rows_of_twenty_mean_stays_is_a_trap() {
    // Its 100 rows stand against 20 × 150 / 60 = 50.
    assert_row(
        &fit(&with_parked_stays(10), 1, 10.0),
        "s",
        "wait",
        &[("s", 1.0)],
    );
}

#[test]
fn a_smaller_loop_keeps_one_pseudo_row_even_with_no_prior() {
    // Its 20 rows stand against 20 × 70 / 52 = 27.
    let exit = 25.0 / 70.0 / 21.0;
    let expected = [("s", 1.0 - 2.0 * exit), ("survival", exit), ("death", exit)];
    assert_row(&fit(&with_parked_stays(2), 1, 0.0), "s", "wait", &expected);
}

#[test]
fn a_few_stays_that_were_cut_off_in_states_of_their_own_make_no_trap() {
    let log = log_of(&["s:a +", "s:a -", "r:a s:a t:a u:a t:a u: ?", "u:a u:a ?"]);
    let (model, progress) = (fit(&log, 1, 10.0).model, Progress::default());
    let fate = Chain::new(&model.mdp, &model.logged.unwrap(), &progress)
        .fate()
        .unwrap();
    assert_eq!(model.start.mean(&fate.neither), 0.0);
}

#[test]
fn a_transition_pays_the_mean_of_its_logged_rewards() {
    let log = log_of(&["s:a +", "s:a +", "s:a -", "s:b +"])
        .with_reward("reward", vec![1.0, 3.0, -5.0, 8.0]);
    let paid = |prior| {
        let mdp = fit(&log, 1, prior).model.mdp;
        let (pair, reward) = (
            mdp.find_pair(mdp.find_state("s").unwrap(), "a").unwrap(),
            mdp.reward_column("reward").unwrap(),
        );
        mdp.transitions(pair)
            .map(|to| to.probability * reward.of(to))
            .sum::<f64>()
    };
    assert_near(paid(0.0), -1.0 / 3.0, 1e-15);
    // Four pseudo-rows are the state's own four rows once more.
    assert_near(paid(4.0), (-1.0 + 7.0) / 7.0, 1e-15);
}
