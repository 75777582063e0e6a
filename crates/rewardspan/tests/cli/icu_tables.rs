//! Tables of features and doses, and the policies that are stored from them.

use serde_json::Value;

use crate::Folder;

const MEASURED: &str =
    "icu.csv --features pressure,lactate,creatinine,urine --doses fluids,vasopressor";

fn generated(stays: usize) -> Folder {
    let folder = Folder::new();
    folder.run(&format!("generate icu --stays {stays} --out icu.csv"));
    folder
}

#[test]
fn the_audit_of_a_table_is_the_same_on_any_number_of_threads() {
    let folder = generated(500);
    let [one, three] = ["1", "3"].map(|threads| {
        let mut command = folder.command(&format!(
            "audit {MEASURED} --gamma 0.9 --resamples 4 --json"
        ));
        command
            .env("RAYON_NUM_THREADS", threads)
            .assert()
            .success()
            .get_output()
            .stdout
            .clone()
    });
    assert_eq!(one, three);
    let found: Value = serde_json::from_slice(&one).unwrap();
    assert_eq!(found["discretisation"]["clusters"], 5);
    assert!(found["designs"]["mixed"]["held_out"]["p_survival"].is_number());
}

#[test]
fn sweep_and_estimate_make_the_same_states_as_audit() {
    let folder = generated(300);
    let flags = format!("{MEASURED} --clusters 4 --cut-points fluids=500 --seed 3");
    let estimated = folder.json(&format!("estimate {flags}"));
    assert_eq!(
        estimated["discretisation"]["doses"][0]["cut_points"][0],
        500.0
    );
    for command in ["audit --resamples 0", "sweep"] {
        let found = folder.json(&format!("{command} {flags}"));
        assert_eq!(found["discretisation"], estimated["discretisation"]);
        assert_eq!(
            found["coverage"]["pairs_offered"],
            estimated["pairs_offered"]
        );
    }
}

#[test]
fn a_stored_policy_gives_the_log_s_own_rows_the_audit_s_states_and_actions() {
    let folder = generated(500);
    folder.run(&format!(
        "audit {MEASURED} --gamma 0.9 --resamples 0 --save-policy icu.policy --out tables"
    ));
    let (advice, audited) = (
        folder.json("advise icu.policy icu.csv"),
        folder.read("tables/states.csv"),
    );
    let mut stays = std::collections::BTreeMap::<&str, Vec<&Value>>::new();
    for row in advice["rows"].as_array().unwrap() {
        let (state, action) = (
            row["state"].as_str().unwrap(),
            row["designs"]["mixed"]["action"].as_str().unwrap(),
        );
        assert!(audited.lines().any(|line| {
            [state, "mixed", action]
                .iter()
                .all(|part| line.contains(part))
        }));
        stays.entry(state).or_default().push(&row["id"]);
    }
    for (state, mut ids) in stays {
        ids.dedup();
        assert!(
            state.ends_with(&format!("({} patients)", ids.len())),
            "{state}"
        );
    }
}

#[test]
fn a_stored_policy_has_no_state_of_under_five_patients() {
    let folder = Folder::new();
    let row = |id: usize| {
        format!(
            "{id},1,{},{},{}\n",
            if id < 4 { "secret" } else { "usual" },
            ["a", "a", "a", "b"][id % 4],
            ["death", "survival"][id % 2]
        )
    };
    folder.write(
        "log.csv",
        format!(
            "id,step,state,action,outcome\n{}",
            String::from_iter((0..12).map(row))
        ),
    );
    folder.run("audit log.csv --save-policy log.policy");
    assert!(
        !String::from_utf8_lossy(&std::fs::read(folder.path("log.policy")).unwrap())
            .contains("secret")
    );
    let rows = &folder.json("advise log.policy log.csv")["rows"];
    assert_eq!(rows[0]["designs"], Value::Null);
    assert_eq!(rows[4]["designs"]["death"]["action"], "logged");
    assert_eq!(
        rows[4]["designs"]["death"]["chances"],
        serde_json::json!({"a": 0.75, "b": 0.25})
    );
}

#[test]
fn policies_of_format_1_open_and_give_their_advice() {
    let folder = Folder::new();
    for name in ["features", "states"] {
        let advice = folder.run(&format!(
            "advise ../fixtures/logs/{name}.policy ../fixtures/logs/rows.csv --out -"
        ));
        assert_eq!(
            advice,
            folder.read(&format!("../fixtures/logs/{name}_advice.csv"))
        );
    }
}

#[test]
fn a_damaged_policy_is_refused() {
    let folder = Folder::new();
    let mut bytes = std::fs::read(folder.path("../fixtures/logs/features.policy")).unwrap();
    folder.write("short.policy", &bytes[..100]);
    bytes[100] ^= 1;
    folder.write("flipped.policy", &bytes);
    bytes[8] = 2;
    folder.write("newer.policy", &bytes);
    for (name, cause) in [
        ("short", "truncated"),
        ("flipped", "checksum"),
        ("newer", "Update rewardspan"),
    ] {
        folder.refuses(
            &format!("advise {name}.policy ../fixtures/logs/rows.csv"),
            &[cause],
        );
    }
}

#[test]
fn measurements_as_states_or_actions_are_refused_with_a_way_out() {
    let folder = generated(300);
    folder.refuses(
        "audit icu.csv --state pressure --action age",
        &["states are fractional", "--features pressure"],
    );
    folder.refuses(
        "audit icu.csv --state true_state --action pressure",
        &["actions are fractional", "--doses pressure"],
    );
    folder.run("estimate icu.csv --features pressure --action age");
    folder.run("estimate icu.csv --state true_state --doses pressure");
}

#[test]
fn what_a_decision_cannot_know_is_no_feature() {
    let folder = generated(50);
    for (flags, cause) in [
        (
            "--features pressure,outcome --doses fluids",
            "is the outcome",
        ),
        ("--features pressure,fluids --doses fluids", "is a dose"),
        ("--features id --doses fluids", "identifier"),
        (
            "--features pressure --doses fluids --cut-points fluids=9,3",
            "ascend",
        ),
        (
            "--features pressure --doses fluids --clusters 100000",
            "Ask for 1 to",
        ),
        (
            "--features pressure --doses fluids --start 1",
            "leave out `--start`",
        ),
    ] {
        folder.refuses(&format!("audit icu.csv {flags}"), &[cause]);
    }
}
