use std::io::{Cursor, Write};

use mdp_core::Progress;
use rewardspan_io::model::*;
use rewardspan_io::*;

use crate::edge_lists::{listing, ward_options};
use crate::{assert_refused, fixture};

const WARD: [&str; 6] = [
    "0 0 1 0.5 0",
    "0 0 2 0.5 0",
    "0 1 2 0.25 0",
    "0 1 3 0.75 1",
    "1 1 2 0.875 0",
    "1 1 3 0.125 1",
];

fn open(source: &Source) -> Result<Arrays, Error> {
    open_arrays(source, &TableOptions::default(), &Progress::default()).map(Option::unwrap)
}

fn read(arrays: &Arrays, options: &ReadOptions) -> Result<ModelFile, Error> {
    read_arrays(arrays, options, &Progress::default())
}

fn ward() -> Arrays {
    open(&fixture("formats/ward.npz")).unwrap()
}

fn rewards(array: Array, options: &ReadOptions) -> (Vec<String>, bool) {
    let model = read(
        &Arrays {
            rewards: Some(array),
            ..ward()
        },
        options,
    )
    .unwrap()
    .model;
    let last_words = listing(&model.mdp)
        .into_iter()
        .map(|line| line.rsplit(' ').next().unwrap().to_owned());
    (
        last_words.collect(),
        model.own_kind == sparse_rewards::OwnReward::Whole,
    )
}

#[test]
fn either_layout_order_and_precision_gives_the_same_model() {
    for name in ["formats/ward.npz", "formats/ward_toolbox.npz"] {
        let file = read(&open(&fixture(name)).unwrap(), &ward_options()).unwrap();
        assert_eq!(listing(&file.model.mdp), WARD, "{name}");
    }
}

#[test]
fn the_start_and_the_clinicians_come_with_the_model() {
    let model = read(&ward(), &ward_options()).unwrap().model;
    assert_eq!(model.start.chances(), [0.25, 0.75]);
    let pairs = model
        .mdp
        .live_states()
        .flat_map(|state| model.mdp.pairs(state));
    let chances: Vec<f64> = pairs
        .map(|pair| model.logged.as_ref().unwrap().probability(pair))
        .collect();
    assert_eq!(chances, [0.5, 0.5, 1.0]);
}

#[test]
fn a_reward_by_state_is_paid_once() {
    let by_state = || Array::dense("R", &[4], [1.0, 2.0, 40.0, 80.0]);
    assert_eq!(
        rewards(by_state(), &ward_options()).0,
        ["2", "40", "40", "80", "40", "80"]
    );
    let leaving = ReadOptions {
        state_reward: StateReward::Leaving,
        ..ward_options()
    };
    assert_eq!(
        rewards(by_state(), &leaving).0,
        ["1", "41", "41", "81", "42", "82"]
    );
}

#[test]
fn a_reward_by_pair_stays_out_of_the_designs_unless_it_is_a_step_reward() {
    let by_pair = || Array::dense("R", &[4, 2], [1.0, 2.0, 3.0, 4.0]);
    let (paid, hides_outcomes) = rewards(by_pair(), &ward_options());
    assert_eq!(paid, ["1", "1", "2", "2", "4", "4"]);
    assert!(hides_outcomes);
    assert!(
        !rewards(
            by_pair(),
            &ReadOptions {
                pair_reward: PairReward::Step,
                ..ward_options()
            }
        )
        .1
    );
}

#[test]
fn a_cube_needs_the_layout_flag_and_sparse_entries_add_up() {
    let entries = [([0, 1, 2], 0.5), ([0, 1, 3], 0.25), ([0, 1, 3], 0.25)];
    let transitions = Array::sparse("P", [4; 3], entries).unwrap();
    let cube = Arrays {
        transitions,
        rewards: None,
        start: None,
        logged: None,
        ..ward()
    };
    assert_refused(read(&cube, &ward_options()), &["4 × 4 × 4", "--layout"]);
    let under = |layout| {
        listing(
            &read(
                &cube,
                &ReadOptions {
                    layout: Some(layout),
                    ..ward_options()
                },
            )
            .unwrap()
            .model
            .mdp,
        )
    };
    assert_eq!(
        under(ArrayLayout::StateActionState),
        ["0 1 2 0.5", "0 1 3 0.5"]
    );
    assert_eq!(
        under(ArrayLayout::ActionStateState),
        ["1 0 2 0.5", "1 0 3 0.5"]
    );
    assert_refused(Array::sparse("P", [2, 2], [([0, 2], 1.0)]), &["outside"]);
}

#[test]
fn arrays_that_do_not_fit_are_refused() {
    let options = ward_options();
    assert_refused(
        read(&ward(), &ReadOptions::default()),
        &["--survival", "`2`, `3`"],
    );
    assert_refused(
        read(
            &Arrays {
                rewards: Some(Array::dense("R", &[3], [1.0])),
                ..ward()
            },
            &options,
        ),
        &["`R` has shape 3"],
    );
    let logged = Some(Array::dense("expert_policy", &[4, 2], [1.0, 0.0, 1.0, 0.0]));
    assert_refused(
        read(&Arrays { logged, ..ward() }, &options),
        &["action 0 in state 1"],
    );
    let transitions = Array::dense("P", &[4, 2, 4], [0.0, 0.0, f64::NAN, 1.0]);
    assert_refused(
        read(
            &Arrays {
                transitions,
                ..ward()
            },
            &options,
        ),
        &["NaN"],
    );
}

