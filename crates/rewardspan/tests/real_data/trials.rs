//! Three trials against Q values from DynTxRegime: a numerical check, and no clinical finding.

mod colon;
mod designs;

mod effects;
mod stroke;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::folder::Folder;

const DATA: &str = "../shared/data/trials";
const LONG: &str = "--rewards neg_weeks,comfort --features 1=age,is_male \
    --features 2=age,is_male,prev_neg_weeks,prev_withdrawal --early-end finished";

fn ctn_spec(first: &str, second: &str) -> String {
    format!(
        r#"id = "who"
        rewards = ["neg_weeks", "comfort"]
        early_end = "finished"
        missing = "drop"
        [[stage]]
        action = "A1"
        rewards = ["neg_weeks1", "-withdrawal1"]
        {first}
        [[stage]]
        action = "A2"
        rewards = ["neg_weeks2", "-withdrawal2"]
        {second}"#
    )
}

/// Fits a trial, and checks its Q at every row of the reference. Returns the fit's result.
fn matches_reference(folder: &Folder, trial: &str, flags: &str, reference: &str) -> Value {
    let fit = folder.json(&format!("fit {DATA}/{trial}.csv {flags} --out model"));
    let reference = folder.read(&format!("{DATA}/{reference}.csv"));
    let rows: Vec<Vec<&str>> = reference
        .lines()
        .skip(1)
        .map(|line| line.split(',').collect())
        .collect();
    assert!(rows.len() > 1000);
    for delta in rows.iter().map(|row| row[0]).collect::<BTreeSet<_>>() {
        let advice = folder.json(&format!("advise model {DATA}/{trial}.csv --delta {delta}"));
        let answers = advice["patients"].as_array().unwrap().iter();
        let q: BTreeMap<_, _> = answers
            .map(|answer| {
                (
                    (answer["id"].as_str().unwrap(), answer["stage"].to_string()),
                    &answer["q"],
                )
            })
            .collect();
        for row in rows.iter().filter(|row| row[0] == delta) {
            let found = q[&(row[1], row[2].to_owned())][row[3]].as_f64().unwrap();
            assert!(
                (found - row[4].parse::<f64>().unwrap()).abs() < 1e-9,
                "{row:?}: {found}"
            );
        }
    }
    fit
}

fn matches_with_spec(trial: &str, spec: &str, reference: &str) -> Value {
    matches_reference(
        Folder::new().write("spec.toml", spec),
        trial,
        "--spec spec.toml",
        reference,
    )
}

/// The patients and the knots of each stage.
fn counts(fit: &Value) -> Vec<[u64; 2]> {
    let stages = fit["stages"].as_array().unwrap().iter();
    stages
        .map(|stage| ["patients", "knots"].map(|key| stage[key].as_u64().unwrap()))
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn ctn_0030_long_has_the_reference_q_knots_and_switch_points() {
    let folder = Folder::new();
    let fit = matches_reference(&folder, "ctn0030_long", LONG, "ctn0030_q");
    assert_eq!(counts(&fit), [[629, 266], [356, 0]]);
    let advice = folder.json(&format!("advise model {DATA}/ctn0030_long.csv"));
    let answers = advice["patients"].as_array().unwrap();
    for (stage, switching) in [(1, 359), (2, 279)] {
        let switches =
            |answer: &&Value| answer["stage"] == stage && answer["ranges"][1].is_object();
        assert_eq!(answers.iter().filter(switches).count(), switching);
    }
    for (id, stage, delta, to) in [
        ("27", 1, 0.621_903_232_571, "EMM"),
        ("27", 2, 0.988_150_155_420, "EMM"),
        ("541", 1, 0.999_608_033_354, "EMM"),
        ("541", 2, 0.965_931_673_162, "SMM"),
    ] {
        let answer = answers
            .iter()
            .find(|answer| answer["id"] == id && answer["stage"] == stage)
            .unwrap();
        assert!((answer["ranges"][1]["from"].as_f64().unwrap() - delta).abs() < 1e-11);
        assert_eq!(answer["ranges"][1]["actions"][0], to);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn ctn_0030_wide_has_the_reference_q_with_a_regression_per_arm() {
    let spec = ctn_spec(
        r#"features = ["age", "is_male"]"#,
        r#"features = ["age", "is_male", "neg_weeks1", "withdrawal1"]"#,
    );
    assert_eq!(
        counts(&matches_with_spec("ctn0030_wide", &spec, "ctn0030_q")),
        [[629, 266], [356, 0]]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn ctn_0030_wide_has_the_reference_q_with_shared_effects() {
    let spec = ctn_spec(
        "main = ['age', 'is_male', 'race']\ncontrast = ['age']",
        "main = ['age', 'is_male', 'race', 'neg_weeks1', 'withdrawal1']\ncontrast = ['neg_weeks1', 'withdrawal1']",
    );
    matches_with_spec("ctn0030_wide", &spec, "ctn0030_shared_q");
}

#[test]
#[ignore = "needs ../shared"]
fn the_simulated_bmi_trial_has_the_reference_q_and_no_knots() {
    let spec = r#"rewards = ["loss12", "loss4"]
        [[stage]]
        action = "A1"
        features = ["gender", "race", "parentBMI", "baselineBMI"]
        rewards = ["0", "loss4"]
        [[stage]]
        action = "A2"
        features = ["gender", "parentBMI", "month4BMI"]
        rewards = ["loss12", "0"]"#;
    assert_eq!(
        counts(&matches_with_spec("bmi_wide", spec, "bmi_q")),
        [[210, 0], [210, 0]]
    );
}

#[test]
#[ignore = "needs ../shared"]
fn the_simulated_adhd_trial_has_the_reference_q_and_no_knots() {
    let spec = r#"id = "id"
        rewards = ["y", "adherence"]
        [[stage]]
        action = "a1"
        features = ["o11", "o12", "o13", "o14"]
        rewards = ["0", "o22"]
        [[stage]]
        action = "a2"
        when = { r = 0 }
        otherwise = ["y", "0"]
        features = ["o12", "a1", "o21", "o22"]
        rewards = ["y", "0"]"#;
    assert_eq!(
        counts(&matches_with_spec("adhd_wide", spec, "adhd_q")),
        [[150, 0], [99, 0]]
    );
}