fn archive(header: &str, values: &[u8]) -> Source {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("P.npy", zip::write::SimpleFileOptions::default())
        .unwrap();
    let length = (header.len() as u16).to_le_bytes();
    zip.write_all(&[b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), values].concat())
        .unwrap();
    Source::from_bytes("m.npz", zip.finish().unwrap().into_inner())
}

#[test]
fn a_size_claimed_by_a_header_is_not_trusted() {
    let claim = |kind: &str, shape: &str| {
        let header = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': {shape}}}\n");
        read(&open(&archive(&header, &[0; 512]))?, &ward_options())
    };
    assert_refused(claim("<f8", "(100000, 25, 100000)"), &["limit"]);
    assert_refused(claim("<f8", "(4000, 25, 4000)"), &["fewer values"]);
    assert_refused(claim("<f8", "(4, 2, 4)"), &["more values"]);
    assert_refused(claim("|O", "(4, 2, 4)"), &["plain array"]);
    assert_refused(claim("<f8", &"(".repeat(100)), &["plain array"]);
}

#[test]
fn the_folder_of_tables_gives_the_same_model() {
    let folder = tempfile::tempdir().unwrap();
    let source = Source::open(folder.path()).unwrap();
    assert_refused(open(&source), &["transitionFunction.csv"]);
    let rows = format!(
        "0,0.5,0.5,0\n0,0,0.25,0.75\n0,0,0,0\n0,0,0.875,0.125\n{}",
        "0.0,0.0,0.0,0.0\n".repeat(4)
    );
    std::fs::write(folder.path().join("transitionFunction.csv"), rows).unwrap();
    std::fs::write(folder.path().join("rewardFunction.csv"), "0,0,0,1\n").unwrap();
    assert_eq!(
        listing(
            &read(&open(&source).unwrap(), &ward_options())
                .unwrap()
                .model
                .mdp
        ),
        WARD
    );
}

#[test]
fn an_action_whose_reward_is_minus_infinity_is_not_offered() {
    let by_pair = Array::dense("R", &[4, 2], [f64::NEG_INFINITY, 2.0, 3.0, 4.0]);
    let arrays = Arrays {
        rewards: Some(by_pair),
        logged: None,
        ..ward()
    };
    let offered = listing(&read(&arrays, &ward_options()).unwrap().model.mdp);
    assert_eq!(
        offered,
        [
            "0 1 2 0.25 2",
            "0 1 3 0.75 2",
            "1 1 2 0.875 4",
            "1 1 3 0.125 4"
        ]
    );
}

#[test]
fn an_outcomes_own_reward_is_paid_once_beside_a_step_reward() {
    let entries = [
        ([0, 0, 2], 0.25),
        ([0, 0, 3], 0.75),
        ([0, 0, 0], -2e-16),
        ([3, 0, 3], 1.0),
    ];
    let arrays = Arrays {
        transitions: Array::sparse("P", [4, 2, 4], entries).unwrap(),
        rewards: Some(Array::sparse("R", [4, 2], [([0, 0], -0.5), ([3, 0], 2.0)]).unwrap()),
        start: None,
        logged: None,
        ..ward()
    };
    assert_refused(
        read(&arrays, &ward_options()),
        &["`3`", "--outcome-rewards"],
    );
    let options = ReadOptions {
        pair_reward: PairReward::Step,
        outcome_rewards: Some(OutcomeRewards::Once),
        ..ward_options()
    };
    let model = read(&arrays, &options).unwrap().model;
    let audit = sparse_rewards::audit(&model, &Default::default(), &Progress::default()).unwrap();
    let values: Vec<f64> = audit.designs.iter().map(|design| design.value).collect();
    assert_eq!(values, [0.25, -0.75, 0.0, 1.0]);
}

fn labelled(array: Array, axes: &[&str]) -> Array {
    let labels = axes.iter().map(|axis| axis.split_whitespace().collect());
    array.labelled(labels.collect()).unwrap()
}

/// State × next state × action, with its next states in another order than its states.
fn named_ward(rewards: Array) -> Result<Vec<String>, Error> {
    let entries = [([0, 2, 0], 0.5), ([0, 1, 0], 0.5), ([0, 0, 1], 1.0)];
    let transitions = Array::sparse("P", [3, 3, 2], entries).unwrap();
    let axes = ["ill survival death", "death survival ill", "rest operate"];
    let arrays = Arrays {
        transitions: labelled(transitions, &axes),
        rewards: Some(rewards),
        start: None,
        logged: None,
        ..ward()
    };
    Ok(listing(&read(&arrays, &ReadOptions::default())?.model.mdp))
}

#[test]
fn labelled_arrays_are_matched_by_name_and_others_by_position() {
    let by_pair = |values: [f64; 2]| Array::dense("R", &[3, 2], values);
    let by_transition = [([1, 1, 1], 1.0), ([1, 1, 0], 1.0), ([0, 1, 2], 2.0)];
    let by_transition = Array::sparse("R", [2, 3, 3], by_transition).unwrap();
    let axes = ["operate rest", "survival ill death", "survival ill death"];
    for rewards in [
        by_pair([1.0, 2.0]),
        labelled(by_pair([2.0, 1.0]), &["", "operate rest"]),
        labelled(by_transition, &axes).in_layout(ArrayLayout::ActionStateState),
    ] {
        assert_eq!(
            named_ward(rewards).unwrap(),
            [
                "ill rest ill 0.5 1",
                "ill rest survival 0.5 1",
                "ill operate death 1 2"
            ]
        );
    }
    for (actions, cause) in [("rest op", "the action `op`"), ("rest rest", "two actions")] {
        let rewards = labelled(by_pair([1.0, 2.0]), &["", actions]);
        assert_refused(named_ward(rewards), &["`R`", cause]);
    }
}
